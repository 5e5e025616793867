"""The interface that each folder of feeds offers. `registry` lists them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, ClassVar, NamedTuple
from zoneinfo import ZoneInfo

from weatherwyze.domain.alerts import Alert, AlertAnswer
from weatherwyze.domain.body import Body
from weatherwyze.domain.forecast import Forecasts
from weatherwyze.domain.limits import LightningRule, Limit
from weatherwyze.domain.observations import Observations
from weatherwyze.domain.question import Country, Position
from weatherwyze.domain.spans import HOUR, Span
from weatherwyze.feeds.alert_list import AlertList
from weatherwyze.feeds.cache import Cache
from weatherwyze.feeds.connect import Connections
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.text.catalogue import Translatable

# Observations speak for the jobs that are under way or start within this.
SOON = HOUR
NOTHING_SEEN = Observations()


class Feed(NamedTuple):
    """One kind of data that can fail on its own."""

    name: str  # in /readyz and the metrics
    title: Translatable  # in messages
    word: Translatable  # on the board, after the source's name
    is_alert_list: bool = False
    # What its loss means, in banners and messages. None: bookings that need it become Not checked.
    consequence: Translatable | None = None


class Need(NamedTuple):
    position: Position
    reach_km: float
    time_zone: ZoneInfo
    window: Span  # still to come, and within the horizon; empty when none of it is
    limits: tuple[Limit, ...]
    lightning: LightningRule | None = None  # None for work that lightning does not stop


class SiteWeather(NamedTuple):
    forecasts: Forecasts = Forecasts()
    alerts: AlertAnswer | None = None  # None from a source with no alerts
    bodies: tuple[Body, ...] = ()
    due: bool = False  # a fetch could bring something newer, alert lists aside
    observations: Observations = NOTHING_SEEN


class Glance(NamedTuple):
    """A quick look at a site that is due no fetch."""

    inputs: object  # while these stay equal, so does all that `read` gives apart from the alerts
    alerts: list[Alert]  # those that `read` would give
    alerts_confirmed: datetime  # when the complete list was read


class Publisher:
    """One publisher's feeds: a `Source`, which a Go rests on, or an `Observer`, which can only stop work."""

    countries: ClassVar[tuple[Country, ...]]
    feeds: ClassVar[Sequence[Feed]]
    failing: ClassVar[Translatable]  # the board's banner; it names the {feeds}
    credit: ClassVar[Translatable]
    licence_url: ClassVar[Translatable | None] = None
    alerts: Cache[Any, AlertList] | None = None  # its national list, under the key None

    def __init__(self, connections: Connections) -> None:
        """Makes a fetcher for each feed, and its caches, which say how long a reply lasts."""
        self._clock = connections.clock

    async def fetch(self, need: Need, deadline: Deadline) -> None:
        """Fills its caches with what is due for the site and window. A failure stays in the cache."""
        raise NotImplementedError


class Source(Publisher):
    """Forecasts or alerts. Its feeds are read together, since one may place the site for another."""

    async def read(self, need: Need) -> SiteWeather:
        """What its caches say, with no request and no waiting. A failure is part of the answer."""
        raise NotImplementedError

    def glance(self, need: Need, since: datetime | None) -> Glance | None:
        """Optional: it spares a sweep the `read` of a site where nothing has changed. None in any doubt.

        It may leave out the alerts if all of them end by `since`.
        """
        return None


class Observer(Publisher):
    """What has been seen. No Go rests on it, so its `fetch` soon gives up on a silent host."""

    def read(self, need: Need, seen: Observations) -> Observations:
        """`seen`, with what this source adds. It runs for every booking in every sweep."""
        raise NotImplementedError

    def is_due(self, need: Need) -> bool:
        """Whether a check should call `fetch`."""
        raise NotImplementedError

    async def observe(self, needs: Sequence[Need]) -> Collection[int]:
        """For the watch: fetches what is due for the jobs that are under way or start `SOON`.

        Gives the places in `needs` for which `read` may have changed since the last call.
        """
        raise NotImplementedError

    async def aclose(self) -> None:
        """Ends any work that its caches do not own."""
