"""The jobs that keep WeatherWyze and a Dynamics 365 tenant in step."""

from collections.abc import Callable, Coroutine
from typing import Any

from weatherwyze.app.service import Service
from weatherwyze.app.tenant_settings import configured_tenant

Job = Callable[[], Coroutine[Any, Any, None]]


def tenant_jobs(service: Service) -> list[Job]:
    """Each runs until it is cancelled. Run them on one replica at a time."""
    if not service.checker.invented:
        configured_tenant()
    return []
