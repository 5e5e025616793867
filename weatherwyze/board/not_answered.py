"""Who is under a Stop and has not answered. A storm can make thousands, so few are read whole."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection, exists, or_, select

from weatherwyze.answering.answers import Unanswered, unanswered
from weatherwyze.answering.calls import IS_UNANSWERED
from weatherwyze.answering.tables import calls
from weatherwyze.board.queries import NAME
from weatherwyze.bookings import queries
from weatherwyze.bookings.tables import bookings, work_orders


class Waiting(NamedTuple):
    id: UUID
    crew: str | None
    name: str | None


def not_answered(connection: Connection, now: datetime) -> tuple[list[Unanswered], list[Waiting]]:
    """Those who are out or were not reached, in the order to call them. Then the rest, the soonest first."""
    is_out = exists().where(bookings.c.id == calls.c.booking_id, queries.is_out(now)).correlate(calls)
    read = unanswered(connection, now, or_(calls.c.failed, calls.c.begun, is_out))
    # SQL knows nothing of daily hours, so some of those are at home.
    urgent = [each for each in read if each.out or each.call.failed]
    listed = {each.call.id for each in urgent}
    joined = calls.join(bookings, bookings.c.id == calls.c.booking_id).outerjoin(work_orders)
    query = select(calls.c.id, bookings.c.id, bookings.c.crew, NAME).select_from(joined)
    query = query.where(IS_UNANSWERED, ~queries.is_over(now)).order_by(bookings.c.start, bookings.c.id)
    others = [Waiting._make(row) for call_id, *row in connection.execute(query) if call_id not in listed]
    return urgent, others
