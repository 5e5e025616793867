"""The page on which finished, cancelled and removed bookings are found."""

from datetime import UTC, date, datetime, time
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field

from weatherwyze.board.past import Fate, Search, closed_bookings, removed_bookings
from weatherwyze.domain.question import YEARS
from weatherwyze.domain.spans import DAY
from weatherwyze.text.acts import PROGRESS
from weatherwyze.text.catalogue import Translatable
from weatherwyze.web.rows import when_of
from weatherwyze.web.visit import Visiting

router = APIRouter()

Day = Annotated[date, Field(ge=date(YEARS[0], 1, 1), le=date(YEARS[-1], 12, 31))]
Skip = Annotated[int, Query(ge=0, le=10**9)]

REMOVED = Translatable("Removed", "of a booking")
_FATE: dict[Fate, Translatable] = {
    "completed": PROGRESS["completed"],
    "cancelled": PROGRESS["cancelled"],
    "ended": Translatable("Past its end"),
    "removed": REMOVED,
}


@router.get("/bookings")
async def past_bookings(
    visit: Visiting,
    q: Annotated[str, Query(max_length=200)] = "",
    day: Day | Literal[""] = "",
    closed: Skip = 0,
    removed: Skip = 0,
) -> Response:
    database, now = visit.service.database, visit.service.clock()
    before = datetime.combine(day + DAY, time(), visit.zone).astimezone(UTC) if day else None
    return visit.page(
        "past_bookings.html",
        q=q,
        day=day,
        closed=await database.read(closed_bookings, Search(q, before, closed), now),
        removed=await database.read(removed_bookings, Search(q, before, removed)),
        when_of=partial(when_of, visit, dated=True),
        fates=_FATE,
    )
