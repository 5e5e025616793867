"""How fast the evidence grows: `python -m tests.benchmarks.evidence_growth [REAL_GRID.json]`.

A sample of one day's bookings, each in a US forecast cell of its own, is followed from three days
ahead until the crew is on site. The forecast is revised every six hours, and an alert covers every fifth.
"""

import asyncio
import logging
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, select

from tests.support.dispatch import Dispatch
from tests.support.harness import DAY, HOUR, SOON, running
from weatherwyze.app.logs import configure_logs
from weatherwyze.demo.weather import Conditions
from weatherwyze.sources.body import Body
from weatherwyze.store.history import packed_bodies
from weatherwyze.store.history_tables import history

SAMPLE, A_DAY, REVISIONS = 30, 300, 12


def revised(revision):
    """Each place keeps its own windiness, so the windy ones cross a limit and then change each time."""

    def weather(latitude, longitude, hour):
        usual = random.Random(f"{latitude:.1f} {longitude:.1f}").uniform(10, 45)
        noise = random.Random(f"{latitude} {longitude} {hour} {revision}")
        gust = round(usual + noise.uniform(-8, 8))
        return Conditions(temperature_c=round(noise.uniform(10, 20)), wind_kmh=gust // 2, gust_kmh=gust)

    return weather


def size(database):
    with database.reading() as connection:
        pages, page = (
            connection.exec_driver_sql(f"PRAGMA {n}").scalar() for n in ("page_count", "page_size")
        )
    return pages * page


async def follow(dispatch):
    places = [(38 + number * 0.1, -99 + number * 0.5) for number in range(SAMPLE)]
    bookings = [dispatch.book(place, SOON + 3 * DAY, crew="Crew 4") for place in places]
    for revision in range(REVISIONS):
        dispatch.world.weather = revised(revision)
        await dispatch.watch(6 * HOUR)
    dispatch.world.alerts = [dispatch.alert(f"{place}", "High Wind Warning", place) for place in places[::5]]
    for progress in ("scheduled", "travelling", "on_site"):
        for booking in bookings:
            dispatch.edit(booking, progress=progress)
        await dispatch.watch(HOUR)
    return [entry for booking in bookings for entry in await dispatch.history(booking)]


async def measure(folder, real_grid):
    async with running(database_url=f"sqlite:///{folder}/growth.db") as harness:
        database = harness.service.database
        empty = size(database)
        entries = await follow(Dispatch(harness))
        grown = size(database) - empty
        digests = {s.digest for entry in entries for s in entry.record.sources if "/gridpoints/" in s.url}
        with database.reading() as connection:
            grids = [len(packed) for packed in packed_bodies(connection, digests).values()]
            entry_size = connection.scalar(select(func.avg(func.length(history.c.packed))))
    print(f"{len(entries) / SAMPLE:.1f} entries a booking, {entry_size / 1e3:.1f} kB each")
    print(f"{len(grids) / SAMPLE:.1f} grids a booking")
    report("invented", sum(grids) / len(grids), grown)
    if real_grid:
        real = len(Body.of("", real_grid).packed)
        report("real", real, grown + real * len(grids) - sum(grids))


def report(kind, grid_size, grown):
    daily = grown * A_DAY / SAMPLE
    print(
        f"With {kind} grids of {grid_size / 1e3:.1f} kB packed: "
        f"{daily / 1e6:.1f} MB a day and {daily * 365 / 1e9:.1f} GB a year at {A_DAY} bookings a day"
    )


if __name__ == "__main__":
    configure_logs(logging.ERROR)
    with TemporaryDirectory() as scratch:
        asyncio.run(measure(scratch, Path(sys.argv[1]).read_bytes() if sys.argv[1:] else None))
