"""The invented services, with faults. Whatever reaches the product in usable form is written in a ledger."""

import asyncio
import random
from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo

import httpx
import orjson

from tests.simulation.ledger import Edition
from tests.simulation.limits import MEASURES
from tests.simulation.truth import hours_from, place_near
from tests.simulation.virtual_time import HOUR, MINUTE, moment, now, seconds_at
from weatherwyze.demo import glm, metar, nws, nws_grid
from weatherwyze.demo.city_page import ISSUE_HOURS
from weatherwyze.demo.places import TOWNS, US_PLACES
from weatherwyze.demo.services import ANSWERS, classify
from weatherwyze.demo.weather import Box, Conditions, InventedAlert, InventedFlash, InventedReport, World

ROWS_IN_A_PAGE = 3  # while a list is being reordered
_FAIR = Conditions()
_STALE_HOURS = (1, 3, 7, 13, 20, 40)
# Silence about thunder is an answer, so a grid can lack only these.
_CAN_BE_CUT = ("wind_gust", "temperature", "freezing_rain")
_IN_LAYER_NAME = {
    "Gust": "wind_gust",
    "WGE": "wind_gust",
    "AirTemp": "temperature",
    "Thunderstorm": "thunder",
    "FreezingPrecip": "freezing_rain",
}


class Upstream:
    """As one replica meets them."""

    def __init__(self, seed, truth, storms, faults, ledgers, counts):
        self._truth, self._faults, self._ledgers, self._counts = truth, faults, ledgers, counts
        self._dice = random.Random(f"replies {seed}")
        self._storms, self._files = storms, {}  # by key: the satellite, and the minute
        self.transport = httpx.MockTransport(self._handle)

    async def _handle(self, request):
        feed, dice = classify(request), self._dice
        fault = self._faults.striking(feed, now())
        kind, severity = (fault.kind, fault.severity) if fault else (None, 0)
        self._counts["requests"][" ".join(feed)] += 1
        if kind:
            self._counts["faults"][kind] += 1
        delay = dice.choice((4, 8, 600)) if kind == "stall" else dice.uniform(0.01, 0.3)
        if kind in ("fail", "disconnect"):
            await asyncio.sleep(delay)
            if kind == "disconnect":
                raise httpx.ReadError("invented")
            return httpx.Response(dice.choice((403, 404, 429, 500, 503)))
        # A reply is made when it is asked for, so a slow one is out of date when it comes.
        response, entry = getattr(self, "_{}_{}".format(*feed))(request, kind, severity)
        await asyncio.sleep(delay)
        if kind == "truncate":
            return httpx.Response(200, content=response.content[: dice.randrange(len(response.content))])
        for ledger in self._ledgers if entry else ():
            entry(ledger)
        return response

    def _nws_alerts(self, request, kind, severity):
        age = int(severity * 20 * MINUTE) if kind == "stale" else 0
        as_of = now() - age
        body = _body(request, self._world("US", as_of))
        if kind == "reorder":
            self._dice.shuffle(body["features"])
        if kind == "shorten":
            del body["features"][int(severity * len(body["features"])) :]
            body["pagination"] = {"next": f"{request.url}&cursor=2"}
        ids = {feature["properties"]["id"] for feature in body["features"]}
        return _reply(body, Age=str(age)), lambda ledger: ledger.alerts("US", ids, as_of, kind != "shorten")

    def _nws_point(self, request, kind, severity):
        place = place_near("US", *map(float, request.url.path.rpartition("/")[2].split(",")))
        body = _body(request, self._world("US", now()))
        zones = {"forecast": "forecastZone", "county": "county", "fire": "fireWeatherZone"}
        if kind == "shorten":
            body["properties"][zones.pop(_pick(list(zones), severity))] = None
        return _reply(body), lambda ledger: ledger.point(place, set(zones))

    def _nws_grid(self, request, kind, severity):
        x, y = ((int(n) + 0.5) / nws.CELLS_PER_DEGREE for n in request.url.path.rpartition("/")[2].split(","))
        place, at = place_near("US", y - 90, x - 180), _served_from(kind, severity)
        issued = int(at // HOUR)
        first, stop = issued - nws_grid.HOURS_BEFORE_ISSUE, issued + nws_grid.HOURS_AFTER_ISSUE
        hours = dict.fromkeys(MEASURES, hours_from(first, stop))
        ahead = self._truth.hours_of_visibility(place, at)
        cut = {"visibility": issued + ahead if ahead else first}
        if kind == "shorten":
            cut[self._dice.choice(_CAN_BE_CUT)] = issued + int(severity * 30)
        hours |= {measure: hours_from(first, end) for measure, end in cut.items()}
        body = _body(request, self._world("US", at, self._weather(place, issued, cut), alerts=False))
        for layer in body["properties"].values() if kind == "reorder" else ():
            if isinstance(layer, dict) and "values" in layer:
                self._dice.shuffle(layer["values"])
        return _reply(body), lambda ledger: ledger.edition(place, Edition(issued, now(), hours, at))

    def _eccc_alerts(self, request, kind, severity):
        body, as_of = self._listing(request, kind, severity), now()
        ids, first = {feature["id"] for feature in body["features"]}, "offset" not in request.url.params
        return _reply(body), lambda ledger: ledger.alert_page(self, ids, as_of, body["numberMatched"], first)

    def _eccc_towns(self, request, kind, severity):
        return _reply(self._listing(request, kind, severity)), None

    def _glm_listing(self, request, kind, severity):
        """A file for each minute. The real three would be most of the run."""
        satellite, query = "west" if "goes18" in request.url.host else "east", request.url.params
        hour = int(seconds_at(datetime.strptime(query["prefix"], glm.FOLDER).replace(tzinfo=UTC)))
        published = now() - (severity * 20 * MINUTE if kind == "stale" else 0)
        listed = []
        for minute in range(hour, min(hour + HOUR, int(published) - MINUTE), MINUTE):
            self._files[key := _key_of(satellite, minute)] = satellite, minute
            is_missing = kind == "shorten" and minute // MINUTE % 3
            if key > query.get("start-after", "") and not is_missing:
                listed.append(f"<Contents><Key>{key}</Key></Contents>")
        body = f"<ListBucketResult><IsTruncated>false</IsTruncated>{''.join(listed)}</ListBucketResult>"
        return httpx.Response(200, content=body), None

    def _glm_file(self, request, kind, severity):
        satellite, minute = self._files[request.url.path[1:]]
        flashes = self._storms.flashes[satellite].get(minute, ())
        invented = [InventedFlash(moment(time), *position) for time, *position in flashes]
        content = glm.lightning_file(moment(minute), moment(minute + MINUTE), invented)
        response = httpx.Response(200, content=content)
        return response, lambda ledger: ledger.sightings.file(satellite, minute + MINUTE, flashes)

    def _metar_reports(self, request, kind, severity):
        as_of = now() - (severity * HOUR if kind == "stale" else 0)
        reports = self._storms.latest_reports(as_of)
        if kind == "shorten":
            reports = self._dice.sample(reports, int(severity * len(reports)))
        world = self._world("US", as_of, alerts=False)
        world.reports = [InventedReport(**r._asdict() | {"made": moment(r.made)}) for r in reports]
        return metar.answer(world, request), lambda ledger: ledger.sightings.file("stations", as_of, reports)

    def _listing(self, request, kind, severity):
        world = self._world("CA", now())
        if kind == "reorder":
            world.page_cap = ROWS_IN_A_PAGE
            self._dice.shuffle(world.alerts)
            self._dice.shuffle(world.towns)
        body = _body(request, world)
        if kind == "shorten":
            del body["features"][int(severity * len(body["features"])) :]
        return body

    def _eccc_page(self, request, kind, severity):
        town = next(town for town in TOWNS if request.url.path.endswith(f"/{town.id}"))
        place, at = place_near("CA", town.latitude, town.longitude), _served_from(kind, severity)
        issued = updated = int(at // HOUR)
        while moment(issued * HOUR).astimezone(ZoneInfo(town.time_zone)).hour not in ISSUE_HOURS:
            issued -= 1
        body = _body(request, self._world("CA", at, self._weather(place, issued)))
        rows = body["properties"]["hourlyForecastGroup"]["hourlyForecasts"]
        if kind == "shorten":
            del rows[int(severity * len(rows)) :]
        if kind == "reorder":
            self._dice.shuffle(rows)
        hours = dict.fromkeys(MEASURES, hours_from(updated + 1, updated + 1 + len(rows))) | {"visibility": 0}
        return _reply(body), lambda ledger: ledger.edition(place, Edition(issued, now(), hours, at))

    def _geomet_capabilities(self, request, kind, severity):
        response = ANSWERS["geomet"](self._world("CA", _served_from(kind, severity), alerts=False), request)
        run = _hour(response.text.rpartition('default="')[2].partition('"')[0])
        return response, lambda ledger: ledger.run(request.url.params["LAYER"], run)

    def _geomet_value(self, request, kind, severity):
        query = request.url.params
        place = place_near("CA", *map(float, query["BBOX"].split(",")[:2]))
        layer, run, hour = query["QUERY_LAYERS"], _hour(query["DIM_REFERENCE_TIME"]), _hour(query["TIME"])
        response = ANSWERS["geomet"](
            self._world("CA", now(), self._weather(place, run), alerts=False), request
        )
        if b"ServiceException" in response.content:
            return response, None
        measure = next(measure for word, measure in _IN_LAYER_NAME.items() if word in layer)
        return response, lambda ledger: ledger.value(place, measure, layer, run, hour)

    def _world(self, country, at, weather=None, *, alerts=True):
        when, listed = moment(at), self._truth.listed(country, at) if alerts else ()
        return World(lambda: when, weather, list(map(_invented, listed)), list(TOWNS), list(US_PLACES))

    def _weather(self, place, edition, cut=()):
        forecast = self._truth.forecast(place, edition)

        def weather(_latitude, _longitude, when):
            hour = int(seconds_at(when) // HOUR)
            values = forecast.get(hour, {}) | {measure: None for measure in cut if hour >= cut[measure]}
            return (
                _FAIR
                if not values
                else Conditions(**{MEASURES[measure][0]: value for measure, value in values.items()})
            )

        return weather


@cache
def _invented(alert):
    place, start, end = alert.place, moment(alert.start), moment(alert.end)
    area, issued = Box.around(place.latitude, place.longitude, 0.1), moment(alert.listed[0])
    return InventedAlert(
        alert.id, place.country, alert.event, area, start, end, issued=issued, sent_as=alert.sent_as
    )


@cache
def _key_of(satellite, minute):
    return glm.key_of(moment(minute), moment(minute + MINUTE), "G19" if satellite == "east" else "G18")


def _pick(options, severity):
    return options[int(severity * len(options))]


def _served_from(kind, severity):
    return now() - (_pick(_STALE_HOURS, severity) * HOUR if kind == "stale" else 0)


def _hour(stamp):
    return int(seconds_at(datetime.fromisoformat(stamp)) // HOUR)


def _body(request, world):
    return orjson.loads(ANSWERS[classify(request)[0]](world, request).content)


def _reply(body, **headers):
    return httpx.Response(200, content=orjson.dumps(body), headers=headers)
