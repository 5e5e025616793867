"""What the board shows: one page of open bookings, and counts of them all."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from math import ceil
from typing import NamedTuple

from sqlalchemy import Connection

from weatherwyze.app.booking_checks import question_of
from weatherwyze.app.service import Service
from weatherwyze.domain.booking import CLOSED, UNDER_WAY
from weatherwyze.domain.policy import Policy, Work
from weatherwyze.domain.question import HORIZON, Site
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import Verdict
from weatherwyze.store import board
from weatherwyze.store.board import STANDINGS, Selection, Standing
from weatherwyze.store.bookings import StoredBooking

PAGE_SIZE = 100


class Filters(NamedTuple):
    standing: Standing | None = None
    day: Span | None = None
    crew: str = ""
    work: str = ""
    search: str = ""


class Entry(NamedTuple):
    stored: StoredBooking
    site: Site
    work: Work
    standing: Standing
    verdict: Verdict | None  # None when it is missing, void or expired
    is_open: bool


class Lapse(NamedTuple):
    """So many bookings become "not checked" at this time, unless they are checked again."""

    at: datetime
    standing: Standing
    bookings: int


@dataclass(frozen=True)
class Board:
    entries: list[Entry]
    counts: dict[Standing, int]  # under every filter but the status
    lapses: list[Lapse]
    matching: int
    page: int
    pages: int
    crews: list[str]


def entry_of(stored: StoredBooking, policy: Policy, now: datetime) -> Entry:
    booking, held = stored.booking, stored.held
    question = question_of(booking, stored.order, policy)
    under_way = booking.progress in UNDER_WAY
    standing: Standing = held.shown_status(policy.digest, now)
    if standing == "unknown" and not under_way and booking.start >= now + HORIZON:
        standing = "early"
    verdict = held.last_verdict() if held.is_shown(policy.digest, now) else None
    is_open = under_way or (booking.progress not in CLOSED and booking.end > now)
    return Entry(stored, question.site, question.work, standing, verdict, is_open)


async def read_board(service: Service, filters: Filters, page: int) -> Board:
    """A page past the last gives the last."""
    return await service.database.read(_read, service.policy, service.clock(), filters, page)


def _read(connection: Connection, policy: Policy, now: datetime, filters: Filters, page: int) -> Board:
    crews, work_names = board.crews_and_work(connection, now)
    wanted = [names for names in work_names if policy.work_for(*names).name == filters.work]
    selection = Selection(
        policy.digest, now, filters.day, filters.crew, wanted if filters.work else None, filters.search
    )
    counts = dict.fromkeys(STANDINGS, 0)
    lapsing: Counter[tuple[datetime, Standing]] = Counter()
    for standing, shown_until, number in board.tallies(connection, selection):
        counts[standing] += number
        if shown_until and standing not in ("unknown", "early"):
            lapsing[shown_until.replace(microsecond=0), standing] += number
    matching = counts[filters.standing] if filters.standing else sum(counts.values())
    pages = max(1, ceil(matching / PAGE_SIZE))
    page = min(page, pages)
    found = board.worst_and_soonest(
        connection, selection, filters.standing, (page - 1) * PAGE_SIZE, PAGE_SIZE
    )
    return Board(
        [entry_of(stored, policy, now) for stored in found],
        counts,
        [Lapse(at, standing, number) for (at, standing), number in lapsing.items()],
        matching,
        page,
        pages,
        sorted(crews, key=_natural),
    )


def _natural(name: str) -> list[str]:
    """Crew 2 comes before Crew 10."""
    return [word.zfill(12) if word.isdigit() else word for word in name.casefold().split()]
