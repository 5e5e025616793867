"""Keeps our requests to a source polite: a rate, and a daily allowance."""

import asyncio
from collections import deque
from datetime import datetime, timedelta
from time import monotonic

from weatherwyze.domain.spans import DAY, Clock

_LATE_BY_AT_MOST = 0.005  # timers fire late; this much is made up, so that high rates are reached


class Pacer:
    """Spaces requests evenly. An urgent one waits behind at most one that is not."""

    def __init__(self, per_second: float) -> None:
        self._spacing = 1 / per_second
        self._next = 0.0
        self._queue, self._gate = asyncio.Lock(), asyncio.Lock()

    async def turn(self, *, urgent: bool = False) -> None:
        if urgent:
            await self._pass_gate()
        else:
            async with self._queue:
                await self._pass_gate()

    async def _pass_gate(self) -> None:
        async with self._gate:
            if (wait := self._next - monotonic()) > 0:
                await asyncio.sleep(wait)
            self._next = max(self._next, monotonic() - _LATE_BY_AT_MOST) + self._spacing


class _Recent:
    """Counts what happened in the last `period`."""

    def __init__(self, period: timedelta) -> None:
        self._period = period
        self._ends: deque[datetime] = deque()

    def add(self, now: datetime) -> None:
        self.count(now)
        self._ends.append(now + self._period)

    def count(self, now: datetime) -> int:
        while self._ends and self._ends[0] <= now:
            self._ends.popleft()
        return len(self._ends)


class Allowance:
    """One claim on the most requests in any 24 hours. Its requests repeat every `cycle`."""

    def __init__(self, per_day: int, clock: Clock, cycle: timedelta = DAY) -> None:
        self._per_day, self._clock, self._cycles_a_day = per_day, clock, DAY // cycle
        self._day, self._last_cycle = _Recent(DAY), _Recent(cycle)
        self._by_all = _Recent(DAY)
        self._ahead: tuple[Allowance, ...] = ()

    def leftovers(self, cycle: timedelta = DAY) -> "Allowance":
        """A lesser claim: to what this one, and those ahead of it, will leave at their present pace."""
        lesser = Allowance(self._per_day, self._clock, cycle)
        lesser._by_all, lesser._ahead = self._by_all, (*self._ahead, self)
        return lesser

    def has_room(self, share: float = 1.0) -> bool:
        """Whether less than `share` of the day's requests is spent, or kept for the claims ahead."""
        now = self._clock()
        kept = sum(claim._still_needed(now) for claim in self._ahead)
        return self._by_all.count(now) + kept < self._per_day * share

    def spend(self) -> None:
        now = self._clock()
        for recent in (self._by_all, self._day, self._last_cycle):
            recent.add(now)

    def _still_needed(self, now: datetime) -> int:
        return max(0, self._cycles_a_day * self._last_cycle.count(now) - self._day.count(now))
