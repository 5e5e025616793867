"""The one place that wires the parts together. A checker needs no database, so a one-off check makes none."""

import httpx

from weatherwyze.bookings.descriptions import describe_older_bookings
from weatherwyze.bookings.heartbeat import Heartbeat
from weatherwyze.checking.booking_checks import BookingChecks
from weatherwyze.checking.checker import Checker
from weatherwyze.db.database import Database
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.spans import Clock, system_clock
from weatherwyze.feeds.connect import Connections
from weatherwyze.feeds.registry import Sources
from weatherwyze.people.keys import Keys
from weatherwyze.policy.revisions import configured_policy
from weatherwyze.service import Service
from weatherwyze.settings import Settings


def open_checker(
    settings: Settings,
    clock: Clock = system_clock,
    transport: httpx.AsyncBaseTransport | None = None,
    *,
    invented: bool = False,
    policy: Policy | None = None,
) -> Checker:
    """Close it with `await checker.sources.aclose()`. Given no policy, it finds the configured one."""
    policy, revision = (policy, None) if policy else configured_policy(settings)
    sources = Sources(Connections(settings, clock, transport))
    return Checker(policy, sources, clock, invented, revision=revision)


def open_service(settings: Settings, checker: Checker) -> Service:
    database = Database(settings.database_url.get_secret_value())
    describe_older_bookings(database)
    # Invented weather must never be taken for real by another process on the same database.
    checker.sources.snapshots.database = None if checker.invented else database
    checker.follows_revisions = settings.policy is None
    with database.reading() as connection:
        checker.policy_in_force(connection)
    keys = Keys(database, settings.api_key.get_secret_value() if settings.api_key else None, checker.clock)
    checks = BookingChecks(checker, database, settings)
    return Service(settings, checker, database, keys, checks, Heartbeat(database, checker.clock))
