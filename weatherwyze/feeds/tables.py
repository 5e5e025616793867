"""The snapshots in the database. Each write takes the next version, so a reader can ask what is new."""

import hashlib
import json
from collections.abc import Hashable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

import structlog
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Index,
    LargeBinary,
    Table,
    Text,
    Uuid,
    delete,
    func,
    select,
    tuple_,
)

from weatherwyze.db.columns import Utc, metadata
from weatherwyze.db.upsert import upsert
from weatherwyze.feeds.packing import pack, unpack

PAGE = 300  # rows in one read, and the rest of the last one's version: about a second of unpacking

log = structlog.get_logger()

snapshots = Table(
    "snapshots",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("version", BigInteger, nullable=False),
    Column("writer", Uuid),  # the process
    Column("fetched", Utc, nullable=False),
    Column("digest", Text, nullable=False),  # of its replies
    Column("readings", LargeBinary, nullable=False),
    Index(None, "version"),
    Index(None, "kind", "fetched"),
)
# A table apart, so that confirming a reply does not write it again.
snapshot_replies = Table(
    "snapshot_replies",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("replies", LargeBinary, nullable=False),
)


class StoredSnapshot(NamedTuple):
    kind: str
    key: Hashable
    value: Any
    fetched: datetime


def snapshots_after(
    connection: Connection, version: int, reader: UUID
) -> tuple[list[StoredSnapshot], int, bool]:
    """A page of what others wrote after `version`, the version to ask from next, and if there is more."""
    newest, column = _newest_version(connection), snapshots.c.version
    if newest == version:
        return [], newest, False
    after = column > (version if version < newest else 0)  # a restored backup counts from lower
    last = connection.scalar(select(column).where(after).order_by(column).offset(PAGE - 1).limit(1)) or newest
    return _unpacked(connection, after & (column <= last), reader), last, last < newest


def snapshots_of(connection: Connection, kinds: Sequence[str], reader: UUID) -> list[StoredSnapshot]:
    return _unpacked(connection, snapshots.c.kind.in_(kinds), reader)


def _unpacked(connection: Connection, wanted: ColumnElement[bool], reader: UUID) -> list[StoredSnapshot]:
    row, reply, found = snapshots.c, snapshot_replies.c, []
    for kind, fetched, readings, replies in connection.execute(
        select(row.kind, row.fetched, row.readings, reply.replies)
        .join(snapshot_replies, (reply.kind == row.kind) & (reply.key == row.key))
        .where(wanted, row.writer.is_distinct_from(reader))
        .order_by(row.version)
    ):
        try:
            key, value = unpack(readings, replies)
        except Exception as error:  # damaged, or of another release's shape: it is fetched again
            log.warning("snapshot_unreadable", kind=kind, error=type(error).__name__)
        else:
            found.append(StoredSnapshot(kind, key, value, fetched))
    return found


def save_snapshots(
    connection: Connection, new: Sequence[StoredSnapshot], writer: UUID, now: datetime
) -> None:
    by_name = {(each.kind, json.dumps(each.key, default=str)): each for each in new}
    row, version = snapshots.c, _newest_version(connection) + 1
    stored = {
        (kind, key): (fetched, digest)
        for kind in {each.kind for each in new}
        for key, fetched, digest in connection.execute(
            select(row.key, row.fetched, row.digest).where(
                row.kind == kind, row.key.in_([key for its_kind, key in by_name if its_kind == kind])
            )
        )
    }
    rows, changed_replies = [], []
    for (kind, key), snapshot in by_name.items():
        stored_at, stored_digest = stored.get((kind, key), (snapshot.fetched, None))
        if snapshot.fetched < stored_at <= now:
            continue  # another replica has a newer one
        try:
            readings, replies = pack([snapshot.key, snapshot.value])
        except Exception:  # one feed's fault must not keep the others' snapshots from being saved
            log.exception("snapshot_not_packed", kind=kind)
            continue
        name, digest = {"kind": kind, "key": key}, hashlib.sha256(replies).hexdigest()
        stamps = {"version": version, "writer": writer, "fetched": snapshot.fetched}
        rows.append(name | stamps | {"digest": digest, "readings": readings})
        if digest != stored_digest:
            changed_replies.append(name | {"replies": replies})
    upsert(connection, snapshots, rows)
    upsert(connection, snapshot_replies, changed_replies)


def prune_snapshots(connection: Connection, kept_for: Mapping[str, timedelta], now: datetime) -> None:
    """The newest version stays, so that the count never starts again."""
    row, reply, newest = snapshots.c, snapshot_replies.c, _newest_version(connection)
    for kind, life in kept_for.items():
        old = (row.kind == kind, row.fetched < now - life, row.version < newest)
        names = select(row.kind, row.key).where(*old)
        connection.execute(delete(snapshot_replies).where(tuple_(reply.kind, reply.key).in_(names)))
        connection.execute(delete(snapshots).where(*old))


def _newest_version(connection: Connection) -> int:
    return connection.scalar(select(func.max(snapshots.c.version))) or 0
