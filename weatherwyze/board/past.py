"""Finds the bookings that have left the board: finished, cancelled or removed."""

import zlib
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple
from uuid import UUID

from pydantic import BaseModel
from sqlalchemy import Connection, exists, func, select

from weatherwyze.bookings.descriptions import searchable
from weatherwyze.bookings.queries import StoredBooking, fetch_bookings, is_open, select_bookings
from weatherwyze.bookings.tables import bookings
from weatherwyze.domain.question import Site
from weatherwyze.domain.spans import Span
from weatherwyze.evidence.tables import history
from weatherwyze.geo.sites import site_of_booking
from weatherwyze.geo.towns import town_near

PAGE_SIZE = 50
# Names are matched here, since neither database drops accents and a history entry is packed.
MOST_SEARCHED = 3000

Fate = Literal["completed", "cancelled", "ended", "removed"]


class PastBooking(NamedTuple):
    id: UUID
    fate: Fate
    name: str | None
    details: list[str]
    window: Span
    site: Site


class Search(NamedTuple):
    words: str
    starts_before: datetime | None
    skip: int  # how many earlier pages have looked at

    @property
    def most(self) -> int:
        return MOST_SEARCHED if self.words.strip() else PAGE_SIZE


class PastPage(NamedTuple):
    found: list[PastBooking]
    next_skip: int | None  # None when nothing older is left


def closed_bookings(connection: Connection, search: Search, now: datetime) -> PastPage:
    """The latest start first."""
    query = select_bookings().where(~is_open(now)).order_by(bookings.c.start.desc(), bookings.c.id.desc())
    if search.starts_before:
        query = query.where(bookings.c.start < search.starts_before)
    rows = fetch_bookings(connection, query.offset(search.skip).limit(search.most + 1))
    return _page(map(_closed, rows), search)


def removed_bookings(connection: Connection, search: Search) -> PastPage:
    """Each as its last history entry has it, the newest entry first."""
    later = history.alias()
    query = select(history.c.packed).where(
        ~exists().where(bookings.c.id == history.c.booking_id),
        ~exists().where(later.c.booking_id == history.c.booking_id, later.c.id > history.c.id),
    )
    if search.starts_before:
        query = query.where(func.coalesce(history.c.start, history.c.time) < search.starts_before)
    rows = connection.scalars(query.order_by(history.c.id.desc()).offset(search.skip).limit(search.most + 1))
    return _page(map(_removed, rows.all()), search)


def _closed(stored: StoredBooking) -> PastBooking:
    booking, order = stored.booking, stored.order
    fate: Fate = booking.progress if booking.progress in ("completed", "cancelled") else "ended"
    name = booking.name or (order.name if order else None)
    site = site_of_booking(booking, order)
    of_order = (order.address1, order.city or town_near(site), order.name) if order else ()
    details = [text for text in (booking.crew, *of_order) if text and text != name]
    window = Span(booking.start, booking.end)
    return PastBooking(booking.id, fate, name, details, window, site)


class _Whereabouts(BaseModel):
    site: Site


class _Heading(BaseModel):
    """The part of a history entry that names its booking. The rest is skipped."""

    booking_id: UUID
    name: str | None
    crew: str | None
    booked: Span
    verdict: _Whereabouts


def _removed(packed: bytes) -> PastBooking:
    last = _Heading.model_validate_json(zlib.decompress(packed))
    details = [text for text in (last.crew, town_near(last.verdict.site)) if text]
    return PastBooking(last.booking_id, "removed", last.name, details, last.booked, last.verdict.site)


def _page(candidates: Iterable[PastBooking], search: Search) -> PastPage:
    words = searchable(search.words).split()
    found: list[PastBooking] = []
    for seen, past in enumerate(candidates):
        if len(found) == PAGE_SIZE or seen == search.most:
            return PastPage(found, search.skip + seen)
        text = searchable(" ".join([past.name or "", *past.details]))
        if all(word in text for word in words):
            found.append(past)
    return PastPage(found, None)
