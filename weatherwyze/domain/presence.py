"""Whether a booking's crew is out in the weather, which decides who is paged."""

from datetime import datetime, tzinfo
from typing import Literal

from weatherwyze.domain.booking import CLOSED, UNDER_WAY, Booking
from weatherwyze.domain.daily_hours import daily_hours_of
from weatherwyze.domain.question import UNREPORTED_OVERRUN
from weatherwyze.domain.spans import DAY, MINUTE
from weatherwyze.domain.verdict import Verdict

Presence = Literal["waiting", "out", "probably_finished", "finished"]

LEFT_OPEN_AFTER = DAY
STOP_LEAD = 15 * MINUTE  # a Stop that is this near applies now: a crew needs time to come down


def presence(booking: Booking, now: datetime) -> Presence:
    if booking.progress in CLOSED:
        return "finished"
    if booking.progress in UNDER_WAY:
        return "out" if now < booking.end + LEFT_OPEN_AFTER else "probably_finished"
    if now < booking.start:
        return "waiting"
    # Many crews never report their status, so a job still "scheduled" counts for some hours past its end.
    # A whole day would miss fewer overruns, but would page every such crew at home all night.
    return "out" if now < booking.end + UNREPORTED_OVERRUN else "finished"


def is_out(booking: Booking, now: datetime, zone: tzinfo | None = None) -> bool:
    """Given the site's `zone`, a crew that has not reported is at home outside the job's daily hours."""
    if zone and booking.daily_hours and booking.progress == "scheduled" and now < booking.end:
        return booking.start <= now and daily_hours_of(booking.daily_hours).at(zone).includes(now)
    return presence(booking, now) == "out"


def is_over(booking: Booking, now: datetime) -> bool:
    return presence(booking, now) in ("probably_finished", "finished")


def stops_work_now(verdict: Verdict, now: datetime) -> bool:
    """A verdict is a Stop for hours that are still to come, too."""
    spans = [
        each.span for found in (verdict.breaches, verdict.alerts) for each in found if each.level == "stop"
    ]
    return bool(verdict.rulings.stops) or any(span.start <= now + STOP_LEAD for span in spans)
