"""An invented api.weather.gc.ca: the list of towns, their pages and the alerts."""

import re
from datetime import datetime
from typing import Any

import httpx
import shapely
from shapely.geometry import shape

from weatherwyze.demo.city_page import both, page_forecast
from weatherwyze.demo.weather import InventedAlert, Town, World, zulu

TOWNS, ALERTS = "citypageweather-realtime", "weather-alerts"
DEFAULT_LIMIT = 500
FRENCH_COLOURS = {"yellow": "jaune", "orange": "orange", "red": "rouge", None: None}
STATUSES = {"Alert": ("issued", "émis"), "Update": ("continued", "maintenu"), "Cancel": ("ended", "terminé")}

Feature = dict[str, Any]


def answer(world: World, request: httpx.Request) -> httpx.Response:
    path = request.url.path
    if path == f"/collections/{ALERTS}/items":
        return _page(
            world, request.url, [_alert(alert, world.clock()) for alert in world.listed_alerts("CA")]
        )
    if path == f"/collections/{TOWNS}/items":
        wanted = request.url.params.get("properties")
        names_only = wanted and not re.search("Group|warnings|lastUpdated", wanted)
        towns = [_town(town, {} if names_only else page_forecast(world, town)) for town in world.towns]
        return _page(world, request.url, towns)
    for town in world.towns:
        if path == f"/collections/{TOWNS}/items/{town.id}":
            return httpx.Response(200, json=_town(town, page_forecast(world, town)))
    return httpx.Response(404, json={"code": "NotFound", "description": "No such collection or item"})


def _town(town: Town, forecast: dict[str, object]) -> Feature:
    name = both(town.name, town.french_name)
    return {
        "type": "Feature",
        "id": town.id,
        "geometry": {"type": "Point", "coordinates": [town.longitude, town.latitude]},
        "properties": {"identifier": town.id, "name": name, "region": name, **forecast},
    }


def _alert(alert: InventedAlert, now: datetime) -> Feature:
    hazard, _, kind = alert.event.rpartition(" ")
    sent, expires = alert.bulletin(now)
    status, french_status = STATUSES[alert.message_type]
    properties = {
        "id": alert.id,
        "alert_code": "INV",
        "alert_type": kind.lower(),
        "alert_name_en": alert.event,
        "alert_name_fr": alert.french_event or alert.event,
        "alert_short_name_en": hazard.capitalize(),
        "publication_datetime": zulu(sent),
        "expiration_datetime": zulu(expires),
        "validity_datetime": zulu(alert.start),
        "event_end_datetime": zulu(alert.end) if alert.end else None,
        "alert_text_en": alert.text,
        "alert_text_fr": alert.french_text,
        "risk_colour_en": alert.colour,
        "risk_colour_fr": FRENCH_COLOURS[alert.colour],
        "feature_name_en": "An invented area",
        "feature_name_fr": "Un secteur inventé",
        "status_en": status,
        "status_fr": french_status,
    }
    return {"type": "Feature", "id": alert.id, "geometry": alert.area.polygon(), "properties": properties}


def _matching(features: list[Feature], query: httpx.QueryParams) -> list[Feature]:
    """A parameter that names a property filters by it; an unknown one is ignored without a word."""
    if "bbox" in query:
        west, south, east, north = map(float, query["bbox"].split(","))
        box = shapely.box(west, south, east, north)
        features = [feature for feature in features if box.intersects(shape(feature["geometry"]))]
    for name, value in query.items():
        features = [feature for feature in features if feature["properties"].get(name, value) == value]
    return features


def _page(world: World, url: httpx.URL, features: list[Feature]) -> httpx.Response:
    try:
        features = _matching(features, url.params)
        offset = int(url.params.get("offset", 0))
        end = offset + min(int(url.params.get("limit", DEFAULT_LIMIT)), world.page_cap)
        if not 0 <= offset < end:
            raise ValueError("limit must be positive, and offset must not be negative")
    except ValueError as error:
        return httpx.Response(400, json={"code": "InvalidParameterValue", "description": str(error)})
    rows = features[offset:end]
    if "properties" in url.params:
        wanted = {name.partition(".")[0] for name in url.params["properties"].split(",")}
        for row in rows:
            row["properties"] = {name: value for name, value in row["properties"].items() if name in wanted}
    links = {"self": url}
    if end < len(features):
        links["next"] = url.copy_remove_param("f").copy_set_param("offset", end)
    body = {
        "type": "FeatureCollection",
        "features": rows,
        "numberMatched": len(features),
        "numberReturned": len(rows),
        "links": [
            {"type": "application/geo+json", "rel": rel, "href": str(href)} for rel, href in links.items()
        ],
        "timeStamp": zulu(world.clock()),
    }
    return httpx.Response(200, json=body)
