"""What sets off a sweep or a fetch: a new alert list, an observation, an edit, a signature, or the clock."""

import asyncio
from collections import Counter
from collections.abc import Collection
from datetime import datetime
from functools import partial
from typing import get_args
from uuid import UUID

from weatherwyze.domain.alerts import LIST_REFRESH
from weatherwyze.domain.question import Country
from weatherwyze.feeds.alert_list import AlertList
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.source import Observer
from weatherwyze.loops import Step
from weatherwyze.service import Service
from weatherwyze.watching.lane import FetchLane, lane_width
from weatherwyze.watching.observing import NearJobs
from weatherwyze.watching.report import feed_health, probe_forecasts, report_sweep
from weatherwyze.watching.shielded import each_tick
from weatherwyze.watching.sweep import NOWHERE, Sweeper, country_of
from weatherwyze.watching.watched import just_edited

MOST_EDITS = 100  # more than this at once are left to a sweep
_FIRST_LIST_SECONDS = 5.0  # the heartbeat waits for the first sweep, so that cannot wait for a hung list
_TICKS_BETWEEN_FINDS = 5  # of the near jobs; meanwhile the check of an edit reads the observations itself
_EVERYWHERE: tuple[Country, ...] = get_args(Country)


class Watcher:
    def __init__(self, service: Service) -> None:
        self._service, self._sources = service, service.checker.sources
        rate = service.settings.requests_per_second
        self._lanes = {country: FetchLane(service, lane_width(country, rate)) for country in _EVERYWHERE}
        self._sweeper = Sweeper(service, self._lanes)
        self._near = NearJobs(service)
        self._policy_digest = service.policy.digest  # when the last sweep began
        self._due: set[Country] = set()  # where bookings await a sweep
        # The lists that were in use when each country last fell due, and the time.
        self._marked: dict[Country, tuple[tuple[AlertList, ...], datetime]] = {}
        self._edits: set[tuple[UUID, int]] = set()
        self._swept: set[Country] = set()
        self._has_swept = False  # every booking, at least once

    async def cycle(self) -> None:
        """One complete pass, with no sleeping: every watched booking is checked and its verdict kept."""
        if not self._sweeper.booked:
            await self._sweep(())  # only finds where the bookings are
        await asyncio.gather(*map(self._sources.fetch_alerts, self._sweeper.booked))
        await self._near.find()
        await asyncio.gather(*map(self._observe, self._sources.observers))
        await self._sweep(_EVERYWHERE)
        await asyncio.gather(*(lane.drain() for lane in self._lanes.values()))
        await self._probe()
        await self._report()
        await self._sources.save()

    async def run(self) -> None:
        """The same steps side by side, so that none waits for another, until it is cancelled."""
        steps: dict[str, Step] = {
            **{f"alerts {country}".strip(): partial(self._poll_alerts, country) for country in _EVERYWHERE},
            "sweep": self._sweep_and_beat,
            **{f"observing {o.feeds[0].name}": partial(self._judge_news, o) for o in self._sources.observers},
            "edits": self._notice_edits,
            "probe": self._probe,
            **{f"fetches {country}".strip(): lane.drain for country, lane in self._lanes.items()},
        }
        async with asyncio.TaskGroup() as group:
            for name, step in steps.items():
                group.create_task(each_tick(name, step))
            group.create_task(each_tick("near jobs", self._near.find, _TICKS_BETWEEN_FINDS))

    async def _poll_alerts(self, country: Country) -> None:
        # Sweeping for bookings in neither country also finds the first booking in either.
        if country not in self._sweeper.booked and country != NOWHERE:
            return
        first = None if country in self._marked else Deadline(_FIRST_LIST_SECONDS)
        await self._sources.fetch_alerts(country, first)
        listed, now = self._sources.alert_lists(country), self._service.clock()
        seen, marked = self._marked.get(country, (None, None))
        if listed != seen or marked is None or not marked <= now < marked + LIST_REFRESH:
            self._marked[country] = (listed, now)
            self._due.add(country)

    async def _observe(self, observer: Observer) -> list[UUID]:
        # Even with no job near: what falls tonight is on the roof tomorrow.
        is_needed = not self._sweeper.booked.isdisjoint(observer.countries)
        return await self._near.observe(observer) if is_needed else []

    async def _judge_news(self, observer: Observer) -> None:
        await self._sweeper.judge(await self._observe(observer))

    async def _probe(self) -> None:
        # Only where a sweep has ended: the fetches that it queued may show that a probe is needless.
        await probe_forecasts(self._sources, self._sweeper.gaps.keys())

    async def _sweep_and_beat(self) -> None:
        await self._service.heartbeat.during(self._sweep_what_is_due, lambda: self._has_swept)

    async def _sweep_what_is_due(self) -> None:
        if not self._swept:
            await self._read_first_lists()
        if self._policy_digest != (digest := self._service.policy.digest):
            self._policy_digest = digest
            self._due |= self._sweeper.booked
        due, self._due = self._due, set()
        if due:
            try:
                await self._sweep(due)
            except Exception:
                self._due |= due
                raise
            await self._report()

    async def _read_first_lists(self) -> None:
        """Otherwise the first sweep would load every booking, only to learn which lists it needs."""
        await self._sweeper.look_ahead()
        await self._sources.catch_up()
        await asyncio.gather(*map(self._poll_alerts, self._sweeper.booked - self._marked.keys()))

    async def _notice_edits(self) -> None:
        now = self._service.clock()
        edited = await self._service.database.read(just_edited, now, now - LIST_REFRESH, MOST_EDITS)
        versions = {(stored.booking.id, stored.question_version): stored for stored in edited}
        unseen = [stored for version, stored in versions.items() if version not in self._edits]
        self._edits = set(versions)
        for stored in unseen:
            country = country_of(stored)
            self._sweeper.booked.add(country)
            self._lanes[country].add(stored.booking, first=True)
        if len(unseen) >= MOST_EDITS:
            self._due |= self._sweeper.booked

    async def _sweep(self, countries: Collection[Country]) -> None:
        await self._sources.catch_up()
        await self._sweeper.sweep(countries)
        self._swept.update(countries)
        self._has_swept |= self._sweeper.booked <= self._swept

    async def _report(self) -> None:
        gaps, waiting = sum(self._sweeper.gaps.values(), Counter[str]()), sum(map(len, self._lanes.values()))
        health = feed_health(self._sources, self._sweeper.booked, now := self._service.clock())
        await self._service.database.write(report_sweep, health, gaps, waiting, now)
