"""Where in the coming week's working hours a job could go, whatever the weather."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from weatherwyze.checking.working_hours import WorkingHours
from weatherwyze.domain.daily_hours import Schedule
from weatherwyze.domain.question import HORIZON
from weatherwyze.domain.spans import DAY, Span


class Opening(NamedTuple):
    span: Span
    length: timedelta  # of the job

    def first_window(self, earliest: datetime, latest_end: datetime) -> Span | None:
        start = max(earliest, self.span.start)
        fits = start + self.length <= min(self.span.end, latest_end)
        return Span(start, start + self.length) if fits else None


def openings_for(
    job: Span, schedule: Schedule | None, hours: WorkingHours, zone: tzinfo, now: datetime
) -> list[Opening]:
    """Soonest first. Empty when the job fits in no working hours."""
    length, week = job.end - job.start, Span(now, now + HORIZON)
    if schedule is None:
        shifts = hours.shifts(week, zone)
    elif schedule.shifts(job) in ([job], []):
        shifts = [
            part for shift in hours.shifts(week, zone, schedule.hours) for part in schedule.shifts(shift)
        ]
    else:
        return _on_other_days(job, schedule, hours, week)
    return [Opening(shift, length) for shift in shifts if shift.end - shift.start >= length]


def _on_other_days(job: Span, schedule: Schedule, hours: WorkingHours, week: Span) -> list[Opening]:
    """A job that takes in hours off keeps its clock times, so that it keeps as many hours of work."""
    zone = schedule.zone
    start, end = (moment.astimezone(zone) for moment in job)
    to_today = week.start.astimezone(zone).date() - start.date()
    moves = (to_today + ahead * DAY for ahead in range(HORIZON.days + 1))
    windows = [Span((start + move).astimezone(UTC), (end + move).astimezone(UTC)) for move in moves]
    working = hours.shifts(Span(week.start, windows[-1].end), zone, schedule.hours)
    return [
        Opening(window, window.end - window.start)
        for window in windows
        if not any(list(shift.without(working)) for shift in schedule.shifts(window))
    ]
