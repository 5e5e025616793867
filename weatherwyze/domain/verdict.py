"""The verdict. `standing` says how it ages."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from itertools import pairwise
from typing import Literal, NamedTuple

from weatherwyze.domain.findings import AlertFinding, Breach, Gap
from weatherwyze.domain.forecast import Origin
from weatherwyze.domain.hazards import Hazards
from weatherwyze.domain.question import Site
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import DAY, HOUR, Span
from weatherwyze.domain.words import Phrase

Status = Literal["stop", "unknown", "caution", "go"]

WORST_FIRST: tuple[Status, ...] = ("stop", "unknown", "caution", "go")


class Contribution(NamedTuple):
    """The hours of the window that one forecast spoke for."""

    origin: Origin
    span: Span


class Day(NamedTuple):
    """One day or shift of a longer job, with what was found for it."""

    span: Span
    status: Status
    breaches: tuple[Breach, ...]
    alerts: tuple[AlertFinding, ...]
    gaps: tuple[Gap, ...]


@dataclass(frozen=True, slots=True)
class Verdict:
    """Built by `judge` alone. It holds no sentences, so language and units cannot change it."""

    status: Status
    fingerprint: str
    site: Site
    work: str
    work_label: Phrase
    window: Span  # the part that was judged, or the whole when it is past
    checked_at: datetime
    valid_until: datetime
    alerts_confirmed: datetime | None  # the age of the alert list that it rests on
    breaches: tuple[Breach, ...]
    alerts: tuple[AlertFinding, ...]
    gaps: tuple[Gap, ...]
    sources: tuple[Contribution, ...]
    outlook: bool
    thunder_judged: bool
    invented: bool
    kinds: tuple[str, ...] = ()  # the names of its work, when the booking gives several
    hazards: tuple[Hazards, ...] = ()  # see `standing`
    rulings: Rulings = Rulings()  # those in force
    shifts: tuple[Span, ...] = ()  # the worked parts of the window; empty when every hour counts
    off_hours: tuple[Breach, ...] = ()  # between shifts, what the site must be secured against
    none_detected_km: float = 0.0  # the satellite was read, and saw no flash this near

    def hours(self, zone: tzinfo = UTC) -> list[tuple[Span, Status]]:
        """The status of each hour worked on the clock of `zone`, by the same precedence as the whole."""
        marks: list[tuple[Span, str]] = [
            *((self._shift_after(b) if b.before_window else b.span, b.level) for b in self.breaches),
            # A job moved to the hour after freezing rain is no Go.
            *((Span(b.span.start, b.span.end + b.lookback), "caution") for b in self.breaches),
            *((alert.span, alert.level) for alert in self.alerts),
            *((gap.span, "unknown") for gap in self.gaps if gap.blocking),
            *((self.window, "stop") for _ in self.rulings.stops),
        ]
        strip = []
        for start, end in self._worked():
            while start < end:
                past_the_hour = timedelta(minutes=start.astimezone(zone).minute)  # not UTC's, in Newfoundland
                hour = Span(start, min(start.replace(second=0, microsecond=0) - past_the_hour + HOUR, end))
                strip.append((hour, _worst({mark for span, mark in marks if span.overlaps(hour)})))
                start = hour.end
        return strip

    def days(self, zone: tzinfo) -> list[Day]:
        """Each shift, or without daily hours each of the site's days. Empty when there is only one."""
        spans = self.shifts or _calendar_days(self.window, zone)
        return [self._day(span) for span in spans] if len(spans) > 1 else []

    def _day(self, day: Span) -> Day:
        def lingers(breach: Breach) -> bool:
            if breach.before_window and self._shift_after(breach).start == day.start:
                return True
            return not self.shifts and breach.span.end <= day.start < breach.span.end + breach.lookback

        breaches = [b for b in self.breaches if not b.before_window and b.span.overlaps(day)]
        breaches += [b._replace(level="caution", before_window=True) for b in self.breaches if lingers(b)]
        alerts = tuple(a._replace(span=part) for a in self.alerts if (part := a.span.within(day)))
        gaps = tuple(gap._replace(span=part) for gap in self.gaps if (part := gap.span.within(day)))
        marks = {
            *(breach.level for breach in breaches),
            *(alert.level for alert in alerts),
            *("unknown" for gap in gaps if gap.blocking),
            *("stop" for _ in self.rulings.stops),
        }
        return Day(day, _worst(marks), tuple(breaches), alerts, gaps)

    def _worked(self) -> list[Span]:
        return [part for shift in self.shifts or [self.window] if (part := shift.within(self.window))]

    def _shift_after(self, breach: Breach) -> Span:
        return next((shift for shift in self.shifts if shift.start >= breach.span.end), self.window)


def _worst(marks: set[str]) -> Status:
    return next((status for status in WORST_FIRST if status in marks), "go")


def _calendar_days(window: Span, zone: tzinfo) -> list[Span]:
    first, last = window.start.astimezone(zone).date(), window.end.astimezone(zone).date()
    if first == last:
        return [window]
    dates = (first + ahead * DAY for ahead in range((last - first).days + 2))
    midnights = [datetime.combine(date, time(), zone).astimezone(UTC) for date in dates]
    return [part for day in pairwise(midnights) if (part := Span(*day).within(window))]
