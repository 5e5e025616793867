"""The board's queries. Their number does not grow with the number of bookings."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal, NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, and_, case, false, func, or_, select, tuple_

from weatherwyze.bookings.queries import (
    StoredBooking,
    fetch_bookings,
    is_open,
    is_out,
    is_over,
    is_watched,
    select_bookings,
)
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.bookings.verdicts import is_shown, shown_status
from weatherwyze.domain.booking import UNDER_WAY
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import WORST_FIRST, Status

# "early" is a booking that is not checked only because no forecast reaches it yet.
Standing = Status | Literal["early"]
STANDINGS: tuple[Standing, ...] = (*WORST_FIRST, "early")
WorkNames = tuple[str, str, str]

_JOINED = bookings.outerjoin(work_orders)
_WORK_NAMES = [
    func.coalesce(work_orders.c[name], "") for name in ("work", "incident_type", "work_order_type")
]
ORDER_PLACE = (
    "country",
    *(
        owner + part
        for owner in ("", "location_", "account_")
        for part in ("latitude", "longitude", "postal_code")
    ),
)


class Listed(NamedTuple):
    """Enough of a booking to count, sort, search and map it."""

    standing: Standing
    shown_until: datetime | None
    id: UUID
    name: str | None
    order_name: str | None
    place: tuple[Any, ...]  # the booking's latitude and longitude, then ORDER_PLACE


class Selection(NamedTuple):
    """Open bookings, narrowed by whatever is given."""

    policy_digest: str
    now: datetime
    day: Span | None = None
    crew: str = ""
    work_names: Collection[WorkNames] | None = None
    crews: Collection[str] | None = None  # those of a territory

    def condition(self) -> ColumnElement[bool]:
        conditions = [_is_listed(self.now)]
        if self.day:
            booked = and_(bookings.c.start < self.day.end, bookings.c.end > self.day.start)
            # A crew that is out now belongs to today, whatever its booking says.
            out_now = (
                bookings.c.progress.in_(UNDER_WAY) if self.day.start <= self.now < self.day.end else false()
            )
            conditions.append(or_(booked, out_now))
        if self.crew:
            conditions.append(bookings.c.crew == self.crew)
        if self.crews is not None:
            conditions.append(bookings.c.crew.in_(self.crews))
        if self.work_names is not None:
            conditions.append(tuple_(*_WORK_NAMES).in_(self.work_names) if self.work_names else false())
        return and_(*conditions)

    def standing(self) -> ColumnElement[str]:
        status = shown_status(self.policy_digest, self.now)
        return case((and_(status == "unknown", ~is_watched(self.now)), "early"), else_=status)


def _is_listed(now: datetime) -> ColumnElement[bool]:
    """A job that is past its end is listed only for a Stop, since its crew has most likely left."""
    return or_(is_open(now), and_(is_out(now), bookings.c.status == "stop", bookings.c.shown_until > now))


def soonest_first(connection: Connection, selection: Selection) -> list[Listed]:
    """Jobs that are probably finished come last. Whole rows carry their verdicts, and are large."""
    own = (selection.standing(), bookings.c.shown_until, bookings.c.id, bookings.c.name, work_orders.c.name)
    place = (bookings.c.latitude, bookings.c.longitude, *(work_orders.c[name] for name in ORDER_PLACE))
    query = select(*own, *place).select_from(_JOINED).where(selection.condition())
    rows = connection.execute(query.order_by(is_over(selection.now), bookings.c.start, bookings.c.id)).all()
    return [Listed._make((*row[: len(own)], row[len(own) :])) for row in rows]


def alerted_or_far(connection: Connection, selection: Selection, far: datetime) -> list[StoredBooking]:
    """Those with a verdict that names an alert, or that is not checked and ends after `far`."""
    alerted = and_(bookings.c.status != "go", bookings.c.has_alerts)
    query = select_bookings().where(
        selection.condition(),
        is_shown(selection.policy_digest, selection.now),
        or_(alerted, and_(bookings.c.status == "unknown", bookings.c.end > far)),
    )
    return fetch_bookings(connection, query.order_by(bookings.c.start, bookings.c.id))


def crews_and_work(connection: Connection, now: datetime) -> tuple[set[str], set[WorkNames]]:
    """Those of the open bookings."""
    query = select(bookings.c.crew, *_WORK_NAMES).select_from(_JOINED).where(_is_listed(now)).distinct()
    rows = connection.execute(query).all()
    return {row[0] for row in rows if row[0]}, {(row[1], row[2], row[3]) for row in rows}
