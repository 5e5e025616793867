"""The one expiry of every live tile. It is kept on the booking statuses, so no booking is renewed.

It never passes the first real expiry among those tiles, and stands still while one of them is wrong.
If that one is not put right at once, the expiry is pulled back to the present.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from uuid import UUID

from pydantic import AwareDatetime, Field, TypeAdapter, ValidationError
from sqlalchemy import Connection

from weatherwyze.dataverse import live_tiles
from weatherwyze.dataverse.batch import Update
from weatherwyze.dataverse.client import Dataverse, refusal
from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.dataverse.live_tiles import Survey
from weatherwyze.dataverse.prompts import prompt
from weatherwyze.dataverse.queries import BOOKING_KEY, BOOKINGS, zulu
from weatherwyze.dataverse.rows import BookingStatus
from weatherwyze.dataverse.sync import require_privilege
from weatherwyze.dataverse.tiles import LIVE
from weatherwyze.db.database import Database
from weatherwyze.domain.booking import CLOSED
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.spans import MINUTE, Clock
from weatherwyze.domain.words import Language
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text.tile import expiry_line

# Shorter than a fresh Go's life, so that a new one can be written under it at once.
_LIFE = 7 * MINUTE
_RENEW_BEFORE = 3 * MINUTE
_GRACE = timedelta(seconds=15)  # for a tile to be withdrawn in the ordinary way
_SOONEST_AGAIN = timedelta(seconds=15)
_STATUSES = "bookingstatuses"
_COLUMNS = "status,msdyn_fieldservicestatus,wwz_liveuntil,wwz_expiry"


class _Status(BookingStatus):
    bookingstatusid: UUID
    etag: str = Field(alias="@odata.etag", pattern=r"^[ -~]+$")
    wwz_liveuntil: AwareDatetime | None = None
    wwz_expiry: str | None = None


_STATUS_ROWS = TypeAdapter(list[_Status])


@dataclass
class TileHeartbeat:
    dataverse: Dataverse
    database: Database
    clock: Clock
    policy_in_force: Callable[[Connection], Policy]
    language: Language
    # The latest expiry that the tenant may be showing. None until one has been written or read.
    until: datetime | None = field(default=None, init=False)
    next_beat: datetime | None = field(default=None, init=False)
    _zones: frozenset[str | None] = field(default=frozenset(), init=False)
    _doubted_since: dict[UUID, datetime] = field(default_factory=dict, init=False)
    _strangers: frozenset[UUID] = field(default=frozenset(), init=False)  # live there, and not known here
    _harmless: frozenset[UUID] = field(default=frozenset(), init=False)  # doubted, but under no heartbeat

    async def keep(self, stuck: Collection[UUID] = ()) -> None:
        """Call it after each batch, with the live tiles that the batch failed to replace."""
        now, found = self.clock(), await self.database.read(self._survey)
        self._doubted_since = {
            key: self._doubted_since.get(key, now) for key in found.doubted | self._strangers
        }
        lingering = {key for key, since in self._doubted_since.items() if since + _GRACE <= now}
        is_too_late = self.until is not None and (
            (found.earliest is not None and found.earliest < self.until)
            or (now < self.until and not lingering <= self._harmless)
        )
        lacks_a_zone = self.until is not None and not found.zones <= self._zones
        if stuck or is_too_late or lacks_a_zone or self.next_beat is None or now >= self.next_beat:
            doubted = await self._beat(lingering.union(stuck))
            if blocking := doubted.intersection(stuck):
                raise DataverseError(
                    f"the Go on booking {min(blocking)} cannot be withdrawn, so every Go reads as expired"
                )

    def _survey(self, connection: Connection) -> Survey:
        return live_tiles.survey(connection, self.policy_in_force(connection).digest, self.clock())

    async def _beat(self, overdue: set[UUID]) -> frozenset[UUID]:
        self.next_beat = self.clock() + _SOONEST_AGAIN
        statuses = await self._open_statuses()
        # The tenant is asked, since a copied booking, or a write whose reply was lost, is not in our notes.
        try:
            listed = await self._live_under(statuses)
        except DataverseError:
            # What keeps a Stop off a booking may hide the bookings too, and must not keep its Go up.
            now, found = self.clock(), await self.database.read(self._survey)
            ceiling, self._zones = now if overdue - self._harmless else found.earliest, found.zones
            if statuses:
                await self._write(statuses, now, ceiling, may_advance=False)
            raise
        self._strangers = listed - await self.database.read(live_tiles.known_as_live)
        now, found = self.clock(), await self.database.read(self._survey)
        self._harmless, self._zones = found.doubted - listed, found.zones
        doubted = (found.doubted & listed) | self._strangers
        # Holding back one status alone would spare the others, but a booking can move to any of them.
        ceiling = now if doubted & overdue else found.earliest
        await self._write(statuses, now, ceiling, may_advance=not doubted)
        if doubted:
            await self.database.write(prompt, list(self._strangers), now, void=False)
            await self.database.write(live_tiles.hasten, doubted, now + 2 * MINUTE)
        return doubted

    async def _open_statuses(self) -> list[_Status]:
        """A closed status gets no heartbeat, so a closed booking that a tenant has locked holds none back."""
        try:
            statuses = _STATUS_ROWS.validate_python(await self.dataverse.rows(_STATUSES, _COLUMNS))
        except ValidationError:
            raise DataverseError("a booking status is not from the Dataverse Web API") from None
        return [each for each in statuses if each.progress not in CLOSED]

    async def _live_under(self, statuses: list[_Status]) -> frozenset[UUID]:
        if not statuses:
            raise DataverseError("the application user can read no open booking status")
        await require_privilege(self.dataverse, "Read")  # or a wrong tile may be hidden
        live = " or ".join(f"wwz_status eq '{name}'" for name in LIVE.values())
        under = " or ".join(f"_bookingstatus_value eq {each.bookingstatusid}" for each in statuses)
        rows = await self.dataverse.rows(BOOKINGS, BOOKING_KEY, f"({live}) and ({under})", BOOKING_KEY)
        return frozenset(UUID(row[BOOKING_KEY]) for row in rows)

    async def _write(
        self, statuses: list[_Status], now: datetime, ceiling: datetime | None, *, may_advance: bool
    ) -> None:
        target = min(now + _LIFE, ceiling or now + _LIFE).replace(second=0, microsecond=0)
        zones, updates, before, after = [zone_named(name) for name in self._zones], [], [], []
        for each in statuses:
            until = shown = each.wwz_liveuntil
            is_too_late = shown is not None and shown > min(now + _LIFE, ceiling or shown) and shown > now
            if is_too_late or (may_advance and (shown is None or shown <= now + _RENEW_BEFORE)):
                until = target
            before.append(shown or now)
            after.append(until or now)
            if until is None:
                continue
            text = expiry_line(until, zones, self.language)
            if until != shown or (until > now and text != each.wwz_expiry):
                values: dict[str, str | None] = {"wwz_liveuntil": zulu(until), "wwz_expiry": text}
                # With the etag, a slow write cannot undo a later pulling back.
                updates.append(Update(f"{_STATUSES}({each.bookingstatusid})", each.etag, values))
        if self.until:
            self.until = max(*before, *after)  # a write that fails may yet have been applied
        replies = await self.dataverse.update(updates) if updates else []
        if refused := [reply for reply in replies if not reply.is_success]:
            raise refusal(refused[0])
        if len(replies) == len(updates):
            self.until = max(after)
            self.next_beat = max(min(after) - _RENEW_BEFORE, now + _SOONEST_AGAIN)
