"""The lightning adapter: which satellite sees a site, and the flashes near it."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import compress

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.observations import Observations
from weatherwyze.domain.question import Position
from weatherwyze.feeds.connect import Connections
from weatherwyze.feeds.deadline import SILENCE, Deadline
from weatherwyze.feeds.glm.flashes import Ring
from weatherwyze.feeds.glm.satellite import Satellite, View
from weatherwyze.feeds.source import SOON, Feed, Need, Observer
from weatherwyze.feeds.squares import squares_around
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable

# The satellites hang over 75°W and 137°W, and the sites are split midway. The files claim to see as far as
# 57°N or more. The slant there makes that doubtful, and saying "not watched" is the safer error.
EAST_VIEW, WEST_VIEW = View(15, -106, 52, -50), View(-15, -172, 52, -106)
BUCKET_RATE = 50.0  # requests a second: half an hour of files must fit in one check

_CONSEQUENCE = Translatable(
    "Lightning may go undetected, so crews must watch the sky themselves. "
    "Forecasts and alerts are still checked."
)
EAST = Feed("glm_east", Translatable("Satellite lightning, east"), Translatable("east"), False, _CONSEQUENCE)
WEST = Feed("glm_west", Translatable("Satellite lightning, west"), Translatable("west"), False, _CONSEQUENCE)


@dataclass
class _Watched:
    """The watch's jobs under one satellite, as places in its list."""

    rings: dict[int, Ring] = field(default_factory=dict)
    by_square: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    by_wait: dict[timedelta, list[int]] = field(default_factory=lambda: defaultdict(list))


class GlmSource(Observer):
    countries = ("US", "CA")
    feeds = (EAST, WEST)
    failing = Translatable("Satellite lightning is not arriving ({feeds}).")
    credit = phrases.CREDIT["GLM"]

    def __init__(self, connections: Connections) -> None:
        super().__init__(connections)
        settings = connections.settings

        def satellite(feed: Feed, view: View, url: object) -> Satellite:
            fetcher = connections.fetcher(feed.name, feed.name, url, per_second=BUCKET_RATE, accept="*/*")
            return Satellite(feed.name, view, fetcher)

        self.east = satellite(EAST, EAST_VIEW, settings.glm_east_url)
        self.west = satellite(WEST, WEST_VIEW, settings.glm_west_url)
        self._is_on = settings.lightning
        self._needs: Sequence[Need] = ()
        self._watched: dict[Satellite, _Watched] = {}
        self._gaps: dict[tuple[Satellite, timedelta], Cause | None] = {}  # as the watch last heard

    def read(self, need: Need, seen: Observations) -> Observations:
        if not (rule := need.lightning):
            return seen
        if not (satellite := self._over(need.position)):
            return _without_flashes(seen, Cause.NOT_WATCHED if self._is_on else Cause.SWITCHED_OFF)
        if not _is_soon(need.window.start, rule.wait, now := self._clock()):
            return seen
        gap, [near] = satellite.gap(rule.wait, now), satellite.flashes.near([(need.position, rule.reach_km)])
        if not (flashes := tuple(flash for flash in near if flash.minute > now - rule.wait)):
            return _without_flashes(seen, gap)
        return replace(seen, flashes=flashes, lightning_gap=gap, lightning_watched=gap is None)

    def is_due(self, need: Need) -> bool:
        satellite = self._needed_for(need)
        return bool(satellite and need.lightning and satellite.is_due(need.lightning.wait))

    async def fetch(self, need: Need, deadline: Deadline) -> None:
        if (satellite := self._needed_for(need)) and need.lightning:
            await satellite.fetch(need.lightning.wait, deadline)

    async def observe(self, needs: Sequence[Need]) -> Collection[int]:
        if needs is not self._needs:
            self._needs, self._watched = needs, self._index(needs)
        deadline = Deadline(SILENCE)  # old files must not keep the newest from being judged
        await asyncio.gather(
            *(each.poll(max(jobs.by_wait), deadline) for each, jobs in self._watched.items())
        )
        now, touched = self._clock(), set[int]()
        for satellite, jobs in self._watched.items():
            squares = satellite.flashes.take_news()
            stormy = list({place for square in squares for place in jobs.by_square.get(square, ())})
            near = satellite.flashes.near([jobs.rings[place] for place in stormy])
            touched.update(compress(stormy, near))
            for wait, places in jobs.by_wait.items():
                if (gap := satellite.gap(wait, now)) != self._gaps.get((satellite, wait), Cause.NOT_FETCHED):
                    self._gaps[satellite, wait] = gap
                    touched.update(places)
        return touched

    async def aclose(self) -> None:
        await self.east.aclose()
        await self.west.aclose()

    def _over(self, position: Position) -> Satellite | None:
        if not self._is_on:
            return None
        return self.east if EAST_VIEW.holds(position) else self.west if WEST_VIEW.holds(position) else None

    def _needed_for(self, need: Need) -> Satellite | None:
        is_soon = need.lightning and _is_soon(need.window.start, need.lightning.wait, self._clock())
        return self._over(need.position) if is_soon else None

    def _index(self, needs: Sequence[Need]) -> dict[Satellite, _Watched]:
        watched: dict[Satellite, _Watched] = defaultdict(_Watched)
        for place, need in enumerate(needs):
            if need.lightning and (satellite := self._over(need.position)):
                jobs = watched[satellite]
                jobs.by_wait[need.lightning.wait].append(place)
                jobs.rings[place] = (need.position, need.lightning.reach_km)
                for square in squares_around(*jobs.rings[place]):
                    jobs.by_square[square].append(place)
        return watched


def _is_soon(start: datetime, wait: timedelta, now: datetime) -> bool:
    return start - now <= max(SOON, wait)


@lru_cache(maxsize=64)
def _without_flashes(seen: Observations, gap: Cause | None) -> Observations:
    """The usual answer, shared by every site."""
    return replace(seen, lightning_gap=gap, lightning_watched=gap is None)
