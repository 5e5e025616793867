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
from weatherwyze.people.crews import Crew, crews, crews_named
from weatherwyze.settings import Settings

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
        and_(calls.c.escalate_at <= now, queries.is_out(now) | calls.c.begun | calls.c.eased.is_not(None)),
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
    for call in found:
        booking = stored[call.booking_id].booking if call.booking_id in stored else None
        if booking is None or booking.progress == "cancelled":
            desk.call_off(call, "cancelled" if booking else "removed")
            continue
        if is_over(booking, desk.now):
            desk.close(call)
            continue
        crew, out = known.get(booking.crew or ""), is_out(booking, desk.now, zone_named(call.facts.time_zone))
        if _is_outdated(call, booking, crew, desk):
            # Otherwise the next verdict asks afresh, at an hour that suits a crew which is not out.
            is_same_crew = (call.crew or "") == (booking.crew or "")
            is_there = out or (is_same_crew and call.begun and not call.answered)
            if call.is_stopping and is_there and not call.has_heard.override_made:
                desk.ask_again(call, booking.crew, crew)
            else:
                desk.hand_over(call, booking.crew)
                review_soon(connection, booking.id, desk.now)
        elif call.escalate_at and call.escalate_at <= desk.now:
            if out or call.begun or call.eased:  # an eased call is escalated only if its crew was out
                _escalate(call, booking, crew, desk)
            else:  # the query cannot tell that it is outside the job's daily hours
                call.escalate_at = desk.now + MINUTE
                desk.keep(call)
    desk.save(connection)


def _is_outdated(call: Call, booking: Booking, crew: Crew | None, desk: Desk) -> bool:
    if (call.crew or "") != (booking.crew or "") or call.made <= desk.now - CALL_LIFE:
        return True
    was, is_now = (
        {"sms": call.phone, "email": call.email},
        {"sms": crew and crew.phone, "email": crew and crew.email},
    )
    readdressed = any(was[medium] != is_now[medium] for medium in media_in_use(desk.settings))
    return readdressed and call.is_stopping and not call.answered


def _escalate(call: Call, booking: Booking, crew: Crew | None, desk: Desk) -> None:
    notice = replace(call.facts, out=True, progress=booking.progress, phone=crew.phone if crew else None)
    call.tell(call.has_heard, notice)
    if call.eased:
        # Dropping it would spare a phone call, but nobody knows that this crew came through the hazard.
        notice = replace(notice, since_asked="eased")
    if call.escalations == 0:
        if not (call.failed or call.eased):
            desk.send(call, "remind", notice)
        if desk.tell_supervisor(call, notice, crew):
            call.escalations, call.escalate_at = 1, desk.now + desk.patience
            return
    call.escalations, call.escalate_at = 2, None
    desk.tell_dispatch(call, notice, crew)
