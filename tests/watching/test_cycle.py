from dataclasses import replace

import pytest

from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, MONTREAL, NOW, SOON
from tests.watching.support import another_process, fail, held, shown, warning
from weatherwyze.bookings.edits import put_bookings
from weatherwyze.checking.booking_checks import BookingChecks
from weatherwyze.demo.weather import Conditions
from weatherwyze.watching import Watcher

pytestmark = pytest.mark.anyio


async def test_it_checks_what_is_watched_and_nothing_else(harness_on_each_database):
    h = harness_on_each_database
    bookings = {
        "us": h.book(),
        "canada": h.book(MONTREAL),
        "at sea": h.book((35.0, -50.0)),
        "overrunning": h.book(start=NOW - 6 * HOUR, progress="on_site"),
        "left early": h.book(start=NOW + 5 * HOUR, progress="travelling"),
        "past": h.book(start=NOW - DAY),
        "far off": h.book(start=NOW + 8 * DAY),
        "cancelled": h.book(progress="cancelled"),
    }
    await Watcher(h.service).cycle()
    assert {name: status for name, booking in bookings.items() if (status := held(h, booking).status)} == {
        "us": "go",
        "canada": "go",
        "at sea": "unknown",
        "overrunning": "go",
        "left early": "go",
    }


async def test_crews_under_way_come_first_then_the_soonest_across_pages(
    harness_on_each_database, monkeypatch
):
    h, names = harness_on_each_database, []
    monkeypatch.setattr("weatherwyze.watching.sweep.PAGE", 2)
    monkeypatch.setattr("weatherwyze.watching.lane._WIDEST", 1)
    h.book(name="later", start=SOON + DAY)
    h.book(name="travelling", start=SOON + HOUR, progress="travelling")
    for _ in range(3):
        h.book(name="soon")
    outcome = BookingChecks._outcome

    def noting(self, stored, checked):
        names.append(stored.booking.name)
        return outcome(self, stored, checked)

    monkeypatch.setattr(BookingChecks, "_outcome", noting)
    await Watcher(h.service).cycle()
    assert names == ["travelling", "soon", "soon", "soon", "later"] * 2  # the sweep, then the fetches


async def test_one_us_list_in_30_seconds_and_one_forecast_a_cell_serve_every_booking(harness):
    for hours in range(5):
        harness.book(start=SOON + hours * HOUR)
    watcher = Watcher(harness.service)
    for _ in range(6):
        await watcher.cycle()
        harness.clock.advance(MINUTE / 4)
    assert harness.upstream.requests == {("nws", "alerts"): 3, ("nws", "point"): 1, ("nws", "grid"): 1}


async def test_nothing_is_asked_when_nothing_is_watched(harness):
    harness.book(progress="completed")
    await Watcher(harness.service).cycle()
    assert not harness.upstream.requests


async def test_a_warning_stops_only_the_bookings_under_it(harness):
    detroit, chicago, watcher = harness.book(), harness.book(CHICAGO), Watcher(harness.service)
    await watcher.cycle()
    harness.world.alerts.append(warning())
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert (shown(harness, detroit), shown(harness, chicago)) == ("stop", "go")


@pytest.mark.parametrize("place", [DETROIT, MONTREAL])
async def test_a_new_forecast_is_read_after_half_an_hour(harness, place):
    booking, watcher = harness.book(place), Watcher(harness.service)
    await watcher.cycle()
    harness.world.weather = lambda *_: Conditions(wind_kmh=70, gust_kmh=100)
    harness.clock.advance(30 * MINUTE)
    await watcher.cycle()
    assert shown(harness, booking) == "stop"


async def test_a_go_is_renewed_past_its_forecasts_life_and_lapses_once_the_watch_stops(harness):
    booking, watcher = harness.book(start=SOON + 2 * DAY), Watcher(harness.service)
    for _ in range(16):
        await watcher.cycle()
        harness.clock.advance(9 * MINUTE)
        assert shown(harness, booking) == "go"
    harness.clock.advance(MINUTE)
    assert shown(harness, booking) == "unknown"


async def test_a_site_whose_zones_have_expired_is_looked_up_again(harness):
    bookings = [harness.book((42.36 + n / 1000, -83.07), start=SOON + 2 * DAY) for n in range(2)]
    watcher = Watcher(harness.service)
    await watcher.cycle()
    harness.clock.advance(25 * HOUR)
    await watcher.cycle()
    assert [shown(harness, booking) for booking in bookings] == ["go", "go"]


async def test_a_restart_brings_verdicts_back_with_only_what_is_due(harness_on_each_database):
    h = harness_on_each_database
    bookings = [h.book(), h.book(CHICAGO)]
    await h.service.bookings.current([bookings[0].id])
    h.clock.advance(20 * MINUTE)
    await h.service.bookings.current([bookings[1].id])
    await h.service.checker.sources.save()
    h.clock.advance(15 * MINUTE)
    h.upstream.requests.clear()
    async with another_process(h) as restarted:
        await Watcher(restarted.service).cycle()
    assert [shown(h, booking) for booking in bookings] == ["go", "go"]
    assert h.upstream.requests == {("nws", "alerts"): 1, ("nws", "grid"): 1}


async def test_a_restart_during_an_outage_leaves_a_go_until_its_forecast_runs_out(harness):
    booking, statuses = harness.book(), []
    await Watcher(harness.service).cycle()
    fail(harness, lambda source, kind, _: kind == "grid")
    async with another_process(harness) as restarted:
        watcher = Watcher(restarted.service)
        for minutes in (119, 1):
            harness.clock.advance(minutes * MINUTE)
            await watcher.cycle()
            statuses.append(held(harness, booking).status)
    assert statuses == ["go", "unknown"]


async def test_a_caution_withdraws_a_go_even_when_the_forecast_is_lost(harness):
    booking = harness.book()
    await Watcher(harness.service).cycle()
    fail(harness, lambda source, kind, _: kind == "grid")
    harness.world.alerts.append(warning(event="High Wind Watch"))
    async with another_process(harness, cold=True) as restarted:
        await Watcher(restarted.service).cycle()
    assert shown(harness, booking) == "unknown"


async def test_an_edit_is_judged_afresh(harness):
    harness.world.alerts.append(warning())
    booking, watcher = harness.book(), Watcher(harness.service)
    await watcher.cycle()
    moved = replace(booking, start=SOON + 2 * DAY, end=SOON + 2 * DAY + HOUR)
    await harness.service.database.write(put_bookings, [moved], NOW)
    await watcher.cycle()
    assert shown(harness, booking) == "go"


@pytest.mark.parametrize("step", ["judge", "keep"])
async def test_one_bad_booking_halts_no_other(harness, monkeypatch, logs, step):
    bookings = [
        harness.book(name=name, start=SOON + n * HOUR) for n, name in enumerate(["a", "bad", "c", "d"])
    ]
    real, check = getattr(BookingChecks, step), BookingChecks.check

    async def failing_like_judge(self, stored, deadline):
        await self.judge(stored)
        return await check(self, stored, deadline)

    async def faulty(self, subject, *rest):
        concerned = [subject] if step == "judge" else [outcome.stored for outcome in subject]
        if any(stored.booking.name == "bad" for stored in concerned):
            raise ValueError("planted")
        return await real(self, subject, *rest)

    monkeypatch.setattr(BookingChecks, step, faulty)
    monkeypatch.setattr(BookingChecks, "check", failing_like_judge)
    watcher = Watcher(harness.service)
    await watcher.cycle()
    harness.world.alerts.append(warning())
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert [held(harness, booking).status for booking in bookings] == ["stop", None, "stop", "stop"]
    assert {entry["booking"] for entry in logs if "booking" in entry} == {str(bookings[1].id)}
