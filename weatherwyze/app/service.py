"""The parts of a running WeatherWyze, wired once."""

from dataclasses import dataclass

from weatherwyze.app.booking_checks import BookingChecks
from weatherwyze.app.check import Checker
from weatherwyze.app.keys import Keys
from weatherwyze.app.settings import Settings
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.spans import Clock
from weatherwyze.store.database import Database


@dataclass(frozen=True)
class Service:
    settings: Settings
    checker: Checker
    database: Database
    keys: Keys
    bookings: BookingChecks

    @property
    def clock(self) -> Clock:
        return self.checker.clock

    @property
    def policy(self) -> Policy:
        return self.checker.policy

    async def aclose(self) -> None:
        await self.checker.sources.aclose()
        self.database.close()


def open_service(settings: Settings, checker: Checker) -> Service:
    database = Database(settings.database_url.get_secret_value())
    keys = Keys(database, settings.api_key.get_secret_value() if settings.api_key else None, checker.clock)
    return Service(settings, checker, database, keys, BookingChecks(checker, database, settings))
