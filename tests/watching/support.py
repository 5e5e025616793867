"""What the tests of the watch share."""

import asyncio
from contextlib import aclosing, asynccontextmanager, suppress

import httpx

from tests.support.harness import DAY, DETROIT, NOW, Harness
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.bootstrap import open_checker, open_service
from weatherwyze.demo.services import classify
from weatherwyze.demo.weather import Box, InventedAlert
from weatherwyze.feeds.tables import snapshots


def warning(place=DETROIT, start=NOW, event="High Wind Warning", country="US", **fields):
    return InventedAlert(f"{event} {place}", country, event, Box.around(*place), start, start + DAY, **fields)


def held(harness, booking):
    with harness.service.database.reading() as connection:
        return bookings_by_id(connection, [booking.id])[booking.id].stored_verdict


def shown(harness, booking):
    return held(harness, booking).shown_status(harness.service.policy.digest, harness.clock())


def fail(harness, which):
    """Requests for which `which(source, kind, request)` is true get a 500."""
    harness.upstream.tamper = lambda request, response: (
        httpx.Response(500) if which(*classify(request), request) else response
    )


@asynccontextmanager
async def another_process(harness, hangs=lambda source, kind: False, *, cold=False):
    """Another service on the same database. Requests that `hangs` picks never get an answer.

    A `cold` one finds no snapshots, as when they could not be saved.
    """

    async def handle(request):
        if hangs(*classify(request)):
            await asyncio.Event().wait()
        return harness.upstream.handle(request)

    await harness.service.checker.sources.save()
    if cold:
        with harness.service.database.writing() as connection:
            connection.execute(snapshots.delete())
    settings = harness.service.settings
    checker = open_checker(settings, harness.clock, httpx.MockTransport(handle))
    async with aclosing(open_service(settings, checker)) as service:
        yield Harness(service, harness.clock, harness.world, harness.upstream)


@asynccontextmanager
async def in_background(work):
    task = asyncio.create_task(work)
    try:
        yield task
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


async def until(condition, seconds=20):
    async with asyncio.timeout(seconds):
        while not condition():  # noqa: ASYNC110 (the conditions are in a database, or another process)
            await asyncio.sleep(0.02)
