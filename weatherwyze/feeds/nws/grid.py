"""The raw grid of one cell. The hourly product is no substitute: it has no gusts."""

from datetime import datetime
from typing import Annotated, Any, NamedTuple

import orjson
from pydantic import AliasPath, BaseModel, ConfigDict, Field, FiniteFloat

from weatherwyze.domain.body import Body
from weatherwyze.domain.forecast import Values
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import HOUR
from weatherwyze.feeds.errors import reading
from weatherwyze.feeds.fetch import Reply
from weatherwyze.feeds.fields import Moment
from weatherwyze.feeds.nws import hazards
from weatherwyze.feeds.nws.layers import numbers

LAYERS = {
    Measure.WIND_SPEED: "windSpeed",
    Measure.WIND_GUST: "windGust",
    Measure.TEMPERATURE: "temperature",
    Measure.WIND_CHILL: "windChill",
    Measure.HEAT_INDEX: "heatIndex",
    Measure.THUNDER: "probabilityOfThunder",
    Measure.RAIN: "quantitativePrecipitation",
    Measure.SNOW: "snowfallAmount",
    Measure.VISIBILITY: "visibility",
    Measure.DEW_POINT: "dewpoint",
    Measure.HUMIDITY: "relativeHumidity",
}
CELL_REACH_KM = 10.0  # from a corner; cells are 1.25 to 3 km across, and 6 km in Alaska

Coordinates = Annotated[list[FiniteFloat], Field(min_length=2)]


class _Properties(BaseModel):
    model_config = ConfigDict(extra="allow")  # the layers, which are read one by one

    issued: Moment = Field(alias="updateTime")


class _Feature(BaseModel):
    properties: _Properties
    corner: Coordinates | None = Field(None, validation_alias=AliasPath("geometry", "coordinates", 0, 0))


class Grid(NamedTuple):
    values: Values
    issued: datetime
    confirmed: datetime
    corner: Position | None
    body: Body

    def lies_at(self, position: Position) -> bool:
        """Cell numbers are reassigned without notice."""
        return self.corner is None or self.corner.km_to(position) <= CELL_REACH_KM


def parse_grid(reply: Reply, now: datetime) -> Grid:
    with reading("the NWS grid"):
        feature = _Feature.model_validate(orjson.loads(reply.content))
        if feature.properties.issued > now + HOUR:
            raise ValueError("its updateTime lies in the future")
    corner = Position(feature.corner[1], feature.corner[0]) if feature.corner else None
    values = _values(feature.properties.model_extra or {})
    return Grid(values, feature.properties.issued, now - reply.age, corner, reply.body())


def _values(layers: dict[str, Any]) -> Values:
    parsed = {measure: numbers(layers.get(name), measure) for measure, name in LAYERS.items()}
    words = hazards.wordings(layers.get("weather"))
    ice = numbers(layers.get("iceAccumulation"), Measure.RAIN).series
    series = {measure: layer.series for measure, layer in parsed.items()}
    series[Measure.THUNDER] = hazards.thunder(words, parsed[Measure.THUNDER])
    series[Measure.FREEZING_RAIN] = hazards.freezing_rain(words, ice)
    return Values(series, frozenset(measure for measure, layer in parsed.items() if layer.damaged))
