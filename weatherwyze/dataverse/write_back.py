"""Writes verdicts onto a tenant's bookings, for the schedule board's tiles."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

import structlog
from httpx import codes
from sqlalchemy import Connection

from weatherwyze.dataverse import sync_state, tile_writes, tiles
from weatherwyze.dataverse.client import Dataverse, refusal
from weatherwyze.dataverse.errors import DataverseError, cause_of
from weatherwyze.dataverse.tile_heartbeat import TileHeartbeat
from weatherwyze.dataverse.tile_writes import Tile
from weatherwyze.dataverse.tiles import LIVE, DueTile
from weatherwyze.db.database import Database
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.spans import DAY, MINUTE, Clock
from weatherwyze.domain.words import Language
from weatherwyze.text.quantities import Units

# With a pause of 5 s, at most 4,800 updates in five minutes, of the 6,000 requests that Dataverse allows.
BATCH_SIZE = 80
PAUSE_SECONDS = 5

_MOST_COMPARED = 400  # in one step; at midnight every summary changes its words
_REFUSED_WAIT = 2 * MINUTE
_REFUSAL_COUNTS_FOR = _REFUSED_WAIT + MINUTE  # so that one which lasts is a single, unbroken failure

log = structlog.get_logger()


@dataclass
class WriteBack:
    dataverse: Dataverse
    database: Database
    clock: Clock
    policy_in_force: Callable[[Connection], Policy]
    heartbeat: TileHeartbeat | None  # without it, a Go or a Caution is written as an outlook
    language: Language
    units: Units | None
    _refused_at: datetime | None = field(default=None, init=False)
    _policy_seen: tuple[str, datetime] | None = field(default=None, init=False)  # its digest, and since when

    async def write(self) -> None:
        """One batch, chosen afresh each time, so that a new Stop waits behind no backlog."""
        await self.dataverse.ready()
        try:
            if self.heartbeat and self.heartbeat.next_beat is None:
                await self._keep_heartbeat(())
            await self._write()
        except Exception as error:
            await self.database.write(sync_state.record_write_failure, self.clock(), cause_of(error))
            raise
        if self._refused_at is None or self.clock() >= self._refused_at + _REFUSAL_COUNTS_FOR:
            await self.database.write(sync_state.clear_write_failure)

    async def _write(self) -> None:
        news, unchanged = await self.database.read(self._due)
        stuck = {
            tile.due.id
            for tile in news
            if tile.due.written.tile_status in LIVE.values() and tile.due.written.tile_status != tile.status
        }
        try:
            if unchanged:
                await self.database.write(tile_writes.record_unchanged, unchanged)
            if news:
                await self._send(news, stuck)
        except Exception:  # a full disk too: it silences the watch, and the expiry can still be pulled back
            await self._keep_heartbeat(stuck)
            raise
        await self._keep_heartbeat(stuck)

    async def _send(self, news: list[Tile], stuck: set[UUID]) -> None:
        """Takes out of `stuck` each that is written, or that only has to be read again."""
        replies = await self.dataverse.update([tile.update for tile in news])
        written, changed, refused = [], [], []
        for tile, reply in zip(news, replies, strict=False):  # those not tried are still due
            if reply.is_success:
                written.append(tile)
            elif reply.status_code in (codes.PRECONDITION_FAILED, codes.NOT_FOUND):
                changed.append(tile.due.id)
            elif reply.status_code != codes.TOO_MANY_REQUESTS:
                refused.append((tile.due, refusal(reply)))
        stuck.difference_update(changed, (tile.due.id for tile in written))
        now = self.clock()
        if written:
            await self.database.write(tile_writes.record_written, written, now)
        if changed:
            await self.database.write(tiles.record_changed, changed, now)
        if refused:
            await self._postpone(refused, now)

    async def _keep_heartbeat(self, stuck: Collection[UUID]) -> None:
        """Its failure is reported and not raised, since a failed step's pause would hold up the Stops."""
        if not self.heartbeat:
            return
        try:
            await self.heartbeat.keep(stuck)
        except DataverseError as error:
            log.error("tile heartbeat held", cause=str(error))
            self._refused_at = self.clock()
            await self.database.write(sync_state.record_write_failure, self.clock(), f"heartbeat: {error}")

    def _due(self, connection: Connection) -> tuple[list[Tile], list[Tile]]:
        """The tiles to write, and those whose verdicts turn out to have stood still."""
        digest, now, heartbeat = self.policy_in_force(connection).digest, self.clock(), self.heartbeat
        until = heartbeat.until if heartbeat else None
        if self._policy_seen is None or self._policy_seen[0] != digest:
            self._policy_seen = (digest, now)
        news: list[Tile] = []
        unchanged: list[Tile] = []
        for due in tiles.due_tiles(
            connection,
            digest,
            now,
            _MOST_COMPARED,
            heartbeat=heartbeat is not None,
            beats_until=until,
            policy_since=self._policy_seen[1],
        ):
            tile = tile_writes.tile_for(due, now, self.language, self.units)
            (news if tile_writes.is_news(tile) else unchanged).append(tile)
            if len(news) == BATCH_SIZE:
                break
        return news, unchanged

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
