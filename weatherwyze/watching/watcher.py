"""The sweep over every watched booking, and what sets one off."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Collection
from datetime import datetime
from functools import partial
from time import monotonic
from typing import get_args
from uuid import UUID

import structlog

from weatherwyze.bookings.queries import StoredBooking
from weatherwyze.checking.booking_checks import Outcome
from weatherwyze.domain.alerts import LIST_REFRESH
from weatherwyze.domain.question import Country, Position
from weatherwyze.feeds.alert_list import AlertList
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.geo.sites import site_of_booking
from weatherwyze.loops import Step
from weatherwyze.service import Service
from weatherwyze.watching.lane import FetchLane, lane_width
from weatherwyze.watching.report import feed_health, probe_forecasts, report_sweep
from weatherwyze.watching.shielded import each_tick, try_to_check, try_to_keep
from weatherwyze.watching.triage import is_worth_keeping, wants_a_fetch
from weatherwyze.watching.watched import just_edited, watched_page
from weatherwyze.watching.zones import ZoneKeeper

PAGE = 500
MOST_EDITS = 100  # more than this at once are left to a sweep
_LONGEST_HOLD = 0.001  # seconds for which a sweep keeps the event loop from a dispatcher's check
_NOWHERE: Country = ""
_EVERYWHERE: tuple[Country, ...] = get_args(Country)

log = structlog.get_logger()


class Watcher:
    def __init__(self, service: Service) -> None:
        self._service, self._sources = service, service.checker.sources
        rate = service.settings.requests_per_second
        self._lanes = {country: FetchLane(service, lane_width(country, rate)) for country in _EVERYWHERE}
        self._booked: set[Country] = set()  # where the watched bookings are
        self._due: set[Country] = set()  # where they await a sweep
        self._marked: dict[Country, tuple[AlertList | None, datetime]] = {}  # at the last time each fell due
        self._edits: set[tuple[UUID, int]] = set()
        self._gaps: dict[Country, Counter[str]] = {}
        self._zones = ZoneKeeper(service)
        self._us_sites: set[Position] = set()

    async def cycle(self) -> None:
        """One complete pass, with no sleeping: every watched booking is checked and its verdict kept."""
        await self._sweep(_EVERYWHERE, fetch_alerts=True)
        await asyncio.gather(*(lane.drain() for lane in self._lanes.values()))
        await self._probe()
        await self._report()

    async def run(self) -> None:
        """The same steps side by side, so that none waits for another, until it is cancelled."""
        steps: tuple[Step, ...] = (
            *(partial(self._poll_alerts, country) for country in _EVERYWHERE),
            self._sweep_what_is_due,
            self._notice_edits,
            self._probe,
            *(lane.drain for lane in self._lanes.values()),
        )
        async with asyncio.TaskGroup() as group:
            for step in steps:
                group.create_task(each_tick("watch", step))

    async def _poll_alerts(self, country: Country) -> None:
        # Sweeping for bookings in neither country also finds the first booking in either.
        if country not in self._booked and country != _NOWHERE:
            return
        listed, now = await self._alert_list(country), self._service.clock()
        seen, marked = self._marked.get(country, (None, None))
        if listed is not seen or marked is None or not marked <= now < marked + LIST_REFRESH:
            self._marked[country] = (listed, now)
            self._due.add(country)

    async def _alert_list(self, country: Country) -> AlertList | None:
        source = self._sources.by_country.get(country)
        return await source.alert_list(Deadline()) if source else None

    async def _probe(self) -> None:
        await probe_forecasts(self._sources, self._booked)

    async def _sweep_what_is_due(self) -> None:
        due, self._due = self._due, set()
        if due:
            try:
                await self._sweep(due)
            except Exception:
                self._due |= due
                raise
            await self._report()

    async def _notice_edits(self) -> None:
        now = self._service.clock()
        edited = await self._service.database.read(just_edited, now, now - LIST_REFRESH, MOST_EDITS)
        versions = {(stored.booking.id, stored.question_version): stored for stored in edited}
        unseen = [stored for version, stored in versions.items() if version not in self._edits]
        self._edits = set(versions)
        for stored in unseen:
            country, _ = _whereabouts(stored)
            self._booked.add(country)
            self._lanes[country].add(stored.booking, first=True)
        if len(unseen) >= MOST_EDITS:
            self._due |= self._booked

    async def _sweep(self, countries: Collection[Country], *, fetch_alerts: bool = False) -> None:
        """Judges the bookings in `countries` from what is held, and queues those that need more."""
        await self._zones.restore_once()
        booked: set[Country] = set()
        us_sites: set[Position] = set()
        gaps = {country: Counter[str]() for country in countries}
        began = pause = monotonic()
        async for page in self._pages():
            kept = []
            for stored in page:
                country, position = _whereabouts(stored)
                if country == "US" and position:
                    us_sites.add(position)
                if fetch_alerts and country not in booked:
                    await self._alert_list(country)
                booked.add(country)
                if country in countries and (outcome := await self._judge(stored, country)):
                    kept.append(outcome)
                    gaps[country].update({gap.cause for gap in outcome.checked.verdict.gaps if gap.blocking})
                if monotonic() > pause:
                    await asyncio.sleep(0)
                    pause = monotonic() + _LONGEST_HOLD
            self._booked |= booked
            await try_to_keep(self._service.bookings, kept)
        self._booked, self._us_sites = booked, us_sites
        self._gaps = {country: tally for country, tally in (self._gaps | gaps).items() if country in booked}
        log.info("swept", countries=sorted(booked & set(countries)), seconds=round(monotonic() - began, 3))

    async def _judge(self, stored: StoredBooking, country: Country) -> Outcome | None:
        outcome = await try_to_check(self._service.bookings, stored, Deadline(0))
        if outcome and wants_a_fetch(outcome.checked):
            self._lanes[country].add(stored.booking)
        return outcome if outcome and is_worth_keeping(outcome, fetched=False) else None

    async def _pages(self) -> AsyncIterator[list[StoredBooking]]:
        read, now = self._service.database.read, self._service.clock()
        for under_way in (True, False):
            after = None
            while page := await read(watched_page, now, under_way=under_way, after=after, size=PAGE):
                yield page
                after = page[-1]

    async def _report(self) -> None:
        gaps, waiting = sum(self._gaps.values(), Counter[str]()), sum(map(len, self._lanes.values()))
        health = await feed_health(self._sources, self._booked, now := self._service.clock())
        await self._service.database.write(report_sweep, health, gaps, waiting, now)
        await self._zones.save(self._us_sites)


def _whereabouts(stored: StoredBooking) -> tuple[Country, Position | None]:
    try:
        site = site_of_booking(stored.booking, stored.order)
    except Exception:  # its check fails in the same way, and logs why
        return _NOWHERE, None
    return site.country, site.position
