"""Coordinates as people type them, or paste them from a map."""

import re
from typing import NamedTuple

from weatherwyze.domain.question import Position

LONGEST = 80

_MARKS = str.maketrans("−–º˚′’″”", "--°°''\"\"")
_LABELLED = re.compile(r"LAT(?:ITUDE)?\b[ :=]*(.+?)[ ,;]+(?:LONGITUDE|LONG?|LNG)\b[ :=]*(.+)")
_BRACKETED = re.compile(r"\((.*)\)|\[(.*)\]")
_NUMBER = r"\d{1,3}(?:[.,]\d+)?"
_ANGLE = re.compile(
    rf"(?P<before>[NSEWO])? ?(?P<sign>[-+])?(?P<degrees>{_NUMBER})"  # O is "ouest"
    rf"(?:(?: ?° ?| )(?P<minutes>{_NUMBER})(?:(?: ?' ?| )(?P<seconds>{_NUMBER})(?: ?\")?| ?')?| ?°)?"
    r" ?(?P<after>[NSEWO])?"
)
_BETWEEN = re.compile(r" ?[,;/] ?| |(?<=[NSEWO])|(?=[NSEWO])")


class _Angle(NamedTuple):
    degrees: float
    letter: str


def read_coordinates(text: str) -> Position | None:
    """None unless the text has exactly one reading. Without letters, the latitude is first."""
    tidy = " ".join(text.upper().translate(_MARKS).replace("''", '"').split())
    if len(tidy) > LONGEST or re.fullmatch(r"[-+]?\d+,\d+", tidy):  # "42,33" may be half of a French pair
        return None
    if inside := _BRACKETED.fullmatch(tidy):
        tidy = (inside[1] or inside[2] or "").strip()
    if labelled := _LABELLED.fullmatch(tidy):
        tidy = f"{labelled[1]};{labelled[2]}"
    # A comma or a space can also lie inside an angle, so every cut is tried.
    pairs = {
        (first, second)
        for cut in _BETWEEN.finditer(tidy)
        if (first := _angle(tidy[: cut.start()])) and (second := _angle(tidy[cut.end() :]))
    }
    readings = {position for pair in pairs if (position := _position(*pair))}
    if len(readings) != 1:
        return None
    (found,) = readings
    return found if abs(found.latitude) <= 90 and abs(found.longitude) <= 180 else None


def _angle(text: str) -> _Angle | None:
    match = _ANGLE.fullmatch(text.strip())
    if not match or (match["before"] and match["after"]):
        return None
    letter, sign = match["before"] or match["after"] or "", match["sign"]
    parts = [part.replace(",", ".") for part in match.group("degrees", "minutes", "seconds") if part]
    if not all(part.isdigit() for part in parts[:-1]) or any(float(part) >= 60 for part in parts[1:]):
        return None
    if len(parts) > 1 and not (letter or "°" in text):  # bare numbers could be anything
        return None
    is_negative = letter in "SWO" if letter else sign == "-"
    if sign and (sign == "-") != is_negative:
        return None
    degrees = round(sum(float(part) / 60**place for place, part in enumerate(parts)), 7)
    return _Angle(-degrees if is_negative else degrees, letter)


def _position(first: _Angle, second: _Angle) -> Position | None:
    if not (first.letter or second.letter):
        return Position(first.degrees, second.degrees)
    for latitude, longitude in ((first, second), (second, first)):
        # With its W left out, "42.33 N, 83.05" would be in China.
        is_longitude = longitude.letter in "EWO" if longitude.letter else longitude.degrees < 0
        if latitude.letter in ("N", "S") and is_longitude:
            return Position(latitude.degrees, longitude.degrees)
    return None
