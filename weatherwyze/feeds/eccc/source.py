"""The Canadian adapter: the nearest city's page, the national alert feed, then models for the rest."""

from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from weatherwyze.domain.alerts import LIST_REFRESH, AlertAnswer
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import Forecast, Forecasts, Origin, Series, Shortfall
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import HORIZON
from weatherwyze.domain.spans import DAY, MINUTE, Clock, Span
from weatherwyze.feeds.alert_list import AlertList, Message, standing
from weatherwyze.feeds.cache import Cache, Entry
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.eccc import alerts, cities
from weatherwyze.feeds.eccc.cities import TOWN_REACH_KM, City, CityList
from weatherwyze.feeds.eccc.city_page import CityPage, parse_page
from weatherwyze.feeds.eccc.paging import read_collection
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.fetch import Fetcher
from weatherwyze.feeds.geomet.models import Models
from weatherwyze.feeds.geomet.wanted import open_hours
from weatherwyze.feeds.source import Need, SiteWeather

PAGE_REFRESH = 30 * MINUTE
MOST_PAGES = 2000


class Town(NamedTuple):
    """The forecaster's side of one check."""

    city: City | None = None  # the nearest, however far
    page: CityPage | None = None
    forecasts: tuple[Forecast, ...] = ()
    failure: Cause | None = None  # why a page that should speak for the site does not

    @property
    def sustained_wind(self) -> Series:
        # The current hour is in an earlier page's rows.
        hourly = (part for part in self.forecasts if part.origin.kind == "forecaster")
        return Series.of(row for part in hourly for row in part.values[Measure.WIND_SPEED].rows())

    def unread(self, now: datetime) -> Span | None:
        """The hours for which the forecaster may have called something that we could not read."""
        rows = self.page.current if self.page else None
        if rows is None:  # the words for later days are unseen too
            return Span(now - DAY, now + HORIZON + MINUTE).whole_hours() if self.failure else None
        day = Span(now - DAY, now + DAY + MINUTE).whole_hours()
        if self.failure or not rows.values.reach:
            return day
        first = min(rows.values.reach[0].start, Span(rows.confirmed, rows.confirmed).whole_hours().end)
        return Span(first, day.end) if rows.values.damaged else None


class EcccSource:
    def __init__(self, pages: Fetcher, alert_feed: Fetcher, models: Fetcher, clock: Clock) -> None:
        self._page_feed, self._alert_feed, self._clock = pages, alert_feed, clock
        self._cities = Cache(self._load_cities, DAY, 1, clock, pages.health)
        self._pages = Cache(self._load_page, PAGE_REFRESH, MOST_PAGES, clock, pages.health)
        self._alerts = Cache(self._load_alerts, LIST_REFRESH, 1, clock, alert_feed.health)
        self._models = Models(models, clock)

    async def weather_at(self, need: Need, deadline: Deadline) -> SiteWeather:
        self._alerts.start(None, deadline)
        beyond_page = need.window.end > self._clock() + DAY
        town = await self._town(need, deadline.share(0.5) if beyond_page else deadline)
        now = self._clock()
        # The models do not stand in for a page that failed. That would keep the board green through
        # an outage, but could clear a gale that the forecaster has called and the model has not.
        withheld = [unread] if (unread := town.unread(now)) else []
        wanted = open_hours(need, town.forecasts, withheld, now)
        modelled, model_bodies = await self._models.at(need.position, wanted, town.sustained_wind, deadline)
        shortfalls = [Shortfall(town.failure, withheld[0])] if town.failure else []
        answer, messages = self._alerts_at(need, town, await self._alerts.get(None, deadline))
        bodies = [message.body for message in messages] + list(model_bodies)
        if page := town.page:
            used = (rows for rows in page.earlier if rows.values.reach[-1].end > need.window.start - DAY)
            bodies += [page.body, *(rows.body for rows in used)]
        forecasts = Forecasts((*town.forecasts, *modelled.parts), (*shortfalls, *modelled.shortfalls))
        return SiteWeather(forecasts, answer, tuple(bodies))

    async def alert_list(self, deadline: Deadline) -> AlertList | None:
        return (await self._alerts.get(None, deadline)).value

    async def close(self) -> None:
        for part in (self._cities, self._pages, self._alerts, self._models):
            await part.close()

    async def _town(self, need: Need, deadline: Deadline) -> Town:
        listed = await self._cities.get(None, deadline)
        if listed.value is None:
            return Town(failure=listed.failure)
        city, distance = listed.value.nearest(need.position)
        if city.province in listed.value.incomplete_in:
            return Town(city, failure=Cause.INCOMPLETE)
        if distance > TOWN_REACH_KM:
            return Town(city)
        held = await self._pages.get((city.id, need.time_zone), deadline)
        page = held.value
        if page is None:
            return Town(city, failure=held.failure)

        def origin(issued: datetime, confirmed: datetime) -> Origin:
            return Origin("ECCC", "forecaster", city.name, issued, confirmed, round(distance, 1))

        lookback = max((limit.lookback for limit in need.limits), default=timedelta())
        forecasts = [
            Forecast(origin(rows.issued, rows.confirmed), rows.values)
            for rows in page.earlier
            if rows.values.reach[-1].end > need.window.start - lookback
        ]
        if page.current is None:
            return Town(city, page, tuple(forecasts), Cause.UNREADABLE)
        current = origin(page.current.issued, page.current.confirmed)
        forecasts += [
            Forecast(current, page.current.values),
            Forecast(current._replace(kind="outlook"), page.outlook),
        ]
        return Town(city, page, tuple(forecasts), Cause.STALE if self._clock() >= current.expires else None)

    def _alerts_at(self, need: Need, town: Town, held: Entry[AlertList]) -> tuple[AlertAnswer, list[Message]]:
        listed = held.value or AlertList([], None, held.failure)
        here = listed.at(need.position, need.reach_km)
        messages = standing(here)
        if listed.has_vague:
            known = self._cities.held(None).value
            messages += listed.somewhere_in(known.provinces_around(need.position) if known else [])
        found = [message.alert for message in messages]
        caveats = [Cause.ALERT_UNREADABLE] if listed.placeless else []
        if town.city and town.page and town.page.warnings:
            # Where the feed has the warning for the town and not for the site, its polygon decides.
            found += alerts.lacking(
                town.page.warnings, here + listed.at(town.city.position, 0), self._clock()
            )
        if town.failure or (town.page and town.page.warnings is None):
            caveats.append(Cause.TOWN_PAGE_MISSING)
        failure = held.error.cause if held.error else listed.failure
        return AlertAnswer(tuple(found), listed.confirmed, failure, caveats=tuple(caveats)), messages

    async def _load_cities(self, _: None, earlier: CityList | None) -> CityList:
        return cities.parse_cities(await read_collection(self._page_feed, cities.COLLECTION, cities.QUERY))

    async def _load_page(self, key: tuple[str, ZoneInfo], earlier: CityPage | None) -> CityPage:
        (city_id, time_zone), now = key, self._clock()
        reply = await self._page_feed.get(f"/collections/{cities.COLLECTION}/items/{city_id}", {"f": "json"})
        page = parse_page(reply, city_id, time_zone, now, earlier)
        if earlier and earlier.current and page.current and page.current.issued < earlier.current.issued:
            raise SourceError(Cause.STALE, f"the page of {city_id} is older than the copy already held")
        return page

    async def _load_alerts(self, _: None, earlier: AlertList | None) -> AlertList:
        now = self._clock()
        listing = await read_collection(self._alert_feed, alerts.COLLECTION)
        messages = alerts.feed_messages(listing)
        if listing.error:
            return AlertList.partial(earlier, messages, listing.error.cause)
        return AlertList.following(earlier, messages, now, now - listing.age)
