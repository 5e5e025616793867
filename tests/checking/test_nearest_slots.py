from dataclasses import replace
from datetime import UTC, datetime, time

import pytest

from tests.checking.test_search import local, times
from tests.support.harness import DAY, SettableClock, running
from weatherwyze.checking.daylight import daylight
from weatherwyze.checking.slots import find_slots
from weatherwyze.checking.working_hours import WorkingHours
from weatherwyze.demo.weather import Conditions
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import Span

pytestmark = pytest.mark.anyio


def gusts(first, last, otherwise=18):
    return lambda _, __, hour: Conditions(gust_kmh=90 if first <= hour < last else otherwise)


async def test_the_nearest_slot_on_each_side_is_offered_and_slots_still_begin_at_the_job(harness):
    harness.world.weather = gusts(local(3, 15), local(5, 9))
    found = await find_slots(harness.service.checker, harness.question(start=local(4, 8)))
    assert times(found.as_one_list()) == ["Wed 11:00-15:00", "Fri 09:00-13:00", "Fri 13:00-17:00"]
    reply = found.report()
    assert [slot["start"] for slot in reply["slots_before"]] == ["2027-03-03T11:00:00-05:00"]
    assert (reply["slots"][0]["start"], reply["cautions"]) == ("2027-03-05T09:00:00-05:00", [])


async def test_with_nothing_later_three_slots_come_from_before(harness):
    harness.world.weather = gusts(local(3, 15), local(20, 0))
    found = await find_slots(harness.service.checker, harness.question(start=local(4, 8)))
    assert times(found.as_one_list()) == ["Tue 14:00-18:00", "Wed 07:00-11:00", "Wed 11:00-15:00"]
    assert not found.ruled_out


async def test_cautions_are_offered_apart_and_only_without_a_go(harness):
    harness.world.weather = gusts(local(3, 15), local(5, 9), otherwise=48)
    found = await find_slots(harness.service.checker, harness.question(start=local(4, 8)))
    reply = found.report()
    assert (reply["slots"], reply["slots_before"], found.ruled_out) == ([], [], True)
    assert [slot["status"] for slot in reply["cautions"]] == ["caution"] * 3
    assert times(replace(found, slots=found.cautions))[:2] == ["Wed 11:00-15:00", "Fri 09:00-13:00"]


async def test_work_aloft_keeps_to_daylight_unless_it_cannot_or_its_hours_are_chosen():
    evening = datetime(2026, 12, 22, 0, tzinfo=UTC)  # in Detroit, civil dawn is 7:27 and dusk 17:35
    async with running(SettableClock(evening)) as harness:

        async def search(working=None, **job):
            question = harness.question(start=evening, **job)
            return await find_slots(harness.service.checker, question, working or WorkingHours())

        assert times(await search(hours=5)) == ["Tue 07:30-12:30", "Tue 12:30-17:30", "Wed 07:30-12:30"]
        assert times(await search(work="indoor"))[0] == "Tue 07:00-11:00"
        assert times(await search(WorkingHours(time(22), time(6))))[0] == "Mon 22:00-02:00"
        too_long = await search(hours=11)
    assert times(too_long)[0] == "Tue 07:00-18:00"
    assert "does not fit in daylight" in too_long.report()["summary"]


def test_the_arctic_has_days_with_no_dawn_and_days_with_no_dusk():
    alert = Position(82.5, -62.3)
    winter, summer = (Span(day := datetime(2027, month, 21, tzinfo=UTC), day + DAY) for month in (12, 6))
    assert (daylight(alert, winter), daylight(alert, summer)) == ([], [summer])
