"""A dispatcher's word that a work order's coordinates fit its new address."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, HTTPException, Path, Request
from pydantic import BaseModel, ConfigDict, Field

from weatherwyze.api.bodies import json_body, parsed
from weatherwyze.api.errors import problems
from weatherwyze.api.guard import needs
from weatherwyze.api.serving import Serving
from weatherwyze.bookings.local_edits import NoSuchRow, WrongVersion, confirm_coordinates


class Confirmation(BaseModel):
    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, json_schema_extra={"examples": [{"etag": 'W/"4071"'}]}
    )

    etag: Annotated[str, Field(max_length=100)]
    """The work order's `@odata.etag`, as read from this service along with the address."""


router = APIRouter(tags=["Checks"])


@router.post(
    "/api/v1/work-orders/{id}/confirm-coordinates",
    status_code=204,
    dependencies=[Depends(needs("dispatcher"))],
    responses=problems(401, 403, 404, 409, 413, 422),
    openapi_extra=json_body(Confirmation),
)
async def confirm_work_order_coordinates(
    service: Serving,
    key: Annotated[UUID, Path(alias="id", description="The work order's id, with or without braces.")],
    request: Request,
) -> None:
    """Lifts `old_coordinates` until the address next changes. An outdated `etag` gets 409."""
    version = (await parsed(request, Confirmation)).etag.removeprefix("W/").strip('"')
    try:
        await service.database.write(confirm_coordinates, key, version, request.user.name, service.clock())
    except NoSuchRow as error:
        raise HTTPException(404, str(error)) from None
    except WrongVersion as error:
        raise HTTPException(409, str(error)) from None
