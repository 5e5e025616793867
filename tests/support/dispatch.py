"""A watched service with a json:// receiver on loopback, stepped by hand."""

import json
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import httpx
from sqlalchemy import select

from tests.support.harness import DETROIT, HOUR, MINUTE
from tests.support.loopback import loopback
from weatherwyze import evidence
from weatherwyze.bookings.edits import put_bookings
from weatherwyze.demo.weather import Box, InventedAlert
from weatherwyze.evidence.replay import replay
from weatherwyze.evidence.tables import history
from weatherwyze.notifying import Courier, load_channels, outbox_lag
from weatherwyze.notifying.delivery import reader_of
from weatherwyze.watching import Watcher

SECOND = timedelta(seconds=1)


class Receiver:
    def __init__(self):
        self.messages, self.down, self.refused, self.url = [], False, 0, ""

    def __call__(self, request):
        if self.down:
            self.refused += 1
            return httpx.Response(503)
        sent = json.loads(request.content)
        self.messages.append((sent["title"], sent["message"]))
        return httpx.Response(200)

    def take(self):
        taken, self.messages = self.messages, []
        return taken


@contextmanager
def receiving():
    receiver = Receiver()
    with loopback(receiver) as server:
        receiver.url = server.url.replace("http", "json") + "/hook/s3cret-token"
        yield receiver


def courier_of(service, channels):
    return Courier(service.database, service.clock, reader_of(service.settings), channels)


class Dispatch:
    def __init__(self, harness, receiver=None):
        self.harness, self.receiver = harness, receiver
        self.service, self.clock, self.world = harness.service, harness.clock, harness.world
        self.book, self.watcher, self.channels = harness.book, Watcher(harness.service), load_channels()
        self.courier = courier_of(self.service, self.channels)

    def alert(self, key, event, place=DETROIT, country="US", **fields):
        """In force from now, for four hours."""
        times = {"start": self.clock(), "end": self.clock() + 4 * HOUR, "issued": self.clock()}
        return InventedAlert(key, country, event, Box.around(*place), **times | fields)

    def edit(self, booking, **fields):
        with self.service.database.writing() as connection:
            put_bookings(connection, [replace(booking, **fields)], self.clock())

    async def watch(self, after=MINUTE):
        self.clock.advance(after)
        await self.watcher.cycle()

    async def deliver(self, after=10 * SECOND):
        self.clock.advance(after)
        await self.courier.deliver_due()
        return self.receiver.take()

    async def minutes(self, count=1, each=1):
        """Watches and delivers `count` times, `each` minutes apart, and returns what arrived."""
        arrived = []
        for _ in range(count):
            await self.watch(each * MINUTE - self.clock().second * SECOND)
            arrived += await self.deliver()
        return arrived

    async def lag(self):
        return await self.service.database.read(outbox_lag, self.clock())

    async def history(self, booking):
        """Oldest first."""
        return (await evidence.history(self.service.database, booking.id))[::-1]

    async def statuses(self, booking):
        return [entry.status for entry in await self.history(booking)]

    async def assert_everything_replays(self, folder, but=()):
        with self.service.database.reading() as connection:
            booking_ids = set(connection.scalars(select(history.c.booking_id)))
        for booking_id in booking_ids:
            path = folder / "replayed.zip"
            path.write_bytes(await evidence.export(self.service.database, self.service.clock(), booking_id))
            differences = [text for each in replay(path) for text in each.differences]
            assert [text for text in differences if text.split(":")[0] not in but] == []
