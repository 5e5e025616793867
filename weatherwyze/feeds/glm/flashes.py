"""The recent lightning under one satellite, kept by square so that a site with none near costs nothing."""

from collections.abc import Iterator
from datetime import UTC, datetime
from math import cos, radians, sin

import numpy as np

from weatherwyze.domain.observations import Flash, telling
from weatherwyze.domain.question import EARTH_RADIUS_KM, Position
from weatherwyze.feeds.glm.files import Groups
from weatherwyze.feeds.squares import square_of, squares_around

MOST_SITES_REMEMBERED = 20_000
MAP_DOTS_PER_DEGREE = 10


class Flashes:
    def __init__(self) -> None:
        self._by_square: dict[int, Groups] = {}
        self._additions = 0
        self._added_to: dict[int, int] = {}  # for each square, the number of its latest addition
        self._near: dict[tuple[Position, float], tuple[int, tuple[Flash, ...]]] = {}
        self._news: set[int] = set()

    def add(self, groups: Groups) -> None:
        self._additions += 1
        squares = square_of(groups["latitude"].astype(float), groups["longitude"].astype(float)).astype(int)
        order = squares.argsort()
        touched, firsts = np.unique(squares[order], return_index=True)
        for square, own in zip(touched.tolist(), np.split(groups[order], firsts)[1:], strict=True):
            earlier = self._by_square.get(square, own[:0])
            self._by_square[square] = np.frombuffer(earlier.tobytes() + own.tobytes(), own.dtype)
            self._added_to[square] = self._additions
            self._news.add(square)

    def forget_before(self, moment: datetime) -> None:
        for square, groups in list(self._by_square.items()):
            if not (recent := groups["second"] >= int(moment.timestamp())).any():
                del self._by_square[square], self._added_to[square]
            elif not recent.all():
                self._by_square[square] = groups[recent]

    def take_news(self) -> set[int]:
        """The squares that have had lightning added since the last call."""
        news, self._news = self._news, set()
        return news

    def near(self, position: Position, km: float) -> tuple[Flash, ...]:
        """Latest first, each nearer than any later one. No other can decide a verdict."""
        if not self._by_square:
            return ()
        if not (stormy := [square for square in squares_around(position, km) if square in self._by_square]):
            return ()
        addition = max(self._added_to[square] for square in stormy)
        known = self._near.get((position, km))
        if known is None or known[0] != addition:
            if len(self._near) >= MOST_SITES_REMEMBERED:
                self._near.clear()
            found = _nearest_and_latest([self._by_square[square] for square in stormy], position, km)
            known = self._near[position, km] = (addition, telling(found))
        return known[1]

    def dots(self, since: datetime) -> Iterator[tuple[float, float, int]]:
        """For the map: the latitude, longitude and second of the latest group in each tenth of a degree."""
        for groups in list(self._by_square.values()):
            recent = groups[groups["second"] >= int(since.timestamp())]
            recent = recent[recent["second"].argsort()[::-1]]
            row, column = (np.floor(recent[axis] * MAP_DOTS_PER_DEGREE) for axis in ("latitude", "longitude"))
            _, latest = np.unique(row * 360 * MAP_DOTS_PER_DEGREE + column, return_index=True)
            yield from recent[latest].tolist()


def _nearest_and_latest(parts: list[Groups], site: Position, km: float) -> tuple[Flash, ...]:
    groups = np.frombuffer(b"".join(part.tobytes() for part in parts), parts[0].dtype)
    here = radians(site.latitude)
    there = np.radians(groups["latitude"], dtype=float)
    east = np.radians(groups["longitude"], dtype=float) - radians(site.longitude)
    chord = np.sin((there - here) / 2) ** 2 + cos(here) * np.cos(there) * np.sin(east / 2) ** 2
    distances = 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(chord))
    within = np.flatnonzero(distances <= km)
    within = within[np.lexsort((distances[within], -groups["second"][within].astype(int)))]
    _, firsts = np.unique(np.minimum.accumulate(distances[within]), return_index=True)
    kept = within[firsts[::-1]]
    there, east = there[kept], east[kept]
    northward = cos(here) * np.sin(there) - sin(here) * np.cos(there) * np.cos(east)
    bearings = np.degrees(np.arctan2(np.sin(east) * np.cos(there), northward)) % 360
    columns = (groups["second"][kept].tolist(), distances[kept].tolist(), bearings.tolist())
    return tuple(
        Flash(datetime.fromtimestamp(second, UTC), distance, bearing)
        for second, distance, bearing in zip(*columns, strict=True)
    )
