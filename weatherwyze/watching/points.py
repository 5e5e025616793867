"""The NWS cell and alert zones of each watched site, so that a new leader can match warnings at once."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import (
    Column,
    Connection,
    Double,
    Index,
    LargeBinary,
    Table,
    Text,
    bindparam,
    delete,
    insert,
    select,
)

from weatherwyze.db.columns import Utc, metadata
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import DAY

KEPT_FOR = 7 * DAY  # a watched site's is renewed daily

points = Table(
    "points",
    metadata,
    Column("latitude", Double, primary_key=True),
    Column("longitude", Double, primary_key=True),
    Column("cell", Text),
    Column("zones", Text, nullable=False),  # separated by spaces
    Column("place", Text, nullable=False),
    Column("fetched", Utc, nullable=False),
    Column("url", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("packed", LargeBinary, nullable=False),  # the reply, for the evidence
    Index(None, "fetched"),
)


class StoredPoint(NamedTuple):
    latitude: float
    longitude: float
    cell: str | None
    zones: str
    place: str
    fetched: datetime
    url: str
    digest: str
    packed: bytes

    @property
    def position(self) -> Position:
        return Position(self.latitude, self.longitude)


def load_points(connection: Connection) -> list[StoredPoint]:
    return [StoredPoint(*row) for row in connection.execute(select(points))]


def save_points(connection: Connection, new: Sequence[StoredPoint], now: datetime) -> None:
    rows = [point._asdict() for point in new]
    same = (points.c.latitude == bindparam("latitude"), points.c.longitude == bindparam("longitude"))
    connection.execute(delete(points).where(*same), rows)
    connection.execute(insert(points), rows)
    connection.execute(delete(points).where(points.c.fetched < now - KEPT_FOR))
