"""Edits that are made here, and not in Dynamics. Run each inside one write transaction."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

import structlog
from sqlalchemy import Connection, select

from weatherwyze.bookings import edits
from weatherwyze.bookings.acts import add_acts
from weatherwyze.bookings.queries import bookings_by_id, is_open, orders_by_id
from weatherwyze.bookings.tables import bookings
from weatherwyze.domain.acts import Act
from weatherwyze.domain.booking import Booking, WorkOrder
from weatherwyze.domain.question import BadQuestion, window_of

ANY_VERSION = "*"
# Dynamics does not give these, so they are edited here even on a synced row, and a sync keeps them.
ORDER_TAILORING = ("height", "equipment", "customer")
_KEPT_HERE = frozenset({*ORDER_TAILORING, "daily_hours"})

log = structlog.get_logger(__name__)


class NoSuchRow(Exception):
    def __init__(self, kind: str, key: UUID) -> None:
        super().__init__(f"there is no {kind} {key}")


class WrongVersion(Exception):
    """The row is not as the editor expected."""


class BelongsToDynamics(Exception):
    """The next poll would undo the edit."""


class Expected(NamedTuple):
    """The versions that the editor will, and will not, overwrite."""

    one_of: frozenset[str] | None = None  # when given, the row must exist
    none_of: frozenset[str] = frozenset()

    def rules_out(self, version: int) -> bool:
        return bool(self.none_of & {ANY_VERSION, str(version)})


def keeping_tailoring(order: WorkOrder, old: WorkOrder | None) -> WorkOrder:
    """With the old height, machine and customer where it gives none. Losing one would loosen limits."""
    kept = {name: getattr(old, name) for name in ORDER_TAILORING if old and getattr(order, name) is None}
    return replace(order, **kept) if any(value is not None for value in kept.values()) else order


def save_booking(
    connection: Connection, key: UUID, changes: Mapping[str, Any], expected: Expected, now: datetime
) -> bool:
    """Changes the given fields. True when the booking is new."""
    booking = _editable_booking(connection, key, expected, changes)
    if booking and booking.synced:  # its times are the tenant's, and may span more than a local booking's
        edits.put_bookings(connection, [replace(booking, **changes)], now)
        return False
    if booking is None and not {"start", "end"} <= changes.keys():
        raise BadQuestion("a new booking needs a starttime and an endtime")
    edited = replace(booking, **changes) if booking else Booking(key, **changes)
    start, end = window_of(edited.start, edited.end)
    order_id = changes.get("work_order_id")
    if order_id:
        stored = orders_by_id(connection, [order_id]).get(order_id)
        if stored is None:
            raise NoSuchRow("work order", order_id)
        # It is read only along with the tenant's own bookings, so a Go here could rest on an old address.
        if stored.order.synced:
            raise BelongsToDynamics(f"work order {order_id} is synced from Dynamics; book it there")
    edits.put_bookings(connection, [replace(edited, start=start, end=end)], now)
    return booking is None


def save_work_order(
    connection: Connection, key: UUID, changes: Mapping[str, Any], expected: Expected, now: datetime
) -> bool:
    """Changes the given fields. True when the work order is new."""
    order = _editable_order(connection, key, expected, changes)
    edits.put_work_orders(connection, [replace(order or WorkOrder(key), **changes)], now)
    return order is None


def confirm_coordinates(connection: Connection, key: UUID, version_seen: str, by: str, now: datetime) -> None:
    """A dispatcher's word that the coordinates fit the new address. Synced orders take it too."""
    stored = orders_by_id(connection, [key]).get(key)
    if stored is None:
        raise NoSuchRow("work order", key)
    if str(stored.version) != version_seen:
        raise WrongVersion(f"work order {key} has changed since it was read; read it again")
    edits.trust_coordinates(connection, stored.order, now)
    open_ids = connection.scalars(select(bookings.c.id).where(bookings.c.work_order_id == key, is_open(now)))
    act = Act(time=now, kind="coordinates_confirmed", by=by)
    add_acts(connection, [(booking_id, act) for booking_id in open_ids])
    log.info("coordinates_confirmed", work_order=str(key), by=by)


def delete_booking(connection: Connection, key: UUID, expected: Expected, now: datetime) -> None:
    if _editable_booking(connection, key, expected) is None:
        raise NoSuchRow("booking", key)
    edits.delete_bookings(connection, [key])


def delete_work_order(connection: Connection, key: UUID, expected: Expected, now: datetime) -> None:
    """Its bookings stay, and lose their verdicts."""
    if _editable_order(connection, key, expected) is None:
        raise NoSuchRow("work order", key)
    edits.delete_work_orders(connection, [key], now)


def _editable_booking(
    connection: Connection, key: UUID, expected: Expected, fields: Collection[str] = ()
) -> Booking | None:
    stored = bookings_by_id(connection, [key]).get(key)
    _permit("booking", key, (stored.booking, stored.version) if stored else None, expected, fields)
    return stored.booking if stored else None


def _editable_order(
    connection: Connection, key: UUID, expected: Expected, fields: Collection[str] = ()
) -> WorkOrder | None:
    stored = orders_by_id(connection, [key]).get(key)
    _permit("work order", key, (stored.order, stored.version) if stored else None, expected, fields)
    return stored.order if stored else None


def _permit(
    kind: str,
    key: UUID,
    current: tuple[Booking | WorkOrder, int] | None,
    expected: Expected,
    fields: Collection[str],
) -> None:
    if current is None:
        if expected.one_of is not None:
            raise NoSuchRow(kind, key)
        return
    row, version = current
    if row.synced and not (fields and _KEPT_HERE.issuperset(fields)):
        raise BelongsToDynamics(f"{kind} {key} is synced from Dynamics; change it there")
    if expected.rules_out(version):
        raise WrongVersion(f"{kind} {key} already exists")
    if expected.one_of is not None and not expected.one_of & {ANY_VERSION, str(version)}:
        raise WrongVersion(f"{kind} {key} has changed since it was read; read it again")
