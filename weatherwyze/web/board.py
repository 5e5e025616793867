"""The board."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from weatherwyze.app.board import Board, Filters, read_board
from weatherwyze.app.readiness import Readiness, readiness
from weatherwyze.domain.booking import UNDER_WAY
from weatherwyze.domain.policy import RANK
from weatherwyze.domain.question import YEARS
from weatherwyze.domain.spans import DAY, Span
from weatherwyze.store.board import STANDINGS, Standing
from weatherwyze.web.banners import banners_of, fetches_of
from weatherwyze.web.rows import Row, row_of, work_choices
from weatherwyze.web.visit import Visit, Visiting, epoch
from weatherwyze.wording.times import calendar_day

router = APIRouter()

_NEAR_DAYS = ("today", "tomorrow")
_DAYS_OFFERED = 8
Date = Annotated[date, Field(ge=date(YEARS[0], 1, 1), le=date(YEARS[-1], 1, 1))]
Text = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]


class Asked(BaseModel):
    status: Standing | Literal[""] = ""
    # Words as well as dates, so that a screen left on "Today" moves on at midnight.
    day: Literal["", "today", "tomorrow"] | Date = ""
    crew: Text = ""
    work: Text = ""
    q: Text = ""
    page: Annotated[int, Field(ge=1)] = 1

    @property
    def narrows(self) -> bool:
        return any((self.status, self.day, self.crew, self.work, self.q))


@router.get("/")
async def board_page(visit: Visiting, asked: Annotated[Asked, Query()]) -> Response:
    filters = Filters(asked.status or None, _day(visit, asked.day), asked.crew, asked.work, asked.q.strip())
    board, ready = await read_board(visit.service, filters, asked.page), await readiness(visit.service)
    return await asyncio.to_thread(_page, visit, asked, board, ready)


def _page(visit: Visit, asked: Asked, board: Board, ready: Readiness) -> Response:
    rows = [row_of(visit, entry) for entry in board.entries]
    return visit.page(
        "board.html",
        asked=asked,
        board=board,
        rows=rows,
        alerts=_under_alerts(visit, rows),
        lapses=[(epoch(lapse.at), lapse.standing, lapse.bookings) for lapse in board.lapses],
        banners=list(banners_of(visit, ready)),
        fetches=fetches_of(ready),
        days=list(_day_choices(visit)),
        standings=[(standing, visit.say(f"status.{standing}")) for standing in STANDINGS],
        crews=[(crew, crew) for crew in dict.fromkeys([*board.crews, asked.crew]) if crew],
        works=work_choices(visit),
    )


def _under_alerts(visit: Visit, rows: Sequence[Row]) -> dict[tuple[str, str], list[Row]]:
    """By level and name, worst first. Crews that are out come first, and of those the ones aloft."""
    affected: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in sorted(rows, key=_exposure):
        alerts = row.entry.verdict.alerts if row.entry.verdict else ()
        for name in dict.fromkeys(
            (a.level, a.event.say(visit.language)) for a in alerts if a.level != "note"
        ):
            affected[name].append(row)
    return dict(sorted(affected.items(), key=lambda item: -RANK[item[0][0]]))


def _exposure(row: Row) -> tuple[bool, bool]:
    return row.entry.stored.booking.progress not in UNDER_WAY, row.entry.work.exposure != "aloft"


def _today(visit: Visit) -> date:
    """On the reader's calendar. Each site's own would put one moment on two days of one board."""
    return visit.service.clock().astimezone(visit.zone).date()


def _day(visit: Visit, chosen: date | str) -> Span | None:
    if not chosen:
        return None
    day = chosen if isinstance(chosen, date) else _today(visit) + _NEAR_DAYS.index(chosen) * DAY
    return Span(datetime.combine(day, time(), visit.zone), datetime.combine(day + DAY, time(), visit.zone))


def _day_choices(visit: Visit) -> Iterator[tuple[date | str, str]]:
    yield from ((day, visit.say(f"when.{day}")) for day in _NEAR_DAYS)
    for day in (_today(visit) + ahead * DAY for ahead in range(len(_NEAR_DAYS), _DAYS_OFFERED)):
        yield day, calendar_day(datetime.combine(day, time()), visit.language)
