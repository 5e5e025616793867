"""Which list each imported booking is on, and the imports that made those lists."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

import orjson
from pydantic import TypeAdapter
from sqlalchemy import Column, ColumnElement, Connection, delete, func, insert, select

from weatherwyze.bookings.queries import RULINGS_JSON, StoredBooking, bookings_by_id
from weatherwyze.bookings.tables import bookings, kept_stops
from weatherwyze.db.batches import batches
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import DAY
from weatherwyze.sheets.jobs import Job
from weatherwyze.sheets.limits import MAX_ROWS
from weatherwyze.sheets.tables import import_steps, imports, listings

UNDO_LIFE = 7 * DAY
MOST_STEPS_KEPT = 3 * MAX_ROWS
_LISTED_AFTER_END = 30 * DAY
_MOST_OFFERED = 20
_JOB_JSON = TypeAdapter(Job)


class Listing(NamedTuple):
    booking_id: UUID
    list_id: UUID
    row_key: UUID
    listed_at: datetime
    job: Job  # as the import left it, so that a later edit by a person can be told


class Import(NamedTuple):
    number: int
    id: UUID
    list_id: UUID
    file_name: str
    owner: str
    saved_by: str
    saved_at: datetime
    counts: dict[str, int]
    undone_by: str | None
    undone_at: datetime | None


def stored_bookings(connection: Connection, ids: Iterable[UUID]) -> dict[UUID, StoredBooking]:
    found = (bookings_by_id(connection, batch) for batch in batches(list(ids)))
    return {key: stored for some in found for key, stored in some.items()}


def stops_of_removed(connection: Connection, ids: Iterable[UUID]) -> dict[UUID, Rulings]:
    return {
        key: RULINGS_JSON.validate_json(rulings)
        for batch in batches(list(ids))
        for key, rulings in connection.execute(select(kept_stops).where(kept_stops.c.booking_id.in_(batch)))
    }


def listings_by(connection: Connection, column: Column[Any], values: Iterable[UUID]) -> dict[UUID, Listing]:
    """Under their bookings' ids."""
    return {
        booking_id: Listing(booking_id, list_id, row_key, listed_at, _JOB_JSON.validate_json(job))
        for batch in batches(list(values))
        for booking_id, list_id, row_key, listed_at, job in connection.execute(
            select(listings).where(column.in_(batch))
        )
    }


def replace_listings(connection: Connection, booking_ids: Collection[UUID], new: Sequence[Listing]) -> None:
    for batch in batches(list(booking_ids)):
        connection.execute(delete(listings).where(listings.c.booking_id.in_(batch)))
    if new:
        rows = [each._asdict() | {"job": _JOB_JSON.dump_json(each.job).decode()} for each in new]
        connection.execute(insert(listings), rows)


def imports_where(connection: Connection, *which: ColumnElement[bool], most: int) -> list[Import]:
    """Newest first."""
    rows = connection.execute(select(imports).where(*which).order_by(imports.c.number.desc()).limit(most))
    return [Import(**{**row, "counts": orjson.loads(row["counts"])}) for row in rows.mappings()]


def find_import(connection: Connection, import_id: UUID) -> Import | None:
    return next(iter(imports_where(connection, imports.c.id == import_id, most=1)), None)


def is_latest_edition() -> ColumnElement[bool]:
    standing = select(func.max(imports.c.number)).where(imports.c.undone_at.is_(None))
    return imports.c.number.in_(standing.group_by(imports.c.list_id).correlate(None))


def is_standing(connection: Connection, import_id: UUID) -> bool:
    """Neither undone, nor followed by another edition of its list."""
    return bool(imports_where(connection, is_latest_edition(), imports.c.id == import_id, most=1))


def recent_imports(connection: Connection, now: datetime) -> list[Import]:
    return imports_where(connection, imports.c.saved_at > now - UNDO_LIFE, most=_MOST_OFFERED)


def lists_to_offer(connection: Connection, owner: str, chosen: Import | None) -> list[Import]:
    """The latest edition of each, with the chosen one and the owner's own first."""
    is_own = imports.c.owner == owner
    offered = {chosen.list_id: chosen} if chosen else {}
    for whose in (is_own, ~is_own):
        offered |= {
            each.list_id: each
            for each in imports_where(connection, is_latest_edition(), whose, most=_MOST_OFFERED)
        }
    return list(offered.values())


def prune_imports(connection: Connection, now: datetime) -> None:
    is_recent = imports.c.saved_at > now - UNDO_LIFE
    sizes = select(imports.c.number, is_recent, func.count()).join(import_steps).group_by(imports.c.number)
    room = MOST_STEPS_KEPT
    for number, recent, steps in connection.execute(sizes.order_by(imports.c.number.desc())).all():
        room -= steps
        if room < 0 or not recent:
            connection.execute(delete(import_steps).where(import_steps.c.import_number == number))
    long_ago = now - _LISTED_AFTER_END
    is_current = select(bookings.c.id).where(
        bookings.c.id == listings.c.booking_id, bookings.c.end > long_ago
    )
    connection.execute(delete(listings).where(listings.c.listed_at < long_ago, ~is_current.exists()))
    connection.execute(
        delete(imports).where(~is_recent, imports.c.list_id.not_in(select(listings.c.list_id)))
    )
