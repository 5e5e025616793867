"""What each country's adapter offers."""

from typing import NamedTuple, Protocol
from zoneinfo import ZoneInfo

from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.body import Body
from weatherwyze.domain.forecast import Forecasts
from weatherwyze.domain.policy import Limit
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import Span
from weatherwyze.feeds.alert_list import AlertList
from weatherwyze.feeds.deadline import Deadline


class Need(NamedTuple):
    position: Position
    reach_km: float
    time_zone: ZoneInfo
    window: Span  # still to come, and within the horizon; empty when none of it is
    limits: tuple[Limit, ...]


class SiteWeather(NamedTuple):
    forecasts: Forecasts
    alerts: AlertAnswer
    bodies: tuple[Body, ...]


class Source(Protocol):
    async def weather_at(self, need: Need, deadline: Deadline) -> SiteWeather:
        """Never raises: a failure is part of the answer."""

    async def alert_list(self, deadline: Deadline) -> AlertList | None:
        """The national list, fetched first if it is due."""

    async def close(self) -> None: ...
