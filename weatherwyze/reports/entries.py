"""Reads history entries across all bookings, each with the time for which it was the last word."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, ScalarSelect, exists, func, select, union_all

from weatherwyze.bookings.heartbeat import lapses_until
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.db.database import Database
from weatherwyze.domain.booking import Progress
from weatherwyze.domain.question import HORIZON, LONGEST_WINDOW
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import WORST_FIRST, Status, Verdict
from weatherwyze.evidence.tables import history

MOST_ENTRIES = 50_000  # that one report opens; each takes a millisecond or two
_AT_ONCE = 200
_CUSTOMER = func.coalesce(work_orders.c.customer, work_orders.c.account_name)


class TooManyEntries(Exception):
    pass


class Said(BaseModel):
    """The part of a `Record` that reports need. Most of an entry is forecast values, which are skipped."""

    name: str | None
    crew: str | None
    progress: Progress
    summary: str
    verdict: Verdict
    booked: Span

    @classmethod
    def unpack(cls, packed: bytes) -> "Said":
        return cls.model_validate_json(zlib.decompress(packed))


class BookingNow(NamedTuple):
    progress: Progress
    start: datetime
    end: datetime
    modified: datetime
    work_order: str | None
    customer: str | None


class Entry(NamedTuple):
    id: int
    booking_id: UUID
    customer: str | None
    replaced: datetime | None  # the time of the booking's next entry
    said: Said
    booking: BookingNow | None  # None once it is deleted


def neighbour(column: str, *, later: bool) -> ScalarSelect[Any]:
    """That column of the same booking's next entry, or of its previous one."""
    other = history.alias()
    side, order = (
        (other.c.id > history.c.id, other.c.id) if later else (other.c.id < history.c.id, other.c.id.desc())
    )
    same = select(other.c[column]).where(other.c.booking_id == history.c.booking_id, side)
    return same.order_by(order).limit(1).correlate(history).scalar_subquery()


_REPLACED = neighbour("time", later=True)


def entries_standing(
    database: Database, period: Span, statuses: Collection[Status], *, or_in_a_lapse: bool = False
) -> Iterator[Entry]:
    """Those that may have stood in a worked hour of the period, booking by booking, oldest first.

    `or_in_a_lapse` adds those of any status that may have stood while the heartbeat had lapsed.
    They are read a few at a time, so that neither memory nor a connection is held for long.
    """
    with database.reading() as connection:
        ids = _ids_standing(connection, period, statuses, or_in_a_lapse)
    for first in range(0, len(ids), _AT_ONCE):
        with database.reading() as connection:
            some = entries_by_id(connection, ids[first : first + _AT_ONCE])
        yield from some


def _ids_standing(
    connection: Connection, period: Span, statuses: Collection[Status], or_in_a_lapse: bool
) -> list[int]:
    def stood_after(moment: datetime | ColumnElement[datetime]) -> ColumnElement[bool]:
        return _REPLACED.is_(None) | (moment < _REPLACED)

    wanted: ColumnElement[bool] = history.c.status.in_(statuses)
    if or_in_a_lapse:
        lapse = lapses_until(period.end).c
        in_a_lapse = exists().where(
            lapse.end > period.start,
            lapse.end > history.c.start,
            lapse.start < history.c.end,
            stood_after(lapse.start),
        )
        wanted = history.c.status.in_(WORST_FIRST) & (wanted | in_a_lapse)  # the index begins with the status
    begun = select(history.c.booking_id, history.c.id).where(history.c.time < period.end)
    labelled = begun.where(
        wanted,
        history.c.end > period.start,
        history.c.end <= period.end + LONGEST_WINDOW,  # only so that the index has an end
        history.c.start < period.end,
        history.c.time < history.c.end,
        stood_after(history.c.start),
        stood_after(period.start),
    )
    # An earlier release's entries have to be opened to learn their status and hours.
    at_another_time = exists().where(
        bookings.c.id == history.c.booking_id,
        bookings.c.modified <= period.start,
        (bookings.c.end <= period.start) | (bookings.c.start >= period.end),
    )
    unlabelled = begun.where(
        history.c.status.is_(None),
        history.c.time > period.start - HORIZON - LONGEST_WINDOW,
        stood_after(period.start),
        ~at_another_time,
    )
    found = connection.execute(union_all(labelled, unlabelled).limit(MOST_ENTRIES + 1)).all()
    if len(found) > MOST_ENTRIES:
        raise TooManyEntries
    return [entry_id for _, entry_id in sorted(found)]


def entries_by_id(connection: Connection, ids: Sequence[int]) -> list[Entry]:
    """In the order given. One that has been pruned meanwhile is left out."""
    own = (history.c.id, history.c.booking_id, history.c.customer, _REPLACED, history.c.packed)
    now = (*bookings.c["progress", "start", "end", "modified"], work_orders.c.name, _CUSTOMER)
    joined = history.outerjoin(bookings, bookings.c.id == history.c.booking_id).outerjoin(work_orders)
    rows = connection.execute(select(*own, *now).select_from(joined).where(history.c.id.in_(ids)))
    found = {
        key: Entry(
            key, booking_id, customer, replaced, Said.unpack(packed), BookingNow(*rest) if rest[0] else None
        )
        for key, booking_id, customer, replaced, packed, *rest in rows
    }
    return [found[key] for key in ids if key in found]
