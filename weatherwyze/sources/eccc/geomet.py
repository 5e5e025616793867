"""GeoMet's runs and values, cached, within the daily budget."""

from typing import NamedTuple

from weatherwyze.domain.spans import DAY, HOUR, MINUTE, Clock
from weatherwyze.sources.body import Body
from weatherwyze.sources.cache import Cache
from weatherwyze.sources.eccc import wms
from weatherwyze.sources.eccc.wms import Ask, Run
from weatherwyze.sources.fetch import Fetcher

RUN_REFRESH = 30 * MINUTE
MOST_LAYERS = 100
MOST_VALUES = 100_000  # more than a day's budget
# Soonest first: an hour this far ahead is asked for only while less than this share is spent.
SHARE_BY_LEAD = ((6 * HOUR, 0.97), (DAY, 0.85), (2 * DAY, 0.65), (3 * DAY, 0.45))
SHARE_BEYOND = 0.25


class Answer(NamedTuple):
    value: float | None
    body: Body


class GeoMet:
    def __init__(self, fetcher: Fetcher, clock: Clock) -> None:
        self._fetcher, self._clock = fetcher, clock
        self.runs = Cache(self._load_run, RUN_REFRESH, MOST_LAYERS, clock, fetcher.health)
        # One run's value for one time never changes.
        self.values = Cache(self._load_value, 2 * DAY, MOST_VALUES, clock, fetcher.health)

    async def close(self) -> None:
        await self.runs.close()
        await self.values.close()

    async def _load_run(self, layer: str, _: Run | None) -> Run:
        now = self._clock()
        return wms.parse_run(await self._fetcher.get("", wms.capabilities_query(layer)), layer, now)

    async def _load_value(self, ask: Ask, _: Answer | None) -> Answer:
        lead = ask.time - self._clock()
        share = next((share for within, share in SHARE_BY_LEAD if lead <= within), SHARE_BEYOND)
        reply = await self._fetcher.using(share).get("", wms.value_query(ask))
        return Answer(wms.parse_value(reply, ask), reply.body())
