"""Whether the watch is alive and its sources answer. The leader writes it, and any replica reads it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from weatherwyze.bookings.heartbeat import heartbeat_until
from weatherwyze.dataverse.sync_state import SyncState, sync_state
from weatherwyze.domain.spans import MINUTE
from weatherwyze.feeds.health import Health
from weatherwyze.feeds.registry import FEEDS
from weatherwyze.service import Service
from weatherwyze.watching.watch_state import FeedRecord, load_watch_state

SYNC = "dataverse_sync"
STALLED_AFTER = 3 * MINUTE  # a pass ends about once a minute
LATELY = 5 * MINUTE  # whatever is needed and failing is tried again well within this


@dataclass(frozen=True)
class FeedState:
    last_success: datetime | None
    failing_since: datetime | None  # None unless the whole feed is failing

    @property
    def failing(self) -> bool:
        return self.failing_since is not None


@dataclass(frozen=True)
class Readiness:
    loop_age: timedelta | None  # since the last pass over the bookings ended; None before the first
    feeds: Mapping[str, FeedState]
    sync: SyncState | None  # None with no tenant. Its `last_error` is only for those who hold a key.
    heartbeat_stopped: bool = False  # so no stored Go or Caution is shown

    @property
    def loop_alive(self) -> bool:
        swept_lately = self.loop_age is not None and abs(self.loop_age) < STALLED_AFTER
        return swept_lately and not self.heartbeat_stopped

    @property
    def sources(self) -> dict[str, FeedState]:
        """The feeds, and the sync if there is one, by name."""
        sync = {SYNC: FeedState(self.sync.last_success, self.sync.failing_since)} if self.sync else {}
        return {**self.feeds, **sync}

    @property
    def failing(self) -> dict[str, datetime]:
        """Each failing feed, and since when."""
        return {feed: state.failing_since for feed, state in self.feeds.items() if state.failing_since}


async def readiness(service: Service) -> Readiness:
    return await service.database.read(read_readiness, service.clock())


def read_readiness(connection: Connection, now: datetime) -> Readiness:
    state = load_watch_state(connection)
    feeds = {feed: feed_state(state.feeds.get(feed, FeedRecord()), now) for feed in FEEDS}
    stopped = (until := heartbeat_until(connection)) is not None and until <= now
    return Readiness(now - state.swept if state.swept else None, feeds, sync_state(connection), stopped)


def feed_state(record: FeedRecord, now: datetime) -> FeedState:
    return FeedState(record.last_success, None if is_idle(record, now) else record.first_failure)


def is_idle(record: FeedRecord, now: datetime) -> bool:
    """No request has failed lately."""
    return record.last_failure is None or now - record.last_failure >= LATELY


def brought_up_to_date(record: FeedRecord, health: Health) -> FeedRecord:
    """Adds what this process has seen to what earlier leaders saw, so an outage outlasts a failover."""
    if health.last_success and health.last_success >= (record.last_success or health.last_success):
        ended = record.first_failure is None or health.last_success >= record.first_failure
        record = FeedRecord(health.last_success) if ended else record
    failed, known = health.last_failure, record.last_failure or record.last_success
    if not (health.failing_since and failed) or (known and failed < known):
        return record
    return FeedRecord(record.last_success, record.first_failure or health.failing_since, failed)
