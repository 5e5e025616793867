"""The names of towns: for a site that has only coordinates, and for the map."""

import lzma
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import orjson

from weatherwyze.domain.question import Site
from weatherwyze.geo.data_folder import DATA_FOLDER

TOWNS_FILE = DATA_FOLDER / "towns.json.xz"
NEAR_KM = 50
_KM_PER_DEGREE = 111.2
_SMALLEST_ON_THE_MAP = 10_000


class Town(NamedTuple):
    latitude: float
    longitude: float
    name: str
    region: str  # the two letters of its state, province or territory
    population: int


@lru_cache(maxsize=50_000)
def town_near(site: Site) -> str:
    """As in "Detroit, MI", on the site's own side of the border. Empty when no town is near."""
    if not (site.position and site.country):
        return ""
    (latitude, longitude), (towns, columns) = site.position, _towns_of(site.country)
    reach = NEAR_KM / _KM_PER_DEGREE
    first, last = columns[0].searchsorted((latitude - reach, latitude + reach))
    latitudes, longitudes, sizes = columns[:, first:last]
    eastward = (longitudes - longitude) * np.cos(np.radians(latitude))
    km = _KM_PER_DEGREE * np.hypot(latitudes - latitude, eastward)
    near = np.flatnonzero(km <= NEAR_KM)
    if not near.size:
        return ""
    # A city reaches further than a village. The very nearest name is often a neighbourhood that few know.
    town = towns[first + near[((km[near] + 3) / sizes[near]).argmin()]]
    return f"{town.name}, {town.region}"


@cache
def map_labels() -> bytes:
    """JSON rows of latitude, longitude and name, the largest town first."""
    towns = [town for country in ("US", "CA") for town in _towns_of(country)[0]]
    towns.sort(key=lambda town: -town.population)
    return orjson.dumps([town[:3] for town in towns if town.population >= _SMALLEST_ON_THE_MAP])


@cache
def _towns_of(country: str) -> tuple[list[Town], np.ndarray]:
    """From south to north, and again as columns of latitude, longitude and size."""
    towns = [Town(*row) for row in orjson.loads(lzma.decompress(TOWNS_FILE.read_bytes()))[country]]
    rows = [(town.latitude, town.longitude, town.population ** (1 / 3)) for town in towns]
    return towns, np.array(rows).T.copy()
