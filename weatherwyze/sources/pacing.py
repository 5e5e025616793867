"""Keeps our requests to a source polite: a rate, and a daily allowance."""

import asyncio
from collections import Counter
from datetime import datetime
from time import monotonic

from weatherwyze.domain.spans import HOUR, Clock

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
    """Counts requests over the last 24 hours."""

    def __init__(self, per_day: int, clock: Clock) -> None:
        self._per_day, self._clock = per_day, clock
        self._by_hour: Counter[datetime] = Counter()

    def has_room(self, share: float = 1.0) -> bool:
        """Whether less than `share` of the allowance is spent."""
        # An hour's requests are forgotten only when all of that hour is a day old.
        oldest = self._clock() - 25 * HOUR
        for hour in [hour for hour in self._by_hour if hour <= oldest]:
            del self._by_hour[hour]
        return self._by_hour.total() < self._per_day * share

    def spend(self) -> None:
        self._by_hour[self._clock().replace(minute=0, second=0, microsecond=0)] += 1
