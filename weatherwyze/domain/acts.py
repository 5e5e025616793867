"""One thing that a person did about a booking, or was sent."""

import re
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

Kind = Literal[
    "stopped",
    "stop_lifted",
    "overridden",
    "override_lapsed",
    "manually_checked",
    "manual_check_lapsed",
    "tailored",
    "saved",
    "edited",
    "removed",
    "coordinates_confirmed",
    "asked",
    "sent",
    "not_sent",
    "acknowledged",
    "told_by_phone",
    "escalated_to_supervisor",
    "escalated_to_dispatch",
    "conditions_confirmed",
]

_PHONE = re.compile(r"\+[0-9]{8,15}")


EditedField = Literal[
    "start",
    "end",
    "progress",
    "name",
    "crew",
    "work",
    "coordinates",
    "address1",
    "city",
    "state",
    "postal_code",
]


class Edit(BaseModel):
    """One field of a booking, as it was and as it became. A time is in ISO 8601."""

    model_config = ConfigDict(frozen=True)

    field: EditedField
    old: str
    new: str


class Act(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    time: datetime
    kind: Kind
    by: str = ""
    """Empty when the service did it."""
    to: str = ""
    """Who was asked, or sent a message."""
    address: str = ""
    text: str = ""
    """A reason, a note, or a message without its link."""
    controls: str = ""
    until: datetime | None = None
    call: int | None = None
    """The same number on a Stop's messages, escalations and answer."""
    edits: tuple[Edit, ...] = ()

    def without_contacts(self) -> "Act":
        """For a reader, who is shown nobody's number or address."""
        return self.model_copy(update={"address": "", "text": _PHONE.sub("…", self.text)})
