"""What is shown, and who is told, when verdicts cannot be saved or the watch has stopped."""

import asyncio
from contextlib import suppress

import pytest
from sqlalchemy.exc import OperationalError

from tests.support.broken_database import gone, locked, refusing_writes
from tests.support.dispatch import SECOND, Dispatch, receiving
from tests.support.harness import CHICAGO, DETROIT, MINUTE
from tests.support.odata import BOOKINGS
from tests.support.pages import PLACES, counts_of, mixed_weather, signed_in, text_of
from tests.watching.support import another_process, shown, until, warning
from weatherwyze.db.lock import ReplicaLock
from weatherwyze.notifying import load_channels
from weatherwyze.watching.background import background_work
from weatherwyze.watching.lookout import Lookout

pytestmark = pytest.mark.anyio

STOPPED, BACK = "WeatherWyze: do not trust the board", "WeatherWyze: the board is back"
TORNADO = warning(event="Tornado Warning")


class Replica(Dispatch):
    """Its watch and its lookout are stepped by hand."""

    def __init__(self, harness, receiver):
        super().__init__(harness, receiver)
        self.lookout = Lookout(harness.service, load_channels())

    async def lead(self):
        with suppress(OperationalError):
            await self.service.heartbeat.during(self.watcher.cycle)


async def passing(seconds, *replicas, leader=None):
    """The titles of the messages that arrive."""
    for _ in range(0, seconds, 5):
        replicas[0].clock.advance(5 * SECOND)
        if leader:
            await leader.lead()
        for replica in replicas:
            await replica.lookout.tick()
    return [title for title, _ in replicas[0].receiver.take()]


@pytest.fixture
def receiver(monkeypatch):
    with receiving() as started:
        monkeypatch.setenv("WEATHERWYZE_NOTIFY_URLS", started.url)
        yield started


@pytest.fixture
def harness(harness_on_each_database):
    return harness_on_each_database


@pytest.fixture
async def replicas(harness, receiver):
    """A leader and a follower, half a minute into watching one Go."""
    async with another_process(harness) as other:
        both = Replica(harness, receiver), Replica(other, receiver)
        both[0].booking = harness.book()
        assert await passing(30, *both, leader=both[0]) == []
        yield both
        for replica in both:
            await replica.lookout.aclose()


def databases(replicas):
    return [replica.service.database for replica in replicas]


async def listed(harness, query=""):
    rows = (await harness.client().get(f"{BOOKINGS}?{query}")).json()["value"]
    return sorted(row["wwz_status"] for row in rows)


async def test_a_database_that_refuses_writes_leaves_no_go_on_any_replica(harness, replicas):
    leader, follower = replicas
    harness.world.weather = mixed_weather
    for status in ("caution", "stop"):
        harness.book(PLACES[status])
    await passing(5, *replicas, leader=leader)
    assert await listed(follower.harness) == ["caution", "go", "stop"]
    async with signed_in(follower.harness) as browser:
        with refusing_writes(*databases(replicas)):
            await passing(25, *replicas, leader=leader)
            client, board = follower.harness.client(), await browser.get("/")
            assert await listed(follower.harness) == ["stop", "unknown", "unknown"]
            assert await listed(follower.harness, "$filter=wwz_status eq 'go'") == []
            assert counts_of(board) == {"stop": 1, "unknown": 2, "caution": 0, "go": 0, "early": 0}
            assert "cannot save its verdicts" in text_of(board)
            assert 'weatherwyze_verdicts{status="go"} 0.0' in (await client.get("/metrics")).text
            ready = await client.get("/readyz")
            assert (ready.status_code, ready.json()["status"]) == (503, "watch_stalled")


@pytest.mark.parametrize("failure", [refusing_writes, gone])
@pytest.mark.slow
async def test_people_hear_once_of_the_outage_of_each_stop_and_of_the_recovery(harness, replicas, failure):
    leader = replicas[0]
    harness.book(CHICAGO)
    await passing(60, *replicas, leader=leader)
    with failure(*databases(replicas)):
        assert await passing(35, *replicas) == [STOPPED]
        harness.world.alerts = [TORNADO]
        assert await passing(120, *replicas) == ["Stop: 1 booking"]
        harness.world.alerts = [TORNADO, warning(CHICAGO)]
        assert await passing(180, *replicas) == ["Stop: 1 booking"]
    assert await passing(10, *replicas) == []
    assert await passing(120, *replicas, leader=leader) == [BACK]
    assert await listed(harness) == ["stop", "stop"]


async def test_a_follower_speaks_when_the_leader_is_dead_too(harness, replicas):
    follower, harness.world.alerts = replicas[1], [TORNADO]
    with refusing_writes(*databases(replicas)):
        assert await passing(120, follower) == [STOPPED, "Stop: 1 booking"]


async def test_a_stop_that_is_stuck_in_the_outbox_is_sent_and_one_that_was_delivered_is_not(
    harness, replicas
):
    leader, harness.world.alerts = replicas[0], [TORNADO]
    harness.book(CHICAGO)
    await passing(65, *replicas, leader=leader)
    assert len(await leader.deliver()) == 1
    harness.world.alerts = [TORNADO, warning(CHICAGO)]
    await passing(65, *replicas, leader=leader)
    with refusing_writes(*databases(replicas)):
        assert await passing(60, *replicas) == [STOPPED, "Stop: 1 booking"]


async def test_a_channel_that_was_down_gets_the_messages_later(replicas):
    replicas[0].receiver.down = True
    assert await passing(40, *replicas) == []
    replicas[0].receiver.down = False
    assert await passing(60, *replicas) == [STOPPED]


async def test_with_the_watch_stopped_a_stop_is_saved_and_goes_through_the_outbox(harness, replicas):
    leader = replicas[0]
    assert (await passing(35, *replicas), shown(harness, leader.booking)) == ([STOPPED], "unknown")
    harness.world.alerts = [TORNADO]
    assert (await passing(90, *replicas), shown(harness, leader.booking)) == ([], "stop")
    assert [title for title, _ in await leader.deliver()] == ["Stop: 1 booking"]


async def test_a_sweep_that_keeps_failing_stops_the_heartbeat(harness, replicas):
    async def fails_after_a_page():
        await harness.service.heartbeat.beat()
        raise ZeroDivisionError

    for _ in range(6):
        harness.clock.advance(5 * SECOND)
        with pytest.raises(ZeroDivisionError):
            await harness.service.heartbeat.during(fails_after_a_page)
    assert shown(harness, replicas[0].booking) == "unknown"


async def test_a_go_from_before_a_silence_waits_to_be_judged_again(harness, replicas):
    leader = replicas[0]
    harness.clock.advance(MINUTE)
    await harness.service.heartbeat.during(lambda: asyncio.sleep(0))
    assert (shown(harness, leader.booking), await listed(harness)) == ("unknown", ["unknown"])
    await leader.lead()
    assert (shown(harness, leader.booking), await listed(harness)) == ("go", ["go"])


async def test_a_hand_over_greys_nothing_and_tells_nobody(harness, replicas):
    leader, follower = replicas
    assert (await passing(20, follower), shown(harness, leader.booking)) == ([], "go")
    for _ in range(4):
        await follower.service.heartbeat.during(lambda: asyncio.sleep(0))
        assert (await passing(10, follower), await listed(harness)) == ([], ["go"])


async def test_a_restart_after_a_long_stop_tells_nobody(harness, receiver, replicas):
    harness.clock.advance(15 * MINUTE)
    async with another_process(harness) as other:
        restarted = Replica(other, receiver)
        assert await passing(15, restarted) + await passing(70, restarted, leader=restarted) == []


async def test_a_single_pass_promises_no_watch(harness, receiver):
    booking = harness.book()
    await Dispatch(harness, receiver).watch()
    harness.clock.advance(5 * MINUTE)
    assert (shown(harness, booking), await listed(harness)) == ("go", ["go"])


@pytest.mark.parametrize("failure", [refusing_writes, locked])
@pytest.mark.parametrize(("alerts", "status"), [([], "go"), ([TORNADO], "stop")])
async def test_a_verdict_judged_for_a_request_is_shown_unsaved(
    harness, replicas, monkeypatch, failure, alerts, status
):
    monkeypatch.setattr("weatherwyze.db.database.BUSY_SECONDS", 0.05)
    key, client, harness.world.alerts = replicas[0].booking.id, harness.client(), alerts
    harness.clock.advance(2 * MINUTE)
    async with signed_in(harness) as browser:
        with failure(harness.service.database):
            assert (await client.get(f"/api/v1/bookings/{key}/verdict")).json()["status"] == status
            assert (await client.get(f"{BOOKINGS}({key})")).json()["wwz_status"] == status
            assert f'class="badge" data-status="{status}"' in (await browser.get(f"/bookings/{key}")).text
            assert await listed(harness) == ["unknown"]


async def test_one_verdict_that_cannot_be_saved_withdraws_its_own_go_alone(harness, replicas, monkeypatch):
    leader, other = replicas[0], harness.book(CHICAGO)
    harness.world.alerts = [warning(DETROIT)]
    monkeypatch.setattr("weatherwyze.checking.changes.booking_notice", lambda *_, **__: 1 / 0)
    await passing(65, *replicas, leader=leader)
    assert (shown(harness, leader.booking), shown(harness, other)) == ("unknown", "go")


async def test_one_process_at_a_time_holds_the_lock(harness):
    database = harness.service.database
    with refusing_writes(database):
        first, second = ReplicaLock(database), ReplicaLock(database)
        assert [await lock.hold() for lock in (first, second, first)] == [True, False, True]
        await first.release()
        assert await second.hold()
        await second.release()


async def test_the_running_service_does_all_this_by_itself(harness, receiver, quick_ticks, monkeypatch):
    monkeypatch.setattr("weatherwyze.watching.lookout.TICK", 0.01)
    booking = harness.book()

    def arrived(title):
        harness.clock.advance(SECOND)
        return title in [title for title, _ in receiver.messages]

    async with background_work(harness.service):
        await until(lambda: shown(harness, booking) == "go" and harness.service.heartbeat.last_beat)
        with refusing_writes(harness.service.database):
            harness.world.alerts = [TORNADO]
            await until(lambda: arrived("Stop: 1 booking"))
            assert (receiver.messages[0][0], shown(harness, booking)) == (STOPPED, "unknown")
        await until(lambda: arrived(BACK))
        assert shown(harness, booking) == "stop"
