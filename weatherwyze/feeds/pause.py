"""Leaves a host alone when it says that we ask too much, on every replica."""

from datetime import datetime, timedelta

import structlog

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.spans import DAY, HOUR, MINUTE
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.snapshots import Snapshots

FIRST_PAUSE = timedelta(seconds=10)  # it doubles while the refusals go on
LONGEST_OWN_PAUSE = 2 * MINUTE  # well inside an alert list's life
LONGEST_PAUSE = HOUR  # whatever Retry-After says
ALERTS_HEAD_START = timedelta(seconds=5)
GENTLE_FOR, GENTLE_SLOWDOWN = MINUTE, 5
RUN_OF_REFUSALS = 5  # different addresses answering 403, with no success between
MOST_REMEMBERED = 10_000

log = structlog.get_logger()


class Pause:
    def __init__(self, host: str, snapshots: Snapshots) -> None:
        self.host, self._snapshots, self._clock = host, snapshots, snapshots.clock
        self._began = self._until = self._clock() - DAY
        self._next_length = FIRST_PAUSE
        self._run: set[str] = set()
        self._refused_alone: set[str] = set()  # the host has answered others since it refused these
        snapshots.register(f"{host}_pause", self._adopt, DAY)

    def check(self, *, urgent: bool) -> None:
        until = self._until if urgent else self._until + ALERTS_HEAD_START
        # The lower bound keeps a clock that ran ahead from pausing the host for as long.
        if self._began - MINUTE <= self._clock() < until:
            raise SourceError(Cause.UNAVAILABLE, f"{self.host} has asked for a pause", retry_at=until)

    @property
    def slowdown(self) -> int:
        return GENTLE_SLOWDOWN if self._until <= self._clock() < self._until + GENTLE_FOR else 1

    def answered(self, address: str) -> None:
        if len(self._refused_alone) > MOST_REMEMBERED:
            self._refused_alone.clear()
        self._refused_alone |= self._run
        self._refused_alone.discard(address)
        self._run, self._next_length = set(), FIRST_PAUSE

    def forbidden(self, address: str, *, urgent: bool) -> None:
        """NWS throttles with 403, but one address can also be refused for its own sake."""
        # Alerts are tried first after a pause. If theirs is the refused address, the rest need a turn.
        if address not in self._refused_alone and not (urgent and address in self._run):
            self._run.add(address)
            if len(self._run) >= RUN_OF_REFUSALS:
                self.begin()

    def begin(self, asked_for: timedelta | None = None) -> None:
        now = self._clock()
        if self._began <= now < self._until:  # the answer to a request that was already on its way
            until = max(self._until, now + min(asked_for or timedelta(), LONGEST_PAUSE))
        else:
            until = now + min(asked_for or self._next_length, LONGEST_PAUSE)
            self._next_length = min(2 * self._next_length, LONGEST_OWN_PAUSE)
            log.warning("source_paused", host=self.host, until=until.isoformat())
        self._began, self._until = now, until
        self._snapshots.put(f"{self.host}_pause", None, until, now)

    def _adopt(self, _: None, until: datetime, began: datetime) -> None:
        if until > self._until and began - MINUTE <= self._clock():
            self._began, self._until = began, until
