"""A compact table of positions by postal code, and its file format.

The file is xz of three little-endian columns: the step from each key to the next (uint32), then the
latitudes and the longitudes (int16, in hundredths of a degree). A key is its code read in base 36.
"""

import lzma
from collections.abc import Mapping
from pathlib import Path

import numpy as np

Position = tuple[float, float]
"""Latitude and longitude."""

STEPS_PER_DEGREE = 100
_BYTES_PER_ROW = 8
_KM_PER_DEGREE = 111.2


class PositionTable:
    def __init__(self, path: Path) -> None:
        columns = lzma.decompress(path.read_bytes())
        rows = len(columns) // _BYTES_PER_ROW
        key_steps = np.frombuffer(columns, "<u4", count=rows)
        self._keys = key_steps.cumsum(dtype=np.uint32)
        self._positions = np.frombuffer(columns, "<i2", offset=key_steps.nbytes).reshape(2, rows).T.copy()

    def get(self, code: str) -> Position | None:
        """The position of a code of up to six letters and digits."""
        key = np.uint32(_key(code))
        row = self._keys.searchsorted(key)
        if row == len(self._keys) or self._keys[row] != key:
            return None
        latitude, longitude = self._positions[row].tolist()
        return latitude / STEPS_PER_DEGREE, longitude / STEPS_PER_DEGREE

    def places_within(self, km: float, position: Position) -> int:
        """Codes that share a position count once."""
        north, east = (self._positions / STEPS_PER_DEGREE - position).T
        is_near = _KM_PER_DEGREE * np.hypot(north, east * np.cos(np.radians(position[0]))) <= km
        return len(np.unique(self._positions[is_near], axis=0))


def write_position_table(path: Path, positions: Mapping[str, Position]) -> None:
    codes = sorted(positions, key=_key)
    key_steps = np.diff([_key(code) for code in codes], prepend=0).astype("<u4")
    steps = np.rint(np.array([positions[code] for code in codes]) * STEPS_PER_DEGREE).astype("<i2")
    path.write_bytes(lzma.compress(key_steps.tobytes() + steps.T.tobytes()))


def _key(code: str) -> int:
    return int(code, 36)
