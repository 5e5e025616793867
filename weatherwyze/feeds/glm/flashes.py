"""The recent lightning under one satellite, kept by square so that a site with none near costs nothing."""

from collections.abc import Iterator
from datetime import UTC, datetime
from math import cos, radians, sin
from typing import NamedTuple

import numpy as np

from weatherwyze.domain.observations import Flash, telling
from weatherwyze.domain.question import EARTH_RADIUS_KM, Position
from weatherwyze.feeds.glm.files import GROUP, Groups
from weatherwyze.feeds.squares import square_of, squares_around

MOST_SITES_REMEMBERED = 20_000
MAP_DOTS_PER_DEGREE = 10


class _Part(NamedTuple):
    """The groups that one file has in one square."""

    file_number: int  # in the order of their arrival
    last_second: int
    groups: Groups


class Flashes:
    def __init__(self) -> None:
        self._by_square: dict[int, list[_Part]] = {}
        self._files = 0
        # By site and ring: the number of the last file that was looked at, and the flashes up to it.
        self._near: dict[tuple[Position, float], tuple[int, tuple[Flash, ...]]] = {}
        self._news: set[int] = set()

    def add(self, groups: Groups) -> None:
        self._files += 1
        squares = square_of(groups["latitude"].astype(float), groups["longitude"].astype(float)).astype(int)
        order = squares.argsort()
        touched, firsts = np.unique(squares[order], return_index=True)
        last_second = int(groups["second"].max(initial=0))
        for square, own in zip(touched.tolist(), np.split(groups[order], firsts)[1:], strict=True):
            self._by_square.setdefault(square, []).append(_Part(self._files, last_second, own))
            self._news.add(square)

    def forget_before(self, moment: datetime) -> None:
        oldest = moment.timestamp()
        self._by_square = {
            square: recent
            for square, parts in self._by_square.items()
            if (recent := [part for part in parts if part.last_second >= oldest])
        }

    def take_news(self) -> set[int]:
        """The squares that have had lightning added since the last call."""
        news, self._news = self._news, set()
        return news

    def near(self, position: Position, km: float) -> tuple[Flash, ...]:
        """Latest first, each nearer than any later one. Some may be too old to count."""
        if not (by_square := self._by_square):
            return ()
        if not (stormy := [by_square[each] for each in squares_around(position, km) if each in by_square]):
            return ()
        looked_at, flashes = self._near.get((position, km), (0, ()))
        if any(parts[-1].file_number > looked_at for parts in stormy):
            new = [part for parts in stormy for part in parts if part.file_number > looked_at]
            flashes = telling([*flashes, *_nearest_and_latest(_joined(new), position, km)])
            if len(self._near) >= MOST_SITES_REMEMBERED:
                self._near.clear()
            self._near[position, km] = (self._files, flashes)
        return flashes

    def dots(self, since: datetime) -> Iterator[tuple[float, float, int]]:
        """For the map: the latitude, longitude and second of the latest group in each tenth of a degree."""
        for groups in map(_joined, list(self._by_square.values())):
            recent = groups[groups["second"] >= int(since.timestamp())]
            recent = recent[recent["second"].argsort()[::-1]]
            row, column = (np.floor(recent[axis] * MAP_DOTS_PER_DEGREE) for axis in ("latitude", "longitude"))
            _, latest = np.unique(row * 360 * MAP_DOTS_PER_DEGREE + column, return_index=True)
            yield from recent[latest].tolist()


def _joined(parts: list[_Part]) -> Groups:
    return np.frombuffer(b"".join(part.groups.tobytes() for part in parts), GROUP)  # quicker than concatenate


def _nearest_and_latest(groups: Groups, site: Position, km: float) -> tuple[Flash, ...]:
    here = radians(site.latitude)
    there = np.radians(groups["latitude"], dtype=float)
    east = np.radians(groups["longitude"], dtype=float) - radians(site.longitude)
    chord = np.sin((there - here) / 2) ** 2 + cos(here) * np.cos(there) * np.sin(east / 2) ** 2
    distances = 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(chord))
    if not (within := np.flatnonzero(distances <= km)).size:
        return ()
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
