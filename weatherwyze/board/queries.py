"""The board's queries. They count, search and page, so a refresh reads few rows however many there are."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal, NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, and_, case, false, func, null, or_, select, tuple_

from weatherwyze.bookings.descriptions import has_word
from weatherwyze.bookings.queries import is_open, is_out, is_over
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.bookings.verdicts import is_shown
from weatherwyze.domain.booking import UNDER_WAY, Progress
from weatherwyze.domain.question import HORIZON
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import WORST_FIRST, Status

# "early" is a booking that is not checked only because no forecast reaches it yet.
Standing = Status | Literal["early"]
STANDINGS: tuple[Standing, ...] = (*WORST_FIRST, "early")
WorkNames = tuple[str, str, str]

_GREY = ("unknown", "early")
_WORK_NAMES = [
    func.coalesce(work_orders.c[name], "") for name in ("work", "incident_type", "work_order_type")
]
_NAME = func.coalesce(func.nullif(bookings.c.name, ""), work_orders.c.name)


class Selection(NamedTuple):
    """Open bookings, narrowed by whatever is given."""

    policy_digest: str
    now: datetime
    day: Span | None = None
    crew: str = ""
    work_names: Collection[WorkNames] | None = None
    crews: Collection[str] | None = None  # those of a territory
    words: Sequence[tuple[str, Collection[WorkNames]]] = ()  # each with the work whose label has it

    def condition(self) -> ColumnElement[bool]:
        # A job that is past its end is listed only for a Stop, since its crew has most likely left.
        stopped = and_(bookings.c.status == "stop", is_out(self.now), self.is_shown())
        conditions = [or_(is_open(self.now), stopped)]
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
            conditions.append(_is_work(self.work_names))
        conditions += [or_(has_word(word), _is_work(work_names)) for word, work_names in self.words]
        return and_(*conditions)

    def is_shown(self) -> ColumnElement[bool]:
        return is_shown(self.policy_digest, self.now)

    def standing(self) -> ColumnElement[Standing]:
        """`listing.board_row`'s, in SQL. A status counts only while it is shown."""
        is_far = and_(bookings.c.start >= self.now + HORIZON, bookings.c.progress.not_in(UNDER_WAY))
        return case(
            (and_(bookings.c.status != "unknown", self.is_shown()), bookings.c.status),
            (or_(is_far, and_(bookings.c.checked_at <= bookings.c.early_until, self.is_shown())), "early"),
            else_="unknown",
        )


def _is_work(work_names: Collection[WorkNames]) -> ColumnElement[bool]:
    if not work_names:
        return false()
    its_order = work_orders.c.id == bookings.c.work_order_id
    named = select(1).where(its_order, tuple_(*_WORK_NAMES).in_(work_names))
    return named.correlate(bookings).exists()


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
    connection: Connection, selection: Selection, only: Standing | None, skip: int, most: int
) -> list[Listed]:
    """The worst status first. Within it come the crews that are out, by their danger, and then the soonest.

    Jobs that are probably finished come last.
    """
    standing = selection.standing()
    rank = case({name: place for place, name in enumerate(STANDINGS)}, value=standing)
    urgency = case((is_out(selection.now), -bookings.c.danger), (is_over(selection.now), 2), else_=1)
    query = select(rank.label("rank"), urgency.label("urgency"), bookings.c.start, bookings.c.id)
    query = query.where(selection.condition(), *([standing == only] if only else []))
    order = list(query.selected_columns)
    # Only the rows that are kept are joined.
    kept = query.order_by(*order).offset(skip).limit(most).subquery()
    joined = kept.join(bookings, bookings.c.id == kept.c.id).outerjoin(work_orders)
    details = select(kept.c.id, kept.c.rank, bookings.c.shown_until, bookings.c.position, _NAME)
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
    work_names: WorkNames


def alerted(connection: Connection, selection: Selection, most_not_out: int) -> list[Alerted]:
    """For each set of alerts: every crew that is out, and the soonest of the others."""
    out, alike = is_out(selection.now), bookings.c.alert_names
    under = select(
        bookings.c.id,
        alike,
        func.count().over(partition_by=alike).label("alike"),
        out.label("out"),
        func.row_number().over(partition_by=alike, order_by=(bookings.c.start, bookings.c.id)).label("place"),
    ).where(alike.is_not(None), selection.condition(), selection.is_shown(), ~is_over(selection.now))
    found = under.subquery()
    own = (bookings.c.danger, bookings.c.start, bookings.c.progress, bookings.c.crew, _NAME)
    query = select(found.c.id, found.c.alert_names, found.c.alike, found.c.out, *own, *_WORK_NAMES)
    joined = found.join(bookings, bookings.c.id == found.c.id).outerjoin(work_orders)
    rows = connection.execute(
        query.select_from(joined).where(or_(found.c.out, found.c.place <= most_not_out))
    )
    return [Alerted._make((*row[:-3], row[-3:])) for row in rows]


def crews_of(connection: Connection, selection: Selection) -> set[str]:
    crews = select(bookings.c.crew).where(bookings.c.crew != "", selection.condition()).distinct()
    return set(connection.scalars(crews))


def work_names_of(connection: Connection, selection: Selection) -> set[WorkNames]:
    query = select(*_WORK_NAMES).select_from(bookings.join(work_orders)).where(selection.condition())
    return {(row[0], row[1], row[2]) for row in connection.execute(query.distinct())}
