"""Reads bookings with their work orders and last verdicts, in one query however many there are."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Select, and_, bindparam, or_, select

from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.bookings.verdicts import VERDICT_COLUMNS, StoredVerdict
from weatherwyze.domain.booking import CLOSED, UNDER_WAY, Booking, WorkOrder
from weatherwyze.domain.presence import LEFT_OPEN_AFTER
from weatherwyze.domain.question import HORIZON, UNREPORTED_OVERRUN
from weatherwyze.domain.rulings import Rulings

RULINGS_JSON = TypeAdapter(Rulings)
_NO_RULINGS = Rulings()
_BOOKING = [bookings.c[field.name] for field in fields(Booking)]
_ORDER = [work_orders.c[field.name] for field in fields(WorkOrder)]
_VERSIONS = [bookings.c.version, bookings.c.modified, bookings.c.question_version, bookings.c.rulings]
_ORDER_VERSIONS = [work_orders.c.version, work_orders.c.modified]


class StoredOrder(NamedTuple):
    order: WorkOrder
    version: int
    modified: datetime


class StoredBooking(NamedTuple):
    booking: Booking
    version: int
    modified: datetime
    question_version: int
    stored_verdict: StoredVerdict
    stored_order: StoredOrder | None
    rulings: Rulings = _NO_RULINGS
    unsaved: bool = False  # `stored_verdict` was just judged, and the database would not take it

    @property
    def order(self) -> WorkOrder | None:
        return self.stored_order.order if self.stored_order else None


def select_bookings() -> Select[Any]:
    """Add conditions, an order and a limit, then pass it to `fetch_bookings`."""
    columns = (*_BOOKING, *_VERSIONS, *VERDICT_COLUMNS, *_ORDER, *_ORDER_VERSIONS)
    return select(*columns).select_from(bookings.outerjoin(work_orders))


def select_orders() -> Select[Any]:
    return select(*_ORDER, *_ORDER_VERSIONS)


def fetch_bookings(connection: Connection, query: Select[Any], **parameters: object) -> list[StoredBooking]:
    versions = len(_BOOKING)
    verdict = versions + len(_VERSIONS)
    order = verdict + len(VERDICT_COLUMNS)
    return [
        StoredBooking(
            Booking(*row[:versions]),
            row[versions],
            row[versions + 1],
            row[versions + 2],
            StoredVerdict(*row[verdict:order]),
            _order(row[order:]) if row[order] else None,
            RULINGS_JSON.validate_json(row[versions + 3]) if row[versions + 3] else _NO_RULINGS,
        )
        for row in connection.execute(query, parameters).all()
    ]


def fetch_orders(connection: Connection, query: Select[Any]) -> list[StoredOrder]:
    return [_order(row) for row in connection.execute(query)]


def _order(row: Sequence[Any]) -> StoredOrder:
    return StoredOrder(WorkOrder(*row[: len(_ORDER)]), row[len(_ORDER)], row[len(_ORDER) + 1])


_BY_ID = select_bookings().where(bookings.c.id.in_(bindparam("ids", expanding=True)))


def bookings_by_id(connection: Connection, ids: Collection[UUID]) -> dict[UUID, StoredBooking]:
    """For up to a few thousand ids."""
    found = fetch_bookings(connection, _BY_ID, ids=list(ids))
    return {stored.booking.id: stored for stored in found}


def orders_by_id(connection: Connection, ids: Collection[UUID]) -> dict[UUID, StoredOrder]:
    found = fetch_orders(connection, select_orders().where(work_orders.c.id.in_(ids)))
    return {stored.order.id: stored for stored in found}


def is_open(now: datetime) -> ColumnElement[bool]:
    """Still to come, or with a crew that is travelling or on site, however late."""
    return or_(
        bookings.c.progress.in_(UNDER_WAY), and_(bookings.c.progress.not_in(CLOSED), bookings.c.end > now)
    )


def is_watched(now: datetime) -> ColumnElement[bool]:
    """Open and within the horizon, or just ended with no word that the crew has left."""
    near = and_(bookings.c.end > now - UNREPORTED_OVERRUN, bookings.c.start < now + HORIZON)
    return or_(bookings.c.progress.in_(UNDER_WAY), and_(bookings.c.progress.not_in(CLOSED), near))


def is_over(now: datetime) -> ColumnElement[bool]:
    """`presence.is_over`, in SQL."""
    return or_(
        bookings.c.progress.in_(CLOSED),
        bookings.c.end <= now - LEFT_OPEN_AFTER,
        and_(bookings.c.progress == "scheduled", bookings.c.end <= now - UNREPORTED_OVERRUN),
    )


def is_out(now: datetime) -> ColumnElement[bool]:
    """`presence.is_out`, in SQL, which knows nothing of daily hours."""
    return and_(~is_over(now), or_(bookings.c.progress.in_(UNDER_WAY), bookings.c.start <= now))
