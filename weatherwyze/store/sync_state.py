"""How the sync with a tenant is going, for every replica to see."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Column, Connection, Integer, Table, Text, Uuid, func, insert, literal, select, update

from weatherwyze.store.columns import Utc, metadata

dataverse_sync = Table(
    "dataverse_sync",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # there is one row
    Column("last_success", Utc),
    Column("failing_since", Utc),
    Column("last_error", Text),
    Column("user_id", Uuid),  # the application user, whose edits are our own
)


class SyncState(NamedTuple):
    last_success: datetime | None  # when the last complete poll began
    failing_since: datetime | None
    last_error: str | None  # after a complete poll, it tells of bookings that could not be read


def sync_state(connection: Connection) -> SyncState | None:
    """None when no tenant has been configured."""
    row = connection.execute(select(*(dataverse_sync.c[name] for name in SyncState._fields))).first()
    return SyncState(*row) if row else None


def own_user(connection: Connection) -> UUID | None:
    user_id: UUID | None = connection.scalar(select(dataverse_sync.c.user_id))
    return user_id


def record_user(connection: Connection, user_id: UUID) -> None:
    _record(connection, user_id=user_id)


def record_success(connection: Connection, began: datetime, remark: str | None = None) -> None:
    _record(connection, last_success=began, failing_since=None, last_error=remark)


def record_failure(connection: Connection, now: datetime, error: str) -> None:
    since = func.coalesce(dataverse_sync.c.failing_since, literal(now, Utc))
    _record(connection, failing_since=since, last_error=error)


def _record(connection: Connection, **values: object) -> None:
    if sync_state(connection) is None:
        connection.execute(insert(dataverse_sync).values(id=1))
    connection.execute(update(dataverse_sync).values(**values))
