"""The board."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from weatherwyze.board.listing import Board, BoardRow, Filters, read_board
from weatherwyze.board.queries import STANDINGS, Standing
from weatherwyze.domain.policy import RANK
from weatherwyze.domain.presence import is_out, is_over
from weatherwyze.domain.question import YEARS
from weatherwyze.domain.spans import DAY, Span
from weatherwyze.text.messages import hazard_of
from weatherwyze.text.times import calendar_day
from weatherwyze.watching.readiness import Readiness, readiness
from weatherwyze.web import labels
from weatherwyze.web.banners import banners_of, fetches_of
from weatherwyze.web.rows import as_of, name_of, row_of, work_choices
from weatherwyze.web.visit import Visit, Visiting, epoch

router = APIRouter()

_NEAR_DAYS = ("today", "tomorrow")
_DAYS_OFFERED = 8
MOST_UNDER_AN_ALERT = 50  # but every crew that is out is listed
_MOST_UNANSWERED_NOT_OUT = 20
_MOST_OTHER_PINS = 300
Date = Annotated[date, Field(ge=date(YEARS[0], 1, 1), le=date(YEARS[-1], 1, 1))]
Text = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]


class Asked(BaseModel):
    status: Standing | Literal[""] = ""
    # Words as well as dates, so that a screen left on "Today" moves on at midnight.
    day: Literal["", "today", "tomorrow"] | Date = ""
    territory: Text = ""
    crew: Text = ""
    work: Text = ""
    q: Text = ""
    page: Annotated[int, Field(ge=1)] = 1

    @property
    def narrows(self) -> bool:
        return any((self.status, self.day, self.territory, self.crew, self.work, self.q))


class UnderAlert(NamedTuple):
    level: str
    event: str
    bookings: list[tuple[str, BoardRow]]  # each with its name
    left_out: int


@router.get("/")
async def board_page(visit: Visiting, asked: Annotated[Asked, Query()]) -> Response:
    filters = Filters(
        asked.status or None, _day(visit, asked.day), asked.crew, asked.work, asked.q.strip(), asked.territory
    )
    board, ready = await read_board(visit.service, filters, asked.page), await readiness(visit.service)
    return await asyncio.to_thread(_page, visit, asked, board, ready)


def _page(visit: Visit, asked: Asked, board: Board, ready: Readiness) -> Response:
    rows = [row_of(visit, entry) for entry in board.entries]
    silent = [each for each in board.unanswered if each.out or each.call.failed]
    return visit.page(
        "board.html",
        asked=asked,
        board=board,
        rows=rows,
        unanswered=[(each, hazard_of(visit.speaker(each.facts.verdict), each.facts)) for each in silent],
        waiting=[each for each in board.unanswered if not (each.out or each.call.failed)],
        most_waiting=_MOST_UNANSWERED_NOT_OUT,
        territories=[(name, name) for name in dict.fromkeys([*board.territories, asked.territory]) if name],
        alerts=_under_alerts(visit, board.alerted),
        other_sites=list(_other_sites(visit, board)),
        as_of=as_of(visit),
        lapses=[(epoch(lapse.at), lapse.standing, lapse.bookings) for lapse in board.lapses],
        banners=list(banners_of(visit, ready)),
        fetches=fetches_of(ready),
        days=list(_day_choices(visit)),
        standings=[(standing, visit.say(labels.STANDING[standing])) for standing in STANDINGS],
        crews=[(crew, crew) for crew in dict.fromkeys([*board.crews, asked.crew]) if crew],
        works=work_choices(visit),
    )


def _under_alerts(visit: Visit, entries: Sequence[BoardRow]) -> list[UnderAlert]:
    """Worst first. Crews that are out come first, and of those the ones aloft."""
    affected: dict[tuple[str, str], list[BoardRow]] = defaultdict(list)
    now = visit.service.clock()
    entries = [entry for entry in entries if not is_over(entry.stored.booking, now)]

    def has_left(entry: BoardRow) -> bool:
        return is_out(entry.stored.booking, now)

    for entry in sorted(entries, key=lambda entry: (not has_left(entry), entry.work.exposure != "aloft")):
        alerts = entry.verdict.alerts if entry.verdict else ()
        for name in dict.fromkeys(
            (a.level, a.event.say(visit.language)) for a in alerts if a.level != "note"
        ):
            affected[name].append(entry)
    lists = []
    for (level, event), under in sorted(affected.items(), key=lambda item: -RANK[item[0][0]]):
        shown = under[: max(MOST_UNDER_AN_ALERT, sum(map(has_left, under)))]
        named = [(name_of(visit, entry.stored.booking, entry.stored.order), entry) for entry in shown]
        lists.append(UnderAlert(level, event, named, len(under) - len(shown)))
    return lists


def _other_sites(visit: Visit, board: Board) -> Iterator[list[object]]:
    """As map.js reads them. Only the first are named: the names of a large board would treble its page."""
    for count, (position, (standing, shown_until, key, name, order_name, _)) in enumerate(board.other_sites):
        until = epoch(shown_until) if shown_until and standing != "early" else None
        link = (
            [str(key), name or order_name or visit.gettext("Unnamed booking")]
            if count < _MOST_OTHER_PINS
            else []
        )
        yield [*(round(degrees, 3) for degrees in position), standing, until, *link]


def _today(visit: Visit) -> date:
    """On the reader's calendar. Each site's own would put one moment on two days of one board."""
    return visit.service.clock().astimezone(visit.zone).date()


def _day(visit: Visit, chosen: date | str) -> Span | None:
    if not chosen:
        return None
    day = chosen if isinstance(chosen, date) else _today(visit) + _NEAR_DAYS.index(chosen) * DAY
    return Span(datetime.combine(day, time(), visit.zone), datetime.combine(day + DAY, time(), visit.zone))


def _day_choices(visit: Visit) -> Iterator[tuple[date | str, str]]:
    yield from ((day, visit.say(labels.NEAR_DAY[day])) for day in _NEAR_DAYS)
    for day in (_today(visit) + ahead * DAY for ahead in range(len(_NEAR_DAYS), _DAYS_OFFERED)):
        yield day, calendar_day(datetime.combine(day, time()), visit.language)
