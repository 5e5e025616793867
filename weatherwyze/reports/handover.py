"""What one shift must tell the next."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection, select

from weatherwyze.answering.answers import Unanswered, unanswered
from weatherwyze.bookings.acts import acts_since
from weatherwyze.bookings.queries import (
    StoredBooking,
    bookings_by_id,
    fetch_bookings,
    is_open,
    select_bookings,
)
from weatherwyze.bookings.tables import bookings
from weatherwyze.db.database import Database
from weatherwyze.domain.acts import Act, Kind
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import DAY, Span
from weatherwyze.domain.verdict import WORST_FIRST, Status
from weatherwyze.evidence.tables import history
from weatherwyze.reports.entries import entries_by_id, neighbour
from weatherwyze.reports.unchecked import Unchecked, read_unchecked

MOST_DECISIONS = 100
_DECISIONS: tuple[Kind, ...] = ("stopped", "stop_lifted", "overridden", "override_lapsed", "manually_checked")


class Change(NamedTuple):
    statuses: list[Status]  # in order, from the one before the shift if there was one
    entry_id: int  # of the last change


class Handover(NamedTuple):
    unanswered: list[Unanswered]
    in_force: list[tuple[StoredBooking, Rulings]]
    decisions: list[tuple[StoredBooking | None, Act]]  # the newest first
    changes: list[Change]
    unchecked: Unchecked


def read_handover(database: Database, shift: Span, policy_digest: str) -> Handover:
    """The shift ends now. It blocks."""
    unchecked = read_unchecked(database, shift)
    with database.reading() as connection:
        acts = acts_since(connection, shift.start, _DECISIONS, MOST_DECISIONS)
        jobs = bookings_by_id(connection, {booking_id for booking_id, _ in acts})
        return Handover(
            unanswered(connection, shift.end),
            _in_force(connection, shift.end, policy_digest),
            [(jobs.get(booking_id), act) for booking_id, act in acts],
            _changes(connection, shift),
            unchecked,
        )


def _changes(connection: Connection, shift: Span) -> list[Change]:
    """Of jobs in the shift or the day after it. The worst outcome comes first, and then the latest."""
    query = select(
        history.c.booking_id,
        history.c.id,
        history.c.status,
        neighbour("id", later=False),
        neighbour("status", later=False),
    ).where(
        history.c.time >= shift.start,
        # Later jobs change with every forecast, and a job that has ended turns Not checked by itself.
        history.c.start < shift.end + DAY,
        history.c.time < history.c.end,
    )
    by_booking: dict[UUID, Change] = {}
    for booking_id, entry_id, status, earlier_id, earlier in connection.execute(
        query.order_by(history.c.id)
    ).all():
        if earlier_id and not earlier:  # written by an earlier release
            earlier = next((e.said.verdict.status for e in entries_by_id(connection, [earlier_id])), None)
        is_uneventful_start = earlier is None and status in ("go", "caution")
        if status != earlier and not is_uneventful_start:
            so_far = by_booking[booking_id].statuses if booking_id in by_booking else []
            statuses = [each for each, _ in groupby(filter(None, [*so_far, earlier, status]))]
            by_booking[booking_id] = Change(statuses, entry_id)
    return sorted(
        by_booking.values(), key=lambda c: (_worst(c.statuses[-1:]), _worst(c.statuses), -c.entry_id)
    )


def _worst(statuses: Sequence[Status]) -> int:
    return min(map(WORST_FIRST.index, statuses))


def _in_force(
    connection: Connection, now: datetime, policy_digest: str
) -> list[tuple[StoredBooking, Rulings]]:
    """Of open bookings, the soonest first."""
    ruled = select_bookings().where(bookings.c.rulings.is_not(None), is_open(now)).order_by(bookings.c.start)
    found = []
    for stored in fetch_bookings(connection, ruled):
        # Only the verdict knows whether an override or a manual check has lapsed.
        held = stored.stored_verdict
        verdict = held.last_verdict() if held.is_shown(policy_digest, now) else None
        rulings = (verdict.rulings.at(now) if verdict else Rulings())._replace(stops=stored.rulings.stops)
        if any(rulings):
            found.append((stored, rulings))
    return found
