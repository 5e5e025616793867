"""Takes an import back, except where somebody has acted on a booking since."""

import hashlib
from datetime import datetime
from typing import Literal, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, delete, select, update

from weatherwyze.bookings.acts import add_acts
from weatherwyze.bookings.edits import delete_bookings, put_bookings, put_work_orders
from weatherwyze.bookings.queries import StoredBooking, orders_by_id
from weatherwyze.db.batches import batches
from weatherwyze.domain.acts import Act
from weatherwyze.domain.booking import WorkOrder
from weatherwyze.domain.presence import is_out
from weatherwyze.sheets.acts import acts_of_edit
from weatherwyze.sheets.jobs import Job, job_of, own_order_id
from weatherwyze.sheets.lists import (
    UNDO_LIFE,
    Import,
    Listing,
    find_import,
    imports_where,
    is_latest_edition,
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

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.reversals).encode()).hexdigest()


def plan_undo(connection: Connection, import_id: UUID, now: datetime) -> Undo | None:
    saved = find_import(connection, import_id)
    if saved is None:
        return None
    query = select(import_steps.c.booking_id, import_steps.c.step)
    found = connection.execute(query.where(import_steps.c.import_number == saved.number))
    steps = {key: STEP_JSON.validate_json(text) for key, text in found}
    if obstacle := _obstacle(connection, saved, bool(steps), now):
        return Undo(saved, obstacle, [], {})
    stored, listed = stored_bookings(connection, steps), listings_by(connection, listings.c.booking_id, steps)
    undo = Undo(saved, None, [], {})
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
    is_latest = imports_where(connection, is_latest_edition(), imports.c.id == saved.id, most=1)
    return None if is_latest else "superseded"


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


def undo_import(connection: Connection, import_id: UUID, digest_seen: str, by: str, now: datetime) -> None:
    """Run it in one write transaction."""
    undo = plan_undo(connection, import_id, now)
    if undo and undo.obstacle == "undone":  # as after a double click
        return
    if undo is None or undo.obstacle or undo.digest != digest_seen:
        raise OutOfDate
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
    connection.execute(delete(import_steps).where(import_steps.c.import_number == undo.saved.number))
    connection.execute(update(imports).where(imports.c.id == import_id).values(undone_by=by, undone_at=now))
