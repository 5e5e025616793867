"""The parts of a running WeatherWyze. `bootstrap` wires them."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy.exc import OperationalError

from weatherwyze.bookings.heartbeat import Heartbeat
from weatherwyze.checking.booking_checks import BookingChecks
from weatherwyze.checking.checker import Checker
from weatherwyze.db.database import Database
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.spans import Clock
from weatherwyze.people.keys import Keys
from weatherwyze.people.sessions import Sessions
from weatherwyze.settings import Settings

_PATIENCE_SECONDS = 1.0


@dataclass(frozen=True)
class Service:
    settings: Settings
    checker: Checker
    database: Database
    keys: Keys
    bookings: BookingChecks
    heartbeat: Heartbeat

    @property
    def clock(self) -> Clock:
        return self.checker.clock

    @property
    def policy(self) -> Policy:
        return self.checker.policy

    @property
    def invented(self) -> bool:
        return self.checker.invented

    @property
    def sessions(self) -> Sessions:
        return Sessions(self.database, self.keys, self.clock)

    async def catch_up_on_policy(self) -> None:
        """Call it before showing stored verdicts. While the database is down, the last policy read stands."""
        if self.checker.follows_revisions:
            with suppress(OperationalError, TimeoutError):
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    await self.database.read(self.checker.policy_in_force)

    async def aclose(self) -> None:
        await self.checker.sources.aclose()
        self.database.close()
