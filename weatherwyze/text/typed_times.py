"""Times as people type them, read in the site's zone."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from weatherwyze.domain.question import YEARS, BadQuestion

_CLOCK = re.compile(
    r"(?:(?P<day>today|tomorrow|\d{4}-\d\d-\d\d)[ t]+)?"
    r"(?P<hour>\d{1,2})(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?| ?h ?(?P<french_minute>\d\d)?|(?= ?[ap]m))"
    r" ?(?P<half>[ap]m)?"
)


def read_time(text: str, zone: tzinfo, now: datetime, on: date | None = None) -> datetime:
    """A time with no date falls on `on`, or else today at the site."""
    tidy = " ".join(text.lower().split())
    if tidy == "now":
        return now
    try:
        if match := _CLOCK.fullmatch(tidy):
            today = now.astimezone(zone).date()
            moment = datetime.combine(_day(match["day"], today, on or today), _time_of_day(match))
        else:
            moment = datetime.fromisoformat(tidy.upper())
            if ":" not in tidy:
                raise ValueError("no time of day")
    except ValueError:
        examples = '"14:00", "tomorrow 8am", "2027-01-05 08:00" or "2027-01-05T08:00-05:00"'
        raise BadQuestion(f"cannot read the time {text!r}: write it as {examples}") from None
    if moment.year not in YEARS:
        raise BadQuestion(f"{text!r} is not in the years {YEARS[0]} to {YEARS[-1]}")
    return moment.astimezone(UTC) if moment.tzinfo else in_zone(moment, zone)


def in_zone(wall: datetime, zone: tzinfo) -> datetime:
    """Refuses a time that a clock change skips or repeats."""
    first, second = (wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if first != second:
        what = "happens twice" if first < second else "does not exist"
        raise BadQuestion(f"{wall:%Y-%m-%d %H:%M} {what} in {zone}, as the clocks change; add a UTC offset")
    return first


def _day(word: str | None, today: date, default: date) -> date:
    if word is None:
        return default
    return {"today": today, "tomorrow": today + timedelta(days=1)}.get(word) or date.fromisoformat(word)


def _time_of_day(match: re.Match[str]) -> time:
    hour = int(match["hour"])
    if match["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("no such hour")
        hour = hour % 12 + (12 if match["half"] == "pm" else 0)
    return time(hour, int(match["minute"] or match["french_minute"] or 0), int(match["second"] or 0))
