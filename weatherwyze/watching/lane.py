"""One country's queue of bookings that need a fetch, checked a few at a time."""

import asyncio
import heapq
from math import inf
from uuid import UUID

from weatherwyze.checking.booking_checks import Outcome
from weatherwyze.domain.booking import UNDER_WAY, Booking
from weatherwyze.domain.question import HORIZON, Country
from weatherwyze.domain.spans import MINUTE
from weatherwyze.feeds.connect import POLITE_GEOMET_RATE, POLITE_RATE
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.service import Service
from weatherwyze.watching import shielded
from weatherwyze.watching.watched import WatchedRow, still_watched

# A booking at the horizon gives way to sooner ones for this long. Strictly soonest first would let
# a few hundred hanging cells, queued again each minute, starve all the rest.
_LONGEST_YIELD = 30 * MINUTE
_WIDEST = 64
_MODEL_REQUESTS_AT_ONCE = 10


def lane_width(country: Country, per_second: float | None) -> int:
    """Checks at once. More would queue at the pacer until they timed out, and a dispatcher's with them."""
    if country == "CA":  # one check can ask the models for dozens of values
        width = (per_second or POLITE_GEOMET_RATE) / _MODEL_REQUESTS_AT_ONCE
    else:
        width = per_second or POLITE_RATE
    return max(1, int(min(width, _WIDEST)))


class FetchLane:
    def __init__(self, service: Service, width: int) -> None:
        self._service, self._width = service, width
        self._turns: list[tuple[float, float, UUID]] = []  # a heap
        self._waiting: set[UUID] = set()

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, booking: Booking | WatchedRow, *, first: bool = False) -> None:
        if booking.id in self._waiting and not first:
            return
        now = self._service.clock()
        under_way = booking.progress in UNDER_WAY
        turn = now if under_way else now + _LONGEST_YIELD * max(0, (booking.start - now) / HORIZON)
        rank = -inf if under_way else booking.start.timestamp()
        # The latest edit leads, so that one dispatcher's does not wait behind an import.
        heapq.heappush(self._turns, ((-now.timestamp() if first else turn.timestamp()), rank, booking.id))
        self._waiting.add(booking.id)

    async def drain(self) -> None:
        """Returns once nothing is waiting. What is added meanwhile takes its turn."""
        checks = self._service.bookings
        running: set[asyncio.Task[Outcome | None]] = set()
        try:
            while self._waiting or running:
                if ids := self._next(self._width - len(running)):
                    found = await self._service.database.read(still_watched, ids, self._service.clock())
                    running |= {
                        asyncio.create_task(shielded.try_to_check(checks, stored, Deadline()))
                        for stored in found
                    }
                if running:
                    done, running = await asyncio.wait(
                        running, timeout=shielded.TICK, return_when=asyncio.FIRST_COMPLETED
                    )
                    await shielded.try_to_keep(checks, [each for task in done if (each := task.result())])
        finally:
            for task in running:
                task.cancel()

    def _next(self, count: int) -> list[UUID]:
        ids: list[UUID] = []
        while self._turns and len(ids) < count:
            key = heapq.heappop(self._turns)[-1]
            if key in self._waiting:  # one that was moved up leaves its old turn behind
                self._waiting.remove(key)
                ids.append(key)
        return ids
