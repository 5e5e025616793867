"""The position of a US ZIP code or a Canadian postal code, as people and spreadsheets write them."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from weatherwyze.geo.data_folder import DATA_FOLDER
from weatherwyze.geo.position_table import Position, PositionTable

US_FILE = DATA_FOLDER / "zip_codes_us.xz"
CANADA_FILE = DATA_FOLDER / "postal_codes_ca.xz"

_SEPARATORS = re.compile(r"[\s\-‐‑–—]+")
# A spreadsheet drops leading zeros. Separators keep their place, or the typo 48226-123 would read as
# 04822-6123; three digits take no +4, since that is the shape of a telephone number.
_ZIP_CODE = re.compile(r"([0-9]{3,5})|([0-9]{4,5}) ?[0-9]{4}")
_CANADIAN_CODE = re.compile(r"([A-Z][0-9][A-Z])([0-9][A-Z][0-9])?")


@dataclass(frozen=True, slots=True)
class PostalPlace:
    code: str
    latitude: float
    longitude: float
    country: Literal["US", "CA"]
    precise: bool
    """False where the site may be far from this position: its weather can stop work, and never clear it."""


def find_postal_code(text: str) -> PostalPlace | None:
    """The place that a code stands for, or None if the text is no code or its position is unknown."""
    tidy = _SEPARATORS.sub(" ", text).strip().upper()
    if match := _ZIP_CODE.fullmatch(tidy):
        return _find_zip_code((match[1] or match[2]).zfill(5))
    if match := _CANADIAN_CODE.fullmatch(tidy.replace(" ", "")):
        return _find_canadian_code(prefix=match[1], unit=match[2])
    return None


def is_rural(canadian_code: str) -> bool:
    return canadian_code[1] == "0"


def _find_zip_code(code: str) -> PostalPlace | None:
    if not (position := _table(US_FILE).get(code)):
        return None
    return PostalPlace(code, *position, "US", precise=_is_narrow(position))


@cache
def _is_narrow(position: Position) -> bool:
    """Where fewer than four codes share a circle of 50 km, each reaches over 25 km from its own position.

    A small island's code is caught too. Telling it apart would take every code's outline.
    """
    return _table(US_FILE).places_within(50, position) >= 4


def _find_canadian_code(prefix: str, unit: str | None) -> PostalPlace | None:
    table = _table(CANADA_FILE)
    code = f"{prefix} {unit}" if unit else prefix
    if unit and (position := table.get(prefix + unit)):
        return PostalPlace(code, *position, "CA", precise=not is_rural(code))
    position = table.get(prefix)
    return PostalPlace(code, *position, "CA", precise=False) if position else None


@cache
def _table(path: Path) -> PositionTable:
    return PositionTable(path)
