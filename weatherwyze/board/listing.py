"""What the board shows: one page of open bookings, and the counts, sites and alerts of them all."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import chain
from math import ceil
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection

from weatherwyze.answering.answers import Unanswered, unanswered
from weatherwyze.board import queries as board
from weatherwyze.board.queries import STANDINGS, Listed, Selection, Standing
from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.checking.booking_checks import question_of
from weatherwyze.domain.booking import CLOSED, UNDER_WAY, Booking, WorkOrder
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.policy import Policy, Work, folded
from weatherwyze.domain.presence import is_out
from weatherwyze.domain.question import HORIZON, OUTLOOK_AFTER, Position, Site
from weatherwyze.domain.spans import HOUR, Span
from weatherwyze.domain.verdict import Verdict
from weatherwyze.geo.sites import site_of_booking
from weatherwyze.people.crews import all_crews
from weatherwyze.service import Service
from weatherwyze.text.folding import fold

PAGE_SIZE = 100
# Canada's thunder and freezing rain are modelled for 144 hours from a run that is up to a day old.
MODELS_REACH = 120 * HOUR
_NO_ID, _NO_TIME = UUID(int=0), datetime.min.replace(tzinfo=UTC)


class Filters(NamedTuple):
    standing: Standing | None = None
    day: Span | None = None
    crew: str = ""
    work: str = ""
    search: str = ""
    territory: str = ""


class BoardRow(NamedTuple):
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
    entries: list[BoardRow]
    counts: dict[Standing, int]  # under every filter but the status
    lapses: list[Lapse]
    alerted: list[BoardRow]  # likewise; each has an alert
    other_sites: list[tuple[Position, Listed]]  # of the other pages, worst first
    matching: int
    page: int
    pages: int
    crews: list[str]
    territories: list[str]
    unanswered: list[Unanswered]  # under no filter but the territory


def standing_of(verdict: Verdict) -> Standing:
    """A job that starts soon is never quiet, however far it runs: someone must decide on its first days."""
    if verdict.status != "unknown" or verdict.window.start < verdict.checked_at + OUTLOOK_AFTER:
        return verdict.status
    reached = verdict.checked_at + reach_at(verdict.site)
    only_far = all(
        gap.cause in (Cause.TOO_EARLY, Cause.NOT_FORECAST) and gap.span.start >= reached
        for gap in verdict.gaps
        if gap.blocking
    )
    return "early" if only_far else "unknown"


def reach_at(site: Site) -> timedelta:
    """How far ahead a forecast should be complete."""
    return MODELS_REACH if site.country == "CA" else HORIZON


def board_row(stored: StoredBooking, policy: Policy, now: datetime) -> BoardRow:
    booking, last = stored.booking, stored.stored_verdict
    question = question_of(booking, stored.order, policy)
    under_way = booking.progress in UNDER_WAY
    verdict = last.last_verdict() if last.is_shown(policy.digest, now) else None
    standing = standing_of(verdict) if verdict else "unknown"
    if standing == "unknown" and not under_way and booking.start >= now + HORIZON:
        standing = "early"
    is_open = under_way or (booking.progress not in CLOSED and booking.end > now)
    is_open |= standing == "stop" and is_out(booking, now)
    return BoardRow(stored, question.site, question.work, standing, verdict, is_open)


async def read_board(service: Service, filters: Filters, page: int) -> Board:
    """A page past the last gives the last."""
    return await service.database.read(_read, service.policy, service.clock(), filters, page)


def _read(connection: Connection, policy: Policy, now: datetime, filters: Filters, page: int) -> Board:
    crews, work_names = board.crews_and_work(connection, now)
    wanted = [names for names in work_names if filters.work in policy.work_for(*names).names]
    territories = {folded(crew.name): crew.territory for crew in all_crews(connection) if crew.territory}
    if territory := folded(filters.territory):
        crews = {name for name in crews if folded(territories.get(folded(name), "")) == territory}
    selection = Selection(
        policy.digest,
        now,
        filters.day,
        filters.crew,
        wanted if filters.work else None,
        crews if territory else None,
    )
    listed = _searched(board.soonest_first(connection, selection), filters.search)
    read_whole = {
        stored.booking.id: board_row(stored, policy, now)
        for stored in board.alerted_or_far(connection, selection, now + MODELS_REACH - HOUR)
    }
    alerted: list[BoardRow] = []
    by_standing: dict[Standing, list[Listed]] = {standing: [] for standing in STANDINGS}
    for each in listed:
        if entry := read_whole.get(each.id):
            each = each._replace(standing=entry.standing, shown_until=entry.stored.stored_verdict.shown_until)
            if entry.verdict and entry.verdict.alerts:
                alerted.append(entry)
        by_standing[each.standing].append(each)
    matching = by_standing[filters.standing] if filters.standing else list(chain(*by_standing.values()))
    pages = max(1, ceil(len(matching) / PAGE_SIZE))
    page = min(page, pages)
    first, last = (page - 1) * PAGE_SIZE, page * PAGE_SIZE
    ids = [each.id for each in matching[first:last]]
    found = bookings_by_id(connection, ids)
    return Board(
        [board_row(found[key], policy, now) for key in ids if key in found],
        {standing: len(group) for standing, group in by_standing.items()},
        _lapses(chain(by_standing["stop"], by_standing["caution"], by_standing["go"])),
        alerted,
        [
            (position, each)
            for each in matching[:first] + matching[last:]
            if (position := _position(*each.place))
        ],
        len(matching),
        page,
        pages,
        sorted(crews, key=_natural),
        sorted({folded(name): name for name in territories.values()}.values(), key=_natural),
        # A crew with no territory is everybody's to call.
        [
            each
            for each in unanswered(connection, now)
            if not (territory and each.crew and each.crew.territory)
            or folded(each.crew.territory) == territory
        ],
    )


@lru_cache(maxsize=50_000)
def _position(latitude: float | None, longitude: float | None, *order_place: Any) -> Position | None:
    booking = Booking(_NO_ID, _NO_TIME, _NO_TIME, latitude=latitude, longitude=longitude)
    order = WorkOrder(_NO_ID, **dict(zip(board.ORDER_PLACE, order_place, strict=True)))
    return site_of_booking(booking, order).position


def _searched(listed: list[Listed], search: str) -> list[Listed]:
    """Not in SQL, where SQLite knows the case of no accented letter, and neither database drops accents."""
    if not search:
        return listed
    wanted = _plain(search)
    return [each for each in listed if any(wanted in _plain(n) for n in (each.name, each.order_name) if n)]


def _plain(text: str) -> str:
    return fold(text).replace("’", "'")


def _lapses(listed: Iterable[Listed]) -> list[Lapse]:
    lapsing = Counter((e.shown_until.replace(microsecond=0), e.standing) for e in listed if e.shown_until)
    return [Lapse(at, standing, number) for (at, standing), number in lapsing.items()]


def _natural(name: str) -> list[str]:
    """Crew 2 comes before Crew 10."""
    return [word.zfill(12) if word.isdigit() else word for word in name.casefold().split()]
