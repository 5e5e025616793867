"""The chances of thunder and of all that falls, from the grid's words and numbers together."""

from collections.abc import Iterator
from math import inf
from typing import Any, NamedTuple

from weatherwyze.domain.forecast import Series
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import Span, merged
from weatherwyze.feeds.chances import Range, counted_chance
from weatherwyze.feeds.nws.layers import Numbers, entries_of, span_of
from weatherwyze.feeds.past_hours import Row, joined

SILENT_BELOW = 15.0
_CERTAIN = (75.0, 100.0)
_COVERAGE = {
    **dict.fromkeys(("slight_chance", "isolated", "few", "patchy"), (15.0, 24.0)),
    **dict.fromkeys(("chance", "scattered", "areas"), (25.0, 54.0)),
    **dict.fromkeys(("likely", "numerous"), (55.0, 74.0)),
}
_PRECIPITATION_WORDS = {
    **dict.fromkeys(("rain", "rain_showers", "drizzle"), Measure.PRECIPITATION),
    **dict.fromkeys(("freezing_rain", "freezing_drizzle"), Measure.FREEZING_RAIN),
    **dict.fromkeys(("snow", "snow_showers"), Measure.FALLING_SNOW),
    "thunderstorms": Measure.THUNDER,
    "sleet": Measure.SLEET,
    "hail": Measure.HAIL,
}
_ATTRIBUTES = {
    "heavy_rain": Measure.HEAVY_PRECIPITATION,
    "small_hail": Measure.HAIL,
    "large_hail": Measure.HAIL,
}
# These are not precipitation, so its probability says nothing of them. Blowing snow does not fall,
# which argues for leaving it out, but it covers a deck and hides an edge as falling snow does.
_AIRBORNE_WORDS = {
    "blowing_snow": Measure.FALLING_SNOW,
    "freezing_fog": Measure.FREEZING_FOG,
    "ice_fog": Measure.FREEZING_FOG,
}
# A word outside these may be a new name for any hazard, so its hours are not silent.
KNOWN_WORDS = frozenset(_PRECIPITATION_WORDS).union(
    _AIRBORNE_WORDS,
    ("blowing_dust", "blowing_sand", "fog", "freezing_spray", "frost", "haze", "ice_crystals", "smoke"),
    ("volcanic_ash", "water_spouts"),
)
_ONLY_IN_WORDS = (
    Measure.FREEZING_RAIN,
    Measure.HEAVY_PRECIPITATION,
    Measure.FALLING_SNOW,
    Measure.SLEET,
    Measure.HAIL,
    Measure.FREEZING_FOG,
)


class Wording(NamedTuple):
    """What the `weather` layer says of one stretch of time."""

    span: Span
    falling: dict[Measure, Range]
    airborne: dict[Measure, Range]
    fog: Range | None
    whole: bool  # every item was understood


def wordings(raw: object) -> list[Wording]:
    found: list[Wording] = []
    for entry in entries_of(raw) or ():
        span, items = span_of(entry.get("validTime")), entry.get("value")
        if span and isinstance(items, list) and items:
            wording = _wording(span, items)
            if found and found[-1].span.end == span.start and found[-1][1:] == wording[1:]:
                wording = wording._replace(span=Span(found.pop().span.start, span.end))
            found.append(wording)
    return found


def _wording(span: Span, items: list[Any]) -> Wording:
    falling: dict[Measure, Range] = {}
    airborne: dict[Measure, Range] = {}
    fog, whole = None, True
    for item in items:
        word, coverage = (
            (item.get("weather", ""), item.get("coverage")) if isinstance(item, dict) else ("", "")
        )
        if word is None and coverage is None:  # fair weather is one item of nulls
            continue
        if not isinstance(word, str) or word not in KNOWN_WORDS:
            whole = False
            continue
        chance = _COVERAGE.get(str(coverage), _CERTAIN)
        for measure in _what_falls(word, item):
            falling[measure] = max(chance, falling.get(measure, chance))
        if kind := _AIRBORNE_WORDS.get(word):
            airborne[kind] = max(chance, airborne.get(kind, chance))
        if word == "fog":
            fog = max(chance, fog or chance)
    return Wording(span, falling, airborne, fog, whole)


def _what_falls(word: str, item: dict[str, Any]) -> Iterator[Measure]:
    if word in _PRECIPITATION_WORDS:
        yield from (Measure.PRECIPITATION, _PRECIPITATION_WORDS[word])
        if item.get("intensity") == "heavy":
            yield Measure.HEAVY_PRECIPITATION
    if isinstance(attributes := item.get("attributes"), list):
        yield from (measure for name, measure in _ATTRIBUTES.items() if name in attributes)


def chances(words: list[Wording], layers: dict[Measure, Numbers]) -> dict[Measure, Series]:
    precipitation, temperature = layers[Measure.PRECIPITATION].series, layers[Measure.TEMPERATURE].series
    found = {
        measure: _with_own_number(measure, words, layers[measure], precipitation)
        for measure in (Measure.THUNDER, Measure.PRECIPITATION)
    }
    stated: dict[Measure, list[Row]] = {measure: [] for measure in _ONLY_IN_WORDS}
    for wording in words:
        for measure, (span, chance) in _stated(wording, precipitation, temperature):
            stated[measure].append((span, chance, chance if wording.whole else inf))
    understood = merged(wording.span for wording in words if wording.whole)
    for measure, rows in stated.items():
        spoken = [span for span, _, _ in rows]
        if measure is Measure.FREEZING_RAIN:
            # Ice that builds up with no word of freezing rain contradicts the silence.
            icy = [span for span, amount, _ in layers[Measure.ICE].series.rows() if amount > 0]
            spoken += [span for span in icy if not any(map(span.overlaps, spoken))]
        spoken = merged(spoken)
        silent = [(part, 0.0, SILENT_BELOW) for span in understood for part in span.without(spoken)]
        found[measure] = Series.of(joined(rows) + silent)
    return found


def _stated(
    wording: Wording, precipitation: Series, temperature: Series
) -> Iterator[tuple[Measure, tuple[Span, float]]]:
    for measure in wording.falling.keys() & _ONLY_IN_WORDS:
        for part in _counted(wording, measure, wording.span, precipitation):
            yield measure, part
    for measure, (_, top) in wording.airborne.items():
        yield measure, (wording.span, top)
    if wording.fog:
        # Offices often write plain "fog" below freezing, where its droplets freeze on what they touch.
        for span, degrees, _ in temperature.touching(wording.span):
            if degrees < 0:
                yield Measure.FREEZING_FOG, (span.within(wording.span) or span, wording.fog[1])


def _counted(
    wording: Wording, measure: Measure, hours: Span, precipitation: Series
) -> Iterator[tuple[Span, float]]:
    """The chance of a hazard that has no probability of its own in these hours."""
    words, likeliest = wording.falling[measure], wording.falling.get(Measure.PRECIPITATION)
    given = precipitation.touching(hours)
    for span, probability, _ in given:
        yield span.within(hours) or span, counted_chance(words, probability, likeliest)
    for span in hours.without([reading.span for reading in given]):
        yield span, words[1]


def _with_own_number(measure: Measure, words: list[Wording], own: Numbers, precipitation: Series) -> Series:
    named = [wording for wording in words if measure in wording.falling]
    numbered, bad = merged(own.series.spans), merged(own.bad)
    rows: list[Row] = []
    for wording in named:
        stated = wording.falling[measure]
        for span, number, _ in own.series.touching(wording.span):
            chance = counted_chance(stated, number)
            rows.append((span.within(wording.span) or span, chance, chance))
        for span in wording.span.without(numbered):
            # A number that was sent and cannot be read may have been any, so the words can only warn.
            readable = [] if own.unreadable or not wording.whole else span.without(bad)
            for part in readable:
                rows += [(s, chance, chance) for s, chance in _counted(wording, measure, part, precipitation)]
            rows += [(part, stated[1], inf) for part in span.without(readable)]
    worded = merged(wording.span for wording in named)
    rows += [(part, low, high) for span, low, high in own.series.rows() for part in span.without(worded)]
    if not own.unreadable:
        spoken = merged([*worded, *numbered, *bad])
        silent = merged(wording.span for wording in words if wording.whole)
        rows += [(part, 0.0, SILENT_BELOW) for span in silent for part in span.without(spoken)]
    return Series.of(rows)
