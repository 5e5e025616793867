"""The chances of thunder and freezing rain, from the grid's words and numbers together."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from weatherwyze.domain.forecast import Series
from weatherwyze.domain.spans import Span, merged
from weatherwyze.feeds.nws.layers import Numbers, layer_of, span_of

SILENT_BELOW = 15.0
_CERTAIN = (75.0, 100.0)
_CHANCE = {
    "slight_chance": (15.0, 24.0),
    "isolated": (15.0, 24.0),
    "few": (15.0, 24.0),
    "patchy": (15.0, 24.0),
    "chance": (25.0, 54.0),
    "scattered": (25.0, 54.0),
    "areas": (25.0, 54.0),
    "likely": (55.0, 74.0),
    "numerous": (55.0, 74.0),
}
_THUNDER = frozenset({"thunderstorms"})
_FREEZING = frozenset({"freezing_rain", "freezing_drizzle"})
# A word outside these may be a new name for either hazard, so its hours are not silent.
KNOWN_WORDS = _THUNDER.union(
    _FREEZING,
    ("blowing_dust", "blowing_sand", "blowing_snow", "drizzle", "fog", "freezing_fog", "freezing_spray"),
    ("frost", "hail", "haze", "ice_crystals", "ice_fog", "rain", "rain_showers", "sleet", "smoke"),
    ("snow", "snow_showers", "volcanic_ash", "water_spouts"),
)

Row = tuple[Span, float, float]


class Wording(NamedTuple):
    """What the `weather` layer says of one stretch of time."""

    span: Span
    chances: dict[str, tuple[float, float]]  # each word's range, in percent
    whole: bool  # every item was understood

    def range_of(self, words: frozenset[str]) -> tuple[float, float] | None:
        return max((self.chances[word] for word in words if word in self.chances), default=None)


def wordings(raw: object) -> list[Wording]:
    layer = layer_of(raw)
    return [
        _wording(span, items)
        for entry in (layer["values"] if layer else ())
        if (span := span_of(entry.get("validTime")))
        and isinstance(items := entry.get("value"), list)
        and items
    ]


def _wording(span: Span, items: list[object]) -> Wording:
    chances: dict[str, tuple[float, float]] = {}
    whole = True
    for item in items:
        word, coverage = (
            (item.get("weather", ""), item.get("coverage")) if isinstance(item, dict) else ("", "")
        )
        if isinstance(word, str) and word in KNOWN_WORDS:
            chance = _CHANCE.get(str(coverage), _CERTAIN)
            chances[word] = max(chance, chances.get(word, chance))
        elif word is not None or coverage is not None:  # fair weather is one item of nulls
            whole = False
    return Wording(span, chances, whole)


def thunder(words: list[Wording], chance: Numbers) -> Series:
    rows = [row for wording in words for row in _thunder_rows(wording, chance)]
    worded = merged(wording.span for wording in words)
    rows += [(part, low, high) for span, low, high in chance.series.rows() for part in span.without(worded)]
    return Series.of(rows)


def _thunder_rows(wording: Wording, chance: Numbers) -> Iterator[Row]:
    stated = wording.range_of(_THUNDER)
    given = chance.series.touching(wording.span)
    for span, number, _ in given:
        counts = number if stated is None or number >= stated[0] else stated[1]
        yield span.within(wording.span) or span, counts, counts
    bad = merged(chance.bad)
    for span in wording.span.without([reading.span for reading in given]):
        # A number that was sent and cannot be read may have been any, so the words can only warn.
        readable = [] if chance.unreadable or not wording.whole else span.without(bad)
        for part in readable:
            yield (part, stated[1], stated[1]) if stated else (part, 0.0, SILENT_BELOW)
        if stated:
            yield from ((part, stated[1], inf) for part in span.without(readable))


def freezing_rain(words: list[Wording], ice: Series) -> Series:
    stated = [(wording, wording.range_of(_FREEZING)) for wording in words]
    mentioned = [wording.span for wording, chance in stated if chance]
    # Ice that builds up with no word of freezing rain contradicts the silence, which then clears nothing.
    unexplained = merged(
        span for span, amount, _ in ice.rows() if amount > 0 and not any(map(span.overlaps, mentioned))
    )
    rows: list[Row] = []
    for wording, chance in stated:
        if chance:
            rows.append((wording.span, chance[1], chance[1] if wording.whole else inf))
        elif wording.whole:
            rows += [(part, 0.0, SILENT_BELOW) for part in wording.span.without(unexplained)]
    return Series.of(rows)
