"""Which country a point is in, and so whose forecast applies."""

import lzma
from functools import cache
from threading import Lock
from typing import Literal

import numpy as np
import shapely
from numpy.typing import NDArray

from weatherwyze.geo.data_folder import DATA_FOLDER
from weatherwyze.geo.time_zones import countries_by_zone, time_zone_at

COUNTRIES_FILE = DATA_FOLDER / "countries.wkb.xz"

# GEOS builds a prepared geometry's index on first use, and shapely lets other threads run meanwhile.
_PREPARED_LOCK = Lock()


def country_at(latitude: float, longitude: float) -> Literal["US", "CA", ""]:
    """The country whose land or territorial sea holds the point, or "" for neither."""
    with _PREPARED_LOCK:
        in_united_states, in_canada = shapely.intersects_xy(_territories(), longitude, latitude)
    if not in_canada:
        return "US" if in_united_states else ""
    if not in_united_states:
        return "CA"
    # Both claim a few areas of sea. Following the zone keeps a site's country and clock in agreement.
    return "CA" if countries_by_zone().get(time_zone_at(latitude, longitude).key) == "CA" else "US"


@cache
def _territories() -> NDArray[np.object_]:
    """The United States, then Canada."""
    territories = shapely.get_parts(shapely.from_wkb(lzma.decompress(COUNTRIES_FILE.read_bytes())))
    shapely.prepare(territories)
    return territories
