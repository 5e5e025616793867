"""The times for which the heartbeat had lapsed, since the service was down or its watch had stopped."""

from datetime import datetime

from sqlalchemy import Column, Connection, Table, delete, insert, update

from weatherwyze.db.columns import SERIAL, Utc, metadata
from weatherwyze.domain.spans import Span

lapses = Table(
    "lapses",  # those that have ended; `heartbeat.lapses_in` adds the one that is still going on
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("start", Utc, nullable=False),
    Column("end", Utc, nullable=False),
)


def add_lapse(connection: Connection, lapse: Span) -> None:
    connection.execute(insert(lapses).values(start=lapse.start, end=lapse.end))


def end_lapses_by(connection: Connection, now: datetime) -> None:
    """A clock that jumped ahead and was put right has left a lapse over hours that are still to come."""
    connection.execute(update(lapses).where(lapses.c.start <= now, lapses.c.end > now).values(end=now))


def prune_lapses(connection: Connection, before: datetime) -> None:
    connection.execute(delete(lapses).where(lapses.c.end < before))
