"""Sends messages from memory, for when the outbox cannot be written."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

import structlog

from weatherwyze.domain.spans import Clock
from weatherwyze.notifying.channels import Channel
from weatherwyze.notifying.delivery import backoff, worded
from weatherwyze.text.messages import Message, Reader
from weatherwyze.text.notices import Notice

Wording = Callable[[int], Message]  # given a channel's room

_MOST_WAITING = 1000  # past this, a dead channel loses its oldest

log = structlog.get_logger(__name__)


class DirectLine:
    """One channel's messages, in order. They are lost with the process."""

    def __init__(self, channel: Channel, clock: Clock) -> None:
        self._channel, self._clock, self.territory = channel, clock, channel.territory
        self._waiting: deque[Wording] = deque(maxlen=_MOST_WAITING)
        self._failures = 0
        self._retry_at: datetime | None = None

    def add(self, wording: Wording) -> None:
        self._waiting.append(wording)

    def add_list(self, notices: Sequence[Notice], made: datetime, reader: Reader) -> None:
        """In as many parts as it takes to name every crew that is out."""
        while notices:
            part = worded(notices, made, made, reader, self._channel.room)
            self.add(partial(self._worded, notices[: part.named] if part.goes_on else notices, made, reader))
            notices = notices[part.named :] if part.goes_on else []

    def _worded(self, notices: Sequence[Notice], made: datetime, reader: Reader, room: int) -> Message:
        return worded(notices, made, self._clock(), reader, room)

    async def send_due(self) -> None:
        while self._waiting and not (self._retry_at and self._clock() < self._retry_at):
            wording = self._waiting[0]
            if await self._channel.send(await asyncio.to_thread(wording, self._channel.room)):
                self._failures, self._retry_at = 0, None
                if self._waiting[0] is wording:
                    self._waiting.popleft()
            else:
                self._failures += 1
                self._retry_at = self._clock() + backoff(self._failures)
                log.warning("message_not_delivered", channel=self._channel.label, attempts=self._failures)
