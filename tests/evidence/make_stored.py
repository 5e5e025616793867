"""Writes what this version stores to fixtures/stored/VERSION/, for every later version to open.

Run `python -m tests.evidence.make_stored` before a release. Never touch a released version's folder.
"""

import asyncio
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

from tests.support.dispatch import Dispatch, receiving
from tests.support.harness import CHICAGO, DETROIT, HOUR, MONTREAL, NOW, SOON, running
from weatherwyze import __version__, evidence
from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.checking.rulings import stop_work
from weatherwyze.demo.weather import Conditions
from weatherwyze.domain.booking import Booking, WorkOrder
from weatherwyze.people.callers import Caller
from weatherwyze.people.crews import Crew, put_crews

STORED = Path(__file__).parents[2] / "fixtures" / "stored"
ROOF, ICE, STOPPED = UUID(int=1), UUID(int=2), UUID(int=3)


def _book(connection):
    for key, (latitude, longitude) in {ROOF: DETROIT, ICE: MONTREAL, STOPPED: CHICAGO}.items():
        put_work_orders(
            connection, [WorkOrder(key, latitude=latitude, longitude=longitude, work="roofing")], NOW
        )
        put_bookings(connection, [Booking(key, SOON, SOON + 2 * HOUR, f"Job {key.int}", key, "Crew 4")], NOW)
    put_crews(connection, [Crew("Crew 4", "+13135550104", language="fr")])


async def _live_through_a_storm(database, receiver):
    """It ends with one message delivered and one still owed."""
    async with running(database_url=f"sqlite:///{database}") as harness:
        dispatch = Dispatch(harness, receiver)
        await harness.service.database.write(_book)
        await stop_work(
            harness.service.bookings, STOPPED, Caller("Dispatch", "dispatcher", "0"), "Loose boards"
        )
        await dispatch.minutes()
        dispatch.world.weather = lambda *_: Conditions(gust_kmh=45, visibility_m=None)
        dispatch.world.alerts = [dispatch.alert("ice", "freezing rain warning", MONTREAL, "CA")]
        await dispatch.minutes(each=31)
        receiver.down = True
        dispatch.world.alerts.append(dispatch.alert("wind", "High Wind Warning"))
        await dispatch.minutes()
        return await evidence.export(harness.service.database, harness.service.clock(), ROOF)


def main():
    folder = STORED / __version__
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch, receiving() as receiver:
        os.environ["WEATHERWYZE_NOTIFY_URLS"] = receiver.url
        database = Path(scratch, "stored.db")
        (folder / "evidence.zip").write_bytes(asyncio.run(_live_through_a_storm(database, receiver)))
        with closing(sqlite3.connect(database)) as connection:
            (folder / "database.sql").write_text("\n".join(connection.iterdump()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
