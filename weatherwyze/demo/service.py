"""The real service and adapters, on invented weather."""

from pathlib import Path

from pydantic import SecretStr

from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.bootstrap import open_checker, open_service
from weatherwyze.demo.bookings import demo_bookings
from weatherwyze.demo.scenario import demo_world
from weatherwyze.demo.services import InventedServices
from weatherwyze.domain.spans import Clock, system_clock
from weatherwyze.service import Service
from weatherwyze.settings import Settings
from weatherwyze.watching import Watcher

_UNPACED = 100_000


def open_demo(folder: Path, clock: Clock = system_clock) -> Service:
    """It reads no setting, so it cannot reach a real database, source, tenant or person."""
    database_url = SecretStr(f"sqlite:///{folder / 'demo.db'}")
    settings = Settings.model_construct(database_url=database_url, requests_per_second=_UNPACED)
    transport = InventedServices(demo_world(clock)).transport
    return open_service(settings, open_checker(settings, clock, transport, invented=True))


async def fill_board(service: Service) -> None:
    """Books the invented jobs and checks them, so that the board is full when it is first seen."""
    now = service.clock()
    booked = list(demo_bookings(now))
    await service.database.write(put_work_orders, [order for _, order in booked], now)
    await service.database.write(put_bookings, [booking for booking, _ in booked], now)
    await service.bookings.current([booking.id for booking, _ in booked])
    await Watcher(service).cycle()  # it records how fresh each source is
