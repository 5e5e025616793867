"""Saves what a preview showed, and keeps what is needed to undo it."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

import orjson
from pydantic import TypeAdapter
from sqlalchemy import Connection, insert, update

from weatherwyze.bookings.acts import add_acts
from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.bookings.queries import StoredBooking
from weatherwyze.db.batches import batches
from weatherwyze.db.database import Database
from weatherwyze.domain.acts import Act
from weatherwyze.domain.booking import Booking, WorkOrder
from weatherwyze.domain.spans import Clock
from weatherwyze.sheets import SheetRow
from weatherwyze.sheets.acts import acts_of_edit
from weatherwyze.sheets.jobs import Job, as_edit, booking_of, job_of, key_of
from weatherwyze.sheets.lists import (
    Listing,
    find_import,
    is_standing,
    listings_by,
    prune_imports,
    replace_listings,
    stored_bookings,
)
from weatherwyze.sheets.matching import Matcher, Origin
from weatherwyze.sheets.plan import Change, Plan, plan_import
from weatherwyze.sheets.tables import import_steps, imports, listings


class OutOfDate(Exception):
    """It would no longer do what the dispatcher was shown, so nothing was done."""


class Consent(NamedTuple):
    by: str
    digest: str  # of the plan that they saw
    ticked: Collection[int] = ()  # positions in it
    all_gone: bool = False  # every booking that is gone, and has no doubt

    def covers(self, position: int, change: Change) -> bool:
        return not change.needs_tick or position in self.ticked or (self.all_gone and not change.doubts)


class Step(NamedTuple):
    """One booking as it was before an import, and what the import made of it."""

    booking: Booking | None
    order: WorkOrder | None
    listing: Listing | None
    after: Job
    stops: tuple[str, ...]  # people's, at the time


STEP_JSON = TypeAdapter(Step)


def save_import(
    connection: Connection,
    import_id: UUID,
    rows: Sequence[SheetRow],
    origin: Origin,
    consent: Consent,
    now: datetime,
) -> None:
    """Run it in one write transaction. It checks nothing: the bookings that it edits hold no verdict yet."""
    if saving := _Saving.agreed(connection, import_id, rows, origin, consent, now):
        saving.begin(connection, now)
        saving.save(connection, range(len(saving.plan.changes)), now)
        prune_imports(connection, now)


async def save_in_parts(
    database: Database,
    import_id: UUID,
    rows: Sequence[SheetRow],
    origin: Origin,
    consent: Consent,
    clock: Clock,
) -> None:
    """Other writes take their turns between the parts, and a booking that they change is left alone.

    Each part is stored with its steps and the counts so far. An import that is cut short can therefore be
    undone, or finished by importing the same file again.
    """
    saving = await database.read_at_length(_Saving.agreed, import_id, rows, origin, consent, clock())
    if saving is None:
        return
    if await database.write(saving.begin, clock()):
        for part in batches(range(len(saving.plan.changes))):
            if not await database.write(saving.save_what_holds, part, clock()):
                break
        await database.write(prune_imports, clock())


class _Saving(NamedTuple):
    id: UUID
    plan: Plan
    origin: Origin
    consent: Consent

    @classmethod
    def agreed(
        cls,
        connection: Connection,
        import_id: UUID,
        rows: Sequence[SheetRow],
        origin: Origin,
        consent: Consent,
        now: datetime,
    ) -> "_Saving | None":
        """None if it is saved already, as after a double click."""
        if find_import(connection, import_id):
            return None
        plan = plan_import(connection, rows, origin, now)
        if plan.digest == consent.digest:
            return cls(import_id, plan, origin, consent)
        if find_import(connection, import_id):  # the first click's parts came while this one was planned
            return None
        raise OutOfDate

    def begin(self, connection: Connection, now: datetime) -> bool:
        """False if another request has begun it."""
        if find_import(connection, self.id):
            return False
        record = insert(imports).values(
            id=self.id,
            list_id=self.plan.edition_of.list_id if self.plan.edition_of else self.id,
            file_name=self.origin.file_name,
            owner=self.origin.owner,
            saved_by=self.consent.by,
            saved_at=now,
            counts=orjson.dumps({"unsaved": len(self.plan.changes)}).decode(),
        )
        connection.execute(record)
        return True

    def save_what_holds(self, connection: Connection, positions: Sequence[int], now: datetime) -> bool:
        """Those whose bookings are as they were planned. False once the import is undone or superseded."""
        if not is_standing(connection, self.id):
            return False
        changes, planned = self.plan.changes, self.plan.matcher
        ids = {key for position in positions if (key := changes[position].booking_id)}
        stored, listed = stored_bookings(connection, ids), listings_by(connection, listings.c.booking_id, ids)
        moved_on = {
            key
            for key in ids
            if _as_edited(stored.get(key)) != _as_edited(planned.stored.get(key))
            or listed.get(key) != planned.listings.get(key)
        }
        holding = [
            at for at in positions if changes[at].kind == "left_out" or changes[at].booking_id not in moved_on
        ]
        self.save(connection, holding, now)
        return True

    def save(self, connection: Connection, positions: Sequence[int], now: datetime) -> None:
        saved, consent = find_import(connection, self.id), self.consent
        assert saved
        batch = _Batch(self.plan.matcher, saved.list_id, now)
        counts, acts = Counter(saved.counts) - Counter(unsaved=len(positions)), list[tuple[UUID, Act]]()
        for position in positions:
            if consent.covers(position, change := self.plan.changes[position]):
                batch.add(change)
                if change.booking_id and change.before and change.after:
                    acts += acts_of_edit(change.booking_id, change.before, change.after, consent.by, now)
                counts["closed" if change.kind == "gone" else change.kind] += 1
            else:
                counts["kept"] += 1
        put_work_orders(connection, batch.new_orders, now)
        put_work_orders(connection, batch.edited_orders, now, doubts_given=True)
        put_bookings(connection, batch.bookings, now)
        add_acts(connection, acts)
        replace_listings(connection, batch.steps.keys(), batch.listings)
        connection.execute(
            update(imports).where(imports.c.id == self.id).values(counts=orjson.dumps(counts).decode())
        )
        if batch.steps:
            connection.execute(
                insert(import_steps).values(import_number=saved.number),
                [
                    {"booking_id": key, "step": STEP_JSON.dump_json(step).decode()}
                    for key, step in batch.steps.items()
                ],
            )


def _as_edited(stored: StoredBooking | None) -> object:
    """All of it but its verdict."""
    return stored and (stored.booking, stored.order, stored.rulings)


class _Batch:
    """Gathers an import's writes."""

    def __init__(self, matcher: Matcher, list_id: UUID, now: datetime) -> None:
        self._matcher, self.list_id, self._now = matcher, list_id, now
        self.bookings: list[Booking] = []
        self.new_orders: list[WorkOrder] = []
        self.edited_orders: list[WorkOrder] = []
        self.listings: list[Listing] = []
        self.steps: dict[UUID, Step] = {}

    def add(self, change: Change) -> None:
        key, row = change.booking_id, change.row_in_full
        if key is None or change.kind == "left_out":
            return
        stored = self._matcher.stored.get(key)
        if change.kind == "unchanged":
            # To repeat another list's booking is not to take it over.
            if stored and (self._matcher.is_on_the_list(key) or self._matcher.is_unlisted_import(key)):
                self._list(key, row, job_of(stored.booking, stored.order))
            return
        assert change.after
        if stored and change.kind in ("closed", "gone"):
            self.bookings.append(replace(stored.booking, progress=change.after.progress))
        elif row:
            booking, order = as_edit(booking_of(row, key), stored) if stored else booking_of(row, key)
            self.bookings.append(booking)
            (self.edited_orders if stored else self.new_orders).append(order)
        self._list(key, change.row, change.after)

    def _list(self, key: UUID, row: SheetRow | None, after: Job) -> None:
        stored, old = self._matcher.stored.get(key), self._matcher.listings.get(key)
        row_key = key_of(row) if row else self._matcher.listings[key].row_key
        self.listings.append(Listing(key, self.list_id, row_key, self._now, _as_listed(row, after, old)))
        if stored:
            self.steps[key] = Step(stored.booking, stored.order, old, after, stop_ids(stored))
        else:
            self.steps[key] = Step(None, None, old, after, ())


def _as_listed(row: SheetRow | None, after: Job, old: Listing | None) -> Job:
    """What people entered here is not the list's word, or a later file would overwrite it unasked."""
    progress = row.progress if row else after.progress
    if row is None or row.is_closed:
        return (old.job if old else after)._replace(progress=progress)
    unsaid: dict[str, Any] = {
        name: getattr(old.job, name) if old else None
        for name, value in row.tailoring._asdict().items()
        if value is None
    }
    return after._replace(progress=progress, **unsaid)


def stop_ids(stored: StoredBooking) -> tuple[str, ...]:
    return tuple(str(stop.id) for stop in stored.rulings.stops)
