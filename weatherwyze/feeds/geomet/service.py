"""GeoMet's runs and values, cached, within the daily budget."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from weatherwyze.domain.body import Body
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.spans import DAY, HOUR, MINUTE, Clock
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.fetch import Fetcher
from weatherwyze.feeds.geomet import wms
from weatherwyze.feeds.geomet.layers import COSTLY
from weatherwyze.feeds.geomet.memory import ModelMemory
from weatherwyze.feeds.geomet.wms import Ask, Run

RUN_REFRESH = 30 * MINUTE
MOST_LAYERS = 100
MOST_VALUES = 100_000  # more than a day's budget
NEAR = 36 * HOUR  # from early morning to the end of tomorrow's work
# Soonest first: an hour this far ahead is asked for only while less than this share is spent.
SHARE_BY_LEAD = ((6 * HOUR, 0.98), (DAY, 0.96), (NEAR, 0.94), (3 * DAY, 0.92))
SHARE_BEYOND = 0.9
# Beyond NEAR, a costly model gives way to GDPS once this share is spent. Keeping its last run
# instead would save more, but could clear a storm that its newest run has.
SPARE_SHARE = 0.4


class Answer(NamedTuple):
    value: float | None
    body: Body


class GeoMet:
    def __init__(self, fetcher: Fetcher, clock: Clock) -> None:
        self._fetcher, self._clock = fetcher, clock
        # All the far hours come due at once, and must not spend what the day's later runs will need.
        self._far = replace(fetcher, allowance=fetcher.allowance and fetcher.allowance.leftovers())
        self.runs = fetcher.cache("geomet_runs", self._load_run, RUN_REFRESH, MOST_LAYERS)
        # One run's value for one time never changes. It is stored just long enough to spare another replica
        # the request, since `memory` keeps the usable ones.
        self.values = fetcher.cache("geomet_values", self._load_value, 2 * DAY, MOST_VALUES, kept_for=HOUR)
        self.memory = ModelMemory("geomet_memory", MOST_VALUES, fetcher.snapshots)

    def is_dispensable(self, layer: str, time: datetime) -> bool:
        """Whether a cheaper model is asked when this is refused."""
        return layer in COSTLY and time > self._clock() + NEAR

    def can_afford(self, ask: Ask) -> bool:
        fetcher, share = self._terms(ask)
        return fetcher.allowance is None or fetcher.allowance.has_room(share)

    async def _load_run(self, layer: str, earlier: Run | None) -> Run:
        now = self._clock()
        run = wms.parse_run(await self._fetcher.get("", wms.capabilities_query(layer)), layer, now)
        if earlier and run.started < earlier.started:
            raise SourceError(Cause.STALE, f"{layer} lists a run older than the one already read")
        if earlier is None:
            return run
        return run._replace(
            previous=earlier.previous
            if run.started == earlier.started
            else (earlier.started, earlier.confirmed)
        )

    async def _load_value(self, ask: Ask, _: Answer | None) -> Answer:
        fetcher, share = self._terms(ask)
        reply = await fetcher.using(share).get("", wms.value_query(ask))
        return Answer(wms.parse_value(reply, ask), reply.body())

    def _terms(self, ask: Ask) -> tuple[Fetcher, float]:
        if self.is_dispensable(ask.layer, ask.time):
            return self._far, SPARE_SHARE
        lead = ask.time - self._clock()
        share = next((share for within, share in SHARE_BY_LEAD if lead <= within), SHARE_BEYOND)
        return self._fetcher if lead <= NEAR else self._far, share
