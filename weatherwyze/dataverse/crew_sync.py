"""Keeps crews in step with a tenant, whose details fill blanks and never replace what was typed here."""

from collections.abc import Mapping
from typing import Any

import structlog
from sqlalchemy import JSON, Column, Connection, Table, Text, delete, insert, select

from weatherwyze.dataverse.client import Dataverse
from weatherwyze.dataverse.crew_reading import CONTACT, REACHED_THROUGH, SUPERVISOR, CrewDetails, read_crews
from weatherwyze.db.columns import metadata
from weatherwyze.db.database import Database
from weatherwyze.domain.spans import Clock
from weatherwyze.domain.words import folded
from weatherwyze.people.crews import Crew, crews_named, put_crews

# What the sync last put on a crew. Any other value there was typed, and is never replaced.
brought_crews = Table(
    "dataverse_crews",
    metadata,
    Column("key", Text, primary_key=True),  # the name, folded
    Column("details", JSON, nullable=False),
)

log = structlog.get_logger()


async def sync_crews(dataverse: Dataverse, database: Database, clock: Clock) -> None:
    found = await read_crews(dataverse, clock())
    await database.write(keep_crews, found.details)
    if found.refusals:
        log.warning("crews partly read", refusals=found.refusals)


def keep_crews(connection: Connection, tenants: Mapping[str, CrewDetails]) -> None:
    stored = crews_named(connection, tenants)
    brought = {row.key: row.details for row in connection.execute(select(brought_crews))}
    changed = []
    for name, details in tenants.items():
        key, before = folded(name), stored.get(name, Crew(name))
        crew, now_brought = _merged(before, brought.get(key, {}), details)
        if crew != before:
            changed.append(crew)
        if now_brought != brought.get(key, {}):
            connection.execute(delete(brought_crews).where(brought_crews.c.key == key))
            connection.execute(insert(brought_crews).values(key=key, details=now_brought))
    put_crews(connection, changed)


def _merged(crew: Crew, brought: CrewDetails, tenants: CrewDetails) -> tuple[Crew, CrewDetails]:
    typed = {name for name, value in crew._asdict().items() if value and value != brought.get(name)}
    # A new leader's number may be unreadable, and the old one's must not stand in for it.
    for leader, theirs in (("supervisor_name", SUPERVISOR), (REACHED_THROUGH, CONTACT)):
        if tenants.get(leader, brought.get(leader)) != brought.get(leader):
            brought = brought | dict.fromkeys(theirs)
    offered: dict[str, Any] = {
        name: value for name, value in (brought | tenants).items() if name not in typed
    }
    if "supervisor_name" in typed:  # another person, who must not be given the leader's number
        offered |= {name: None for name in SUPERVISOR if name not in typed}
    fields = {name: value for name, value in offered.items() if name != REACHED_THROUGH}
    return crew._replace(**fields), {name: value for name, value in offered.items() if value}
