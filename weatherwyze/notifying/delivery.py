"""Gathers notices into messages, and sends each channel its messages in order."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Protocol

import structlog
from sqlalchemy import Connection

from weatherwyze.db.database import Database
from weatherwyze.domain.spans import HOUR, MINUTE, Clock
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.notifying import outbox
from weatherwyze.notifying.channels import TIMEOUT_SECONDS, Channel, load_channels
from weatherwyze.settings import Settings
from weatherwyze.text.messages import NOTICE_JSON, BookingNotice, Message, OutageNotice, compose, in_order

SECOND = timedelta(seconds=1)
POLL_SECONDS = 1.0
# A message leaves once no notice has come for QUIET, or its first has waited for LONGEST_WAIT.
QUIET, LONGEST_WAIT = 6 * SECOND, 12 * SECOND
LATE_AFTER = 2 * MINUTE
LEASE = 2 * TIMEOUT_SECONDS * SECOND
BACKOFF = (5 * SECOND, 10 * SECOND, 20 * SECOND, 40 * SECOND, MINUTE)
# A replica that has no channels leaves the notices this long, for one that has.
UNWANTED_AFTER = MINUTE
REMOVED_AFTER = HOUR

log = structlog.get_logger(__name__)


class Sender(Protocol):
    """What delivery needs of the service."""

    @property
    def database(self) -> Database: ...
    @property
    def clock(self) -> Clock: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def invented(self) -> bool: ...


async def deliver_forever(sender: Sender) -> None:
    """For every replica. When it is cancelled, a send in flight stays unmarked and is made again."""
    if sender.invented:
        return
    channels = load_channels()
    if not channels:
        log.warning("nobody_is_notified", hint="set WEATHERWYZE_NOTIFY_URLS")
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(_repeat(partial(_gather, sender, channels)))
        for channel in channels:
            tasks.create_task(_repeat(partial(_drain, sender, channel)))


async def deliver_once(sender: Sender, channels: Sequence[Channel]) -> None:
    """Does all that is due now."""
    await _gather(sender, channels)
    await asyncio.gather(*(_drain(sender, channel) for channel in channels))


async def _repeat(step: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await step()
        except Exception:
            log.exception("delivery_step_failed")
        await asyncio.sleep(POLL_SECONDS)


async def _gather(sender: Sender, channels: Sequence[Channel]) -> None:
    database, labels, now = sender.database, [channel.label for channel in channels], sender.clock()
    while await database.read(_ripe_since, labels, now):
        await database.write(_make_messages, labels, now)
    if removed := await database.read(outbox.unattended_channels, now - REMOVED_AFTER) - set(labels):
        await database.write(outbox.give_up, removed)
        log.warning("messages_dropped_for_removed_channels", channels=sorted(removed))


def _ripe_since(connection: Connection, labels: Sequence[str], now: datetime) -> datetime | None:
    """When the oldest waiting notice was made, if it has waited long enough."""
    times = outbox.waiting_between(connection)
    if times is None:
        return None
    oldest, newest = times
    ripe = min(newest + QUIET, oldest + LONGEST_WAIT) if labels else oldest + UNWANTED_AFTER
    return oldest if now >= ripe else None


def _make_messages(connection: Connection, labels: Sequence[str], now: datetime) -> None:
    oldest = _ripe_since(connection, labels, now)
    if oldest is None:  # another replica was first
        return
    # Later ones make a later message, so that a backlog keeps its order and each part its own time.
    rows = outbox.waiting(connection, oldest + LONGEST_WAIT + QUIET)
    notices = {row.id: NOTICE_JSON.validate_json(row.content) for row in rows}
    kinds = [[row for row in rows if isinstance(notices[row.id], k)] for k in (BookingNotice, OutageNotice)]
    for members in filter(None, kinds):
        ordered = in_order({row.id: notices[row.id] for row in members})
        outbox.make_message(connection, members, {key: n for n, key in enumerate(ordered)}, labels, now)


async def _drain(sender: Sender, channel: Channel) -> None:
    database, clock = sender.database, sender.clock
    while await database.read(outbox.is_due, channel.label, clock()):
        claim = await database.write(outbox.claim, channel.label, clock(), clock() + LEASE)
        if claim is None:
            return
        message = await asyncio.to_thread(_message, sender, claim, channel.room)
        if not await channel.send(message):
            backoff = BACKOFF[min(claim.attempts, len(BACKOFF)) - 1]
            await database.write(outbox.retry_at, claim, clock() + backoff)
            log.warning("message_not_delivered", channel=channel.label, attempts=claim.attempts)
            return
        await database.write(outbox.mark_delivered, claim, message.named, clock())
        log.info("message_delivered", channel=channel.label, notices=len(claim.contents))


def _message(sender: Sender, claim: outbox.Claim, room: int) -> Message:
    notices = [NOTICE_JSON.validate_json(content) for content in claim.contents]
    zone = zone_named(notices[0].time_zone if isinstance(notices[0], BookingNotice) else "UTC")
    true_at = claim.created.astimezone(zone) if sender.clock() >= claim.created + LATE_AFTER else None
    return compose(notices, sender.settings.language, room, true_at)
