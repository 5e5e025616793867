"""Checks an edit that is not saved yet, with all that is remembered of the stored booking."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from uuid import UUID

from sqlalchemy import Connection

from weatherwyze.bookings.queries import (
    StoredBooking,
    StoredOrder,
    bookings_by_id,
    fetch_bookings,
    orders_by_id,
    select_bookings,
)
from weatherwyze.bookings.tables import bookings
from weatherwyze.checking.booking_checks import BookingChecks, question_of
from weatherwyze.domain.booking import CLOSED, Booking, WorkOrder
from weatherwyze.domain.findings import AlertFinding, Breach
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.question import Question
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import Verdict
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.geo.sites import site_of_booking

MOST_BOOKINGS_COMPARED = 50
_UNSAVED = UUID(int=0)
_PLACED_BY = {
    "work_order": ("latitude",),
    "functional_location": ("location_latitude",),
    "service_account": ("account_latitude",),
    "postal_code": ("postal_code", "location_postal_code", "account_postal_code"),
}


async def preview(
    checks: BookingChecks,
    window: Span,
    booking_id: UUID | None,
    booking_changes: Mapping[str, Any],
    order_id: UUID | None,
    order_changes: Mapping[str, Any],
) -> Verdict:
    """Stores nothing. An id that is not stored counts as new, since Dynamics can be ahead of the sync."""
    deadline = Deadline()
    stored, stored_order = (
        await checks.database.read(_remembered, booking_id, order_id, window)
        if booking_id or order_id
        else (None, None)
    )
    old = stored_order.order if stored_order else WorkOrder(_UNSAVED)
    order = replace(old, **order_changes).succeeding(old)
    booking = stored.booking if stored and stored.booking.id == booking_id else Booking(_UNSAVED, *window)
    # A place that the caller did not give is only as current as the sync.
    confirmed, placed_by = None, _PLACED_BY.get(site_of_booking(booking, order).located_by, ())
    if stored_order and old.synced and not any(order_changes.get(field) for field in placed_by):
        confirmed = (stored and stored.booking.confirmed) or stored_order.modified
    booking = replace(booking, start=window.start, end=window.end, confirmed=confirmed, **booking_changes)
    question = question_of_edit(booking, order, checks.checker.policy, stored)
    return (
        await checks.checker.check(
            question, deadline, stored.stored_verdict.last_verdict() if stored else None
        )
    ).verdict


def question_of_edit(
    booking: Booking, order: WorkOrder, policy: Policy, stored: StoredBooking | None
) -> Question:
    """An edit ends an override, and leaves a person's Stop."""
    question = question_of(booking, order, policy, Rulings(stored.rulings.stops if stored else ()))
    # No crew can have overrun a time for which it was never booked.
    was_booked = stored is not None and (stored.booking.start, stored.booking.end) == question.window
    return question if was_booked else replace(question, may_overrun=False)


def _remembered(
    connection: Connection, booking_id: UUID | None, order_id: UUID | None, window: Span
) -> tuple[StoredBooking | None, StoredOrder | None]:
    named = bookings_by_id(connection, [booking_id]).get(booking_id) if booking_id else None
    if order_id is None:
        return named, named.stored_order if named else None
    order = orders_by_id(connection, [order_id]).get(order_id)
    return named or _nearest_booking(connection, order_id, window), order


def _nearest_booking(connection: Connection, order_id: UUID, window: Span) -> StoredBooking | None:
    """A booking rule is not told which booking is being moved, so the order's bookings speak for it."""
    query = (
        select_bookings()
        .where(bookings.c.work_order_id == order_id, bookings.c.checked_at.is_not(None))
        .order_by(bookings.c.checked_at.desc())
        .limit(MOST_BOOKINGS_COMPARED)
    )

    def nearness(stored: StoredBooking) -> tuple[bool, float]:
        last = stored.stored_verdict.last_verdict()
        found: list[Breach | AlertFinding] = [*last.breaches, *last.alerts] if last else []
        stopped = any(each.level == "stop" and each.hazard.overlaps(window) for each in found)
        stopped |= bool(stored.rulings.stops) and stored.booking.progress not in CLOSED
        return stopped, -abs((stored.booking.start - window.start).total_seconds())

    return max(fetch_bookings(connection, query), key=nearness, default=None)
