"""When a crew is left alone about one booking: it is asleep, or busy with another."""

from collections.abc import Collection, Iterable
from datetime import datetime, time, tzinfo
from typing import NamedTuple

from sqlalchemy import Connection, or_, select

from weatherwyze.answering.calls import Call
from weatherwyze.answering.steps import Step
from weatherwyze.bookings.queries import is_out
from weatherwyze.bookings.tables import bookings
from weatherwyze.domain.booking import UNDER_WAY, Booking
from weatherwyze.domain.question import UNREPORTED_OVERRUN
from weatherwyze.domain.spans import DAY, HOUR, MINUTE

_NIGHT_FROM, _NIGHT_UNTIL = time(21), time(5)  # at the site
_AWAKE_BEFORE_A_JOB = 2 * HOUR


class Whereabouts(NamedTuple):
    at_work: Collection[str]  # the crews that are on a job which has not ended, or say that they are
    stopped: Collection[str]  # those that are out on a job which is a Stop

    def has_moved_on(self, booking: Booking, now: datetime) -> bool:
        """The crew never reported on this job, it has ended, and they are on another."""
        return booking.progress == "scheduled" and booking.end <= now and booking.crew in self.at_work


def whereabouts(connection: Connection, crews: Iterable[str | None], now: datetime) -> Whereabouts:
    if not (names := set(filter(None, crews))):
        return Whereabouts((), ())
    is_working = or_(bookings.c.end > now, bookings.c.progress.in_(UNDER_WAY))
    query = select(bookings.c.crew, bookings.c.status, is_working).where(
        bookings.c.crew.in_(names), is_out(now)
    )
    rows = connection.execute(query).all()
    return Whereabouts(
        {crew for crew, _, working in rows if working}, {crew for crew, status, _ in rows if status == "stop"}
    )


def awaits_release(step: Step, call: Call | None, now: datetime) -> bool:
    """A crew that was lately out under a Stop is waiting for our word, whatever the hour."""
    if not (call and call.begun and step.what == "release"):
        return False
    return now < (call.has_heard.left or now) + UNREPORTED_OVERRUN


def quiet_until(
    booking: Booking, crews: Whereabouts, zone: tzinfo, now: datetime, *, is_awake: bool = False
) -> datetime | None:
    """For a booking whose crew is not out on it. None when a message about it may go now."""
    if now < booking.start and booking.crew in crews.stopped:
        return now + 5 * MINUTE  # "Do not work from 2 pm" must not follow "Shelter now"
    local = now.astimezone(zone)
    if is_awake or _NIGHT_UNTIL <= local.time() < _NIGHT_FROM:
        return None
    morning = datetime.combine(local.date() + DAY * (local.time() >= _NIGHT_FROM), _NIGHT_UNTIL, zone)
    until = min(morning, booking.start - _AWAKE_BEFORE_A_JOB) if now < booking.start else morning
    return until if now < until else None
