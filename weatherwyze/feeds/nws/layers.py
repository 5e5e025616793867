"""One layer of a raw grid: timed values, in the product's units."""

import re
from datetime import timedelta
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, NotRequired

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from weatherwyze.domain.forecast import NOTHING, Series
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
_DURATION = re.compile(r"P(?:(\d{1,2})D)?(?:T(?:(\d{1,3})H)?(?:(\d{1,2})M)?)?")


class Entry(TypedDict):
    validTime: NotRequired[Any]
    value: NotRequired[Any]


class _Layer(TypedDict):
    uom: NotRequired[str | None]
    values: Annotated[list[Entry], Field(max_length=MOST_ENTRIES)]


_LAYER = TypeAdapter(_Layer)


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


def layer_of(raw: object) -> _Layer | None:
    """None when it is damaged. An absent layer is an empty one."""
    try:
        return _LAYER.validate_python({"values": []} if raw is None else raw)
    except ValidationError:
        return None


def numbers(raw: object, measure: Measure) -> Numbers:
    layer = layer_of(raw)
    if layer is None:
        return Numbers(NOTHING, [], unreadable=True)
    if not layer["values"]:
        return Numbers(NOTHING, [])
    # probabilityOfThunder is the one layer that comes without a unit.
    uom = layer.get("uom") or ("percent" if measure is Measure.THUNDER else "")
    unit = UNITS.get(uom.rpartition(":")[2])
    if unit not in units_for(measure):
        return Numbers(NOTHING, [], unreadable=True)
    scale, offset = conversion(unit, BASE_UNIT[measure])
    lowest, highest = POSSIBLE[measure]
    rows, bad, unreadable = [], [], False
    for entry in layer["values"]:
        value = entry.get("value")
        if value is None:
            continue
        span = span_of(entry.get("validTime"))
        if span is None:
            unreadable = True
        elif type(value) in (float, int) and lowest <= (value := value * scale + offset) <= highest:
            rows.append((span, value, value))
        else:
            bad.append(span)
    return Numbers(Series.of(rows), bad, unreadable)
