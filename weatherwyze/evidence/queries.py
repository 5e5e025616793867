"""Each change of a verdict, appended and never edited, with the bodies and policy behind it."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection, Table, delete, exists, func, insert, select

from weatherwyze.db.batches import batches
from weatherwyze.evidence.tables import bodies, history, history_bodies, policies
from weatherwyze.notifying.outbox import forget_notices, still_owed


class Listed(NamedTuple):
    """An entry's plain columns."""

    status: str | None = None
    start: datetime | None = None
    end: datetime | None = None
    customer: str | None = None
    crew: str | None = None


class Newest(NamedTuple):
    id: int
    status: str | None
    crew: str | None


class NewEntry(NamedTuple):
    booking_id: UUID
    time: datetime
    policy_digest: str
    packed: bytes
    bodies: Mapping[str, bytes]  # packed, by digest
    listed: Listed = Listed()


class StoredEntry(NamedTuple):
    id: int
    packed: bytes


def append(
    connection: Connection, entries: Sequence[NewEntry], policy: Mapping[str, bytes]
) -> dict[UUID, int]:
    """At most one entry for each booking. Returns their ids."""
    _store_once(connection, policies, policy)
    _store_once(connection, bodies, {key: body for entry in entries for key, body in entry.bodies.items()})
    rows = [
        {"booking_id": e.booking_id, "time": e.time, "policy_digest": e.policy_digest, "packed": e.packed}
        | e.listed._asdict()
        for e in entries
    ]
    inserted = connection.execute(insert(history).returning(history.c.booking_id, history.c.id), rows)
    ids = {row.booking_id: row.id for row in inserted}
    if links := [{"entry_id": ids[e.booking_id], "digest": digest} for e in entries for digest in e.bodies]:
        connection.execute(insert(history_bodies), links)
    return ids


def policies_not_stored(connection: Connection, digests: Collection[str]) -> set[str]:
    return set(digests) - _stored(connection, policies, digests)


def _stored(connection: Connection, table: Table, digests: Collection[str]) -> set[str]:
    return set(connection.scalars(select(table.c.digest).where(table.c.digest.in_(list(digests)))))


def _store_once(connection: Connection, table: Table, packed: Mapping[str, bytes]) -> None:
    for batch in batches(list(packed)):
        present = _stored(connection, table, batch)
        if new := [{"digest": digest, "packed": packed[digest]} for digest in batch if digest not in present]:
            connection.execute(insert(table), new)


def newest_entries(connection: Connection, booking_ids: Collection[UUID]) -> dict[UUID, Newest]:
    ids = (
        select(func.max(history.c.id))
        .where(history.c.booking_id.in_(booking_ids))
        .group_by(history.c.booking_id)
    )
    query = select(history.c.booking_id, history.c.id, history.c.status, history.c.crew)
    return {
        key: Newest(*rest)
        for key, *rest in connection.execute(query.where(history.c.id.in_(ids.correlate(None))))
    }


def entries_of(
    connection: Connection, booking_id: UUID, limit: int | None, before: int | None = None
) -> list[StoredEntry]:
    """Newest first. `before` is an entry's id."""
    query = select(history.c.id, history.c.packed).where(history.c.booking_id == booking_id)
    if before is not None:
        query = query.where(history.c.id < before)
    return [StoredEntry(*row) for row in connection.execute(query.order_by(history.c.id.desc()).limit(limit))]


def packed_bodies(connection: Connection, digests: Collection[str]) -> dict[str, bytes]:
    return _packed(connection, bodies, digests)


def packed_policies(connection: Connection, digests: Collection[str]) -> dict[str, bytes]:
    return _packed(connection, policies, digests)


def _packed(connection: Connection, table: Table, digests: Collection[str]) -> dict[str, bytes]:
    return {
        row.digest: row.packed
        for batch in batches(sorted(digests))
        for row in connection.execute(select(table).where(table.c.digest.in_(batch)))
    }


def count_before(connection: Connection, before: datetime) -> int:
    return connection.execute(select(func.count()).where(history.c.time < before)).scalar_one()


def prune_some(connection: Connection, before: datetime, most: int) -> tuple[int, int]:
    """Removes up to `most` old entries, and what only they used. Returns how many entries and bodies."""
    old = select(history.c.id).where(history.c.time < before, history.c.id.not_in(still_owed()))
    ids = list(connection.scalars(old.limit(most)))
    unlink = delete(history_bodies).where(history_bodies.c.entry_id.in_(ids))
    digests = set(connection.scalars(unlink.returning(history_bodies.c.digest)))
    connection.execute(delete(history).where(history.c.id.in_(ids)))
    forget_notices(connection, ids)
    orphans = delete(bodies).where(~exists().where(history_bodies.c.digest == bodies.c.digest))
    removed = sum(
        connection.execute(orphans.where(bodies.c.digest.in_(batch))).rowcount
        for batch in batches(list(digests))
    )
    return len(ids), removed


def prune_policies(connection: Connection) -> None:
    connection.execute(delete(policies).where(~exists().where(history.c.policy_digest == policies.c.digest)))
