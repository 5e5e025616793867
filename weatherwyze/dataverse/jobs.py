"""The jobs that keep WeatherWyze and a Dynamics 365 tenant in step."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import aclosing
from functools import partial
from typing import Any

from weatherwyze.dataverse import write_back
from weatherwyze.dataverse.client import Dataverse
from weatherwyze.dataverse.crew_sync import sync_crews
from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.dataverse.settings import Tenant, configured_tenant
from weatherwyze.dataverse.sync import Sync
from weatherwyze.dataverse.tile_heartbeat import TileHeartbeat
from weatherwyze.dataverse.write_back import WriteBack
from weatherwyze.loops import repeat
from weatherwyze.service import Service

Job = Callable[[], Coroutine[Any, Any, None]]

# Seconds from the end of one step to the start of the next.
POLL_PAUSE = 60
REFETCH_PAUSE = 2
CREWS_PAUSE = 900
FAILURE_PAUSE = 30


def tenant_jobs(service: Service) -> list[Job]:
    """Each runs until it is cancelled. Run them on one replica at a time."""
    tenant = None if service.checker.invented else configured_tenant()
    return [partial(keep_in_step, service, tenant)] if tenant else []


def sync_for(service: Service, tenant: Tenant, dataverse: Dataverse) -> Sync:
    return Sync(
        dataverse, service.database, service.clock, service.checker.policy_in_force, tiles=tenant.write_back
    )


def write_back_for(service: Service, tenant: Tenant, dataverse: Dataverse) -> WriteBack:
    parts = (dataverse, service.database, service.clock, service.checker.policy_in_force)
    heartbeat = TileHeartbeat(*parts, service.settings.language) if tenant.heartbeat else None
    return WriteBack(*parts, heartbeat, service.settings.language, service.settings.units)


async def keep_in_step(service: Service, tenant: Tenant) -> None:
    """The loops run side by side, so that a long poll delays no Stop, and share one token and one 429."""
    loop = partial(repeat, pause_after_failure=FAILURE_PAUSE, expected=(DataverseError,))
    async with (
        aclosing(Dataverse(tenant.credentials, service.clock)) as dataverse,
        asyncio.TaskGroup() as loops,
    ):
        sync = sync_for(service, tenant, dataverse)
        loops.create_task(loop("dataverse poll", sync.poll, POLL_PAUSE))
        loops.create_task(loop("dataverse refetch", sync.refetch, REFETCH_PAUSE))
        crews = partial(sync_crews, dataverse, service.database, service.clock)
        loops.create_task(loop("dataverse crews", crews, CREWS_PAUSE))
        if tenant.write_back:
            write = write_back_for(service, tenant, dataverse).write
            loops.create_task(loop("dataverse write-back", write, write_back.PAUSE_SECONDS))
