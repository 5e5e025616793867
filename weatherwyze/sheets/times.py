"""Reads dates and times as people write them, and never guesses.

dateutil is not used: it fills in missing parts, and swaps day and month to make a date fit.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from typing import Literal
from zoneinfo import ZoneInfo

from weatherwyze.domain.question import YEARS
from weatherwyze.geo import time_zones
from weatherwyze.sheets import messages
from weatherwyze.sheets.messages import CellProblem
from weatherwyze.text.folding import fold

DateOrder = Literal["dmy", "mdy"]

_MONTH_NAMES = (
    "january jan janvier janv",
    "february feb fevrier fevr fev",
    "march mar mars",
    "april apr avril avr",
    "may mai",
    "june jun juin",
    "july jul juillet juil juill",
    "august aug aout",
    "september sep sept septembre",
    "october oct octobre",
    "november nov novembre",
    "december dec decembre",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, start=1) for name in names.split()}
_LONGEST_TEXT = 80
_EXCEL_EPOCH = date(1899, 12, 30)

_WEEKDAY = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun|lun|mar(?=di|\.? \d+ [a-z]{3})|mer|jeu|ven|sam|dim)[a-z]*\.?,? )?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_MONTH_NAME = r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DATES = [
    re.compile(_WEEKDAY + pattern, re.ASCII)
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_YEAR}",
        rf"{_DAY}[-/ ]?{_MONTH_NAME},?[-/ ]?{_YEAR}",
        rf"{_MONTH_NAME}[-/ ]{_DAY},?[-/ ]{_YEAR}",
    )
]
_CLOCK = (
    r"(?P<hour>\d\d?)"
    r"(?:(?::| ?h ?)(?P<minute>\d\d)(?: ?min)?(?::(?P<second>\d\d)(?:[.,]\d+)?)?| ?h|(?= ?[ap]))"
    r"(?: ?(?P<half>[ap])\.? ?m\.?)?"
    r" ?(?P<zone>z|utc|gmt)?"
    r" ?(?:(?P<sign>[-+])(?P<offset_hours>1[0-4]|0?\d)(?::?(?P<offset_minutes>[0-5]\d))?)?"
)
_CLOCK_ALONE = re.compile(_CLOCK, re.ASCII)
_DATE_AND_CLOCK = re.compile(rf"(?P<date>.+?\d)(?:t|,? (?:at |a )?){_CLOCK}", re.ASCII)
_SERIAL = re.compile(r"(?P<days>[3-7]\d{4})(?:[.,](?P<fraction>\d+))?", re.ASCII)  # 1982 to 2119


@dataclass(frozen=True, slots=True)
class WrittenTime:
    """A time as it was written. `days` has one entry per order in which its date can be read."""

    days: dict[DateOrder, date]
    clock: time | None
    needs_order: bool = False  # day and month are both figures, and come before the year
    ends_the_day: bool = False  # 24:00, whose `clock` is 00:00


def is_clock_alone(text: str) -> bool:
    return len(text) <= _LONGEST_TEXT and _CLOCK_ALONE.fullmatch(fold(text)) is not None


def clock_alone(text: str) -> time | None:
    """A time of day with no date and no zone."""
    with suppress(ValueError):
        if is_clock_alone(text) and (parts := _CLOCK_ALONE.fullmatch(fold(text))):
            return None if (clock := _clock(parts)).tzinfo else clock
    return None


def has_clock(text: str) -> bool:
    written = parse(text)
    return written.clock is not None if written else is_clock_alone(text)


@lru_cache(maxsize=4096)
def parse(text: str) -> WrittenTime | None:
    if len(text) <= _LONGEST_TEXT:
        with suppress(ValueError):
            return _parse(fold(text).lstrip("'"))
    return None


def _parse(text: str) -> WrittenTime:
    if serial := _SERIAL.fullmatch(text):
        seconds = round(float(f"0.{serial['fraction'] or 0}") * 86_400)
        moment = datetime.combine(_EXCEL_EPOCH, time.min) + timedelta(int(serial["days"]), seconds)
        return WrittenTime({"dmy": moment.date()}, moment.time() if serial["fraction"] else None)
    if parts := _DATE_AND_CLOCK.fullmatch(text):
        if parts["hour"] != "24" or parts["half"]:
            return _with_date(parts["date"], _clock(parts))
        midnight = _clock({**parts.groupdict(), "hour": "0"})
        if midnight.minute or midnight.second:
            raise ValueError(text)
        return replace(_with_date(parts["date"], midnight), ends_the_day=True)
    return _with_date(text, None)


def _with_date(text: str, clock: time | None) -> WrittenTime:
    parts = next((match.groupdict() for pattern in _DATES if (match := pattern.fullmatch(text))), None)
    if parts is None:
        raise ValueError(text)
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    if year not in YEARS:
        raise ValueError(text)
    if "month" in parts:
        month = _MONTHS.get(parts["month"]) or int(parts["month"])
        return WrittenTime({"dmy": date(year, month, int(parts["day"]))}, clock)
    first, second = int(parts["first"]), int(parts["second"])
    days: dict[DateOrder, date] = {}
    with suppress(ValueError):
        days["dmy"] = date(year, second, first)
    with suppress(ValueError):
        days["mdy"] = date(year, first, second)
    if not days:
        raise ValueError(text)
    return WrittenTime(days, clock, needs_order=first != second)


def _clock(parts: re.Match[str] | dict[str, str]) -> time:
    hour = int(parts["hour"])
    if parts["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    zone = UTC if parts["zone"] else None
    if parts["sign"]:
        offset = timedelta(hours=int(parts["offset_hours"]), minutes=int(parts["offset_minutes"] or 0))
        zone = timezone(-offset if parts["sign"] == "-" else offset)
    return time(hour, int(parts["minute"] or 0), int(parts["second"] or 0), tzinfo=zone)


class Calendar:
    """Settles day against month for one file, from the user's choice and the file's own dates."""

    def __init__(self, chosen: DateOrder | None) -> None:
        self._chosen = chosen
        self._proving_rows: dict[DateOrder, int] = {}
        self._date_cells_are_sound = False

    def learn(self, number: int, written: WrittenTime, *, is_date_cell: bool) -> None:
        if written.needs_order and len(written.days) == 1:
            self._proving_rows.setdefault(next(iter(written.days)), number)
        elif is_date_cell and any(day.day > 12 for day in written.days.values()):
            self._date_cells_are_sound = True

    def day(self, written: WrittenTime, *, is_date_cell: bool) -> date:
        # An Excel set to the other order converts the dates that it can, wrongly, and leaves the rest.
        doubted = is_date_cell and self._proving_rows and not self._date_cells_are_sound
        if doubted and any(day.day != day.month for day in written.days.values()):
            raise CellProblem(messages.SWAPPED_DATE, row=min(self._proving_rows.values()))
        if written.needs_order and self._chosen:
            # The choice could simply win, but a file that disproves it would then be misread in silence.
            for order, row in self._proving_rows.items():
                if order != self._chosen and order in written.days:
                    raise CellProblem(messages.CONTRADICTED_DATE_ORDER, row=row)
            return written.days[self._chosen]
        if not written.needs_order or len(written.days) == 1:
            return next(iter(written.days.values()))
        match list(self._proving_rows):
            case [order]:
                return written.days[order]
            case []:
                raise CellProblem(messages.AMBIGUOUS_DATE)
        rows = self._proving_rows
        raise CellProblem(messages.MIXED_DATE_ORDERS, dmy=rows["dmy"], mdy=rows["mdy"])


def zone_named(text: str) -> ZoneInfo | None:
    name = fold(text).replace(" ", "_")
    # "EST" is left out: it never moves to summer time, whatever its writer meant.
    if "/" in name or name == "utc":
        with suppress(ValueError):
            return time_zones.zone_named(name)
    return None


def in_zone(wall: datetime, zone: ZoneInfo) -> datetime:
    """The one instant at which clocks in the zone show this time."""
    first, second = wall.replace(tzinfo=zone), wall.replace(tzinfo=zone, fold=1)
    if first.utcoffset() == second.utcoffset():
        return first
    if first.timestamp() > second.timestamp():
        raise CellProblem(messages.SKIPPED_TIME, zone=zone)
    raise CellProblem(
        messages.REPEATED_TIME,
        zone=zone,
        first=first.isoformat(" ", "minutes"),
        second=second.isoformat(" ", "minutes"),
    )
