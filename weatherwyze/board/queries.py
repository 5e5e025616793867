"""The board's queries. They count, search and page, so a refresh reads few rows however many there are."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal, NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, and_, case, func, null, or_, select, true

from weatherwyze.bookings.descriptions import has_word
from weatherwyze.bookings.queries import is_open, is_out, is_over
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.bookings.verdicts import is_shown
from weatherwyze.domain.booking import UNDER_WAY, Progress
from weatherwyze.domain.question import HORIZON, UNREPORTED_OVERRUN
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import WORST_FIRST, Status

# "early" is a booking that is not checked only because no forecast reaches it yet.
Standing = Status | Literal["early"]
STANDINGS: tuple[Standing, ...] = (*WORST_FIRST, "early")

_GREY = ("unknown", "early")
NAME = func.coalesce(func.nullif(bookings.c.name, ""), work_orders.c.name)


class Selection(NamedTuple):
    """Open bookings, narrowed by whatever is given."""

    policy_digest: str
    now: datetime
    day: Span | None = None
    crew: str = ""
    work_names: Collection[str] | None = None
    crews: Collection[str] | None = None  # those of a territory
    words: Sequence[tuple[str, Collection[str]]] = ()  # each with the work whose label has it

    def condition(self) -> ColumnElement[bool]:
        # A job that is past its end is listed only for a Stop, since its crew has most likely left.
        stopped = and_(bookings.c.status == "stop", is_out(self.now), self.is_shown())
        is_recent = and_(bookings.c.progress == "scheduled", bookings.c.end > self.now - UNREPORTED_OVERRUN)
        conditions = [
            or_(is_recent, bookings.c.progress.in_(UNDER_WAY)),  # two ranges of the board's index
            # As a CASE, which no planner tries to answer from the other indexes.
            case((is_open(self.now), true()), else_=stopped),
        ]
        if self.day:
            on_the_day = and_(bookings.c.start < self.day.end, bookings.c.end > self.day.start)
            if self.day.start <= self.now < self.day.end:
                # A crew that is out now belongs to today, whatever its booking says.
                on_the_day = or_(on_the_day, bookings.c.progress.in_(UNDER_WAY), stopped)
            conditions.append(on_the_day)
        if self.crew:
            conditions.append(bookings.c.crew == self.crew)
        if self.crews is not None:
            conditions.append(bookings.c.crew.in_(self.crews))
        if self.work_names is not None:
            conditions.append(bookings.c.work_names.in_(self.work_names))
        for word, work_names in self.words:
            conditions.append(or_(bookings.c.work_names.in_(work_names), has_word(word)))
        return and_(*conditions)

    def is_shown(self) -> ColumnElement[bool]:
        return is_shown(self.policy_digest, self.now)

    def may_have(self, standings: Collection[Standing]) -> ColumnElement[bool]:
        """A quick test that spares most rows the full one."""
        if "unknown" in standings or "early" in standings:
            return true()
        return bookings.c.status.in_(standings)

    def standing(self) -> ColumnElement[Standing]:
        """`listing.board_row`'s, in SQL. A status counts only while it is shown."""
        is_far = and_(bookings.c.start >= self.now + HORIZON, bookings.c.progress.not_in(UNDER_WAY))
        return case(
            (and_(bookings.c.status != "unknown", self.is_shown()), bookings.c.status),
            (or_(is_far, and_(bookings.c.checked_at <= bookings.c.early_until, self.is_shown())), "early"),
            else_="unknown",
        )


class Tally(NamedTuple):
    """Bookings that are alike."""

    standing: Standing
    shown_until: datetime | None  # None where there is nothing to lapse
    bookings: int
    positions: str | None  # as in "42.360,-83.070 41.880,-87.630"


def tallies(connection: Connection, selection: Selection) -> list[Tally]:
    lapses_at = case((bookings.c.status != "unknown", bookings.c.shown_until), else_=null())
    columns = (selection.standing().label("standing"), lapses_at.label("lapses_at"))
    query = select(*columns, func.count(), func.aggregate_strings(bookings.c.position, " "))
    rows = connection.execute(query.where(selection.condition()).group_by(*columns))
    return [
        Tally(standing, at if standing not in _GREY else None, count, positions)
        for standing, at, count, positions in rows
    ]


class Listed(NamedTuple):
    """Enough of a booking to pin it on the map."""

    id: UUID
    standing: Standing
    shown_until: datetime | None
    position: str | None
    name: str | None


def in_order(
    connection: Connection, selection: Selection, standings: Collection[Standing], skip: int, most: int
) -> list[Listed]:
    """The worst status first. Within it come the crews that are out, by their danger, and then the soonest.

    Jobs that are probably finished come last.
    """
    standing = selection.standing()
    rank = case({name: place for place, name in enumerate(STANDINGS)}, value=standing)
    urgency = case((is_out(selection.now), -bookings.c.danger), (is_over(selection.now), 2), else_=1)
    query = select(rank.label("rank"), urgency.label("urgency"), bookings.c.start, bookings.c.id)
    query = query.where(selection.may_have(standings), selection.condition(), standing.in_(standings))
    order = list(query.selected_columns)
    # Only the rows that are kept are joined.
    kept = query.order_by(*order).offset(skip).limit(most).subquery()
    joined = kept.join(bookings, bookings.c.id == kept.c.id).outerjoin(work_orders)
    details = select(kept.c.id, kept.c.rank, bookings.c.shown_until, bookings.c.position, NAME)
    rows = connection.execute(details.select_from(joined).order_by(*kept.c))
    return [
        Listed(key, STANDINGS[place], until if STANDINGS[place] not in _GREY else None, position, name)
        for key, place, until, position, name in rows
    ]


class Alerted(NamedTuple):
    id: UUID
    alert_names: str
    alike: int  # how many bookings have just these alerts, with those that were not read
    out: bool
    danger: int
    start: datetime
    progress: Progress
    crew: str | None
    name: str | None
    work_names: str


def alerted(connection: Connection, selection: Selection, most_not_out: int) -> list[Alerted]:
    """For each set of alerts: every crew that is out, and the soonest of the others."""
    out, alike = is_out(selection.now), bookings.c.alert_names
    under = select(
        bookings.c.id,
        alike,
        func.count().over(partition_by=alike).label("alike"),
        out.label("out"),
        func.row_number()
        .over(partition_by=(alike, out), order_by=(bookings.c.start, bookings.c.id))
        .label("place"),
    ).where(alike.is_not(None), selection.condition(), selection.is_shown(), ~is_over(selection.now))
    found = under.subquery()
    own = (bookings.c.danger, bookings.c.start, bookings.c.progress, bookings.c.crew, NAME)
    query = select(found.c.id, found.c.alert_names, found.c.alike, found.c.out, *own, bookings.c.work_names)
    joined = found.join(bookings, bookings.c.id == found.c.id).outerjoin(work_orders)
    rows = connection.execute(
        query.select_from(joined).where(or_(found.c.out, found.c.place <= most_not_out))
    )
    return list(map(Alerted._make, rows))


def crews_and_work(connection: Connection, selection: Selection) -> tuple[set[str], set[str]]:
    query = select(bookings.c.crew, bookings.c.work_names).where(selection.condition()).distinct()
    rows = connection.execute(query).all()
    return {crew for crew, _ in rows if crew}, {work_names for _, work_names in rows if work_names}
