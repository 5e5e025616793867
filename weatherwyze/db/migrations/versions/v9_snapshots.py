"""The feeds' snapshots, which take over the NWS points."""

import hashlib
import json
import zlib
from datetime import UTC

import sqlalchemy as sa
from alembic import op

revision = "9"
down_revision = "8"


def upgrade() -> None:
    snapshots = op.create_table(
        "snapshots",
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("writer", sa.Uuid),
        sa.Column("fetched", sa.DateTime, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("readings", sa.LargeBinary, nullable=False),
    )
    replies = op.create_table(
        "snapshot_replies",
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("replies", sa.LargeBinary, nullable=False),
    )
    op.create_index("ix_snapshots_version", "snapshots", ["version"])
    op.create_index("ix_snapshots_kind_fetched", "snapshots", ["kind", "fetched"])
    old = sa.Table("points", sa.MetaData(), autoload_with=op.get_bind())
    if points := op.get_bind().execute(old.select()).all():
        op.bulk_insert(snapshots, [_name(point) | _snapshot(point) for point in points])
        op.bulk_insert(replies, [_name(point) | {"replies": point.packed} for point in points])
    op.drop_table("points")


def _name(point: sa.Row) -> dict[str, object]:  # type: ignore[type-arg]
    return {"kind": "nws_points", "key": json.dumps([point.latitude, point.longitude])}


def _snapshot(point: sa.Row) -> dict[str, object]:  # type: ignore[type-arg]
    """In the form that feeds/packing.py reads."""
    key = _record("domain.question:Position", latitude=point.latitude, longitude=point.longitude)
    packed = {"bytes": [0, len(point.packed)]}
    value = _record(
        "feeds.nws.points:Point",
        cell=point.cell,
        zones={"tuple": point.zones.split()},
        place=point.place,
        fetched={"time": point.fetched.replace(tzinfo=UTC).isoformat()},
        body=_record("domain.body:Body", url=point.url, digest=point.digest, packed=packed),
    )
    return {
        "version": 1,
        "fetched": point.fetched,
        "digest": hashlib.sha256(point.packed).hexdigest(),
        "readings": zlib.compress(json.dumps([key, value]).encode()),
    }


def _record(name: str, **fields: object) -> dict[str, object]:
    return {f"weatherwyze.{name}": list(fields.items())}
