"""One model's values at one cell: fetches those that a newer run has, and remembers the usable ones."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.measures import BASE_UNIT, Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.units import convert
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.fields import possible
from weatherwyze.feeds.geomet.layers import CHANCE_OF_MODELLED_FOG, FOG_BELOW, HEAVY, Layer, Model
from weatherwyze.feeds.geomet.service import Answer, GeoMet, Said
from weatherwyze.feeds.geomet.wms import Ask

MOST_AT_ONCE = 12  # requests; with all of a long check's in the queue, every other check would time out


class Requests:
    """One check's requests for values."""

    def __init__(self, geomet: GeoMet, deadline: Deadline) -> None:
        self._geomet, self._deadline = geomet, deadline
        self._slots = asyncio.Semaphore(MOST_AT_ONCE)

    async def send(self, asks: Sequence[tuple[Layer, Ask]], measure: Measure) -> dict[Ask, Cause]:
        """Has the usable answers remembered, and returns why each of the others is of no use."""
        if self._deadline.left:
            found = await asyncio.gather(*(self._read(*each, measure) for each in asks))
        else:  # nothing will be waited for, so tasks would be pure cost
            found = [await self._read(*each, measure) for each in asks]
        return {ask: cause for (_, ask), cause in zip(asks, found, strict=True) if cause}

    async def _read(self, layer: Layer, ask: Ask, measure: Measure) -> Cause | None:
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
        self._geomet.remember(ask, Said(ask.run, answer.value, tuple({answer.body: 0, proof.body: 0})))
        return None

    async def _answer(self, ask: Ask) -> Answer | Cause:
        if answer := self._geomet.values.held(ask).value:
            return answer
        async with self._slots:
            # Refused here, since a refusal in the cache would cost a task and push a real value out.
            if not self._geomet.can_afford(ask):
                return Cause.BUDGET_SPENT
            entry = await self._geomet.values.get(ask, self._deadline)
        return entry.value or entry.failure


def is_possible(value: float, layer: Layer, measure: Measure) -> bool:
    if measure is Measure.HEAVY_PRECIPITATION:
        return value in range(HEAVY + 1)
    measure = Measure.VISIBILITY if measure is Measure.FREEZING_FOG else measure
    return possible(convert(value, layer.unit, BASE_UNIT[measure]), measure) is not None


def in_base_unit(
    geomet: GeoMet, model: Model, cell: Position, measure: Measure, layer: Layer, time: datetime
) -> float | None:
    said = geomet.said(layer.name, cell).get(time)
    if said is None or said.value is None:
        return None if said is None else 0.0
    if measure is Measure.FREEZING_FOG:  # asked for only in frost
        return CHANCE_OF_MODELLED_FOG * (said.value < FOG_BELOW)
    if measure is Measure.HEAVY_PRECIPITATION:
        # The index says how hard it falls if it falls, so it is as likely as any precipitation.
        chance = model.layers[Measure.PRECIPITATION][0]
        return (
            in_base_unit(geomet, model, cell, Measure.PRECIPITATION, chance, time)
            if said.value == HEAVY
            else 0.0
        )
    return convert(said.value, layer.unit, BASE_UNIT[measure])
