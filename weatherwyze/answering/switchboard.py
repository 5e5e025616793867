"""One replica's share of the calls: it attends to them, and sends their messages."""

import asyncio
from collections.abc import Sequence
from functools import partial

from sqlalchemy.exc import OperationalError

from weatherwyze.answering.escalation import attend_to_calls
from weatherwyze.answering.gateways import Gateway
from weatherwyze.answering.sender import Sender
from weatherwyze.db.database import Database
from weatherwyze.domain.spans import Clock
from weatherwyze.loops import repeat
from weatherwyze.settings import Settings

_ATTEND_SECONDS, _SEND_SECONDS = 1.0, 0.5


class Switchboard:
    def __init__(
        self, database: Database, clock: Clock, settings: Settings, gateways: Sequence[Gateway]
    ) -> None:
        self._attend = partial(attend_to_calls, database, clock, settings)
        self._senders = [Sender(database, clock, settings, gateway) for gateway in gateways]

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(repeat("calls", self._attend, _ATTEND_SECONDS, expected=(OperationalError,)))
            for sender in self._senders:
                tasks.create_task(
                    repeat("crew messages", sender.drain, _SEND_SECONDS, expected=(OperationalError,))
                )

    async def tick(self) -> None:
        """The same steps, once and in turn."""
        await self._attend()
        await asyncio.gather(*(sender.drain() for sender in self._senders))
