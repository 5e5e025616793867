"""The kinds of value that a column can hold, and what a client may write into each."""

import re
from datetime import UTC, datetime
from enum import Enum
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import AfterValidator, Field, FiniteFloat, TypeAdapter

from weatherwyze.checking.tailoring import read_height
from weatherwyze.dataverse.rows import FIELD_SERVICE_PROGRESS
from weatherwyze.domain.daily_hours import daily_hours_of

# On Break and In Progress are both "on site", which reads back as the later of the two.
STATUS_NUMBERS = {progress: number for number, progress in FIELD_SERVICE_PROGRESS.items()}
_WORK_ORDER_ADDRESS = re.compile(r"(?:.*/)?msdyn_workorders\(([^()]*)\)")
_GUID = TypeAdapter(UUID)


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("text cannot hold a NUL character")
    return text


def _moment(text: str) -> datetime:
    # Not pydantic's reading, which takes "20270105" for seconds since 1970.
    moment = datetime.fromisoformat(text.upper())
    if moment.tzinfo is None:
        raise ValueError("a time needs a Z or an offset, as in 2027-01-05T13:00:00Z")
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
Moment = Annotated[
    str, Field(max_length=50, json_schema_extra={"format": "date-time"}), AfterValidator(_moment)
]

Label = Annotated[str, Field(max_length=250), AfterValidator(_without_nul)]
PostalCode = Annotated[str, Field(max_length=20), AfterValidator(_without_nul)]
Latitude = Annotated[FiniteFloat, Field(ge=-90, le=90)]
Longitude = Annotated[FiniteFloat, Field(ge=-180, le=180)]
WholeSecond = Annotated[Moment, AfterValidator(lambda moment: moment.replace(microsecond=0))]
StatusNumber = Annotated[
    Literal[690970000, 690970001, 690970002, 690970003, 690970004, 690970005],
    AfterValidator(FIELD_SERVICE_PROGRESS.get),
]
Height = Annotated[str, Field(max_length=40), AfterValidator(read_height)]
DailyHours = Annotated[str, Field(max_length=40), AfterValidator(lambda text: str(daily_hours_of(text)))]
WorkOrderAddress = Annotated[str, Field(max_length=500), AfterValidator(_work_order_id)]


class Kind(Enum):
    TEXT = ("text in single quotes", Text)
    NUMBER = ("a number", FiniteFloat)
    HEIGHT = ("a height with its unit, such as '200 ft'", Height)  # text to a client, and metres in SQL
    TIME = ("a time with an offset, such as 2027-01-05T13:00:00Z", Moment)
    GUID = ("a GUID", UUID)
    BOOLEAN = ("true or false", bool)

    def __init__(self, wanted: str, annotation: Any) -> None:
        self.wanted = wanted
        self.adapter: TypeAdapter[Any] = TypeAdapter(annotation)
