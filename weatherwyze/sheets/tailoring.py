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
# Each of these is the height of the work where no column says so outright. The first listed wins.
_OTHER_HEIGHTS = (
    "(?:platform|basket|bucket) height|hauteur de (?:la )?(?:nacelle|plateforme)",
    "lift height|hauteur de levage",
    "roof height|hauteur du toit|hauteur de (?:la )?toiture",
    "(?:tower|pole|mast) height|hauteur (?:de la tour|du pylone|du poteau|du mat)",
)
# Anything may stand in brackets: to pass over "Height (storeys)" would check its jobs at ground level.
_HEIGHT_HEADERS = [
    re.compile(rf"(?:{words})(?:,? ?(?:in |en )?({'|'.join(_UNITS.values())})| ?([(\[].*))?[ :]*")
    for words in (_HEIGHT, *_OTHER_HEIGHTS)
]
_PLAIN_CLOCK = re.compile(r"\d\d?:\d\d")
_NUMBER = re.compile(r"[\d.,]+")
_BETWEEN_TIMES = re.compile(r" ?- ?| (?:to|a) ")


def height_rank(header: str) -> int | None:
    """Its place among the headers of a height, if it is one."""
    parts = _height_header(header)
    return _HEIGHT_HEADERS.index(parts.re) if parts else None


def _height_header(header: str) -> re.Match[str] | None:
    words = fold(re.sub(r"[_.-]", " ", header))
    return next(filter(None, (pattern.fullmatch(words) for pattern in _HEIGHT_HEADERS)), None)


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
    # Padding 1:00-5:00 would hide that it may mean the afternoon.
    is_plain = all(map(_PLAIN_CLOCK.fullmatch, ends))
    clocks = [None if is_plain else times.clock_alone(end) for end in ends]
    try:
        return daily_hours_of(
            "-".join(f"{clock:%H:%M}" if clock else end for clock, end in zip(clocks, ends, strict=True))
        )
    except BadQuestion:
        raise CellProblem(messages.UNREADABLE_HOURS) from None
