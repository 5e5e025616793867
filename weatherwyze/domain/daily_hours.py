"""The hours of each day in which a job is worked, on the site's clocks."""

import re
from datetime import UTC, date, datetime, time, tzinfo
from functools import lru_cache
from typing import NamedTuple

from weatherwyze.domain.question import BadQuestion
from weatherwyze.domain.spans import DAY, MINUTE, Span, merged

_CLOCK = r"([01]?[0-9]|2[0-3]|24(?=[:h]00))[:h]([0-5][0-9])"
_RANGE = re.compile(rf"{_CLOCK}[-–]{_CLOCK}")


class DailyHours(NamedTuple):
    """An end at or before the start is on the next day."""

    start: time
    end: time

    def __str__(self) -> str:
        return f"{self.start:%H:%M}-{'24:00' if self.end == time() else f'{self.end:%H:%M}'}"

    def at(self, zone: tzinfo) -> "Schedule":
        return Schedule(self, zone)


class Schedule(NamedTuple):
    hours: DailyHours
    zone: tzinfo

    def shifts(self, window: Span) -> list[Span]:
        """The parts of the window that are worked, in order."""
        first, last = (moment.astimezone(self.zone).toordinal() for moment in window)
        whole = (self._shift(date.fromordinal(day)) for day in range(first - 1, last + 1))
        return merged(part for shift in whole if (part := shift.within(window)))

    def includes(self, moment: datetime) -> bool:
        return any(shift.start <= moment for shift in self.shifts(Span(moment, moment + MINUTE)))

    def _shift(self, day: date) -> Span:
        start, end = self.hours
        # A time that a clock change skips or repeats has two readings. The crew may work to either.
        return Span(
            min(self._readings(day, start)), max(self._readings(day if end > start else day + DAY, end))
        )

    def _readings(self, day: date, clock: time) -> list[datetime]:
        return [datetime.combine(day, clock.replace(fold=fold), self.zone).astimezone(UTC) for fold in (0, 1)]


@lru_cache(maxsize=1000)
def daily_hours_of(text: str) -> DailyHours:
    found = _RANGE.fullmatch("".join(text.split()))
    if not found:
        raise BadQuestion(
            f'cannot read the daily hours {text[:40]!r}: write them as "07:00-18:00", '
            'or as "22:00-06:00" for a night shift'
        )
    start, end = ((int(found[group]), int(found[group + 1])) for group in (1, 3))
    if start == end or start[0] == 24:
        raise BadQuestion(
            f"the daily hours {text[:40]!r} need a start before 24:00 and a different end; "
            "leave them out for work around the clock"
        )
    if start < end and len(found[1]) == len(found[3]) == 1 and "h" not in text:
        raise BadQuestion(
            f"the daily hours {text[:40]!r} could be in the morning or the afternoon: "
            'write them on the 24-hour clock, as "01:00-05:00" or "13:00-17:00"'
        )
    return DailyHours(time(*start), time(end[0] % 24, end[1]))
