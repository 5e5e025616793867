"""A restart, a successor or a replica has other caches, and must not undo or miss what is known."""

from dataclasses import replace

import pytest

from tests.support.faults import always, causes, editing
from tests.support.harness import DAY, DETROIT, HOUR, MINUTE, MONTREAL, NOW, SOON
from tests.watching.support import another_process, fail, held, in_background, shown, until, warning
from weatherwyze.watching import Watcher

pytestmark = pytest.mark.anyio


async def test_a_successor_matches_a_zone_warning_before_it_has_fetched_anything(
    harness_on_each_database, quick_ticks
):
    h = harness_on_each_database
    booking = h.book()
    await Watcher(h.service).cycle()
    h.world.alerts.append(warning(sent_as="county"))
    h.clock.advance(MINUTE)
    async with (
        another_process(h, hangs=lambda _, kind: kind != "alerts") as successor,
        in_background(Watcher(successor.service).run()),
    ):
        await until(lambda: shown(h, booking) == "stop", 7)
    assert causes(held(h, booking).last_verdict()) == set()


async def test_a_restart_asks_for_no_zones_that_are_in_date(harness):
    booking = harness.book()
    await Watcher(harness.service).cycle()
    harness.clock.advance(HOUR)
    async with another_process(harness) as restarted:
        await Watcher(restarted.service).cycle()
    assert (shown(harness, booking), harness.upstream.requests["nws", "point"]) == ("go", 1)


async def test_zones_from_over_a_day_ago_can_stop_work_and_not_clear_it(harness):
    booking = harness.book(start=SOON + 2 * DAY)
    await Watcher(harness.service).cycle()
    harness.clock.advance(DAY)
    fail(harness, lambda _, kind, __: kind == "point")
    async with another_process(harness) as restarted:
        watcher = Watcher(restarted.service)
        await watcher.cycle()
        assert causes(held(harness, booking).last_verdict()) == {"zones_unknown"}
        harness.world.alerts.append(warning(start=booking.start))
        harness.clock.advance(MINUTE)
        await watcher.cycle()
    assert shown(harness, booking) == "stop"


def lose_the_zones(alert):
    alert.update(affectedZones=[], geocode={}, senderName="NWS Invented MI")


async def test_an_alert_that_may_cover_the_site_withdraws_a_go_after_a_restart(harness):
    booking, county = harness.book(), "https://api.weather.gov/zones/county/MIC163"
    harness.upstream.tamper = editing("nws", "point", lambda body: body["properties"].update(county=county))
    await Watcher(harness.service).cycle()
    harness.world.alerts.append(warning(event="Tornado Warning"))
    unplaced = editing("nws", "alerts", lambda body: lose_the_zones(body["features"][0]["properties"]))
    harness.upstream.tamper = unplaced
    harness.clock.advance(MINUTE)
    async with another_process(harness) as restarted:
        await Watcher(restarted.service).cycle()
    assert shown(harness, booking) == "unknown"
    assert "alert_unreadable" in causes(held(harness, booking).last_verdict())


@pytest.mark.parametrize("place", [(42.36, -83.07), MONTREAL])
async def test_the_leaders_older_forecast_does_not_undo_a_replicas_stop(harness, place):
    booking, watcher = harness.book(place), Watcher(harness.service)
    await watcher.cycle()
    harness.clock.advance(MINUTE)
    harness.world.weather = always(wind_kmh=70, gust_kmh=100)
    async with another_process(harness, cold=True) as replica:
        await replica.service.bookings.current([booking.id], again=True)
    assert shown(harness, booking) == "stop"
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert shown(harness, booking) == "stop"

    harness.world.weather = always()
    harness.clock.advance(30 * MINUTE)
    await watcher.cycle()
    assert shown(harness, booking) == "go"


async def test_the_leaders_older_forecast_does_not_prolong_a_cancelled_warning(harness):
    booking, watcher = harness.book(), Watcher(harness.service)
    await watcher.cycle()
    harness.clock.advance(MINUTE)
    harness.world.alerts = [warning()]
    async with another_process(harness) as replica:
        await replica.service.bookings.current([booking.id], again=True)
    assert shown(harness, booking) == "stop"
    harness.world.alerts = [warning(message_type="Cancel", vtec_action="CAN")]
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert shown(harness, booking) == "go"


async def test_a_go_from_a_clock_that_ran_ahead_does_not_block_a_stop(harness):
    booking, watcher = harness.book(), Watcher(harness.service)
    harness.clock.advance(HOUR)
    await watcher.cycle()
    harness.clock.now = NOW
    harness.world.alerts.append(warning())
    await watcher.cycle()
    assert shown(harness, booking) == "stop"


@pytest.mark.parametrize(
    ("place", "alert"),
    [(DETROIT, warning()), (MONTREAL, warning(MONTREAL, event="wind warning", country="CA"))],
)
async def test_a_warning_that_vanishes_during_a_restart_holds_for_ten_minutes(harness, place, alert):
    booking = harness.book(place)
    harness.world.alerts.append(alert)
    await Watcher(harness.service).cycle()
    harness.world.alerts.clear()
    statuses = []
    async with another_process(harness) as restarted:
        watcher = Watcher(restarted.service)
        for minutes in (1, 5, 4, 1):
            harness.clock.advance(minutes * MINUTE)
            await watcher.cycle()
            statuses.append(shown(harness, booking))
    assert statuses == ["stop", "stop", "stop", "go"]


async def test_a_warning_that_is_cancelled_during_a_restart_is_not_held(harness):
    booking, alert = harness.book(), warning()
    harness.world.alerts.append(alert)
    await Watcher(harness.service).cycle()
    harness.world.alerts[:] = [
        replace(alert, id="ended", message_type="Cancel", vtec_action="CAN", references=(alert.id,))
    ]
    harness.clock.advance(MINUTE)
    async with another_process(harness) as restarted:
        await Watcher(restarted.service).cycle()
    assert shown(harness, booking) == "go"


async def test_an_alert_with_no_end_that_vanishes_during_a_restart_holds_as_long(harness):
    booking = harness.book(start=NOW, work="crane")
    fog = replace(warning(event="Dense Fog Advisory"), end=None, expires=NOW + 2 * MINUTE)
    harness.world.alerts.append(fog)
    await Watcher(harness.service).cycle()
    harness.world.alerts.clear()
    async with another_process(harness) as restarted:
        watcher = Watcher(restarted.service)
        for minutes in (1, 5, 4):
            harness.clock.advance(minutes * MINUTE)
            await watcher.cycle()
            assert [(a.level, a.open_ended) for a in held(harness, booking).last_verdict().alerts] == [
                ("stop", True)
            ]
        harness.clock.advance(MINUTE)
        await watcher.cycle()
    assert shown(harness, booking) == "go"


async def test_a_new_process_waits_longer_for_its_first_reading_of_the_snapshots(harness, monkeypatch):
    monkeypatch.setattr("weatherwyze.feeds.snapshots.SECONDS_TO_LOOK_FIRST", 60)
    await harness.verdict()
    async with another_process(harness) as other:
        checker = other.service.checker
        await checker.sources.snapshots.catch_up(0)
        assert not (await checker.read(other.question())).due
