"""A chart's figures in words, rounded so that each stays on its own side of a limit."""

from collections.abc import Iterable, Sequence
from math import isfinite
from typing import NamedTuple

from weatherwyze.domain.derived import Row
from weatherwyze.domain.findings import Breach
from weatherwyze.domain.limits import Limit, Threshold, wind_growth
from weatherwyze.domain.measures import BASE_UNIT, CHANCES, TOTALS, Measure
from weatherwyze.domain.units import DECIMALS, RESOLUTION, convert
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.quantities import display_of, figure
from weatherwyze.text.speaker import Speaker, sentence
from weatherwyze.text.times import FROM_TO

_TOTAL = Translatable("total {amount}")
_UNMENTIONED = Translatable("not forecast ({range})")
_HELD = Translatable("held from an earlier check")


class Note(NamedTuple):
    """The key to one breach's mark."""

    level: str
    text: str


def threshold_text(speaker: Speaker, measure: Measure, threshold: Threshold, least_decimals: int = 0) -> str:
    _, symbol, decimals = display_of(measure, speaker.units)
    return figure(_edge(speaker, measure, threshold, max(decimals, least_decimals)), symbol, speaker.language)


def drawn_value(breach: Breach, limit: Limit) -> float:
    return breach.value / wind_growth(breach.height) * limit.growth


class Figures(NamedTuple):
    speaker: Speaker
    limit: Limit

    def of(self, value: float, *, bare: bool = False) -> str:
        symbol = "" if bare else display_of(self.limit.measure, self.speaker.units).symbol
        return figure(self._rounded(value, self.decimals([value])), symbol, self.speaker.language)

    def decimals(self, values: Iterable[float]) -> int:
        """The fewest that keep each of these apart from each limit that it does not equal."""
        measure, finite = self.limit.measure, list(filter(isfinite, values))
        pairs = [(v, t) for v in finite for t in self.limit.thresholds if abs(v - t.value) > RESOLUTION]
        for places in range(display_of(measure, self.speaker.units).decimals, DECIMALS):
            if all(
                (self._rounded(value, places) - _edge(self.speaker, measure, threshold, places))
                * (value - threshold.value)
                > 0
                for value, threshold in pairs
            ):
                return places
        return DECIMALS

    def caption(self, rows: Sequence[Row]) -> str:
        """Of the worked hours. Empty when they have no value."""
        said = self._range(rows) if rows else ""
        if said and self.limit.measure in TOTALS:
            return self.speaker.say(_TOTAL, amount=said)
        if said and self.limit.measure in CHANCES and all(low == 0 < high < 100 for _, low, high in rows):
            return self.speaker.say(_UNMENTIONED, range=said)
        return said

    def before_the_job(self, rows: Sequence[Row]) -> str:
        """Of a total. Empty when nothing fell."""
        if not any(low for _, low, _ in rows):
            return ""
        return self.speaker.say(phrases.BEFORE_THE_JOB, reading=self._range(rows))

    def worst_reported(self, values: Sequence[float]) -> str:
        """A chance that was seen to happen has no figure worth giving."""
        if not values or self.limit.measure in CHANCES:
            return ""
        is_low = any(each.direction == "below" and min(values) < each.value for each in self.limit.thresholds)
        return self.of(min(values) if is_low else max(values))

    def note(self, breach: Breach) -> Note:
        speaker = self.speaker
        reading, _ = speaker.reading(breach)
        source = ", ".join(
            filter(None, (speaker.source_of(breach), speaker.say(_HELD) if breach.held else ""))
        )
        return Note(
            breach.level, f"{speaker.timed(breach.span, reading)} {source and sentence(source)}".strip()
        )

    def _range(self, rows: Sequence[Row]) -> str:
        lowest, highest = ends_of(self.limit.measure, rows)
        if not isfinite(highest):
            return f"≥ {self.of(lowest)}" if isfinite(lowest) else ""
        if not isfinite(lowest):
            return f"≤ {self.of(highest)}"
        first, top = self.of(lowest, bare=True), self.of(highest)
        return (
            top if first == self.of(highest, bare=True) else self.speaker.say(FROM_TO, first=first, last=top)
        )

    def _rounded(self, value: float, decimals: int) -> float:
        measure = self.limit.measure
        return round(
            convert(value, BASE_UNIT[measure], display_of(measure, self.speaker.units).unit), decimals
        )


def ends_of(measure: Measure, rows: Sequence[Row]) -> tuple[float, float]:
    """Where one end is open, the other is the most telling bound."""
    lows, highs = [low for _, low, _ in rows], [high for _, _, high in rows]
    if measure in TOTALS or not isfinite(max(highs)):
        return max(lows), max(highs)
    return min(lows), max(highs) if isfinite(min(lows)) else min(highs)


def _edge(speaker: Speaker, measure: Measure, threshold: Threshold, decimals: int) -> float:
    unit = display_of(measure, speaker.units).unit
    if threshold.unit == unit:
        return threshold.written
    return round(convert(threshold.value, BASE_UNIT[measure], unit), decimals)
