"""A city page's 24 hourly rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, Field, ValidationError

from weatherwyze.domain.forecast import Series, Values
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import HOUR, Span
from weatherwyze.feeds.eccc.conditions import HAZARDS, SILENT_BELOW, stated_chances
from weatherwyze.feeds.eccc.leaves import Leaf, Quantity, Wording, english
from weatherwyze.feeds.fields import Moment, OrNone

# Our assumption: a gust goes unstated only when it is under the sustained wind plus this, in km/h.
UNSTATED_GUST_MARGIN = 20.0
HUMIDEX_STATED_FROM = 25.0
_NO_CONDITION = frozenset({"", "n/a", "not available", "not observed", "unavailable"})
_UNAVAILABLE_ICON = 29
_IN_EVERY_ROW = frozenset({Measure.WIND_SPEED, Measure.WIND_GUST, Measure.TEMPERATURE, *HAZARDS})

Bounds = tuple[Measure, float, float]


class Row(BaseModel):
    timestamp: Moment
    condition: Wording = english("condition")
    icon: Annotated[int | None, OrNone] = Field(None, validation_alias=AliasPath("iconCode", "value"))
    temperature: Leaf = None
    speed: Leaf = Field(None, validation_alias=AliasPath("wind", "speed"))
    gust: Any = Field(None, validation_alias=AliasPath("wind", "gust"))  # absent and damaged differ
    wind_chill: Leaf = Field(None, alias="windChill")
    humidex: Any = None
    lop: Any = None  # the likelihood of precipitation


def hourly_values(raw_rows: Sequence[object]) -> Values:
    found: dict[Measure, set[tuple[Span, float, float]]] = defaultdict(set)  # the rows have come twice
    damaged: set[Measure] = set()
    for raw in raw_rows:
        try:
            row = Row.model_validate(raw)
        except ValidationError:
            damaged |= _IN_EVERY_ROW
            continue
        given = set()
        for measure, low, high in (*_wind(row), *_temperatures(row), *_hazards(row)):
            found[measure].add((Span(row.timestamp, row.timestamp + HOUR), low, high))
            given |= {measure} if high < inf else set()
        damaged |= _IN_EVERY_ROW - given
    return Values({measure: Series.of(rows) for measure, rows in found.items()}, frozenset(damaged))


def _read(raw: object, measure: Measure) -> float | None:
    return Quantity.model_validate(raw).as_(measure) if isinstance(raw, dict) else None


def _wind(row: Row) -> Iterator[Bounds]:
    speed = row.speed.as_(Measure.WIND_SPEED) if row.speed else None
    gust = _read(row.gust, Measure.WIND_GUST)
    if speed is not None:
        yield Measure.WIND_SPEED, speed, speed
    if gust:
        yield Measure.WIND_GUST, gust, gust
    elif speed is not None and (row.gust is None or gust == 0):
        yield Measure.WIND_GUST, speed, speed + UNSTATED_GUST_MARGIN


def _temperatures(row: Row) -> Iterator[Bounds]:
    temperature = row.temperature.as_(Measure.TEMPERATURE) if row.temperature else None
    if temperature is not None:
        yield Measure.TEMPERATURE, temperature, temperature
    if row.wind_chill and (chill := row.wind_chill.as_(Measure.WIND_CHILL)) is not None:
        yield Measure.WIND_CHILL, chill, chill
    if (humidex := _read(row.humidex, Measure.HUMIDEX)) is not None:
        yield Measure.HUMIDEX, humidex, humidex
    elif row.humidex is None and temperature is not None and 20 <= temperature < HUMIDEX_STATED_FROM:
        yield Measure.HUMIDEX, temperature, HUMIDEX_STATED_FROM


def _hazards(row: Row) -> Iterator[Bounds]:
    text = (row.condition or "").strip()
    worded = text.lower() not in _NO_CONDITION and row.icon != _UNAVAILABLE_ICON
    probability = _read(row.lop, Measure.PRECIPITATION)
    temperature = row.temperature.as_(Measure.TEMPERATURE) if row.temperature else None
    stated = stated_chances(text, row.icon, probability, freezing=temperature is not None and temperature < 0)
    for measure in HAZARDS:
        chance, answers = stated.get(measure), worded
        if measure is Measure.PRECIPITATION and row.lop is not None:
            # A number that was sent and cannot be read may have been any, so the words can only warn.
            chance, answers = chance or probability, probability is not None
        if chance is not None:
            yield measure, chance, chance if answers else inf
        elif answers:
            yield measure, 0.0, SILENT_BELOW
