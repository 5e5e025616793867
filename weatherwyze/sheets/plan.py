"""What saving a file would do to each booking."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal, NamedTuple, get_args
from uuid import UUID

from pydantic import TypeAdapter
from sqlalchemy import Connection

from weatherwyze.bookings.local_edits import ORDER_TAILORING
from weatherwyze.bookings.queries import StoredBooking
from weatherwyze.domain.booking import CLOSED, UNDER_WAY
from weatherwyze.domain.presence import is_out
from weatherwyze.sheets import Message, SheetRow, messages
from weatherwyze.sheets.jobs import Job, as_edit, booking_of, job_of, key_of
from weatherwyze.sheets.lists import Import
from weatherwyze.sheets.matching import Matcher, Origin

Kind = Literal["new", "changed", "unchanged", "closed", "gone", "left_out"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Doubt = Literal["crew_out", "stopped", "edited_here", "removed_here", "newer_import", "other_list"]


class Change(NamedTuple):
    kind: Kind
    row: SheetRow | None  # None for a booking that has gone from the list
    booking_id: UUID | None = None
    before: Job | None = None
    after: Job | None = None
    doubts: tuple[Doubt, ...] = ()
    note: Message | None = None

    @property
    def needs_tick(self) -> bool:
        """It is made only if the dispatcher picks it out."""
        return self.kind == "gone" or bool(self.doubts)

    @property
    def row_in_full(self) -> SheetRow | None:
        """A new one has the height, machine and customer that it takes from other visits of its job."""
        if not (self.kind == "new" and self.row and self.after):
            return self.row
        taken = {name: getattr(self.after, name) for name in ORDER_TAILORING}
        return replace(self.row, tailoring=self.row.tailoring._replace(**taken))


CHANGE_JSON = TypeAdapter(Change)


class Plan(NamedTuple):
    changes: list[Change]  # one for each row, in order, and then those that are gone
    matcher: Matcher

    @property
    def edition_of(self) -> Import | None:
        return self.matcher.edition_of

    @property
    def digest(self) -> str:
        """Of all that the dispatcher is shown, so that nothing else can be saved."""
        digest = hashlib.sha256(self.edition_of.list_id.bytes if self.edition_of else b"")
        for change in self.changes:
            digest.update(CHANGE_JSON.dump_json(change))
        return digest.hexdigest()


def plan_import(connection: Connection, rows: Sequence[SheetRow], origin: Origin, now: datetime) -> Plan:
    distinct, left_out = _distinct(rows)
    matcher = Matcher(connection, distinct, origin, now)
    planner = _Planner(matcher, origin, now)
    # A repeated row is judged as the same booking, or it could show Go beside that booking's Stop.
    booking_ids = {key_of(row): matcher.matches.get(row.number) for row in distinct}
    changes = [
        Change("left_out", row, booking_ids.get(key_of(row)), note=left_out[row.number])
        if row.number in left_out
        else planner.of_row(row)
        for row in rows
    ]
    under_a_used_id = [row for row in rows if row.number in left_out and row.reference and not row.is_closed]
    gone = matcher.gone([*(row for row in rows if row.problem), *under_a_used_id])
    return Plan([*changes, *(planner.closing("gone", None, matcher.stored[key]) for key in gone)], matcher)


def _distinct(rows: Sequence[SheetRow]) -> tuple[list[SheetRow], dict[int, Message | None]]:
    """The first usable row for each key, and why each other is left out."""
    firsts, left_out = dict[UUID, SheetRow](), dict[int, Message | None]()
    # A job that is listed as both cancelled and open was booked again, and must be watched.
    for row in sorted(rows, key=lambda row: row.is_closed):
        if row.problem and not (row.is_closed and (row.booking_id or row.reference)):
            left_out[row.number] = row.problem if row.is_closed else None  # an open row shows it already
        elif (first := firsts.setdefault(key_of(row), row)) is not row:
            left_out[row.number] = _repetition(first, row).fill(row=first.number)
    # An open row that cannot be read may be that new booking, too.
    unread = {key_of(row): row for row in rows if row.problem and not row.is_closed}
    for key in [key for key, row in firsts.items() if row.is_closed and key in unread]:
        left_out[firsts.pop(key).number] = messages.REPEATED_ID.fill(row=unread[key].number)
    return list(firsts.values()), left_out


def _repetition(first: SheetRow, row: SheetRow) -> Message:
    if (row.booking_id or row.reference) and (
        row.problem or first.problem or booking_of(first) != booking_of(row)
    ):
        return messages.REPEATED_ID
    return messages.REPEATED_ROW if first.tailoring == row.tailoring else messages.TAILORED_OTHERWISE


class _Planner:
    def __init__(self, matcher: Matcher, origin: Origin, now: datetime) -> None:
        self._matcher, self._origin, self._now = matcher, origin, now
        self._matched = set(matcher.matches.values())

    def of_row(self, row: SheetRow) -> Change:
        key = self._matcher.matches.get(row.number)
        stored = self._matcher.stored.get(key) if key else None
        if stored is None:
            return Change("left_out", row) if row.is_closed else self._adding(row, key)
        if stored.booking.synced:
            return Change("left_out", row, key, note=messages.SYNCED_BOOKING)
        if not row.is_closed:
            return self._editing(row, stored)
        if stored.booking.progress in CLOSED:
            return Change("unchanged", row, key)
        return self.closing("closed", row, stored)

    def closing(self, kind: Kind, row: SheetRow | None, stored: StoredBooking) -> Change:
        booking, listing = stored.booking, self._matcher.listings.get(stored.booking.id)
        before = job_of(booking, stored.order)
        after = before._replace(progress=row.progress if row else "cancelled")
        doubts: list[Doubt] = []
        # That a job which has begun is now completed is no surprise, unless its crew has said otherwise.
        reported_here = booking.progress in UNDER_WAY and not (listing and listing.job.progress in UNDER_WAY)
        if is_out(booking, self._now) and (after.progress == "cancelled" or reported_here):
            doubts.append("crew_out")
        if stored.rulings.stops:
            doubts.append("stopped")
        doubts += self._overwrites(booking.id, before, ["window", "place"])
        return Change(kind, row, booking.id, before, after, tuple(doubts))

    def _adding(self, row: SheetRow, removed_id: UUID | None) -> Change:
        matcher, after = self._matcher, job_of(*booking_of(row))
        # A job that is cancelled and booked again would otherwise be judged without its height.
        entered = matcher.tailoring_entered_for(after)
        taken = {name: value for name, value in entered.items() if getattr(after, name) is None}
        after, note = after._replace(**taken), messages.TAILORING_TAKEN if taken else None
        if removed_id:
            return Change("new", row, removed_id, None, after, ("removed_here",), note)
        if holder := matcher.holder_of_id(row):
            note = messages.REUSED_ID.fill(name=holder.label)
        elif any(key not in self._matched and matcher.is_live(key) for key in matcher.lookalikes(row)):
            note = messages.LOOKS_BOOKED.fill(name=after.label)
        return Change("new", row, matcher.free_id(row), None, after, note=note)

    def _editing(self, row: SheetRow, stored: StoredBooking) -> Change:
        key, listing = stored.booking.id, self._matcher.listings.get(stored.booking.id)
        before, after = job_of(stored.booking, stored.order), job_of(*as_edit(booking_of(row, key), stored))
        closed_here = before.progress in CLOSED and not (listing and listing.job.progress in CLOSED)
        if closed_here and after.window in (before.window, listing and listing.job.window):
            return Change("left_out", row, key, note=messages.CLOSED_BOOKING)
        differences = before.differences(after)
        if not differences:
            return Change("unchanged", row, key)
        doubts = self._overwrites(key, before, [name for name in differences if name != "progress"])
        is_put_off = "window" in differences and not after.window.start <= self._now < after.window.end
        loses_its_crew = before.crew and "crew" in differences  # who would hear of no Stop
        if is_out(stored.booking, self._now) and (is_put_off or loses_its_crew or "place" in differences):
            doubts.insert(0, "crew_out")
        return Change("changed", row, key, before, after, tuple(doubts))

    def _overwrites(self, booking_id: UUID, before: Job, facts: Sequence[str]) -> list[Doubt]:
        """Whose word on these facts would be lost."""
        if not self._matcher.is_on_the_list(booking_id):
            return ["other_list"]
        listing = self._matcher.listings[booking_id]
        doubts: list[Doubt] = []
        if set(facts) & set(listing.job.differences(before)):
            doubts.append("edited_here")
        if listing.listed_at > self._origin.received:
            doubts.append("newer_import")
        return doubts
