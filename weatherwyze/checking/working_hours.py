"""When crews work, on the site's clocks."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo
from typing import Literal, get_args

from weatherwyze.domain.daily_hours import DailyHours
from weatherwyze.domain.limits import ALOFT_FROM
from weatherwyze.domain.question import BadQuestion, Question
from weatherwyze.domain.spans import DAY, Span, merged

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
_USUAL_DAY = DailyHours(time(7), time(18))


@dataclass(frozen=True)
class WorkingHours:
    """A day that ends at or before its start runs overnight, and counts as the weekday of its start."""

    day_start: time | None = None  # None: as the job's daily hours, or else the usual day
    day_end: time | None = None
    days: tuple[Weekday, ...] = WEEKDAYS[:5]
    daylight: bool | None = None  # None: for work aloft, unless its hours were chosen or run overnight

    def keeps_to_daylight(self, question: Question) -> bool:
        if self.daylight is not None:
            return self.daylight
        work, job = question.work, question.schedule and question.schedule.hours
        is_aloft = work.height >= ALOFT_FROM or any(kind.exposure == "aloft" for kind in work.kinds or [work])
        is_chosen = self.day_start is not None or self.day_end is not None
        return is_aloft and not is_chosen and not (job and job.end <= job.start)

    def day_for(self, job: DailyHours | None) -> DailyHours:
        start, end = job or _USUAL_DAY
        return DailyHours(self.day_start or start, self.day_end or end)

    def shifts(self, during: Span, zone: tzinfo, job: DailyHours | None = None) -> list[Span]:
        """Whole shifts, from the day before `during` to its last day. Shifts that touch are one."""
        first, last = (moment.astimezone(zone).toordinal() for moment in during)
        days = map(date.fromordinal, range(first - 1, last + 1))
        hours = self.day_for(job)
        shifts = (_shift(hours, day, zone) for day in days if WEEKDAYS[day.weekday()] in self.days)
        return merged(shift for shift in shifts if shift.start < shift.end)


def _shift(hours: DailyHours, day: date, zone: tzinfo) -> Span:
    last_day = day if hours.end > hours.start else day + DAY
    # A time that a clock change skips or repeats has two readings; the shorter shift suits both.
    return Span(max(_readings(day, hours.start, zone)), min(_readings(last_day, hours.end, zone)))


def _readings(day: date, clock: time, zone: tzinfo) -> list[datetime]:
    return [datetime.combine(day, clock.replace(fold=fold), zone).astimezone(UTC) for fold in (0, 1)]


def read_days(text: str) -> tuple[Weekday, ...]:
    """As in "mon-fri", "sun-thu" or "mon,wed,sat"."""
    days: list[Weekday] = []
    for part in text.lower().split(","):
        ends = [name.strip() for name in part.split("-", 1)]
        if not set(ends) <= set(WEEKDAYS):
            raise BadQuestion(f'cannot read the days {text!r}: write them as "mon-fri" or "mon,wed,sat"')
        first, last = (WEEKDAYS.index(name) for name in (ends[0], ends[-1]))
        days += (WEEKDAYS[(first + ahead) % 7] for ahead in range((last - first) % 7 + 1))
    return tuple(days)


def read_clock(text: str) -> time:
    """As in "07:00" or "7:30"."""
    match = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", text.strip())
    if match is None:
        raise BadQuestion(f'cannot read the time of day {text!r}: write it from "00:00" to "23:59"')
    return time(int(match[1]), int(match[2]))
