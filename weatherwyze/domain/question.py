"""What is being asked: a site, a window and a kind of work, under one policy."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from math import asin, cos, radians, sin, sqrt
from typing import TYPE_CHECKING, Literal, NamedTuple

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.limits import Limit, Work
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import DAY, HOUR, MINUTE, Span

if TYPE_CHECKING:
    from weatherwyze.domain.daily_hours import Schedule

Country = Literal["US", "CA", ""]
LocatedBy = Literal[
    "coordinates", "work_order", "functional_location", "service_account", "postal_code", "booking", "nothing"
]

LONGEST_WINDOW = 14 * DAY
YEARS = range(1970, 2200)
SHORTEST_DAY = 23 * HOUR  # when the clocks go forward
HORIZON = 168 * HOUR
OUTLOOK_AFTER = 72 * HOUR
OVERRUN = HOUR
UNREPORTED_OVERRUN = 4 * HOUR  # after its end, a crew that has reported nothing may still be there
BOOKING_LIFE = 10 * MINUTE  # how long a synced booking is trusted after it was last confirmed
POSTAL_CODE_REACH_KM = 10.0
EARTH_RADIUS_KM = 6371.0


class BadQuestion(ValueError):
    """The question cannot be asked. The message names the cause."""


class Position(NamedTuple):
    latitude: float
    longitude: float

    def km_to(self, other: "Position") -> float:
        north, east = radians(other.latitude - self.latitude), radians(other.longitude - self.longitude)
        chord = sin(north / 2) ** 2 + (
            cos(radians(self.latitude)) * cos(radians(other.latitude)) * sin(east / 2) ** 2
        )
        return 2 * EARTH_RADIUS_KM * asin(min(1.0, sqrt(chord)))


class Site(NamedTuple):
    position: Position | None
    country: Country
    time_zone: str
    located_by: LocatedBy
    postal_code: str = ""
    doubt: Cause | None = None  # a doubtful site can stop work and never clear it
    # Where its postal code lies, when that is far from its coordinates. Both places are then judged.
    second_place: "Site | None" = None

    @property
    def reach_km(self) -> float:
        """How near an alert's polygon must come to count."""
        return POSTAL_CODE_REACH_KM if self.located_by == "postal_code" else 0.0


def window_of(start: datetime, end: datetime) -> Span:
    if start.utcoffset() is None or end.utcoffset() is None:
        raise BadQuestion("start and end need a UTC offset, as in 2027-01-05T08:00-05:00")
    if start.year not in YEARS or end.year not in YEARS:
        raise BadQuestion(f"start and end must lie in the years {YEARS[0]} to {YEARS[-1]}")
    window = Span(start.astimezone(UTC), end.astimezone(UTC))
    if window.end <= window.start:
        raise BadQuestion("end must be after start")
    if window.end - window.start > LONGEST_WINDOW:
        raise BadQuestion(f"the window is longer than {LONGEST_WINDOW.days} days")
    return window


@dataclass(frozen=True, slots=True)
class Question:
    site: Site
    window: Span
    work: Work
    policy: Policy
    under_way: bool = False  # the crew is travelling or on site
    confirmed: datetime | None = None  # when Dynamics last confirmed a synced booking
    rulings: Rulings = Rulings()
    schedule: "Schedule | None" = None  # None: every hour is worked
    may_overrun: bool = False  # nobody has said that the crew has left, or arrived

    def __post_init__(self) -> None:
        # Daily hours excuse the nights of a long job. They outlast a move, so a job that has become an
        # evening's call-out would otherwise be judged only up to 18:00.
        if self.schedule and self.window.end - self.window.start < SHORTEST_DAY:
            shifts = self.schedule.shifts(self.window)
            if len(shifts) == 1 and shifts != [self.window]:
                object.__setattr__(self, "schedule", None)

    @property
    def limits(self) -> tuple[Limit, ...]:
        return self.work.limits_in(self.site.country)

    @property
    def fingerprint(self) -> str:
        position, country, _, located_by, postal_code, doubt, second_place = self.site
        text = (
            f"{self.window.start.timestamp()}|{self.window.end.timestamp()}|{self.under_way}|"
            f"{position and tuple(position)}|{located_by}|{postal_code}|{doubt}|"
            f"{second_place}|{self.schedule and self.schedule.hours}|{self.work.digest_in(country)}"
        )
        return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()

    def to_come(self, now: datetime) -> Span | None:
        """The part of the window that is judged. None when it is wholly past."""
        start, end = self.window
        if self.under_way:
            # A crew that left early is out in today's weather, whatever the booking says.
            return Span(now, max(end, now + OVERRUN))
        return Span(max(start, now), end) if self._work_ends > now else None

    def shifts(self, window: Span) -> list[Span] | None:
        """The worked parts of `window`. None when every hour counts, as it does for a crew that is out."""
        return self.schedule.shifts(window) if self.schedule and not self.under_way else None

    def overrun(self, now: datetime) -> Span | None:
        """The coming hour, for a job that is past its end with a crew that may still be there."""
        is_late = self.may_overrun and self._work_ends <= now < self.window.end + UNREPORTED_OVERRUN
        return Span(now, now + OVERRUN) if is_late and not self.under_way else None

    @property
    def _work_ends(self) -> datetime:
        """With its last shift: a job that is booked to midnight is not stopped by that evening's wind."""
        start, end = self.window
        shifts = self.shifts(Span(max(start, end - 2 * DAY), end))
        return shifts[-1].end if shifts else end
