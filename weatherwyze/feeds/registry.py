"""The one list of sources and their feeds, and the way to ask all that cover a site."""

import asyncio
from dataclasses import replace
from datetime import datetime
from typing import get_args

from weatherwyze.domain.forecast import Forecasts
from weatherwyze.domain.observations import Observations
from weatherwyze.domain.question import Country
from weatherwyze.feeds.alert_list import AlertList
from weatherwyze.feeds.connect import Connections
from weatherwyze.feeds.deadline import BACKGROUND_SECONDS, Deadline
from weatherwyze.feeds.eccc.source import EcccSource
from weatherwyze.feeds.glm.source import GlmSource
from weatherwyze.feeds.health import Health
from weatherwyze.feeds.metar.source import MetarSource
from weatherwyze.feeds.nws.source import NwsSource
from weatherwyze.feeds.source import NOTHING_SEEN, Glance, Need, Observer, Publisher, SiteWeather, Source

# A country's own service comes before any that only adds findings.
SOURCES: list[type[Publisher]] = [
    NwsSource,
    EcccSource,
    GlmSource,
    MetarSource,
]
FEEDS = {feed.name: feed for source in SOURCES for feed in source.feeds}


class Sources:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self.fetchers, self.snapshots = connections.fetchers, connections.snapshots
        self.all = [source(connections) for source in SOURCES]
        self.observers = [source for source in self.all if isinstance(source, Observer)]
        self._covering = {
            country: [each for each in self.all if isinstance(each, Source) and country in each.countries]
            for country in get_args(Country)
        }

    @property
    def health(self) -> dict[str, Health]:
        return {name: fetcher.health for name, fetcher in self.fetchers.items()}

    def covering(self, country: Country) -> list[Source]:
        return self._covering[country]

    def observing(self, country: Country) -> list[Observer]:
        return [observer for observer in self.observers if country in observer.countries]

    async def read(self, country: Country, need: Need) -> SiteWeather:
        weather, *others = [await source.read(need) for source in self.covering(country)]
        for other in others:
            weather = _joined(weather, other)
        seen = self._observed(country, need, weather.observations)
        return weather if seen is weather.observations else weather._replace(observations=seen)

    def glance(self, country: Country, need: Need, since: datetime | None) -> Glance | None:
        """Only where one source covers the country. The observers are quick to read, so they are read."""
        sources = self._covering[country]
        if len(sources) != 1 or not (glance := sources[0].glance(need, since)):
            return None
        inputs, alerts, confirmed = glance
        return Glance((inputs, self._observed(country, need, NOTHING_SEEN)), alerts, confirmed)

    async def fetch(self, country: Country, need: Need, deadline: Deadline) -> None:
        fetches = (each.fetch(need, deadline) for each in (*self.covering(country), *self.observing(country)))
        await asyncio.gather(self._fetch_alerts(country, deadline), *fetches)

    def alerts_are_due(self, country: Country) -> bool:
        return any(source.alerts.is_due(None) for source in self.covering(country) if source.alerts)

    def is_due(self, country: Country, need: Need) -> bool:
        """Of the feeds that all sites share. In `SiteWeather.due`, one would queue every booking at once."""
        return self.alerts_are_due(country) or any(each.is_due(need) for each in self.observing(country))

    def alert_lists(self, country: Country) -> tuple[AlertList, ...]:
        """With no request. A list that is new compares unequal to the last."""
        caches = (source.alerts for source in self.covering(country) if source.alerts)
        return tuple(filter(None, (cache.snapshot(None).value for cache in caches)))

    async def fetch_alerts(self, country: Country, deadline: Deadline | None = None) -> None:
        """For the watch: it fetches as soon as a list is due, and waits for a slow one."""
        for source in self.covering(country):
            if source.alerts:
                source.alerts.expire(None, source.alerts.refresh)
        await self._fetch_alerts(country, deadline or Deadline(BACKGROUND_SECONDS))

    async def catch_up(self) -> None:
        """Takes in all that other processes have stored. After a restart that is every snapshot."""
        await self.snapshots.catch_up(BACKGROUND_SECONDS)

    async def save(self) -> None:
        await self.snapshots.save()

    async def aclose(self) -> None:
        for observer in self.observers:
            await observer.aclose()
        await self._connections.aclose()

    def _observed(self, country: Country, need: Need, seen: Observations) -> Observations:
        for observer in self.observers:
            if country in observer.countries:
                seen = observer.read(need, seen)
        return seen

    async def _fetch_alerts(self, country: Country, deadline: Deadline) -> None:
        caches = (source.alerts for source in self.covering(country) if source.alerts)
        await asyncio.gather(*(cache.get(None, deadline) for cache in caches))


def _joined(first: SiteWeather, other: SiteWeather) -> SiteWeather:
    """Only the first source can confirm that a site has no alerts; the other can add some."""
    alerts, ours, theirs = first.alerts, first.forecasts, other.forecasts
    if alerts and other.alerts:
        alerts = replace(
            alerts, alerts=alerts.alerts + other.alerts.alerts, caveats=alerts.caveats + other.alerts.caveats
        )
    forecasts = Forecasts(ours.parts + theirs.parts, ours.shortfalls + theirs.shortfalls)
    return SiteWeather(forecasts, alerts, first.bodies + other.bodies, first.due or other.due)
