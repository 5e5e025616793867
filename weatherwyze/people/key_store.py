"""Named API keys. Only a key's hash is stored."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Column, Connection, String, Table, Text, insert, select, update

from weatherwyze.db.columns import Utc, metadata
from weatherwyze.people.callers import Role

api_keys = Table(
    "api_keys",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("name", Text, nullable=False),
    Column("role", String(20), nullable=False),
    Column("created", Utc, nullable=False),
    Column("revoked", Utc),
)


class Key(NamedTuple):
    digest: str
    name: str
    role: Role
    created: datetime
    revoked: datetime | None = None


def all_keys(connection: Connection) -> list[Key]:
    return [Key(*row) for row in connection.execute(select(api_keys).order_by(api_keys.c.created))]


def add_key(connection: Connection, key: Key) -> None:
    connection.execute(insert(api_keys), key._asdict())


def revoke_key(connection: Connection, name: str, now: datetime) -> bool:
    live = (api_keys.c.name == name) & api_keys.c.revoked.is_(None)
    return connection.execute(update(api_keys).where(live).values(revoked=now)).rowcount > 0
