"""Wires a checker from settings. It needs no database, so a one-off check opens none."""

import httpx

from weatherwyze.app.check import Checker
from weatherwyze.app.settings import Settings
from weatherwyze.domain.spans import Clock, system_clock
from weatherwyze.policy.load import load_policy
from weatherwyze.sources.connect import Addresses, connect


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
