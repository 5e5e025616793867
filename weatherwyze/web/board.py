"""The board."""

from collections.abc import Iterator
from datetime import datetime, time
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from weatherwyze.app.board import Filters, read_board
from weatherwyze.app.readiness import readiness
from weatherwyze.domain.spans import DAY, Span
from weatherwyze.store.board import STANDINGS, Standing
from weatherwyze.web.banners import banners_of, fetches_of
from weatherwyze.web.rows import row_of
from weatherwyze.web.visit import Visit, Visiting, epoch
from weatherwyze.wording.times import calendar_day

router = APIRouter()

_DAYS_OFFERED = 8
Text = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]


class Asked(BaseModel):
    status: Standing | Literal[""] = ""
    # Days from today, so that a screen left on "Today" moves on at midnight.
    day: Annotated[str, Field(pattern=r"^[0-9]?$")] = ""
    crew: Text = ""
    work: Text = ""
    q: Text = ""
    page: Annotated[int, Field(ge=1)] = 1

    @property
    def narrows(self) -> bool:
        return any((self.status, self.day, self.crew, self.work, self.q))


@router.get("/")
async def board_page(visit: Visiting, asked: Annotated[Asked, Query()]) -> Response:
    service = visit.service
    day = _day(visit, int(asked.day)) if asked.day else None
    filters = Filters(asked.status or None, day, asked.crew, asked.work, asked.q.strip())
    board, ready = await read_board(service, filters, asked.page), await readiness(service)
    works = [(work.name, work.label.say(visit.language)) for work in service.policy.works.values()]
    return visit.page(
        "board.html",
        asked=asked,
        board=board,
        rows=[row_of(visit, entry) for entry in board.entries],
        lapses=[(epoch(lapse.at), lapse.standing, lapse.bookings) for lapse in board.lapses],
        banners=list(banners_of(visit, ready)),
        fetches=fetches_of(ready),
        days=list(_day_choices(visit)),
        standings=[(standing, visit.say(f"status.{standing}")) for standing in STANDINGS],
        crews=[(crew, crew) for crew in dict.fromkeys([*board.crews, asked.crew]) if crew],
        works=sorted(works, key=lambda work: work[1]),
    )


def _day(visit: Visit, ahead: int) -> Span:
    """On the reader's calendar. Each site's own would put one moment on two days of one board."""
    date = visit.service.clock().astimezone(visit.zone).date() + ahead * DAY
    return Span(datetime.combine(date, time(), visit.zone), datetime.combine(date + DAY, time(), visit.zone))


def _day_choices(visit: Visit) -> Iterator[tuple[str, str]]:
    yield "0", visit.say("when.today")
    yield "1", visit.say("when.tomorrow")
    for ahead in range(2, _DAYS_OFFERED):
        yield str(ahead), calendar_day(_day(visit, ahead).start, visit.language)
