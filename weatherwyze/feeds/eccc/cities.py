"""ECCC's forecast sites, and which of them speaks for a position."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AliasPath, BaseModel, Field, TypeAdapter

from weatherwyze.domain.question import EARTH_RADIUS_KM, Position
from weatherwyze.feeds.eccc.leaves import Words
from weatherwyze.feeds.eccc.paging import Listing
from weatherwyze.feeds.errors import reading
from weatherwyze.feeds.fields import OrNone

COLLECTION = "citypageweather-realtime"
QUERY = {"properties": "identifier,name.en,name.fr"}
TOWN_REACH_KM = 25.0


class _Feature(BaseModel):
    id: Annotated[str, Field(pattern=r"^[\w-]{1,40}$")]  # it becomes part of an address
    name: Words = Field(None, validation_alias=AliasPath("properties", "name", "en"))
    longitude: Annotated[Annotated[float, Field(ge=-180, le=180)] | None, OrNone] = Field(
        None, validation_alias=AliasPath("geometry", "coordinates", 0)
    )
    latitude: Annotated[Annotated[float, Field(ge=40, le=90)] | None, OrNone] = Field(
        None, validation_alias=AliasPath("geometry", "coordinates", 1)
    )


_FEATURES = TypeAdapter(list[_Feature])


class City(NamedTuple):
    id: str  # as in "qc-147"
    name: str
    position: Position

    @property
    def province(self) -> str:
        return _province(self.id)


def _province(city_id: str) -> str:
    return city_id[:2].upper()


@dataclass(eq=False)
class CityList:
    cities: list[City]
    incomplete_in: Collection[str] = ()  # provinces with a city that cannot be placed

    def __post_init__(self) -> None:
        self.cities = sorted(self.cities)  # some share coordinates; the server's order must not choose
        self._directions = _directions(np.array([city.position for city in self.cities]))

    def nearest(self, position: Position) -> tuple[City, float]:
        """The city, and its distance in km."""
        city = self.cities[int((self._directions @ _directions(np.array(position))).argmax())]
        return city, city.position.km_to(position)

    def provinces_around(self, position: Position) -> list[str]:
        """Those that the site could be in: near a border, or far from any town, the nearest may not be it."""
        within = 2 * self.nearest(position)[1] + TOWN_REACH_KM
        near = self._directions @ _directions(np.array(position)) >= np.cos(within / EARTH_RADIUS_KM)
        return list({self.cities[index].province for index in np.flatnonzero(near)})


def _directions(degrees: np.ndarray) -> np.ndarray:
    """Unit vectors from the Earth's centre."""
    latitude, longitude = np.radians(degrees).T
    flat = np.cos(latitude)
    return np.array([flat * np.cos(longitude), flat * np.sin(longitude), np.sin(latitude)]).T


def parse_cities(listing: Listing) -> CityList:
    """From a partial list the wrong town would look like the nearest, so one is refused."""
    if listing.error:
        raise listing.error
    with reading("the ECCC city list"):
        features = _FEATURES.validate_python(listing.features)
        # All of Canada lies west of Greenwich, and the list has been seen to drop the sign.
        cities = [
            City(f.id, f.name or f.id, Position(f.latitude, -abs(f.longitude)))
            for f in features
            if f.latitude and f.longitude
        ]
        if not cities:
            raise ValueError("it places no city")
    return CityList(cities, {_province(f.id) for f in features if not (f.latitude and f.longitude)})
