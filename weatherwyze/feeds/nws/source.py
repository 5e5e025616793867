"""The US adapter: /points, then the raw grid, and one national alert list."""

from weatherwyze.domain.alerts import LIST_REFRESH, AlertAnswer
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import Forecast, Forecasts, Origin, Shortfall
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import DAY, HOUR, MINUTE, Clock
from weatherwyze.feeds.alert_list import AlertList, Message, standing
from weatherwyze.feeds.cache import RETRY_AFTER, Cache, Entry
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.fetch import Fetcher
from weatherwyze.feeds.nws import alerts
from weatherwyze.feeds.nws.grid import Grid, parse_grid
from weatherwyze.feeds.nws.points import Point, parse_point, point_path, rounded
from weatherwyze.feeds.source import Need, SiteWeather

POINT_LIFE = DAY
POINT_REFRESH = 20 * HOUR
NULL_LINK_RETRY = 5 * MINUTE  # links come back null at times, and for some points always
GRID_REFRESH = 30 * MINUTE
MOST_POINTS = 150_000
MOST_GRIDS = 12_000
_NO_FORECASTS = Forecasts()


class NwsSource:
    def __init__(self, forecasts: Fetcher, alert_feed: Fetcher, clock: Clock) -> None:
        self._forecasts, self._alert_feed, self._clock = forecasts, alert_feed, clock
        self.points = Cache(self._load_point, POINT_REFRESH, MOST_POINTS, clock, forecasts.health)
        self._grids = Cache(self._load_grid, GRID_REFRESH, MOST_GRIDS, clock, forecasts.health)
        self._alerts = Cache(self._load_alerts, LIST_REFRESH, 1, clock, alert_feed.health)

    async def weather_at(self, need: Need, deadline: Deadline) -> SiteWeather:
        self._alerts.start(None, deadline)
        position = rounded(need.position)
        located = await self.points.get(position, deadline)
        point = located.value
        if point and not (point.cell and point.has_all_zones):
            self.points.expire(position, NULL_LINK_RETRY)
        bodies = [point.body] if point else []
        forecasts = _NO_FORECASTS
        if need.limits and need.window.start < need.window.end:
            forecasts, grid = await self._forecast(position, located, deadline)
            bodies += [grid.body] if grid else []
        answer, messages = self._alerts_at(need, located.value, await self._alerts.get(None, deadline))
        return SiteWeather(forecasts, answer, (*bodies, *(message.body for message in messages)))

    async def alert_list(self, deadline: Deadline) -> AlertList | None:
        return (await self._alerts.get(None, deadline)).value

    async def close(self) -> None:
        for cache in (self.points, self._grids, self._alerts):
            await cache.close()

    async def _forecast(
        self, position: Position, located: Entry[Point], deadline: Deadline, *, moved: bool = False
    ) -> tuple[Forecasts, Grid | None]:
        point = located.value
        if point is None or point.cell is None:
            return Forecasts((), (Shortfall(Cause.NOT_FORECAST if point else located.failure),)), None
        held = await self._grids.get(point.cell, deadline)
        grid = held.value
        misplaced = grid is not None and not grid.lies_at(position)
        if not moved and (misplaced or (held.error and held.error.status == 404)):
            self.points.expire(position, RETRY_AFTER)
            return await self._forecast(
                position, await self.points.get(position, deadline), deadline, moved=True
            )
        if grid is None or misplaced:
            return Forecasts((), (Shortfall(Cause.UNREADABLE if misplaced else held.failure),)), None
        origin = Origin("NWS", "forecaster", point.place, grid.issued, grid.confirmed)
        return Forecasts((Forecast(origin, grid.values),)), grid

    def _alerts_at(
        self, need: Need, point: Point | None, held: Entry[AlertList]
    ) -> tuple[AlertAnswer, list[Message]]:
        listed = held.value
        if listed is None:
            return AlertAnswer(failure=held.failure), []
        states = point.states if point else []
        concerning = listed.at(need.position, need.reach_km, (*point.zones, *states) if point else ())
        messages = standing(concerning) + listed.somewhere_in(states)
        answer = AlertAnswer(
            tuple(message.alert for message in messages),
            listed.confirmed,
            held.error.cause if held.error else listed.failure,
            zones_known=point is not None
            and point.has_all_zones
            and self._clock() < point.fetched + POINT_LIFE,
            caveats=(Cause.ALERT_UNREADABLE,) if listed.placeless else (),
        )
        return answer, messages

    async def _load_point(self, position: Position, _: Point | None) -> Point:
        now = self._clock()
        return parse_point(await self._forecasts.get(point_path(position)), now)

    async def _load_grid(self, cell: str, earlier: Grid | None) -> Grid:
        now = self._clock()
        grid = parse_grid(await self._forecasts.get(cell), now)
        if earlier and grid.issued < earlier.issued:
            raise SourceError(Cause.STALE, f"{cell} is older than the copy already held")
        if earlier and grid.body.digest == earlier.body.digest:
            return earlier._replace(confirmed=grid.confirmed)  # keeps what was worked out from it
        return grid

    async def _load_alerts(self, _: None, earlier: AlertList | None) -> AlertList:
        now = self._clock()
        reply = await self._alert_feed.get(alerts.PATH, alerts.QUERY)
        messages, complete = alerts.parse_alerts(reply)
        if not complete:
            return AlertList.partial(earlier, messages, Cause.INCOMPLETE)
        return AlertList.following(earlier, messages, now, now - reply.age)
