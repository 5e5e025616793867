"""Finds the bookings that are watched, a page at a time."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, Index, and_, func, literal, select, tuple_

from weatherwyze.bookings.queries import (
    StoredBooking,
    fetch_bookings,
    is_open,
    is_out,
    is_watched,
    select_bookings,
)
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.bookings.verdicts import shown_status
from weatherwyze.db.columns import Utc
from weatherwyze.domain.booking import UNDER_WAY, Progress
from weatherwyze.domain.verdict import Status
from weatherwyze.notifying.tables import announced

_UNCHECKED = bookings.c.status.is_(None)

# These spare the watch a scan of every booking ever closed.
Index(None, bookings.c.progress, bookings.c.start, bookings.c.id)
Index(None, work_orders.c.modified)
Index("ix_bookings_unchecked", bookings.c.modified, sqlite_where=_UNCHECKED, postgresql_where=_UNCHECKED)


class WatchedRow(NamedTuple):
    """As much of a booking as it takes to tell whether its verdict can be renewed."""

    id: UUID
    start: datetime
    progress: Progress
    confirmed: datetime | None
    question_version: int
    status: Status | None
    policy_digest: str | None
    checked_at: datetime | None
    review_at: datetime | None  # when the clock alone may call for a message


def _begun_by(moment: datetime) -> ColumnElement[bool]:
    """And not closed. Each half is one range of the index, so the week's other bookings are not read."""
    progress = bookings.c.progress
    return progress.in_(UNDER_WAY) | and_(progress == "scheduled", bookings.c.start <= moment)


def by_urgency(now: datetime) -> list[ColumnElement[bool]]:
    """Each watched booking meets one: crews that are out, jobs to come, and jobs that were left open."""
    to_come = and_(bookings.c.progress == "scheduled", bookings.c.start > now)
    groups = (_begun_by(now) & is_out(now), to_come, _begun_by(now) & ~is_out(now))
    return [group & is_watched(now) for group in groups]


def watched_page(
    connection: Connection, which: ColumnElement[bool], *, after: WatchedRow | None, size: int
) -> list[WatchedRow]:
    """Soonest first."""
    columns = (*(bookings.c[name] for name in WatchedRow._fields[:-1]), announced.c.review_at)
    query = select(*columns).select_from(bookings.outerjoin(announced)).where(which)
    order = (bookings.c.start, bookings.c.id)
    if after:
        last = (literal(after.start, Utc), literal(after.id, bookings.c.id.type))
        query = query.where(tuple_(*order) > tuple_(*last))
    return list(map(WatchedRow._make, connection.execute(query.order_by(*order).limit(size)).all()))


def starting_by(connection: Connection, soon: datetime, now: datetime) -> dict[UUID, int]:
    """The question version of each booking that is out, or starts by `soon`. The earliest is first."""
    near = is_out(now) | bookings.c.start.between(now, soon)
    query = select(bookings.c.id, bookings.c.question_version).where(_begun_by(soon), near, is_watched(now))
    return {key: version for key, version in connection.execute(query.order_by(bookings.c.start))}  # noqa: C416


def still_watched(connection: Connection, ids: Collection[UUID], now: datetime) -> list[StoredBooking]:
    query = select_bookings().where(bookings.c.id.in_(ids), is_watched(now))
    return fetch_bookings(connection, query.order_by(bookings.c.start))


def just_edited(connection: Connection, now: datetime, since: datetime, most: int) -> list[StoredBooking]:
    """Unchecked bookings: the `most` latest edited, and as many whose work orders were."""
    found: dict[UUID, StoredBooking] = {}
    for modified in (bookings.c.modified, work_orders.c.modified):  # a query each, so that each has an index
        query = select_bookings().where(_UNCHECKED, is_watched(now), modified >= since)
        newest = fetch_bookings(connection, query.order_by(modified.desc()).limit(most))
        found |= {stored.booking.id: stored for stored in newest}
    return list(found.values())


def count_by_status(connection: Connection, policy_digest: str, now: datetime) -> dict[str, int]:
    shown = (
        select(shown_status(policy_digest, now).label("status"))
        .where(is_open(now), is_watched(now))
        .subquery()
    )
    rows = connection.execute(select(shown.c.status, func.count()).group_by(shown.c.status))
    return {status: count for status, count in rows}  # noqa: C416 (a Result has keys, which misleads dict)
