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


class Allowance:
    """One claim on the most requests in any 24 hours. Its requests come round every `cycle`."""

    def __init__(self, per_day: int, clock: Clock, cycle: timedelta = DAY) -> None:
        self._per_day, self._clock, self._cycle = per_day, clock, cycle
        self._sent: deque[datetime] = deque()
        self._all: list[Allowance] = [self]  # shared, and in order of precedence

    def leftovers(self, cycle: timedelta = DAY) -> "Allowance":
        """A lesser claim: to what the others will leave, at their pace so far."""
        lesser = Allowance(self._per_day, self._clock, cycle)
        lesser._all = self._all
        self._all.append(lesser)
        return lesser

    def has_room(self, share: float = 1.0) -> bool:
        """Whether less than `share` of the day's requests is spent, or kept for the claims ahead."""
        now, rank = self._clock(), self._all.index(self)
        ahead = sum(claim._expected(now) for claim in self._all[:rank])
        return ahead + sum(claim._spent(now) for claim in self._all[rank:]) < self._per_day * share

    def spend(self) -> None:
        self._sent.append(self._clock())

    def _spent(self, now: datetime) -> int:
        while self._sent and self._sent[0] <= now - DAY:
            self._sent.popleft()
        return len(self._sent)

    def _expected(self, now: datetime) -> float:
        """In a whole day. The last cycle alone would mislead: working hours make some far busier."""
        if not (spent := self._spent(now)):
            return 0
        cycles = max(0, (now - self._sent[0]) // self._cycle) + 1
        return spent * (DAY / self._cycle) / cycles
