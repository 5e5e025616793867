"""Keeps our requests to a source polite: a rate, and a daily allowance."""

import asyncio
from datetime import datetime, timedelta
from heapq import heappop, heappush
from time import monotonic

from weatherwyze.domain.spans import DAY
from weatherwyze.feeds.snapshots import Snapshots

_LATE_BY_AT_MOST = 0.005  # timers fire late; this much is made up, so that high rates are reached

Tally = tuple[datetime, str]  # a minute, and a process


class Pacer:
    """Spaces requests evenly. An urgent one waits behind at most one that is not."""

    def __init__(self, per_second: float) -> None:
        self._spacing = 1 / per_second
        self._next = 0.0
        self._queue, self._gate = asyncio.Lock(), asyncio.Lock()

    async def turn(self, *, urgent: bool = False, slowdown: float = 1) -> None:
        if urgent:
            await self._pass_gate(slowdown)
        else:
            async with self._queue:
                await self._pass_gate(slowdown)

    async def _pass_gate(self, slowdown: float) -> None:
        async with self._gate:
            if (wait := self._next - monotonic()) > 0:
                await asyncio.sleep(wait)
            self._next = max(self._next, monotonic() - _LATE_BY_AT_MOST) + self._spacing * slowdown


class Allowance:
    """One claim on the most requests in any 24 hours. Its requests come round every `cycle`.

    Each process counts its own requests by the minute, and shares the counts as snapshots.
    """

    def __init__(self, name: str, per_day: int, snapshots: Snapshots, cycle: timedelta = DAY) -> None:
        self._name, self._per_day, self._cycle = name, per_day, cycle
        self._snapshots, self._clock = snapshots, snapshots.clock
        self._counts: dict[Tally, int] = {}
        self._oldest_first: list[Tally] = []  # a heap
        self._total = 0
        snapshots.register(name, self._count, DAY)
        self._all: list[Allowance] = [self]  # shared, and in order of precedence

    def leftovers(self, cycle: timedelta = DAY) -> "Allowance":
        """A lesser claim: to what the others will leave, at their pace so far."""
        lesser = Allowance(f"{self._all[0]._name}_{len(self._all)}", self._per_day, self._snapshots, cycle)
        lesser._all = self._all
        self._all.append(lesser)
        return lesser

    def has_room(self, share: float = 1.0) -> bool:
        """Whether less than `share` of the day's requests is spent, or kept for the claims ahead."""
        now, rank = self._clock(), self._all.index(self)
        ahead = sum(claim._expected(now) for claim in self._all[:rank])
        return ahead + sum(claim._spent(now) for claim in self._all[rank:]) < self._per_day * share

    def spend(self) -> None:
        now = self._clock()
        tally = (now.replace(second=0, microsecond=0), self._snapshots.process.hex)
        self._count(tally, count := self._counts.get(tally, 0) + 1, now)
        self._snapshots.put(self._name, tally, count, now)

    def _count(self, tally: Tally, count: int, _: datetime) -> None:
        if tally not in self._counts:
            heappush(self._oldest_first, tally)
        self._total += count - self._counts.get(tally, 0)
        self._counts[tally] = count

    def _spent(self, now: datetime) -> int:
        while self._oldest_first and self._oldest_first[0][0] <= now - DAY:
            self._total -= self._counts.pop(heappop(self._oldest_first))
        return self._total

    def _expected(self, now: datetime) -> float:
        """In a whole day. The last cycle alone would mislead: working hours make some far busier."""
        if not (spent := self._spent(now)):
            return 0
        cycles = max(0, (now - self._oldest_first[0][0]) // self._cycle) + 1
        return spent * (DAY / self._cycle) / cycles
