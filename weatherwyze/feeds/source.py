"""The interface that each folder of feeds offers. `registry` lists them."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple
from zoneinfo import ZoneInfo

from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.body import Body
from weatherwyze.domain.forecast import Forecasts
from weatherwyze.domain.observations import Observations
from weatherwyze.domain.policy import Limit
from weatherwyze.domain.question import Country, Position
from weatherwyze.domain.spans import Span
from weatherwyze.feeds.alert_list import AlertList
from weatherwyze.feeds.cache import Cache
from weatherwyze.feeds.connect import Connections
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.text.catalogue import Translatable


class Feed(NamedTuple):
    """One kind of data that can fail on its own."""

    name: str  # in /readyz and the metrics
    title: Translatable  # in messages
    word: Translatable  # on the board, after the source's name
    is_alert_list: bool = False


class Need(NamedTuple):
    position: Position
    reach_km: float
    time_zone: ZoneInfo
    window: Span  # still to come, and within the horizon; empty when none of it is
    limits: tuple[Limit, ...]


class SiteWeather(NamedTuple):
    forecasts: Forecasts = Forecasts()
    alerts: AlertAnswer | None = None  # None from a source with no alerts
    bodies: tuple[Body, ...] = ()
    due: bool = False  # a fetch could bring something newer, alert lists aside
    observations: Observations = Observations()


class Source:
    """One publisher's feeds. They are read together, since one may place the site for another."""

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

    async def read(self, need: Need) -> SiteWeather:
        """What its caches say, with no request and no waiting. A failure is part of the answer."""
        raise NotImplementedError
