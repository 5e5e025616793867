"""The work that runs beside the server: the leader watches and syncs, and every replica sends messages."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from weatherwyze.answering.gateways import load_gateways
from weatherwyze.dataverse.jobs import tenant_jobs
from weatherwyze.dataverse.settings import configured_tenant
from weatherwyze.loops import repeat
from weatherwyze.notifying import load_channels, outbox_lag
from weatherwyze.service import Service
from weatherwyze.settings import Settings
from weatherwyze.watching import Watcher
from weatherwyze.watching.leadership import lead_when_elected
from weatherwyze.watching.lookout import Lookout
from weatherwyze.watching.messengers import Messengers

_LAST_SENDS_SECONDS = 15
_POLICY_SECONDS = 0.5  # between looks for a revision that another replica has signed


def check_background_settings() -> None:
    """Raises SettingsError now, for what would otherwise fail once the server is up."""
    load_channels()
    load_gateways(Settings.load())
    configured_tenant()


@asynccontextmanager
async def background_work(service: Service) -> AsyncIterator[None]:
    messengers, jobs = Messengers(service), tenant_jobs(service)
    async with _running(messengers.run()):
        async with (
            # Now, or a replica that does not lead would read every snapshot inside its first check.
            _running(service.checker.sources.catch_up()),
            _running(repeat("policy", service.catch_up_on_policy, _POLICY_SECONDS)),
            _running(Lookout(service, messengers.channels).run()),
            _running(lead_when_elected(service, lambda: [Watcher(service).run, *jobs])),
        ):
            yield
        if messengers.channels:
            await _let_the_outbox_empty(service)


@asynccontextmanager
async def _running(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


async def _let_the_outbox_empty(service: Service) -> None:
    """What is still unsent after this stays in the database, for another replica or the next start."""
    with suppress(TimeoutError, SQLAlchemyError):
        async with asyncio.timeout(_LAST_SENDS_SECONDS):
            while await service.database.read(outbox_lag, service.clock()):  # noqa: ASYNC110
                await asyncio.sleep(0.2)
