"""A crew, or a dispatcher who has reached it, answers a call. And who has not."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Connection

from weatherwyze.answering.calls import CALL_LIFE, IS_UNANSWERED, Call, calls_where, open_calls
from weatherwyze.answering.desk import Desk
from weatherwyze.answering.tables import calls
from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.db.batches import batches
from weatherwyze.domain.presence import is_out, is_over
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.people.crews import Crew, crews_named
from weatherwyze.text.notices import BookingNotice, exposure_order


class Linked(NamedTuple):
    call: Call
    stored: StoredBooking
    crew: Crew | None

    @property
    def crew_name(self) -> str:
        """Who answers from the link."""
        return self.call.crew or self.stored.booking.name or str(self.call.booking_id)


class Unanswered(NamedTuple):
    call: Call
    facts: BookingNotice
    stored: StoredBooking
    crew: Crew | None
    out: bool


def by_link(connection: Connection, token: str, now: datetime) -> Linked | None:
    """None for a link that is wrong or has expired. The call is `closed` if a newer one has replaced it."""
    for call in calls_where(connection, calls.c.token == token, calls.c.made > now - CALL_LIFE):
        stored = bookings_by_id(connection, [call.booking_id]).get(call.booking_id)
        if stored and not is_over(stored.booking, now) and (stored.booking.crew or "") == (call.crew or ""):
            return Linked(call, stored, crews_named(connection, [call.crew]).get(call.crew or ""))
    return None


def acknowledge(connection: Connection, token: str, desk: Desk) -> None:
    linked = by_link(connection, token, desk.now)
    if linked and not (linked.call.closed or linked.call.answered):
        _answer(linked.call, linked.crew_name, desk)
        desk.record(linked.call, "acknowledged", by=linked.crew_name)
        desk.save(connection)


def confirm_conditions(connection: Connection, token: str, desk: Desk) -> None:
    linked = by_link(connection, token, desk.now)
    if linked and linked.call.eased and not (linked.call.closed or linked.call.confirmed):
        _answer(linked.call, linked.crew_name, desk)
        linked.call.confirmed = desk.now
        desk.record(linked.call, "conditions_confirmed", by=linked.crew_name)
        desk.save(connection)


def told_by_phone(connection: Connection, booking_id: UUID, call_id: int, by: str, desk: Desk) -> bool:
    """False when the booking has no Stop to answer, or a newer one than `call_id`."""
    call = open_calls(connection, [booking_id]).get(booking_id)
    if not (call and call.is_stop and call.id == call_id):
        return False
    if not call.answered:
        _answer(call, by, desk)
        desk.record(call, "told_by_phone", by=by, to=call.crew or "")
        desk.save(connection)
    return True


def _answer(call: Call, by: str, desk: Desk) -> None:
    call.answer(by, desk.now)
    if not call.eased:  # the word of an easing must still go
        desk.withdraw_messages(call)


def present_stops(connection: Connection, found: Collection[StoredBooking]) -> dict[UUID, Call]:
    """Each booking's call about its present Stop, to its present crew."""
    current = open_calls(connection, [stored.booking.id for stored in found])
    return {
        call.booking_id: call
        for stored in found
        if (call := current.get(stored.booking.id))
        and call.is_stopping
        and call.crew == stored.booking.crew
        and not stored.unsaved
    }


def unanswered(connection: Connection, now: datetime, *conditions: ColumnElement[bool]) -> list[Unanswered]:
    """In the order in which to call them."""
    found = []
    for batch in batches(calls_where(connection, IS_UNANSWERED, *conditions)):
        stored = bookings_by_id(connection, [call.booking_id for call in batch])
        crews = crews_named(connection, [each.booking.crew for each in stored.values()])
        for call in batch:
            if (each := stored.get(call.booking_id)) and not is_over(each.booking, now):
                facts, crew = call.facts, crews.get(each.booking.crew or "")
                found.append(
                    Unanswered(
                        call, facts, each, crew, is_out(each.booking, now, zone_named(facts.time_zone))
                    )
                )
    return sorted(found, key=lambda each: (not each.out, exposure_order(each.facts), each.call.made))
