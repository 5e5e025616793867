"""What a run receives: fetched with the adapters' requests, read by their parsers, and shared by checks."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import wraps
from math import ceil
from typing import Any, NamedTuple

import orjson

from live_checks.contact import Contact
from live_checks.places import CANADA, US
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.forecast import Values
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import Span
from weatherwyze.feeds.alert_list import Message
from weatherwyze.feeds.eccc import alerts as eccc_alerts
from weatherwyze.feeds.eccc import cities
from weatherwyze.feeds.eccc.city_page import CityPage, parse_page
from weatherwyze.feeds.eccc.paging import PAGE_SIZE, Listing, read_collection
from weatherwyze.feeds.errors import SourceError, reading
from weatherwyze.feeds.fetch import Reply
from weatherwyze.feeds.geomet import wms
from weatherwyze.feeds.geomet.layers import MODELS, Layer, Model
from weatherwyze.feeds.glm.bucket import FileName, list_files
from weatherwyze.feeds.glm.satellite import HALF_HOUR
from weatherwyze.feeds.nws import alerts as nws_alerts
from weatherwyze.feeds.nws.grid import Grid, parse_grid
from weatherwyze.feeds.nws.points import parse_point, point_path
from weatherwyze.geo.countries import country_at
from weatherwyze.geo.time_zones import time_zone_at

SAMPLED_TOWNS = 40


class Cell(NamedTuple):
    place: str
    grid: Grid
    raw: dict[str, Any]

    def layer(self, name: str) -> object:
        return self.raw["properties"].get(name)


class Page(NamedTuple):
    city: cities.City
    parsed: CityPage
    raw: dict[str, Any]

    @property
    def values(self) -> Values:
        return self.parsed.current.values if self.parsed.current else Values({})

    @property
    def raw_rows(self) -> list[dict[str, Any]]:
        return self.raw["properties"].get("hourlyForecastGroup", {}).get("hourlyForecasts", [])


def json_of(reply: Reply) -> Any:
    with reading(reply.url):
        return orjson.loads(reply.content)


def _once(method: Callable[..., Any]) -> Callable[..., Any]:
    """Remembers failures too, so that a sick service is not asked again by every check."""

    @wraps(method)
    def remembered(self: "Survey", *args: object) -> Any:
        key = (method.__name__, *args)
        if key not in self._answers:
            try:
                self._answers[key] = method(self, *args)
            except SourceError as error:
                self._answers[key] = error
        if isinstance(self._answers[key], SourceError):
            raise self._answers[key]
        return self._answers[key]

    return remembered


class Survey:
    def __init__(self, contact: Contact) -> None:
        self.contact = contact
        self.policy = contact.checker.policy
        self.began = contact.checker.clock()
        self._answers: dict[tuple[object, ...], Any] = {}

    def check(self, position: Position, window: Span, work: str) -> Checked:
        """A full check. It would report no contact as a mere gap, so its sources are tried first."""
        if country_at(*position) == "US":
            self.nws_alerts_reply()
        else:
            self.city_listing()
            if self.policy.works[work].limits:
                self.capabilities(next(iter(MODELS[0].layers.values()))[0].name)
        return self.contact.check(position, *window, work)

    # The National Weather Service

    @_once
    def point_reply(self, place: str) -> Reply:
        return self.contact.get("nws_forecasts", point_path(US[place]))

    @_once
    def grid_reply(self, place: str) -> Reply:
        path = parse_point(self.point_reply(place), self.began).cell
        if path is None:
            raise SourceError(Cause.NOT_FORECAST, f"{place} has no grid cell")
        return self.contact.get("nws_forecasts", path)

    @_once
    def cells(self) -> list[Cell]:
        replies = {place: self.grid_reply(place) for place in US}
        return [Cell(place, parse_grid(r, self.began), json_of(r)) for place, r in replies.items()]

    @_once
    def nws_alerts_reply(self) -> Reply:
        return self.contact.get("nws_alerts", nws_alerts.PATH, nws_alerts.QUERY)

    @_once
    def alerts(self, agency: str) -> list[Message]:
        """The agency's whole national list, ended entries included."""
        if agency == "NWS":
            messages, complete = nws_alerts.parse_alerts(self.nws_alerts_reply())
            if not complete:
                raise SourceError(Cause.INCOMPLETE, "the NWS alert list has a next page")
            return messages
        listing = self.eccc_alert_listing()
        if listing.error:
            raise listing.error
        return eccc_alerts.feed_messages(listing)

    def live_alerts(self, agency: str) -> list[Message]:
        return [message for message in self.alerts(agency) if message.live]

    # Environment Canada

    def read_cities(self, page_size: int = PAGE_SIZE, **more: str) -> Listing:
        return self.contact.ask(
            "eccc_cities", lambda f: read_collection(f, cities.COLLECTION, cities.QUERY | more, page_size)
        )

    def read_eccc_alerts(self, page_size: int = PAGE_SIZE, **more: str) -> Listing:
        return self.contact.ask(
            "eccc_alerts", lambda f: read_collection(f, eccc_alerts.COLLECTION, more, page_size)
        )

    @_once
    def city_listing(self) -> Listing:
        return self.read_cities()

    @_once
    def eccc_alert_listing(self) -> Listing:
        return self.read_eccc_alerts()

    @_once
    def city_list(self) -> cities.CityList:
        return cities.parse_cities(self.city_listing())

    @_once
    def page_reply(self, city: cities.City) -> Reply:
        path = f"/collections/{cities.COLLECTION}/items/{city.id}"
        return self.contact.get("eccc_cities", path, {"f": "json"})

    def named_towns(self) -> list[cities.City]:
        return [self.city_list().nearest(position)[0] for position in CANADA.values()]

    def sampled_towns(self) -> list[cities.City]:
        """The list is sorted by province, so even steps through it cross the country."""
        listed = self.city_list().cities
        return list(dict.fromkeys([*self.named_towns(), *listed[:: ceil(len(listed) / SAMPLED_TOWNS)]]))

    @_once
    def page(self, city: cities.City) -> Page:
        reply = self.page_reply(city)
        return Page(
            city, parse_page(reply, city.id, time_zone_at(*city.position), self.began, None), json_of(reply)
        )

    def pages(self) -> list[Page]:
        return [self.page(city) for city in self.sampled_towns()]

    # Observations

    @_once
    def lightning_listing(self, feed: str) -> tuple[Span, list[FileName]]:
        """The last half hour, and its files."""
        asked = Span((now := self.contact.checker.clock()) - HALF_HOUR, now)
        return asked, self.contact.ask(feed, lambda fetcher: list_files(fetcher, asked, ()))

    @_once
    def lightning_file(self, feed: str, name: FileName) -> bytes:
        return self.contact.get(feed, f"/{name.key}").content

    @_once
    def station_file(self) -> bytes:
        return self.contact.ask("metar", lambda fetcher: replace(fetcher, attempts=1).get("")).content

    # GeoMet

    @_once
    def capabilities(self, layer: str) -> Reply:
        return self.contact.get("eccc_models", "", wms.capabilities_query(layer))

    @_once
    def run(self, layer: str) -> wms.Run:
        return wms.parse_run(self.capabilities(layer), layer, self.began)

    def ask_for(
        self, model: Model, layer: Layer, position: Position, time: datetime | None = None
    ) -> wms.Ask:
        """Of the newest run; by default, for its next valid time."""
        run = self.run(layer.name)
        time = time or next((time for time in run.times if time > self.began), run.times[-1])
        return wms.Ask(layer.name, layer.unit, position, model.reach_km, run.started, time)

    @_once
    def value_reply(self, ask: wms.Ask) -> Reply:
        return self.contact.get("eccc_models", "", wms.value_query(ask))

    def value(self, ask: wms.Ask) -> float | None:
        return wms.parse_value(self.value_reply(ask), ask)
