"""A crew, or a dispatcher who has reached it, answers a call. And who has not."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, and_, exists

from weatherwyze.answering.calls import CALL_LIFE, CALLED_OFF, IS_UNANSWERED, Call, calls_where, open_calls
from weatherwyze.answering.desk import Desk
from weatherwyze.answering.tables import calls
from weatherwyze.bookings.acts import acts
from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.bookings.tables import bookings
from weatherwyze.bookings.verdicts import StoredVerdict
from weatherwyze.db.batches import batches
from weatherwyze.domain.booking import Booking
from weatherwyze.domain.presence import is_out, is_over
from weatherwyze.domain.question import UNREPORTED_OVERRUN
from weatherwyze.domain.words import Language
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.people.crews import Crew, crews_named
from weatherwyze.text.messages import since_asked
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
    out: bool  # or was under the Stop when its job was moved or taken from it

    def since_asked(self, language: Language) -> str:
        return since_asked(self.facts, language)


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
    its_own = (calls.c.id == call_id, calls.c.booking_id == booking_id, calls.c.is_stop.is_(True))
    call = next(iter(calls_where(connection, *its_own)), None)
    if call is None or (call.closed and call.escalations != CALLED_OFF):
        return False
    if not call.answered:
        _answer(call, by, desk)
        desk.record(call, "told_by_phone", by=by, to=call.crew or "")
        desk.save(connection)
    return True


def _answer(call: Call, by: str, desk: Desk) -> None:
    call.answer(by, desk.now)
    if not (call.eased or call.closed):  # word of an easing, or that we no longer check, must still go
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
    """In the order in which to call them. Crews whose job was called off are listed under any conditions."""
    found = []
    for batch in batches(calls_where(connection, IS_UNANSWERED, *conditions)):
        stored = bookings_by_id(connection, [call.booking_id for call in batch])
        crews = crews_named(connection, [each.booking.crew for each in stored.values()])
        for call in batch:
            if (each := stored.get(call.booking_id)) and not is_over(each.booking, now):
                facts, crew = call.facts, crews.get(each.booking.crew or "")
                out = call.begun or is_out(each.booking, now, zone_named(facts.time_zone))
                found.append(Unanswered(call, facts, each, crew, out))
    found += called_off(connection, now)
    return sorted(found, key=_order_to_call)


def _order_to_call(each: Unanswered) -> tuple[object, ...]:
    """A crew whose hours are over has probably gone home, so it follows those who are still at work."""
    return not each.out, each.facts.since_asked == "hours_over", exposure_order(each.facts), each.call.made


def called_off(connection: Connection, now: datetime, booking_id: UUID | None = None) -> list[Unanswered]:
    """The crews whose job ended, or was taken from them, under a Stop that they have not answered."""
    its_own = [calls.c.booking_id == booking_id] if booking_id else []
    found = calls_where(connection, _is_called_off_unanswered(now), *its_own)
    crews = crews_named(connection, [call.crew for call in found])
    return [
        Unanswered(call, call.facts, _as_it_was(call), crews.get(call.crew or ""), True) for call in found
    ]


def _is_called_off_unanswered(now: datetime) -> ColumnElement[bool]:
    """While a crew counts as out after a job's end, unless it completes the job or answers a Stop."""
    other = calls.alias()
    return and_(
        calls.c.closed > now - UNREPORTED_OVERRUN,
        calls.c.escalations == CALLED_OFF,
        calls.c.answered.is_(None),
        ~exists().where(
            bookings.c.id == calls.c.booking_id,
            bookings.c.crew.is_not_distinct_from(calls.c.crew),
            bookings.c.progress == "completed",
        ),
        ~exists().where(
            other.c.crew_key == calls.c.crew_key,
            other.c.answered >= calls.c.closed,
            # An override also counts as an answer, but says nothing of the crew.
            acts.c.booking_id == other.c.booking_id,
            acts.c.time == other.c.answered,
            acts.c.kind.in_(("acknowledged", "conditions_confirmed", "told_by_phone")),
        ),
    )


def _as_it_was(call: Call) -> StoredBooking:
    """The booking itself may be gone, or another crew's."""
    facts = call.facts
    booking = Booking(call.booking_id, facts.start, facts.verdict.window.end, facts.name, crew=call.crew)
    return StoredBooking(
        booking, 0, call.made, 0, StoredVerdict._make(None for _ in StoredVerdict._fields), None
    )
