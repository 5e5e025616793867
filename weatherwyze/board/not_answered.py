"""Who is under a Stop and has not answered. A storm can make thousands, so few are read whole."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection, or_, select

from weatherwyze.answering.answers import Unanswered
from weatherwyze.answering.calls import IS_UNANSWERED, calls_where
from weatherwyze.answering.tables import calls
from weatherwyze.board.queries import NAME
from weatherwyze.bookings import queries
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.db.batches import batches
from weatherwyze.domain.presence import is_out
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.people.crews import crews_named
from weatherwyze.text.notices import exposure_order


class Waiting(NamedTuple):
    id: UUID
    crew: str | None
    name: str | None


def not_answered(connection: Connection, now: datetime) -> tuple[list[Unanswered], list[Waiting]]:
    """Those who are out or were not reached, in the order to call them. Then the rest, the soonest first."""
    joined = calls.join(bookings, bookings.c.id == calls.c.booking_id).outerjoin(work_orders)
    may_be_urgent = or_(calls.c.failed, queries.is_out(now))
    query = select(may_be_urgent, bookings.c.id, bookings.c.crew, NAME).select_from(joined)
    query = query.where(IS_UNANSWERED, ~queries.is_over(now)).order_by(bookings.c.start, bookings.c.id)
    rows = connection.execute(query).all()
    read = [
        each for ids in batches([row[1] for row in rows if row[0]]) for each in _whole(connection, ids, now)
    ]
    urgent = {each.call.booking_id: each for each in read if each.out or each.call.failed}
    return (
        sorted(urgent.values(), key=lambda each: (not each.out, exposure_order(each.facts), each.call.made)),
        [Waiting(key, crew, name) for _, key, crew, name in rows if key not in urgent],
    )


def _whole(connection: Connection, ids: Sequence[UUID], now: datetime) -> Iterator[Unanswered]:
    found = queries.bookings_by_id(connection, ids)
    crews = crews_named(connection, [stored.booking.crew for stored in found.values()])
    for call in calls_where(connection, IS_UNANSWERED, calls.c.booking_id.in_(found)):
        stored, facts = found[call.booking_id], call.facts
        out = is_out(stored.booking, now, zone_named(facts.time_zone))  # SQL knows nothing of daily hours
        yield Unanswered(call, facts, stored, crews.get(stored.booking.crew or ""), out)
