"""Saves the rows of a spreadsheet as bookings, to be watched."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple
from uuid import UUID, uuid5

from sqlalchemy import Connection

from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.bookings.local_edits import keeping_tailoring
from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.checking.tailoring import Tailoring
from weatherwyze.db.batches import batches
from weatherwyze.domain.booking import CLOSED, Booking, WorkOrder
from weatherwyze.domain.policy import folded
from weatherwyze.service import Service
from weatherwyze.sheets import Message, SheetRow, messages

_NAMESPACE = UUID("6f1d3c0a-52b7-4e39-9a41-c7e08b5d2f64")


class SheetBooking(NamedTuple):
    booking: Booking
    order: WorkOrder


@dataclass
class Imported:
    """Every row is in exactly one of these."""

    added: list[UUID] = field(default_factory=list)
    updated: list[UUID] = field(default_factory=list)
    unchanged: list[UUID] = field(default_factory=list)
    not_saved: dict[int, Message] = field(default_factory=dict)  # by row number; each names its row


def booking_of(row: SheetRow) -> SheetBooking:
    """For a row with no `problem`. Each booking has its own work order, so no row can move another's site."""
    assert row.start and row.end
    booking_id = _booking_id(row)
    order = WorkOrder(
        uuid5(booking_id, "work order"),
        row.work_order or None,
        postal_code=row.postal_code,
        country=row.country or None,
        latitude=row.latitude,
        longitude=row.longitude,
        work=row.work or None,
        incident_type=row.incident_type or None,
        work_order_type=row.work_order_type or None,
        height=row.tailoring.height,
        equipment=row.tailoring.equipment,
        customer=row.tailoring.customer,
    )
    booking = Booking(
        booking_id,
        row.start,
        row.end,
        row.name or None,
        order.id,
        row.crew or None,
        latitude=row.booking_latitude,
        longitude=row.booking_longitude,
        daily_hours=row.tailoring.stored_hours,
    )
    return SheetBooking(booking, order)


def as_edit(entry: SheetBooking, stored: StoredBooking) -> SheetBooking:
    """A row in place of a stored booking, with its progress and any tailoring that the row leaves out."""
    # An empty cell could be taken to clear a value, but a file that was made before someone gave the
    # height on the booking's page would then loosen its limits unseen.
    hours = entry.booking.daily_hours or stored.booking.daily_hours
    # A closed booking that is given a new time is reopened, or it would go unwatched.
    progress = "scheduled" if stored.booking.progress in CLOSED else stored.booking.progress
    booking = replace(entry.booking, progress=progress, daily_hours=hours)
    return SheetBooking(booking, _order_as_edit(entry.order, stored.order) if stored.order else entry.order)


def _order_as_edit(order: WorkOrder, old: WorkOrder) -> WorkOrder:
    """Old coordinates stay in doubt."""
    if old.id != order.id and (order.latitude, order.longitude) == (old.latitude, old.longitude):
        order = replace(order, postal_code=order.postal_code or old.postal_code)
    # A sheet has no street or city, so it changes neither.
    edited = replace(order, address1=old.address1, city=old.city).succeeding(old)
    return keeping_tailoring(replace(edited, address1=None, city=None), old)


def _booking_id(row: SheetRow) -> UUID:
    if row.booking_id:
        return row.booking_id
    if row.reference:
        return uuid5(_NAMESPACE, folded(row.reference))
    # A name or a work order number would let a corrected time update its booking, and would also let
    # a second visit replace the first, which then goes unwatched. A spare booking is at least seen.
    # The tailoring is left out, so that a file which gains a height tightens the booking that it made.
    texts = (row.name, row.work_order, row.crew, row.work, row.incident_type, row.work_order_type)
    place = (row.latitude, row.longitude, row.postal_code, row.booking_latitude, row.booking_longitude)
    return uuid5(_NAMESPACE, repr((str(row.start), str(row.end), *place, *map(folded, texts))))


def stored_bookings(connection: Connection, rows: Sequence[SheetRow]) -> dict[UUID, StoredBooking]:
    """Those that the rows would update."""
    ids = [_booking_id(row) for row in rows if not row.problem]
    return {
        key: stored for batch in batches(ids) for key, stored in bookings_by_id(connection, batch).items()
    }


async def import_rows(service: Service, rows: Sequence[SheetRow]) -> Imported:
    """In one transaction. It checks nothing: the new bookings hold no verdict yet."""
    return await service.database.write(_save, rows, service.clock())


def _save(connection: Connection, rows: Sequence[SheetRow], now: datetime) -> Imported:
    imported = Imported()
    for batch in batches(_distinct(rows, imported)):
        existing = bookings_by_id(connection, [entry.booking.id for _, entry in batch])
        changed = []
        for number, (booking, order) in batch:
            stored = existing.get(booking.id)
            if stored is None:
                imported.added.append(booking.id)
                changed.append(SheetBooking(booking, order))
            elif stored.booking.synced:
                imported.not_saved[number] = messages.about_row(number, [messages.SYNCED_BOOKING])
            elif stored.booking.progress in CLOSED and _same_window(booking, stored.booking):
                imported.not_saved[number] = messages.about_row(number, [messages.CLOSED_BOOKING])
            else:
                entry = as_edit(SheetBooking(booking, order), stored)
                if entry == (stored.booking, stored.order):
                    imported.unchanged.append(booking.id)
                else:
                    imported.updated.append(booking.id)
                    changed.append(entry)
        put_work_orders(connection, [entry.order for entry in changed], now)
        put_bookings(connection, [entry.booking for entry in changed], now)
    imported.not_saved = dict(sorted(imported.not_saved.items()))
    return imported


def _same_window(one: Booking, other: Booking) -> bool:
    return (one.start, one.end) == (other.start, other.end)


def _distinct(rows: Sequence[SheetRow], imported: Imported) -> list[tuple[int, SheetBooking]]:
    """The first good row for each booking, with its number. The others are reported."""
    firsts: dict[UUID, tuple[int, SheetBooking]] = {}
    for row in rows:
        if row.problem:
            imported.not_saved[row.number] = row.problem
            continue
        entry = booking_of(row)
        number, first = firsts.setdefault(entry.booking.id, (row.number, entry))
        if first is not entry:
            cause = messages.REPEATED_ROW
            if first != entry and (row.booking_id or row.reference):
                cause = messages.REPEATED_ID
            elif Tailoring.of(*first) != Tailoring.of(*entry):
                cause = messages.TAILORED_OTHERWISE
            imported.not_saved[row.number] = messages.about_row(row.number, [cause.fill(row=number)])
    return list(firsts.values())
