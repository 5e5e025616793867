"""The kinds of value that a column can hold, and what a client may write into each."""

import re
from datetime import UTC, datetime
from enum import Enum
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import AfterValidator, AwareDatetime, Field, FiniteFloat, TypeAdapter

from weatherwyze.domain.booking import Progress

# The numbers of a booking status's msdyn_fieldservicestatus.
STATUS_NUMBERS: dict[Progress, int] = {
    "scheduled": 690970000,
    "travelling": 690970001,
    "on_site": 690970003,
    "completed": 690970004,
    "cancelled": 690970005,
}
ON_BREAK = 690970002  # the crew is still out in the weather
_PROGRESS = {number: name for name, number in STATUS_NUMBERS.items()} | {ON_BREAK: "on_site"}
_WORK_ORDER_ADDRESS = re.compile(r"(?:.*/)?msdyn_workorders\(([^()]*)\)")
_GUID = TypeAdapter(UUID)


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("text cannot hold a NUL character")
    return text


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise ValueError("the year is out of range") from None


def _work_order_id(address: str) -> UUID:
    match = _WORK_ORDER_ADDRESS.fullmatch(address)
    try:
        return _GUID.validate_python(match and match[1])
    except ValueError:
        raise ValueError("write it as /msdyn_workorders(GUID)") from None


Text = Annotated[str, AfterValidator(_without_nul)]
Moment = Annotated[AwareDatetime, AfterValidator(_in_utc)]

Label = Annotated[str, Field(max_length=250), AfterValidator(_without_nul)]
PostalCode = Annotated[str, Field(max_length=20), AfterValidator(_without_nul)]
Latitude = Annotated[FiniteFloat, Field(ge=-90, le=90)]
Longitude = Annotated[FiniteFloat, Field(ge=-180, le=180)]
WholeSecond = Annotated[Moment, AfterValidator(lambda moment: moment.replace(microsecond=0))]
StatusNumber = Annotated[
    Literal[690970000, 690970001, 690970002, 690970003, 690970004, 690970005], AfterValidator(_PROGRESS.get)
]
WorkOrderAddress = Annotated[str, Field(max_length=500), AfterValidator(_work_order_id)]


class Kind(Enum):
    TEXT = ("text in single quotes", Text)
    NUMBER = ("a number", FiniteFloat)
    TIME = ("a time with an offset, such as 2027-01-05T13:00:00Z", Moment)
    GUID = ("a GUID", UUID)
    BOOLEAN = ("true or false", bool)

    def __init__(self, wanted: str, annotation: Any) -> None:
        self.wanted = wanted
        self.adapter: TypeAdapter[Any] = TypeAdapter(annotation)
