"""Writes verdicts onto a tenant's bookings, for the schedule board's tiles."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from uuid import UUID

import structlog
from httpx import codes
from sqlalchemy import Connection

from weatherwyze.dataverse import sync_state, tiles
from weatherwyze.dataverse.batch import Update
from weatherwyze.dataverse.client import Dataverse, refusal
from weatherwyze.dataverse.errors import DataverseError, cause_of
from weatherwyze.dataverse.queries import BOOKINGS, zulu
from weatherwyze.dataverse.tiles import OUTLOOKS, DueTile, Tile
from weatherwyze.db.database import Database
from weatherwyze.domain.policy import Language, Policy
from weatherwyze.domain.spans import DAY, MINUTE, Clock
from weatherwyze.domain.standing import shown_until
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text.quantities import Units
from weatherwyze.text.tile import outlook_tile, tile, withdrawn_tile

# With a pause of 5 s, at most 4,800 updates in five minutes, of the 6,000 requests that Dataverse allows.
BATCH_SIZE = 80
PAUSE_SECONDS = 5

_REFUSED_WAIT = 2 * MINUTE
_REFUSAL_COUNTS_FOR = _REFUSED_WAIT + MINUTE  # so that one which lasts is a single, unbroken failure

log = structlog.get_logger()


@dataclass
class WriteBack:
    dataverse: Dataverse
    database: Database
    clock: Clock
    policy_in_force: Callable[[Connection], Policy]
    live_tiles: int
    language: Language
    units: Units | None
    _after: UUID | None = field(default=None, init=False)
    _refused_at: datetime | None = field(default=None, init=False)

    async def write(self) -> None:
        """One batch, chosen afresh each time, so that a new Stop waits behind no backlog."""
        await self.dataverse.ready()
        try:
            await self._write()
        except Exception as error:
            await self.database.write(sync_state.record_write_failure, self.clock(), cause_of(error))
            raise
        if self._refused_at is None or self.clock() >= self._refused_at + _REFUSAL_COUNTS_FOR:
            await self.database.write(sync_state.clear_write_failure)

    async def _write(self) -> None:
        due, self._after = await self.database.read(self._due)
        if not due:
            return
        planned = [(each, self._tile(each)) for each in due]
        replies = await self.dataverse.update([_update(*plan) for plan in planned])
        written, changed, refused = [], [], []
        for (each, new), reply in zip(planned, replies, strict=False):  # those not tried are still due
            if reply.is_success:
                written.append((each, new))
            elif reply.status_code in (codes.PRECONDITION_FAILED, codes.NOT_FOUND):
                changed.append(each.id)
            elif reply.status_code != codes.TOO_MANY_REQUESTS:
                refused.append((each, refusal(reply)))
        now = self.clock()
        if written:
            await self.database.write(tiles.record_written, written, now)
        if changed:
            await self.database.write(tiles.record_changed, changed, now)
        if refused:
            await self._postpone(refused, now)

    def _due(self, connection: Connection) -> tiles.Due:
        digest = self.policy_in_force(connection).digest
        return tiles.due_tiles(connection, digest, self.clock(), self.live_tiles, BATCH_SIZE, self._after)

    async def _postpone(self, refused: list[tuple[DueTile, DataverseError]], now: datetime) -> None:
        """Some tenants lock closed bookings. That is no outage, and retrying would use up their requests."""
        log.warning(
            "tiles refused", count=len(refused), booking=str(refused[0][0].id), cause=str(refused[0][1])
        )
        still_open = {each.id: error for each, error in refused if each.is_open}
        closed = [each.id for each, _ in refused if not each.is_open]
        await self.database.write(tiles.postpone, closed, now + DAY)
        if still_open:
            await self.database.write(tiles.postpone, list(still_open), now + _REFUSED_WAIT)
            self._refused_at, error = now, next(iter(still_open.values()))
            if len(still_open) == BATCH_SIZE:  # the fault is not in these rows, so the whole job should wait
                raise error
            await self.database.write(sync_state.record_write_failure, now, str(error))

    def _tile(self, due: DueTile) -> Tile:
        verdict = due.stored_verdict.last_verdict()
        if not (due.wanted and verdict):
            return Tile("unknown", withdrawn_tile(self.language), None)
        zone = zone_named(verdict.site.time_zone)
        if due.wanted in OUTLOOKS.values():
            return Tile(due.wanted, outlook_tile(verdict, zone, self.language, self.units), None)
        rulings, until = verdict.rulings.at(self.clock()), shown_until(verdict)
        text = tile(replace(verdict, rulings=rulings), zone, self.language, self.units)
        ruled_until = min(rulings.ends, default=until if rulings.stops else None)
        return Tile(due.wanted, text, None if due.wanted == "unknown" else until, ruled_until)


def _update(due: DueTile, new: Tile) -> Update:
    until = zulu(new.valid_until) if new.valid_until else None
    values = {"wwz_status": new.status, "wwz_summary": new.text, "wwz_validuntil": until}
    return Update(f"{BOOKINGS}({due.id})", due.etag, values)
