"""The board."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from weatherwyze.board.listing import Board, Filters, read_board
from weatherwyze.board.queries import STANDINGS, Standing, Tally
from weatherwyze.domain.question import YEARS
from weatherwyze.domain.spans import DAY, Span
from weatherwyze.text.messages import hazard_of
from weatherwyze.text.times import calendar_day
from weatherwyze.watching.readiness import Readiness, readiness
from weatherwyze.web import labels
from weatherwyze.web.banners import banners_of, fetches_of, outages_behind
from weatherwyze.web.rows import as_of, row_of, work_choices
from weatherwyze.web.visit import Visit, Visiting, epoch

router = APIRouter()

_NEAR_DAYS = ("today", "tomorrow")
_DAYS_OFFERED = 8
_MOST_UNANSWERED_NOT_OUT = 20
Date = Annotated[date, Field(ge=date(YEARS[0], 1, 1), le=date(YEARS[-1], 1, 1))]
Text = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]


class Asked(BaseModel):
    status: Standing | Literal[""] = ""
    # Words as well as dates, so that a screen left on "Today" moves on at midnight.
    day: Literal["", "today", "tomorrow"] | Date = ""
    territory: Text = ""
    crew: Text = ""
    work: Text = ""
    q: Annotated[Text, Field(max_length=200)] = ""
    page: Annotated[int, Field(ge=1)] = 1

    @property
    def narrows(self) -> bool:
        return any((self.status, self.day, self.territory, self.crew, self.work, self.q))


@router.get("/")
async def board_page(visit: Visiting, asked: Annotated[Asked, Query()]) -> Response:
    filters = Filters(
        asked.status or None, _day(visit, asked.day), asked.crew, asked.work, asked.q.strip(), asked.territory
    )
    board, ready = (
        await read_board(visit.service, filters, asked.page, visit.language),
        await readiness(visit.service),
    )
    return await asyncio.to_thread(_page, visit, asked, board, ready)


def _page(visit: Visit, asked: Asked, board: Board, ready: Readiness) -> Response:
    return visit.page(
        "board.html",
        asked=asked,
        board=board,
        rows=[(row_of(visit, entry), outages_behind(visit, ready, entry)) for entry in board.entries],
        unanswered=[
            (each, hazard_of(visit.speaker(each.facts.verdict), each.facts)) for each in board.unanswered
        ],
        most_waiting=_MOST_UNANSWERED_NOT_OUT,
        other_sites=list(_other_sites(visit, board)),
        as_of=as_of(visit),
        lapses=_lapses(board.tallies),
        banners=list(banners_of(visit, ready)),
        fetches=fetches_of(ready),
        choices=_choices(visit, asked, board),
    )


def _choices(visit: Visit, asked: Asked, board: Board) -> dict[str, dict[str, str]]:
    """Each filter's values and their labels. The one that is applied is always among them."""
    choices = {
        "day": {str(day): _day_label(visit, day) for day in (*_days_offered(visit), asked.day) if day},
        "status": {str(standing): visit.say(labels.STANDING[standing]) for standing in STANDINGS},
        "territory": {name: name for name in board.territories},
        "crew": {name: name for name in board.crews},
        "work": dict(work_choices(visit)),
    }
    for name, options in choices.items():
        if applied := str(getattr(asked, name)):
            options.setdefault(applied, applied)
    return choices


def _lapses(tallies: Iterable[Tally]) -> list[tuple[int, Standing, int]]:
    """So many bookings become Not checked at each time, unless they are checked again."""
    lapsing = Counter[tuple[int, Standing]]()
    for tally in tallies:
        if tally.shown_until:
            lapsing[epoch(tally.shown_until), tally.standing] += tally.bookings
    return [(at, standing, number) for (at, standing), number in lapsing.items()]


def _other_sites(visit: Visit, board: Board) -> Iterator[list[object]]:
    """As expiry.js reads them: a pin has one position and a link, and the rest are dots."""
    unnamed = visit.gettext("Unnamed booking")
    for key, standing, until, position, name in board.pins:
        yield [position, standing, until and epoch(until), str(key), name or unnamed]
    for standing, until, _, positions in board.dots:
        if positions:
            yield [positions, standing, until and epoch(until)]


def _today(visit: Visit) -> date:
    """On the reader's calendar. Each site's own would put one moment on two days of one board."""
    return visit.service.clock().astimezone(visit.zone).date()


def _day(visit: Visit, chosen: date | str) -> Span | None:
    if not chosen:
        return None
    day = chosen if isinstance(chosen, date) else _today(visit) + _NEAR_DAYS.index(chosen) * DAY
    return Span(datetime.combine(day, time(), visit.zone), datetime.combine(day + DAY, time(), visit.zone))


def _days_offered(visit: Visit) -> list[date | str]:
    return [*_NEAR_DAYS, *(_today(visit) + ahead * DAY for ahead in range(len(_NEAR_DAYS), _DAYS_OFFERED))]


def _day_label(visit: Visit, day: date | str) -> str:
    if isinstance(day, date):
        return calendar_day(datetime.combine(day, time()), visit.language)
    return visit.say(labels.NEAR_DAY[day])
