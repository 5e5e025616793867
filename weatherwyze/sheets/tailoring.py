"""Reads a row's height, machine, customer and daily hours. A unit is never guessed."""

import re

from weatherwyze.checking.tailoring import LONGEST_NAME, read_height, read_name
from weatherwyze.domain.daily_hours import DailyHours, daily_hours_of
from weatherwyze.domain.question import BadQuestion
from weatherwyze.sheets import messages, times
from weatherwyze.sheets.messages import CellProblem
from weatherwyze.text.folding import fold

_UNITS = {"ft": "ft|feet|foot|pi|pieds?", "m": "m|metres?|meters?"}
_HEIGHT = (
    r"(?:work(?:ing)? ?|max(?:imum)? |wwz )?height(?: of work| above ground)?"
    r"|hauteur(?: de travail| des travaux| max(?:imale)?)?"
)
# Anything may stand in brackets: to pass over "Height (storeys)" would check its jobs at ground level.
_HEIGHT_HEADER = re.compile(
    rf"(?:{_HEIGHT})(?:,? ?(?:in |en )?({'|'.join(_UNITS.values())})| ?([(\[].*))?[ :]*"
)
_NUMBER = re.compile(r"[\d.,]+")
_BETWEEN_TIMES = re.compile(r" ?- ?| (?:to|a) ")


def is_height_header(header: str) -> bool:
    return _height_header(header) is not None


def _height_header(header: str) -> re.Match[str] | None:
    return _HEIGHT_HEADER.fullmatch(fold(re.sub(r"[_.-]", " ", header)))


def _unit_in(header: str) -> str:
    """Empty unless the header names exactly one."""
    parts = _height_header(header)
    said = (parts[1] or parts[2] or "") if parts else ""
    named = [unit for unit, words in _UNITS.items() if re.search(rf"\b(?:{words})\b", said)]
    return named[0] if len(named) == 1 else ""


def height(text: str, header: str) -> float:
    """In metres. The cell's own unit comes before its header's."""
    text = fold(text).lstrip("'").removesuffix(".")
    if _NUMBER.fullmatch(text):
        if not (unit := _unit_in(header)):
            raise CellProblem(messages.HEIGHT_WITHOUT_UNIT)
        text = f"{text} {unit}"
    try:
        return read_height(text)
    except BadQuestion:
        raise CellProblem(messages.UNREADABLE_HEIGHT) from None


def name(text: str) -> str:
    try:
        return read_name(text)
    except BadQuestion:
        raise CellProblem(messages.NAME_TOO_LONG, most=LONGEST_NAME) from None


def daily_hours(text: str) -> DailyHours:
    ends = _BETWEEN_TIMES.split(fold(text).lstrip("'").removeprefix("de "))
    clocks = [times.clock_alone(end) for end in ends]
    try:
        return daily_hours_of(
            "-".join(f"{clock:%H:%M}" if clock else end for clock, end in zip(clocks, ends, strict=True))
        )
    except BadQuestion:
        raise CellProblem(messages.UNREADABLE_HOURS) from None
