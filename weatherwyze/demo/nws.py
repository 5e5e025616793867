"""An invented api.weather.gov: points, raw grids, zones and active alerts."""

import math
import re
import zlib
from datetime import UTC, datetime
from string import ascii_uppercase
from typing import Any

import httpx

from weatherwyze.demo.nws_grid import grid_properties
from weatherwyze.demo.weather import Box, InventedAlert, UsPlace, World

OFFICE = "INV"
CELLS_PER_DEGREE = 40  # about 2.5 km
ZONES_PER_DEGREE = 2
UNNAMED_PLACE = UsPlace("Invented Town", "KS", 39.0, -98.0, "America/Chicago")
POINT = r"(-?\d+(?:\.\d+)?),(-?\d+(?:\.\d+)?)"


def answer(world: World, request: httpx.Request) -> httpx.Response:
    path, query = request.url.path, dict(request.url.params)
    origin = str(request.url.join("/")).rstrip("/")
    if not request.headers.get("User-Agent"):
        return httpx.Response(403, html="<h1>Access Denied</h1>")
    if path == "/alerts/active":
        return _active_alerts(world, origin, query)
    if query:
        return _problem(400, "BadRequest", "This address takes no query parameters")
    if match := re.fullmatch(f"/points/{POINT}", path):
        return _point(world, origin, match[1], match[2])
    if match := re.fullmatch(rf"/gridpoints/{OFFICE}/(\d+),(\d+)", path):
        return _grid(world, origin, int(match[1]), int(match[2]))
    if match := re.fullmatch(r"/zones/(?:forecast|county|fire)/([A-Z]{2}[CZ]\d{3})", path):
        return _geojson(_feature(origin + path, _zone_area(match[1]).polygon(), {}), max_age=86_400)
    return _problem(404, "NotFound", "Nothing is served at this address")


def zone_ids(area: Box, zone_type: str) -> list[str]:
    """The half-degree tiles that the area touches. Fire and forecast zones share ids, as real ones do."""
    west, south = _tile(area.south, area.west, ZONES_PER_DEGREE)
    east, north = _tile(area.north, area.east, ZONES_PER_DEGREE)
    tiles = (y * 360 * ZONES_PER_DEGREE + x for y in range(south, north + 1) for x in range(west, east + 1))
    letter = "C" if zone_type == "county" else "Z"
    return [
        f"{ascii_uppercase[tile // 26_000]}{ascii_uppercase[tile // 1000 % 26]}{letter}{tile % 1000:03}"
        for tile in tiles
    ]


def _zone_area(zone: str) -> Box:
    tile = ascii_uppercase.index(zone[0]) * 26_000 + ascii_uppercase.index(zone[1]) * 1000 + int(zone[3:])
    y, x = divmod(tile, 360 * ZONES_PER_DEGREE)
    size = 1 / ZONES_PER_DEGREE
    return Box.around((y + 0.5) * size - 90, (x + 0.5) * size - 180, size / 2)


def _tile(latitude: float, longitude: float, per_degree: int) -> tuple[int, int]:
    return math.floor((longitude + 180) * per_degree), math.floor((latitude + 90) * per_degree)


def _zone_at(latitude: float, longitude: float, zone_type: str) -> str:
    return zone_ids(Box.around(latitude, longitude, 0), zone_type)[0]


def _geojson(body: dict[str, object], max_age: int) -> httpx.Response:
    headers = {"Content-Type": "application/geo+json", "Cache-Control": f"public, max-age={max_age}"}
    return httpx.Response(200, json=body, headers=headers)


def _problem(status: int, kind: str, detail: str, **headers: str) -> httpx.Response:
    body = {
        "type": f"https://api.weather.gov/problems/{kind}",
        "title": kind,
        "status": status,
        "detail": detail,
    }
    return httpx.Response(status, json=body, headers={"Content-Type": "application/problem+json", **headers})


def _point(world: World, origin: str, *written: str) -> httpx.Response:
    latitude, longitude = map(float, written)
    if abs(latitude) > 90 or abs(longitude) > 180:
        return _problem(400, "InvalidParameter", "The point is not on Earth")
    tidy = ",".join(f"{degrees:.4f}".rstrip("0").rstrip(".") for degrees in (latitude, longitude))
    if tidy != ",".join(written):
        return _problem(301, "AdjustPointPrecision", "Use four decimals at most", Location=f"/points/{tidy}")
    x, y = _tile(latitude, longitude, CELLS_PER_DEGREE)
    place = min(
        world.us_places or [UNNAMED_PLACE],
        key=lambda place: math.dist((place.latitude, place.longitude), (latitude, longitude)),
    )
    zones = {"forecastZone": "forecast", "county": "county", "fireWeatherZone": "fire"}
    properties = {
        "@type": "wx:Point",
        "type": "land",
        "cwa": OFFICE,
        "gridId": OFFICE,
        "gridX": x,
        "gridY": y,
        "forecastGridData": f"{origin}/gridpoints/{OFFICE}/{x},{y}",
        "relativeLocation": {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [place.longitude, place.latitude]},
            "properties": {"city": place.name, "state": place.state},
        },
        "timeZone": place.time_zone,
        **{
            key: f"{origin}/zones/{kind}/{_zone_at(latitude, longitude, kind)}" for key, kind in zones.items()
        },
    }
    geometry = {"type": "Point", "coordinates": [longitude, latitude]}
    return _geojson(_feature(f"{origin}/points/{tidy}", geometry, properties), max_age=86_400)


def _feature(url: str, geometry: object, properties: dict[str, Any]) -> dict[str, object]:
    return {"id": url, "type": "Feature", "geometry": geometry, "properties": {"@id": url, **properties}}


def _grid(world: World, origin: str, x: int, y: int) -> httpx.Response:
    centre = (y + 0.5) / CELLS_PER_DEGREE - 90, (x + 0.5) / CELLS_PER_DEGREE - 180
    properties = {"@type": "wx:Gridpoint", "gridId": OFFICE, "gridX": x, "gridY": y}
    cell = Box.around(*centre, 0.5 / CELLS_PER_DEGREE).polygon()
    url = f"{origin}/gridpoints/{OFFICE}/{x},{y}"
    return _geojson(_feature(url, cell, properties | grid_properties(world, *centre)), max_age=3600)


def _active_alerts(world: World, origin: str, query: dict[str, str]) -> httpx.Response:
    alerts = world.listed_alerts("US")
    for name, value in query.items():
        if name in ("status", "message_type") and value.islower():
            alerts = [alert for alert in alerts if getattr(alert, name).lower() in value.split(",")]
        elif name == "point" and (match := re.fullmatch(POINT, value)):
            alerts = [alert for alert in alerts if _found_by_point(alert, float(match[1]), float(match[2]))]
        else:
            return _problem(400, "BadRequest", f'Query parameter "{name}" is not recognized, or is invalid')
    now = world.clock()
    features = [_alert(alert, origin, now) for alert in alerts]
    body = {
        "type": "FeatureCollection",
        "features": features,
        "title": "Invented alerts",
        "updated": _stamp(now),
    }
    return _geojson(dict(body), max_age=30)


def _found_by_point(alert: InventedAlert, latitude: float, longitude: float) -> bool:
    if alert.sent_as == "polygon":
        return alert.area.holds(latitude, longitude)
    # The real service has been seen to miss fire zones when asked by point.
    return alert.sent_as != "fire" and _zone_at(latitude, longitude, "any") in zone_ids(alert.area, "any")


def _stamp(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None


def _vtec(alert: InventedAlert) -> str:
    significance = {"Warning": "W", "Watch": "A", "Advisory": "Y"}.get(alert.event.split()[-1], "S")
    start, end = (
        f"{moment.astimezone(UTC):%y%m%dT%H%MZ}" if moment else "000000T0000Z"
        for moment in (alert.start, alert.end)
    )
    # The event number follows the first message referred to, so an update keeps it and others differ.
    number = zlib.crc32((*alert.references, alert.id)[0].encode()) % 10_000
    return f"/O.{alert.vtec_action}.K{OFFICE}.XX.{significance}.{number:04}.{start}-{end}/"


def _alert(alert: InventedAlert, origin: str, now: datetime) -> dict[str, object]:
    zone_type = "county" if alert.sent_as == "polygon" else alert.sent_as
    zones = zone_ids(alert.area, zone_type)
    sent, expires = alert.bulletin(now)
    properties = {
        "@type": "wx:Alert",
        "id": alert.id,
        "areaDesc": "An invented area",
        "geocode": {"SAME": [], "UGC": zones},
        "affectedZones": [f"{origin}/zones/{zone_type}/{zone}" for zone in zones],
        "references": [
            {"@id": f"{origin}/alerts/{earlier}", "identifier": earlier} for earlier in alert.references
        ],
        "sent": _stamp(sent),
        "effective": _stamp(sent),
        "onset": _stamp(alert.start),
        "expires": _stamp(expires),
        "ends": _stamp(alert.end),
        "status": alert.status,
        "messageType": alert.message_type,
        "category": "Met",
        "severity": alert.severity,
        "certainty": "Likely",
        "urgency": "Past" if alert.vtec_action in ("CAN", "UPG") else "Expected",
        "event": alert.event,
        "senderName": "Invented forecast office",
        "headline": f"{alert.event} (invented)",
        "description": alert.text,
        "instruction": None,
        "parameters": {"VTEC": [_vtec(alert)]} if alert.vtec_action else {},
    }
    geometry = alert.area.polygon() if alert.sent_as == "polygon" else None
    return _feature(f"{origin}/alerts/{alert.id}", geometry, properties)
