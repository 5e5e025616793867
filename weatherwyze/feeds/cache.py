"""Snapshots of one kind, in memory. Concurrent callers share a fetch, and old data outlasts a failure."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from datetime import datetime, timedelta
from heapq import nlargest
from typing import Generic, TypeVar

import structlog

from weatherwyze.domain.alerts import is_ahead
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import MEMORY
from weatherwyze.domain.spans import HOUR, MINUTE
from weatherwyze.feeds.deadline import BACKGROUND_SECONDS, Deadline
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.health import Health
from weatherwyze.feeds.snapshots import Snapshots

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
Load = Callable[[Key, Value | None], Awaitable[Value]]
# Takes two values in the order of their fetches, and the time. Returns the second if the first adds nothing.
Merge = Callable[[Value, Value, datetime], Value]

# A failure is remembered per key, so one bad address neither gets hammered nor shuts off its host.
RETRY_AFTER = timedelta(seconds=20)
# Every replica's national lists fall due at the same moment. Those that did not fetch the last one
# wait this much longer, so the watch gets there first. A claim in the database would need a write,
# and an alert list must never wait for one.
GRACE = timedelta(seconds=15)
# Left to the next refresh, a lost forecast feed could go unnoticed for half an hour.
PROBE_AFTER = 3 * MINUTE
PROBED_KEYS = 3
_NOT_DOWN = (Cause.STALE, Cause.BUDGET_SPENT)

log = structlog.get_logger()


@dataclass(slots=True)
class Snapshot(Generic[Value]):
    value: Value | None = None  # the last good one, however old
    error: SourceError | None = None  # from the last attempt
    due: datetime | None = None  # when to fetch again
    attempted: datetime | None = None
    fetched: datetime | None = None  # when `value` was
    loading: asyncio.Task[None] | None = None
    overdue: bool = False  # a caller has waited in vain for `loading`

    @property
    def failure(self) -> Cause:
        """Why there is nothing newer."""
        if self.error:
            return self.error.cause
        return Cause.TIMED_OUT if self.overdue else Cause.NOT_FETCHED


class Memory(Generic[Key, Value]):
    """The values most recently used, stored under the name `kind` and shared with other processes."""

    def __init__(self, kind: str, size: int, snapshots: Snapshots, kept_for: timedelta = MEMORY) -> None:
        self._kind, self._size, self._snapshots, self._clock = kind, size, snapshots, snapshots.clock
        self._by_key: OrderedDict[Key, Snapshot[Value]] = OrderedDict()
        self.merge: Merge[Value] = lambda _earlier, later, _now: later
        snapshots.register(kind, self._adopt, kept_for, read_first=size == 1)

    def snapshot(self, key: Key) -> Snapshot[Value]:
        """What is known now, with no fetch."""
        if (snapshot := self._by_key.get(key)) is None:
            return Snapshot()
        self._by_key.move_to_end(key)
        return snapshot

    def put(self, key: Key, value: Value, fetched: datetime | None = None) -> None:
        self._take(key, value, fetched := fetched or self._clock())
        self._snapshots.put(self._kind, key, value, fetched)

    def _kept(self, key: Key) -> Snapshot[Value]:
        snapshot = self._by_key[key] = self.snapshot(key)
        if len(self._by_key) > self._size:
            self._by_key.popitem(last=False)
        return snapshot

    def _take(self, key: Key, value: Value, fetched: datetime) -> Snapshot[Value]:
        snapshot = self._kept(key)
        snapshot.value, snapshot.fetched = value, fetched
        return snapshot

    def _adopt(self, key: Key, value: Value, fetched: datetime) -> bool:
        """Merges in a value that was fetched with no sight of ours. True if it was fetched later."""
        ours, now = self.snapshot(key), self._clock()
        if ours.value is None or ours.fetched is None:
            self._take(key, value, fetched)
            return True
        is_later = ours.fetched > now or (ours.fetched <= fetched and not is_ahead(fetched, now))
        earlier, later = (ours.value, value) if is_later else (value, ours.value)
        merged = self.merge(earlier, later, now)
        # What neither had alone is stored, for the process that lacks it.
        keep = self._take if merged is later else self.put
        keep(key, merged, fetched if is_later else ours.fetched)
        return is_later


class Cache(Memory[Key, Value]):
    """`load` is given the key and its last value. Callers judge a value's age themselves."""

    def __init__(
        self,
        kind: str,
        load: Load[Key, Value],
        refresh: timedelta,
        size: int,
        snapshots: Snapshots,
        health: Health,
        kept_for: timedelta = MEMORY,
    ) -> None:
        super().__init__(kind, size, snapshots, kept_for)
        self._load, self.refresh, self._health = load, refresh, health
        self._tasks: set[asyncio.Task[None]] = set()
        self._answered: datetime | None = None  # when any key last was
        self._probed: datetime | None = None
        self._in_doubt = False  # the latest fetch failed
        health.probes.append(self._probe)

    async def get(self, key: Key, deadline: Deadline) -> Snapshot[Value]:
        snapshot = self.start(key, deadline)
        # Once one caller has waited in vain, the next make do with the old value.
        if snapshot.loading and (left := deadline.left) and not (snapshot.overdue and snapshot.value):
            # Waiting does not own the fetch: a caller who gives up leaves it running for the others.
            await asyncio.wait([snapshot.loading], timeout=left)
            snapshot.overdue = snapshot.loading is not None
        return snapshot

    def is_due(self, key: Key) -> bool:
        snapshot = self._by_key.get(key)
        return snapshot is None or self._is_due(snapshot)

    def current(self, key: Key) -> Value | None:
        """The value, unless it is due a fetch or the last one failed."""
        snapshot = self.snapshot(key)
        return None if snapshot.error or self._is_due(snapshot) else snapshot.value

    def start(self, key: Key, deadline: Deadline) -> Snapshot[Value]:
        """Begins a fetch if one is due and the caller has any time to wait for it."""
        if not deadline.left:
            return self.snapshot(key)
        snapshot = self._kept(key)
        if snapshot.loading is None and self._is_due(snapshot):
            snapshot.loading = task = asyncio.create_task(self._fill(key, snapshot))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return snapshot

    def expire(self, key: Key, after: timedelta) -> None:
        """Has the key fetched again once its last attempt is this old."""
        snapshot = self._by_key.get(key)
        if snapshot and snapshot.attempted and snapshot.due:
            snapshot.due = min(snapshot.due, snapshot.attempted + after)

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
        answered = [(key, snapshot) for key, snapshot in self._by_key.items() if snapshot.value is not None]
        for key, snapshot in nlargest(PROBED_KEYS, answered, lambda item: self._worth_probing(item[1])):
            snapshot.due = now
            error = (await self.get(key, Deadline(BACKGROUND_SECONDS + 1))).error
            if error is None or error.cause in _NOT_DOWN:
                return
        if self._in_doubt:  # another key may have answered meanwhile
            self._health.found_down(self, now)

    def _worth_probing(self, snapshot: Snapshot[Value]) -> tuple[bool, bool, bool, datetime | None]:
        """Not a key whose fetch hangs: its old value would pass for an answer. A due key adds no request."""
        return not snapshot.overdue, not snapshot.error, self._is_due(snapshot), snapshot.attempted

    def _needs_a_probe(self, now: datetime) -> bool:
        # With one key there is nothing to tell apart.
        if self._size == 1 or not self._answered or (self._probed and abs(now - self._probed) < MINUTE):
            return False
        perishable = self.refresh <= HOUR
        return self._in_doubt or (perishable and now >= self._answered + PROBE_AFTER)

    def _is_due(self, snapshot: Snapshot[Value]) -> bool:
        # The lower bound notices a clock that was set back.
        return not (
            snapshot.attempted and snapshot.due and snapshot.attempted <= self._clock() < snapshot.due
        )

    def _adopt(self, key: Key, value: Value, fetched: datetime) -> bool:
        if not super()._adopt(key, value, fetched):
            return False
        snapshot = self._by_key[key]
        if not (snapshot.error and snapshot.attempted and fetched < snapshot.attempted):
            self._succeeded(snapshot, fetched, fetched)
            snapshot.due = fetched + self.refresh + (GRACE if self._size == 1 else timedelta())
        return True

    def _succeeded(self, snapshot: Snapshot[Value], began: datetime, ended: datetime) -> None:
        snapshot.error, snapshot.attempted, snapshot.due = None, began, began + self.refresh
        failed = self._health.last_failure
        if not (failed and ended < failed <= self._clock()):  # an old snapshot ends no outage
            self._answered, self._in_doubt = max(ended, min(self._answered or ended, self._clock())), False
            self._health.succeeded(self, self._answered)

    async def _fill(self, key: Key, snapshot: Snapshot[Value]) -> None:
        try:
            known = snapshot.fetched
            await self._snapshots.catch_up()
            began = self._clock()
            if (
                snapshot.fetched != known
                and snapshot.fetched
                and snapshot.fetched <= began < snapshot.fetched + self.refresh
            ):
                return  # another process has fetched it
            earlier = snapshot.value
            async with asyncio.timeout(BACKGROUND_SECONDS):
                value = await self._load(key, earlier)
            if snapshot.value is not earlier and snapshot.value is not None and snapshot.fetched:
                # Another process's value came in meanwhile.
                if began < snapshot.fetched <= (now := self._clock()):
                    value, began = self.merge(value, snapshot.value, now), snapshot.fetched
                else:
                    value = self.merge(snapshot.value, value, self._clock())
        except SourceError as error:
            # A copy, which does not keep the frames alive.
            self._failed(snapshot, SourceError(error.cause, str(error), error.status, error.retry_at))
        except TimeoutError:
            self._failed(snapshot, SourceError(Cause.TIMED_OUT, "no answer in time"))
        except Exception as error:  # a reply that no parser foresaw must still be a gap, never a crash
            log.exception("source_reply_unforeseen")
            self._failed(snapshot, SourceError(Cause.UNREADABLE, type(error).__name__))
        else:
            snapshot.value = value  # its callers read this entry, even if it has been pushed out meanwhile
            self.put(key, value, began)
            self._succeeded(snapshot, began, self._clock())
        finally:
            snapshot.loading, snapshot.overdue = None, False

    def _failed(self, snapshot: Snapshot[Value], error: SourceError) -> None:
        now = self._clock()
        snapshot.error, snapshot.attempted, snapshot.due = error, now, error.retry_at or now + RETRY_AFTER
        if error.cause is not Cause.BUDGET_SPENT:  # our own choice, and no fault of the source
            self._in_doubt = True
            self._health.failed(str(error))
            if not self._answered or self.refresh < PROBE_AFTER:  # no probe could tell more
                self._health.found_down(self, now)
            if not error.retry_at:  # a pause is logged once
                log.warning("source_failed", cause=error.cause.value, error=str(error))
