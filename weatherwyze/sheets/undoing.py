"""Takes an import back, except where somebody has acted on a booking since."""

import hashlib
from datetime import datetime
from typing import Literal, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, delete, exists, func, select, update

from weatherwyze.bookings.acts import add_acts
from weatherwyze.bookings.edits import delete_bookings, put_bookings, put_work_orders
from weatherwyze.bookings.queries import StoredBooking, orders_by_id
from weatherwyze.db.batches import batches
from weatherwyze.db.database import Database
from weatherwyze.domain.acts import Act
from weatherwyze.domain.booking import WorkOrder
from weatherwyze.domain.presence import is_out
from weatherwyze.domain.spans import Clock
from weatherwyze.sheets.acts import acts_of_edit
from weatherwyze.sheets.jobs import Job, job_of, own_order_id
from weatherwyze.sheets.limits import MAX_ROWS_AT_ONCE
from weatherwyze.sheets.lists import (
    UNDO_LIFE,
    Import,
    Listing,
    find_import,
    is_standing,
    listings_by,
    replace_listings,
    stored_bookings,
)
from weatherwyze.sheets.saving import STEP_JSON, OutOfDate, Step, stop_ids
from weatherwyze.sheets.tables import import_steps, imports, listings

Action = Literal["keep", "remove", "restore"]
Obstacle = Literal["undone", "superseded", "too_old"]


class Reversal(NamedTuple):
    action: Action
    booking_id: UUID
    before: Job  # as it is now
    after: Job | None  # for one that is restored
    crew_out: bool


class Undo(NamedTuple):
    saved: Import
    obstacle: Obstacle | None
    reversals: list[Reversal]
    steps: dict[UUID, Step]  # those that it takes back
    booking_ids: list[UUID]  # of all its steps

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.reversals).encode()).hexdigest()


def plan_undo(connection: Connection, import_id: UUID, now: datetime, most: int | None = None) -> Undo | None:
    """Of at most `most` bookings."""
    saved = find_import(connection, import_id)
    if saved is None:
        return None
    query = select(import_steps.c.booking_id, import_steps.c.step)
    found = connection.execute(query.where(import_steps.c.import_number == saved.number).limit(most))
    steps = {key: STEP_JSON.validate_json(text) for key, text in found}
    if obstacle := _obstacle(connection, saved, bool(steps), now):
        return Undo(saved, obstacle, [], {}, [])
    stored, listed = stored_bookings(connection, steps), listings_by(connection, listings.c.booking_id, steps)
    undo = Undo(saved, None, [], {}, list(steps))
    for key, each in stored.items():
        step, current = steps[key], job_of(each.booking, each.order)
        earlier = job_of(step.booking, step.order) if step.booking else None
        is_untouched = _is_untouched(each, step, listed.get(key), saved)
        if is_untouched:
            undo.steps[key] = step
        if earlier != step.after:  # else the import only put it on the list
            action: Action = "keep" if not is_untouched else "restore" if earlier else "remove"
            after = earlier if is_untouched else None
            undo.reversals.append(Reversal(action, key, current, after, is_out(each.booking, now)))
    undo.reversals.sort(
        key=lambda each: (not each.crew_out, each.action, each.before.window, each.booking_id)
    )
    return undo


def _obstacle(connection: Connection, saved: Import, has_steps: bool, now: datetime) -> Obstacle | None:
    if saved.undone_at:
        return "undone"
    if now >= saved.saved_at + UNDO_LIFE or (
        not has_steps and saved.counts.keys() & {"new", "changed", "closed"}
    ):
        return "too_old"
    return None if is_standing(connection, saved.id) else "superseded"


def _is_untouched(stored: StoredBooking, step: Step, listing: Listing | None, saved: Import) -> bool:
    return (
        job_of(stored.booking, stored.order) == step.after
        and _address(stored.order) <= _address(step.order)  # no file gives one, so a person did
        and set(stop_ids(stored)) <= set(step.stops)
        and not stored.booking.synced
        and listing is not None
        and listing.list_id == saved.list_id
    )


def _address(order: WorkOrder | None) -> set[str]:
    return set(filter(None, (order.address1, order.city, order.state))) if order else set()


async def undo_at_any_length(
    database: Database, import_id: UUID, digest_seen: str, by: str, clock: Clock
) -> None:
    """A long import is undone in parts. If that is cut short, undoing it again takes back the rest."""
    if await database.read(_count_steps, import_id) <= MAX_ROWS_AT_ONCE:
        await database.write(undo_import, import_id, digest_seen, by, clock())
    elif await database.read_at_length(_agreed, import_id, digest_seen, clock()):
        while await database.write(_undo_a_part, import_id, by, clock()):
            pass


def undo_import(connection: Connection, import_id: UUID, digest_seen: str, by: str, now: datetime) -> None:
    """Run it in one write transaction."""
    if undo := _agreed(connection, import_id, digest_seen, now):
        _take_back(connection, undo, by, now)


def _count_steps(connection: Connection, import_id: UUID) -> int:
    query = select(func.count()).select_from(import_steps.join(imports)).where(imports.c.id == import_id)
    return connection.execute(query).scalar_one()


def _agreed(connection: Connection, import_id: UUID, digest_seen: str, now: datetime) -> Undo | None:
    """None if it is undone already, as after a double click."""
    undo = plan_undo(connection, import_id, now)
    if undo and undo.obstacle == "undone":
        return None
    if undo is None or undo.obstacle or undo.digest != digest_seen:
        raise OutOfDate
    return undo


def _undo_a_part(connection: Connection, import_id: UUID, by: str, now: datetime) -> bool:
    """Planned afresh, so that a booking which somebody has just acted on stays. False when none is left."""
    undo = plan_undo(connection, import_id, now, MAX_ROWS_AT_ONCE)
    if undo is None or undo.obstacle:
        return False
    _take_back(connection, undo, by, now)
    return True


def _take_back(connection: Connection, undo: Undo, by: str, now: datetime) -> None:
    restored = [undo.steps[each.booking_id] for each in undo.reversals if each.action == "restore"]
    for batch in batches(restored):
        # An import edits only a booking's own work order. Any other may have been edited since.
        present = orders_by_id(connection, [step.order.id for step in batch if step.order])
        orders = [
            order
            for booking, order, *_ in batch
            if booking and order and (order.id == own_order_id(booking.id) or order.id not in present)
        ]
        put_work_orders(connection, orders, now, doubts_given=True)
        put_bookings(connection, [step.booking for step in batch if step.booking], now)
    removed = [each.booking_id for each in undo.reversals if each.action == "remove"]
    delete_bookings(connection, removed)
    acts = [(key, Act(time=now, kind="removed", by=by)) for key in removed]
    for each in undo.reversals:
        if each.after:
            acts += acts_of_edit(each.booking_id, each.before, each.after, by, now)
    add_acts(connection, acts)
    replace_listings(
        connection, undo.steps.keys(), [step.listing for step in undo.steps.values() if step.listing]
    )
    own = import_steps.c.import_number == undo.saved.number
    for ids in batches(undo.booking_ids):
        connection.execute(delete(import_steps).where(own, import_steps.c.booking_id.in_(ids)))
    if not connection.scalar(select(exists().where(own))):
        connection.execute(
            update(imports).where(imports.c.id == undo.saved.id).values(undone_by=by, undone_at=now)
        )
