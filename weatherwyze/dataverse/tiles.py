"""Which of a tenant's tiles are due to be written, most urgent first."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    Connection,
    Index,
    and_,
    case,
    func,
    or_,
    select,
    true,
    union_all,
    update,
)

from weatherwyze.bookings.queries import is_open
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.bookings.verdicts import VERDICT_COLUMNS, StoredVerdict, is_shown
from weatherwyze.dataverse.synced import tenant_rows, update_rows
from weatherwyze.domain.booking import UNDER_WAY
from weatherwyze.domain.spans import DAY, HOUR, MINUTE

# A tile's status for a Go or a Caution that will not be renewed.
OUTLOOKS = {"go": "outlook", "caution": "outlook_caution"}
SLICE = 2500

_SENDS_A_CREW = tuple(OUTLOOKS)
_LIVE_WITHIN = DAY
_RENEW_BEFORE = 3 * MINUTE
# When only the wording has changed, a tile is left alone for this long after a write.
_REWORD_LIVE, _REWORD_OTHERS = 5 * MINUTE, 6 * HOUR
_UNDONE_WAIT = MINUTE

_TILE = func.coalesce(tenant_rows.c.tile_status, "")
_IS_OUTLOOK = _TILE.in_(OUTLOOKS.values())
_EDITION = func.coalesce(bookings.c.version, 0) + func.coalesce(work_orders.c.version, 0)
_IS_RULED = tenant_rows.c.ruled_until.is_not(None)
_STOPPED = bookings.c.status == "stop"

Index("ix_bookings_stopped", bookings.c.shown_until, sqlite_where=_STOPPED, postgresql_where=_STOPPED)


class DueTile(NamedTuple):
    """Read in one statement, so the etag is that of the row which the verdict was made for."""

    id: UUID
    etag: str
    edition: int  # changes with every edit of the booking or its work order
    wanted: str | None  # the tile's status; None when no verdict can be shown
    is_open: bool
    stored_verdict: StoredVerdict


class Due(NamedTuple):
    tiles: list[DueTile]
    after: UUID | None  # for the next call


class Tile(NamedTuple):
    status: str
    text: str
    valid_until: datetime | None
    ruled_until: datetime | None = None


def due_tiles(
    connection: Connection, policy_digest: str, now: datetime, live_tiles: int, most: int, after: UUID | None
) -> Due:
    """Looks at every Stop and every tile that sends a crew or is live or ruled, and at SLICE of the rest."""
    key = tenant_rows.c.id
    later = key > after if after else true()
    last = connection.scalar(select(key).where(later).order_by(key).offset(SLICE - 1).limit(1))
    live = key.in_(_nearest_to_starting(connection, now, live_tiles))
    looked_at = union_all(
        select(key).where(later, key <= last if last else true()),
        select(key).where(live),
        select(key).where(or_(tenant_rows.c.tile_status.in_(_SENDS_A_CREW), _IS_RULED)),
        select(bookings.c.id).where(_STOPPED, bookings.c.shown_until > now),
    )
    wanted = case(
        (~and_(is_shown(policy_digest, now), is_open(now)), None),
        (live, bookings.c.status),
        else_=case(OUTLOOKS, value=bookings.c.status, else_=bookings.c.status),
    )
    urgency = case(
        (and_(wanted == "stop", or_(_TILE != "stop", _IS_RULED)), 0),
        (and_(_TILE.in_(_SENDS_A_CREW), _TILE.is_distinct_from(wanted)), 1),
        (live, 2),
        else_=3,
    )
    query = (
        select(tenant_rows.c.id, tenant_rows.c.etag, _EDITION, wanted, is_open(now), *VERDICT_COLUMNS)
        .select_from(
            tenant_rows.outerjoin(bookings, bookings.c.id == tenant_rows.c.id).outerjoin(work_orders)
        )
        .where(
            key.in_(looked_at),
            tenant_rows.c.etag.is_not(None),
            or_(tenant_rows.c.retry_at.is_(None), tenant_rows.c.retry_at <= now),
            case((wanted.is_(None), _misleads(now)), else_=_is_behind(wanted, live, now)),
        )
        .order_by(urgency, bookings.c.start, tenant_rows.c.id)
        .limit(most)
    )
    rows = connection.execute(query)
    due = [DueTile(row[0], row[1], row[2], row[3], bool(row[4]), StoredVerdict(*row[5:])) for row in rows]
    return Due(due, after if len(due) == most else last)


def _nearest_to_starting(connection: Connection, now: datetime, most: int) -> list[UUID]:
    """On either side of now: by earliest start, jobs long begun would crowd out those about to leave."""
    start = bookings.c.start
    synced = select(start, bookings.c.id).where(bookings.c.confirmed.is_not(None), is_open(now))
    coming = synced.where(start >= now, start < now + _LIVE_WITHIN).order_by(start, bookings.c.id).limit(most)
    # Naming the open states lets an index pass over the closed past.
    begun = synced.where(bookings.c.progress.in_(("scheduled", *UNDER_WAY)), start < now)
    rows = [*connection.execute(coming), *connection.execute(begun)]
    return [row.id for row in sorted(rows, key=lambda row: (abs(row.start - now), row.id))[:most]]


def _is_imminent(now: datetime) -> ColumnElement[bool]:
    return and_(is_open(now), or_(bookings.c.start < now + _LIVE_WITHIN, bookings.c.progress.in_(UNDER_WAY)))


def _misleads(now: datetime) -> ColumnElement[bool]:
    """With no verdict to show. A Stop or a far outlook is dated, and stays until its booking is edited."""
    written = tenant_rows.c.written_edition
    return or_(
        _TILE.in_(_SENDS_A_CREW),
        tenant_rows.c.ruled_until <= now,
        and_(_TILE == "stop", written != _EDITION),  # the plug-in's Stop has no edition, and stays
        and_(_IS_OUTLOOK, or_(written.is_distinct_from(_EDITION), _is_imminent(now))),
    )


def _is_behind(wanted: ColumnElement[str], live: ColumnElement[bool], now: datetime) -> ColumnElement[bool]:
    written, verdict = tenant_rows.c, bookings.c
    other_edition = written.written_edition.is_distinct_from(_EDITION)
    expiring = and_(written.written_until < now + _RENEW_BEFORE, verdict.shown_until > written.written_until)
    # A Go's next renewal brings its new words.
    soon = and_(live, _TILE != "go", written.written_at <= now - _REWORD_LIVE)
    # A ruling changes only the words, and they say whether a crew may work, so they cannot wait.
    ruled = or_(_IS_RULED, verdict.rulings.is_not(None))
    reworded = and_(
        written.written_summary != verdict.summary,
        or_(written.written_at <= now - _REWORD_OTHERS, soon, ruled),
    )
    # An outlook claims nothing of the present, so an outage need not cost two writes for each of them.
    # But a crew that is about to leave must be seen to be unchecked.
    outlook_stands = and_(_IS_OUTLOOK, wanted == "unknown", ~_is_imminent(now), ~other_edition)
    return and_(
        ~outlook_stands,
        or_(
            wanted != _TILE,
            written.written_status != verdict.status,
            written.written_status.is_(None),
            other_edition,
            expiring,
            verdict.shown_until < written.written_until,
            reworded,
            written.ruled_until <= now,
        ),
    )


def record_written(connection: Connection, written: Sequence[tuple[DueTile, Tile]], now: datetime) -> None:
    """Each must be read back before it is written again.

    Taking the new etag from the write's reply would save that read, but the etag could already
    belong to somebody's next edit, on which a renewed Go would then land.
    """
    rows = [
        {
            "key": due.id,
            "etag": None,
            "prompted_at": now,
            "retry_at": now + _UNDONE_WAIT,
            "tile_status": tile.status,
            "tile_text": tile.text,
            "written_edition": due.edition,
            "written_status": due.stored_verdict.status if due.wanted else None,
            "written_summary": due.stored_verdict.summary,
            "written_until": tile.valid_until,
            "written_at": now,
            "ruled_until": tile.ruled_until,
        }
        for due, tile in written
    ]
    update_rows(connection, rows)


def record_changed(connection: Connection, ids: Sequence[UUID], now: datetime) -> None:
    """The tenant's row was edited or deleted since it was read."""
    connection.execute(
        update(tenant_rows).where(tenant_rows.c.id.in_(ids)).values(etag=None, prompted_at=now)
    )


def postpone(connection: Connection, ids: Sequence[UUID], until: datetime) -> None:
    connection.execute(update(tenant_rows).where(tenant_rows.c.id.in_(ids)).values(retry_at=until))
