"""Stretches of time, half-open and in UTC."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

Clock = Callable[[], datetime]

MINUTE = timedelta(minutes=1)
HOUR = timedelta(hours=1)
DAY = timedelta(days=1)


def system_clock() -> datetime:
    return datetime.now(UTC)


class Span(NamedTuple):
    start: datetime
    end: datetime

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def within(self, other: "Span") -> "Span | None":
        """The part of this span that lies in `other`, if any."""
        start, end = max(self.start, other.start), min(self.end, other.end)
        return Span(start, end) if start < end else None

    def whole_hours(self) -> "Span":
        """The clock hours that this span touches."""
        start, last = (moment.replace(minute=0, second=0, microsecond=0) for moment in self)
        return Span(start, last if last == self.end else last + HOUR)

    def without(self, holes: Sequence["Span"]) -> list["Span"]:
        """What is left of this span outside `holes`, which are sorted by start."""
        left, (start, end) = [], self
        for hole in holes:
            if hole.start >= end:
                break
            if hole.end > start:
                if hole.start > start:
                    left.append(Span(start, hole.start))
                start = hole.end
        if start < end:
            left.append(self if start is self.start else Span(start, end))
        return left


def merged(spans: Iterable[Span]) -> list[Span]:
    """The same time as sorted spans that neither touch nor overlap."""
    ordered = sorted(spans)
    if len(ordered) < 2:
        return ordered
    runs, (run_start, run_end) = [], ordered[0]
    for start, end in ordered:
        if start > run_end:
            runs.append(Span(run_start, run_end))
            run_start = start
        if end > run_end:
            run_end = end
    runs.append(Span(run_start, run_end))
    return runs
