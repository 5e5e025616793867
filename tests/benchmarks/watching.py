"""The real watcher over invented bookings, with a clock that is stepped and requests that are counted."""

import asyncio
import gc
import logging
import zlib
from collections import Counter
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from functools import lru_cache
from tempfile import TemporaryDirectory
from time import process_time
from unittest.mock import patch

import httpx
import orjson
from sqlalchemy import select

from tests.benchmarks import fleet
from tests.support.harness import MINUTE, SettableClock, running
from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.bookings.queries import is_watched
from weatherwyze.bookings.tables import bookings
from weatherwyze.bookings.verdicts import TEXT, shown_status
from weatherwyze.cli.logs import configure_logs
from weatherwyze.demo import nws
from weatherwyze.demo.nws_grid import grid_properties
from weatherwyze.demo.services import classify
from weatherwyze.evidence.tables import bodies
from weatherwyze.watching import Watcher


def run(main):
    """Timeouts follow CPU time, so that a busy machine gives the same counts as an idle one."""
    configure_logs(logging.ERROR)
    gc.set_threshold(100_000)  # only to finish sooner: nothing here is timed
    with asyncio.Runner() as runner, patch("weatherwyze.feeds.deadline.monotonic", process_time):
        runner.get_loop().time = process_time
        return runner.run(main)


@contextmanager
def _render_grids_once_a_revision(upstream):
    """Inventing a grid costs more than checking against it."""
    revised = replace(upstream.world, clock=lambda: fleet.last_revision(upstream.world.clock()))
    rendered = {}

    def handle(request):
        if classify(request) != ("nws", "grid"):
            return upstream.handle(request)
        upstream.requests["nws", "grid"] += 1
        path, revision = request.url.path, revised.clock()
        if rendered.get(path, (None,))[0] != revision:
            rendered[path] = revision, nws.answer(revised, request).content
        return httpx.Response(200, content=rendered[path][1])

    @lru_cache(maxsize=1000)
    def layers(latitude, longitude, revision):  # the fleet's weather is the same across a degree
        return grid_properties(revised, latitude, longitude)

    upstream.transport.handler = handle
    with patch.object(nws, "grid_properties", lambda _, *at: layers(*map(round, at), revised.clock())):
        yield


class Watching:
    def __init__(self, harness, jobs):
        self.harness, self.clock, self.requests = harness, harness.clock, harness.upstream.requests
        self._service, self._watcher = harness.service, Watcher(harness.service)
        self._jobs = {job.booking.id: job for job in jobs}
        self._countries = {job.country for job in jobs}
        with self._service.database.writing() as connection:
            put_work_orders(connection, [job.order for job in jobs], self.clock())
            put_bookings(connection, [job.booking for job in jobs], self.clock())

    async def cycle(self):
        self._move_crews()
        await self._watcher.cycle()

    async def wait(self, span):
        """The alert lists are read each minute, as the service reads them. No booking is judged."""
        for _ in range(span // MINUTE):
            for country in self._countries:
                await self._service.checker.sources.fetch_alerts(country)
            self.clock.advance(MINUTE)

    def board(self):
        """Counts what a dispatcher sees, by country, day and status; Not checked has its causes as well."""
        now, seen = self.clock(), Counter()
        status = shown_status(self._service.policy.digest, now)
        with self._service.database.reading() as connection:
            rows = connection.execute(select(bookings.c.id, status, TEXT).where(is_watched(now)))
            for key, shown, text in rows:
                booking, _, country, zone = self._jobs[key]
                days = (booking.start.astimezone(zone).date() - now.astimezone(zone).date()).days
                lead = "today" if days <= 0 else "tomorrow" if days == 1 else "later"
                seen[country, lead, shown, _causes(text) if shown == "unknown" else ""] += 1
        return seen

    def database_bytes(self):
        with self._service.database.reading() as connection:
            ask = connection.exec_driver_sql
            return ask("PRAGMA page_count").scalar() * ask("PRAGMA page_size").scalar()

    def stored_grids(self):
        """The compressed size of each, by digest."""
        with self._service.database.reading() as connection:
            return {
                digest: len(packed)
                for digest, packed in connection.execute(select(bodies.c.digest, bodies.c.packed))
                if b"wx:Gridpoint" in zlib.decompress(packed)
            }

    def _move_crews(self):
        now, moved = self.clock(), []
        for key, job in self._jobs.items():
            booking = job.booking
            progress = (
                "completed" if booking.end <= now else "on_site" if booking.start <= now else "scheduled"
            )
            if progress != booking.progress:
                moved.append(replace(booking, progress=progress))
                self._jobs[key] = job._replace(booking=moved[-1])
        with self._service.database.writing() as connection:
            put_bookings(connection, moved, now)


def _causes(text):
    gaps = orjson.loads(text)["verdict"]["gaps"] if text else ()
    return "+".join(sorted({cause for _, cause, _, blocking, *_ in gaps if blocking})) or "lapsed"


@asynccontextmanager
async def watching(jobs, start):
    clock = SettableClock(start)
    with TemporaryDirectory() as folder:
        async with running(clock, fleet.world(clock), database_url=f"sqlite:///{folder}/day.db") as harness:
            with _render_grids_once_a_revision(harness.upstream):
                yield Watching(harness, jobs)
