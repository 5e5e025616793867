"""ECCC's forecast sites, and which of them speaks for a position."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AliasPath, BaseModel, Field, TypeAdapter

from weatherwyze.domain.question import Position
from weatherwyze.sources.eccc.paging import Listing
from weatherwyze.sources.errors import reading
from weatherwyze.sources.fields import Text

COLLECTION = "citypageweather-realtime"
QUERY = {"properties": "identifier,name.en,name.fr"}
TOWN_REACH_KM = 25.0


class _Feature(BaseModel):
    id: Annotated[str, Field(pattern=r"^[\w-]{1,40}$")]  # it becomes part of an address
    name: Text = Field(validation_alias=AliasPath("properties", "name", "en"))
    longitude: float = Field(validation_alias=AliasPath("geometry", "coordinates", 0), ge=-145, le=-45)
    latitude: float = Field(validation_alias=AliasPath("geometry", "coordinates", 1), ge=40, le=90)


_FEATURES = TypeAdapter(Annotated[list[_Feature], Field(min_length=1)])


class City(NamedTuple):
    id: str  # as in "qc-147"
    name: str
    position: Position

    @property
    def province(self) -> str:
        return self.id[:2].upper()


class CityList:
    def __init__(self, cities: Sequence[City]) -> None:
        self.cities = sorted(cities)  # some share coordinates; the choice must not follow the server's order
        self._directions = _directions(np.array([city.position for city in self.cities]))

    def nearest(self, position: Position) -> tuple[City, float]:
        """The city, and its distance in km."""
        city = self.cities[int((self._directions @ _directions(np.array(position))).argmax())]
        return city, city.position.km_to(position)


def _directions(degrees: np.ndarray) -> np.ndarray:
    """Unit vectors from the Earth's centre."""
    latitude, longitude = np.radians(degrees).T
    flat = np.cos(latitude)
    return np.array([flat * np.cos(longitude), flat * np.sin(longitude), np.sin(latitude)]).T


def parse_cities(listing: Listing) -> CityList:
    """All of them or none: from a partial list, the wrong town would look like the nearest."""
    if listing.error:
        raise listing.error
    with reading("the ECCC city list"):
        features = _FEATURES.validate_python(listing.features)
    cities = [City(f.id, f.name, Position(f.latitude, f.longitude)) for f in features]
    return CityList(cities)
