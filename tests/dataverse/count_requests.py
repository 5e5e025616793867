"""Counts what the sync and write-back ask of a loopback tenant: python -m tests.dataverse.count_requests

The clock is simulated, the weather is fair, and the bookings start evenly over a week.
"""

import asyncio
import logging
import tempfile
from contextlib import aclosing
from datetime import timedelta
from pathlib import Path

import pytest

from tests.support.fake_dataverse.tenant import FakeTenant, serving
from tests.support.harness import DAY, DETROIT, MINUTE, NOW, SettableClock, running
from weatherwyze.app.logs import configure_logs
from weatherwyze.app.tenant import POLL_PAUSE, sync_for, write_back_for
from weatherwyze.app.tenant_settings import required_tenant
from weatherwyze.app.watch import Watcher
from weatherwyze.dataverse.client import Dataverse
from weatherwyze.dataverse.write_back import PAUSE_SECONDS

BOOKINGS = 10_000
PHASES = {"first fill": 14 * MINUTE, "steady": 14 * MINUTE}


async def count(tenant, folder):
    configured, clock = required_tenant()._replace(write_back=True), tenant.clock
    async with (
        running(clock, database_url=f"sqlite:///{folder / 'count.db'}") as harness,
        aclosing(Dataverse(configured.credentials, clock)) as dataverse,
    ):
        sync, watcher = sync_for(harness.service, configured, dataverse), Watcher(harness.service)
        write_back = write_back_for(harness.service, configured, dataverse)
        for phase, length in PHASES.items():
            for second in range(0, length.seconds, PAUSE_SECONDS):
                if second % POLL_PAUSE == 0:
                    await sync.poll()
                    await watcher.cycle()
                await write_back.write()
                await sync.refetch()
                clock.advance(timedelta(seconds=PAUSE_SECONDS))
            requests, writes = len(tenant.requests), len(tenant.writes)
            print(f"{phase}, {length}: {requests} HTTP requests, {writes} updates", flush=True)
            tenant.requests.clear()
            tenant.writes.clear()


def main():
    configure_logs(logging.ERROR)
    tenant = FakeTenant(SettableClock())
    tenant.add_tile_columns()
    for number in range(BOOKINGS):
        tenant.book(DETROIT, NOW + 7 * DAY * number / BOOKINGS, hours=2)
    with (
        tempfile.TemporaryDirectory() as folder,
        pytest.MonkeyPatch.context() as environment,
        serving(tenant, Path(folder), environment),
    ):
        asyncio.run(count(tenant, Path(folder)))


if __name__ == "__main__":
    main()
