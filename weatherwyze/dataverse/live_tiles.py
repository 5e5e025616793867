"""What the service knows of the live tiles: how long they all hold, and which of them no longer does."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection, case, func, select, update

from weatherwyze.bookings.tables import bookings
from weatherwyze.dataverse.synced import tenant_rows
from weatherwyze.dataverse.tiles import IS_LIVE, TILES, is_sound
from weatherwyze.db.batches import batches


class Survey(NamedTuple):
    earliest: datetime | None  # the first real expiry among the sound tiles
    zones: frozenset[str | None]  # of their sites
    doubted: frozenset[UUID]  # written as live, and since withdrawn, edited or lapsed


def survey(connection: Connection, policy_digest: str, now: datetime) -> Survey:
    doubted = case((~is_sound(policy_digest, now), tenant_rows.c.id)).label("doubted")
    columns = (doubted, tenant_rows.c.written_zone, bookings.c.shown_until)
    live = select(*columns).select_from(TILES).where(IS_LIVE).subquery()
    groups = (live.c.doubted, live.c.written_zone)
    rows = connection.execute(select(*groups, func.min(live.c.shown_until)).group_by(*groups)).all()
    expiries = {zone: until for key, zone, until in rows if key is None}
    return Survey(
        min(expiries.values(), default=None),
        frozenset(expiries),
        frozenset(key for key, _, _ in rows if key is not None),
    )


def known_as_live(connection: Connection) -> set[UUID]:
    return set(connection.scalars(select(tenant_rows.c.id).where(IS_LIVE)))


def hasten(connection: Connection, ids: Collection[UUID], latest: datetime) -> None:
    """Has each refused write tried again by then."""
    for batch in batches(list(ids)):
        waiting = (tenant_rows.c.id.in_(batch), tenant_rows.c.retry_at > latest)
        connection.execute(update(tenant_rows).where(*waiting).values(retry_at=latest))
