"""Which of a tenant's tiles may be behind their verdicts, most urgent first."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import reduce
from operator import add
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    Connection,
    Index,
    Text,
    and_,
    case,
    cast,
    false,
    func,
    or_,
    select,
    update,
)

from weatherwyze.answering.calls import IS_UNANSWERED
from weatherwyze.answering.tables import calls
from weatherwyze.bookings.queries import is_open
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.bookings.verdicts import VERDICT_COLUMNS, StoredVerdict, is_shown
from weatherwyze.dataverse.synced import tenant_rows
from weatherwyze.domain.booking import UNDER_WAY
from weatherwyze.domain.question import BOOKING_LIFE
from weatherwyze.domain.spans import DAY, HOUR, MINUTE

# A tile's status for a Go or a Caution that the heartbeat vouches for, and for one that it does not.
# The plain names are the plug-in's: those carry an expiry of their own, which no heartbeat may stretch.
LIVE = {"go": "live_go", "caution": "live_caution"}
OUTLOOKS = {"go": "outlook", "caution": "outlook_caution"}

_IMMINENT = DAY
# When the verdict has changed and its status has not, a tile is left alone for this long after a write.
_REWORD_IMMINENT, _REWORD_OTHERS = 5 * MINUTE, 6 * HOUR
# How long a tile waits for its booking to be checked again. A crew's progress concerns one booking, which
# is withdrawn before the heartbeat would end every Go. A policy concerns them all, and the heartbeat ends
# those sooner than writes could.
_AFTER_PROGRESS, _AFTER_POLICY = timedelta(seconds=10), 2 * MINUTE

_TILE = func.coalesce(tenant_rows.c.tile_status, "")
_IS_OUTLOOK = _TILE.in_(OUTLOOKS.values())
IS_LIVE = _TILE.in_(LIVE.values())
_SENDS_A_CREW = _TILE.in_([*LIVE, *LIVE.values()])
_EDITION = func.coalesce(bookings.c.version, 0) + func.coalesce(work_orders.c.version, 0)
_OTHER_EDITION = tenant_rows.c.written_edition.is_distinct_from(_EDITION)
# All that a verdict was asked about, but for the crew's progress and its own position, which gives no Go.
_ASKED = (*bookings.c["start", "end", "daily_hours", "policy_digest"], work_orders.c.version)
_JOB = reduce(add, (func.coalesce(cast(column, Text), "") + "|" for column in _ASKED))
_IS_RULED = tenant_rows.c.ruled_until.is_not(None)
_STOPPED = bookings.c.status == "stop"
_UNANSWERED = and_(
    _STOPPED, bookings.c.id.in_(select(calls.c.booking_id).where(IS_UNANSWERED, calls.c.eased.is_(None)))
)
TILES = tenant_rows.outerjoin(bookings, bookings.c.id == tenant_rows.c.id).outerjoin(work_orders)

Index("ix_bookings_stopped", bookings.c.shown_until, sqlite_where=_STOPPED, postgresql_where=_STOPPED)


class Written(NamedTuple):
    """What a tile shows, and what that was written from."""

    tile_status: str | None
    tile_text: str | None
    written_edition: int | None
    written_job: str | None
    written_unanswered: bool | None
    written_verdict: str | None


class DueTile(NamedTuple):
    """Read in one statement, so the etag is that of the row which the verdict was made for."""

    id: UUID
    etag: str
    edition: int  # changes with every edit of the booking or its work order
    job: str
    wanted: str | None  # the tile's status; None when no verdict can be shown
    is_open: bool
    unanswered: bool
    written: Written
    stored_verdict: StoredVerdict


def is_sound(policy_digest: str, now: datetime) -> ColumnElement[bool]:
    """A live tile that says what the service says now. Never NULL."""
    same_status = case(LIVE, value=bookings.c.status) == _TILE
    sound = and_(same_status, ~_OTHER_EDITION, is_shown(policy_digest, now), is_open(now))
    return func.coalesce(sound, false())


def due_tiles(
    connection: Connection,
    policy_digest: str,
    now: datetime,
    most: int,
    *,
    heartbeat: bool,
    beats_until: datetime | None,
    policy_since: datetime,
) -> list[DueTile]:
    """`beats_until` is the latest expiry that the tenant may be showing; None until it is known."""
    status = bookings.c.status
    live = case(LIVE, value=status, else_=status)
    # Under an expiry later than its own, a new Go would outlive itself if the service died.
    covered = bookings.c.shown_until >= beats_until if beats_until else false()
    wanted = case(
        (~and_(is_shown(policy_digest, now), is_open(now)), None),
        (or_(live == _TILE, covered) if heartbeat else false(), live),
        else_=case(OUTLOOKS, value=status, else_=status),
    )
    urgency = case(
        (and_(wanted == "stop", or_(_TILE != "stop", _IS_RULED)), 0),
        (and_(_SENDS_A_CREW, or_(_TILE.is_distinct_from(wanted), _OTHER_EDITION)), 1),
        (_is_imminent(now), 2),
        else_=3,
    )
    # In an outage no Go is left, so the heartbeat has stopped and every live tile reads as expired. Far
    # ones then stay as they are, or each outage would cost the tenant two updates of every booking.
    sound = select(tenant_rows.c.id).select_from(TILES).where(is_sound(policy_digest, now)).limit(1)
    in_outage = heartbeat and connection.scalar(sound) is None
    claims_nothing = or_(_IS_OUTLOOK, IS_LIVE) if in_outage else _IS_OUTLOOK
    unchecked = func.coalesce(wanted, "unknown") == "unknown"
    far = func.coalesce(and_(is_open(now), ~_is_imminent(now)), false())
    query = (
        select(
            *(tenant_rows.c.id, tenant_rows.c.etag, _EDITION, _JOB, wanted, is_open(now), _UNANSWERED),
            *(tenant_rows.c[name] for name in Written._fields),
            *VERDICT_COLUMNS,
        )
        .select_from(TILES)
        .where(
            tenant_rows.c.etag.is_not(None),
            or_(tenant_rows.c.retry_at.is_(None), tenant_rows.c.retry_at <= now),
            case((wanted.is_(None), _misleads(now)), else_=_may_be_behind(wanted, now)),
            ~_awaits_its_check(policy_digest, policy_since, now),
            ~and_(claims_nothing, unchecked, far, ~_OTHER_EDITION),
        )
        .order_by(urgency, bookings.c.start, tenant_rows.c.id)
        .limit(most)
    )
    split = len(Written._fields)
    return [
        DueTile(
            key,
            etag,
            edition,
            job,
            to_show,
            bool(still_open),
            bool(unanswered),
            Written(*rest[:split]),
            StoredVerdict(*rest[split:]),
        )
        for key, etag, edition, job, to_show, still_open, unanswered, *rest in connection.execute(query)
    ]


def _is_imminent(now: datetime) -> ColumnElement[bool]:
    return and_(is_open(now), or_(bookings.c.start < now + _IMMINENT, bookings.c.progress.in_(UNDER_WAY)))


def _awaits_its_check(policy_digest: str, policy_since: datetime, now: datetime) -> ColumnElement[bool]:
    """Its window and place are as they were, so Not checked would most likely be undone by the next write.

    Withdrawing it at once would be stricter by some seconds, and would cost two updates each time.
    """
    status = bookings.c.status
    has_progressed = and_(
        status.is_(None),
        bookings.c.modified > now - _AFTER_PROGRESS,
        bookings.c.confirmed > now - BOOKING_LIFE,
    )
    has_a_new_policy = and_(
        bookings.c.policy_digest != policy_digest,
        or_(case(LIVE, value=status) == _TILE, case(OUTLOOKS, value=status) == _TILE),
        bookings.c.shown_until > now,
    )
    awaits = and_(
        or_(has_progressed, has_a_new_policy) if now < policy_since + _AFTER_POLICY else has_progressed,
        is_open(now),
        bookings.c.rulings.is_(None),
        ~_IS_RULED,
        tenant_rows.c.written_edition.is_not(None),
        tenant_rows.c.written_job == _JOB,
    )
    return func.coalesce(awaits, false())


def _misleads(now: datetime) -> ColumnElement[bool]:
    """With no verdict to show. A Stop or a far outlook is dated, and stays until its booking is edited."""
    return or_(
        _SENDS_A_CREW,
        tenant_rows.c.ruled_until <= now,
        # The plug-in's Stop has no edition, and stays.
        and_(_TILE == "stop", tenant_rows.c.written_edition != _EDITION),
        and_(_IS_OUTLOOK, or_(_OTHER_EDITION, _is_imminent(now))),
    )


def _may_be_behind(wanted: ColumnElement[str], now: datetime) -> ColumnElement[bool]:
    """A summary also changes with the clock. `tile_writes.is_news` tells that from a changed verdict."""
    written = tenant_rows.c
    soon = and_(_is_imminent(now), written.written_at <= now - _REWORD_IMMINENT)
    # A ruling changes only the words, and they say whether a crew may work, so they cannot wait.
    ruled = or_(_IS_RULED, bookings.c.rulings.is_not(None))
    return or_(
        wanted != _TILE,
        _OTHER_EDITION,
        written.written_job != _JOB,
        written.written_unanswered.is_distinct_from(_UNANSWERED),
        written.ruled_until <= now,
        and_(
            written.written_summary.is_distinct_from(bookings.c.summary),
            or_(written.written_at <= now - _REWORD_OTHERS, soon, ruled),
        ),
    )


def record_changed(connection: Connection, ids: Sequence[UUID], now: datetime) -> None:
    """The tenant's row was edited or deleted since it was read."""
    connection.execute(
        update(tenant_rows).where(tenant_rows.c.id.in_(ids)).values(etag=None, prompted_at=now)
    )


def postpone(connection: Connection, ids: Sequence[UUID], until: datetime) -> None:
    connection.execute(update(tenant_rows).where(tenant_rows.c.id.in_(ids)).values(retry_at=until))
