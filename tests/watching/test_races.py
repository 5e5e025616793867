"""Restarts, replicas and wrong clocks must not turn a Stop into a Go."""

from datetime import timedelta
from unittest.mock import AsyncMock

import pytest
from sqlalchemy.exc import OperationalError

from tests.support.faults import always
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, MONTREAL, NOW, SOON
from tests.watching.support import another_process, fail, held, shown, warning
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.domain import memory
from weatherwyze.domain.alerts import Alert, AlertAnswer, Beginning
from weatherwyze.domain.hazards import SeenAlert
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.words import Phrase
from weatherwyze.feeds import tables
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.watching import Watcher

pytestmark = pytest.mark.anyio

SECOND = timedelta(seconds=1)
TORNADO = warning(event="Tornado Warning")


def sources(harness):
    return harness.service.checker.sources


async def nothing(*_):
    pass


async def watched(harness, booking, watcher=None):
    await (watcher or Watcher(harness.service)).cycle()
    return shown(harness, booking)


@pytest.mark.parametrize(
    ("place", "alert"),
    [(DETROIT, TORNADO), (MONTREAL, warning(MONTREAL, event="wind warning", country="CA"))],
)
async def test_a_hold_is_served_once_however_often_the_earlier_list_is_lost(harness, place, alert):
    booking, harness.world.alerts = harness.book(place), [alert]
    assert await watched(harness, booking) == "stop"
    harness.world.alerts = []
    harness.clock.advance(MINUTE)
    async with another_process(harness, cold=True) as first:
        assert await watched(first, booking) == "stop"
        harness.clock.advance(9 * MINUTE)
        async with another_process(first, cold=True) as second:
            watcher = Watcher(second.service)
            assert await watched(second, booking, watcher) == "stop"
            harness.clock.advance(MINUTE)
            assert await watched(second, booking, watcher) == "go"


def test_an_alert_that_a_new_list_cancels_or_replaces_is_not_held():
    alert = Alert("a", "NWS", Phrase("Tornado Warning"), Phrase(), "warning", NOW, NOW + DAY, issued=NOW)

    def is_held(heard_of=(), ended=()):
        answer = AlertAnswer((), NOW, beginning=Beginning(NOW, frozenset(heard_of), ended))
        return bool(list(memory.missed([SeenAlert(alert, NOW + DAY)], answer, NOW)))

    assert not is_held(heard_of=["a"])
    assert not is_held(ended=(alert._replace(id="b", issued=NOW + MINUTE),))
    assert is_held(ended=(alert._replace(id="b", issued=NOW - MINUTE),))


async def test_a_fetch_that_beats_the_stored_snapshots_loses_no_alert_and_no_past_hour(harness, monkeypatch):
    harness.world.alerts = [TORNADO]
    await harness.verdict()
    await harness.verdict(MONTREAL)
    harness.world.alerts = []
    harness.clock.advance(20 * HOUR)
    async with another_process(harness) as restarted:
        with monkeypatch.context() as slow:
            slow.setattr(sources(restarted).snapshots, "catch_up", nothing)
            slow.setattr(sources(restarted).snapshots, "put", lambda *_: None)
            await restarted.verdict(start=SOON + 20 * HOUR)
            await restarted.verdict(MONTREAL, SOON + 20 * HOUR)
        await sources(restarted).catch_up()
        assert (await restarted.verdict(start=SOON + 20 * HOUR)).status == "stop"
        (page,) = [each.value for each in sources(restarted).all[1]._pages._by_key.values()]
        assert page.earlier[0].values.reach[0].start <= NOW + HOUR
        (grid,) = [each.value for each in sources(restarted).all[0]._grids._by_key.values()]
        assert grid.values[Measure.FREEZING_RAIN].spans[0].start <= NOW


@pytest.mark.parametrize("age", ["0", "20"])
async def test_a_replicas_list_that_omits_a_warning_lifts_nothing(harness, monkeypatch, age):
    booking = harness.book()
    await watched(harness, booking)
    async with another_process(harness) as replica:
        await replica.verdict()
        harness.clock.advance(MINUTE)
        harness.world.alerts = [TORNADO]
        assert await watched(harness, booking) == "stop"
        harness.world.alerts = []
        harness.clock.advance(SECOND)
        harness.upstream.tamper = lambda _, response: response.headers.update({"Age": age}) or response
        with monkeypatch.context() as unaware:
            unaware.setattr(sources(replica).snapshots, "catch_up", nothing)
            await replica.verdict()
        await sources(replica).save()
        assert await watched(harness, booking) == "stop"
        await sources(replica).catch_up()
        assert (await replica.verdict()).status == "stop"


async def test_an_idle_replica_does_not_serve_a_hold_again(harness):
    harness.world.alerts = [TORNADO]
    await harness.verdict()
    async with another_process(harness) as idle:
        await idle.verdict()
        harness.world.alerts = []
        for _ in range(2):
            harness.clock.advance(10 * MINUTE)
            await harness.verdict()
        await sources(harness).save()
        assert (await idle.verdict()).status == "go"


@pytest.mark.parametrize("place", [DETROIT, MONTREAL])
async def test_a_replicas_forecast_of_an_earlier_issue_lifts_nothing(harness, monkeypatch, place):
    async with another_process(harness) as replica:
        fair, harness.world.weather = harness.world.weather, always(wind_kmh=90, gust_kmh=100)
        assert (await harness.verdict(place)).status == "stop"
        harness.world.weather = fair
        harness.world.forecast_age += 7 * HOUR
        harness.clock.advance(SECOND)
        monkeypatch.setattr(sources(replica).snapshots, "catch_up", nothing)
        assert (await replica.verdict(place)).status != "stop"
        await sources(replica).save()
        await sources(harness).catch_up()
        assert (await harness.verdict(place)).status == "stop"


async def test_a_slow_fetch_keeps_the_newer_list_that_came_in_meanwhile(harness, monkeypatch):
    async with another_process(harness) as replica:
        feed = sources(replica).fetchers["nws_alerts"]
        get = type(feed).get

        async def overtaken(self, *args):
            reply = await get(self, *args)
            if self is feed:
                harness.clock.advance(16 * SECOND)
                harness.world.alerts = [TORNADO]
                await harness.verdict()
                await sources(harness).save()
                await sources(replica).catch_up()
            return reply

        monkeypatch.setattr(type(feed), "get", overtaken)
        await sources(replica).fetch_alerts("US")
        assert (await replica.verdict()).status == "stop"


async def test_a_renewal_a_moment_later_does_not_turn_away_a_stop_from_a_newer_list(harness):
    booking, watcher = harness.book(), Watcher(harness.service)
    await watcher.cycle()
    await watcher.cycle()
    async with another_process(harness) as replica:
        harness.clock.advance(50 * SECOND)
        harness.world.alerts = [TORNADO]
        stored = (await replica.service.database.read(bookings_by_id, [booking.id]))[booking.id]
        outcome = await replica.service.bookings.check(stored, Deadline())
        harness.clock.advance(SECOND / 10)
        await watcher._sweep(["US"])
        await replica.service.bookings.keep([outcome])
        assert shown(harness, booking) == "stop"


@pytest.mark.parametrize("lost", ["alerts", "grid"])
async def test_a_snapshot_from_a_clock_that_ran_fast_is_stale(harness, lost):
    harness.clock.advance(3 * HOUR)
    await harness.verdict(start=SOON + DAY)
    await sources(harness).save()
    harness.clock.advance(-2 * HOUR)
    fail(harness, lambda _source, kind, _request: kind == lost)
    async with another_process(harness) as restarted:
        verdict = await restarted.verdict(start=SOON + DAY)
    assert verdict.status == "unknown"


async def test_a_terms_first_sweep_takes_in_the_countries_of_its_soonest_bookings(harness):
    booking = harness.book()
    await harness.service.heartbeat.during(Watcher(harness.service).cycle)
    harness.clock.advance(45 * SECOND)
    assert shown(harness, booking) == "unknown"
    await Watcher(harness.service)._sweep_and_beat()
    assert shown(harness, booking) == "go"
    assert held(harness, booking).alerts_confirmed == harness.clock()


async def test_a_term_vouches_only_once_it_has_swept_every_booking(harness, monkeypatch):
    # As when a country's first booking lies beyond the soonest.
    monkeypatch.setattr("weatherwyze.watching.sweep.Sweeper.look_ahead", AsyncMock())
    booking = harness.book()
    await harness.service.heartbeat.during(Watcher(harness.service).cycle)
    for _ in range(3):
        harness.clock.advance(15 * SECOND)
        term = Watcher(harness.service)
        await term._poll_alerts("")
        await term._sweep_and_beat()
    assert shown(harness, booking) == "unknown"
    await term._poll_alerts("US")
    await term._sweep_and_beat()
    assert (shown(harness, booking), harness.service.heartbeat.last_beat) == ("go", harness.clock())


async def test_a_term_with_no_bookings_beats(harness):
    term = Watcher(harness.service)
    await term._poll_alerts("")
    await term._sweep_and_beat()
    assert harness.service.heartbeat.last_beat == harness.clock()


async def test_snapshots_are_read_in_pages_after_the_lists_and_a_failed_read_resumes(
    harness_on_each_database, monkeypatch
):
    h, asked = harness_on_each_database, []
    for place in (DETROIT, CHICAGO):
        await h.verdict(place)
        await sources(h).save()

    def page(connection, version, reader):
        asked.append(version)
        if len(asked) in (1, 3):
            raise OperationalError("", None, TimeoutError())
        return tables.snapshots_after(connection, version, reader)

    async with another_process(h) as restarted:
        monkeypatch.setattr(tables, "PAGE", 1)
        monkeypatch.setattr("weatherwyze.feeds.snapshots.snapshots_after", page)
        await sources(restarted).catch_up()
        assert len(sources(restarted).alert_lists("US")) == 1
        for _ in range(2):
            await sources(restarted).catch_up()
        assert asked == [0, 0, 1, 1]
        assert (await restarted.service.checker.judge(h.question(CHICAGO))).verdict.status == "go"
