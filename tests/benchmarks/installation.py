"""A database of checked bookings, the invented services, and real servers on both."""

import asyncio
import gc
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import aclosing, closing, contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import cache
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx
from sqlalchemy import update

from tests.benchmarks import scene
from tests.support.harness import HOUR, KEY
from tests.support.loopback import loopback
from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.bootstrap import open_checker, open_service
from weatherwyze.db.database import Database
from weatherwyze.demo.services import urls_under
from weatherwyze.feeds.tables import snapshots
from weatherwyze.people.crews import Crew, put_crews
from weatherwyze.settings import Settings

BATCH = 100
# A server starts as an installed one does: with no setting of the shell's, and from compiled modules.
_NOT_INHERITED = ("WEATHERWYZE_", "PYTHONDONTWRITEBYTECODE")


class Installation(NamedTuple):
    upstream: scene.Upstream
    settings: dict
    count: int  # of bookings

    def launch(self, port, **settings):
        """The server watches by itself if the clock is running."""
        behind = [str(self.upstream.clock.behind.total_seconds())] if self.upstream.clock.behind else []
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        ours = {f"WEATHERWYZE_{name.upper()}": value for name, value in (self.settings | settings).items()}
        return subprocess.Popen(
            [sys.executable, "-m", "tests.benchmarks.server", str(port), *behind], env=inherited | ours
        )

    @contextmanager
    def serving(self, **settings):
        """Gives a client of a new server."""
        with reserved_port() as port:
            process = self.launch(port, **settings)
            try:
                with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=3600) as client:
                    while process.poll() is None and not _answers(client):
                        time.sleep(0.1)
                    yield client
            finally:
                process.kill()
                process.wait()

    def cycle(self, client):
        """Has a server whose clock stands still read the list, and bring every booking up to date."""
        now = self.upstream.clock().isoformat()
        result = client.post("/bench/cycle", params={"now": now}).raise_for_status().json()
        assert (result["current"], result["unknown"]) == (self.count, 0), result
        return result

    def recheck(self, client):
        now = self.upstream.clock().isoformat()
        return client.post("/bench/recheck", params={"now": now}).raise_for_status().json()

    def wait_for_verdicts(self, client, since):
        """The seconds from `since` until a server that watches by itself has checked every booking."""
        while client.get("/bench/checked").json() < self.count:
            if time.perf_counter() > since + 120:
                return inf
            time.sleep(0.5)
        return time.perf_counter() - since

    def age_the_grids(self, up_to):
        """As in steady running, where they were fetched at every moment of the last half hour."""
        asked = self.upstream.last_asked
        cells = [path for path in asked if path.startswith("/gridpoints/")]
        with self._writing() as connection:
            for number, cell in enumerate(cells):
                asked[cell] -= up_to * number / len(cells)
                its_own = (snapshots.c.kind == "nws_grids", snapshots.c.key == f'"{cell}"')
                assert connection.execute(
                    update(snapshots).where(*its_own), {"fetched": asked[cell]}
                ).rowcount

    def send_crews_out(self, count):
        """The first bookings become outdoor jobs with a crew on site. Returns the crews."""
        now = self.upstream.clock()
        crews = [Crew(f"Crew {number}", f"+1313555{number:04}") for number in range(count)]
        out = {"start": now - HOUR, "end": now + 3 * HOUR, "progress": "on_site"}
        with self._writing() as connection:
            put_crews(connection, crews)
            for crew, (order, booking) in zip(crews, scene.bookings(range(count), now), strict=True):
                put_work_orders(connection, [replace(order, work="outdoor")], now)
                put_bookings(connection, [replace(booking, crew=crew.name, **out)], now)
        return crews

    @contextmanager
    def _writing(self):
        with closing(Database(self.settings["database_url"])) as database, database.writing() as connection:
            yield connection


@contextmanager
def installed(grid, count=0):
    """With its own copy of `count` bookings, which were all checked a moment ago."""
    upstream = scene.Upstream(grid)
    with TemporaryDirectory() as folder, loopback(upstream.handle) as source:
        if count:
            original, last_asked = _booked(grid, count)
            shutil.copytree(original.name, folder, dirs_exist_ok=True)
            upstream.last_asked |= last_asked
            upstream.clock.now += timedelta(seconds=31)  # so that a new list is due
        yield Installation(upstream, _settings(source.url, folder), count)


def _settings(url, folder):
    return urls_under(url) | {"api_key": KEY, "database_url": f"sqlite:///{Path(folder, 'bench.db')}"}


@cache
def _booked(grid, count):
    """Made once for all the parts, with no server between."""
    upstream, folder = scene.Upstream(grid), TemporaryDirectory()
    settings = Settings.model_validate(
        _settings("http://127.0.0.1", folder.name) | {"requests_per_second": 1e6}
    )

    async def book():
        checker, now = open_checker(settings, upstream.clock, httpx.MockTransport(upstream.handle)), grid.now
        async with aclosing(open_service(settings, checker)) as service:
            for first in range(0, count, BATCH):
                orders, booked = zip(*scene.bookings(range(first, count)[:BATCH], now), strict=True)
                await service.database.write(put_work_orders, orders, now)
                await service.database.write(put_bookings, booked, now)
                await service.bookings.current([booking.id for booking in booked])

    gc.disable()  # only to finish sooner: nothing here is timed
    asyncio.run(book())
    gc.enable()
    gc.collect()
    return folder, upstream.last_asked


@contextmanager
def reserved_port():
    """A server takes seconds to start. Meanwhile no other program is given its port."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def _answers(client):
    try:
        return client.get("/healthz").is_success
    except httpx.ConnectError:
        return False
