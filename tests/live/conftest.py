"""Runs the live checks against invented services on loopback, in a world where each has work to do."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pytest
import time_machine

from tests.support.loopback import loopback
from weatherwyze.demo.places import TOWNS, US_PLACES
from weatherwyze.demo.services import InventedServices, urls_under
from weatherwyze.demo.weather import (
    HOUR,
    Box,
    Conditions,
    InventedAlert,
    InventedFlash,
    InventedReport,
    Town,
    World,
)

NOW = datetime(2027, 3, 2, 13, 10, tzinfo=UTC)
CHECKS = Path(__file__).parents[2] / "live_checks"
# The second would collect garbage again and again, for a third of the time.
LEAN = ("-p", "no:cacheprovider", "-p", "no:unraisableexception")
EVERY_KIND_OF_HOUR = (
    Conditions(thunder_percent=60, rain_mm=2),
    Conditions(-1, -3, freezing_rain_percent=60, rain_mm=1),
    Conditions(wind_kmh=20, gust_kmh=40),
    Conditions(temperature_c=22),
    Conditions(rain_mm=1),
    Conditions(thunder_percent=5),
    Conditions(-3, -5, snow_mm=5),
    Conditions(),
)


def busy_world():
    def alert(country, event, latitude, longitude, **more):
        area = Box.around(latitude, longitude)
        return InventedAlert(event, country, event, area, NOW - 2 * HOUR, NOW + 6 * HOUR, **more)

    alerts = [
        alert("US", "Severe Thunderstorm Warning", 35.5, -97.5, sent_as="polygon"),
        alert("US", "Blizzard Warning", 46.9, -96.8),
        alert("US", "Flood Warning", 39.1, -94.6, sent_as="county", message_type="Update"),
        alert("US", "Red Flag Warning", 39.7, -105.0, sent_as="fire"),
        alert("CA", "freezing rain warning", 45.53, -73.56),
        alert("CA", "wind warning", 42.2, -82.9),
        alert("CA", "snowfall warning", 51.05, -114.06),
    ]
    villages = [
        Town(f"sk-{1000 + n}", f"Village {n}", 51 + n // 30 / 5, -109 + n % 30 / 5) for n in range(828)
    ]
    towns = [*villages, Town("nu-21", "Iqaluit", 63.75, -68.52, "America/Iqaluit"), *TOWNS]

    def weather(latitude, longitude, hour):
        return EVERY_KIND_OF_HOUR[hour.hour % len(EVERY_KIND_OF_HOUR)]

    flashes = [InventedFlash(NOW - HOUR / 360, 35, longitude) for longitude in (-150, -97, -60)]
    reports = [
        InventedReport("KDEN", 39.85, -104.66, NOW, gust_kt=30, weather="TSRA", elevation_m=1656),
        InventedReport("CYUL", 45.47, -73.74, NOW, elevation_m=36),
    ]
    observed = {"flashes": flashes, "reports": reports, "merges_quiet_files": False}
    return World(lambda: NOW, weather, alerts, towns, list(US_PLACES), **observed)


@dataclass
class Run:
    status: int = -1
    output: str = ""

    def pytest_sessionfinish(self, session):
        results = session.config.pluginmanager.get_plugin("live-results")
        self.rows, self.traffic = results.rows, results.traffic

    def with_outcome(self, outcome):
        """What each such check saw, by its name."""
        return {row.check: row.saw for row in self.rows.values() if row.outcome == outcome}


@pytest.fixture
def services():
    return InventedServices(busy_world())


@pytest.fixture
def point_at(monkeypatch):
    """Sets every address at once, so that no test can reach a real service."""

    def point(url, **instead):
        for name, address in (
            urls_under(url) | {f"{key}_url": each for key, each in instead.items()}
        ).items():
            monkeypatch.setenv(f"WEATHERWYZE_{name.upper()}", address)

    monkeypatch.setenv("WEATHERWYZE_REQUESTS_PER_SECOND", "10000")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    return point


@pytest.fixture
def live(services, point_at, capsys):
    """Call it with pytest's arguments, and any address to use in place of an invented service."""

    def run(*arguments, **addresses):
        result = Run()
        with loopback(services.handle) as server, time_machine.travel(NOW):
            point_at(server.url, **addresses)
            result.status = pytest.main([str(CHECKS), *LEAN, *arguments], plugins=[result])
        result.output = capsys.readouterr().out
        return result

    return run
