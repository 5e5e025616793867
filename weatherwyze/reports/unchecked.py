"""The booked hours of a shift that were not checked, by cause."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import exists, select

from weatherwyze.bookings.heartbeat import lapses_in, lapses_until
from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.bookings.tables import bookings
from weatherwyze.db.batches import batches
from weatherwyze.db.database import Database
from weatherwyze.domain.booking import CLOSED
from weatherwyze.domain.daily_hours import daily_hours_of
from weatherwyze.domain.spans import Span
from weatherwyze.geo.sites import site_of_booking
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.reports.entries import entries_standing
from weatherwyze.reports.hours import LAPSE, Why, length, shared_out, stood, unchecked_hours, without
from weatherwyze.reports.tally import Tally


class Unchecked(NamedTuple):
    total: Tally
    by_cause: list[tuple[Why, Tally]]  # the longest first


def read_unchecked(database: Database, shift: Span) -> Unchecked:
    """An hour with several causes goes to a lapse, or else to the first that its verdict gives."""
    with database.reading() as connection:
        lapses = lapses_in(connection, shift)
    # A job that was booked or moved during a lapse has no entry for those hours.
    without_entry = dict(_booked_in_lapses(database, shift, lapses)) if lapses else {}
    by_job = defaultdict[UUID, list[tuple[Why, timedelta]]](list)
    for entry in entries_standing(database, shift, ["unknown", "stop"], or_in_a_lapse=bool(lapses)):
        job = entry.booking_id
        by_job[job] += shared_out(unchecked_hours(entry, shift, lapses)).items()
        if job in without_entry:
            without_entry[job] = without(without_entry[job], stood(entry, shift))
    for job, spans in without_entry.items():
        by_job[job].append((LAPSE, length(spans)))

    total, by_cause = Tally(), defaultdict[Why, Tally](Tally)
    for job, shares in by_job.items():
        for cause, share in shares:
            if share:
                total.add(job, share)
                by_cause[cause].add(job, share)
    return Unchecked(total, sorted(by_cause.items(), key=lambda item: -item[1].time))


def _booked_in_lapses(
    database: Database, shift: Span, lapses: list[Span]
) -> Iterator[tuple[UUID, list[Span]]]:
    """By the bookings as they are now."""
    lapse = lapses_until(shift.end).c
    in_a_lapse = exists().where(
        lapse.end > shift.start, lapse.end > bookings.c.start, lapse.start < bookings.c.end
    )
    with database.reading() as connection:
        ids = connection.scalars(select(bookings.c.id).where(bookings.c.end > shift.start, in_a_lapse)).all()
    for batch in batches(ids):
        with database.reading() as connection:
            found = bookings_by_id(connection, batch)
        for job, stored in found.items():
            yield job, [part for hours in _worked(stored) for each in lapses if (part := each.within(hours))]


def _worked(stored: StoredBooking) -> list[Span]:
    booking = stored.booking
    end = min(booking.end, stored.modified) if booking.progress in CLOSED else booking.end
    if not booking.daily_hours:
        return [Span(booking.start, end)]
    zone = zone_named(site_of_booking(booking, stored.order).time_zone)
    return daily_hours_of(booking.daily_hours).at(zone).shifts(Span(booking.start, end))
