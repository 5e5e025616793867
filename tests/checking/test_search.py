from dataclasses import replace
from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import httpx
import pytest

from tests.support.harness import DAY, HOUR, MONTREAL, NOW, REMOTE, SettableClock, running
from weatherwyze.checking.slots import find_slots
from weatherwyze.checking.working_hours import WEEKDAYS, WorkingHours, read_days
from weatherwyze.demo.weather import Box, Conditions, InventedAlert
from weatherwyze.feeds.deadline import Deadline

pytestmark = pytest.mark.anyio

EASTERN = ZoneInfo("America/Detroit")


def local(day, hour):
    return datetime(2027, 3, day, hour, tzinfo=EASTERN).astimezone(UTC)


def windy_until(end, gust_kmh=90):
    return lambda latitude, longitude, hour: Conditions(gust_kmh=gust_kmh) if hour < end else Conditions()


async def search(harness, working=None, **question):
    """On from the job's start, in darkness too."""
    asked, working = harness.question(**question), working or WorkingHours(daylight=False)
    return await find_slots(harness.service.checker, asked, working, asked.window.start)


def times(found):
    return [
        f"{slot.window.start.astimezone(EASTERN):%a %H:%M}-{slot.window.end.astimezone(EASTERN):%H:%M}"
        for slot in found.slots
    ]


async def test_fair_weather_gives_the_next_three_that_fit_the_working_day(harness):
    found = await search(harness)
    assert times(found) == ["Tue 10:00-14:00", "Tue 14:00-18:00", "Wed 07:00-11:00"]
    reply = found.report()
    assert (reply["ending"], reply["summary"]) == ("found", "3 workable slots.")
    assert "Crew availability is not checked" in reply["notice"]
    assert reply["slots"][2] == await harness.report(start=local(3, 7))


@pytest.mark.parametrize("gust_kmh", [90, 48], ids=["stop", "caution"])
async def test_slots_begin_when_the_wind_drops_and_skip_the_weekend(harness, gust_kmh):
    harness.world.weather = windy_until(local(5, 13), gust_kmh)
    found = await search(harness)
    assert times(found) == ["Fri 13:00-17:00", "Mon 07:00-11:00", "Mon 11:00-15:00"]
    assert found.report()["summary"] == "3 workable slots. Times were ruled out by: gusts."


async def test_a_job_in_the_past_gets_slots_to_come(harness):
    assert times(await search(harness, start=NOW - 3 * DAY))[0] == "Tue 08:30-12:30"


async def test_the_end_of_the_forecast_is_no_slot(harness):
    harness.world.weather = windy_until(NOW + 166 * HOUR)
    found = await search(harness, WorkingHours(time(0), time(0), WEEKDAYS))
    assert (found.slots, found.ending, found.ruled_out) == ((), "forecast_ends", True)
    assert found.report("fr")["summary"] == (
        "Aucun créneau favorable n’a été trouvé. La recherche a atteint la fin des prévisions de sept jours. "
        "Des périodes ont été écartées pour : rafales."
    )


async def test_a_hole_in_the_forecast_is_passed_over_and_named(harness):
    harness.world.weather = lambda _, __, hour: Conditions(gust_kmh=None if hour < local(3, 9) else 18)
    found = await search(harness)
    assert times(found)[0] == "Wed 09:00-13:00"
    assert "Not checked: not in the forecast" in found.report()["summary"]


@pytest.mark.parametrize(
    ("question", "ending"), [({"hours": 12}, "too_long"), ({"start": NOW + 8 * DAY}, "too_early")]
)
async def test_a_hopeless_search_says_why_and_makes_no_request(harness, question, ending):
    found = await search(harness, **question)
    assert (found.slots, found.ending, found.ruled_out) == ((), ending, False)
    assert not harness.upstream.requests


async def test_a_source_that_is_down_cuts_the_search_short(harness):
    harness.upstream.tamper = lambda request, response: httpx.Response(503)
    found = await search(harness)
    assert (found.slots, found.ending, len(found.passed_over)) == ((), "not_checked", 1)
    assert "the weather service is not answering" in found.report()["summary"]


async def test_the_whole_search_keeps_one_deadline(harness):
    found = await find_slots(harness.service.checker, harness.question(), deadline=Deadline(0))
    assert (found.slots, found.ending) == ((), "out_of_time")


async def test_a_crew_under_way_does_not_pin_the_slots_to_now(harness):
    found = await find_slots(harness.service.checker, replace(harness.question(), under_way=True))
    assert times(found)[0] == "Tue 10:00-14:00"


async def test_canada_is_asked_only_for_the_slots_offered(harness, tmp_path):
    found = await search(harness, place=REMOTE)
    async with running(database_url=f"sqlite:///{tmp_path}/other.db") as other:
        for slot in found.slots:
            await other.verdict(REMOTE, slot.window.start)
        assert len(found.slots) == 3
        assert harness.upstream.requests == other.upstream.requests


async def test_days_under_a_warning_cost_no_model_requests(harness, tmp_path):
    warning = InventedAlert("w", "CA", "wind warning", Box.around(*MONTREAL), NOW, local(4, 7))
    harness.world.alerts.append(warning)
    found = await search(harness, place=MONTREAL)
    async with running(database_url=f"sqlite:///{tmp_path}/other.db") as other:
        for start in (local(2, 10), *(slot.window.start for slot in found.slots)):
            await other.verdict(MONTREAL, start)
        assert times(found) == ["Thu 07:00-11:00", "Thu 11:00-15:00", "Fri 07:00-11:00"]
        assert harness.upstream.requests["geomet", "value"] == other.upstream.requests["geomet", "value"]


async def test_working_hours_follow_the_clocks_through_a_change():
    async with running(SettableClock(local(12, 8))) as harness:
        days = await search(
            harness, WorkingHours(days=WEEKDAYS, daylight=False), start=local(13, 7), hours=11
        )
        nights = await search(
            harness, WorkingHours(time(22), time(6), WEEKDAYS), start=local(12, 22), hours=8
        )
    assert [slot.window.start.hour for slot in days.slots] == [12, 11, 11]
    # Saturday night has only seven hours.
    assert times(nights) == ["Fri 22:00-06:00", "Sun 22:00-06:00", "Mon 22:00-06:00"]


def test_a_range_of_days_may_pass_sunday():
    assert read_days("Sat-Mon, wed") == ("sat", "sun", "mon", "wed")


async def test_the_search_skips_to_when_the_ice_has_melted(harness):
    def iced_until_thursday(latitude, longitude, hour):
        if hour < local(2, 10):
            return Conditions(temperature_c=-3, freezing_rain_percent=100)
        return Conditions(temperature_c=-3 if hour < local(4, 0) else 12)

    harness.world.weather = iced_until_thursday
    found = await search(harness)
    assert [each.status for each in found.passed_over] == ["stop"]
    assert times(found)[0] == "Thu 07:00-11:00"
