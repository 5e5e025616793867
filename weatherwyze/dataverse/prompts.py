"""Bookings that must be read again from the tenant. Any replica may ask; the one that syncs reads."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from sqlalchemy import Connection, and_, or_, select, update

from weatherwyze.bookings.queries import is_open
from weatherwyze.bookings.tables import bookings
from weatherwyze.dataverse.synced import add_rows, distrust, tenant_rows
from weatherwyze.db.batches import batches
from weatherwyze.domain.booking import UNDER_WAY
from weatherwyze.domain.spans import Span


def prompt(connection: Connection, ids: Sequence[UUID], now: datetime, *, void: bool) -> None:
    for batch in batches(ids):
        named = tenant_rows.c.id.in_(batch)
        known = set(connection.scalars(select(tenant_rows.c.id).where(named)))
        add_rows(connection, [key for key in batch if key not in known])
        connection.execute(update(tenant_rows).where(named).values(prompted_at=now))
        if void:
            distrust(connection, bookings.c.id.in_(batch), now)


def open_bookings_of(connection: Connection, work_order_id: UUID, now: datetime) -> Sequence[UUID]:
    synced = bookings.c.confirmed.is_not(None)
    query = select(bookings.c.id).where(bookings.c.work_order_id == work_order_id, synced, is_open(now))
    return connection.scalars(query).all()


def prompt_unlisted(connection: Connection, window: Span, began: datetime) -> None:
    """Those that a complete poll should have listed, were they still as they are stored."""
    in_window = and_(bookings.c.end > window.start, bookings.c.start < window.end)
    expected = select(bookings.c.id).where(or_(in_window, bookings.c.progress.in_(UNDER_WAY)))
    unlisted = (tenant_rows.c.read_at < began, tenant_rows.c.prompted_at.is_(None))
    connection.execute(
        update(tenant_rows).where(*unlisted, tenant_rows.c.id.in_(expected)).values(prompted_at=began)
    )


def prompted(connection: Connection, now: datetime) -> Sequence[UUID]:
    query = select(tenant_rows.c.id).where(tenant_rows.c.prompted_at <= now)
    return connection.scalars(query.order_by(tenant_rows.c.prompted_at)).all()
