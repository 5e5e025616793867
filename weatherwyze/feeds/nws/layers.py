"""One layer of a raw grid: timed values, in the product's units."""

import re
from datetime import timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from weatherwyze.domain.forecast import NOTHING, Series, column
from weatherwyze.domain.measures import BASE_UNIT, POSSIBLE, Measure
from weatherwyze.domain.spans import Span
from weatherwyze.domain.units import conversion, units_for
from weatherwyze.feeds.fields import MOST_ENTRIES, moment

UNITS = {
    "km_h-1": "km/h",
    "m_s-1": "m/s",
    "kt": "knots",
    "degC": "degC",
    "degF": "degF",
    "percent": "%",
    "mm": "mm",
    "cm": "cm",
    "m": "m",
    "km": "km",
}
_NUMBERS = (float, int)
_DURATION = re.compile(r"P(?:(\d{1,2})D)?(?:T(?:(\d{1,3})H)?(?:(\d{1,2})M)?)?")


class Numbers(NamedTuple):
    series: Series
    bad: list[Span]  # hours with a value that is no possible number
    unreadable: bool = False  # some damage has no known hours

    @property
    def damaged(self) -> bool:
        return self.unreadable or bool(self.bad)


def span_of(valid_time: object) -> Span | None:
    return _parse_span(valid_time) if isinstance(valid_time, str) else None


@lru_cache(maxsize=20_000)  # layers and cells share a few thousand spellings
def _parse_span(text: str) -> Span | None:
    start_text, _, duration_text = text.partition("/")
    duration = _DURATION.fullmatch(duration_text)
    try:
        start = moment(start_text)
    except ValueError:
        return None
    days, hours, minutes = map(int, duration.groups(0)) if duration else (0, 0, 0)
    length = timedelta(days, hours * 3600 + minutes * 60)
    return Span(start, start + length) if length else None


def entries_of(layer: object) -> list[dict[str, Any]] | None:
    """None when the layer is damaged. An absent layer is an empty one."""
    if layer is None:
        return []
    # Checked by hand: pydantic would copy each of a grid's thousand entries.
    entries = layer.get("values") if isinstance(layer, dict) else None
    if isinstance(entries, list) and len(entries) <= MOST_ENTRIES and set(map(type, entries)) <= {dict}:
        return entries
    return None


def numbers(layer: Any, measure: Measure) -> Numbers:
    entries = entries_of(layer)
    if not entries:
        return Numbers(NOTHING, [], unreadable=entries is None)
    # probabilityOfThunder is the one layer that comes without a unit.
    uom = layer.get("uom") or ("percent" if measure is Measure.THUNDER else "")
    unit = UNITS.get(str(uom).rpartition(":")[2])
    if unit not in units_for(measure):
        return Numbers(NOTHING, [], unreadable=True)
    scale, offset = conversion(unit, BASE_UNIT[measure])
    lowest, highest = POSSIBLE[measure]
    spans, values, bad, unreadable = [], [], [], False
    for entry in entries:
        value = entry.get("value")
        if value is None:
            continue
        time = entry.get("validTime")
        span = _parse_span(time) if type(time) is str else None
        if span is None:
            unreadable = True
        elif type(value) in _NUMBERS and lowest <= (value := value * scale + offset) <= highest:
            spans.append(span)
            values.append(value)
        else:
            bad.append(span)
    if spans != sorted(spans):
        return Numbers(Series.of(zip(spans, values, values, strict=True)), bad, unreadable)
    stated = column(values)
    return Numbers(Series(tuple(spans), stated, stated), bad, unreadable)
