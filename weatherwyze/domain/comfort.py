"""Wind chill, heat index and humidex. Inputs and results are in °C, km/h and percent.

Outside its range each index equals the air temperature, so that a cold day needs no humidity
and a warm day no wind.
"""

from math import exp, log, sqrt

WIND_CHILL_UP_TO = 10.0  # 50 °F
HEAT_INDEX_FROM = 21.1  # 70 °F, where the NWS grid starts to give one
HUMIDEX_FROM = 20.0

_LEAST_WIND = 4.8  # 3 mph
_KELVIN = 273.15


def wind_chill(temperature: float, wind: float) -> float:
    """The 2001 index that NWS and ECCC share, for wind measured at 10 m."""
    if temperature > WIND_CHILL_UP_TO or wind < _LEAST_WIND:
        return temperature
    cooling: float = wind**0.16
    return min(temperature, 13.12 + 0.6215 * temperature + (0.3965 * temperature - 11.37) * cooling)


def heat_index(temperature: float, humidity: float) -> float:
    """NWS's method, in shade: Steadman's simple formula, then Rothfusz's with its two adjustments."""
    if temperature < HEAT_INDEX_FROM:
        return temperature
    t, rh = temperature * 1.8 + 32, humidity
    index = 0.5 * (t + 61 + (t - 68) * 1.2 + rh * 0.094)
    if (index + t) / 2 >= 80:
        index = (
            -42.379
            + 2.04901523 * t
            + 10.14333127 * rh
            - 0.22475541 * t * rh
            - 0.00683783 * t * t
            - 0.05481717 * rh * rh
            + 0.00122874 * t * t * rh
            + 0.00085282 * t * rh * rh
            - 0.00000199 * t * t * rh * rh
        )
        if rh < 13 and 80 <= t <= 112:
            index -= (13 - rh) / 4 * sqrt((17 - abs(t - 95)) / 17)
        elif rh > 85 and 80 <= t <= 87:
            index += (rh - 85) / 10 * (87 - t) / 5
    return (index - 32) / 1.8


def humidex(temperature: float, dew_point: float) -> float:
    """ECCC's index (Masterton and Richardson, 1979). It is never below the air temperature."""
    if temperature < HUMIDEX_FROM:
        return temperature
    return temperature + max(0.0, 0.5555 * (_vapour_pressure(dew_point) - 10))


def humidity_from_dew_point(temperature: float, dew_point: float) -> float:
    return min(100.0, 100 * _vapour_pressure(dew_point) / _vapour_pressure(temperature))


def humidity_from_humidex(temperature: float, index: float) -> float:
    pressure = 10 + max(0.0, index - temperature) / 0.5555
    return min(100.0, 100 * pressure / _vapour_pressure(temperature))


def dew_point_from_humidity(temperature: float, humidity: float) -> float:
    pressure = max(humidity, 0.1) / 100 * _vapour_pressure(temperature)
    return 1 / (1 / 273.16 - log(pressure / 6.11) / 5417.753) - _KELVIN


def _vapour_pressure(dew_point: float) -> float:
    """In hectopascals."""
    return 6.11 * exp(5417.753 * (1 / 273.16 - 1 / (dew_point + _KELVIN)))
