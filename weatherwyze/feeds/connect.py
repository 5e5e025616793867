"""Builds both countries' adapters over shared, polite connections."""

import ssl
from dataclasses import dataclass, field, replace

import httpx

from weatherwyze import __version__
from weatherwyze.domain.question import Country
from weatherwyze.domain.spans import HOUR, Clock
from weatherwyze.feeds.eccc.source import EcccSource
from weatherwyze.feeds.fetch import MEGABYTE, Fetcher
from weatherwyze.feeds.geomet.layers import RUNS_APART
from weatherwyze.feeds.health import Feed, Health
from weatherwyze.feeds.nws.source import NwsSource
from weatherwyze.feeds.pacing import Allowance, Pacer
from weatherwyze.feeds.source import Source

# Requests a second. GeoMet answers one value a request, so a booking needs dozens of them.
POLITE_RATE, POLITE_GEOMET_RATE = 10.0, 20.0
FORECAST_SHARE = 0.95  # of ECCC's daily budget; the rest is for alerts, which are never refused
_GEOJSON = "application/geo+json, application/json"


@dataclass(frozen=True)
class Addresses:
    nws: str
    eccc: str
    geomet: str


@dataclass(frozen=True)
class Sources:
    by_country: dict[Country, Source]
    fetchers: dict[Feed, Fetcher] = field(repr=False)

    @property
    def health(self) -> dict[Feed, Health]:
        return {feed: fetcher.health for feed, fetcher in self.fetchers.items()}

    async def aclose(self) -> None:
        for source in self.by_country.values():
            await source.close()
        for fetcher in self.fetchers.values():
            await fetcher.client.aclose()


def connect(
    addresses: Addresses,
    clock: Clock,
    *,
    contact: str,
    per_second: float | None,
    eccc_per_day: int,
    transport: httpx.AsyncBaseTransport | None = None,
) -> Sources:
    agent = f"WeatherWyze/{__version__}" + (f" ({contact})" if contact else "")
    trust: ssl.SSLContext = httpx.create_ssl_context()

    def fetcher(url: str, pacer: Pacer, accept: str = _GEOJSON) -> Fetcher:
        # A pool each, so that alerts never wait for a connection. The cache's timeout bounds each call.
        client = httpx.AsyncClient(
            headers={"User-Agent": agent}, timeout=None, verify=trust, transport=transport
        )
        return Fetcher(client, httpx.URL(url), pacer, Health(), accept)

    def alert_feed(url: str, pacer: Pacer) -> Fetcher:
        return replace(fetcher(url, pacer), urgent=True, size_cap=64 * MEGABYTE)

    pages = Allowance(int(eccc_per_day * FORECAST_SHARE), clock, cycle=HOUR)
    nws, eccc = Pacer(per_second or POLITE_RATE), Pacer(per_second or POLITE_RATE)
    models = fetcher(addresses.geomet, Pacer(per_second or POLITE_GEOMET_RATE), "*/*")
    feeds = {
        Feed.NWS_ALERTS: alert_feed(addresses.nws, nws),
        Feed.NWS_FORECASTS: fetcher(addresses.nws, nws),
        Feed.ECCC_ALERTS: alert_feed(addresses.eccc, eccc),
        Feed.ECCC_CITIES: replace(fetcher(addresses.eccc, eccc), allowance=pages),
        Feed.ECCC_MODELS: replace(models, allowance=pages.leftovers(RUNS_APART)),
    }
    us = NwsSource(feeds[Feed.NWS_FORECASTS], feeds[Feed.NWS_ALERTS], clock)
    canada = EcccSource(feeds[Feed.ECCC_CITIES], feeds[Feed.ECCC_ALERTS], feeds[Feed.ECCC_MODELS], clock)
    return Sources({"US": us, "CA": canada}, feeds)
