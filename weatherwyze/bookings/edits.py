"""Writes bookings and work orders. An edit voids the verdict in its own transaction."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, Table, bindparam, delete, insert, select, update

from weatherwyze.bookings.descriptions import describe
from weatherwyze.bookings.queries import StoredBooking, bookings_by_id, orders_by_id
from weatherwyze.bookings.rulings import keep_stops_of, lapse_on_edit, restore_stops_of
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.db.batches import batches
from weatherwyze.domain.booking import Booking, WorkOrder
from weatherwyze.geo.sites import site_of_booking

# Every other field can change the verdict.
_LABELS = frozenset({"name", "crew", "confirmed", "synced", "account_id", "asset_id"})


def put_work_orders(
    connection: Connection, orders: Sequence[WorkOrder], now: datetime, *, doubts_given: bool = False
) -> None:
    """Creates or replaces each. One that is unchanged keeps its version.

    Whether its coordinates are in doubt follows from the edit, unless `doubts_given`: it then succeeds
    some other work order than the stored one, or is an earlier state that is put back.
    """
    for batch in batches(list({order.id: order for order in orders}.values())):
        before = orders_by_id(connection, [order.id for order in batch])
        known = (
            order if doubts_given else order.succeeding(before[order.id].order)
            for order in batch
            if order.id in before
        )
        changed = [order for order in known if before[order.id].order != order]
        _insert(connection, work_orders, [_row(order, now) for order in batch if order.id not in before])
        _update(connection, work_orders, [_row(order, now) for order in changed])
        if changed:
            describe(connection, bookings.c.work_order_id.in_([order.id for order in changed]))
        moved = [order.id for order in changed if _matters(before[order.id].order, order)]
        if moved:
            void_verdicts(connection, bookings.c.work_order_id.in_(moved), now)


def trust_coordinates(connection: Connection, order: WorkOrder, now: datetime) -> None:
    """Forgets that its address has changed."""
    trusted = replace(order, readdressed=False, street_or_city_changed=False)
    if trusted != order:
        _update(connection, work_orders, [_row(trusted, now)])
        void_verdicts(connection, bookings.c.work_order_id == order.id, now)


def put_bookings(connection: Connection, given: Sequence[Booking], now: datetime) -> None:
    """Creates or replaces each; its work order must exist. A new `confirmed` alone is no edit."""
    for batch in batches(list({booking.id: booking for booking in given}.values())):
        found = bookings_by_id(connection, [b.id for b in batch])
        before = {key: stored.booking for key, stored in found.items()}
        known = [booking for booking in batch if booking.id in before]
        edited = {b.id: b for b in known if replace(before[b.id], confirmed=b.confirmed) != b}
        new = [_row(b, now) | {"question_version": _new_version()} for b in batch if b.id not in before]
        confirmed = [
            {"id": b.id, "confirmed": b.confirmed}
            for b in known
            if b.id not in edited and b.confirmed != before[b.id].confirmed
        ]
        _insert(connection, bookings, new)
        if new:
            restore_stops_of(connection, [b.id for b in batch if b.id not in before])
        _update(connection, bookings, [_row(booking, now) for booking in edited.values()])
        _update(connection, bookings, confirmed)
        if written := [b.id for b in batch if b.id in edited or b.id not in before]:
            describe(connection, bookings.c.id.in_(written))
        if changed := [key for key, booking in edited.items() if _is_another_job(found[key], booking)]:
            lapsed = lapse_on_edit(connection, bookings.c.id.in_(changed), now)
            _void(connection, bookings.c.id.in_(lapsed))
        if moved := [key for key, booking in edited.items() if _matters(before[key], booking)]:
            _void(connection, bookings.c.id.in_(moved))


def void_verdicts(connection: Connection, which: ColumnElement[bool], now: datetime) -> None:
    """For jobs that are no longer as they were judged, or as anyone ruled on them."""
    lapse_on_edit(connection, which, now)
    _void(connection, which)


def turn_away_checks_in_flight(connection: Connection, booking_id: UUID) -> None:
    """The verdict stands. A check that began earlier can no longer replace it."""
    connection.execute(
        update(bookings).where(bookings.c.id == booking_id).values(question_version=_new_version())
    )


def void_after_ruling(connection: Connection, booking_id: UUID) -> None:
    _void(connection, bookings.c.id == booking_id)


def delete_bookings(connection: Connection, ids: Collection[UUID]) -> None:
    for batch in batches(list(ids)):
        keep_stops_of(connection, batch)
        connection.execute(delete(bookings).where(bookings.c.id.in_(batch)))


def delete_work_orders(connection: Connection, ids: Collection[UUID], now: datetime) -> None:
    """Their bookings stay, with no location."""
    for batch in batches(list(ids)):
        orphans = bookings.c.work_order_id.in_(batch)
        orphan_ids = connection.scalars(select(bookings.c.id).where(orphans)).all()
        lapse_on_edit(connection, orphans, now)
        _void(connection, orphans, work_order_id=None, version=_new_version(), modified=now)
        connection.execute(delete(work_orders).where(work_orders.c.id.in_(batch)))
        describe(connection, bookings.c.id.in_(orphan_ids))


def _new_version() -> int:
    # Not a counter: a row that is deleted and made again must not repeat an old version.
    return secrets.randbits(52)


def _row(record: Booking | WorkOrder, now: datetime) -> dict[str, Any]:
    values = {field.name: getattr(record, field.name) for field in fields(record)}
    return values | {"version": _new_version(), "modified": now}


def _matters(old: Booking | WorkOrder, new: Booking | WorkOrder) -> bool:
    return any(getattr(old, f.name) != getattr(new, f.name) for f in fields(old) if f.name not in _LABELS)


def _is_another_job(stored: StoredBooking, new: Booking) -> bool:
    """For a ruling. It allows the crew to set out, and a technician's own position to move with them."""
    old = stored.booking
    if not any(stored.rulings):
        return False
    same = replace(old, name=new.name, confirmed=new.confirmed, progress=new.progress)
    has_moved = site_of_booking(old, stored.order) != site_of_booking(new, stored.order)
    return has_moved or replace(same, latitude=new.latitude, longitude=new.longitude) != new


def _void(connection: Connection, which: ColumnElement[bool], **also: object) -> None:
    connection.execute(
        update(bookings).where(which).values(status=None, question_version=_new_version(), **also)
    )


def _insert(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(insert(table), rows)


def _update(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        keyed = [{("key" if name == "id" else name): value for name, value in row.items()} for row in rows]
        connection.execute(update(table).where(table.c.id == bindparam("key")), keyed)
