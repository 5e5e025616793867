"""Numbered squares of half a degree, so that a site finds what is near it in a few look-ups."""

from functools import lru_cache
from math import cos, radians
from typing import Any

from weatherwyze.domain.question import Position

PER_DEGREE = 2
_IN_A_ROW = 360 * PER_DEGREE
_KM_PER_DEGREE = 111.0  # a little short, so that no square is missed


def square_of(latitude: Any, longitude: Any) -> Any:
    """For numbers, or for arrays of them."""
    return (latitude + 90) * PER_DEGREE // 1 * _IN_A_ROW + (longitude + 180) * PER_DEGREE // 1 % _IN_A_ROW


@lru_cache(maxsize=40_000)
def squares_around(position: Position, km: float) -> tuple[int, ...]:
    """Every square that may hold a point within `km`."""
    tall = km / _KM_PER_DEGREE
    wide = min(180, tall / cos(radians(min(abs(position.latitude) + tall, 89.9))))
    rows, columns = _steps(position.latitude + 90, tall), _steps(position.longitude + 180, wide)
    return tuple(row * _IN_A_ROW + column % _IN_A_ROW for row in rows for column in columns)


def _steps(middle: float, reach: float) -> range:
    return range(int((middle - reach) * PER_DEGREE // 1), int((middle + reach) * PER_DEGREE // 1) + 1)
