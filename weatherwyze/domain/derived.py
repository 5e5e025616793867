"""A measure's readings: those that the source gave, and those that follow from its other measures."""

from collections.abc import Callable, Iterator, Sequence
from math import inf

from weatherwyze.domain import comfort
from weatherwyze.domain.forecast import Series, Values
from weatherwyze.domain.measures import KINDS_OF_PRECIPITATION, SURFACES, Measure
from weatherwyze.domain.spans import Span, merged

Row = tuple[Span, float, float]
Formula = Callable[[float, float], float]

INGREDIENTS = {
    Measure.WIND_CHILL: (Measure.TEMPERATURE, Measure.WIND_SPEED),
    Measure.HEAT_INDEX: (Measure.TEMPERATURE, Measure.DEW_POINT),
    Measure.HUMIDEX: (Measure.TEMPERATURE, Measure.DEW_POINT),
    Measure.ICY_SURFACE: (Measure.FREEZING_RAIN,),
    Measure.SNOWY_SURFACE: (Measure.PRECIPITATION,),
    Measure.WET_SURFACE: (Measure.PRECIPITATION,),
}
# Up to this chance of precipitation, which Environment Canada would not mention, no kind need be named.
UNLIKELY = 30.0

# For each index, the measures that give it together with the temperature, best first.
_RECIPES: dict[Measure, Sequence[tuple[Measure, Formula]]] = {
    Measure.WIND_CHILL: [(Measure.WIND_SPEED, comfort.wind_chill)],
    Measure.HEAT_INDEX: [
        (Measure.HUMIDITY, comfort.heat_index),
        (Measure.DEW_POINT, lambda t, dew: comfort.heat_index(t, comfort.humidity_from_dew_point(t, dew))),
        (Measure.HUMIDEX, lambda t, index: comfort.heat_index(t, comfort.humidity_from_humidex(t, index))),
    ],
    Measure.HUMIDEX: [
        (Measure.DEW_POINT, comfort.humidex),
        (Measure.HUMIDITY, lambda t, rh: comfort.humidex(t, comfort.dew_point_from_humidity(t, rh))),
    ],
}
# The air temperatures at which each index differs from the air temperature.
_RANGE = {
    Measure.WIND_CHILL: (-inf, comfort.WIND_CHILL_UP_TO),
    Measure.HEAT_INDEX: (comfort.HEAT_INDEX_FROM, inf),
    Measure.HUMIDEX: (comfort.HUMIDEX_FROM, inf),
}


def readings(values: Values, measure: Measure) -> list[Row]:
    """In no order; they may overlap."""
    rows = list(values[measure].rows())
    if measure is Measure.WIND_GUST:
        # A gust is at least the sustained wind, whatever the gust layer says or omits.
        rows += [(span, low, inf) for span, low, _ in values[Measure.WIND_SPEED].rows()]
    elif measure in SURFACES:
        # These only say which hours are answered. What lies on a surface is found by `surface`.
        rows += [(s, 0.0, 0.0) for s, _, high in values[INGREDIENTS[measure][0]].rows() if high < inf]
    elif measure in KINDS_OF_PRECIPITATION:
        given = merged(values[measure].spans)
        unlikely = merged(s for s, _, high in values[Measure.PRECIPITATION].rows() if high <= UNLIKELY)
        rows += [(part, 0.0, UNLIKELY) for span in unlikely for part in span.without(given)]
    elif measure in _RECIPES:
        rows += _derived(values, measure)
    return rows


def sources_of(measure: Measure) -> list[Measure]:
    """Every measure that `readings` looks at for this one."""
    if measure in _RECIPES:
        return [measure, Measure.TEMPERATURE, *(ingredient for ingredient, _ in _RECIPES[measure])]
    if measure is Measure.WIND_GUST:
        return [measure, Measure.WIND_SPEED]
    return [measure, Measure.PRECIPITATION] if measure in KINDS_OF_PRECIPITATION else [measure]


def _derived(values: Values, measure: Measure) -> Iterator[Row]:
    given = merged(values[measure].spans)
    coldest, warmest = _RANGE[measure]
    for span, low, high in values[Measure.TEMPERATURE].rows():
        while given and given[0].end <= span.start:  # the rows come in order of their starts
            del given[0]
        for absent in span.without(given) if given and given[0].start < span.end else (span,):
            if low != high:
                yield from _bounded(measure, absent, low, high)
            elif coldest <= low <= warmest:
                yield from _combined(values, measure, absent, low)
            else:
                yield absent, low, low


def _combined(values: Values, measure: Measure, span: Span, temperature: float) -> Iterator[Row]:
    open_spans = [span]
    for ingredient, formula in _RECIPES[measure]:
        found = [
            row for part in open_spans for row in _applied(formula, temperature, values[ingredient], part)
        ]
        yield from found
        done = merged(row[0] for row in found)
        open_spans = [rest for part in open_spans for rest in part.without(done)]
        if not open_spans:
            return
    for part in open_spans:
        yield from _bounded(measure, part, temperature, temperature)


def _applied(formula: Formula, temperature: float, series: Series, span: Span) -> Iterator[Row]:
    for reading in series.touching(span):
        if reading.high < inf and (part := reading.span.within(span)):
            one, other = formula(temperature, reading.low), formula(temperature, reading.high)
            yield part, min(one, other), max(one, other)


def _bounded(measure: Measure, span: Span, low: float, high: float) -> Iterator[Row]:
    """What the air temperature alone proves: enough to breach a limit, never to clear one."""
    if measure is Measure.WIND_CHILL:
        yield span, -inf, high
    else:
        yield span, comfort.heat_index(low, 0) if measure is Measure.HEAT_INDEX else low, inf
