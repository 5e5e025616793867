"""What the speed benchmark runs on: one grid, 2,000 cells of bookings, and national lists of 600 alerts."""

import json
import random
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

import httpx

from tests.support.captures import CAPTURES
from tests.support.harness import DETROIT, HOUR, NOW
from weatherwyze.demo.scenario import demo_world
from weatherwyze.demo.services import InventedServices, classify
from weatherwyze.demo.weather import Box, InventedAlert, World
from weatherwyze.domain.booking import Booking, WorkOrder

CELLS, SITES_PER_CELL, ALERTS = 2000, 5, 600
REAL_GRID = CAPTURES / "nws/bmx_2024-02_thunder/grid.json"
KINDS = ("roofing", "outdoor", "aerial_lift", "tower", "overhead_line", "excavation", "indoor")
EVENTS = ("Small Craft Advisory",) * 4 + (
    "Flood Warning",
    "Red Flag Warning",
    "Wind Advisory",
    "High Wind Warning",
)


class Grid(NamedTuple):
    name: str
    content: bytes
    now: datetime  # half an hour after it was issued


def load_grid():
    if REAL_GRID.exists():
        name, content = "a real NWS grid (BMX, February 2024)", REAL_GRID.read_bytes()
    else:
        with httpx.Client(transport=InventedServices(demo_world(lambda: NOW)).transport) as client:
            point = client.get("http://127.0.0.1/points/{},{}".format(*DETROIT)).json()
            name, content = "an invented grid", client.get(point["properties"]["forecastGridData"]).content
    return Grid(
        name, content, datetime.fromisoformat(json.loads(content)["properties"]["updateTime"]) + HOUR / 2
    )


def site(number):
    """Cells a quarter of a degree apart across the central US, with a few sites in each."""
    within, cell = divmod(number % (CELLS * SITES_PER_CELL), CELLS)
    return round(32.01 + cell // 50 / 4 + within / 1000, 4), round(-104.49 + cell % 50 / 4, 4)


def bookings(count, now):
    """Four-hour jobs over the next six days, each with a work order of its own."""
    chance, hour = random.Random(1), now.replace(minute=0, second=0, microsecond=0)
    for number in range(count):
        latitude, longitude = site(number)
        order = WorkOrder(UUID(int=number), latitude=latitude, longitude=longitude, work=chance.choice(KINDS))
        start = hour + chance.randrange(1, 144) * HOUR
        yield order, Booking(UUID(int=number), start, start + 4 * HOUR, f"Job {number}", order.id)


def alerts(generation, now):
    """Scattered over the whole country. No alert is in two generations."""
    chance = random.Random(generation)
    return [
        InventedAlert(
            f"{generation}.{number}",
            "US",
            chance.choice(EVENTS),
            Box.around(chance.uniform(26, 48), chance.uniform(-123, -70)),
            now,
            now + chance.randrange(3, 36) * HOUR,
            text="This alert is invented. " * 40,
            sent_as=chance.choice(("polygon", *("forecast",) * 5)),
        )
        for number in range(ALERTS)
    ]


class Upstream:
    """The invented NWS, with the one grid served for every cell."""

    def __init__(self, grid):
        self.world = World(lambda: grid.now)
        self._services, self._generation = InventedServices(self.world), 0
        self._grid = json.dumps({"properties": json.loads(grid.content)["properties"]}, indent=4).encode()
        self.issue_new_alerts()

    def issue_new_alerts(self):
        self._generation += 1
        self.world.alerts = alerts(self._generation, self.world.clock())
        asked = httpx.Request("GET", "http://127.0.0.1/alerts/active", headers={"User-Agent": "benchmark"})
        self._alerts = self._services.handle(asked).content

    def handle(self, request):
        kind = classify(request)[1]
        if kind == "grid":  # each cell's body differs, as real ones do
            return httpx.Response(200, content=b'{"id": "%s",' % request.url.raw_path + self._grid[1:])
        return (
            httpx.Response(200, content=self._alerts) if kind == "alerts" else self._services.handle(request)
        )
