"""Numbers with units, as a policy writes them: "35 mph", "-20 °F", "30 min"."""

import re
from datetime import timedelta
from decimal import Decimal

from weatherwyze.domain.measures import Measure
from weatherwyze.domain.units import convert, units_for
from weatherwyze.policy.table import as_text, quoted

MAX_LOOKBACK = timedelta(hours=24)
MAX_HEIGHT = 700.0  # metres; above the tallest mast

# No comma: "1,000 m" is a kilometre in English and a metre in French.
_QUANTITY = re.compile(r"([-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+))([^0-9.,]*)")
_OTHER_SPELLINGS = {
    "degF": ("°f", "ºf", "℉", "f", "fahrenheit"),
    "degC": ("°c", "ºc", "℃", "c", "celsius"),
    "km/h": ("kph", "kmh", "km/hr"),
    "mph": ("mi/h",),
    "knots": ("kt", "kts", "kn", "knot"),
    "%": ("percent",),
    "in": ("inch", "inches"),
    "ft": ("foot", "feet"),
    "mi": ("mile", "miles"),
    "m": ("metre", "metres", "meter", "meters"),
}
_MINUTES_IN = {"min": 1, "mins": 1, "minute": 1, "minutes": 1, "h": 60, "hr": 60, "hour": 60, "hours": 60}


def parse_quantity(value: object, measure: Measure) -> tuple[float, str]:
    """The number as written, and the listed name of its unit."""
    units = units_for(measure)
    number, spelling = _split(value, units)
    for unit in units:
        if spelling == unit.lower() or spelling in _OTHER_SPELLINGS.get(unit, ()):
            return number, unit
    raise ValueError(f"{quoted(spelling)} is not a unit of {measure}. Use {_either(units)}.")


def parse_lookback(value: object) -> timedelta:
    number, unit = _split(value, ("min", "h"))
    if unit not in _MINUTES_IN:
        raise ValueError(f"{quoted(unit)} is not a unit of time. Use min or h.")
    minutes = number * _MINUTES_IN[unit]
    if not 0 <= minutes <= MAX_LOOKBACK / timedelta(minutes=1):
        raise ValueError(f"is out of range. Use 0 min to {write_lookback(MAX_LOOKBACK)}.")
    return timedelta(seconds=round(minutes * 60))


def parse_height(value: object) -> float:
    """In metres."""
    number, spelling = _split(value, ("ft", "m"))
    unit = next((unit for unit in ("ft", "m") if spelling in (unit, *_OTHER_SPELLINGS[unit])), None)
    if unit is None:
        raise ValueError(f"{quoted(spelling)} is not a unit of height. Use ft or m.")
    metres = convert(number, unit, "m")
    if not 0 <= metres <= MAX_HEIGHT:
        raise ValueError(f"is out of range. Use 0 to {MAX_HEIGHT:g} m.")
    return metres


def write_quantity(number: float, unit: str) -> str:
    """With every digit and no exponent, so that it reads back the same."""
    return f"{Decimal(repr(number)).normalize():f} {unit}"


def write_lookback(lookback: timedelta) -> str:
    minutes = lookback / timedelta(minutes=1)
    return write_quantity(minutes, "min") if minutes % 60 else write_quantity(minutes / 60, "h")


def _split(value: object, units: tuple[str, ...]) -> tuple[float, str]:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    text = str(value) if is_number else as_text(value)
    found = _QUANTITY.fullmatch(text.replace("−", "-").replace("–", "-"))
    if not found:
        raise ValueError(
            f"{quoted(text)} is not a number with a unit. "
            f'Write digits, a point for decimals, and a unit, such as "12.5 {units[0]}".'
        )
    unit = found[2].replace(" ", "").lower()
    if not unit:
        raise ValueError(f'{text} has no unit. Add {_either(units)}, in quotes, such as "{text} {units[0]}".')
    return float(found[1]) + 0.0, unit  # adding 0.0 turns -0.0 into 0.0


def _either(units: tuple[str, ...]) -> str:
    return " or ".join(filter(None, (", ".join(units[:-1]), units[-1])))
