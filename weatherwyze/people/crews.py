"""Crews, and how to reach them."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import Column, Connection, String, Table, Text, delete, insert, select

from weatherwyze.db.batches import batches
from weatherwyze.db.columns import metadata
from weatherwyze.domain.words import Language, folded
from weatherwyze.text.quantities import Units

crews = Table(
    "crews",
    metadata,
    Column("key", Text, primary_key=True),  # the name, folded
    Column("name", Text, nullable=False),
    Column("phone", Text),
    Column("email", Text),
    Column("language", String(2)),
    Column("units", String(10)),
    Column("territory", Text),
    Column("supervisor_name", Text),
    Column("supervisor_phone", Text),
    Column("supervisor_email", Text),
)


class Crew(NamedTuple):
    name: str  # as a booking gives it, whatever the case and spacing
    phone: str | None = None  # as in +13135550101
    email: str | None = None
    language: Language | None = None  # None: the service's
    units: Units | None = None  # None: the service's, or else the site's
    territory: str | None = None
    supervisor_name: str | None = None
    supervisor_phone: str | None = None
    supervisor_email: str | None = None


_CREWS = select(*(crews.c[name] for name in Crew._fields))


def all_crews(connection: Connection) -> list[Crew]:
    return [Crew(*row) for row in connection.execute(_CREWS.order_by(crews.c.key))]


def crews_named(connection: Connection, names: Iterable[str | None]) -> dict[str, Crew]:
    """By each name as it was given. A name that is no crew's is left out."""
    keys = {name: folded(name) for name in names if name}
    found = {
        folded(row.name): Crew(*row)
        for batch in batches(list(set(keys.values())))
        for row in connection.execute(_CREWS.where(crews.c.key.in_(batch)))
    }
    return {name: found[key] for name, key in keys.items() if key in found}


def put_crews(connection: Connection, given: Collection[Crew]) -> None:
    """Creates or replaces each."""
    rows = {folded(crew.name): crew for crew in given}
    for batch in batches(list(rows)):
        connection.execute(delete(crews).where(crews.c.key.in_(batch)))
        connection.execute(insert(crews), [{"key": key, **rows[key]._asdict()} for key in batch])


def delete_crew(connection: Connection, name: str) -> bool:
    return connection.execute(delete(crews).where(crews.c.key == folded(name))).rowcount > 0
