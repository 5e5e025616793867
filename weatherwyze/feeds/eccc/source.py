"""The Canadian adapter: the nearest city's page, the national alert feed, then models for the rest."""

from datetime import datetime, timedelta
from typing import NamedTuple

from weatherwyze.domain.alerts import LIST_REFRESH, AlertAnswer
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import MEMORY, Forecast, Forecasts, Origin, Series, Shortfall, Values
from weatherwyze.domain.measures import SURFACES, Measure
from weatherwyze.domain.question import HORIZON
from weatherwyze.domain.spans import DAY, HOUR, MINUTE, Span, merged
from weatherwyze.feeds.alert_list import AlertList, Message, standing
from weatherwyze.feeds.cache import Cache, Snapshot
from weatherwyze.feeds.connect import POLITE_GEOMET_RATE, Connections
from weatherwyze.feeds.deadline import NO_FETCH, Deadline
from weatherwyze.feeds.eccc import alerts, cities
from weatherwyze.feeds.eccc.cities import TOWN_REACH_KM, City, CityList
from weatherwyze.feeds.eccc.city_page import CityPage, parse_page
from weatherwyze.feeds.eccc.paging import read_collection
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.geomet.layers import RUNS_APART
from weatherwyze.feeds.geomet.models import Modelled, Models
from weatherwyze.feeds.geomet.wanted import open_hours
from weatherwyze.feeds.pacing import Allowance
from weatherwyze.feeds.source import Feed, Need, SiteWeather, Source
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable

PAGE_REFRESH = 30 * MINUTE
MOST_PAGES = 2000
FORECAST_SHARE = 0.95  # of the daily budget; the rest is for alerts, which are never refused

ALERTS = Feed("eccc_alerts", Translatable("Canadian alerts"), Translatable("alerts"), True)
CITIES = Feed(
    "eccc_cities",
    Translatable("Canadian town forecasts"),
    Translatable("forecasts"),
)
MODELS = Feed(
    "eccc_models",
    Translatable("Canadian model forecasts"),
    Translatable("models"),
)


class Town(NamedTuple):
    """The forecaster's side of one check."""

    city: City | None = None  # the nearest, however far
    page: CityPage | None = None
    forecasts: tuple[Forecast, ...] = ()
    failure: Cause | None = None  # why a page that should speak for the site does not
    page_key: tuple[str, str] | None = None  # of the page that should speak for it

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


class EcccSource(Source):
    countries = ("CA",)
    feeds = (ALERTS, CITIES, MODELS)
    failing = Translatable("Environment Canada is failing ({feeds}).")
    credit, licence_url = phrases.CREDIT["CA"], phrases.ECCC_LICENCE
    alerts: Cache[None, AlertList]

    def __init__(self, connections: Connections) -> None:
        super().__init__(connections)
        settings, connect = connections.settings, connections.fetcher
        per_day = int(settings.eccc_requests_per_day * FORECAST_SHARE)
        budget = Allowance("eccc_requests", per_day, connections.snapshots, cycle=HOUR)
        self._alert_feed = connect(ALERTS.name, "eccc", settings.eccc_url, urgent=True)
        self._page_feed = connect(CITIES.name, "eccc", settings.eccc_url, allowance=budget)
        models = connect(
            MODELS.name,
            "geomet",
            settings.geomet_url,
            allowance=budget.leftovers(RUNS_APART),
            per_second=POLITE_GEOMET_RATE,
            accept="*/*",
        )
        self.alerts = self._alert_feed.cache("eccc_alerts", self._load_alerts, LIST_REFRESH, 1)
        self._cities = self._page_feed.cache("eccc_cities", self._load_cities, DAY, 1)
        self._pages = self._page_feed.cache("eccc_pages", self._load_page, PAGE_REFRESH, MOST_PAGES)
        self.alerts.merge, self._pages.merge = AlertList.merged, _merged_pages
        self._models = Models(models, self._clock)

    async def fetch(self, need: Need, deadline: Deadline) -> None:
        beyond_page = need.window.end > self._clock() + DAY
        for_the_page = deadline.share(0.5) if beyond_page else deadline
        await self._cities.get(None, for_the_page)
        if key := self._town(need).page_key:
            await self._pages.get(key, for_the_page)
        await self._modelled(need, self._town(need), deadline)

    async def _modelled(self, need: Need, town: Town, deadline: Deadline) -> Modelled:
        now = self._clock()
        # The models do not stand in for a page that failed. That would keep the board green through
        # an outage, but could clear a gale that the forecaster has called and the model has not.
        withheld = [unread] if (unread := town.unread(now)) else []
        wanted = open_hours(need, town.forecasts, withheld, now)
        return await self._models.at(need.position, wanted, town.sustained_wind, deadline)

    async def read(self, need: Need) -> SiteWeather:
        town, now = self._town(need), self._clock()
        modelled, model_bodies, models_due = await self._modelled(need, town, NO_FETCH)
        shortfalls = [Shortfall(town.failure, town.unread(now))] if town.failure else []
        answer, messages = self._alerts_at(need, town, self.alerts.snapshot(None))
        bodies = [message.body for message in messages] + list(model_bodies)
        if page := town.page:
            used = (rows for rows in page.earlier if rows.values.reach[-1].end > need.window.start - DAY)
            bodies += [page.body, *(rows.body for rows in used if rows.body != page.body)]
        forecasts = Forecasts((*town.forecasts, *modelled.parts), (*shortfalls, *modelled.shortfalls))
        page_due = self._cities.is_due(None) or bool(town.page_key and self._pages.is_due(town.page_key))
        return SiteWeather(forecasts, answer, tuple(bodies), page_due or models_due)

    def _town(self, need: Need) -> Town:
        listed = self._cities.snapshot(None)
        if listed.value is None:
            return Town(failure=listed.failure)
        city, distance = listed.value.nearest(need.position)
        if city.province in listed.value.incomplete_in:
            return Town(city, failure=Cause.INCOMPLETE)
        if distance > TOWN_REACH_KM:
            return Town(city)
        snapshot = self._pages.snapshot(key := (city.id, need.time_zone.key))
        page = snapshot.value
        if page is None:
            return Town(city, failure=snapshot.failure, page_key=key)

        def origin(issued: datetime, confirmed: datetime) -> Origin:
            return Origin("ECCC", "forecaster", city.name, issued, confirmed, round(distance, 1))

        lookbacks = (MEMORY if limit.measure in SURFACES else limit.lookback for limit in need.limits)
        lookback = max(lookbacks, default=timedelta())
        forecasts = [
            Forecast(origin(rows.issued, rows.confirmed), rows.values)
            for rows in page.earlier
            if rows.values.reach[-1].end > need.window.start - lookback
        ]
        if page.current is None:
            return Town(city, page, tuple(forecasts), Cause.UNREADABLE, key)
        current = origin(page.current.issued, page.current.confirmed)
        forecasts += [
            Forecast(current, page.current.values),
            Forecast(current._replace(kind="outlook"), page.outlook),
        ]
        station = current._replace(kind="outlook", reported=True)
        if page.observed_ice.series and lookback >= MEMORY:
            forecasts.append(Forecast(station, page.observed_ice))
        # Only for a job that it reaches: a station's passing flurry has no amount to leave on a roof.
        if any(
            page.falling_now[limit.measure].touching(
                Span(need.window.start - limit.lookback, need.window.end)
            )
            for limit in need.limits
        ):
            forecasts.append(Forecast(station, page.falling_now))
        return Town(
            city, page, tuple(forecasts), Cause.STALE if self._clock() >= current.expires else None, key
        )

    def _alerts_at(
        self, need: Need, town: Town, snapshot: Snapshot[AlertList]
    ) -> tuple[AlertAnswer, list[Message]]:
        listed = snapshot.value or AlertList([], None, snapshot.failure)
        here = listed.at(need.position, need.reach_km)
        messages = standing(here)
        if listed.has_vague:
            known = self._cities.snapshot(None).value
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
        failure = snapshot.error.cause if snapshot.error else listed.failure
        answer = AlertAnswer(
            tuple(found),
            listed.confirmed,
            failure,
            caveats=tuple(caveats),
            beginning=listed.beginning_among(here),
        )
        return answer, messages

    async def _load_cities(self, _: None, earlier: CityList | None) -> CityList:
        return cities.parse_cities(await read_collection(self._page_feed, cities.COLLECTION, cities.QUERY))

    async def _load_page(self, key: tuple[str, str], earlier: CityPage | None) -> CityPage:
        (city_id, time_zone), now = key, self._clock()
        reply = await self._page_feed.get(f"/collections/{cities.COLLECTION}/items/{city_id}", {"f": "json"})
        page = parse_page(reply, city_id, zone_named(time_zone), now, earlier)
        if earlier and earlier.current and page.current and page.current.issued < earlier.current.issued:
            raise SourceError(Cause.STALE, f"the page of {city_id} is older than the copy already read")
        return page

    async def _load_alerts(self, _: None, earlier: AlertList | None) -> AlertList:
        asked = self._clock()
        listing = await read_collection(self._alert_feed, alerts.COLLECTION)
        messages = alerts.feed_messages(listing)
        if listing.error:
            return AlertList.partial(earlier, messages, listing.error.cause)
        return AlertList.following(earlier, messages, self._clock(), asked - listing.age)


def _merged_pages(other: CityPage, page: CityPage, now: datetime) -> CityPage:
    """The later issue, with the other's rows for the hours that it lacks, such as last night's."""
    if other.current and page.current and page.current.issued < other.current.issued:
        other, page = page, other
    known = merged(span for rows in (*page.earlier, page.current) if rows for span in rows.values.reach)
    hour, lacking = Span(now, now).whole_hours().start, []
    for gap in (*Span(hour - MEMORY, hour).without(known), *Span(hour, now + 2 * DAY).without(known)):
        for rows in filter(None, (*other.earlier, other.current)):
            if any(map(gap.overlaps, rows.values.reach)):
                series = {
                    measure: Series.of(
                        (part, low, high) for span, low, high in one.rows() if (part := span.within(gap))
                    )
                    for measure, one in rows.values.series.items()
                }
                # Past hours clear no job, so they take the age of the page.
                dated = page.current if page.current and gap.end <= hour else rows
                lacking.append(dated._replace(values=Values(series)))
    earlier = sorted((*lacking, *page.earlier), key=lambda rows: rows.values.reach[0].start)
    return page._replace(earlier=tuple(earlier)) if lacking else page
