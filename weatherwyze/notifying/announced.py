"""What people were last told, so that they are not told it again."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection, delete, insert, select, update

from weatherwyze.notifying.tables import announced, outages


class Announced(NamedTuple):
    hazards: str  # JSON
    review_at: datetime | None


def announced_for(connection: Connection, ids: Collection[UUID]) -> dict[UUID, Announced]:
    rows = connection.execute(select(announced).where(announced.c.booking_id.in_(ids)))
    return {row.booking_id: Announced(row.hazards, row.review_at) for row in rows}


def put_announced(connection: Connection, states: Mapping[UUID, Announced | None]) -> None:
    if states:
        connection.execute(delete(announced).where(announced.c.booking_id.in_(list(states))))
    if rows := [{"booking_id": key, **state._asdict()} for key, state in states.items() if state]:
        connection.execute(insert(announced), rows)


def review_soon(connection: Connection, booking_id: UUID, now: datetime) -> None:
    connection.execute(update(announced).where(announced.c.booking_id == booking_id).values(review_at=now))


def announced_outages(connection: Connection) -> dict[str, datetime | None]:
    """For each, when it began to answer again, if it has."""
    return {row.name: row.answering_since for row in connection.execute(select(outages))}


def put_outages(connection: Connection, answering_since: Mapping[str, datetime | None]) -> None:
    connection.execute(delete(outages))
    if rows := [{"name": name, "answering_since": since} for name, since in answering_since.items()]:
        connection.execute(insert(outages), rows)
