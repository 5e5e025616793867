"""The figures that forecasters derive, in °C and per cent. Each is None where it is not stated."""

import math

from weatherwyze.demo.weather import Conditions


def _vapour_pressure_hpa(celsius: float) -> float:
    return 6.112 * math.exp(17.62 * celsius / (243.12 + celsius))


def relative_humidity(hour: Conditions) -> int | None:
    if hour.temperature_c is None or hour.dew_point_c is None:
        return None
    saturation = _vapour_pressure_hpa(hour.dew_point_c) / _vapour_pressure_hpa(hour.temperature_c)
    return min(100, round(100 * saturation))


def wind_chill(hour: Conditions, *, up_to_c: float) -> float | None:
    if hour.temperature_c is None or hour.wind_kmh is None or hour.temperature_c > up_to_c:
        return None
    if hour.wind_kmh < 5:
        return hour.temperature_c
    wind = math.pow(hour.wind_kmh, 0.16)
    return round(13.12 + 0.6215 * hour.temperature_c + (0.3965 * hour.temperature_c - 11.37) * wind, 1)


def heat_index(hour: Conditions) -> float | None:
    """Steadman's simple formula, then Rothfusz's regression without its two small corrections."""
    if hour.temperature_c is None or hour.temperature_c < 21.1 or (rh := relative_humidity(hour)) is None:
        return None
    t = hour.temperature_c * 1.8 + 32
    index = 1.1 * t - 10.3 + 0.047 * rh
    if index + t >= 160:
        index = (
            (-42.379 + 2.04901523 * t - 0.00683783 * t * t)
            + (10.14333127 - 0.22475541 * t + 0.00122874 * t * t) * rh
            + (-0.05481717 + 0.00085282 * t - 0.00000199 * t * t) * rh * rh
        )
    return round((index - 32) / 1.8, 1)


def humidex(hour: Conditions) -> float | None:
    if hour.temperature_c is None or hour.dew_point_c is None or hour.temperature_c < 20:
        return None
    # Humidex is defined with its own, rougher, vapour pressure.
    vapour_hpa = 6.11 * math.exp(5417.753 * (1 / 273.16 - 1 / (hour.dew_point_c + 273.15)))
    index = hour.temperature_c + 0.5555 * (vapour_hpa - 10)
    return index if index >= max(25, hour.temperature_c + 1) else None
