"""A bounded cache that makes one fetch for concurrent callers, and keeps old data through a failure."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Generic, TypeVar

import structlog

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.spans import Clock
from weatherwyze.sources.deadline import PATIENCE, Deadline
from weatherwyze.sources.errors import SourceError
from weatherwyze.sources.health import Health

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
Load = Callable[[Key, Value | None], Awaitable[Value]]

# A failure is remembered per key, so one bad address neither gets hammered nor shuts off its host.
RETRY_AFTER = timedelta(seconds=20)
# Ends before the check that started it does, so that the check hears why it failed.
LOAD_SECONDS = 0.95 * PATIENCE

log = structlog.get_logger()


@dataclass(slots=True)
class Entry(Generic[Value]):
    value: Value | None = None  # the last good one, however old
    error: SourceError | None = None  # from the last attempt
    due: datetime | None = None  # when to fetch again
    attempted: datetime | None = None
    loading: asyncio.Task[None] | None = None

    @property
    def failure(self) -> Cause:
        """Why there is nothing newer."""
        return self.error.cause if self.error else Cause.TIMED_OUT


class Cache(Generic[Key, Value]):
    """`load` is given the key and the value held so far. Callers judge a value's age themselves."""

    def __init__(
        self, load: Load[Key, Value], refresh: timedelta, size: int, clock: Clock, health: Health
    ) -> None:
        self._load, self._refresh, self._size = load, refresh, size
        self._clock, self._health = clock, health
        self._entries: OrderedDict[Key, Entry[Value]] = OrderedDict()
        self._tasks: set[asyncio.Task[None]] = set()

    async def get(self, key: Key, deadline: Deadline) -> Entry[Value]:
        entry = self.start(key, deadline)
        if entry.loading and (left := deadline.left):
            # Waiting does not own the fetch: a caller who gives up leaves it running for the others.
            await asyncio.wait([entry.loading], timeout=left)
        return entry

    def held(self, key: Key) -> Entry[Value]:
        """What is known now, with no fetch."""
        return self._entries.get(key) or Entry()

    def start(self, key: Key, deadline: Deadline) -> Entry[Value]:
        """Begins a fetch if one is due and the caller has any time to wait for it."""
        entry = self._entries.get(key)
        if entry is None:
            entry = Entry()
            if not deadline.left:
                return entry
            self._entries[key] = entry
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        else:
            self._entries.move_to_end(key)
        if entry.loading is None and self._is_due(entry) and deadline.left:
            entry.loading = task = asyncio.create_task(self._fill(key, entry))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return entry

    def expire(self, key: Key, after: timedelta) -> None:
        """Has the key fetched again once its last attempt is this old."""
        entry = self._entries.get(key)
        if entry and entry.attempted and entry.due:
            entry.due = min(entry.due, entry.attempted + after)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _is_due(self, entry: Entry[Value]) -> bool:
        # The lower bound notices a clock that was set back.
        return not (entry.attempted and entry.due and entry.attempted <= self._clock() < entry.due)

    async def _fill(self, key: Key, entry: Entry[Value]) -> None:
        began = self._clock()
        try:
            async with asyncio.timeout(LOAD_SECONDS):
                entry.value = await self._load(key, entry.value)
        except SourceError as error:
            self._failed(entry, SourceError(error.cause, str(error), error.status))  # drops the frames
        except TimeoutError:
            self._failed(entry, SourceError(Cause.TIMED_OUT, f"no answer in {LOAD_SECONDS:.1f} s"))
        except Exception as error:  # a reply that no parser foresaw must still be a gap, never a crash
            log.exception("source_reply_unforeseen")
            self._failed(entry, SourceError(Cause.UNREADABLE, type(error).__name__))
        else:
            entry.error, entry.attempted, entry.due = None, began, began + self._refresh
            self._health.succeeded(self._clock())
        finally:
            entry.loading = None

    def _failed(self, entry: Entry[Value], error: SourceError) -> None:
        now = self._clock()
        entry.error, entry.attempted, entry.due = error, now, now + RETRY_AFTER
        if error.cause is not Cause.BUDGET_SPENT:  # our own choice, and no fault of the source
            self._health.failed(now, str(error))
            log.warning("source_failed", cause=error.cause.value, error=str(error))
