"""Sessions of the board, and failed attempts to open one. Only a session's hash is stored."""

from datetime import datetime
from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import Column, Connection, Index, String, Table, Text, Uuid, delete, func, insert, select

from weatherwyze.db.columns import Utc, metadata
from weatherwyze.people.callers import Role

sessions = Table(
    "sessions",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("key_digest", String(64), nullable=False),  # `Caller.digest`
    Column("expires", Utc, nullable=False),
    # As the provider gave them. A key's session has neither, and follows its key.
    Column("name", Text),
    Column("role", String(20)),
)

attempts = Table(
    "sign_in_attempts",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("address", Text, nullable=False),
    Column("made", Utc, nullable=False),
    Index(None, "address"),
)


class Session(NamedTuple):
    key_digest: str
    name: str | None = None
    role: Role | None = None


def add_session(
    connection: Connection, digest: str, session: Session, now: datetime, expires: datetime
) -> None:
    connection.execute(delete(sessions).where(sessions.c.expires <= now))
    connection.execute(insert(sessions).values(digest=digest, expires=expires, **session._asdict()))


def live_session(connection: Connection, digest: str, now: datetime) -> Session | None:
    live = (sessions.c.digest == digest) & (sessions.c.expires > now)
    row = connection.execute(select(*sessions.c[Session._fields]).where(live)).first()
    return Session(*row) if row else None


def end_sessions_in_other_roles(connection: Connection, person: str, role: Role | None) -> None:
    other = sessions.c.role.is_distinct_from(role)
    connection.execute(delete(sessions).where(sessions.c.key_digest == person, other))


def end_provider_sessions(connection: Connection) -> int:
    return connection.execute(delete(sessions).where(sessions.c.role.is_not(None))).rowcount


def delete_session(connection: Connection, digest: str) -> None:
    connection.execute(delete(sessions).where(sessions.c.digest == digest))


def count_attempts(connection: Connection, address: str, since: datetime) -> int:
    recent = (attempts.c.address == address) & (attempts.c.made > since)
    return connection.execute(select(func.count()).where(recent)).scalar_one()


def add_attempt(connection: Connection, address: str, now: datetime, since: datetime) -> None:
    connection.execute(delete(attempts).where(attempts.c.made <= since))
    connection.execute(insert(attempts).values(id=uuid4(), address=address, made=now))
