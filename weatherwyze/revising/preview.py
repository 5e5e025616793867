"""What another policy would do to the bookings. It makes no request to a source, and saves nothing."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import blake2b
from typing import Literal, NamedTuple, get_args
from uuid import UUID

import structlog
from sqlalchemy import ColumnElement, Connection, or_, select

from weatherwyze.bookings.queries import StoredBooking, bookings_by_id, is_open, is_watched
from weatherwyze.bookings.tables import bookings
from weatherwyze.checking.booking_checks import question_of
from weatherwyze.checking.checker import Checker
from weatherwyze.db.batches import batches
from weatherwyze.domain.booking import CLOSED
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.question import Question
from weatherwyze.domain.verdict import WORST_FIRST, Day, Status, Verdict
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.service import Service

# "pending": the new limits need a forecast that the old ones did not, so it could end either way.
Shift = Literal["looser", "pending", "stricter"]
SHIFTS: tuple[Shift, ...] = get_args(Shift)
# Of a booking's question, and of its work order. An account or an asset that is renamed changes only the
# second, so long as the policy in force gives both names the same limits. The next policy may not.
Versions = tuple[int, int | None]

log = structlog.get_logger()


class Change(NamedTuple):
    shift: Shift
    stored: StoredBooking
    before: Status
    after: Verdict
    day: Day | None = None  # the one that changes, in a longer job; `before` is then that day's

    @property
    def status(self) -> Status:
        return (self.day or self.after).status

    @property
    def mark(self) -> str:
        """Short, since a form carries one for each booking that its signer was shown to get looser."""
        return blake2b(f"{self.stored.booking.id} {self.status}".encode(), digest_size=4).hexdigest()


@dataclass
class Preview:
    changes: list[Change] = field(default_factory=list)  # looser first, then soonest
    affected: int = 0  # bookings whose limits differ, whether or not their verdict does
    unaffected: dict[UUID, Versions] = field(default_factory=dict)  # each other one

    def count(self, shift: Shift) -> int:
        return sum(change.shift == shift for change in self.changes)

    @property
    def loosened(self) -> set[str]:
        return {change.mark for change in self.changes if change.shift == "looser"}


def may_be_shown(now: datetime) -> ColumnElement[bool]:
    return or_(is_open(now), is_watched(now), bookings.c.shown_until > now)


async def preview(service: Service, policy: Policy, in_force: Policy | None = None) -> Preview:
    """Judges only the bookings whose limits differ, from the snapshots that are already held."""
    in_force, found = in_force or service.policy, Preview()
    await service.checker.sources.catch_up()
    async for stored in _bookings(service):
        try:
            old, new = (
                question_of(stored.booking, stored.order, p, stored.rulings) for p in (in_force, policy)
            )
            if old.work.digest_in(old.site.country) == new.work.digest_in(new.site.country) and not (
                old.site.second_place and old.work.digests != new.work.digests
            ):
                order_version = stored.stored_order.version if stored.stored_order else None
                found.unaffected[stored.booking.id] = (stored.question_version, order_version)
            elif stored.booking.progress not in CLOSED:
                found.affected += 1
                found.changes += filter(None, [await _change(service.checker, stored, old, new)])
        except Exception:  # the watch cannot check it either, and it must not keep a policy from being signed
            log.exception("booking_not_previewed", booking=str(stored.booking.id))
    found.changes.sort(key=lambda change: (SHIFTS.index(change.shift), change.stored.booking.start))
    return found


async def _change(checker: Checker, stored: StoredBooking, old: Question, new: Question) -> Change | None:
    held = stored.stored_verdict
    earlier = held.last_verdict()
    after = (await checker.judge(new, earlier)).verdict
    is_pending = after.status != "stop" and any(gap.cause is Cause.NOT_FETCHED for gap in after.gaps)
    zone = zone_named(after.site.time_zone)
    days = [(day.span, day.status) for day in after.days(zone)]
    if (
        earlier
        and held.is_shown(old.policy.digest, after.checked_at)
        and held.status == after.status
        and days == [(day.span, day.status) for day in earlier.days(zone)]
    ):
        return Change("pending", stored, after.status, after) if is_pending else None
    # The stored verdict may be behind the weather, and that would be no doing of the policy's.
    before = (await checker.judge(old, earlier)).verdict
    # Crews go by the day, and one day's Stop would hide another's that is lifted.
    was = {day.span.end: day.status for day in before.days(zone)}
    parts = [(before.status, None), *((was.get(day.span.end, day.status), day) for day in after.days(zone))]
    changes = [
        Change("looser" if _is_milder(status, old_status) else "stricter", stored, old_status, after, day)
        for old_status, day in parts
        if (status := (day or after).status) != old_status
    ]
    changes += [Change("pending", stored, before.status, after)] if is_pending else []
    return min(changes, key=lambda change: SHIFTS.index(change.shift), default=None)


def _is_milder(status: Status, other: Status) -> bool:
    return WORST_FIRST.index(status) > WORST_FIRST.index(other)


async def _bookings(service: Service) -> AsyncIterator[StoredBooking]:
    for ids in batches(await service.database.read(_ids, service.clock())):
        for stored in (await service.database.read(bookings_by_id, ids)).values():
            yield stored
            await asyncio.sleep(0)  # judging never waits, and would keep a dispatcher's check from running


def _ids(connection: Connection, now: datetime) -> list[UUID]:
    return list(connection.scalars(select(bookings.c.id).where(may_be_shown(now)).order_by(bookings.c.id)))
