"""A bounded cache that makes one fetch for concurrent callers, and keeps old data through a failure."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from datetime import datetime, timedelta
from heapq import nlargest
from typing import Generic, TypeVar

import structlog

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.spans import HOUR, MINUTE, Clock
from weatherwyze.feeds.deadline import PATIENCE, Deadline
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.health import Health

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
Load = Callable[[Key, Value | None], Awaitable[Value]]

# A failure is remembered per key, so one bad address neither gets hammered nor shuts off its host.
RETRY_AFTER = timedelta(seconds=20)
# Ends before the check that started it does, so that the check hears why it failed.
LOAD_SECONDS = 0.95 * PATIENCE
# Left to the next refresh, a lost forecast feed could go unnoticed for half an hour.
PROBE_AFTER = 3 * MINUTE
PROBED_KEYS = 3
_NOT_DOWN = (Cause.STALE, Cause.BUDGET_SPENT)

log = structlog.get_logger()


@dataclass(slots=True)
class Entry(Generic[Value]):
    value: Value | None = None  # the last good one, however old
    error: SourceError | None = None  # from the last attempt
    due: datetime | None = None  # when to fetch again
    attempted: datetime | None = None
    loading: asyncio.Task[None] | None = None
    overdue: bool = False  # a caller has waited in vain for `loading`

    @property
    def failure(self) -> Cause:
        """Why there is nothing newer."""
        if self.error:
            return self.error.cause
        return Cause.TIMED_OUT if self.overdue else Cause.NOT_FETCHED


class Cache(Generic[Key, Value]):
    """`load` is given the key and the value held so far. Callers judge a value's age themselves."""

    def __init__(
        self, load: Load[Key, Value], refresh: timedelta, size: int, clock: Clock, health: Health
    ) -> None:
        self._load, self._refresh, self._size = load, refresh, size
        self._clock, self._health = clock, health
        self._entries: OrderedDict[Key, Entry[Value]] = OrderedDict()
        self._tasks: set[asyncio.Task[None]] = set()
        self._answered: datetime | None = None  # when any key last was
        self._probed: datetime | None = None
        self._in_doubt = False  # the latest fetch failed
        health.probes.append(self._probe)

    async def get(self, key: Key, deadline: Deadline) -> Entry[Value]:
        entry = self.start(key, deadline)
        if entry.loading and (left := deadline.left):
            # Waiting does not own the fetch: a caller who gives up leaves it running for the others.
            await asyncio.wait([entry.loading], timeout=left)
            entry.overdue = entry.loading is not None
        return entry

    def held(self, key: Key) -> Entry[Value]:
        """What is known now, with no fetch."""
        return self._entries.get(key) or Entry()

    def restore(self, key: Key, value: Value, fetched: datetime) -> None:
        """Takes what another process fetched, unless something is held."""
        if self.held(key).value is None:
            self._entries[key] = Entry(value, due=fetched + self._refresh, attempted=fetched)
            self._answered = self._answered or fetched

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

    async def _probe(self) -> None:
        """Fetches keys that worked before, which tells a lost source from a few bad addresses."""
        now = self._clock()
        if not self._needs_a_probe(now):
            return
        self._probed = now
        held = [(key, entry) for key, entry in self._entries.items() if entry.value is not None]
        for key, entry in nlargest(PROBED_KEYS, held, lambda item: (not item[1].error, item[1].attempted)):
            entry.due = now
            error = (await self.get(key, Deadline())).error
            if error is None or error.cause in _NOT_DOWN:
                return
        if self._in_doubt:  # another key may have answered meanwhile
            self._health.found_down(self, now)

    def _needs_a_probe(self, now: datetime) -> bool:
        # With one key there is nothing to tell apart.
        if self._size == 1 or not self._answered or (self._probed and abs(now - self._probed) < MINUTE):
            return False
        perishable = self._refresh <= HOUR
        return self._in_doubt or (perishable and now >= self._answered + PROBE_AFTER)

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
            self._answered, self._in_doubt = self._clock(), False
            self._health.succeeded(self, self._answered)
        finally:
            entry.loading, entry.overdue = None, False

    def _failed(self, entry: Entry[Value], error: SourceError) -> None:
        now = self._clock()
        entry.error, entry.attempted, entry.due = error, now, now + RETRY_AFTER
        if error.cause is not Cause.BUDGET_SPENT:  # our own choice, and no fault of the source
            self._in_doubt = True
            self._health.failed(str(error))
            if not self._answered or self._refresh < PROBE_AFTER:  # no probe could tell more
                self._health.found_down(self, now)
            log.warning("source_failed", cause=error.cause.value, error=str(error))
