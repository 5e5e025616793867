"""Fills the hours that a city page leaves open from GeoMet's models, best model first.

A model's last word on an hour counts until the same model or a finer one gives another. Where that word
is not from its newest run, the next model is asked as well, and the worse of the two counts.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Mapping, Sequence
from datetime import datetime
from itertools import pairwise, product
from math import inf
from typing import NamedTuple, TypeVar

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import (
    LIFE_AFTER_CONFIRMATION,
    Forecast,
    Origin,
    Reading,
    Series,
    Shortfall,
    Values,
)
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import HOUR, Span, merged
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.geomet.layers import MODELS, Layer, Model
from weatherwyze.feeds.geomet.service import GeoMet
from weatherwyze.feeds.geomet.values import Reader, Track, Value
from weatherwyze.feeds.geomet.wanted import Detail, Wanted

LONGEST_STEP = 3 * HOUR  # model times further apart than this leave a gap between them
_OF_INDICES = (Measure.TEMPERATURE, Measure.WIND_SPEED, Measure.DEW_POINT)

Result = TypeVar("Result")


class Step(NamedTuple):
    span: Span
    times: tuple[datetime, ...]  # the model times that speak for it


class Filling:
    """One check's reading of the models at one position. `sustained` is the forecaster's wind there."""

    def __init__(
        self, geomet: GeoMet, position: Position, sustained: Series, now: datetime, deadline: Deadline
    ) -> None:
        self._geomet, self._position, self._sustained = geomet, position, sustained
        self._now, self._deadline, self.reader = now, deadline, Reader(geomet, now, deadline)
        self._asked: dict[Measure, list[Span]] = defaultdict(list)
        self._readings: dict[Measure, list[tuple[Origin, Reading]]] = defaultdict(list)
        self.oldest_look = now  # at any layer's newest run
        self.shortfalls: list[Shortfall] = []

    async def fill(self, wanted: Wanted) -> list[Forecast]:
        for detail, asked in wanted.rounds(lambda measure: [r for _, r in self._readings[measure]]):
            hours: dict[Measure, list[Span]] = defaultdict(list)
            for measure, spans in asked:
                hours[measure] += (part for span in spans for part in span.without(self._asked[measure]))
            await self._all([self._fill(measure, merged(spans), detail) for measure, spans in hours.items()])
        return _forecasts(self._readings, self._now)

    async def _all(self, jobs: Sequence[Awaitable[Result]]) -> list[Result]:
        # With no time to wait for anything, tasks would be pure cost.
        return await asyncio.gather(*jobs) if self._deadline.left else [await job for job in jobs]

    async def _fill(self, measure: Measure, left: list[Span], detail: Detail) -> None:
        self._asked[measure] = merged(self._asked[measure] + left)
        for model in MODELS:
            if left and measure in model.layers:
                layers = model.layers[measure]
                tracks = await self._all([self._track(model, each, measure, left, detail) for each in layers])
                done = merged(await self._ask_model(tracks, left, detail))
                left = [rest for span in left for rest in span.without(done)]

    async def _track(
        self, model: Model, layer: Layer, measure: Measure, spans: list[Span], detail: Detail
    ) -> Track:
        run = None
        if detail != "remembered":
            entry = await self._geomet.runs.get(layer.name, self._deadline)
            self.reader.due |= self._geomet.runs.is_due(layer.name)
            if (run := entry.value) is None or self._now >= run.confirmed + LIFE_AFTER_CONFIRMATION:
                self.shortfalls += [Shortfall(entry.failure, span, measure) for span in spans]
            self.oldest_look = min(self.oldest_look, run.confirmed if run else self._now)
        return Track(model, layer, measure, model.cell_at(self._position), run, run.offers() if run else {})

    async def _ask_model(self, tracks: Sequence[Track], spans: list[Span], detail: Detail) -> list[Span]:
        """Records what one model says in `spans`, and returns the parts that need no other model."""
        first, steps = tracks[0], _steps(tracks[0].layer, self._times(tracks, spans, detail), spans)
        times = sorted({time for step in steps for time in step.times})
        refreshed = await self._all([self.reader.refresh(track, time) for time in times for track in tracks])
        failures = [
            (time, cause) for (time, _), cause in zip(product(times, tracks), refreshed, strict=True) if cause
        ]
        done = []
        for step in steps:
            values = [self.reader.value(track, time) for track in tracks for time in step.times]
            self._record(first, step, spans, values)
            causes = [cause for time, cause in failures if time in step.times]
            if all(value and value.is_newest for value in values):
                if step.span.end <= self._now or all(self._now < v.origin.expires for v in values if v):
                    done.append(step.span)
                else:
                    causes = [Cause.STALE]
            # What was refused to save requests is no shortfall: the next model answers, or gives its cause.
            saved = self._geomet.is_dispensable(first.layer.name, step.times[-1])
            if causes and not (saved and set(causes) == {Cause.BUDGET_SPENT}):
                asked = filter(None, (span.within(step.span) for span in spans))
                self.shortfalls += [Shortfall(causes[0], part, first.measure) for part in asked]
        return done

    def _times(self, tracks: Sequence[Track], spans: list[Span], detail: Detail) -> list[datetime]:
        """A time that one layer does not reach is left to the next model."""
        remembered = [self._geomet.memory.said(track.layer.name, track.cell) for track in tracks]
        reached = [{*track.offers, *said} for track, said in zip(tracks, remembered, strict=True)]
        times = set.intersection(*filter(None, reached)) if any(reached) else set()
        if detail == "sparse":
            kept = {*remembered[0], *(edge for span in spans for edge in span)}
            times = {time for time in times if time in kept or not time.hour % (LONGEST_STEP // HOUR)}
        return sorted(t for t in times if spans[0].start - LONGEST_STEP <= t <= spans[-1].end + LONGEST_STEP)

    def _record(self, track: Track, step: Step, spans: list[Span], values: Sequence[Value | None]) -> None:
        if not (known := [value for value in values if value]):
            return
        measure, numbers = track.measure, [value.number for value in known]
        origin = min(value.origin for value in known)._replace(
            confirmed=min(v.origin.confirmed for v in known)
        )
        partial = track.layer.warns_only or len(known) < len(values)
        parts = [part for span in spans if (part := span.within(step.span))]
        if track.layer.block:
            # A total keeps its whole block, less what a finer model has already put in that block.
            counted = sum(r.low for _, r in self._readings[measure] if r.span.overlaps(step.span))
            parts, numbers = [step.span], [max(0.0, numbers[0] - counted)]
        for part in parts:
            # A model whose gust is under the forecaster's sustained wind has missed that wind.
            disputed = measure is Measure.WIND_GUST and any(
                wind.low > max(numbers) for wind in self._sustained.touching(part)
            )
            found = [Reading(part, *bounds) for bounds in _bounds(measure, numbers, partial or disputed)]
            self._readings[measure] += [(origin, reading) for reading in found]
            if measure is Measure.TEMPERATURE and not partial and min(numbers) > 0:  # no fog can freeze
                self._readings[Measure.FREEZING_FOG].append((origin, Reading(part, 0.0, 0.0)))


def _steps(layer: Layer, times: Sequence[datetime], spans: Sequence[Span]) -> list[Step]:
    if block := layer.block:  # blocks that end at other hours would overlap these
        steps = (Step(Span(end - block, end), (end,)) for end in times if not end.hour % (block // HOUR))
    else:
        steps = (Step(Span(a, b), (a, b)) for a, b in pairwise(times) if b - a <= LONGEST_STEP)
    return [step for step in steps if any(map(step.span.overlaps, spans))]


def _bounds(measure: Measure, numbers: Sequence[float], partial: bool) -> list[tuple[float, float]]:
    """Between two model times the worse counts. A partial answer can breach a limit and never clear it."""
    least, most = min(numbers), max(numbers)
    if measure is Measure.TEMPERATURE:  # the one measure for which either end can be the worse
        return [(-inf, least), (most, inf)] if partial else sorted({(least, least), (most, most)})
    if measure is Measure.VISIBILITY:
        return [(-inf if partial else least, least)]
    return [(most, inf if partial else most)]


def _forecasts(readings: Mapping[Measure, Sequence[tuple[Origin, Reading]]], now: datetime) -> list[Forecast]:
    """One for each run of each model. What has expired is kept apart, so that the rest can still clear."""
    groups: dict[tuple[str, datetime, bool], list[tuple[Measure, Origin, Reading]]] = defaultdict(list)
    for measure, found in readings.items():
        for origin, reading in found:
            groups[origin.name, origin.issued, now < origin.expires].append((measure, origin, reading))
    forecasts = []
    for key, own in sorted(groups.items()):
        # An index needs its measures in one forecast, so a half-replaced run borrows those that are newer.
        hours = merged(reading.span for measure, _, reading in own if measure in _OF_INDICES)
        newer = (
            each for other, group in groups.items() if other[0] == key[0] and other > key for each in group
        )
        borrowed = [
            e
            for e in newer
            if e[0] in _OF_INDICES and now < e[1].expires and any(map(e[2].span.overlaps, hours))
        ]
        rows: dict[Measure, list[Reading]] = defaultdict(list)
        for measure, _, reading in own + borrowed:
            rows[measure].append(reading)
        origin = min((origin for _, origin, _ in own), key=lambda origin: origin.confirmed)
        forecasts.append(
            Forecast(origin, Values({measure: Series.of(each) for measure, each in rows.items()}))
        )
    return forecasts
