from contextlib import aclosing
from dataclasses import dataclass, field, replace
from datetime import timedelta
from uuid import UUID

import pytest

from tests.support.fake_dataverse.tenant import FakeTenant, serving, webhook_payload
from tests.support.harness import DETROIT, HOUR, Harness, SettableClock, running
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.dataverse.client import Dataverse
from weatherwyze.dataverse.jobs import sync_for, write_back_for
from weatherwyze.dataverse.settings import required_tenant
from weatherwyze.dataverse.sync import Sync
from weatherwyze.dataverse.sync_state import sync_state
from weatherwyze.dataverse.write_back import WriteBack
from weatherwyze.demo.weather import Box, InventedAlert


@dataclass
class Link:
    """The service, a tenant, and the steps between them, which a test takes one at a time."""

    harness: Harness
    tenant: FakeTenant
    sync: Sync = None
    write_back: WriteBack = None
    slept: list = field(default_factory=list)

    @property
    def clock(self):
        return self.harness.clock

    async def sleep(self, seconds):
        self.slept.append(seconds)
        self.clock.advance(timedelta(seconds=seconds))

    async def poll(self, after=timedelta(seconds=1)):
        self.clock.advance(after)
        await self.sync.poll()

    async def write(self):
        """One batch and its read-back. Returns the (id, status) of each tile that was written."""
        before = len(self.tenant.writes)
        await self.write_back.write()
        await self.sync.refetch()
        return [(key, values["wwz_status"]) for key, values in self.tenant.writes[before:]]

    async def check(self, *keys, again=False):
        await self.harness.service.bookings.current([UUID(key) for key in keys], again=again)
        return [self.shown(key) for key in keys]

    async def webhook(self, *args, **kwargs):
        async with self.harness.client() as client:
            reply = await client.post("/api/v1/dynamics/webhook", json=webhook_payload(*args, **kwargs))
        assert reply.status_code == 204

    def stored(self, key):
        with self.harness.service.database.reading() as connection:
            return bookings_by_id(connection, [UUID(key)]).get(UUID(key))

    def shown(self, key):
        return self.stored(key).stored_verdict.shown_status(self.harness.service.policy.digest, self.clock())

    def state(self):
        with self.harness.service.database.reading() as connection:
            return sync_state(connection)

    def stop_the_heartbeat(self):
        self.write_back = replace(self.write_back, heartbeat=None)

    def warn(self, place=DETROIT, hours=12):
        now = self.clock()
        alert = InventedAlert("wind", "US", "High Wind Warning", Box.around(*place), now, now + hours * HOUR)
        self.harness.world.alerts.append(alert)


@pytest.fixture
def tenant(tmp_path, monkeypatch):
    with serving(FakeTenant(SettableClock()), tmp_path, monkeypatch) as served:
        yield served


@pytest.fixture
async def link(tenant, database_url, monkeypatch):
    monkeypatch.setenv("WEATHERWYZE_DATAVERSE_WRITE_BACK", "true")
    monkeypatch.setenv("WEATHERWYZE_DATAVERSE_HEARTBEAT", "true")
    tenant.add_tile_columns()
    configured = required_tenant()
    async with running(tenant.clock, database_url=database_url) as harness:
        link = Link(harness, tenant)
        async with aclosing(Dataverse(configured.credentials, tenant.clock, link.sleep)) as dataverse:
            link.sync = sync_for(harness.service, configured, dataverse)
            link.write_back = write_back_for(harness.service, configured, dataverse)
            yield link
