"""Single values as a policy writes them: texts, names, and quantities such as "35 mph" or "30 min"."""

import re
from datetime import timedelta
from decimal import Decimal

from weatherwyze.domain.limits import (
    LONGEST_WAIT,
    NARROWEST_RING_KM,
    SHORTEST_WAIT,
    WIDEST_RING_KM,
    Direction,
    Level,
    Threshold,
)
from weatherwyze.domain.measures import BASE_UNIT, LOW_IS_WORSE, POSSIBLE, Measure
from weatherwyze.domain.question import BadQuestion
from weatherwyze.domain.spans import MINUTE
from weatherwyze.domain.units import convert, units_for
from weatherwyze.policy.problems import CONTROL, KeyPath, Problems, quoted

MAX_NAME = 100
MAX_TEXT = 2000
MAX_LOOKBACK = timedelta(hours=24)
MAX_REST = timedelta(minutes=55)  # a whole hour of rest in each hour is a stop
MAX_HEIGHT = 700.0  # metres; above the tallest mast
_LEVELS: tuple[Level, ...] = ("caution", "stop")
DIRECTIONS: tuple[Direction, ...] = ("above", "below")
THRESHOLDS: dict[str, tuple[Level, Direction]] = {
    f"{level}_{direction}": (level, direction) for direction in DIRECTIONS for level in _LEVELS
}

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
    "ft": ("foot", "feet", "'", "pi", "pied", "pieds"),
    "mi": ("mile", "miles"),
    "m": ("metre", "metres", "meter", "meters", "mètre", "mètres"),
    "min": ("mins", "minute", "minutes"),
    "h": ("hr", "hour", "hours"),
}


def as_text(value: object) -> str:
    """On one line, since it ends up inside a sentence."""
    if not isinstance(value, str):
        raise ValueError("must be text. Put it in double quotes.")
    if len(value) > MAX_TEXT:
        raise ValueError(f"is too long. Keep it to {MAX_TEXT} characters.")
    if CONTROL.search(value):
        raise ValueError("holds a control character. Remove it.")
    return " ".join(value.split())


def is_name(path: KeyPath, problems: Problems) -> bool:
    """Checks the last key of the path, which is one that the author chose."""
    usable = 0 < len(path[-1].strip()) <= MAX_NAME and not CONTROL.search(path[-1])
    if not usable:
        problems.add(path, f"is not a name. Use 1 to {MAX_NAME} printable characters.")
    return usable


def threshold_keys(measure: Measure) -> list[str]:
    danger = "below" if measure in LOW_IS_WORSE else "above"
    return [key for key in THRESHOLDS if key.endswith(danger) or measure is Measure.TEMPERATURE]


def parse_threshold(measure: Measure, key: str, quantity: object) -> Threshold:
    level, direction = THRESHOLDS[key]
    if key not in threshold_keys(measure):
        right = "below" if direction == "above" else "above"
        raise ValueError(f"{measure} is a danger only {right} a limit. Use {level}_{right}.")
    number, unit = _parse_quantity(quantity, units_for(measure), measure)
    value = convert(number, unit, BASE_UNIT[measure])
    lowest, highest = POSSIBLE[measure]
    never_breached = value >= highest if direction == "above" else value <= lowest
    if never_breached or not lowest <= value <= highest:
        low, high = (f"{convert(end, BASE_UNIT[measure], unit):g}" for end in (lowest, highest))
        fault = "can never be breached" if never_breached else "is impossible"
        raise ValueError(f"{quantity} {fault}. Use a value between {low} and {high} {unit}.")
    return Threshold(level, direction, value, number, unit)


def _parse_duration(least: timedelta, most: timedelta, value: object) -> timedelta:
    number, unit = _parse_quantity(value, ("min", "h"), "time")
    minutes = number * 60 if unit == "h" else number
    if not least / MINUTE <= minutes <= most / MINUTE:
        raise ValueError(f"is out of range. Use {least / MINUTE:g} min to {write_lookback(most)}.")
    return timedelta(seconds=round(minutes * 60))


def parse_lookback(value: object) -> timedelta:
    return _parse_duration(timedelta(), MAX_LOOKBACK, value)


def parse_rest(value: object) -> timedelta:
    return _parse_duration(timedelta(), MAX_REST, value)


def parse_wait(value: object) -> timedelta:
    return _parse_duration(SHORTEST_WAIT, LONGEST_WAIT, value)


def parse_height(value: object) -> float:
    """In metres."""
    metres = convert(*_parse_quantity(value, ("ft", "m"), "height"), "m")
    if not 0 <= metres <= MAX_HEIGHT:
        raise ValueError(f"is out of range. Use 0 to {MAX_HEIGHT:g} m.")
    return metres


def height_of(text: str) -> float:
    """A job's height as someone typed it, in metres."""
    try:
        return parse_height(text.strip())
    except ValueError as error:
        raise BadQuestion(f"cannot use the height {text[:40]!r}: {str(error)[:200]}") from None


def parse_ring(level: Level, value: object) -> Threshold:
    number, unit = _parse_quantity(value, ("mi", "km"), "distance")
    if not NARROWEST_RING_KM <= convert(number, unit, "km") <= WIDEST_RING_KM:
        raise ValueError("is out of range. Use 6 to 30 mi, or 9.7 to 48 km.")
    return Threshold(level, "below", convert(number, unit, "m"), number, unit)


def key_of(threshold: Threshold) -> str:
    return f"{threshold.level}_{threshold.direction}"


def written(threshold: Threshold) -> str:
    return write_quantity(threshold.written, threshold.unit)


def write_quantity(number: float, unit: str) -> str:
    """With every digit and no exponent, so that it reads back the same."""
    return f"{Decimal(repr(number)).normalize():f} {unit}"


def write_height(metres: float) -> str:
    """In feet when it is a whole number of them. A kind of work does not keep the unit that was written."""
    feet = round(convert(metres, "m", "ft"))
    return f"{feet} ft" if convert(feet, "ft", "m") == metres else write_quantity(metres, "m")


def write_lookback(lookback: timedelta) -> str:
    minutes = lookback / timedelta(minutes=1)
    return write_quantity(minutes, "min") if minutes % 60 else write_quantity(minutes / 60, "h")


def _parse_quantity(value: object, units: tuple[str, ...], of: str) -> tuple[float, str]:
    """The number as written, and the listed name of its unit."""
    either = " or ".join(filter(None, (", ".join(units[:-1]), units[-1])))
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    text = str(value) if is_number else as_text(value)
    found = _QUANTITY.fullmatch(text.replace("−", "-").replace("–", "-"))
    if not found:
        raise ValueError(
            f"{quoted(text)} is not a number with a unit. "
            f'Write digits, a point for decimals, and a unit, such as "12.5 {units[0]}".'
        )
    spelling = found[2].replace(" ", "").lower()
    if not spelling:
        raise ValueError(f'{text} has no unit. Add {either}, in quotes, such as "{text} {units[0]}".')
    for unit in units:
        if spelling == unit.lower() or spelling in _OTHER_SPELLINGS.get(unit, ()):
            return float(found[1]) + 0.0, unit  # adding 0.0 turns -0.0 into 0.0
    raise ValueError(f"{quoted(spelling)} is not a unit of {of}. Use {either}.")
