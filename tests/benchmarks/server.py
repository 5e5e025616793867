"""The real server at the grid's own time, with an empty route and the benchmark's controls beside it."""

import logging
import re
import sys
import time
from contextlib import nullcontext
from datetime import datetime, timedelta
from pathlib import Path

from fastapi import FastAPI, Response
from sqlalchemy import func, select

from tests.benchmarks import scene
from tests.support.harness import MINUTE
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.bookings.tables import bookings
from weatherwyze.bookings.verdicts import shown_status
from weatherwyze.bootstrap import open_checker, open_service
from weatherwyze.checking.booking_checks import MOST_AT_ONCE
from weatherwyze.cli import server
from weatherwyze.cli.logs import configure_logs
from weatherwyze.db.columns import metadata
from weatherwyze.policy.documents import with_value
from weatherwyze.policy.export import policy_values
from weatherwyze.policy.load import validate_policy
from weatherwyze.revising.preview import preview
from weatherwyze.settings import Settings
from weatherwyze.watching import Watcher


def peak_megabytes():
    """`getrusage` would count the benchmark's own memory, which this process had until it began."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def controls(service, clock):
    app, watcher = FastAPI(), Watcher(service)
    history = metadata.tables["history"]

    async def count(table, *conditions):
        query = select(func.count()).select_from(table).where(*conditions)
        return await service.database.read(lambda connection: connection.scalar(query))

    @app.post("/bench/empty")
    async def empty():
        return Response()

    @app.get("/bench/cpu")
    async def cpu():
        return time.process_time()

    @app.get("/bench/checked")
    async def checked():
        """Bookings that show a verdict, and one that rests on a list of the last minute."""
        shown = shown_status(service.policy.digest, clock())
        return await count(bookings, shown != "unknown", bookings.c.alerts_confirmed > clock() - MINUTE)

    @app.post("/bench/recheck")
    async def recheck(now: datetime):
        """Judges and saves every booking, and gives the seconds that it took."""
        clock.now = now
        await service.checker.sources.catch_up()
        began = time.perf_counter()
        ids = await service.database.read(lambda connection: connection.scalars(select(bookings.c.id)).all())
        for first in range(0, len(ids), MOST_AT_ONCE):
            found = await service.database.read(bookings_by_id, ids[first : first + MOST_AT_ONCE])
            await service.bookings.keep([await service.bookings.judge(stored) for stored in found.values()])
        return time.perf_counter() - began

    @app.post("/bench/preview")
    async def preview_of_lower_gusts():
        """Then it puts that policy in force."""
        values = policy_values(service.policy)
        for work in list(values["work"]):
            values = with_value(values, ("work", work, "limits", "wind_gust"), {"stop_above": "20 mph"})
        policy, began = validate_policy(values), time.perf_counter()
        found = await preview(service, policy)
        service.checker.policy, service.checker.follows_revisions = policy, False
        return {
            "seconds": time.perf_counter() - began,
            "affected": found.affected,
            "changed": len(found.changes),
        }

    @app.post("/bench/cycle")
    async def cycle(now: datetime):
        clock.now, before = now, await count(history)
        began, spent = time.perf_counter(), time.process_time()
        await watcher.cycle()
        return {
            "seconds": time.perf_counter() - began,
            "cpu": time.process_time() - spent,
            "current": await count(bookings, bookings.c.alerts_confirmed == now),
            "unknown": await count(bookings, bookings.c.status == "unknown"),
            "changed": await count(history) - before,
            "megabytes": peak_megabytes(),
        }

    return app


def main(port, behind=None):
    """With its clock running `behind` by so many seconds, it watches by itself; else on request."""
    configure_logs(logging.ERROR)
    clock, settings, whole_site = scene.Clock(scene.load_grid().now), Settings.load(), server.whole_site
    if behind:
        clock.run(timedelta(seconds=float(behind)))
    else:
        server.background_work = lambda _: nullcontext()
    service = open_service(settings, open_checker(settings, clock))

    def with_controls(service):
        site, bench = whole_site(service), controls(service, clock)

        async def route(scope, receive, send):
            await (bench if scope["path"].startswith("/bench/") else site)(scope, receive, send)

        return route

    server.whole_site = with_controls
    server.run_server(service, server.listen("127.0.0.1", int(port)))


if __name__ == "__main__":
    main(*sys.argv[1:])
