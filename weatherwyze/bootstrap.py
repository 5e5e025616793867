"""The one place that wires the parts together. A checker needs no database, so a one-off check opens none."""

import httpx

from weatherwyze.bookings.heartbeat import Heartbeat
from weatherwyze.checking.booking_checks import BookingChecks
from weatherwyze.checking.checker import Checker
from weatherwyze.db.database import Database
from weatherwyze.domain.spans import Clock, system_clock
from weatherwyze.feeds.connect import Addresses, connect
from weatherwyze.people.keys import Keys
from weatherwyze.policy.load import load_policy
from weatherwyze.service import Service
from weatherwyze.settings import Settings


def open_checker(
    settings: Settings,
    clock: Clock = system_clock,
    transport: httpx.AsyncBaseTransport | None = None,
    *,
    invented: bool = False,
) -> Checker:
    """Close it with `await checker.sources.aclose()`."""
    policy = load_policy(settings.policy)
    sources = connect(
        Addresses(str(settings.nws_url), str(settings.eccc_url), str(settings.geomet_url)),
        clock,
        contact=settings.contact,
        per_second=settings.requests_per_second,
        eccc_per_day=settings.eccc_requests_per_day,
        transport=transport,
    )
    return Checker(policy, sources, clock, invented)


def open_service(settings: Settings, checker: Checker) -> Service:
    database = Database(settings.database_url.get_secret_value())
    keys = Keys(database, settings.api_key.get_secret_value() if settings.api_key else None, checker.clock)
    checks = BookingChecks(checker, database, settings)
    return Service(settings, checker, database, keys, checks, Heartbeat(database, checker.clock))
