"""People's word on a booking: a Stop, an override, a manual check, and a crew told by phone."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, HTTPException, Path, Request
from pydantic import AwareDatetime, BaseModel, ConfigDict
from sqlalchemy import Connection

from weatherwyze.answering.answers import told_by_phone
from weatherwyze.answering.desk import Desk
from weatherwyze.api.bodies import json_body, parsed
from weatherwyze.api.errors import problems
from weatherwyze.api.guard import needs
from weatherwyze.api.serving import Serving
from weatherwyze.bookings.local_edits import NoSuchRow
from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.checking import rulings
from weatherwyze.checking.rulings import Reason

BookingId = Annotated[UUID, Path(alias="id", description="The booking's id, with or without braces.")]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class StopRequest(_Body):
    reason: Reason


class OverrideRequest(_Body):
    reason: Reason
    controls: Reason
    until: AwareDatetime
    """Within 12 hours."""


class ManualCheckRequest(_Body):
    note: Reason
    """What was looked at, and what it showed."""
    until: AwareDatetime
    """Within 12 hours."""


class ToldRequest(_Body):
    call: int
    """As the booking's verdict gave it."""


class StopReply(BaseModel):
    id: UUID
    by: str
    reason: str
    made: AwareDatetime


class RulingReply(BaseModel):
    by: str
    until: AwareDatetime


router = APIRouter(prefix="/api/v1/bookings/{id}", tags=["People"])
_REFUSALS = problems(401, 403, 404, 409, 413, 422)
_DISPATCHER, _SUPERVISOR = [Depends(needs("dispatcher"))], [Depends(needs("supervisor"))]


@router.get("/stops", responses=problems(401, 404, 422))
async def list_stops(service: Serving, key: BookingId) -> list[StopReply]:
    """People's Stops that have not been lifted."""
    stored = await service.database.read(_booking, key)
    return [StopReply(**stop._asdict()) for stop in stored.rulings.stops]


@router.post(
    "/stops",
    status_code=201,
    dependencies=_DISPATCHER,
    responses=_REFUSALS,
    openapi_extra=json_body(StopRequest),
)
async def stop_work(service: Serving, key: BookingId, request: Request) -> StopReply:
    """Stops the work, whatever the weather, until a person lifts it."""
    asked = await parsed(request, StopRequest)
    return StopReply(**(await rulings.stop_work(service.bookings, key, request.user, asked.reason))._asdict())


@router.delete(
    "/stops/{stop_id}", status_code=204, dependencies=_DISPATCHER, responses=problems(401, 403, 404, 422)
)
async def lift_stop(service: Serving, key: BookingId, stop_id: UUID, request: Request) -> None:
    """Only a supervisor or an admin lifts another person's."""
    await rulings.lift_stop(service.bookings, key, request.user, stop_id)


@router.post(
    "/overrides",
    status_code=201,
    dependencies=_SUPERVISOR,
    responses=_REFUSALS,
    openapi_extra=json_body(OverrideRequest),
)
async def override_stop(service: Serving, key: BookingId, request: Request) -> RulingReply:
    """The status stays `stop`. An edit, or a new or worse hazard, ends it. 409 for a threat to life."""
    asked = await parsed(request, OverrideRequest)
    await rulings.override_stop(
        service.bookings, key, request.user, asked.reason, asked.controls, asked.until
    )
    return RulingReply(by=request.user.name, until=asked.until)


@router.post(
    "/manual-checks",
    status_code=201,
    dependencies=_DISPATCHER,
    responses=_REFUSALS,
    openapi_extra=json_body(ManualCheckRequest),
)
async def check_manually(service: Serving, key: BookingId, request: Request) -> RulingReply:
    """For a booking that is Not checked. The status stays `unknown`."""
    asked = await parsed(request, ManualCheckRequest)
    await rulings.check_manually(service.bookings, key, request.user, asked.note, asked.until)
    return RulingReply(by=request.user.name, until=asked.until)


@router.post(
    "/told-by-phone",
    status_code=204,
    dependencies=_DISPATCHER,
    responses=_REFUSALS,
    openapi_extra=json_body(ToldRequest),
)
async def record_told_by_phone(service: Serving, key: BookingId, request: Request) -> None:
    """The caller has spoken to the crew, and answers for its Stop. 409 if a newer one has come."""
    asked, desk = await parsed(request, ToldRequest), Desk(service.settings, service.clock())
    await service.database.read(_booking, key)
    if not await service.database.write(told_by_phone, key, asked.call, request.user.name, desk):
        raise HTTPException(409, "that is not this booking's present Stop; read its verdict again")


def _booking(connection: Connection, key: UUID) -> StoredBooking:
    if stored := bookings_by_id(connection, [key]).get(key):
        return stored
    raise NoSuchRow("booking", key)
