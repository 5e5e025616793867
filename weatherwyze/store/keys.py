"""Named API keys. Only a key's hash is stored."""

from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import Connection, insert, select, update

from weatherwyze.store.tables import api_keys

Role = Literal["reader", "dispatcher", "admin"]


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
