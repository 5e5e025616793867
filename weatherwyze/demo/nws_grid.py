"""The layers of a National Weather Service raw grid."""

from collections.abc import Callable
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import Any

from weatherwyze.demo import indices
from weatherwyze.demo.weather import ELEVATION_M, HOUR, Conditions, World

HOURS_BEFORE_ISSUE, HOURS_AFTER_ISSUE = 6, 176
COVERAGE_FROM_PERCENT = ((75, "definite"), (55, "likely"), (25, "chance"), (15, "slight_chance"))


def _phrase(weather: str | None, coverage: str | None, intensity: str | None = None) -> dict[str, object]:
    visibility = {"unitCode": "wmoUnit:km", "value": None}
    return {
        "coverage": coverage,
        "weather": weather,
        "intensity": intensity,
        "visibility": visibility,
        "attributes": [],
    }


def _words(hour: Conditions) -> list[dict[str, object]] | None:
    """Freezing rain is given only in words, so lacking it leaves a hole in this layer."""
    if hour.freezing_rain_percent is None:
        return None
    chances = {
        "thunderstorms": hour.thunder_percent or 0,
        "freezing_rain": hour.freezing_rain_percent,
        "rain": hour.rain_percent,
        "snow": hour.snow_percent,
        "sleet": hour.sleet_percent,
        "hail": hour.hail_percent,
        "freezing_fog": 100 * hour.freezing_fog,
    }
    intensity = "heavy" if hour.heavy else "light"
    return [
        _phrase(
            weather,
            next(word for least, word in COVERAGE_FROM_PERCENT if percent >= least),
            None if weather in ("thunderstorms", "hail", "freezing_fog") else intensity,
        )
        for weather, percent in chances.items()
        if percent >= 15
    ] or [_phrase(None, None)]


def _wind_chill(hour: Conditions) -> float | None:
    return indices.wind_chill(hour, up_to_c=10)


def _apparent_temperature(hour: Conditions) -> float | None:
    chill = _wind_chill(hour)
    return chill if chill is not None else indices.heat_index(hour) or hour.temperature_c


HOURLY_LAYERS: dict[str, tuple[str | None, Callable[[Conditions], object]]] = {
    "temperature": ("degC", attrgetter("temperature_c")),
    "dewpoint": ("degC", attrgetter("dew_point_c")),
    "relativeHumidity": ("percent", indices.relative_humidity),
    "apparentTemperature": ("degC", _apparent_temperature),
    "heatIndex": ("degC", indices.heat_index),
    "windChill": ("degC", _wind_chill),
    "windSpeed": ("km_h-1", attrgetter("wind_kmh")),
    "windGust": ("km_h-1", attrgetter("gust_kmh")),
    "visibility": ("m", attrgetter("visibility_m")),
    "probabilityOfThunder": (None, attrgetter("thunder_percent")),
    "probabilityOfPrecipitation": ("percent", attrgetter("precipitation_percent")),
    "weather": (None, _words),
}
NULL_WHEN_OUT_OF_RANGE = {"heatIndex", "windChill"}
AMOUNT_LAYERS: dict[str, Callable[[Conditions], float | None]] = {
    "quantitativePrecipitation": attrgetter("rain_mm"),
    "snowfallAmount": attrgetter("snow_mm"),
    "iceAccumulation": attrgetter("ice_mm"),
}


def _interval(start: str, hours: int) -> str:
    days, hours = divmod(hours, 24)
    return f"{start}/P" + (f"{days}D" if days else "") + (f"T{hours}H" if hours else "")


def _layer(unit: str | None, values: list[dict[str, object]]) -> dict[str, object]:
    return {"uom": f"wmoUnit:{unit}", "values": values} if unit and values else {"values": values}


def _merged(stamps: list[str], readings: list[object], *, keep_nulls: bool) -> list[dict[str, object]]:
    values, position = [], 0
    for value, run in groupby(readings):
        length = len(list(run))
        if value is not None or keep_nulls:
            values.append({"validTime": _interval(stamps[position], length), "value": value})
        position += length
    return values


def _six_hour_totals(times: list[datetime], amounts: list[Any]) -> list[dict[str, object]]:
    values: list[dict[str, object]] = []
    for _, block in groupby(zip(times, amounts, strict=True), lambda pair: pair[0].hour // 6):
        hours, parts = zip(*block, strict=True)
        if None not in parts:
            values.append(
                {"validTime": _interval(hours[0].isoformat(), len(hours)), "value": round(sum(parts), 3)}
            )
    return values


def grid_properties(world: World, latitude: float, longitude: float) -> dict[str, object]:
    """The forecast for one cell, reissued at the top of each hour."""
    issued = world.forecast_hour()
    times = [issued + offset * HOUR for offset in range(-HOURS_BEFORE_ISSUE, HOURS_AFTER_ISSUE)]
    stamps = [time.isoformat() for time in times]
    hours = [world.weather(latitude, longitude, time) for time in times]
    properties: dict[str, object] = {
        "updateTime": issued.isoformat(),
        "validTimes": _interval(stamps[0], len(stamps)),
        "elevation": {"unitCode": "wmoUnit:m", "value": ELEVATION_M},
        "hazards": {"values": []},
    }
    for name, (unit, read) in HOURLY_LAYERS.items():
        readings = [read(hour) for hour in hours]
        properties[name] = _layer(unit, _merged(stamps, readings, keep_nulls=name in NULL_WHEN_OUT_OF_RANGE))
    for name, amount in AMOUNT_LAYERS.items():
        properties[name] = _layer("mm", _six_hour_totals(times, [amount(hour) for hour in hours]))
    return properties
