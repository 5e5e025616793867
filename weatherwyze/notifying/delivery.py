"""Gathers notices into messages, and sends each channel its messages in order."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

import structlog
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from weatherwyze.db.database import Database
from weatherwyze.domain.spans import HOUR, MINUTE, Clock
from weatherwyze.feeds.registry import FEEDS
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.loops import Step, repeat
from weatherwyze.notifying import outbox
from weatherwyze.notifying.channels import TIMEOUT_SECONDS, Channel
from weatherwyze.notifying.readdressing import forward, forwardings
from weatherwyze.settings import Settings
from weatherwyze.text.messages import FeedWords, Message, Reader, compose
from weatherwyze.text.notices import NOTICE_JSON, Notice, OutageNotice, in_order, is_a_stop

SECOND = timedelta(seconds=1)
POLL_SECONDS = 1.0
# A message leaves once no notice has come for QUIET, or its first has waited for LONGEST_WAIT.
QUIET, LONGEST_WAIT = 6 * SECOND, 12 * SECOND
LATE_AFTER = 2 * MINUTE
LEASE = 2 * TIMEOUT_SECONDS * SECOND
BACKOFF = (5 * SECOND, 10 * SECOND, 20 * SECOND, 40 * SECOND, MINUTE)
# When the database is back, claims wait this long, so that every replica first records what it had sent.
TIME_TO_RECORD = 5 * SECOND
# A replica that has no channels leaves the notices this long, for one that has.
UNWANTED_AFTER = MINUTE
REMOVED_AFTER = HOUR

log = structlog.get_logger(__name__)


@dataclass
class Courier:
    """Every replica has one."""

    database: Database
    clock: Clock
    reader: Reader
    channels: Sequence[Channel]
    # By channel and lane, what it has taken and the database has yet to record.
    _unrecorded: dict[tuple[str, bool], Callable[[Connection], None]] = field(
        default_factory=dict, init=False
    )
    _database_failed_at: datetime | None = field(default=None, init=False)

    async def run(self) -> None:
        """When it is cancelled, a send in flight stays unmarked and is made again."""
        steps: list[Step] = [self._gather, *self._lanes(stops=True), *self._lanes(stops=False)]
        async with asyncio.TaskGroup() as tasks:
            for step in steps:
                attempt = partial(self._attempt, step)
                tasks.create_task(repeat("delivery", attempt, POLL_SECONDS, expected=(OperationalError,)))

    async def deliver_due(self) -> None:
        await self._attempt(self._gather)
        for stops in (True, False):
            await asyncio.gather(*map(self._attempt, self._lanes(stops=stops)))

    def _lanes(self, *, stops: bool) -> list[Step]:
        """Each channel sends its Stops beside its other messages, so that no Stop waits behind a Caution."""
        return [partial(self._drain, channel, stops) for channel in self.channels]

    async def _attempt(self, step: Step) -> None:
        try:
            await step()
        except OperationalError:
            self._database_failed_at = self.clock()
            raise

    async def _gather(self) -> None:
        database, labels, now = self.database, [channel.label for channel in self.channels], self.clock()
        if await database.read(forwardings, self.channels):
            moves = await database.write(forward, self.channels, now)
            log.warning("messages_forwarded", channels={move.old: move.new for move in moves})
        while await database.read(_ripe_since, self.channels, now):
            await database.write(_make_messages, self.channels, now)
        if removed := await database.read(outbox.unattended_channels, now - REMOVED_AFTER) - set(labels):
            await database.write(outbox.give_up, removed)
            log.error("messages_dropped_for_removed_channels", channels=sorted(removed))

    async def _drain(self, channel: Channel, stops: bool) -> None:
        await self._record(channel, stops)
        while claim := await self._claim(channel, stops):
            if claim.contents:
                await self._send(channel, stops, claim)
            else:
                await self.database.write(outbox.mark_overtaken, claim)

    async def _claim(self, channel: Channel, stops: bool) -> outbox.Claim | None:
        now, failed_at = self.clock(), self._database_failed_at
        if failed_at and failed_at <= now < failed_at + TIME_TO_RECORD:
            return None
        if not await self.database.read(outbox.is_due, channel.label, stops, now):
            return None
        return await self.database.write(outbox.claim, channel.label, stops, now, now + LEASE)

    async def _send(self, channel: Channel, stops: bool, claim: outbox.Claim) -> None:
        message = await asyncio.to_thread(self._message, claim, channel.room)
        if await channel.send(message):
            log.info("message_delivered", channel=channel.label, notices=len(claim.contents))
            self._unrecorded[channel.label, stops] = partial(
                outbox.mark_delivered, claimed=claim, message=message, now=self.clock()
            )
            await self._record(channel, stops)
        else:
            log.warning("message_not_delivered", channel=channel.label, attempts=claim.attempts)
            await self.database.write(outbox.retry_at, claim, self.clock() + backoff(claim.attempts))

    async def _record(self, channel: Channel, stops: bool) -> None:
        if mark := self._unrecorded.get((channel.label, stops)):
            await self.database.write(mark)
            self._unrecorded.pop((channel.label, stops), None)

    def _message(self, claim: outbox.Claim, room: int) -> Message:
        notices = [NOTICE_JSON.validate_json(content) for content in claim.contents.values()]
        return worded(notices, claim.created, self.clock(), self.reader, room)


def backoff(attempts: int) -> timedelta:
    return BACKOFF[min(attempts, len(BACKOFF)) - 1]


def reader_of(settings: Settings) -> Reader:
    feeds = {name: FeedWords(feed.title, feed.consequence) for name, feed in FEEDS.items()}
    return Reader(settings.language, settings.units, settings.link("/"), feeds)


def worded(notices: Sequence[Notice], made: datetime, now: datetime, reader: Reader, room: int) -> Message:
    zone = zone_named("UTC" if isinstance(notices[0], OutageNotice) else notices[0].time_zone)
    return compose(notices, reader, room, made.astimezone(zone) if now >= made + LATE_AFTER else None)


def _ripe_since(connection: Connection, channels: Sequence[Channel], now: datetime) -> datetime | None:
    """When the oldest waiting notice was made, if it has waited long enough."""
    times = outbox.waiting_between(connection)
    if times is None:
        return None
    oldest, newest = times
    ripe = min(newest + QUIET, oldest + LONGEST_WAIT) if channels else oldest + UNWANTED_AFTER
    return oldest if now >= ripe else None


def _make_messages(connection: Connection, channels: Sequence[Channel], now: datetime) -> None:
    oldest = _ripe_since(connection, channels, now)
    if oldest is None:  # another replica was first
        return
    # Later ones make a later message, so that a backlog keeps its order and each part its own time.
    rows = outbox.waiting(connection, oldest + LONGEST_WAIT + QUIET)
    notices = {row.id: NOTICE_JSON.validate_json(row.content) for row in rows}
    groups: dict[tuple[bool, str | None], list[outbox.Waiting]] = defaultdict(list)
    for row in rows:
        groups[isinstance(notices[row.id], OutageNotice), row.territory].append(row)
    for (is_outage, territory), members in groups.items():
        labels = [channel.label for channel in channels if is_outage or channel.territory == territory]
        if territory and not labels:
            outbox.drop_notices(connection, [row.id for row in members])
            continue
        ordered = in_order({row.id: notices[row.id] for row in members})
        places = {key: place for place, key in enumerate(ordered)}
        outbox.make_message(connection, members, places, labels, now, is_stop=is_a_stop(notices[ordered[0]]))
