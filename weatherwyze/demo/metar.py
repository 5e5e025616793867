"""An invented cache file of station reports."""

import gzip
from collections.abc import Iterable
from datetime import UTC, timedelta
from operator import attrgetter
from xml.sax.saxutils import escape

import httpx

from weatherwyze.demo.weather import InventedReport, World

PATH = "/data/cache/metars.cache.xml.gz"
LISTED_FOR = timedelta(minutes=90)


def answer(world: World, request: httpx.Request) -> httpx.Response:
    now = world.clock()
    in_order = sorted(world.reports, key=attrgetter("made"))
    latest = {report.station: report for report in in_order if now - LISTED_FOR < report.made <= now}
    # The real file always has fresh reports from somewhere. This one is far from any site.
    at_sea = InventedReport("TXKF", 32.36, -64.68, now.replace(second=0, microsecond=0))
    return httpx.Response(200, content=cache_file([at_sea, *latest.values()]))


def cache_file(reports: Iterable[InventedReport]) -> bytes:
    entries = list(map(_entry, reports))
    body = (
        '<?xml version="1.0" encoding="UTF-8"?><response version="2.0"><data_source name="metars"/>'
        f'<errors/><warnings/><data num_results="{len(entries)}">{"".join(entries)}</data></response>'
    )
    return gzip.compress(body.encode(), 1, mtime=0)


def _entry(report: InventedReport) -> str:
    made, gust = report.made.astimezone(UTC), f"G{report.gust_kt:02}" if report.gust_kt else ""
    wind = f"270{report.wind_kt:02}{gust}KT"
    words = ("METAR", report.station, f"{made:%d%H%MZ}", wind, report.weather, "RMK AO2", report.remarks)
    fields = {
        "raw_text": " ".join(filter(None, words)),
        "station_id": report.station,
        "observation_time": f"{made:%Y-%m-%dT%H:%M}:00.000Z",
        "latitude": report.latitude,
        "longitude": report.longitude,
        "temp_c": report.temperature_c,
        "dewpoint_c": report.dew_point_c,
        "wind_dir_degrees": 270,
        "wind_speed_kt": report.wind_kt,
        "wind_gust_kt": report.gust_kt,
        "visibility_statute_mi": "10+" if report.visibility_miles is None else report.visibility_miles,
        "wx_string": report.weather or None,
        "metar_type": "METAR",
        "elevation_m": report.elevation_m,
    }
    given = (f"<{name}>{escape(str(value))}</{name}>" for name, value in fields.items() if value is not None)
    return f"<METAR>{''.join(given)}</METAR>"
