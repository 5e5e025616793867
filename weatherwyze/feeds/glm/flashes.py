"""The recent lightning under one satellite, kept by square so that a site with none near costs nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from weatherwyze.domain.observations import Flash, telling
from weatherwyze.domain.question import Position
from weatherwyze.feeds.glm.files import GROUP, Groups
from weatherwyze.feeds.glm.nearest import distances_and_bearings, nearest_of_each_minute
from weatherwyze.feeds.squares import square_of, squares_around

MOST_SITES_REMEMBERED = 20_000
MAP_DOTS_PER_DEGREE = 10
_NEVER_LOOKED = (0, ())

Ring = tuple[Position, float]  # a site, and how many km around it count


class _Part(NamedTuple):
    """The groups that one file has in one square."""

    file_number: int  # in the order of their arrival
    last_second: int
    groups: Groups


class Flashes:
    def __init__(self) -> None:
        self._by_square: dict[int, list[_Part]] = {}
        self._files = 0
        # By ring: the number of the last file that was looked at, and the flashes up to it.
        self._near: dict[Ring, tuple[int, tuple[Flash, ...]]] = {}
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

    def near(self, rings: Sequence[Ring]) -> list[tuple[Flash, ...]]:
        """For each ring: latest first, each nearer than any later one. Some may be too old to count.

        Asking for many rings at once is far quicker than asking for each.
        """
        flashes = []
        unseen: dict[tuple[int, int], list[int]] = defaultdict(list)  # places in `rings`, by square and file
        for place, ring in enumerate(rings):
            looked_at, known = self._near.get(ring, _NEVER_LOOKED)
            flashes.append(known)
            if self._by_square and looked_at < self._files:
                for square in self._by_square.keys() & squares_around(*ring):
                    if self._by_square[square][-1].file_number > looked_at:
                        unseen[square, looked_at].append(place)
        if not unseen:
            return flashes
        for place, new in self._new_flashes(rings, unseen).items():
            flashes[place] = telling([*flashes[place], *new])
        if len(self._near) >= MOST_SITES_REMEMBERED:
            self._near.clear()
        self._near.update((ring, (self._files, found)) for ring, found in zip(rings, flashes, strict=True))
        return flashes

    def _new_flashes(
        self, rings: Sequence[Ring], unseen: Mapping[tuple[int, int], list[int]]
    ) -> dict[int, list[Flash]]:
        """By place in `rings`."""
        table = np.array([(position.latitude, position.longitude, km) for position, km in rings])
        sites, widths, parts, batches = table[:, :2], table[:, 2], [], []
        for (square, looked_at), wanted in unseen.items():
            new = [part.groups for part in self._by_square[square] if part.file_number > looked_at]
            parts += new
            batches.append((wanted, sum(map(len, new))))
        places, nearest = nearest_of_each_minute(sites, groups := _joined(parts), batches)
        groups = groups.take(nearest)
        distances, bearings = distances_and_bearings(sites[places], groups)
        within = distances <= widths[places]
        found = defaultdict(list)
        times = {second: datetime.fromtimestamp(second, UTC) for second in set(groups["second"].tolist())}
        columns = (column[within].tolist() for column in (places, groups["second"], distances, bearings))
        for place, second, km, bearing in zip(*columns, strict=True):
            found[place].append(Flash(times[second], km, bearing))
        return found

    def dots(self, since: datetime) -> Iterator[tuple[float, float, int]]:
        """For the map: the latitude, longitude and second of the latest group in each tenth of a degree."""
        for parts in list(self._by_square.values()):
            groups = _joined([part.groups for part in parts])
            recent = groups[groups["second"] >= int(since.timestamp())]
            recent = recent[recent["second"].argsort()[::-1]]
            row, column = (np.floor(recent[axis] * MAP_DOTS_PER_DEGREE) for axis in ("latitude", "longitude"))
            _, latest = np.unique(row * 360 * MAP_DOTS_PER_DEGREE + column, return_index=True)
            yield from recent[latest].tolist()


def _joined(parts: list[Groups]) -> Groups:
    return np.frombuffer(b"".join(part.tobytes() for part in parts), GROUP)  # quicker than concatenate
