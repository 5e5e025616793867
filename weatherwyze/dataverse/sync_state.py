"""How the sync with a tenant is going, for every replica to see."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Integer,
    Table,
    Text,
    Uuid,
    delete,
    func,
    insert,
    literal,
    select,
    update,
)

from weatherwyze.db.columns import Utc, metadata

_READING, _WRITING = 1, 2

dataverse_sync = Table(
    "dataverse_sync",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # _READING or _WRITING
    Column("last_success", Utc),
    Column("failing_since", Utc),
    Column("last_error", Text),
    Column("user_id", Uuid),  # the application user, whose edits are our own
)


class SyncState(NamedTuple):
    last_success: datetime | None  # when the last complete poll began
    failing_since: datetime | None  # the poll or, if that works, write-back
    last_error: str | None  # after a complete poll, it tells of bookings that could not be read


def sync_state(connection: Connection) -> SyncState | None:
    """None when no tenant has been configured."""
    rows = connection.execute(select(*(dataverse_sync.c[name] for name in ("id", *SyncState._fields))))
    states = {row.id: SyncState(*row[1:]) for row in rows}
    reading, writing = states.get(_READING), states.get(_WRITING)
    if reading and writing and not reading.failing_since:
        return writing._replace(last_success=reading.last_success)
    return reading


def own_user(connection: Connection) -> UUID | None:
    query = select(dataverse_sync.c.user_id).where(dataverse_sync.c.id == _READING)
    user_id: UUID | None = connection.scalar(query)
    return user_id


def record_user(connection: Connection, user_id: UUID) -> None:
    _record(connection, _READING, user_id=user_id)


def record_success(connection: Connection, began: datetime, remark: str | None = None) -> None:
    _record(connection, _READING, last_success=began, failing_since=None, last_error=remark)


def record_failure(connection: Connection, now: datetime, error: str) -> None:
    _record(connection, _READING, failing_since=_since(now), last_error=error)


def record_write_failure(connection: Connection, now: datetime, error: str) -> None:
    _record(connection, _WRITING, failing_since=_since(now), last_error=f"write-back: {error}")


def clear_write_failure(connection: Connection) -> None:
    connection.execute(delete(dataverse_sync).where(dataverse_sync.c.id == _WRITING))


def _since(now: datetime) -> ColumnElement[datetime]:
    return func.coalesce(dataverse_sync.c.failing_since, literal(now, Utc))


def _record(connection: Connection, job: int, **values: object) -> None:
    its_row = dataverse_sync.c.id == job
    if connection.scalar(select(dataverse_sync.c.id).where(its_row)) is None:
        connection.execute(insert(dataverse_sync).values(id=job))
    connection.execute(update(dataverse_sync).where(its_row).values(**values))
