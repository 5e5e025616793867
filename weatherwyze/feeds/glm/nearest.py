"""The geometry of lightning: the groups nearest to many sites at once, how far and in what direction."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from weatherwyze.domain.question import EARTH_RADIUS_KM
from weatherwyze.feeds.glm.files import Groups

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_MOST_PAIRS_AT_ONCE = 500_000  # of a site and a group; it bounds the memory that a great storm takes


def nearest_of_each_minute(
    sites: Floats, groups: Groups, batches: Iterable[tuple[Sequence[int], int]]
) -> tuple[Indices, Indices]:
    """Rows of `sites`, each beside the row of its nearest group of some minute.

    No other group can matter, since a wait runs from the next whole minute. A site is a latitude and a
    longitude. Each batch names some sites, and says how many of the next groups they are compared with.
    """
    here, there = _unit_vectors(*sites.T), _unit_vectors(groups["latitude"], groups["longitude"])
    minutes, passed, site_rows, group_rows = (groups["second"] + 59) // 60, 0, [], []
    for batch, count in batches:
        in_order = passed + minutes[passed : passed + count].argsort()
        passed, at_once = passed + count, max(1, _MOST_PAIRS_AT_ONCE // count)
        _, firsts, sizes = np.unique(minutes[in_order], return_index=True, return_counts=True)
        for first in range(0, len(batch), at_once):
            some = np.array(batch[first : first + at_once])
            closeness = np.einsum("ks,kg->sg", here.take(some, axis=1), there.take(in_order, axis=1))
            closest = np.maximum.reduceat(closeness, firsts, axis=1).repeat(sizes, axis=1)
            rows, columns = np.divmod(np.flatnonzero(closeness == closest), count)
            site_rows.append(some[rows])
            group_rows.append(in_order[columns])
    return np.concatenate(site_rows), np.concatenate(group_rows)


def distances_and_bearings(sites: Floats, groups: Groups) -> tuple[Floats, Floats]:
    """From each site to the group in the same row, in km and in degrees clockwise from north."""
    here, there = np.radians(sites[:, 0]), np.radians(groups["latitude"], dtype=float)
    east = np.radians(groups["longitude"], dtype=float) - np.radians(sites[:, 1])
    chord = np.sin((there - here) / 2) ** 2 + np.cos(here) * np.cos(there) * np.sin(east / 2) ** 2
    northward = np.cos(here) * np.sin(there) - np.sin(here) * np.cos(there) * np.cos(east)
    bearings = np.degrees(np.arctan2(np.sin(east) * np.cos(there), northward)) % 360
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(chord)), bearings


def _unit_vectors(latitudes: Floats, longitudes: Floats) -> Floats:
    north, east = np.radians(latitudes, dtype=float), np.radians(longitudes, dtype=float)
    return np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
