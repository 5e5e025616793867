"""Finds the bookings that are watched, a page at a time."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection, Index, func, literal, select, tuple_

from weatherwyze.bookings.queries import StoredBooking, fetch_bookings, is_watched, select_bookings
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
    checked_at: datetime | None
    review_at: datetime | None  # when the clock alone may call for a message


def watched_page(
    connection: Connection, now: datetime, *, under_way: bool, after: WatchedRow | None, size: int
) -> list[WatchedRow]:
    """Soonest first, of the crews that are under way or of those that are not."""
    progress = bookings.c.progress.in_(UNDER_WAY) if under_way else bookings.c.progress == "scheduled"
    columns = (*(bookings.c[name] for name in WatchedRow._fields[:-1]), announced.c.review_at)
    query = select(*columns).select_from(bookings.outerjoin(announced)).where(progress, is_watched(now))
    order = (bookings.c.start, bookings.c.id)
    if after:
        last = (literal(after.start, Utc), literal(after.id, bookings.c.id.type))
        query = query.where(tuple_(*order) > tuple_(*last))
    return [WatchedRow(*row) for row in connection.execute(query.order_by(*order).limit(size))]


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
    shown = select(shown_status(policy_digest, now).label("status")).where(is_watched(now)).subquery()
    rows = connection.execute(select(shown.c.status, func.count()).group_by(shown.c.status))
    return {status: count for status, count in rows}  # noqa: C416 (a Result has keys, which misleads dict)
