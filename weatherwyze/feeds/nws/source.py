"""The US adapter: /points, then the raw grid, and one national alert list."""

from datetime import datetime, timedelta

from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import Forecast, Forecasts, Origin, Shortfall
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import DAY, HOUR, MINUTE, merged
from weatherwyze.feeds.alert_list import AlertList, Message, standing
from weatherwyze.feeds.cache import RETRY_AFTER, Cache, Snapshot
from weatherwyze.feeds.connect import Connections
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.nws import alerts
from weatherwyze.feeds.nws.grid import Grid, parse_grid, remembering
from weatherwyze.feeds.nws.points import Point, parse_point, point_path, rounded, states_of
from weatherwyze.feeds.source import Feed, Glance, Need, SiteWeather, Source
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable

POINT_LIFE = DAY
POINT_REFRESH = 20 * HOUR
NULL_LINK_RETRY = 5 * MINUTE  # links come back null at times, and for some points always
GRID_REFRESH = 30 * MINUTE
LIST_REFRESH = timedelta(seconds=30)  # the list's own cache lifetime
MOST_POINTS = 150_000
MOST_GRIDS = 12_000
_NO_FORECASTS = Forecasts()

ALERTS = Feed("nws_alerts", Translatable("US alerts"), Translatable("alerts"), True)
FORECASTS = Feed("nws_forecasts", Translatable("US forecasts"), Translatable("forecasts"))


class NwsSource(Source):
    countries = ("US",)
    feeds = (ALERTS, FORECASTS)
    failing = Translatable("The US National Weather Service is failing ({feeds}).")
    credit = phrases.CREDIT["US"]
    alerts: Cache[None, AlertList]

    def __init__(self, connections: Connections) -> None:
        super().__init__(connections)
        url = connections.settings.nws_url
        self._alert_feed = connections.fetcher(ALERTS.name, "nws", url, urgent=True)
        self._forecasts = connections.fetcher(FORECASTS.name, "nws", url)
        self.alerts = self._alert_feed.cache("nws_alerts", self._load_alerts, LIST_REFRESH, 1)
        self._points = self._forecasts.cache("nws_points", self._load_point, POINT_REFRESH, MOST_POINTS)
        self._grids = self._forecasts.cache("nws_grids", self._load_grid, GRID_REFRESH, MOST_GRIDS)
        self.alerts.merge, self._grids.merge = AlertList.merged, _merged_grids

    async def fetch(self, need: Need, deadline: Deadline) -> None:
        position = rounded(need.position)
        for _ in range(2):  # the grid may show that the point has moved to another cell
            located = await self._points.get(position, deadline)
            if (point := located.value) and point.cell and _needs_a_forecast(need):
                await self._grids.get(point.cell, deadline)
            self._grid_at(position, located)

    async def read(self, need: Need) -> SiteWeather:
        position = rounded(need.position)
        located = self._points.snapshot(position)
        point, grid, forecasts = located.value, self._grid_at(position, located), _NO_FORECASTS
        bodies, due = [point.body] if point else [], self._points.is_due(position)
        if _needs_a_forecast(need):
            if isinstance(grid, Cause):
                forecasts = Forecasts((), (Shortfall(grid),))
            elif point:
                origin = Origin("NWS", "forecaster", point.place, grid.issued, grid.confirmed)
                forecasts = Forecasts((Forecast(origin, grid.values),))
                bodies.append(grid.body)
            due = due or bool(point and point.cell and self._grids.is_due(point.cell))
        answer, messages = self._alerts_at(need, point, self.alerts.snapshot(None))
        return SiteWeather(forecasts, answer, (*bodies, *[message.body for message in messages]), due)

    def glance(self, need: Need, since: datetime | None) -> Glance | None:
        point, snapshot = self._points.current(rounded(need.position)), self.alerts.snapshot(None)
        if not (
            point and point.cell and self._knows_zones(point) and (grid := self._grids.current(point.cell))
        ):
            return None
        listed = snapshot.value
        if not (listed and listed.confirmed) or snapshot.error or listed.failure or listed.has_vague:
            return None
        if since and not need.reach_km and listed.ends_by(since, need.position, _with_states(point.zones)):
            alerts = []
        else:
            alerts = [message.alert for message in standing(_concerning(listed, need, point.zones))]
        return Glance((point, grid, listed.placeless), alerts, listed.confirmed)

    def _knows_zones(self, point: Point) -> bool:
        return point.has_all_zones and self._clock() < point.fetched + POINT_LIFE

    def _grid_at(self, position: Position, located: Snapshot[Point]) -> Grid | Cause:
        """The site's grid, or why it has none.

        It has a point fetched again early if it lacks a link, or if its cell is gone or lies elsewhere.
        """
        if (point := located.value) is None:
            return located.failure
        if not (point.cell and point.has_all_zones):
            self._points.expire(position, NULL_LINK_RETRY)
        if point.cell is None:
            return Cause.NOT_FORECAST
        snapshot = self._grids.snapshot(point.cell)
        misplaced = snapshot.value is not None and not snapshot.value.lies_at(position)
        if misplaced or (snapshot.error and snapshot.error.status == 404):
            self._points.expire(position, RETRY_AFTER)
        return Cause.UNREADABLE if misplaced else snapshot.value or snapshot.failure

    def _alerts_at(
        self, need: Need, point: Point | None, snapshot: Snapshot[AlertList]
    ) -> tuple[AlertAnswer, list[Message]]:
        listed = snapshot.value
        if listed is None:
            return AlertAnswer(failure=snapshot.failure), []
        zones = point.zones if point else ()
        concerning = _concerning(listed, need, zones)
        messages = standing(concerning) if concerning else []
        if listed.has_vague:
            messages += listed.somewhere_in(states_of(zones))
        answer = AlertAnswer(
            tuple([message.alert for message in messages]),
            listed.confirmed,
            snapshot.error.cause if snapshot.error else listed.failure,
            zones_known=point is not None and self._knows_zones(point),
            caveats=(Cause.ALERT_UNREADABLE,) if listed.placeless else (),
            beginning=listed.beginning_among(concerning),
        )
        return answer, messages

    async def _load_point(self, position: Position, _: Point | None) -> Point:
        now = self._clock()
        return parse_point(await self._forecasts.get(point_path(position)), now)

    async def _load_grid(self, cell: str, earlier: Grid | None) -> Grid:
        now = self._clock()
        grid = parse_grid(await self._forecasts.get(cell), now, earlier)
        if earlier and grid.issued < earlier.issued:
            raise SourceError(Cause.STALE, f"{cell} is older than the copy already read")
        if earlier and grid.body.digest == earlier.body.digest:
            return earlier._replace(confirmed=grid.confirmed)  # keeps what was worked out from it
        return grid

    async def _load_alerts(self, _: None, earlier: AlertList | None) -> AlertList:
        asked = self._clock()
        reply = await self._alert_feed.get(alerts.PATH, alerts.QUERY)
        messages, complete = alerts.parse_alerts(reply)
        if not complete:
            return AlertList.partial(earlier, messages, Cause.INCOMPLETE)
        return AlertList.following(earlier, messages, self._clock(), asked - reply.age)


def _concerning(listed: AlertList, need: Need, zones: tuple[str, ...]) -> list[Message]:
    return listed.at(need.position, need.reach_km, _with_states(zones))


def _with_states(zones: tuple[str, ...]) -> tuple[str, ...]:
    return zones + states_of(zones)


def _merged_grids(other: Grid, grid: Grid, now: datetime) -> Grid:
    """The later issue, with the other's memory of past hours."""
    if grid.issued < other.issued:
        other, grid = grid, other
    if grid.corner and not other.lies_at(grid.corner):
        return grid
    values = remembering(grid.values, other.values, now)
    for measure, series in values.series.items():
        if series != grid.values[measure]:
            known = merged(grid.values[measure].spans)
            if any(span.without(known) for span in merged(series.spans)):
                return grid._replace(values=values)
    return grid


def _needs_a_forecast(need: Need) -> bool:
    return bool(need.limits) and need.window.start < need.window.end
