"""The real service on invented weather, under a clock that the test moves."""

import os
from collections import defaultdict
from contextlib import ExitStack, aclosing, asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from uuid import uuid4

import httpx
import pytest
import sqlalchemy

from weatherwyze.api.app import create_api
from weatherwyze.board.listing import standing_of
from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.bootstrap import open_checker, open_service
from weatherwyze.db.database import Database
from weatherwyze.demo.places import TOWNS, US_PLACES
from weatherwyze.demo.services import InventedServices
from weatherwyze.demo.weather import World
from weatherwyze.domain.booking import Booking, WorkOrder
from weatherwyze.geo.sites import find_site
from weatherwyze.service import Service
from weatherwyze.settings import Settings
from weatherwyze.sheets.uploads import Uploads
from weatherwyze.text.report import report
from weatherwyze.text.speaker import speaker_for
from weatherwyze.web.app import create_web

KEY = "test-key-0123456789abcdef"
MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
NOW = datetime(2027, 3, 2, 13, 10, tzinfo=UTC)  # a Tuesday, 8:10 am in Detroit and Montreal
SOON = datetime(2027, 3, 2, 15, tzinfo=UTC)
DETROIT, CHICAGO = (42.36, -83.07), (41.88, -87.63)
MONTREAL, TORONTO, REMOTE = (45.5088, -73.554), (43.6532, -79.3832), (52.3, -72.9)
_SPARE_APPLICATIONS = defaultdict(list)


class SettableClock:
    def __init__(self, now=NOW):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, by):
        self.now += by


@dataclass
class Harness:
    service: Service
    clock: SettableClock
    world: World
    upstream: InventedServices
    ending: ExitStack = field(default_factory=ExitStack)

    def question(self, place=DETROIT, start=SOON, hours=4, work="roofing"):
        return self.service.checker.question(find_site(*place), start, start + hours * HOUR, work)

    async def verdict(self, *args, **kwargs):
        return (await self.service.checker.check(self.question(*args, **kwargs))).verdict

    async def report(self, *args, language="en", units=None, **kwargs):
        return report(speaker_for(await self.verdict(*args, **kwargs), language, units))

    def book(self, place=DETROIT, start=SOON, hours=4, work="roofing", **fields):
        """Stores a booking with a work order of its own, and returns the booking."""
        order = WorkOrder(uuid4(), "00420", latitude=place[0], longitude=place[1], work=work)
        booking = Booking(
            uuid4(), start, start + hours * HOUR, work_order_id=order.id, **{"name": "Job", **fields}
        )
        with self.service.database.writing() as connection:
            put_work_orders(connection, [order], self.clock())
            put_bookings(connection, [booking], self.clock())
        return booking

    @cached_property
    def api(self):
        return self._borrowed(create_api)

    @cached_property
    def web(self):
        """With the default settings of the pages."""
        web = self._borrowed(create_web)
        web.state.uploads = Uploads(self.service, standing_of)
        return web

    def _borrowed(self, create):
        """Building an application takes longer than most tests, so an ended test's is used again."""
        spare = _SPARE_APPLICATIONS[create]
        app = spare.pop() if spare else create(self.service)
        app.state.service = self.service
        self.ending.callback(spare.append, app)
        return app

    def client(self, app=None, key=KEY):
        transport = httpx.ASGITransport(app or self.api)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1", headers=headers)


@asynccontextmanager
async def running(clock=None, world=None, **settings):
    """Fair weather everywhere until the test changes `world`. Keywords override `Settings`."""
    clock = clock or SettableClock()
    world = world or World(clock, towns=list(TOWNS), us_places=list(US_PLACES))
    upstream = InventedServices(world)
    settings = Settings(**{"api_key": KEY, "requests_per_second": 1e6, **settings})
    with _from_a_migrated_file(settings):
        service = open_service(settings, open_checker(settings, clock, upstream.transport))
    async with aclosing(service):
        with ExitStack() as ending:
            yield Harness(service, clock, world, upstream, ending)


def _from_a_migrated_file(settings):
    """Running the migrations would be a good part of most tests' time."""
    url = sqlalchemy.make_url(settings.database_url.get_secret_value())
    if url.get_backend_name() == "sqlite" and not Path(url.database).exists():
        Path(url.database).write_bytes(_migrated_file())
        return patch.object(Database, "_migrate")
    return nullcontext()


@cache
def _migrated_file():
    with TemporaryDirectory() as folder:
        Database(f"sqlite:///{folder}/empty.db").close()
        return Path(folder, "empty.db").read_bytes()


@contextmanager
def empty_postgresql(template="template1"):
    """The URL of a new database on the server that WEATHERWYZE_TEST_POSTGRESQL_URL names."""
    server = os.environ.get("WEATHERWYZE_TEST_POSTGRESQL_URL")
    if not server:
        pytest.skip("WEATHERWYZE_TEST_POSTGRESQL_URL names no PostgreSQL server")
    url, name = sqlalchemy.make_url(server).set(drivername="postgresql+psycopg"), f"test_{uuid4().hex}"
    engine = sqlalchemy.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sqlalchemy.NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield url.set(database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
