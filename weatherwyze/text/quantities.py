"""Figures in the reader's units."""

from functools import lru_cache
from typing import Literal, NamedTuple

from babel.numbers import get_decimal_symbol

from weatherwyze.domain.limits import Threshold
from weatherwyze.domain.measures import BASE_UNIT, Measure
from weatherwyze.domain.units import DECIMALS, convert
from weatherwyze.domain.words import Language
from weatherwyze.text.catalogue import LOCALES, Translatable

Units = Literal["us", "metric"]


class Display(NamedTuple):
    unit: str
    symbol: str
    decimals: int = 0


_BY_BASE_UNIT = {
    "km/h": (Display("mph", "mph"), Display("km/h", "km/h")),
    "degC": (Display("degF", "°F"), Display("degC", "°C")),
    "%": (Display("%", "%"), Display("%", "%")),
    "mm": (Display("in", "in", 2), Display("mm", "mm", 1)),
    "m": (Display("mi", "mi", 2), Display("m", "m")),
}
_BY_MEASURE = {
    Measure.SNOW: (Display("in", "in", 1), Display("cm", "cm", 1)),
    Measure.LIGHTNING: (Display("mi", "mi", 1), Display("km", "km", 1)),
    Measure.HUMIDEX: (Display("degC", ""), Display("degC", "")),  # an index, the same number everywhere
}
_SYMBOLS = {
    "mph": Translatable("mph", "unit"),
    "in": Translatable("in", "unit"),
    "ft": Translatable("ft", "unit"),
}
_DECIMAL_MARKS = {language: get_decimal_symbol(locale) for language, locale in LOCALES.items()}


def display_of(measure: Measure, units: Units) -> Display:
    return (_BY_MEASURE.get(measure) or _BY_BASE_UNIT[BASE_UNIT[measure]])[units == "metric"]


def figure(number: float, symbol: str, language: Language) -> str:
    text = f"{number + 0.0:.{DECIMALS}f}".rstrip("0").rstrip(".")
    text = text.replace(".", _DECIMAL_MARKS[language])
    if symbol in _SYMBOLS:
        symbol = _SYMBOLS[symbol].say(language)
    return f"{text} {symbol}" if symbol else text


def apart(value: float, limit: float, decimals: int, *, round_limit: bool) -> tuple[float, float]:
    """Both rounded, with as many more decimals as it takes for the value to stay on its side of the limit."""
    for places in range(decimals, DECIMALS + 1):
        shown, edge = round(value, places), round(limit, places) if round_limit else limit
        if shown != edge and (shown > edge) == (value > limit):
            return shown, edge
    return value, limit


@lru_cache(maxsize=10_000)
def value_and_limit(
    measure: Measure, value: float, threshold: Threshold, units: Units, language: Language
) -> tuple[str, str]:
    unit, symbol, decimals = display_of(measure, units)
    as_written = threshold.unit == unit
    limit = threshold.written if as_written else convert(threshold.value, BASE_UNIT[measure], unit)
    shown, edge = apart(convert(value, BASE_UNIT[measure], unit), limit, decimals, round_limit=not as_written)
    return figure(shown, symbol, language), figure(edge, symbol, language)


def distance(km: float, units: Units, language: Language) -> str:
    unit = "km" if units == "metric" else "mi"
    return figure(max(1, round(convert(km, "km", unit))), unit, language)


def amount(measure: Measure, value: float, units: Units, language: Language) -> str:
    """`value` is in the measure's base unit."""
    unit, symbol, decimals = display_of(measure, units)
    return figure(round(convert(value, BASE_UNIT[measure], unit), decimals), symbol, language)


def height(metres: float, units: Units, language: Language) -> str:
    unit = "m" if units == "metric" else "ft"
    return figure(round(convert(metres, "m", unit)), unit, language)
