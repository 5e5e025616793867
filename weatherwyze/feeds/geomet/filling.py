"""Fills the hours that a city page leaves open from GeoMet's models, best model first."""

import asyncio
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from math import inf
from typing import NamedTuple

from weatherwyze.domain.body import Body
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.derived import INGREDIENTS
from weatherwyze.domain.forecast import LIFE_AFTER_CONFIRMATION, Forecast, Origin, Series, Shortfall, Values
from weatherwyze.domain.measures import BASE_UNIT, Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import HOUR, Span, merged
from weatherwyze.domain.units import convert
from weatherwyze.feeds.cache import Entry
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.fields import possible
from weatherwyze.feeds.geomet.layers import MODELS, Layer, Model
from weatherwyze.feeds.geomet.service import Answer, GeoMet
from weatherwyze.feeds.geomet.wms import Ask, Run

LONGEST_STEP = 3 * HOUR  # model times further apart than this leave a gap between them
MOST_AT_ONCE = 12  # requests; with all of a long check's in the queue, every other check would time out
_REFUSED = Entry[Answer](error=SourceError(Cause.BUDGET_SPENT, "the daily request budget is spent"))

Row = tuple[Span, float, float]


class Step(NamedTuple):
    span: Span
    times: tuple[datetime, ...]  # the model times that speak for it


class Filling:
    """One check's reading of the models at one position."""

    def __init__(
        self, geomet: GeoMet, position: Position, sustained: Series, now: datetime, deadline: Deadline
    ) -> None:
        self._sustained = sustained  # the forecaster's wind
        self._geomet, self._position, self._now, self._deadline = geomet, position, now, deadline
        self._rows: dict[tuple[str, datetime], dict[Measure, list[Row]]] = defaultdict(
            lambda: defaultdict(list)
        )
        self._confirmed: dict[tuple[str, datetime], datetime] = {}
        self._slots = asyncio.Semaphore(MOST_AT_ONCE)
        self.shortfalls: list[Shortfall] = []
        self.bodies: dict[Ask, Body] = {}

    async def fill(self, wanted: Mapping[Measure, Sequence[Span]]) -> list[Forecast]:
        fills = [self._fill_measure(measure, spans) for measure, spans in wanted.items()]
        if self._deadline.left:
            await asyncio.gather(*fills)
        else:  # nothing will be waited for, so tasks would be pure cost
            for fill in fills:
                await fill
        return [
            Forecast(
                Origin("ECCC", "model", name, started, self._confirmed[name, started]),
                Values({measure: Series.of(rows) for measure, rows in by_measure.items()}),
            )
            for (name, started), by_measure in sorted(self._rows.items())
        ]

    async def _fill_measure(self, measure: Measure, spans: Sequence[Span]) -> None:
        left = list(spans)
        for model in MODELS:
            # Hours already past matter only to a lookback, which is not worth a second model.
            if measure in model.layers and left and (model is MODELS[0] or left[-1].end > self._now):
                done = merged(await self._ask_model(model, measure, left))
                left = [rest for span in left for rest in span.without(done)]

    async def _ask_model(self, model: Model, measure: Measure, spans: list[Span]) -> list[Span]:
        """Records what the model says in `spans`, and returns the parts that need no other model."""
        layers = model.layers[measure]
        runs = await self._runs(layers, measure, spans)
        used = [run for run in runs if run]
        if not used:
            return []
        # A step that one layer does not reach is left whole to the next model.
        steps = sorted(set.intersection(*(set(_steps(layers[0], run, spans)) for run in used)))
        fresh = all(self._now < _origin(model, run).expires for run in used)
        cell = _cell(model, self._position)
        asks = {
            (layer, time): Ask(layer.name, layer.unit, cell, model.reach_km, run.started, time)
            for layer, run in zip(layers, runs, strict=True)
            if run
            for step in steps
            for time in step.times
        }
        values = await self._values(asks, measure)
        done = []
        for step in steps:
            answers = [
                values.get((layer, time), Cause.UNAVAILABLE) for layer in layers for time in step.times
            ]
            failures = [answer for answer in answers if isinstance(answer, Cause)]
            parts = [step.span] if layers[0].block else [p for span in spans if (p := span.within(step.span))]
            if fresh or not layers[0].block:
                self._record(model, used, measure, parts, answers, layers[0])
            if failures and not layers[0].block:  # totals would be counted twice
                self._recall(model, measure, step, parts)
            if set(failures) == {Cause.BUDGET_SPENT} and self._geomet.is_dispensable(
                layers[0].name, step.times[-1]
            ):
                continue  # no shortfall: the next model answers, or gives its own cause
            if failures or not fresh:
                self.shortfalls.append(
                    Shortfall(failures[0] if failures else Cause.STALE, step.span, measure)
                )
            else:
                done.append(step.span)
        return done

    def _recall(self, model: Model, measure: Measure, step: Step, parts: Sequence[Span]) -> None:
        """Until the new run is read, the last one still warns, or a coarser model would lift its Stop."""
        # A mere bound gives no wind chill or heat index. Exact values can clear too, until they expire.
        exact = any(measure in ingredients for ingredients in INGREDIENTS.values())
        for layer in model.layers[measure]:
            if run := self._geomet.superseded.get(layer.name):
                cell = _cell(model, self._position)
                asks = [Ask(layer.name, layer.unit, cell, model.reach_km, run.started, t) for t in step.times]
                held = {ask: answer for ask in asks if (answer := self._geomet.values.held(ask).value)}
                self.bodies |= {ask: answer.body for ask, answer in held.items()}
                values = [_in_base_unit(answer.value, layer, measure) for answer in held.values()]
                bound = not exact or len(held) < len(asks)
                self._record(model, [run], measure, parts, values, layer._replace(warns_only=bound))

    async def _runs(self, layers: Sequence[Layer], measure: Measure, spans: list[Span]) -> list[Run | None]:
        for layer in layers:
            self._geomet.runs.start(layer.name, self._deadline)
        runs = []
        for layer in layers:
            entry = await self._geomet.runs.get(layer.name, self._deadline)
            if entry.value is None or self._now >= entry.value.confirmed + LIFE_AFTER_CONFIRMATION:
                self.shortfalls += [Shortfall(entry.failure, span, measure) for span in spans]
            runs.append(entry.value)
        return runs

    async def _values(
        self, asks: Mapping[tuple[Layer, datetime], Ask], measure: Measure
    ) -> dict[tuple[Layer, datetime], float | Cause]:
        values = dict(zip(asks, await self._answers(list(asks.values())), strict=True))
        empty = {
            key: asks[key]._replace(layer=witness, unit="degC")
            for key, value in values.items()
            if value is None and (witness := key[0].witness)
        }
        for key, temperature in zip(empty, await self._answers(list(empty.values())), strict=True):
            # Our assumption: with a temperature at the same cell, run and time, empty means nil.
            values[key] = (
                0.0 if possible(temperature, Measure.TEMPERATURE) is not None else _cause(temperature)
            )
        return {key: _in_base_unit(value, key[0], measure) for key, value in values.items()}

    async def _answers(self, asks: Sequence[Ask]) -> list[float | Cause | None]:
        entries = {ask: self._geomet.values.held(ask) for ask in asks}
        missing = sorted((ask for ask in asks if not entries[ask].value), key=lambda ask: ask.time)
        # Refused here, since a refusal in the cache would cost a task and push a real value out.
        entries |= {ask: _REFUSED for ask in missing if not self._geomet.can_afford(ask)}
        missing = [ask for ask in missing if entries[ask] is not _REFUSED]
        if missing and self._deadline.left:
            entries.update(zip(missing, await asyncio.gather(*map(self._fetch, missing)), strict=True))
        self.bodies |= {ask: entry.value.body for ask, entry in entries.items() if entry.value}
        return [
            entry.value.value if entry.value else entry.failure for entry in map(entries.__getitem__, asks)
        ]

    async def _fetch(self, ask: Ask) -> Entry[Answer]:
        async with self._slots:
            return await self._geomet.values.get(ask, self._deadline)

    def _record(
        self,
        model: Model,
        runs: Sequence[Run],
        measure: Measure,
        parts: Sequence[Span],
        answers: Sequence[float | Cause],
        layer: Layer,
    ) -> None:
        numbers = [answer for answer in answers if not isinstance(answer, Cause)]
        if not numbers:
            return
        key = (model.name, min(run.started for run in runs))
        self._confirmed[key] = min(self._confirmed.get(key, self._now), *(run.confirmed for run in runs))
        partial = layer.warns_only or len(numbers) < len(answers)
        for part in parts:
            # A model whose gust is under the forecaster's sustained wind has missed that wind.
            disputed = measure is Measure.WIND_GUST and any(
                wind.low > max(numbers) for wind in self._sustained.touching(part)
            )
            self._rows[key][measure] += [
                (part, *bounds) for bounds in _bounds(measure, numbers, partial or disputed)
            ]


def _cell(model: Model, position: Position) -> Position:
    return Position(*(round(round(d / model.snap_degrees) * model.snap_degrees, 4) for d in position))


def _origin(model: Model, run: Run) -> Origin:
    return Origin("ECCC", "model", model.name, run.started, run.confirmed)


def _steps(layer: Layer, run: Run, spans: Sequence[Span]) -> list[Step]:
    first = bisect_left(run.times, spans[0].start - LONGEST_STEP)
    times = run.times[first : bisect_right(run.times, spans[-1].end + LONGEST_STEP)]
    if layer.block:
        ends = (time for time in times if not (time - run.started) % layer.block)
        steps = (Step(Span(end - layer.block, end), (end,)) for end in ends)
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


def _cause(answer: float | Cause | None) -> Cause:
    return answer if isinstance(answer, Cause) else Cause.NOT_FORECAST if answer is None else Cause.UNREADABLE


def _in_base_unit(answer: float | Cause | None, layer: Layer, measure: Measure) -> float | Cause:
    if answer is None or isinstance(answer, Cause):
        return _cause(answer)
    value = possible(convert(answer, layer.unit, BASE_UNIT[measure]), measure)
    return Cause.UNREADABLE if value is None else value
