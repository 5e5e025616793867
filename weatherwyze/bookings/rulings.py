"""Keeps each booking's rulings in its row, so that every check of it reads them."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from weatherwyze.bookings.acts import add_acts
from weatherwyze.bookings.queries import RULINGS_JSON
from weatherwyze.bookings.tables import bookings, kept_stops
from weatherwyze.domain.acts import Act, Kind
from weatherwyze.domain.rulings import Rulings


def put_rulings(connection: Connection, booking_id: UUID, rulings: Rulings) -> None:
    text = RULINGS_JSON.dump_json(rulings).decode() if any(rulings) else None
    connection.execute(update(bookings).where(bookings.c.id == booking_id).values(rulings=text))


def keep_only(connection: Connection, booking_id: UUID, had: Rulings, left: Rulings, now: datetime) -> bool:
    """Removes and records what has lapsed, so that milder weather cannot bring it back. True if any has."""
    lapsed: list[Kind] = []
    if had.override and not left.override:
        lapsed.append("override_lapsed")
    if had.manual_check and not left.manual_check:
        lapsed.append("manual_check_lapsed")
    if lapsed:
        put_rulings(connection, booking_id, left)
        add_acts(connection, [(booking_id, Act(time=now, kind=kind)) for kind in lapsed])
    return bool(lapsed)


def lapse_on_edit(connection: Connection, which: ColumnElement[bool], now: datetime) -> list[UUID]:
    """Ends overrides and manual checks, which were for the job as it was. Returns who had a ruling."""
    ruled = select(bookings.c.id, bookings.c.rulings).where(which, bookings.c.rulings.is_not(None))
    found = {key: RULINGS_JSON.validate_json(text) for key, text in connection.execute(ruled)}
    for key, had in found.items():
        keep_only(connection, key, had, Rulings(had.stops), now)
    return list(found)


def keep_stops_of(connection: Connection, ids: Collection[UUID]) -> None:
    """Before these are deleted. A sync drops and restores a booking, and neither may lift a person's Stop."""
    ruled = select(bookings.c.id, bookings.c.rulings).where(
        bookings.c.id.in_(ids), bookings.c.rulings.is_not(None)
    )
    for key, text in connection.execute(ruled).all():
        if stops := RULINGS_JSON.validate_json(text).stops:
            kept = RULINGS_JSON.dump_json(Rulings(stops)).decode()
            connection.execute(insert(kept_stops).values(booking_id=key, rulings=kept))


def restore_stops_of(connection: Connection, ids: Collection[UUID]) -> None:
    taken = delete(kept_stops).where(kept_stops.c.booking_id.in_(ids)).returning(*kept_stops.c)
    for key, text in connection.execute(taken).all():
        put_rulings(connection, key, RULINGS_JSON.validate_json(text))
