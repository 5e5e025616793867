"""The board's queries. Their number does not grow with the number of bookings."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, case, false, func, or_, select, tuple_

from weatherwyze.domain.booking import UNDER_WAY
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import WORST_FIRST, Status
from weatherwyze.store.bookings import StoredBooking, fetch_bookings, is_open, is_watched, select_bookings
from weatherwyze.store.tables import bookings, work_orders
from weatherwyze.store.verdicts import shown_status

# "early" is a booking that is not checked only because no forecast reaches it yet.
Standing = Status | Literal["early"]
STANDINGS: tuple[Standing, ...] = (*WORST_FIRST, "early")
WorkNames = tuple[str, str, str]

_JOINED = bookings.outerjoin(work_orders)
_WORK_NAMES = [
    func.coalesce(work_orders.c[name], "") for name in ("work", "incident_type", "work_order_type")
]


class Tally(NamedTuple):
    standing: Standing
    shown_until: datetime | None
    bookings: int


class Selection(NamedTuple):
    """Open bookings, narrowed by whatever is given."""

    policy_digest: str
    now: datetime
    day: Span | None = None
    crew: str = ""
    work_names: Collection[WorkNames] | None = None
    search: str = ""

    def condition(self) -> ColumnElement[bool]:
        conditions = [is_open(self.now)]
        if self.day:
            booked = and_(bookings.c.start < self.day.end, bookings.c.end > self.day.start)
            # A crew that is out now belongs to today, whatever its booking says.
            out_now = (
                bookings.c.progress.in_(UNDER_WAY) if self.day.start <= self.now < self.day.end else false()
            )
            conditions.append(or_(booked, out_now))
        if self.crew:
            conditions.append(bookings.c.crew == self.crew)
        if self.work_names is not None:
            conditions.append(tuple_(*_WORK_NAMES).in_(self.work_names) if self.work_names else false())
        if self.search:
            names = (bookings.c.name, work_orders.c.name)
            conditions.append(or_(*(name.icontains(self.search, autoescape=True) for name in names)))
        return and_(*conditions)

    def standing(self) -> ColumnElement[str]:
        status = shown_status(self.policy_digest, self.now)
        return case((and_(status == "unknown", ~is_watched(self.now)), "early"), else_=status)


def tallies(connection: Connection, selection: Selection) -> list[Tally]:
    each = (
        select(selection.standing().label("standing"), bookings.c.shown_until)
        .select_from(_JOINED)
        .where(selection.condition())
        .subquery()
    )
    return [Tally(*row) for row in connection.execute(select(*each.c, func.count()).group_by(*each.c))]


def worst_and_soonest(
    connection: Connection, selection: Selection, only: Standing | None, skip: int, most: int
) -> list[StoredBooking]:
    standing = selection.standing()
    rank = case({name: place for place, name in enumerate(STANDINGS)}, value=standing)
    # Only ids are sorted: whole rows carry their verdicts, and are large.
    order = (rank, bookings.c.start, bookings.c.id)
    ids = select(bookings.c.id).select_from(_JOINED).where(selection.condition())
    if only:
        ids = ids.where(standing == only)
    page = ids.order_by(*order).offset(skip).limit(most).correlate(None)
    return fetch_bookings(connection, select_bookings().where(bookings.c.id.in_(page)).order_by(*order))


def crews_and_work(connection: Connection, now: datetime) -> tuple[set[str], set[WorkNames]]:
    """Those of the open bookings."""
    query = select(bookings.c.crew, *_WORK_NAMES).select_from(_JOINED).where(is_open(now)).distinct()
    rows = connection.execute(query).all()
    return {row[0] for row in rows if row[0]}, {(row[1], row[2], row[3]) for row in rows}
