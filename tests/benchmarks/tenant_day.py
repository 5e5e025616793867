"""Counts what one simulated day asks of a loopback tenant: python -m tests.benchmarks.tenant_day [BOOKINGS]

Every batch, heartbeat and read-back is the product's own, and is counted as the tenant receives it. Three
stand-ins spare hours of computing:
- After a batch that is not full, the clock skips to the next round, 4 minutes on. So the same updates share
  fewer batches. A round's one poll is counted four times.
- A poll's pages leave out the rows that are unchanged, and a statement confirms those instead.
- One statement renews the Gos. A booking is really checked when it holds no Go or Stop, when a warning
  reaches it, and every six hours. The satellite is not read.
"""

import asyncio
import logging
import re
import sys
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
from weatherwyze.dataverse.crew_sync import sync_crews
from weatherwyze.dataverse.jobs import CREWS_PAUSE, POLL_PAUSE, sync_for, write_back_for
from weatherwyze.dataverse.settings import required_tenant
from weatherwyze.dataverse.synced import tenant_rows
from weatherwyze.dataverse.tiles import LIVE
from weatherwyze.dataverse.write_back import BATCH_SIZE, PAUSE_SECONDS
from weatherwyze.demo.weather import Box, InventedAlert
from weatherwyze.domain.question import BOOKING_LIFE

ROUND = 4 * MINUTE
ROUNDS = DAY // ROUND
WARNING_AT = ROUNDS // 2
RECHECK_EVERY = ROUNDS // 4
POLLS_A_ROUND = ROUND // timedelta(seconds=POLL_PAUSE)


class QuickTenant(FakeTenant):
    def __init__(self, clock):
        super().__init__(clock)
        self._sent = {}

    def matching(self, table, condition):
        if table != BOOKING:
            return super().matching(table, condition)
        if "wwz_status" in condition:  # every booking here has an open status
            return [key for key, row in self.rows[BOOKING].items() if row.get("wwz_status") in LIVE.values()]
        if window := re.match(r"\(endtime gt (\S+) and starttime lt (\S+)\)", condition):
            start, end = window.groups()
            rows = self.rows[BOOKING].items()
            return [key for key, row in rows if row["endtime"] > start and row["starttime"] < end]
        return re.findall(r"[0-9a-f-]{36}", condition)

    def listed(self, table, keys, options):
        if "$expand" not in options:
            return [
                {
                    name: self.rows[table][key].get(name)
                    for name in ("@odata.etag", f"{table}id", *options["$select"].split(","))
                }
                for key in keys
            ]
        rows = self.rows[BOOKING]
        if "endtime" in options["$filter"]:
            keys = [key for key in keys if self._sent.get(key) != rows[key]["@odata.etag"]]
        self._sent.update((key, rows[key]["@odata.etag"]) for key in keys)
        return super().listed(table, keys, options)


def renew(connection, now):
    # With no time of reading, a row that a page leaves out is not taken for missing.
    connection.execute(update(tenant_rows).where(tenant_rows.c.read_at.is_not(None)).values(read_at=None))
    until = now + BOOKING_LIFE
    stamps = {"confirmed": now, "checked_at": now, "valid_until": until, "shown_until": until}
    connection.execute(update(bookings).where(is_open(now), bookings.c.status == "go").values(stamps))
    others = bookings.c.status.is_distinct_from("go")
    connection.execute(update(bookings).where(is_open(now), others).values(confirmed=now))


def unsettled(connection, now):
    status = bookings.c.status
    neither = or_(status.is_(None), status == "unknown", bookings.c.shown_until <= now)
    return connection.scalars(select(bookings.c.id).where(is_watched(now), neither)).all()


async def check(service, ids):
    ids = list(ids)
    for first in range(0, len(ids), MOST_AT_ONCE):
        await service.bookings.current(ids[first : first + MOST_AT_ONCE], again=True)


async def write_until_the_next_round(tenant, sync, write_back):
    next_round = tenant.clock() + ROUND
    while tenant.clock() < next_round:
        before = len(tenant.writes)
        await write_back.write()
        await sync.refetch()
        if len(tenant.writes) - before < BATCH_SIZE:
            break
        tenant.clock.advance(timedelta(seconds=PAUSE_SECONDS))
    return next_round


async def count(tenant, folder, weekly):
    keys = [
        UUID(tenant.book(DETROIT if number % 10 else CHICAGO, NOW + 7 * DAY * number / weekly, hours=2))
        for number in range(weekly * 81 // 70)  # for eight days and a little more
    ]
    configured, clock = required_tenant()._replace(write_back=True, heartbeat=True), tenant.clock
    rounds, changes, shown, lapsed = [], Counter(), {}, 0
    async with (
        running(clock, database_url=f"sqlite:///{folder / 'day.db'}", lightning=False) as harness,
        aclosing(Dataverse(configured.credentials, clock)) as dataverse,
    ):
        service = harness.service
        sync, write_back = (make(service, configured, dataverse) for make in (sync_for, write_back_for))
        for number in range(ROUNDS):
            now, due = clock(), keys[number % RECHECK_EVERY :: RECHECK_EVERY]
            if number == WARNING_AT:
                area = Box.around(*CHICAGO)
                warning = InventedAlert("wind", "US", "High Wind Warning", area, now, now + 48 * HOUR)
                harness.world.alerts.append(warning)
            if number == WARNING_AT + 1:  # the alert list has been read again
                due += keys[::10]
            await service.database.write(renew, now)
            await sync.poll()
            skipped_polls = len(tenant.requests) * (POLLS_A_ROUND - 1)
            if (now - NOW) % timedelta(seconds=CREWS_PAUSE) < ROUND:
                await sync_crews(dataverse, service.database, clock)
            await check(service, {*due, *await service.database.read(unsettled, now)})
            clock.now = await write_until_the_next_round(tenant, sync, write_back)

            for key, values in tenant.writes:
                changes[f"{shown.get(key, 'blank')} to {values['wwz_status']}"] += 1
                shown[key] = values["wwz_status"]
            lapsed += not tenant.live()
            rounds.append((len(tenant.requests) + skipped_polls, len(tenant.writes), tenant.status_writes))
            tenant.requests.clear()
            tenant.writes.clear()
            tenant.status_writes = 0
            if len(rounds) % (HOUR // ROUND) == 0:
                print(
                    f"hour {len(rounds) // (HOUR // ROUND)}: {totals(rounds[-(HOUR // ROUND) :])}", flush=True
                )
    print(f"the day: {totals(rounds)}\nits busiest four minutes: {totals([max(rounds, key=sum)])}")
    print(f"booking updates: {dict(changes)}\nrounds that ended with the heartbeat expired: {lapsed}")


def totals(rounds):
    requests, of_bookings, of_statuses = map(sum, zip(*rounds, strict=True))
    return f"{requests:,} HTTP requests, {of_bookings:,} updates of bookings, {of_statuses:,} of statuses"


def main(weekly=10_000):
    configure_logs(logging.ERROR)
    tenant = QuickTenant(SettableClock())
    tenant.add_tile_columns()
    with (
        tempfile.TemporaryDirectory() as folder,
        pytest.MonkeyPatch.context() as environment,
        serving(tenant, Path(folder), environment),
    ):
        asyncio.run(count(tenant, Path(folder), weekly))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
