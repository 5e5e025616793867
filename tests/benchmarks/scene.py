"""What the speed benchmark runs on: one grid, 2,000 cells of bookings, and national lists of 600 alerts."""

import itertools
import json
import random
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from uuid import UUID

import httpx

from tests.support.captures import CAPTURES
from tests.support.harness import DETROIT, HOUR, MINUTE, NOW
from weatherwyze.demo import glm
from weatherwyze.demo.scenario import demo_world
from weatherwyze.demo.services import InventedServices, classify
from weatherwyze.demo.weather import Box, InventedAlert, InventedFlash, World
from weatherwyze.domain.booking import Booking, WorkOrder
from weatherwyze.feeds.glm.bucket import FileName

CELLS, SITES_PER_CELL, ALERTS, NEW_ALERTS = 2000, 5, 600, 30
COUNTRY, TERRITORY = Box(26, -123, 48, -70), Box(32, -104.5, 42, -92)
DUE_AFTER = {"alerts": MINUTE / 2, "grid": 30 * MINUTE, "point": 20 * HOUR, "reports": MINUTE}
_TRANSIT = timedelta(seconds=1)  # a request is timed here when it arrives, and by the server when it is begun
REAL_GRID = CAPTURES / "nws/bmx_2024-02_thunder/grid.json"
KINDS = ("roofing", "outdoor", "aerial_lift", "tower", "overhead_line", "excavation", "indoor")
EVENTS = ("Small Craft Advisory",) * 4 + (
    "Flood Warning",
    "Red Flag Warning",
    "Wind Advisory",
    "High Wind Warning",
)


class Clock:
    """Stands still, so that nothing falls due while bookings are being stored, until it is told to run."""

    def __init__(self, now):
        self.now, self.behind = now, None

    def run(self, behind=None):
        self.behind = behind or datetime.now(UTC) - self.now

    def __call__(self):
        return datetime.now(UTC) - self.behind if self.behind else self.now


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
    cell, within = divmod(number % (CELLS * SITES_PER_CELL), SITES_PER_CELL)
    return round(32.01 + cell // 50 / 4 + within / 1000, 4), round(-104.49 + cell % 50 / 4, 4)


def bookings(numbers, now):
    """Four-hour jobs over six days, each with a work order of its own. Those that have begun are on site."""
    hour = now.replace(minute=0, second=0, microsecond=0)
    for number in numbers:
        chance, (latitude, longitude) = random.Random(number), site(number)
        order = WorkOrder(UUID(int=number), latitude=latitude, longitude=longitude, work=chance.choice(KINDS))
        start = hour + chance.randrange(-2, 144) * HOUR
        progress = "on_site" if start <= now else "scheduled"
        yield order, Booking(order.id, start, start + 4 * HOUR, f"Job {number}", order.id, progress=progress)


def alerts(generation, count, now, over, degrees):
    """No alert is in two generations."""
    chance = random.Random(generation)
    return [
        InventedAlert(
            f"{generation}.{number}",
            "US",
            chance.choice(EVENTS),
            Box.around(chance.uniform(over.south, over.north), chance.uniform(over.west, over.east), degrees),
            now,
            now + chance.randrange(3, 36) * HOUR,
            text="This alert is invented, and is about as long as a real one, with gusts up to 20 mph. " * 11,
            issued=now,
            expires=now + 3 * HOUR,
            sent_as=chance.choice(("polygon", *("forecast",) * 5)),
        )
        for number in range(count)
    ]


class Upstream:
    """The invented services, with the one grid served for every cell. They count requests that come early."""

    def __init__(self, grid):
        self.clock = Clock(grid.now)
        self.world = World(self.clock)
        self.requests, self.early, self.last_asked = Counter(), Counter(), {}
        self._services, self._generations = InventedServices(self.world), itertools.count()
        self._grid = json.dumps({"properties": json.loads(grid.content)["properties"]}, indent=4).encode()
        self.storm = []  # the positions of the flashes in every lightning file
        self.replace_every_alert()

    def replace_every_alert(self):
        self._list(alerts(next(self._generations), ALERTS, self.clock(), COUNTRY, 0.2))

    def replace_some_alerts(self):
        """The new ones are wide, and all lie over the bookings, as when a storm crosses the territory."""
        new = alerts(next(self._generations), NEW_ALERTS, self.clock(), TERRITORY, 0.6)
        self._list(self.world.alerts[NEW_ALERTS:] + new)

    def add_alert(self, alert):
        self._list([*self.world.alerts, alert])

    def _list(self, listed):
        self.world.alerts = listed
        asked = httpx.Request("GET", "http://127.0.0.1/alerts/active", headers={"User-Agent": "benchmark"})
        self._alerts, self.list_first_sent = self._services.handle(asked).content, None

    def handle(self, request):
        kind, path, now = classify(request)[1], request.url.path, self.clock()
        self.requests[kind] += 1
        if (
            kind in DUE_AFTER
            and path in self.last_asked
            and now < self.last_asked[path] + DUE_AFTER[kind] - _TRANSIT
        ):
            self.early[kind] += 1
        self.last_asked[path] = now
        if kind == "grid":  # each cell's body differs, as real ones do
            return httpx.Response(200, content=b'{"id": "%s",' % request.url.raw_path + self._grid[1:])
        if kind == "alerts":
            self.list_first_sent = self.list_first_sent or time.perf_counter()
            return httpx.Response(200, content=self._alerts)
        if kind == "file" and self.storm:
            start, end = FileName.of(path.split("/", 2)[2]).span
            flashes = [InventedFlash(start, *position) for position in self.storm]
            return httpx.Response(200, content=glm.lightning_file(start, end, flashes))
        return self._services.handle(request)
