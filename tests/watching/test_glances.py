"""A sweep does not read the weather of a quiet site, and a glance hides no change from it."""

from dataclasses import replace

import pytest

from tests.support.faults import always, answering, editing, us_alert
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, MONTREAL, NOW, SOON
from tests.watching.support import held, shown
from weatherwyze.bookings.verdicts import renew_verdicts
from weatherwyze.checking.booking_checks import BookingChecks
from weatherwyze.checking.checker import Checker
from weatherwyze.demo.nws import zone_ids
from weatherwyze.demo.weather import Box, InventedReport
from weatherwyze.watching import Watcher

pytestmark = pytest.mark.anyio


@pytest.fixture
def read(monkeypatch):
    """The site and start of each question whose weather is read."""
    asked, whole = set(), Checker.read

    async def noting(self, question):
        asked.add((question.site.position, question.window.start))
        return await whole(self, question)

    monkeypatch.setattr(Checker, "read", noting)
    return asked


async def glancing(harness):
    """A watcher that has fetched for every booking, judged it, and renewed it."""
    watcher = Watcher(harness.service)
    for _ in range(3):
        await watcher.cycle()
    return watcher


async def test_only_the_bookings_that_a_new_alert_touches_are_read(harness, read):
    touched, *spared = harness.book(), harness.book(start=SOON + 2 * DAY), harness.book(CHICAGO)
    harness.book(MONTREAL)  # its source offers no glance
    watcher = await glancing(harness)
    read.clear()
    harness.world.alerts.append(us_alert("High Wind Warning"))
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert (read, shown(harness, touched)) == ({(DETROIT, SOON), (MONTREAL, SOON)}, "stop")
    assert {(shown(harness, b), held(harness, b).valid_until) for b in spared} == {("go", NOW + 11 * MINUTE)}


async def test_a_stop_is_renewed_at_a_glance_until_its_alert_changes(harness, read):
    booking = harness.book()
    harness.world.alerts.append(warning := us_alert("High Wind Warning"))
    watcher = await glancing(harness)
    read.clear()
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert (read, held(harness, booking).valid_until) == (set(), NOW + 11 * MINUTE)
    harness.world.alerts[:] = [replace(warning, event="Wind Advisory")]
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert "Wind Advisory" in held(harness, booking).summary


@pytest.mark.parametrize("sent_as", ["polygon", "forecast", "county", "fire"])
@pytest.mark.parametrize(
    ("end", "status"), [(SOON + DAY, "go"), (SOON + DAY + MINUTE, "stop"), (None, "caution")]
)
async def test_a_later_job_is_spared_only_an_alert_that_ends_before_it(harness, read, sent_as, end, status):
    booking = harness.book(start=SOON + DAY)
    watcher = await glancing(harness)
    read.clear()
    harness.world.alerts.append(replace(us_alert("High Wind Warning"), end=end, sent_as=sent_as))
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert (shown(harness, booking), bool(read)) == (status, status != "go")


async def test_a_forecast_that_another_check_fetched_is_judged(harness):
    booking = harness.book()
    watcher = await glancing(harness)
    harness.world.weather = always(gust_kmh=100)
    harness.clock.advance(31 * MINUTE)
    await harness.verdict(start=SOON + DAY)
    await watcher.cycle()
    assert shown(harness, booking) == "stop"


async def test_a_forecast_that_falls_due_is_fetched(harness):
    booking = harness.book()
    watcher = await glancing(harness)
    harness.world.weather = always(gust_kmh=100)
    harness.clock.advance(31 * MINUTE)
    await watcher.cycle()
    assert shown(harness, booking) == "stop"


async def test_ice_that_a_station_reports_hours_before_the_job_is_judged(harness, judged):
    harness.book(start=SOON + 3 * HOUR, name="later")
    watcher = await glancing(harness)
    judged.clear()
    harness.clock.advance(5 * MINUTE)
    ice = InventedReport("KDET", *DETROIT, harness.clock(), temperature_c=-2, weather="FZRA")
    harness.world.reports.append(ice)
    await watcher.cycle()
    assert judged == ["later"]


@pytest.mark.parametrize(
    "trouble",
    [
        answering("nws", "alerts", 404),
        editing("nws", "alerts", lambda body: body.update(pagination={"next": "more"})),
    ],
)
async def test_a_go_ends_with_the_last_complete_list(harness, trouble):
    booking = harness.book()
    watcher, seen = await glancing(harness), []
    harness.upstream.tamper = trouble
    for _ in range(2):
        harness.clock.advance(5 * MINUTE)
        await watcher.cycle()
        seen.append((held(harness, booking).status, held(harness, booking).alerts_confirmed))
    assert seen == [("go", NOW), ("unknown", NOW)]


async def test_an_alert_with_no_readable_area_ends_a_go_in_its_state(harness):
    booking = harness.book()
    watcher = await glancing(harness)
    harness.world.alerts.append(us_alert("High Wind Warning"))
    state = zone_ids(Box.around(*DETROIT, 0), "forecast")[0][:2]
    vague = {"affectedZones": [], "geocode": {}, "senderName": f"NWS Invented {state}"}
    harness.upstream.tamper = editing("nws", "alerts", lambda b: b["features"][0]["properties"].update(vague))
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert shown(harness, booking) == "unknown"


@pytest.mark.parametrize(("most", "sizes"), [(10, [3]), (2, [2, 1])])
async def test_the_renewals_of_several_pages_are_saved_together(harness, monkeypatch, most, sizes):
    for hours in range(3):
        harness.book(start=SOON + hours * HOUR)
    watcher, write, saved = await glancing(harness), harness.service.database.write, []

    async def counting(work, *args):
        if work is renew_verdicts:
            saved.append(len(args[0]))
        return await write(work, *args)

    monkeypatch.setattr(harness.service.database, "write", counting)
    for name, value in {"PAGE": 1, "MOST_RENEWALS": most, "_LONGEST_WAIT": 3600}.items():
        monkeypatch.setattr(f"weatherwyze.watching.sweep.{name}", value)
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert saved == sizes


async def test_the_changes_of_several_pages_are_saved_together_after_the_urgent(harness, monkeypatch):
    harness.book(start=NOW, progress="on_site", name="out")
    harness.book(start=NOW + HOUR, name="soon")
    for minutes in range(3):
        harness.book(start=NOW + 2 * HOUR + minutes * MINUTE, name="later")
    watcher, keep, kept = await glancing(harness), BookingChecks.keep, []

    async def noting(self, outcomes):
        kept.append([each.stored.booking.name for each in outcomes])
        return await keep(self, outcomes)

    monkeypatch.setattr(BookingChecks, "keep", noting)
    for name, value in {"PAGE": 1, "_LONGEST_WAIT": 3600}.items():
        monkeypatch.setattr(f"weatherwyze.watching.sweep.{name}", value)
    harness.world.alerts.append(us_alert("High Wind Warning"))
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert kept == [["out"], ["soon"], ["later"] * 3]


async def test_the_watch_beats_between_batches_of_later_jobs(harness, monkeypatch):
    for minutes in range(3):
        harness.book(start=NOW + 2 * HOUR + minutes * MINUTE)
    watcher, keep, steps = await glancing(harness), BookingChecks.keep, []

    async def keeping(self, outcomes):
        steps.append("keep")
        return await keep(self, outcomes)

    async def beating():
        steps.append("beat")

    monkeypatch.setattr(BookingChecks, "keep", keeping)
    monkeypatch.setattr(harness.service.heartbeat, "beat", beating)
    monkeypatch.setattr("weatherwyze.watching.sweep.MOST_TO_JUDGE", 2)
    harness.world.alerts.append(us_alert("High Wind Warning"))
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert steps[steps.index("keep") :] == ["keep", "beat", "keep", "beat"]
