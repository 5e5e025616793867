"""A question as it is typed into the quick-check form, and saving it as a booking."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID, uuid5

from sqlalchemy import Connection

from weatherwyze.bookings.acts import add_acts
from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.checking.checker import Checker
from weatherwyze.checking.tailoring import BadTailoring, Tailoring
from weatherwyze.domain.acts import Act
from weatherwyze.domain.booking import Booking, WorkOrder
from weatherwyze.domain.question import LONGEST_WINDOW, BadQuestion, Question, Site
from weatherwyze.domain.spans import HOUR, MINUTE
from weatherwyze.geo.sites import find_site
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.service import Service
from weatherwyze.text.typed_coordinates import read_coordinates
from weatherwyze.text.typed_times import read_time

_SAVED = UUID("6d1f0a52-7c0e-4b53-9a57-3f4f1c2b8e11")


class Typed(NamedTuple):
    # One field for both: with two, a postal code typed after a click on the map would be ignored.
    place: str = ""
    start: str = ""  # at the site; empty is now
    hours: str = "4"
    work: str = ""
    height: str = ""
    equipment: str = ""
    customer: str = ""
    daily_hours: str = ""

    @property
    def tailoring(self) -> Tailoring:
        try:
            return Tailoring.read(self.height, self.equipment, self.customer, self.daily_hours)
        except BadTailoring as error:
            raise BadField(error.field) from None


class BadField(ValueError):
    def __init__(self, field: str) -> None:
        super().__init__(f"the {field} cannot be used")
        self.field = field


def question_typed(checker: Checker, typed: Typed) -> Question:
    site, now = _site(typed.place), checker.clock()
    try:
        start = read_time(
            typed.start or "now", zone_named(site.time_zone), now.replace(second=0, microsecond=0)
        )
    except BadQuestion:
        raise BadField("start") from None
    try:
        length = _number(typed.hours) * HOUR
    except (ValueError, OverflowError):
        raise BadField("hours") from None
    if not MINUTE <= length <= LONGEST_WINDOW:
        raise BadField("hours")
    if checker.policy.find(typed.work) is None:
        raise BadField("work")
    return checker.question(site, start, start + length, typed.work, **typed.tailoring._asdict())


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _site(place: str) -> Site:
    position = read_coordinates(place)
    try:
        site = find_site(*position) if position else find_site(None, None, " ".join(place.split()))
    except BadQuestion:
        raise BadField("place") from None
    if site.position is None:
        raise BadField("place")
    return site


async def save_as_booking(
    service: Service, question: Question, tailoring: Tailoring, name: str, crew: str, by: str
) -> tuple[UUID, bool]:
    """Saving the same thing twice makes one booking. Also tells whether that has been changed since."""
    site, (start, end) = question.site, question.window
    job = (site.position, start, end, question.work.name, name, crew)
    booking_id = uuid5(_SAVED, repr((*job, *filter(None, tailoring.written().values()))))
    position = site.position if site.located_by == "coordinates" else None
    order = WorkOrder(
        uuid5(booking_id, "work order"),
        postal_code=site.postal_code or None,
        latitude=position.latitude if position else None,
        longitude=position.longitude if position else None,
        work=question.work.name,
        height=tailoring.height,
        equipment=tailoring.equipment,
        customer=tailoring.customer,
    )
    booking = Booking(
        booking_id, start, end, name or None, order.id, crew or None, daily_hours=tailoring.stored_hours
    )
    return booking_id, await service.database.write(_put, order, booking, by, service.clock())


def _put(connection: Connection, order: WorkOrder, booking: Booking, by: str, now: datetime) -> bool:
    if stored := bookings_by_id(connection, [booking.id]).get(booking.id):
        return (stored.booking, stored.order) != (booking, order)
    put_work_orders(connection, [order], now)
    put_bookings(connection, [booking], now)
    add_acts(connection, [(booking.id, Act(time=now, kind="saved", by=by))])
    return False
