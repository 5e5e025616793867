"""Runs jobs on one replica at a time: the one that holds the lease."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID, uuid4

import structlog
from sqlalchemy.exc import SQLAlchemyError

from weatherwyze.service import Service
from weatherwyze.watching.lease import LEASE, release_lease, take_lease
from weatherwyze.watching.shielded import each_tick

Job = Callable[[], Coroutine[Any, Any, None]]

RENEW_SECONDS = 3.0
# A leader that cannot renew stops this long after it last asked, which is before its lease runs out.
TERM_SECONDS = LEASE.total_seconds() - 1
_RELEASE_SECONDS = 5

log = structlog.get_logger()


async def lead_when_elected(service: Service, jobs: Callable[[], Sequence[Job]]) -> None:
    """Until it is cancelled. Each term has jobs of its own, and a job that fails is started again."""
    holder = uuid4()
    try:
        await each_tick("lease", lambda: _serve_a_term(service, holder, jobs))
    finally:
        with suppress(SQLAlchemyError, TimeoutError):  # the lease then runs out by itself
            async with asyncio.timeout(_RELEASE_SECONDS):
                await service.database.write(release_lease, holder)


async def _serve_a_term(service: Service, holder: UUID, jobs: Callable[[], Sequence[Job]]) -> None:
    now = asyncio.get_running_loop().time

    async def renewed() -> bool:
        # The clock is read inside the transaction, which may have waited for its turn.
        return await service.database.write(
            lambda connection: take_lease(connection, holder, service.clock())
        )

    asked = now()
    if not await renewed():
        return
    log.info("lease_taken")
    tasks = [asyncio.create_task(each_tick("leader's job", job)) for job in jobs()]
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(asked + TERM_SECONDS) as term:
                while True:
                    await asyncio.sleep(RENEW_SECONDS)
                    asked = now()
                    if not await renewed():
                        break
                    term.reschedule(asked + TERM_SECONDS)
        log.warning("lease_lost")
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
