"""The watch's word that a stored Go would have been replaced by now, had the weather changed.

It is written every few seconds while sweeps succeed. A full disk, a lock or a dead watch silences it,
and every replica sees that without a write. `standing.is_vouched_for` says what follows.
"""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from sqlalchemy import Column, Connection, Subquery, Table, delete, insert, literal, select, union_all

from weatherwyze.bookings.lapses import add_lapse, end_lapses_by, lapses
from weatherwyze.db.columns import Utc, metadata
from weatherwyze.db.database import Database
from weatherwyze.domain.spans import Clock, Span, merged
from weatherwyze.domain.standing import HEARTBEAT_LIFE
from weatherwyze.loops import Step

_BEAT_EVERY = timedelta(seconds=3)
_ALWAYS = datetime(2000, 1, 1, tzinfo=UTC)

heartbeat = Table(
    "heartbeat",  # there is at most one row, since writers take turns
    metadata,
    Column("since", Utc, primary_key=True),  # it vouches for no verdict that was checked before this
    Column("until", Utc, nullable=False),
)
SINCE = select(heartbeat.c.since).scalar_subquery()
UNTIL = select(heartbeat.c.until).scalar_subquery()


def heartbeat_until(connection: Connection) -> datetime | None:
    """None until a watch has run."""
    until: datetime | None = connection.scalar(select(heartbeat.c.until))
    return until


def lapses_until(now: datetime) -> Subquery:
    """The `start` and `end` of every lapse. One that is still going on ends now."""
    going_on = select(heartbeat.c.until, literal(now, Utc)).where(heartbeat.c.until < now)
    return union_all(select(lapses.c.start, lapses.c.end), going_on).subquery()


def lapses_in(connection: Connection, period: Span) -> list[Span]:
    """In order, and cut to the period, which ends no later than now."""
    every = lapses_until(period.end)
    rows = connection.execute(select(every).where(every.c.end > period.start))
    return merged(part for row in rows if (part := Span(*row).within(period)))


class Heartbeat:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock
        self._running = self._failing = False
        self._has_swept: Callable[[], bool] = lambda: False
        self.last_beat: datetime | None = None  # of this process

    async def during(self, sweep: Step, has_swept: Callable[[], bool] = lambda: True) -> None:
        """Runs the watch's sweep step. After a failure, it is silent until a whole sweep has succeeded.

        So is a new term, until it `has_swept`. Beating from its first page would spare a large board
        some grey at a hand-over, but a watch that kept crashing on its second would keep every Go up.
        """
        self._running, self._has_swept = True, has_swept
        try:
            await self.beat()
            try:
                await sweep()
            except Exception:
                self._failing = True
                raise
            self._failing = False
            await self.beat()
        finally:
            self._running = False

    async def beat(self) -> None:
        """A long sweep calls this as it goes. A single pass, outside `during`, promises nothing."""
        recent = self.last_beat and self.last_beat <= self._clock() < self.last_beat + _BEAT_EVERY
        if self._running and not self._failing and self._has_swept() and not recent:
            self.last_beat = await self._database.write(self._extend)

    def _extend(self, connection: Connection) -> datetime:
        now, last = self._clock(), connection.execute(select(heartbeat)).first()
        since = now - HEARTBEAT_LIFE  # after a silence, an older Go may have missed a warning
        if last is None or now < last.until:
            since = min(since, last.since if last else _ALWAYS)
        if last and last.until < now:
            add_lapse(connection, Span(last.until, now))
        elif last and now + HEARTBEAT_LIFE < last.until:
            end_lapses_by(connection, now)
        connection.execute(delete(heartbeat))
        connection.execute(insert(heartbeat).values(since=since, until=now + HEARTBEAT_LIFE))
        return now
