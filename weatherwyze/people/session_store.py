"""Sessions of the board, and attempts to open one. Only a session's hash is stored."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import Column, Connection, Index, String, Table, Text, Uuid, delete, func, insert, select

from weatherwyze.db.columns import Utc, metadata

sessions = Table(
    "sessions",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("key_digest", String(64), nullable=False),
    Column("expires", Utc, nullable=False),
)

attempts = Table(
    "sign_in_attempts",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("address", Text, nullable=False),
    Column("made", Utc, nullable=False),
    Index(None, "address"),
)


def add_session(
    connection: Connection, digest: str, key_digest: str, now: datetime, expires: datetime
) -> None:
    connection.execute(delete(sessions).where(sessions.c.expires <= now))
    connection.execute(insert(sessions).values(digest=digest, key_digest=key_digest, expires=expires))


def key_of_session(connection: Connection, digest: str, now: datetime) -> str | None:
    live = (sessions.c.digest == digest) & (sessions.c.expires > now)
    key: str | None = connection.scalar(select(sessions.c.key_digest).where(live))
    return key


def delete_session(connection: Connection, digest: str) -> None:
    connection.execute(delete(sessions).where(sessions.c.digest == digest))


def count_attempts(connection: Connection, address: str, since: datetime) -> int:
    recent = (attempts.c.address == address) & (attempts.c.made > since)
    return connection.execute(select(func.count()).where(recent)).scalar_one()


def add_attempt(connection: Connection, attempt: UUID, address: str, now: datetime, since: datetime) -> None:
    connection.execute(delete(attempts).where(attempts.c.made <= since))
    connection.execute(insert(attempts).values(id=attempt, address=address, made=now))


def delete_attempt(connection: Connection, attempt: UUID) -> None:
    connection.execute(delete(attempts).where(attempts.c.id == attempt))
