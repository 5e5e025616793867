"""POST /api/v1/slots: the next workable slots, for a place or for a stored booking."""

from datetime import time
from typing import Annotated
from uuid import UUID

import orjson
from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import AwareDatetime, ConfigDict, Field

from weatherwyze.api.bodies import json_body, parsed
from weatherwyze.api.checks import EXAMPLE
from weatherwyze.api.errors import problems
from weatherwyze.api.serving import Serving
from weatherwyze.api.tailoring import TailoredRequest
from weatherwyze.checking.slots import USUAL_HOURS, SlotSearch, find_slots, slots_for_booking
from weatherwyze.checking.working_hours import Weekday, WorkingHours
from weatherwyze.domain.question import BadQuestion
from weatherwyze.domain.words import Language
from weatherwyze.geo.sites import find_site
from weatherwyze.service import Service
from weatherwyze.text.quantities import Units
from weatherwyze.text.slots import SlotsReport

ClockTime = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")]

_OF_A_PLACE = {
    "latitude",
    "longitude",
    "postal_code",
    "country",
    "start",
    "end",
    "work",
    *TailoredRequest.model_fields,
}
_EXAMPLE = EXAMPLE | {"day_end": "16:30"}


class SlotsRequest(TailoredRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    booking_id: UUID | None = None
    """A stored booking, in place of a location, `start`, `end`, `work` and what tailors its limits."""
    latitude: Annotated[float, Field(ge=-90, le=90)] | None = None
    longitude: Annotated[float, Field(ge=-180, le=180)] | None = None
    postal_code: Annotated[str, Field(max_length=20)] | None = None
    country: Annotated[str, Field(max_length=100)] | None = None
    start: AwareDatetime | None = None
    end: AwareDatetime | None = None
    """Each slot is as long as `start` to `end`."""
    work: Annotated[str, Field(max_length=200)] | None = None
    not_before: AwareDatetime | None = None
    """Where the search begins. Default: the job's own start, both ways. A past time means now."""
    day_start: ClockTime | None = None
    """On the site's clocks. Default: the start of the job's daily hours, or `07:00`."""
    day_end: ClockTime | None = None
    """Default: their end, or `18:00`. At or before `day_start`, it is on the next day."""
    days: Annotated[list[Weekday], Field(min_length=1, max_length=7)] | None = None
    """Default: `mon` to `fri`."""
    daylight: bool | None = None
    """Keep to daylight. Default: for work aloft, unless `day_start` or `day_end` is given."""
    language: Language | None = None
    """Default: `en`."""
    units: Units | None = None
    """Default: those of the site's country."""

    @property
    def hours(self) -> WorkingHours:
        return WorkingHours(
            time.fromisoformat(self.day_start) if self.day_start else None,
            time.fromisoformat(self.day_end) if self.day_end else None,
            tuple(self.days or USUAL_HOURS.days),
            self.daylight,
        )

    async def search(self, service: Service) -> SlotSearch:
        if self.booking_id:
            if extra := self.model_dump(include=_OF_A_PLACE, exclude_none=True):
                raise BadQuestion(f"give booking_id or {', '.join(extra)}, not both")
            if found := await slots_for_booking(
                service.bookings, self.booking_id, self.hours, self.not_before
            ):
                return found
            raise HTTPException(404, f"there is no booking {self.booking_id}")
        if self.start is None or self.end is None or self.work is None:
            raise BadQuestion("give booking_id, or a location with start, end and work")
        site = find_site(self.latitude, self.longitude, self.postal_code, self.country)
        question = service.checker.question(site, self.start, self.end, self.work, **self.tailoring._asdict())
        return await find_slots(service.checker, question, self.hours, self.not_before)


router = APIRouter(tags=["Checks"])


@router.post(
    "/api/v1/slots",
    response_model=SlotsReport,
    responses=problems(401, 404, 413, 422),
    openapi_extra=json_body(SlotsRequest),
)
async def find_workable_slots(service: Serving, request: Request) -> Response:
    """Up to three windows that are each a Go, within 10 seconds. Crew availability is not checked."""
    asked = await parsed(request, SlotsRequest)
    body = (await asked.search(service)).report(asked.language or "en", asked.units)
    return Response(orjson.dumps(body), media_type="application/json")
