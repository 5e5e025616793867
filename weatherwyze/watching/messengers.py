"""All that sends a running service's messages. Every replica runs them."""

import asyncio

import structlog

from weatherwyze.answering.gateways import load_gateways
from weatherwyze.answering.switchboard import Switchboard
from weatherwyze.notifying import Courier, load_channels
from weatherwyze.notifying.delivery import reader_of
from weatherwyze.service import Service

log = structlog.get_logger()


class Messengers:
    def __init__(self, service: Service) -> None:
        database, clock, settings = service.database, service.clock, service.settings
        self.channels = [] if service.invented else load_channels()
        gateways = load_gateways(settings, invented=service.invented)
        if not (self.channels or service.invented):
            log.warning("nobody_is_notified", hint="set WEATHERWYZE_NOTIFY_URLS")
        if gateways and not settings.public_url:
            log.warning("crews_get_no_link", hint="set WEATHERWYZE_PUBLIC_URL")
        self._courier = Courier(database, clock, reader_of(settings), self.channels)
        self._switchboard = Switchboard(database, clock, settings, gateways)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._courier.run())
            tasks.create_task(self._switchboard.run())
