"""The real service and adapters, on invented weather."""

from pathlib import Path

from pydantic import SecretStr

from weatherwyze.app.service import Service, open_service
from weatherwyze.app.settings import Settings
from weatherwyze.app.wiring import open_checker
from weatherwyze.demo.scenario import demo_world
from weatherwyze.demo.services import InventedServices
from weatherwyze.domain.spans import Clock, system_clock

_UNPACED = 100_000


def open_demo(folder: Path, clock: Clock = system_clock) -> Service:
    """It reads no setting, so it cannot reach a real database, source, tenant or person."""
    database_url = SecretStr(f"sqlite:///{folder / 'demo.db'}")
    settings = Settings.model_construct(database_url=database_url, requests_per_second=_UNPACED)
    transport = InventedServices(demo_world(clock)).transport
    return open_service(settings, open_checker(settings, clock, transport, invented=True))
