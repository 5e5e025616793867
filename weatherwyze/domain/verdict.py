"""The verdict. `standing` says how it ages."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from weatherwyze.domain.findings import AlertFinding, Breach, Gap
from weatherwyze.domain.forecast import Origin
from weatherwyze.domain.hazards import Hazards
from weatherwyze.domain.policy import Phrase
from weatherwyze.domain.question import Site
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import HOUR, Span

Status = Literal["stop", "unknown", "caution", "go"]

WORST_FIRST: tuple[Status, ...] = ("stop", "unknown", "caution", "go")


class Contribution(NamedTuple):
    """The hours of the window that one forecast spoke for."""

    origin: Origin
    span: Span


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

    def hours(self) -> list[tuple[Span, Status]]:
        """The status of each clock hour of the window, by the same precedence as the whole."""
        marks: list[tuple[Span, str]] = [
            *((self.window if b.before_window else b.span, b.level) for b in self.breaches),
            # A job moved to the hour after freezing rain is no Go.
            *((Span(b.span.start, b.span.end + b.lookback), "caution") for b in self.breaches),
            *((alert.span, alert.level) for alert in self.alerts),
            *((gap.span, "unknown") for gap in self.gaps if gap.blocking),
            *((self.window, "stop") for _ in self.rulings.stops),
        ]
        strip, start = [], self.window.start
        while start < self.window.end:
            hour = Span(start, min(start.replace(minute=0, second=0, microsecond=0) + HOUR, self.window.end))
            present = {mark for span, mark in marks if span.overlaps(hour)} | {"go"}
            strip.append((hour, next(status for status in WORST_FIRST if status in present)))
            start = hour.end
        return strip
