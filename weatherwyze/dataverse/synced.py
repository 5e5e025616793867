"""Keeps what was read from a tenant, so that an older read never undoes a newer one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Index,
    Row,
    Select,
    Table,
    Text,
    Uuid,
    bindparam,
    case,
    delete,
    exists,
    insert,
    or_,
    select,
    update,
)

from weatherwyze.bookings.edits import delete_bookings, put_bookings, put_work_orders
from weatherwyze.bookings.local_edits import ORDER_TAILORING, keeping_tailoring
from weatherwyze.bookings.queries import is_open, orders_by_id
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.dataverse.order_details import Details, detail_fields, relabel
from weatherwyze.db.columns import Utc, metadata
from weatherwyze.domain.booking import UNDER_WAY, Booking, WorkOrder
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.question import BOOKING_LIFE
from weatherwyze.domain.spans import DAY, Span

# No foreign key: a row may come before its booking, as a prompt, and outlasts it, to keep older reads out.
tenant_rows = Table(
    "dataverse_bookings",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("read_at", Utc),  # when the read that is stored began
    Column("prompted_at", Utc),  # it awaits a read that begins no earlier
    Column("etag", Text),  # of the row as it is stored in `bookings`; None once it is known to be old
    # What the tenant shows.
    Column("tile_status", Text),
    Column("tile_text", Text),
    # What that was written from. `written_edition` is None if somebody else wrote it.
    Column("written_edition", BigInteger),
    Column("written_job", Text),
    Column("written_summary", Text),
    Column("written_at", Utc),
    Column("ruled_until", Utc),  # when the first ruling in its text ends; None if it has no ruling
    Column("retry_at", Utc),  # no write before this
    Column("written_unanswered", Boolean),
    Column("written_zone", Text),  # of a live tile's site
    Column("written_verdict", Text),  # JSON
    Index(None, "prompted_at"),
)
_NOTES = tenant_rows.c[
    "id", "read_at", "prompted_at", "etag", "tile_status", "tile_text", "written_edition", "retry_at"
]
_IS_TAILORED = or_(*(work_orders.c[name].is_not(None) for name in ORDER_TAILORING))


@dataclass(frozen=True, slots=True)
class Reading:
    """One row of a tenant. With neither a booking nor a problem, it is deleted or sends no crew."""

    id: UUID
    etag: str | None = None
    tile_status: str | None = None
    tile_text: str | None = None
    booking: Booking | None = None
    order: WorkOrder | None = None
    details: Details = field(default_factory=dict)
    problem: str | None = None


def keep_readings(
    connection: Connection,
    readings: Sequence[Reading],
    policy: Policy,
    window: Span,
    began: datetime,
    now: datetime,
) -> None:
    """For up to 1,000. A booking outside `window` is kept up to date if it is here, and is not added."""
    by_id = {reading.id: reading for reading in readings}
    known = {row.id: row for row in connection.execute(select(*_NOTES).where(tenant_rows.c.id.in_(by_id)))}
    fresh = [reading for key, reading in by_id.items() if not _is_outdated(known.get(key), began)]
    columns = (bookings.c[name] for name in ("id", "confirmed", "work_order_id", "daily_hours"))
    query: Select[Any] = select(*columns).where(bookings.c.id.in_(by_id))
    stored = {row.id: row for row in connection.execute(query)}
    confirmed = {key: row.confirmed for key, row in stored.items() if row.confirmed}
    lapsed = {key for key, moment in confirmed.items() if moment + BOOKING_LIFE <= now}

    kept = [r for r in fresh if r.booking and (r.id in confirmed or _is_polled(r.booking, window))]
    _put_orders(connection, _not_read_since(connection, kept, began), stored, policy, now)
    put_bookings(connection, [_with_daily_hours(r.booking, stored.get(r.id)) for r in kept if r.booking], now)
    if revived := [reading.id for reading in kept if reading.id in lapsed]:
        _check_again(connection, revived, now)
    if unreadable := [reading.id for reading in fresh if reading.problem and reading.id not in lapsed]:
        distrust(connection, bookings.c.id.in_(unreadable), now)
    delete_bookings(connection, [r.id for r in fresh if r.id in confirmed and not (r.booking or r.problem)])

    add_rows(connection, [reading.id for reading in fresh if reading.id not in known])
    update_rows(connection, [_noted(reading, known.get(reading.id), began) for reading in fresh])


def distrust(connection: Connection, which: ColumnElement[bool], now: datetime) -> None:
    """Voids the verdicts, and the confirmation too: or the next check would clear the old booking again."""
    connection.execute(
        update(bookings)
        .where(which, bookings.c.confirmed.is_not(None))
        .values(
            status=None,
            question_version=bookings.c.question_version + 1,
            confirmed=now - 2 * BOOKING_LIFE,  # lapsed even by a replica whose clock is behind
        )
    )


def forget_leftovers(connection: Connection, now: datetime) -> None:
    """Synced work orders that no booking needs, and notes on bookings that are long gone or over."""
    booked = exists().where(bookings.c.work_order_id == work_orders.c.id)
    # A job that is unscheduled and booked again must still have what was typed for it.
    connection.execute(delete(work_orders).where(work_orders.c.synced, ~booked, ~_IS_TAILORED))
    still_open = exists().where(bookings.c.id == tenant_rows.c.id, is_open(now))
    idle = (tenant_rows.c.read_at < now - DAY, tenant_rows.c.prompted_at.is_(None))
    connection.execute(delete(tenant_rows).where(*idle, ~still_open))


def add_rows(connection: Connection, ids: Sequence[UUID]) -> None:
    if ids:
        connection.execute(insert(tenant_rows), [{"id": key} for key in ids])


def update_rows(connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
    """Each names its row as `key`, and all set the same columns."""
    if rows:
        connection.execute(update(tenant_rows).where(tenant_rows.c.id == bindparam("key")), rows)


def _is_outdated(row: Row[Any] | None, began: datetime) -> bool:
    return row is not None and any(moment and began < moment for moment in (row.read_at, row.prompted_at))


def _is_polled(booking: Booking, window: Span) -> bool:
    return booking.progress in UNDER_WAY or window.overlaps(Span(booking.start, booking.end))


def _with_daily_hours(booking: Booking, stored: Row[Any] | None) -> Booking:
    return replace(booking, daily_hours=stored.daily_hours) if stored and stored.daily_hours else booking


def _put_orders(
    connection: Connection,
    readings: Sequence[Reading],
    stored_bookings: Mapping[UUID, Row[Any]],
    policy: Policy,
    now: datetime,
) -> None:
    """The readings' work orders, which keep the height, machine and customer that were typed."""
    read = {reading.order.id: (reading.order, reading.details) for reading in readings if reading.order}
    # A booking that first came in a spreadsheet has them on a work order of its own.
    donors = [(key, key) for key in read] + [
        (reading.order.id, row.work_order_id)
        for reading in readings
        if reading.order
        and (row := stored_bookings.get(reading.id))
        and row.work_order_id
        and not row.confirmed
    ]
    stored = {key: each.order for key, each in orders_by_id(connection, {d for _, d in donors}).items()}
    orders = {
        key: replace(order, **detail_fields(stored.get(key), details, policy))
        for key, (order, details) in read.items()
    }
    for key, donor in donors:
        orders[key] = keeping_tailoring(orders[key], stored.get(donor))
    changed = [order for key, order in orders.items() if order != stored.get(key)]
    relabel(connection, changed, stored, policy, now)
    put_work_orders(connection, changed, now)


def _not_read_since(connection: Connection, readings: Sequence[Reading], began: datetime) -> list[Reading]:
    """Without those whose work order a later read brought along with another of its bookings."""
    newer = set(
        connection.scalars(
            select(bookings.c.work_order_id)
            .join(tenant_rows, tenant_rows.c.id == bookings.c.id)
            .where(
                bookings.c.work_order_id.in_([reading.order.id for reading in readings if reading.order]),
                tenant_rows.c.read_at > began,
            )
        )
    )
    return [reading for reading in readings if reading.order and reading.order.id not in newer]


def _check_again(connection: Connection, ids: list[UUID], now: datetime) -> None:
    """Drops each "not confirmed lately", and any that is being made. A Stop stays up meanwhile."""
    connection.execute(
        update(bookings)
        .where(bookings.c.id.in_(ids))
        .values(
            status=case((bookings.c.status == "stop", "stop")),
            question_version=bookings.c.question_version + 1,
            modified=now,  # by which the watch finds it at once
        )
    )


def _noted(reading: Reading, row: Row[Any] | None, began: datetime) -> dict[str, Any]:
    intact = row is not None and (row.tile_status, row.tile_text) == (reading.tile_status, reading.tile_text)
    # A write holds back the next until it has been read back intact. Should something in the tenant
    # undo every write, the two of them then cannot chase each other.
    read_back = row is not None and intact and row.etag is None
    # Whatever had a write refused may have been put right.
    edited = row is not None and row.etag not in (None, reading.etag)
    return {
        "key": reading.id,
        "read_at": began,
        "prompted_at": None,
        "etag": reading.etag,
        "tile_status": reading.tile_status,
        "tile_text": reading.tile_text,
        "written_edition": row.written_edition if row and intact else None,
        "retry_at": row.retry_at if row and not (read_back or edited) else None,
    }
