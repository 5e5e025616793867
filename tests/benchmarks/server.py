"""The real server at the grid's own time, with an empty route and the benchmark's controls beside it."""

import logging
import resource
import sys
import time
from contextlib import nullcontext
from datetime import timedelta
from itertools import islice

from fastapi import FastAPI, Response
from sqlalchemy import func, select

from tests.benchmarks import scene
from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.bootstrap import open_checker, open_service
from weatherwyze.cli import server
from weatherwyze.cli.logs import configure_logs
from weatherwyze.db.columns import metadata
from weatherwyze.domain.spans import system_clock
from weatherwyze.settings import Settings
from weatherwyze.watching import Watcher


class Clock:
    """Moves only when told to, so that no cache falls due while 100,000 bookings are being stored."""

    def __init__(self, now):
        self.now = now

    def __call__(self):
        return self.now


def running_from(start):
    behind = system_clock() - start
    return lambda: system_clock() - behind


def controls(service, clock):
    app, watcher = FastAPI(), Watcher(service)

    @app.post("/bench/empty")
    async def empty():
        return Response()

    @app.post("/bench/book/{count}")
    async def book(count: int):
        pending = scene.bookings(count, clock())
        while batch := list(islice(pending, 50)):
            orders, bookings = zip(*batch, strict=True)
            await service.database.write(put_work_orders, orders, clock())
            await service.database.write(put_bookings, bookings, clock())
            await service.bookings.current([booking.id for booking in bookings])
        await watcher.cycle()

    @app.post("/bench/recheck")
    async def recheck():
        def count(connection, table, *conditions):
            return connection.scalar(select(func.count()).select_from(table).where(*conditions))

        history, bookings = metadata.tables["history"], metadata.tables["bookings"]
        before = await service.database.read(count, history)
        clock.now += timedelta(seconds=61)
        began = time.perf_counter()
        await watcher.cycle()
        seconds = time.perf_counter() - began
        return {
            "seconds": seconds,
            "checked": await service.database.read(count, bookings, bookings.c.checked_at == clock()),
            "unknown": await service.database.read(count, bookings, bookings.c.status == "unknown"),
            "changed": await service.database.read(count, history) - before,
            "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000,
        }

    return app


def main(port, watch):
    configure_logs(logging.ERROR)
    start, settings, whole_site = scene.load_grid().now, Settings.load(), server.whole_site
    clock = running_from(start) if watch == "always" else Clock(start)
    service = open_service(settings, open_checker(settings, clock))

    def with_controls(service):
        site, bench = whole_site(service), controls(service, clock)

        async def route(scope, receive, send):
            await (bench if scope["path"].startswith("/bench/") else site)(scope, receive, send)

        return route

    server.whole_site = with_controls
    if watch == "on-request":
        server.background_work = lambda _: nullcontext()
    server.run_server(service, server.listen("127.0.0.1", int(port)))


if __name__ == "__main__":
    main(*sys.argv[1:])
