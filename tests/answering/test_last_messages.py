"""What a crew hears last, when its hours end or its job moves under a Stop."""

from dataclasses import replace

import httpx
import pytest

from tests.answering.given import NOON, RELEASED, SHELTER, answered, cancelled
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, NOW, SOON
from tests.support.pages import text_of
from tests.support.phones import CREW, SUPERVISOR, link_in
from weatherwyze.demo.weather import Conditions, InventedFlash, InventedReport

pytestmark = pytest.mark.anyio

SHIFT = {"start": NOW - HOUR, "hours": 60, "progress": "scheduled", "daily_hours": "07:00-08:15"}
LAST_WORDS = "Not an all-clear. We no longer check the weather for you at this site. Call dispatch."
ENDING = {"start": NOW - 4 * HOUR + 5 * MINUTE, "progress": "scheduled"}


async def under_a_tornado_warning(field, job, minutes=50):
    booking = field.on_site(booking=job)
    field.world.alerts = [warning := field.alert("a", "Tornado Warning", end=NOW + minutes * MINUTE)]
    await answered(field, await field.weather())
    return booking, warning


@pytest.mark.parametrize("is_moved", [False, True])
async def test_a_crew_that_leaves_under_a_warning_and_lightning_hears_nothing_before_both_end(
    field, is_moved
):
    field.world.weather = lambda _lat, _lon, when: Conditions(gust_kmh=90 if when >= NOW + 5 * HOUR else 10)
    field.world.flashes.append(InventedFlash(field.clock(), 42.40, -83.07))
    booking, _ = await under_a_tornado_warning(field, {"progress": "scheduled"} if is_moved else SHIFT)
    if is_moved:
        field.edit(booking, start=SOON + 4 * HOUR, end=NOON + 4 * HOUR)
    assert [text for minutes in (4, 1, 43) for text in await field.weather(minutes * MINUTE)] == []
    assert await field.weather() == [(CREW, RELEASED)]
    assert (await field.weather())[0][1].startswith("Do not work from")


async def test_a_shifts_end_waits_for_the_end_of_a_warning_that_was_extended(field):
    _, warning = await under_a_tornado_warning(field, SHIFT, minutes=10)
    update = replace(warning, id="b", references=("a",), message_type="Update", end=NOW + 50 * MINUTE)
    field.world.alerts = [update]
    assert await field.weather(2 * MINUTE) + await field.weather(46 * MINUTE) == []
    assert await field.weather() == [(CREW, RELEASED)]


@pytest.mark.parametrize("is_moved", [False, True])
async def test_a_crew_that_leaves_just_after_a_warning_is_cancelled_waits_out_its_hold(field, is_moved):
    booking, warning = await under_a_tornado_warning(field, {"progress": "scheduled"} if is_moved else SHIFT)
    field.world.alerts = [cancelled(field, warning)]
    assert await field.weather(2 * MINUTE) == []
    if is_moved:
        field.edit(booking, start=SOON, end=NOON)
    assert await field.weather(2 * MINUTE) + await field.weather(12 * MINUTE) == []
    assert await field.weather() == [(CREW, RELEASED)]


async def test_a_job_that_loses_its_site_and_ends_keeps_its_crew_waiting_to_the_warnings_end(field):
    booking, _ = await under_a_tornado_warning(field, ENDING)
    field.edit(booking, work_order_id=None)
    assert [text for minutes in (1, 3, 44) for text in await field.weather(minutes * MINUTE)] == []
    assert await field.weather() == [(CREW, RELEASED)]


async def test_a_shift_that_ends_under_a_funnel_cloud_waits_it_out(field):
    field.on_site(booking=SHIFT)
    field.world.reports = [InventedReport("KINV", *DETROIT, field.clock(), weather="+FC")]
    await answered(field, await field.weather())
    assert await field.weather(4 * MINUTE) + await field.weather(84 * MINUTE) == []
    assert await field.weather() == [(CREW, RELEASED)]


async def test_a_job_that_is_moved_and_then_put_off_repeats_a_warning_that_stands(field):
    field.world.flashes.append(InventedFlash(field.clock(), 42.40, -83.07))
    booking, _ = await under_a_tornado_warning(field, {"progress": "scheduled"})
    field.edit(booking, start=SOON + 4 * HOUR, end=NOON + 4 * HOUR)
    assert await field.weather() + await field.weather(15 * MINUTE) == []
    field.edit(booking, start=SOON + 3 * DAY, end=NOON + 3 * DAY)
    ((_, text),) = await field.weather()
    assert (text.startswith(SHELTER), "We no longer check" in text) == (True, True)


async def test_a_job_that_is_put_off_at_night_repeats_its_stop_at_once(field):
    field.clock.advance(14 * HOUR)  # 10:10 pm
    booking = field.on_site(booking={"start": field.clock(), "progress": "scheduled"})
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    await answered(field, await field.weather())
    field.edit(booking, start=SOON + 3 * DAY, end=NOON + 3 * DAY)
    ((_, text),) = await field.weather()
    assert (text.startswith(SHELTER), "We no longer check" in text) == (True, True)


@pytest.mark.parametrize(("hours", "told"), [(1, [(CREW, RELEASED)]), (5, [])])
async def test_a_crew_whose_shift_ends_at_night_hears_our_word_unless_it_has_long_gone_home(
    field, hours, told
):
    field.clock.advance(13 * HOUR)  # 9:10 pm
    field.on_site(booking=SHIFT | {"daily_hours": "07:00-21:15"})
    field.world.alerts = [field.alert("a", "High Wind Warning", end=field.clock() + hours * HOUR)]
    await answered(field, await field.weather())
    assert await field.weather(5 * MINUTE) == []
    assert await field.weather(hours * HOUR) == told


def report(field, weather):
    field.world.reports = [InventedReport("KINV", *DETROIT, field.clock(), weather=weather)]


@pytest.mark.parametrize("is_forecast", [False, True])
async def test_a_shift_that_ends_under_reported_thunder_waits_it_out(field, is_forecast):
    field.on_site(booking=SHIFT)
    if is_forecast:
        field.world.weather = lambda *_: Conditions(thunder_percent=80)
    else:
        report(field, "TS")
    await answered(field, await field.weather())
    report(field, "TS")
    assert await field.weather(2 * MINUTE) + await field.weather(2 * MINUTE) == []
    assert await field.weather(85 * MINUTE) == []
    assert await field.weather() == [(CREW, RELEASED)]


async def test_a_last_message_gives_no_end_short_of_the_danger(field):
    field.world.flashes.append(InventedFlash(field.clock(), 42.40, -83.07))
    booking, _ = await under_a_tornado_warning(field, {"progress": "scheduled"}, minutes=10)
    field.edit(booking, progress="cancelled")
    assert await field.texts() == [(CREW, f"{SHELTER} Tornado Warning. Roof 17. {LAST_WORDS}")]


@pytest.mark.parametrize("cause", ["its shift ends", "its job moves", "an outage", "a cancellation"])
async def test_a_crews_page_speaks_of_easing_only_when_the_warning_was_seen_to_end(field, cause):
    booking = field.on_site(booking=SHIFT if cause == "its shift ends" else {"progress": "scheduled"})
    field.world.alerts = [warning := field.alert("a", "Tornado Warning", end=NOW + 10 * MINUTE)]
    link = await answered(field, await field.weather())
    if cause == "its job moves":
        field.edit(booking, start=SOON + 4 * HOUR, end=NOON + 4 * HOUR)
    elif cause == "an outage":
        field.harness.upstream.tamper = lambda *_: httpx.Response(500)
    elif cause == "a cancellation":
        field.world.alerts = [cancelled(field, warning)]
    await field.weather(11 * MINUTE if cause == "an outage" else 6 * MINUTE)
    page = text_of(await field.phone("GET", link))
    is_easing = cause == "a cancellation"
    assert "Stay stopped" in page
    assert ("it may be easing" in page, SHELTER in page) == (is_easing, not is_easing)


@pytest.mark.parametrize(("later", "is_told"), [(60, True), (90, False)])
async def test_a_graver_stop_breaks_the_wait_if_the_moved_job_is_within_the_hour(field, later, is_told):
    booking = field.on_site(booking={"progress": "scheduled"})
    report(field, "TS")
    await answered(field, await field.weather())
    field.edit(booking, start=NOW + later * MINUTE, end=NOON)
    assert await field.weather() + await field.weather(18 * MINUTE) == []
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    texts = await field.weather(2 * MINUTE) + await field.weather()
    assert [text.startswith(SHELTER) for _, text in texts] == [True] * is_told


async def test_a_crew_that_shelters_on_its_next_job_is_not_released_from_its_last(field):
    await under_a_tornado_warning(field, SHIFT)
    assert await field.weather(30 * MINUTE) == []
    field.on_site(place=CHICAGO, booking={"start": field.clock(), "name": "Mast 2"})
    field.world.alerts.append(field.alert("b", "Tornado Warning", CHICAGO))
    await answered(field, await field.weather())
    assert await field.weather(25 * MINUTE) + await field.weather() == []


async def test_a_persons_stop_does_not_bring_back_a_warning_that_has_ended(field):
    booking, _ = await under_a_tornado_warning(field, {"progress": "scheduled"})
    async with field.harness.client() as api:
        made = await api.post(f"/api/v1/bookings/{booking.id}/stops", json={"reason": "A loose scaffold"})
    assert made.is_success
    field.edit(booking, start=SOON + 4 * HOUR, end=NOON + 4 * HOUR)
    assert await field.weather() + await field.weather(47 * MINUTE) == []
    assert await field.weather() == [(CREW, RELEASED)]


async def test_a_crew_told_of_a_graver_stop_is_still_escalated_and_kept_waiting(field):
    booking = field.on_site(booking={"progress": "scheduled"})
    report(field, "TS")
    await answered(field, await field.weather())
    field.edit(booking, start=NOW + 55 * MINUTE, end=NOON)
    assert await field.weather() == []
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    ((_, text),) = await field.weather() + await field.weather()
    assert SUPERVISOR in dict(await field.weather(6 * MINUTE))
    await field.phone("POST", link_in(text))
    field.edit(booking, start=SOON + 4 * HOUR, end=NOON + 4 * HOUR)
    assert await field.weather() + await field.weather(20 * MINUTE) == []


async def test_a_release_goes_though_another_crew_on_that_number_is_stopped(field):
    await under_a_tornado_warning(field, SHIFT)
    field.on_site("Birch", place=CHICAGO)
    field.world.alerts.append(field.alert("b", "High Wind Warning", CHICAGO))
    await answered(field, await field.weather())
    assert await field.weather(4 * MINUTE) + await field.weather(45 * MINUTE) == [(CREW, RELEASED)]
