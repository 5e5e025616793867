"""Writes verdicts onto a tenant's bookings, for the schedule board's tiles."""

from dataclasses import dataclass

import structlog
from httpx import codes

from weatherwyze.dataverse.batch import Update
from weatherwyze.dataverse.client import Dataverse, refusal
from weatherwyze.dataverse.queries import BOOKINGS, zulu
from weatherwyze.domain.policy import Language
from weatherwyze.domain.spans import MINUTE, Clock
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.store import tiles
from weatherwyze.store.database import Database
from weatherwyze.store.tiles import OUTLOOK, DueTile, Tile
from weatherwyze.wording.quantities import Units
from weatherwyze.wording.tile import outlook_tile, tile, withdrawn_tile

# With a pause of 5 s, at most 4,800 updates in five minutes, of the 6,000 requests that Dataverse allows.
BATCH_SIZE = 80
PAUSE_SECONDS = 5

_REFUSED_WAIT = 2 * MINUTE

log = structlog.get_logger()


@dataclass(frozen=True)
class WriteBack:
    dataverse: Dataverse
    database: Database
    clock: Clock
    policy_digest: str
    live_tiles: int
    language: Language
    units: Units | None

    async def write(self) -> None:
        """One batch, chosen afresh each time, so that a new Stop waits behind no backlog."""
        await self.dataverse.ready()
        due = await self.database.read(
            tiles.due_tiles, self.policy_digest, self.clock(), self.live_tiles, BATCH_SIZE
        )
        if not due:
            return
        planned = [(each, self._tile(each)) for each in due]
        replies = await self.dataverse.update([_update(*plan) for plan in planned])
        written, changed, refused = [], [], {}
        for (each, new), reply in zip(planned, replies, strict=False):  # those not tried are still due
            if reply.is_success:
                written.append((each, new))
            elif reply.status_code in (codes.PRECONDITION_FAILED, codes.NOT_FOUND):
                changed.append(each.id)
            elif reply.status_code != codes.TOO_MANY_REQUESTS:
                refused[each.id] = refusal(reply)
        now = self.clock()
        if written:
            await self.database.write(tiles.record_written, written, now)
        if changed:
            await self.database.write(tiles.record_changed, changed, now)
        if refused:
            await self.database.write(tiles.postpone, list(refused), now + _REFUSED_WAIT)
            booking, error = next(iter(refused.items()))
            if len(refused) == BATCH_SIZE:  # the fault is not in these rows, so the whole job should wait
                raise error
            log.warning("tiles refused", count=len(refused), booking=str(booking), cause=str(error))

    def _tile(self, due: DueTile) -> Tile:
        verdict = due.held.last_verdict()
        if not (due.wanted and verdict):
            return Tile("unknown", withdrawn_tile(self.language), None)
        word = outlook_tile if due.wanted == OUTLOOK else tile
        text = word(verdict, zone_named(verdict.site.time_zone), self.language, self.units)
        return Tile(due.wanted, text, None if due.wanted in (OUTLOOK, "unknown") else verdict.shown_until)


def _update(due: DueTile, new: Tile) -> Update:
    until = zulu(new.valid_until) if new.valid_until else None
    values = {"wwz_status": new.status, "wwz_summary": new.text, "wwz_validuntil": until}
    return Update(f"{BOOKINGS}({due.id})", due.etag, values)
