"""The parts of a running WeatherWyze. `bootstrap` wires them."""

from dataclasses import dataclass

from weatherwyze.bookings.heartbeat import Heartbeat
from weatherwyze.checking.booking_checks import BookingChecks
from weatherwyze.checking.checker import Checker
from weatherwyze.db.database import Database
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.spans import Clock
from weatherwyze.people.keys import Keys
from weatherwyze.people.sessions import Sessions
from weatherwyze.settings import Settings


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

    async def aclose(self) -> None:
        await self.checker.sources.aclose()
        self.database.close()
