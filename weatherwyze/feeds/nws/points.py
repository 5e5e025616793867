"""/points: the grid cell and the alert zones of a position."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Annotated, NamedTuple

from pydantic import AliasPath, BaseModel, Field

from weatherwyze.domain.body import Body
from weatherwyze.domain.question import Position
from weatherwyze.feeds.errors import reading
from weatherwyze.feeds.fetch import Reply
from weatherwyze.feeds.fields import OrNone, Text

_ZONE = re.compile(r"/zones/(\w+/[A-Z]{2}[CZ]\d{3})$")
_CELL = re.compile(r"/gridpoints/[A-Z]{3}/\d+,\d+$")

Link = Annotated[str | None, OrNone]
Name = Annotated[Text | None, OrNone]


class _Properties(BaseModel):
    grid: Link = Field(None, alias="forecastGridData")
    forecast_zone: Link = Field(None, alias="forecastZone")
    county: Link = None
    fire_zone: Link = Field(None, alias="fireWeatherZone")
    city: Name = Field(None, validation_alias=AliasPath("relativeLocation", "properties", "city"))
    state: Name = Field(None, validation_alias=AliasPath("relativeLocation", "properties", "state"))


class _Feature(BaseModel):
    properties: _Properties


class Point(NamedTuple):
    cell: str | None  # the raw grid's path
    zones: tuple[str, ...]  # type and id, as in "fire/MIZ076": one id can name two different zones
    place: str
    fetched: datetime
    body: Body

    @property
    def has_all_zones(self) -> bool:
        return len(self.zones) == 3


@lru_cache(maxsize=20_000)
def states_of(zones: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(zone[-6:-4] for zone in zones)


@lru_cache(maxsize=150_000)  # each sweep asks again for every site
def rounded(position: Position) -> Position:
    return Position(round(position.latitude, 4), round(position.longitude, 4))


def point_path(position: Position) -> str:
    """NWS redirects for more than four decimals, and for trailing zeros."""
    return "/points/" + ",".join(f"{degrees:.4f}".rstrip("0").rstrip(".") for degrees in position)


def zone_of(link: object) -> str | None:
    match = _ZONE.search(link) if isinstance(link, str) else None
    return match[1] if match else None


def parse_point(reply: Reply, now: datetime) -> Point:
    with reading("the NWS point"):
        point = _Feature.model_validate_json(reply.content).properties
        # Only the link's path is taken, so that it can never lead away from the configured origin.
        cell = _CELL.search(point.grid or "")
        zones = tuple(filter(None, map(zone_of, (point.forecast_zone, point.county, point.fire_zone))))
        if not cell and not zones:
            raise ValueError("it names no grid cell and no zone")
    place = ", ".join(filter(None, (point.city, point.state)))
    return Point(cell[0] if cell else None, zones, place, now, reply.body())
