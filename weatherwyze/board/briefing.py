"""One booking, checked now, with the forecast that its verdict rests on."""

from typing import NamedTuple
from uuid import UUID

from weatherwyze.board.listing import BoardRow, board_row
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.domain.forecast import Forecast
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.service import Service


class Briefing(NamedTuple):
    entry: BoardRow
    forecasts: tuple[Forecast, ...] = ()


async def find_board_row(service: Service, booking_id: UUID) -> BoardRow | None:
    stored = (await service.database.read(bookings_by_id, [booking_id])).get(booking_id)
    return board_row(stored, service.policy, service.clock()) if stored else None


async def brief(service: Service, booking_id: UUID) -> Briefing | None:
    """A booking that is over is not checked again, and has no verdict: its history speaks for it."""
    before = await find_board_row(service, booking_id)
    if before is None:
        return None
    if not before.is_open:
        return Briefing(before._replace(standing="unknown", verdict=None))
    outcome = await service.bookings.check(before.stored, Deadline())
    stored = (await service.bookings.keep_and_read([outcome], [booking_id])).get(booking_id)
    if stored is None:
        return None
    after = board_row(stored, service.policy, service.clock())
    same_question = after.stored.question_version == before.stored.question_version
    return Briefing(after, outcome.checked.weather.forecasts.parts if same_question else ())
