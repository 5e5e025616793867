"""The raw grid of one cell. The hourly product is no substitute: it has no gusts."""

from datetime import datetime
from typing import Annotated, Any, NamedTuple

import orjson
from pydantic import AliasPath, BaseModel, ConfigDict, Field, FiniteFloat

from weatherwyze.domain.body import Body
from weatherwyze.domain.forecast import Values
from weatherwyze.domain.measures import SURFACE_INPUTS, TOTALS, Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import HOUR
from weatherwyze.feeds.errors import reading
from weatherwyze.feeds.fetch import Reply
from weatherwyze.feeds.fields import Moment
from weatherwyze.feeds.nws import hazards
from weatherwyze.feeds.nws.layers import numbers
from weatherwyze.feeds.past_hours import with_dropped_blocks, with_past

LAYERS = {
    Measure.WIND_SPEED: "windSpeed",
    Measure.WIND_GUST: "windGust",
    Measure.TEMPERATURE: "temperature",
    Measure.WIND_CHILL: "windChill",
    Measure.HEAT_INDEX: "heatIndex",
    Measure.WET_BULB_GLOBE: "wetBulbGlobeTemperature",
    Measure.THUNDER: "probabilityOfThunder",
    Measure.PRECIPITATION: "probabilityOfPrecipitation",
    Measure.ICE: "iceAccumulation",
    Measure.RAIN: "quantitativePrecipitation",
    Measure.SNOW: "snowfallAmount",
    Measure.VISIBILITY: "visibility",
    Measure.DEW_POINT: "dewpoint",
    Measure.HUMIDITY: "relativeHumidity",
}
_REMEMBERED = (*SURFACE_INPUTS, Measure.THUNDER)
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


def parse_grid(reply: Reply, now: datetime, earlier: Grid | None = None) -> Grid:
    """`earlier` is the last grid of this cell. The new one keeps what that said of the past."""
    with reading("the NWS grid"):
        feature = _Feature.model_validate(orjson.loads(reply.content))
        if feature.properties.issued > now + HOUR:
            raise ValueError("its updateTime lies in the future")
    corner = Position(feature.corner[1], feature.corner[0]) if feature.corner else None
    values = _values(feature.properties.model_extra or {})
    if earlier and (corner is None or earlier.lies_at(corner)):
        values = remembering(values, earlier.values, now)
    return Grid(values, feature.properties.issued, now - reply.age, corner, reply.body())


def _values(layers: dict[str, Any]) -> Values:
    parsed = {measure: numbers(layers.get(name), measure) for measure, name in LAYERS.items()}
    series = {measure: layer.series for measure, layer in parsed.items()}
    series |= hazards.chances(hazards.wordings(layers.get("weather")), parsed)
    damaged = frozenset(measure for measure, layer in parsed.items() if layer.damaged)
    return Values(series, damaged, _elevation(layers.get("elevation")))


def _elevation(given: object) -> float | None:
    match given:
        case {"unitCode": "wmoUnit:m", "value": int(metres) | float(metres)} if -100 <= metres <= 6200:
            return float(metres)
    return None


def remembering(newer: Values, older: Values, now: datetime) -> Values:
    series = dict(newer.series)
    for measure in _REMEMBERED:
        keep = with_dropped_blocks if measure in TOTALS else with_past
        series[measure] = keep(newer[measure], older[measure], now)
    return Values(series, newer.damaged, newer.elevation)
