"""Unit conversion. pint works out each pair of units once; values are then plain floats."""

from functools import cache
from typing import NamedTuple

import pint

from weatherwyze.domain.measures import BASE_UNIT, Measure

# Listed, not parsed: to pint "C" is a coulomb, "F" a farad and "kt" a kilotonne.
_PINT_NAME = {
    "km/h": "kilometer / hour",
    "mph": "mile / hour",
    "m/s": "meter / second",
    "knots": "knot",
    "degC": "degree_Celsius",
    "degF": "degree_Fahrenheit",
    "%": "percent",
    "mm": "millimeter",
    "cm": "centimeter",
    "in": "inch",
    "m": "meter",
    "km": "kilometer",
    "ft": "foot",
    "mi": "mile",
}
_ALTERNATIVES = {
    "km/h": ("mph", "km/h", "m/s", "knots"),
    "degC": ("degF", "degC"),
    "%": ("%",),
    "mm": ("in", "mm", "cm", "m", "ft"),
    "m": ("mi", "m", "km", "ft"),
}

# Values are told apart to this many decimals, so that 32 °F equals 0 °C.
DECIMALS = 6
RESOLUTION = 10.0**-DECIMALS


class Conversion(NamedTuple):
    scale: float
    offset: float


def units_for(measure: Measure) -> tuple[str, ...]:
    return _ALTERNATIVES[BASE_UNIT[measure]]


@cache
def _registry() -> pint.UnitRegistry:  # type: ignore[type-arg]
    return pint.UnitRegistry()


@cache
def conversion(source: str, target: str) -> Conversion:
    if source == target:
        return Conversion(1.0, 0.0)
    zero, thousand = (
        float(_registry().Quantity(value, _PINT_NAME[source]).m_as(_PINT_NAME[target]))
        for value in (0.0, 1000.0)
    )
    return Conversion((thousand - zero) / 1000, zero)


def convert(value: float, source: str, target: str) -> float:
    scale, offset = conversion(source, target)
    return round(value * scale + offset, DECIMALS) + 0.0  # adding 0.0 turns -0.0 into 0.0
