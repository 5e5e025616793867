"""The real service and adapters, on invented weather."""

from pathlib import Path

from pydantic import HttpUrl, SecretStr

from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.bootstrap import open_checker, open_service
from weatherwyze.demo.bookings import demo_bookings, demo_crews
from weatherwyze.demo.scenario import demo_world
from weatherwyze.demo.services import InventedServices
from weatherwyze.domain.spans import Clock, system_clock
from weatherwyze.people.crews import put_crews
from weatherwyze.service import Service
from weatherwyze.settings import Settings
from weatherwyze.watching import Watcher

_UNPACED = 100_000
_ESCALATE_AFTER = 90  # seconds, so that a visitor sees it happen


def open_demo(folder: Path, clock: Clock = system_clock) -> Service:
    """It reads no setting, so it cannot reach a real database, source, tenant or person."""
    database_url = SecretStr(f"sqlite:///{folder / 'demo.db'}")
    settings = Settings.model_construct(
        database_url=database_url,
        requests_per_second=_UNPACED,
        sms_url=SecretStr("invented"),
        public_url=HttpUrl("http://127.0.0.1:8000"),  # only for its length, in an SMS
        escalate_after=_ESCALATE_AFTER,
    )
    transport = InventedServices(demo_world(clock)).transport
    return open_service(settings, open_checker(settings, clock, transport, invented=True))


async def fill_board(service: Service) -> None:
    """Books the invented jobs and checks them, so that the board is full when it is first seen."""
    now = service.clock()
    await service.database.write(put_crews, list(demo_crews()))
    booked = list(demo_bookings(now))
    await service.database.write(put_work_orders, [order for _, order in booked], now)
    await service.database.write(put_bookings, [booking for booking, _ in booked], now)
    await service.bookings.current([booking.id for booking, _ in booked])
    await Watcher(service).cycle()  # it records how fresh each source is
