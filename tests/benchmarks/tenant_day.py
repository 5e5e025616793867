"""Counts what one simulated day asks of a loopback tenant: python -m tests.benchmarks.tenant_day

Every poll, batch and read-back is the product's own, and is counted as the tenant receives it. Three
stand-ins spare hours of computing:
- A poll's pages leave out the rows that are unchanged, and a statement confirms those instead.
- One statement renews the Gos: each minute for the coming day, and every five for the rest. A booking is
  really checked when it holds no Go or Stop, when a warning reaches it, and every six hours.
- After a batch that is not full, the clock skips to the next poll. So the same updates share fewer batches.
"""

import asyncio
import logging
import re
import tempfile
from collections import Counter
from contextlib import aclosing
from datetime import timedelta
from pathlib import Path
from uuid import UUID

import pytest
from sqlalchemy import or_, select, update

from tests.support.fake_dataverse.tables import BOOKING
from tests.support.fake_dataverse.tenant import FakeTenant, serving
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, NOW, SettableClock, running
from weatherwyze.bookings.queries import is_open, is_watched
from weatherwyze.bookings.tables import bookings
from weatherwyze.checking.booking_checks import MOST_AT_ONCE
from weatherwyze.cli.logs import configure_logs
from weatherwyze.dataverse.client import Dataverse
from weatherwyze.dataverse.jobs import POLL_PAUSE, sync_for, write_back_for
from weatherwyze.dataverse.settings import required_tenant
from weatherwyze.dataverse.synced import tenant_rows
from weatherwyze.dataverse.write_back import BATCH_SIZE, PAUSE_SECONDS
from weatherwyze.demo.weather import Box, InventedAlert
from weatherwyze.domain.question import BOOKING_LIFE

BOOKINGS = 10_000  # in any week
POLLS = int(DAY.total_seconds()) // POLL_PAUSE
WARNING_AT = POLLS // 2
RECHECK_EVERY = POLLS // 4


class QuickTenant(FakeTenant):
    def __init__(self, clock):
        super().__init__(clock)
        self._sent = {}

    def matching(self, condition):
        if window := re.match(r"\(endtime gt (\S+) and starttime lt (\S+)\)", condition):
            start, end = window.groups()
            rows = self.rows[BOOKING].items()
            return [key for key, row in rows if row["endtime"] > start and row["starttime"] < end]
        return re.findall(r"[0-9a-f-]{36}", condition)

    def listed(self, keys, options):
        rows = self.rows[BOOKING]
        if "endtime" in options["$filter"]:
            keys = [key for key in keys if self._sent.get(key) != rows[key]["@odata.etag"]]
        self._sent.update((key, rows[key]["@odata.etag"]) for key in keys)
        return super().listed(keys, options)


def renew(connection, now, *, everything):
    # With no time of reading, a row that a page leaves out is not taken for missing.
    connection.execute(update(tenant_rows).where(tenant_rows.c.read_at.is_not(None)).values(read_at=None))
    which = [is_open(now)] if everything else [is_open(now), bookings.c.start < now + DAY]
    until = now + BOOKING_LIFE
    stamps = {"confirmed": now, "checked_at": now, "valid_until": until, "shown_until": until}
    connection.execute(update(bookings).where(*which, bookings.c.status == "go").values(stamps))
    others = bookings.c.status.is_distinct_from("go")
    connection.execute(update(bookings).where(*which, others).values(confirmed=now))


def unsettled(connection, now):
    status = bookings.c.status
    neither = or_(status.is_(None), status == "unknown", bookings.c.shown_until <= now)
    return connection.scalars(select(bookings.c.id).where(is_watched(now), neither)).all()


async def check(service, ids):
    ids = list(ids)
    for first in range(0, len(ids), MOST_AT_ONCE):
        await service.bookings.current(ids[first : first + MOST_AT_ONCE], again=True)


async def write_until_the_next_poll(tenant, sync, write_back):
    next_poll = tenant.clock() + timedelta(seconds=POLL_PAUSE)
    while tenant.clock() < next_poll:
        before = len(tenant.writes)
        await write_back.write()
        await sync.refetch()
        if len(tenant.writes) - before < BATCH_SIZE:
            break
        tenant.clock.advance(timedelta(seconds=PAUSE_SECONDS))
    tenant.clock.now = next_poll


async def count(tenant, folder):
    keys = [
        UUID(tenant.book(DETROIT if number % 10 else CHICAGO, NOW + 7 * DAY * number / BOOKINGS, hours=2))
        for number in range(BOOKINGS * 8 // 7 + 100)
    ]
    configured, clock = required_tenant()._replace(write_back=True), tenant.clock
    minutes, statuses, expired = [], Counter(), 0
    async with (
        running(clock, database_url=f"sqlite:///{folder / 'day.db'}") as harness,
        aclosing(Dataverse(configured.credentials, clock)) as dataverse,
    ):
        service = harness.service
        sync, write_back = (make(service, configured, dataverse) for make in (sync_for, write_back_for))
        for poll in range(POLLS):
            now, due = clock(), keys[poll % RECHECK_EVERY :: RECHECK_EVERY]
            if poll == WARNING_AT:
                area = Box.around(*CHICAGO)
                warning = InventedAlert("wind", "US", "High Wind Warning", area, now, now + 48 * HOUR)
                harness.world.alerts.append(warning)
            if poll == WARNING_AT + 2:  # the alert list has been read again
                due += keys[::10]
            await service.database.write(renew, now, everything=poll % 5 == 0)
            await sync.poll()
            await check(service, {*due, *await service.database.read(unsettled, now)})
            await write_until_the_next_poll(tenant, sync, write_back)

            stamp = f"{clock():%Y-%m-%dT%H:%M:%SZ}"
            rows = tenant.rows[BOOKING].values()
            expired += sum(row.get("wwz_status") == "go" and row["wwz_validuntil"] <= stamp for row in rows)
            statuses.update(values["wwz_status"] for _, values in tenant.writes)
            minutes.append((len(tenant.requests), len(tenant.writes)))
            tenant.requests.clear()
            tenant.writes.clear()
            if len(minutes) % 60 == 0:
                print(f"hour {len(minutes) // 60}: {totals(minutes[-60:])}", flush=True)
    span = 5 * MINUTE // timedelta(seconds=POLL_PAUSE)
    busiest = max((minutes[first : first + span] for first in range(POLLS)), key=lambda m: sum(map(sum, m)))
    print(f"the day: {totals(minutes)}\nits busiest five minutes: {totals(busiest)}")
    print(f"updates by status: {dict(statuses)}\nexpired Gos seen on tiles: {expired}")


def totals(minutes):
    requests, updates = map(sum, zip(*minutes, strict=True))
    return f"{requests:,} HTTP requests, {updates:,} updates"


def main():
    configure_logs(logging.ERROR)
    tenant = QuickTenant(SettableClock())
    tenant.add_tile_columns()
    with (
        tempfile.TemporaryDirectory() as folder,
        pytest.MonkeyPatch.context() as environment,
        serving(tenant, Path(folder), environment),
    ):
        asyncio.run(count(tenant, Path(folder)))


if __name__ == "__main__":
    main()
