"""The search for the nearest workable slots, for a booking and for a quick check."""

from typing import Annotated, Any

from fastapi import Depends, Response

from weatherwyze.checking.slots import USUAL_HOURS, SlotSearch
from weatherwyze.checking.working_hours import WEEKDAYS, WorkingHours, read_clock
from weatherwyze.domain.spans import Span
from weatherwyze.web.rows import sentence_of, when_of
from weatherwyze.web.visit import Visit


async def _working_hours(
    day_start: str, day_end: str, weekends: bool = False, daylight: bool = False
) -> WorkingHours:
    days = WEEKDAYS if weekends else USUAL_HOURS.days
    return WorkingHours(read_clock(day_start), read_clock(day_end), days, daylight)


ChosenHours = Annotated[WorkingHours, Depends(_working_hours)]


def slots_found(visit: Visit, search: SlotSearch, own: Span, **taking: Any) -> Response:
    """`taking` tells the template how a slot is taken."""
    search = search.as_one_list()
    slots = [
        (slot, when_of(visit, slot.window, slot.site), sentence_of(visit, slot))
        for slot in search.slots or search.cautions
    ]
    report = search.report(visit.language, visit.units)
    return visit.page("parts/slots_found.html", slots=slots, own=own, report=report, **taking)
