"""Keeps this process's memory of the feeds in step with the database, and so with other processes.

Checks read memory alone. Writes follow in the background, in batches, and a look at what others
have written comes before each fetch. When the database fails, or there is none, memory carries on.
"""

import asyncio
from collections.abc import Callable, Hashable
from datetime import datetime, timedelta
from itertools import islice
from time import monotonic
from typing import Any
from uuid import uuid4

import structlog

from weatherwyze.db.database import Database
from weatherwyze.domain.spans import HOUR, Clock
from weatherwyze.feeds.tables import (
    StoredSnapshot,
    prune_snapshots,
    save_snapshots,
    snapshots_after,
    snapshots_of,
)

SECONDS_BETWEEN_WRITES = 1.0
SECONDS_TO_LOOK = 1.0  # before a fetch; after that it goes ahead, though another replica may have made it
SECONDS_TO_LOOK_FIRST = 3.0  # a new process has every snapshot to read
SECONDS_TO_SAVE = 5.0
MOST_IN_A_WRITE = 100  # verdicts wait for their turn meanwhile
MOST_UNSAVED = 20_000

Adopt = Callable[[Any, Any, datetime], object]  # takes another process's key, value and time of fetching

log = structlog.get_logger()


class Snapshots:
    def __init__(self, clock: Clock) -> None:
        self.clock, self.process = clock, uuid4()
        self.database: Database | None = None
        self._adopters: dict[str, Adopt] = {}
        self._kept_for: dict[str, timedelta] = {}
        self._read_first: list[str] = []  # the national lists: a restart must not keep them behind the rest
        self._unsaved: dict[tuple[str, Hashable], StoredSnapshot] = {}
        self._version = 0  # the newest that has been read
        self._pruned: datetime | None = None
        self._reading: asyncio.Task[None] | None = None
        self._reading_began = self._least_wait = 0.0
        self._writing: asyncio.Task[None] | None = None
        self._write_timer: asyncio.TimerHandle | None = None

    def register(self, kind: str, adopt: Adopt, kept_for: timedelta, *, read_first: bool = False) -> None:
        self._adopters[kind], self._kept_for[kind] = adopt, kept_for
        if read_first:
            self._read_first.append(kind)

    def put(self, kind: str, key: Hashable, value: object, fetched: datetime) -> None:
        """Has it written soon. The value must not change afterwards."""
        if self.database:
            self._unsaved[kind, key] = StoredSnapshot(kind, key, value, fetched)
            if len(self._unsaved) > MOST_UNSAVED:
                del self._unsaved[next(iter(self._unsaved))]
            self._write_soon()

    async def catch_up(self, seconds: float = SECONDS_TO_LOOK) -> None:
        """Takes in what others have written. Callers share one read, and wait until it is `seconds` old."""
        if self.database:
            if self._reading is None or self._reading.done():
                self._least_wait = 0.0 if self._reading else SECONDS_TO_LOOK_FIRST
                self._reading = asyncio.create_task(self._read(self.database))
                self._reading_began = monotonic()
            if (left := self._reading_began + max(seconds, self._least_wait) - monotonic()) > 0:
                await asyncio.wait([self._reading], timeout=left)

    async def save(self) -> None:
        """Writes now what is waiting, as far as the database allows."""
        if writing := self._start_writing():
            await asyncio.wait([writing], timeout=SECONDS_TO_SAVE)

    async def close(self) -> None:
        await self.save()
        self.database = None
        tasks = [task for task in (self._reading, self._writing) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._write_timer:
            self._write_timer.cancel()

    async def _read(self, database: Database) -> None:
        try:
            if not self._version:
                self._adopt(await database.read(snapshots_of, self._read_first, self.process))
            more = True
            while more:
                found, self._version, more = await database.read(snapshots_after, self._version, self.process)
                self._adopt(found)
        except Exception as error:
            log.warning("snapshots_not_read", error=type(error).__name__)

    def _adopt(self, found: list[StoredSnapshot]) -> None:
        for kind, key, value, fetched in found:
            if adopt := self._adopters.get(kind):
                adopt(key, value, fetched)

    def _write_soon(self) -> None:
        if self._write_timer is None:
            loop = asyncio.get_running_loop()
            self._write_timer = loop.call_later(SECONDS_BETWEEN_WRITES, self._start_writing)

    def _start_writing(self) -> asyncio.Task[None] | None:
        if self._write_timer:
            self._write_timer.cancel()
            self._write_timer = None
        if self.database and self._unsaved and (self._writing is None or self._writing.done()):
            self._writing = asyncio.create_task(self._write(self.database))
        return self._writing

    async def _write(self, database: Database) -> None:
        try:
            await self._write_unsaved(database)
            now = self.clock()
            if self._pruned is None or abs(now - self._pruned) >= HOUR:
                await database.write(prune_snapshots, self._kept_for, now)
                self._pruned = now
                await self._write_unsaved(database)  # `save` counts on this task for what came meanwhile
        except Exception as error:
            log.warning("snapshots_not_saved", error=type(error).__name__, waiting=len(self._unsaved))
        if self._unsaved:
            self._write_soon()

    async def _write_unsaved(self, database: Database) -> None:
        # The newest go first, so that an alert list does not wait behind a backlog.
        while batch := list(islice(reversed(self._unsaved.values()), MOST_IN_A_WRITE)):
            await database.write(save_snapshots, batch, self.process, self.clock())
            for saved in batch:
                if self._unsaved.get((saved.kind, saved.key)) is saved:
                    del self._unsaved[saved.kind, saved.key]
