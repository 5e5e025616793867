"""What a tenant calls: the webhook, and the check of an unsaved booking."""

from typing import Annotated
from uuid import UUID

import orjson
from fastapi import APIRouter, Depends, Request, Response
from pydantic import AwareDatetime, ConfigDict, Field, JsonValue, with_config

from weatherwyze.api.bodies import json_body, parsed
from weatherwyze.api.errors import problems
from weatherwyze.api.guard import needs
from weatherwyze.api.serving import Serving
from weatherwyze.api.tailoring import TailoredRequest
from weatherwyze.checking.previews import preview
from weatherwyze.dataverse.order_details import Named, as_if_synced
from weatherwyze.dataverse.webhook import Event, take_event
from weatherwyze.domain.booking import WorkOrder
from weatherwyze.domain.question import window_of
from weatherwyze.domain.verdict import Verdict
from weatherwyze.domain.words import Language
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.service import Service
from weatherwyze.text.quantities import Units
from weatherwyze.text.report import VerdictReport, report
from weatherwyze.text.speaker import speaker_for
from weatherwyze.text.tile import tile

Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Text = Annotated[str, Field(max_length=250)]  # as long as a street may be in Dynamics

_ORDER_FIELDS = WorkOrder.__dataclass_fields__.keys() - {
    "account_id",
    "account_name",
    "asset_id",
    "asset_name",
}
_EXAMPLE: dict[str, JsonValue] = {
    "start": "2027-01-05T13:00:00Z",
    "end": "2027-01-05T17:00:00Z",
    "latitude": 42.33,
    "longitude": -83.05,
    "incident_type": "Roof repair",
}


class PreviewRequest(TailoredRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    start: AwareDatetime
    end: AwareDatetime
    booking_id: UUID | None = None
    """The stored booking that this edits. Its Stops still apply. A field left out keeps its value."""
    work_order_id: UUID | None = None
    """Likewise, the stored work order. Default: the booking's. An id that is not stored counts as new."""
    under_way: bool | None = None
    """The crew is travelling or on site."""
    latitude: Latitude | None = None
    """The work order's, as are `longitude`, `postal_code` and `country`."""
    longitude: Longitude | None = None
    postal_code: Text | None = None
    country: Text | None = None
    address1: Text | None = None
    """The work order's, as is `city`. Never geocoded: with either alone, the account's site gives no Go."""
    city: Text | None = None
    location_latitude: Latitude | None = None
    """The functional location's."""
    location_longitude: Longitude | None = None
    location_postal_code: Text | None = None
    account_latitude: Latitude | None = None
    """The service account's."""
    account_longitude: Longitude | None = None
    account_postal_code: Text | None = None
    booking_latitude: Latitude | None = None
    """The booking's own. It may be the technician's position, so it never gives a Go."""
    booking_longitude: Longitude | None = None
    work: Text | None = None
    """A kind of work. It applies together with those that `incident_type` and `work_order_type` name."""
    incident_type: Text | None = None
    work_order_type: Text | None = None
    account_id: UUID | None = None
    """The service account, whose limits apply beside those of any `customer`."""
    account_name: Text | None = None
    asset_id: UUID | None = None
    """The customer asset, whose limits apply beside those of any `equipment`."""
    asset_name: Text | None = None
    language: Language | None = None
    """Default: the service's."""
    units: Units | None = None
    """Default: the service's, or else those of the site's country."""

    async def verdict(self, service: Service) -> Verdict:
        given, tailoring = self.model_dump(exclude_unset=True), self.tailoring
        given |= {name: value for name, value in tailoring._asdict().items() if name in given}
        of_booking = {
            name: given[f"booking_{name}"] for name in ("latitude", "longitude") if f"booking_{name}" in given
        }
        if self.under_way is not None:
            of_booking["progress"] = "on_site" if self.under_way else "scheduled"
        if "daily_hours" in given:
            of_booking["daily_hours"] = tailoring.stored_hours
        of_order = {name: value for name, value in given.items() if name in _ORDER_FIELDS}
        named = {
            "account": Named(self.account_id, self.account_name),
            "asset": Named(self.asset_id, self.asset_name),
        }
        if tenants := {kind: each for kind, each in named.items() if each.name}:
            of_order |= await service.database.read(as_if_synced, self.work_order_id, tenants, service.policy)
        window = window_of(self.start, self.end)
        return await preview(
            service.bookings, window, self.booking_id, of_booking, self.work_order_id, of_order
        )


@with_config(ConfigDict(use_attribute_docstrings=True))
class PreviewReport(VerdictReport):
    tile: str
    """At most 400 characters, for `wwz_summary`. A Go or a Caution gives its expiry after its status."""


router = APIRouter(tags=["Dynamics 365"])


@router.post(
    "/api/v1/bookings/preview",
    response_model=PreviewReport,
    responses=problems(401, 413, 422),
    openapi_extra=json_body(PreviewRequest),
)
async def preview_booking(service: Serving, request: Request) -> Response:
    """Checks an unsaved booking, and stores nothing. No location, or unmapped work, is `unknown`."""
    asked = await parsed(request, PreviewRequest)
    verdict = await asked.verdict(service)
    language, units = asked.language or service.settings.language, asked.units or service.settings.units
    text = tile(verdict, zone_named(verdict.site.time_zone), language, units)
    body = {**report(speaker_for(verdict, language, units)), "tile": text}
    return Response(orjson.dumps(body), media_type="application/json")


@router.post(
    "/api/v1/dynamics/webhook",
    status_code=204,
    dependencies=[Depends(needs("dispatcher"))],
    responses=problems(401, 403, 413, 422),
    openapi_extra=json_body(Event),
)
async def take_webhook(service: Serving, request: Request) -> None:
    """Has the booking, or the work order's bookings, read again from the tenant. Other tables pass."""
    await take_event(service.database, await parsed(request, Event), service.clock())
