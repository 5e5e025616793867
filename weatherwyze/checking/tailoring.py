"""What fits the limits to one job: its height, machine, customer and daily hours."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, TypeVar
from uuid import UUID

from sqlalchemy import Connection

from weatherwyze.bookings.acts import add_acts
from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.bookings.local_edits import NoSuchRow, WrongVersion
from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.domain.acts import Act
from weatherwyze.domain.booking import Booking, WorkOrder
from weatherwyze.domain.daily_hours import DailyHours, daily_hours_of
from weatherwyze.domain.question import BadQuestion
from weatherwyze.policy.values import height_of, write_height

LONGEST_NAME = 250
# Not before three digits: "1,000 ft" is a mast in English and a step in French.
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)(?!\d{3}(?!\d))")
_THOUSANDS_POINT = re.compile(r"\s*[12]\.\d{3}(?!\d)")  # as in "1.250 ft"

_Value = TypeVar("_Value")


class BadTailoring(BadQuestion):
    def __init__(self, field: str, cause: BadQuestion) -> None:
        super().__init__(str(cause))
        self.field = field


class Tailoring(NamedTuple):
    height: float | None = None  # in metres
    equipment: str | None = None
    customer: str | None = None
    daily_hours: DailyHours | None = None

    @classmethod
    def read(
        cls, height: str | None, equipment: str | None, customer: str | None, daily_hours: str | None
    ) -> "Tailoring":
        """From what someone typed. Blank text gives nothing."""
        return cls(
            _field("height", read_height, height),
            _field("equipment", read_name, equipment),
            _field("customer", read_name, customer),
            _field("daily_hours", daily_hours_of, daily_hours),
        )

    @classmethod
    def of(cls, booking: Booking, order: WorkOrder | None) -> "Tailoring":
        hours = daily_hours_of(booking.daily_hours) if booking.daily_hours else None
        return cls(order.height, order.equipment, order.customer, hours) if order else cls(daily_hours=hours)

    @property
    def stored_hours(self) -> str | None:
        return str(self.daily_hours) if self.daily_hours else None

    def written(self) -> dict[str, str]:
        """Each field as text that `read` takes back."""
        height = "" if self.height is None else write_height(self.height)
        texts = (height, self.equipment or "", self.customer or "", self.stored_hours or "")
        return dict(zip(self._fields, texts, strict=True))


def edition_of(stored: StoredBooking) -> str:
    """It changes with every edit of the booking or its work order."""
    return f"{stored.version} {stored.stored_order.version if stored.stored_order else ''}"


def tailor(
    connection: Connection, key: UUID, tailoring: Tailoring, edition_seen: str, by: str, now: datetime
) -> None:
    """Synced bookings take it too. It can loosen limits, so it goes on the record under a name."""
    stored = bookings_by_id(connection, [key]).get(key)
    if stored is None:
        raise NoSuchRow("booking", key)
    if Tailoring.of(stored.booking, stored.order) == tailoring:  # as after a double click
        return
    if stored.order is None or edition_of(stored) != edition_seen:
        raise WrongVersion(f"booking {key} has changed since it was read; read it again")
    height, equipment, customer, _ = tailoring
    put_work_orders(
        connection, [replace(stored.order, height=height, equipment=equipment, customer=customer)], now
    )
    put_bookings(connection, [replace(stored.booking, daily_hours=tailoring.stored_hours)], now)
    text = ", ".join(value or "–" for value in tailoring.written().values())
    add_acts(connection, [(key, Act(time=now, kind="tailored", by=by, text=text))])


def read_height(text: str) -> float:
    metres = height_of(_DECIMAL_COMMA.sub(".", text))
    if metres < 1 and _THOUSANDS_POINT.match(text):
        raise BadQuestion(f"the height {text!r} could be over 1000 ft: write it with no thousands separator")
    return metres


def read_name(text: str) -> str:
    """Of a machine or a customer. It is on one line, since it ends up inside a sentence."""
    if len(text) > LONGEST_NAME:
        raise BadQuestion(f"the name of a machine or a customer can have {LONGEST_NAME} characters at most")
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def _field(name: str, read: Callable[[str], _Value], text: str | None) -> _Value | None:
    try:
        return read(text) if text and text.strip() else None
    except BadQuestion as error:
        raise BadTailoring(name, error) from None
