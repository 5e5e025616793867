"""The search for the next workable slots, for a booking and for a quick check."""

from typing import Annotated

from fastapi import Depends, Response

from weatherwyze.checking.slots import USUAL_HOURS, SlotSearch
from weatherwyze.checking.working_hours import WEEKDAYS, WorkingHours, read_clock
from weatherwyze.web.rows import sentence_of, when_of
from weatherwyze.web.visit import Visit


async def _working_hours(day_start: str, day_end: str, weekends: bool = False) -> WorkingHours:
    return WorkingHours(
        read_clock(day_start), read_clock(day_end), WEEKDAYS if weekends else USUAL_HOURS.days
    )


ChosenHours = Annotated[WorkingHours, Depends(_working_hours)]


def slots_found(visit: Visit, search: SlotSearch) -> Response:
    slots = [
        (slot, when_of(visit, slot.window, slot.site), sentence_of(visit, slot)) for slot in search.slots
    ]
    return visit.page(
        "parts/slots_found.html", slots=slots, report=search.report(visit.language, visit.units)
    )
