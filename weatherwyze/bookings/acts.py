"""Each booking's acts, which are appended and never edited."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Column, Connection, Index, String, Table, Text, Uuid, delete, insert, select

from weatherwyze.db.columns import SERIAL, Utc, metadata
from weatherwyze.domain.acts import Act, Kind

acts = Table(
    "acts",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("booking_id", Uuid, nullable=False),  # no foreign key: the record outlives its booking
    Column("time", Utc, nullable=False),
    Column("kind", String(30), nullable=False),
    Column("content", Text, nullable=False),  # JSON
    Index(None, "booking_id", "id"),
    Index(None, "time"),
    sqlite_autoincrement=True,
)


class BookingAct(NamedTuple):
    booking_id: UUID
    act: Act


def add_acts(connection: Connection, done: Sequence[tuple[UUID, Act]]) -> None:
    rows = [
        {"booking_id": key, "time": act.time, "kind": act.kind, "content": act.model_dump_json()}
        for key, act in done
    ]
    if rows:
        connection.execute(insert(acts), rows)


def acts_of(connection: Connection, booking_id: UUID, limit: int | None = None) -> list[Act]:
    """Newest first."""
    query = select(acts.c.content).where(acts.c.booking_id == booking_id).order_by(acts.c.id.desc())
    return [Act.model_validate_json(content) for content in connection.scalars(query.limit(limit))]


def acts_since(
    connection: Connection, since: datetime, kinds: Collection[Kind], limit: int
) -> list[BookingAct]:
    """Of every booking, newest first."""
    query = select(acts.c.booking_id, acts.c.content).where(acts.c.time >= since, acts.c.kind.in_(kinds))
    rows = connection.execute(query.order_by(acts.c.id.desc()).limit(limit))
    return [BookingAct(key, Act.model_validate_json(content)) for key, content in rows]


def prune_acts(connection: Connection, before: datetime) -> None:
    connection.execute(delete(acts).where(acts.c.time < before))
