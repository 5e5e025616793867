"""What an alert says only in its English text: a gust, a thunderstorm, or when it ends."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone

from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import DAY, HOUR
from weatherwyze.domain.units import convert
from weatherwyze.feeds.fields import possible

LONGEST_TEXT = 20_000  # several times any real hazard's text; the rest is shown and not searched
# A weekday further off than this is more likely the one just past.
MOST_DAYS_AHEAD = 4

_UNITS = {"mph": "mph", "km/h": "km/h", "kt": "knots", "kts": "knots", "knots": "knots"}
_SPEED = re.compile(rf"\b(\d{{1,3}}) ?({'|'.join(_UNITS)})\b")
_GUSTS = re.compile(r"\bgust(?:s|ing)?\b|\bwinds in excess of\b")
_GUSTS_AFTER = re.compile(r" (?:wind )?gusts\b")
_NOT_WIND = re.compile(r"\b(?:moving|movement)\b")
_HIGH_GROUND = re.compile(
    r"\b(?:on|over|along|across|at|near|above|in|for) (?:the |all |some )?"
    r"(?:exposed |high\w* |mountain |\w+ (?=crest))?"
    r"(?:ridge(?:s|tops?|lines?| tops?| lines?)|crests?|summits?|peaks)\b"
    r"|\bridge ?tops?\b|\b(?:exposed|higher) (?:terrain|elevations)\b"
)
_PAST = re.compile(r"\b(?:were|was) (?:reported|recorded|observed|measured)\b.*\b(?:yesterday|last night)\b")
# "Between 40 and 50 mph" is one range. "55 mph in the valleys and 70 mph on ridges" is two gusts.
_CLAUSE_END = re.compile(r"[,;]|\band\b(?! \d)|(?<=[a-z])(?<!mph)(?<!km/h) and (?=\d)")
_THUNDER = re.compile(r"thunderstorm|thundershower|lightning")
_IN_PASSING = re.compile(
    r"\b(?:possib\w+|potential\w*|may|could|chance|risk|if|no|not|(?:in|with|under) (?:any )?thunder\w+)\b"
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY = "|".join((*_WEEKDAYS, "tomorrow", "tonight"))
_UNTIL = re.compile(
    r"\b(?:until|through|to) "
    r"(?:(?P<hour>1[0-2]|0?[1-9]):?(?P<minute>[0-5]\d)? ?(?P<half>[ap])m|(?P<word>noon|midnight))"
    rf"(?: (?P<zone>ak|[aecmph])(?P<season>[sd])t)? (?P<day>{_DAY}|today|this)\b(?P<night> night)?"
)
_STANDARD_OFFSETS = {"a": -4, "e": -5, "c": -6, "m": -7, "p": -8, "ak": -9, "h": -10}


def _plain(text: str) -> str:
    return " ".join(text[:LONGEST_TEXT].lower().split())


def _sentences(text: str) -> Iterator[str]:
    for paragraph in text[:LONGEST_TEXT].split("\n\n"):
        yield from re.split(r"\.(?!\d)", _plain(paragraph))


def highest_speed(text: str) -> float | None:
    """In km/h."""
    speeds = (convert(int(number), _UNITS[unit], "km/h") for number, unit in _SPEED.findall(_plain(text)))
    return max((speed for speed in speeds if possible(speed, Measure.WIND_GUST)), default=None)


def stated_gust(text: str) -> float | None:
    """The highest, in km/h."""
    phrases = []
    for sentence in _sentences(text):
        for clause in _CLAUSE_END.split(sentence):
            if "gust" not in clause and "excess" not in clause:  # most clauses, and the patterns are slow
                continue
            # A gust on the ridges says nothing of the valley. A site up there has it in its own forecast.
            if _HIGH_GROUND.search(clause) or _PAST.search(clause):
                continue
            if said := _GUSTS.search(clause):
                phrases.append(_NOT_WIND.split(clause[said.end() :])[0])
            phrases += [
                speed[0] for speed in _SPEED.finditer(clause) if _GUSTS_AFTER.match(clause, speed.end())
            ]
    return highest_speed(" ".join(phrases))


def mentions_thunder(text: str) -> bool:
    return bool(_THUNDER.search(_plain(text)))


def announces_thunder(text: str) -> bool:
    """Whether it opens with a thunderstorm. One that is only possible is a caution, as a watch is."""
    opening = "\n\n".join(text.strip().split("\n\n", 2)[:2])
    return any(_THUNDER.search(said) and not _IN_PASSING.search(said) for said in _sentences(opening))


def stated_end(headline: str, sent: datetime) -> datetime | None:
    """The time in "until 5 PM PDT Thursday". `sent` is in the office's own time."""
    ends = []
    for said in _UNTIL.finditer(_plain(headline)):
        if said["word"]:
            hour = 12 if said["word"] == "noon" else 24
        else:
            hour = int(said["hour"]) % 12 + 12 * (said["half"] == "p")
        if hour < 12 and (said["night"] or said["day"] == "tonight"):
            hour += 24
        day = _midnight(sent) + _days_until(said["day"], sent) * DAY
        if said["zone"]:
            offset = _STANDARD_OFFSETS[said["zone"]] + (said["season"] == "d")
            day = day.replace(tzinfo=timezone(offset * HOUR))
        ends.append((day + timedelta(hours=hour, minutes=int(said["minute"] or 0))).astimezone(UTC))
    return max(ends, default=None)


def end_of_last_day_named(text: str, sent: datetime) -> datetime | None:
    """None when it speaks of today alone. A night ends at 6 am."""
    ends = []
    for day, night in re.findall(rf"\b({_DAY})\b( night)?", _plain(text)):
        ahead, overnight = _days_until(day, sent), bool(night) or day == "tonight"
        if (ahead or overnight) and ahead <= MOST_DAYS_AHEAD:
            ends.append((_midnight(sent) + (ahead + 1) * DAY + overnight * 6 * HOUR).astimezone(UTC))
    return max(ends, default=None)


def _midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)


def _days_until(day: str, sent: datetime) -> int:
    return (_WEEKDAYS.index(day) - sent.weekday()) % 7 if day in _WEEKDAYS else int(day == "tomorrow")
