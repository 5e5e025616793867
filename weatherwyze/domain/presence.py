"""Whether a booking's crew is out in the weather, which decides who is paged."""

from datetime import datetime
from typing import Literal

from weatherwyze.domain.booking import CLOSED, UNDER_WAY, Booking
from weatherwyze.domain.spans import DAY, HOUR

Presence = Literal["waiting", "out", "probably_finished", "finished"]

LEFT_OPEN_AFTER = DAY
# Many crews never report their status, so a job still "scheduled" counts for this long past its end.
# A whole day would miss fewer overruns, but would page every such crew at home all night.
UNREPORTED_OVERRUN = 4 * HOUR


def presence(booking: Booking, now: datetime) -> Presence:
    if booking.progress in CLOSED:
        return "finished"
    if booking.progress in UNDER_WAY:
        return "out" if now < booking.end + LEFT_OPEN_AFTER else "probably_finished"
    if now < booking.start:
        return "waiting"
    return "out" if now < booking.end + UNREPORTED_OVERRUN else "finished"


def is_out(booking: Booking, now: datetime) -> bool:
    return presence(booking, now) == "out"


def is_over(booking: Booking, now: datetime) -> bool:
    return presence(booking, now) in ("probably_finished", "finished")
