"""Reads coordinates and postal codes."""

import re
from typing import NamedTuple

from weatherwyze.sheets import messages
from weatherwyze.sheets.messages import CellProblem
from weatherwyze.sheets.table import NOTHING
from weatherwyze.text.folding import fold


class Axis(NamedTuple):
    bound: int
    signs: dict[str, int]


LATITUDE = Axis(90, {"n": 1, "s": -1})
LONGITUDE = Axis(180, {"e": 1, "w": -1, "o": -1})

_DEGREES = re.compile(
    r"'?(?P<sign>[-+])?(?P<number>\d+(?:[.,]\d*)?(?:e[-+]?\d+)?) ?°? ?(?P<side>[nsewo])?", re.ASCII
)
# Excel's number formats reach a CSV file: (83.05) or 83.05- for a negative, 48,226.00 for a ZIP code.
_FORMATTED_NEGATIVE = re.compile(r"^\((.+)\)$|^(.+)-$")
_NUMERIC_ZIP = re.compile(r"(\d{0,2}[,. ]?\d{3})(\d{4})?(?:[.,]0{1,2})?", re.ASCII)


def degrees(text: str, axis: Axis) -> float | None:
    text = fold(text)
    if text in NOTHING:
        return None
    if parts := _DEGREES.fullmatch(_FORMATTED_NEGATIVE.sub(r"-\1\2", text)):
        value = float(parts["number"].replace(",", "."))
        if value <= axis.bound and not parts["side"]:
            return -value if parts["sign"] == "-" else value
        if value <= axis.bound and parts["side"] in axis.signs and not parts["sign"]:
            return value * axis.signs[parts["side"]]
    raise CellProblem(messages.IMPOSSIBLE_COORDINATE, bound=axis.bound)


def postal_code(text: str) -> str | None:
    """The code as written, with the leading zeros that Excel drops from a ZIP code put back."""
    if fold(text) in NOTHING:
        return None
    if parts := _NUMERIC_ZIP.fullmatch(fold(text)):
        return re.sub(r"\D", "", parts[1]).zfill(5) + (f"-{parts[2]}" if parts[2] else "")
    return text
