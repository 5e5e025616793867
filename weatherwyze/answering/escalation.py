"""What the clock and people's edits mean for open calls: silence is escalated, and a new crew is asked.

Every replica runs this. Its state is all in the database, so it survives a kill and needs no leader.
"""

from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection, and_, func, or_, select

from weatherwyze.answering.calls import CALL_LIFE, IS_OPEN, IS_UNANSWERED, Call, calls_where
from weatherwyze.answering.desk import Desk
from weatherwyze.answering.gateways import media_in_use
from weatherwyze.answering.tables import calls
from weatherwyze.bookings import queries
from weatherwyze.bookings.tables import bookings
from weatherwyze.db.database import Database
from weatherwyze.domain.booking import Booking
from weatherwyze.domain.presence import is_out, is_over
from weatherwyze.domain.spans import MINUTE, Clock
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.notifying.announced import review_soon
from weatherwyze.notifying.outbox import NewNotice, add_notices
from weatherwyze.people.crews import Crew, crews, crews_named
from weatherwyze.settings import Settings
from weatherwyze.text.notices import BookingNotice

_AT_ONCE = 500


async def attend_to_calls(database: Database, clock: Clock, settings: Settings) -> None:
    after = 0
    while ids := await database.read(_needing_attention, settings, clock(), after):
        await database.write(_attend, ids, settings, clock)
        after = ids[-1]


def _needing_attention(connection: Connection, settings: Settings, now: datetime, after: int) -> list[int]:
    columns = {"sms": "phone", "email": "email"}
    readdressed = (
        calls.c[columns[medium]].is_distinct_from(crews.c[columns[medium]])
        for medium in media_in_use(settings)
    )
    reasons = or_(
        bookings.c.id.is_(None),
        queries.is_over(now),
        calls.c.made <= now - CALL_LIFE,
        func.coalesce(calls.c.crew, "") != func.coalesce(bookings.c.crew, ""),
        and_(calls.c.escalate_at <= now, queries.is_out(now) | calls.c.begun),
        *(and_(IS_UNANSWERED, calls.c.eased.is_(None), each) for each in readdressed),
    )
    joined = calls.outerjoin(bookings, bookings.c.id == calls.c.booking_id).outerjoin(
        crews, crews.c.key == calls.c.crew_key
    )
    query = select(calls.c.id).select_from(joined).where(IS_OPEN, calls.c.id > after, reasons)
    return list(connection.scalars(query.order_by(calls.c.id).limit(_AT_ONCE)))


def _attend(connection: Connection, ids: list[int], settings: Settings, clock: Clock) -> None:
    desk = Desk(settings, clock())
    found = calls_where(connection, IS_OPEN, calls.c.id.in_(ids))  # another replica may have been first
    stored = queries.bookings_by_id(connection, [call.booking_id for call in found])
    known = crews_named(connection, [each.booking.crew for each in stored.values()])
    known |= crews_named(connection, [call.crew for call in found])
    for_dispatch: list[NewNotice] = []
    for call in found:
        booking = stored[call.booking_id].booking if call.booking_id in stored else None
        if booking is None or booking.progress == "cancelled":
            for_dispatch += _call_off(call, known.get(call.crew or ""), desk)
            continue
        if is_over(booking, desk.now):
            desk.close(call)
            continue
        crew, out = known.get(booking.crew or ""), is_out(booking, desk.now, zone_named(call.facts.time_zone))
        if _is_outdated(call, booking, crew, desk):
            # Otherwise the next verdict asks afresh, at an hour that suits a crew which is not out.
            is_same_crew = (call.crew or "") == (booking.crew or "")
            is_there = out or (is_same_crew and call.begun and call.escalate_at is not None)
            if call.is_stopping and is_there and not call.has_heard.override_made:
                desk.ask_again(call, booking.crew, crew)
            else:
                if is_same_crew:
                    desk.close(call)
                else:
                    for_dispatch += _call_off(call, known.get(call.crew or ""), desk)
                review_soon(connection, booking.id, desk.now)
        elif call.escalate_at and call.escalate_at <= desk.now:
            if out or call.begun:
                for_dispatch += _escalate(call, booking, crew, desk)
            else:  # the query cannot tell that it is outside the job's daily hours
                call.escalate_at = desk.now + MINUTE
                desk.keep(call)
    desk.save(connection)
    add_notices(connection, for_dispatch, desk.now)


def _call_off(call: Call, crew: Crew | None, desk: Desk) -> list[NewNotice]:
    """A job is often taken from a crew for the storm that is over it, and that brings nobody indoors."""
    if not (call.is_stopping and call.begun) or call.has_heard.override_made:
        desk.close(call)
        return []
    is_silent = call.escalate_at is not None
    desk.close(call)
    desk.send(call, "last_stop", call.facts)
    if not is_silent:
        return []
    # Their link ends with the job, so waiting any longer could bring no answer.
    notice = replace(call.facts, out=True, phone=crew.phone if crew else None)
    if call.escalations == 0:
        _tell_supervisor(call, notice, crew, desk)
    return _tell_dispatch(call, notice, crew, desk)


def _is_outdated(call: Call, booking: Booking, crew: Crew | None, desk: Desk) -> bool:
    if (call.crew or "") != (booking.crew or "") or call.made <= desk.now - CALL_LIFE:
        return True
    was, is_now = (
        {"sms": call.phone, "email": call.email},
        {"sms": crew and crew.phone, "email": crew and crew.email},
    )
    readdressed = any(was[medium] != is_now[medium] for medium in media_in_use(desk.settings))
    return readdressed and call.is_stopping and not call.answered


def _escalate(call: Call, booking: Booking, crew: Crew | None, desk: Desk) -> list[NewNotice]:
    notice = replace(call.facts, out=True, progress=booking.progress, phone=crew.phone if crew else None)
    call.tell(call.has_heard, notice)
    if call.escalations == 0:
        if not (call.failed or call.eased):
            desk.send(call, "remind", notice)
        if _tell_supervisor(call, notice, crew, desk):
            call.escalations, call.escalate_at = 1, desk.now + desk.patience
            return []
    return _tell_dispatch(call, notice, crew, desk)


def _tell_supervisor(call: Call, notice: BookingNotice, crew: Crew | None, desk: Desk) -> bool:
    if is_told := desk.tell_supervisor(call, notice, crew):
        desk.record(call, "escalated_to_supervisor", to=(crew and crew.supervisor_name) or "")
    return is_told


def _tell_dispatch(call: Call, notice: BookingNotice, crew: Crew | None, desk: Desk) -> list[NewNotice]:
    call.escalations, call.escalate_at = 2, None
    desk.record(call, "escalated_to_dispatch")
    return [NewNotice(replace(notice, unanswered_since=call.made), call.entry_id, crew and crew.territory)]
