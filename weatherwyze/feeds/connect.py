"""Gives each feed its fetcher. Feeds on one host share its pace and its pauses."""

import httpx

from weatherwyze import __version__
from weatherwyze.domain.spans import Clock
from weatherwyze.feeds.fetch import MEGABYTE, Fetcher
from weatherwyze.feeds.health import Health
from weatherwyze.feeds.pacing import Allowance, Pacer
from weatherwyze.feeds.pause import Pause
from weatherwyze.feeds.snapshots import Snapshots
from weatherwyze.settings import Settings

# Requests a second. GeoMet answers one value a request, so a booking needs dozens of them.
POLITE_RATE, POLITE_GEOMET_RATE = 10.0, 20.0


class Connections:
    def __init__(
        self, settings: Settings, clock: Clock, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        self.settings, self.clock, self.snapshots = settings, clock, Snapshots(clock)
        self.fetchers: dict[str, Fetcher] = {}  # by the feed's name
        self._transport = transport
        self._trust = (
            True if transport else httpx.create_ssl_context()
        )  # slow to make; a transport has its own
        self._hosts: dict[str, tuple[Pacer, Pause]] = {}

    def fetcher(
        self,
        feed: str,
        host: str,
        url: object,
        *,
        urgent: bool = False,
        allowance: Allowance | None = None,
        per_second: float = POLITE_RATE,
        accept: str = "application/geo+json, application/json",
    ) -> Fetcher:
        if host not in self._hosts:
            pacer = Pacer(self.settings.requests_per_second or per_second)
            self._hosts[host] = pacer, Pause(host, self.snapshots)
        contact = self.settings.contact
        agent = f"WeatherWyze/{__version__}" + (f" ({contact})" if contact else "")
        # A pool each, so that alerts never wait for a connection. The cache's timeout bounds each call.
        client = httpx.AsyncClient(
            headers={"User-Agent": agent}, timeout=None, verify=self._trust, transport=self._transport
        )
        pacer, pause = self._hosts[host]
        size_cap = (64 if urgent else 8) * MEGABYTE
        root = httpx.URL(str(url))
        self.fetchers[feed] = Fetcher(
            client, root, pacer, pause, Health(), self.snapshots, accept, size_cap, urgent, allowance
        )
        return self.fetchers[feed]

    async def aclose(self) -> None:
        for fetcher in self.fetchers.values():
            await fetcher.aclose()
        await self.snapshots.close()
