"""Each model's last word on one layer at one time: fetched if a newer run has it, and else remembered."""

import asyncio
from datetime import datetime
from typing import NamedTuple

from weatherwyze.domain.body import Body
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import Origin
from weatherwyze.domain.measures import BASE_UNIT, Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.units import convert
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.fields import possible
from weatherwyze.feeds.geomet.layers import CHANCE_OF_MODELLED_FOG, FOG_BELOW, HEAVY, Layer, Model
from weatherwyze.feeds.geomet.memory import Said
from weatherwyze.feeds.geomet.service import Answer, GeoMet
from weatherwyze.feeds.geomet.wms import Ask, Run

MOST_AT_ONCE = 12  # requests; with all of a long check's in the queue, every other check would time out


class Track(NamedTuple):
    """One layer at one cell, through time."""

    model: Model
    layer: Layer
    measure: Measure
    cell: Position
    run: Run | None  # the newest
    offers: dict[datetime, datetime]  # see `Run.offers`


class Value(NamedTuple):
    number: float  # in the measure's base unit
    origin: Origin
    is_newest: bool


class Reader:
    """One check's requests to GeoMet."""

    def __init__(self, geomet: GeoMet, now: datetime, deadline: Deadline) -> None:
        self._geomet, self._now, self._deadline = geomet, now, deadline
        self._slots = asyncio.Semaphore(MOST_AT_ONCE)
        self.bodies: set[Body] = set()
        self.due = False  # whether a fetch could bring something that was not read

    async def refresh(self, track: Track, time: datetime) -> Cause | None:
        """Has the newest run's value remembered, or says why it is not."""
        layer, measure, run = track.layer, track.measure, track.offers.get(time)
        said = self._geomet.memory.said(layer.name, track.cell).get(time)
        if run is None or (said and said.run >= run):
            return None
        ask = Ask(layer.name, layer.unit, track.cell, track.model.reach_km, run, time)
        answer = proof = await self._answer(ask)
        if isinstance(answer, Cause):
            return answer
        if answer.value is None and layer.witness:
            # Our assumption: with a temperature at the same cell, run and time, empty means nil.
            layer, measure = Layer(layer.witness, "degC"), Measure.TEMPERATURE
            proof = await self._answer(ask._replace(layer=layer.name, unit=layer.unit))
        if isinstance(proof, Cause):
            return proof
        if proof.value is None:
            return Cause.NOT_FORECAST
        if not is_possible(proof.value, layer, measure):
            return Cause.UNREADABLE
        self._geomet.memory.remember(
            ask.layer, ask.cell, time, Said(run, answer.value, tuple(sorted({answer.body, proof.body})))
        )
        return None

    def value(self, track: Track, time: datetime) -> Value | None:
        said = self._geomet.memory.said(track.layer.name, track.cell).get(time)
        if said is None or (number := self._number(track, time, said.value)) is None:
            return None
        # No later run will speak of a past hour that the newest has dropped.
        is_newest = said.run >= track.offers[time] if time in track.offers else time <= self._now
        confirmed = said.run
        if track.run and is_newest:
            confirmed = track.run.confirmed
        elif track.run and track.run.previous and track.run.previous[0] == said.run:
            confirmed = track.run.previous[1]
        self.bodies.update(said.bodies)
        return Value(number, Origin("ECCC", "model", track.model.name, said.run, confirmed), is_newest)

    def _number(self, track: Track, time: datetime, given: float | None) -> float | None:
        if given is None:
            return 0.0
        if track.measure is Measure.FREEZING_FOG:  # asked for only in frost
            return CHANCE_OF_MODELLED_FOG * (given < FOG_BELOW)
        if track.measure is Measure.HEAVY_PRECIPITATION:
            # The index says how hard it falls if it falls, so it is as likely as any precipitation.
            chance = self._geomet.memory.said(
                track.model.layers[Measure.PRECIPITATION][0].name, track.cell
            ).get(time)
            return 0.0 if given < HEAVY else (chance.value or 0.0) if chance else None
        return convert(given, track.layer.unit, BASE_UNIT[track.measure])

    async def _answer(self, ask: Ask) -> Answer | Cause:
        if answer := self._geomet.values.snapshot(ask).value:
            return answer
        async with self._slots:
            # Refused here, since a refusal in the cache would cost a task and push a real value out.
            if not self._geomet.can_afford(ask):
                return Cause.BUDGET_SPENT
            entry = await self._geomet.values.get(ask, self._deadline)
        self.due |= entry.value is None and self._geomet.values.is_due(ask)
        return entry.value or entry.failure


def is_possible(value: float, layer: Layer, measure: Measure) -> bool:
    if measure is Measure.HEAVY_PRECIPITATION:
        return value in range(HEAVY + 1)
    measure = Measure.VISIBILITY if measure is Measure.FREEZING_FOG else measure
    return possible(convert(value, layer.unit, BASE_UNIT[measure]), measure) is not None
