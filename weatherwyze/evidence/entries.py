"""Reads, exports and prunes the history."""

import zlib
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection

from weatherwyze.answering.calls import prune_calls
from weatherwyze.bookings.acts import acts_of, prune_acts
from weatherwyze.bookings.lapses import prune_lapses
from weatherwyze.db.database import Database
from weatherwyze.domain.verdict import Status, Verdict
from weatherwyze.evidence import queries as stored
from weatherwyze.evidence.archive import EvidenceError, ExportedEntry, Manifest, write_archive
from weatherwyze.evidence.record import Record, unpack_policy
from weatherwyze.notifying.outbox import Told, told_of

MOST_ENTRIES = 200
LARGEST_ID = 2**62
_PRUNED_AT_ONCE = 500


class HistoryEntry(NamedTuple):
    id: int
    time: datetime
    status: Status
    verdict: Verdict
    told: list[Told]
    record: Record


async def history(
    database: Database, booking_id: UUID, limit: int = MOST_ENTRIES, before: int | None = None
) -> list[HistoryEntry]:
    """Newest first. For the next page, pass the last id as `before`."""
    return await database.read(read_history, booking_id, min(limit, MOST_ENTRIES), before)


async def export(
    database: Database, now: datetime, booking_id: UUID, entry_id: int | None = None, *, contacts: bool = True
) -> bytes:
    """A ZIP file of one entry, or of them all. Raises EvidenceError when there is none."""
    return await database.read(read_export, booking_id, entry_id, now, contacts=contacts)


def read_history(
    connection: Connection, booking_id: UUID, limit: int | None, before: int | None = None
) -> list[HistoryEntry]:
    rows = stored.entries_of(connection, booking_id, limit, before)
    told = told_of(connection, [row.id for row in rows])
    records = ((row.id, Record.unpack(row.packed)) for row in rows)
    return [
        HistoryEntry(
            key, record.verdict.checked_at, record.verdict.status, record.verdict, told.get(key, []), record
        )
        for key, record in records
    ]


def read_export(
    connection: Connection, booking_id: UUID, entry_id: int | None, now: datetime, *, contacts: bool = True
) -> bytes:
    if entry_id is None:
        entries = read_history(connection, booking_id, None)[::-1]
    else:
        nearest = read_history(connection, booking_id, 1, min(max(entry_id, 0), LARGEST_ID) + 1)
        entries = [entry for entry in nearest if entry.id == entry_id]
    if not entries:
        missing = "history" if entry_id is None else f"history entry {entry_id}"
        raise EvidenceError(f"booking {booking_id} has no {missing}")
    policies = stored.packed_policies(connection, {entry.record.policy_digest for entry in entries})
    bodies = stored.packed_bodies(connection, {s.digest for entry in entries for s in entry.record.sources})
    manifest = Manifest(
        format=3,
        exported=now,
        entries=[ExportedEntry(id=entry.id, told=entry.told, record=entry.record) for entry in entries],
        policies={digest: unpack_policy(packed) for digest, packed in policies.items()},
        acts=[act if contacts else act.without_contacts() for act in acts_of(connection, booking_id)[::-1]],
    )
    return write_archive(manifest, ((digest, zlib.decompress(packed)) for digest, packed in bodies.items()))


def prune(database: Database, before: datetime) -> tuple[int, int]:
    """Returns how many entries and bodies went. It takes turns with a running service."""
    entries = bodies = 0
    while True:
        with database.writing() as connection:
            some_entries, some_bodies = stored.prune_some(connection, before, _PRUNED_AT_ONCE)
            if not some_entries:
                stored.prune_policies(connection)
                prune_acts(connection, before)
                prune_calls(connection, before)
                prune_lapses(connection, before)
                return entries, bodies
        entries, bodies = entries + some_entries, bodies + some_bodies
