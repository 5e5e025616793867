"""Reads a tenant's bookings into the store."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from http import HTTPStatus
from uuid import UUID

from sqlalchemy import Connection

from weatherwyze.dataverse import prompts, sync_state, synced
from weatherwyze.dataverse.client import Dataverse, Json
from weatherwyze.dataverse.errors import DataverseError, cause_of
from weatherwyze.dataverse.queries import BOOKINGS, IDS_PER_QUERY, bookings_in, bookings_with
from weatherwyze.dataverse.rows import readings
from weatherwyze.dataverse.synced import Reading
from weatherwyze.db.batches import batches
from weatherwyze.db.database import Database
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.question import HORIZON, UNREPORTED_OVERRUN
from weatherwyze.domain.spans import HOUR, Clock, Span


def rolling_week(now: datetime) -> Span:
    """With an hour to spare, so that a booking is here by the time that it can be forecast.

    It reaches back for as long as a job may overrun, so that a crew that has finished is not paged.
    """
    now = now.replace(microsecond=0)  # as the query states it
    return Span(now - UNREPORTED_OVERRUN, now + HORIZON + HOUR)


async def who_am_i(dataverse: Dataverse) -> UUID:
    try:
        return UUID(str((await dataverse.get("WhoAmI")).get("UserId")))
    except ValueError:
        raise DataverseError("the reply to WhoAmI is not from the Dataverse Web API") from None


async def require_privilege(dataverse: Dataverse, right: str, table: str = "BookableResourceBooking") -> None:
    """On every row. With a narrower one, Dataverse leaves rows out and reports no error."""
    name = f"prv{right}{table}"
    function = f"Microsoft.Dynamics.CRM.RetrieveUserPrivilegeByPrivilegeName(PrivilegeName='{name}')"
    reply = await dataverse.get(f"systemusers({await who_am_i(dataverse)})/{function}")
    if not any(privilege.get("Depth") == "Global" for privilege in reply.get("RolePrivileges", ())):
        raise DataverseError(f"the user does not hold {name} for the whole organization")


def unreadable_remark(unreadable: list[Reading]) -> str:
    first = unreadable[0]
    return f"bookings that cannot be read: {len(unreadable)}, such as {first.id} ({first.problem})"


@dataclass
class Sync:
    dataverse: Dataverse
    database: Database
    clock: Clock
    policy_in_force: Callable[[Connection], Policy]
    tiles: bool  # the tile's columns exist, and are read too
    _user: UUID | None = field(default=None, init=False)
    _assets: bool = field(default=True, init=False)  # the tenant lets them be read

    async def poll(self) -> None:
        """Reads the rolling week. Whatever was read before a failure is kept, and nothing else changes."""
        began = self.clock()
        try:
            unreadable = await self._poll(began)
        except Exception as error:
            await self.database.write(sync_state.record_failure, self.clock(), cause_of(error))
            raise
        remark = unreadable_remark(unreadable) if unreadable else None
        await self.database.write(sync_state.record_success, began, remark)

    async def refetch(self) -> None:
        """Reads the bookings that are prompted, each once however many prompts it had."""
        wanted = await self.database.read(prompts.prompted, self.clock())
        for first in range(0, len(wanted), IDS_PER_QUERY):
            ids, began = wanted[first : first + IDS_PER_QUERY], self.clock()
            found: set[UUID] = set()
            async for rows in self._pages(partial(bookings_with, ids)):
                found.update(reading.id for reading in await self._keep(rows, began))
            if missing := [Reading(key) for key in ids if key not in found]:
                await require_privilege(self.dataverse, "Read")  # or they may be hidden, and not deleted
                await self._store(missing, began)

    async def _poll(self, began: datetime) -> list[Reading]:
        if self._user is None:
            user = await who_am_i(self.dataverse)
            await self.database.write(sync_state.record_user, user)
            if not self.tiles:
                await self.database.write(sync_state.clear_write_failure)
            self._user = user
        window, unreadable = rolling_week(began), []
        self._assets = True
        async for rows in self._pages(partial(bookings_in, window)):
            unreadable += [reading for reading in await self._keep(rows, began) if reading.problem]
        # A booking that was not listed may be deleted, or only moved. The tenant is asked which.
        await self.database.write(prompts.prompt_unlisted, window, began)
        await self.refetch()
        await self.database.write(synced.forget_leftovers, began)
        return unreadable

    async def _pages(self, query: Callable[..., dict[str, str]]) -> AsyncIterator[list[Json]]:
        """A tenant that refuses the work orders' assets is asked again without them, until the next poll."""
        if self._assets:
            try:
                async for rows in self.dataverse.pages(BOOKINGS, query(tiles=self.tiles, assets=True)):
                    yield rows
                return
            except DataverseError as error:
                if error.status not in (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN):
                    raise
                self._assets = False
        async for rows in self.dataverse.pages(BOOKINGS, query(tiles=self.tiles, assets=False)):
            yield rows

    async def _keep(self, rows: list[Json], began: datetime) -> list[Reading]:
        found = await asyncio.to_thread(readings, rows, began)
        await self._store(found, began)
        return found

    async def _store(self, found: list[Reading], began: datetime) -> None:
        def keep(connection: Connection, batch: Sequence[Reading]) -> None:
            # It says which names have limits, so it must be the latest.
            policy = self.policy_in_force(connection)
            synced.keep_readings(connection, batch, policy, rolling_week(began), began, self.clock())

        for batch in batches(found):
            await self.database.write(keep, batch)
