"""Fills the hours that a city page leaves open from GeoMet's models, best model first.

A model's last word on an hour counts until the same model or a finer one gives another. Where that word
is not from its newest run, the next model is asked as well, and the worse of the two counts.
"""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from math import inf
from typing import NamedTuple

from weatherwyze.domain.body import Body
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
from weatherwyze.feeds.geomet.values import Requests, in_base_unit
from weatherwyze.feeds.geomet.wanted import Detail, Wanted
from weatherwyze.feeds.geomet.wms import Ask, Run

LONGEST_STEP = 3 * HOUR  # model times further apart than this leave a gap between them
_OF_INDICES = (Measure.TEMPERATURE, Measure.WIND_SPEED, Measure.DEW_POINT)


class Step(NamedTuple):
    span: Span
    times: tuple[datetime, ...]  # the model times that speak for it


class Filling:
    """One check's reading of the models at one position. `sustained` is the forecaster's wind there."""

    def __init__(
        self, geomet: GeoMet, position: Position, sustained: Series, now: datetime, deadline: Deadline
    ) -> None:
        self._geomet, self._position, self._sustained = geomet, position, sustained
        self._now, self._deadline, self._requests = now, deadline, Requests(geomet, deadline)
        self._asked: dict[Measure, list[Span]] = defaultdict(list)
        self._readings: dict[Measure, list[tuple[Origin, Reading]]] = defaultdict(list)
        self.oldest_look = now  # at any layer's newest run
        self.shortfalls: list[Shortfall] = []
        self.bodies: set[Body] = set()

    async def fill(self, wanted: Wanted) -> list[Forecast]:
        for detail, asked in wanted.rounds(lambda measure: [r for _, r in self._readings[measure]]):
            hours: dict[Measure, list[Span]] = defaultdict(list)
            for measure, spans in asked:
                hours[measure] += (part for span in spans for part in span.without(self._asked[measure]))
            fills = [self._fill(measure, merged(spans), detail) for measure, spans in hours.items() if spans]
            if self._deadline.left:
                await asyncio.gather(*fills)
            else:  # nothing will be waited for, so tasks would be pure cost
                for fill in fills:
                    await fill
        return _forecasts(self._readings, self._now)

    async def _fill(self, measure: Measure, left: list[Span], detail: Detail) -> None:
        self._asked[measure] = merged(self._asked[measure] + left)
        for model in MODELS:
            if left and measure in model.layers:
                done = merged(await self._ask_model(model, measure, left, detail))
                left = [rest for span in left for rest in span.without(done)]

    async def _ask_model(
        self, model: Model, measure: Measure, spans: list[Span], detail: Detail
    ) -> list[Span]:
        """Records what the model says in `spans`, and returns the parts that need no other model."""
        layers, cell = model.layers[measure], _cell(model, self._position)
        runs = {} if detail == "remembered" else await self._runs(layers, measure, spans)
        offers = {layer: run.offers() for layer, run in runs.items()}
        times = [{*offers.get(layer, ()), *self._geomet.said(layer.name, cell)} for layer in layers]
        # A time that one layer does not reach is left to the next model.
        shared = set.intersection(*filter(None, times)) if any(times) else set()
        if detail == "sparse":
            free = {*self._geomet.said(layers[0].name, cell), *(edge for span in spans for edge in span)}
            shared = {time for time in shared if time in free or not time.hour % (LONGEST_STEP // HOUR)}
        steps = _steps(layers[0], sorted(shared), spans)
        asks = {
            (layer, time): Ask(layer.name, layer.unit, cell, model.reach_km, offered[time], time)
            for time in sorted({time for step in steps for time in step.times})
            for layer, offered in offers.items()
            if time in offered
            and not ((said := self._geomet.said(layer.name, cell).get(time)) and said.run >= offered[time])
        }
        failed = await self._requests.send([(layer, ask) for (layer, _), ask in asks.items()], measure)
        done = []
        for step in steps:
            keys = [(layer, time) for layer in layers for time in step.times]
            causes = [failed[asks[key]] for key in keys if asks.get(key) in failed]
            numbers, origins, newest = [], [], not causes
            for layer, time in keys:
                number = in_base_unit(self._geomet, model, cell, measure, layer, time)
                if number is None:
                    newest = False
                    continue
                said = self._geomet.said(layer.name, cell)[time]
                # No later run will speak of a past hour that the newest has dropped.
                is_last = said.run >= offers.get(layer, {}).get(time, said.run if time <= self._now else time)
                newest &= is_last
                numbers.append(number)
                origins.append((said.run, _confirmed(said.run, runs.get(layer), is_last=is_last)))
                self.bodies.update(said.bodies)
            if numbers:
                started, confirmed = map(min, zip(*origins, strict=True))
                origin = Origin("ECCC", "model", model.name, started, confirmed)
                partial = layers[0].warns_only or len(numbers) < len(keys)
                self._record(origin, measure, step, spans, numbers, partial=partial)
                if newest and (self._now < origin.expires or step.span.end <= self._now):
                    done.append(step.span)
                    continue
            saved = self._geomet.is_dispensable(layers[0].name, step.times[-1])
            # What was refused to save requests is no shortfall: the next model answers, or gives its cause.
            if newest or (causes and not (saved and set(causes) == {Cause.BUDGET_SPENT})):
                self.shortfalls.append(Shortfall(causes[0] if causes else Cause.STALE, step.span, measure))
        return done

    async def _runs(self, layers: Sequence[Layer], measure: Measure, spans: list[Span]) -> dict[Layer, Run]:
        for layer in layers:
            self._geomet.runs.start(layer.name, self._deadline)
        runs = {}
        for layer in layers:
            entry = await self._geomet.runs.get(layer.name, self._deadline)
            if entry.value is None or self._now >= entry.value.confirmed + LIFE_AFTER_CONFIRMATION:
                self.shortfalls += [Shortfall(entry.failure, span, measure) for span in spans]
            if entry.value:
                runs[layer] = entry.value
                self.oldest_look = min(self.oldest_look, entry.value.confirmed)
        return runs

    def _record(
        self,
        origin: Origin,
        measure: Measure,
        step: Step,
        spans: list[Span],
        numbers: list[float],
        *,
        partial: bool,
    ) -> None:
        parts = [part for span in spans if (part := span.within(step.span))]
        if len(step.times) == 1:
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
            if measure is Measure.TEMPERATURE and not partial and min(numbers) > 0:
                self._readings[Measure.FREEZING_FOG].append((origin, Reading(part, 0.0, 0.0)))


def _cell(model: Model, position: Position) -> Position:
    return Position(*(round(round(d / model.snap_degrees) * model.snap_degrees, 4) for d in position))


def _confirmed(started: datetime, newest: Run | None, *, is_last: bool) -> datetime:
    """When a value of the run that started then was last known to be the model's last word."""
    if newest and is_last:
        return newest.confirmed
    return newest.previous[1] if newest and newest.previous and newest.previous[0] == started else started


def _steps(layer: Layer, times: Sequence[datetime], spans: Sequence[Span]) -> list[Step]:
    times = [time for time in times if spans[0].start - LONGEST_STEP <= time <= spans[-1].end + LONGEST_STEP]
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
