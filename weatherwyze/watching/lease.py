"""The lease that lets one replica at a time watch. Times come from the caller's clock."""

from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import Column, Connection, Table, Uuid, delete, insert, select

from weatherwyze.db.columns import Utc, metadata

# With up to a minute between alert lists, this leaves a successor time to make a warning a Stop within 90 s.
LEASE = timedelta(seconds=15)

lease = Table(
    "lease",  # there is at most one row, since writers take turns
    metadata,
    Column("holder", Uuid, primary_key=True),
    Column("expires", Utc, nullable=False),
)


def take_lease(connection: Connection, holder: UUID, now: datetime) -> bool:
    """Takes or renews it, unless another holds it."""
    current = connection.execute(select(lease)).first()
    # The upper bound keeps a lease from a clock that ran far ahead from stopping the watch until then.
    if current and current.holder != holder and now < current.expires <= now + 3 * LEASE:
        return False
    connection.execute(delete(lease))
    connection.execute(insert(lease).values(holder=holder, expires=now + LEASE))
    return True


def release_lease(connection: Connection, holder: UUID) -> None:
    connection.execute(delete(lease).where(lease.c.holder == holder))
