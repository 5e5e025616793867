"""Crews, and how to reach them."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path, Response
from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection

from weatherwyze.api.errors import problems
from weatherwyze.api.guard import needs
from weatherwyze.api.serving import Serving
from weatherwyze.domain.words import folded
from weatherwyze.people.crew_details import BadDetail, crew_from
from weatherwyze.people.crews import Crew, all_crews, crews_named, delete_crew, put_crews

CrewName = Annotated[str, Path(description="A booking's `wwz_crew`, whatever its case and spacing.")]


class _Body(BaseModel):
    # A misspelt field is refused, since ignoring it would leave a crew with no number.
    model_config = ConfigDict(use_attribute_docstrings=True, extra="forbid")


class Supervisor(_Body):
    name: str | None = None
    phone: str | None = None
    email: str | None = None


class CrewDetails(_Body):
    name: str | None = None
    """It may be left out of a request, since the address gives it."""
    phone: str | None = None
    """One number that takes text messages: ten digits, or + and a country code. Stored as +13135550101."""
    email: str | None = None
    """One address."""
    language: str | None = None
    """Of its messages: `en` or `fr`. The default is the service's."""
    units: str | None = None
    """Of its messages: `us` or `metric`. The default is the service's, or else the site's."""
    territory: str | None = None
    supervisor: Supervisor | None = None
    """Who is told when the crew does not answer a Stop."""


class Crews(BaseModel):
    crews: list[CrewDetails]


# Readers are left out: their keys sit on wall displays and in reports, and these are people's own phones.
router = APIRouter(prefix="/api/v1/crews", tags=["Crews"], dependencies=[Depends(needs("dispatcher"))])
_ADMIN = [Depends(needs("admin"))]  # a change to a crew changes where messages go


@router.get("", responses=problems(401, 403))
async def list_crews(service: Serving) -> Crews:
    """Every crew, by name."""
    return Crews(crews=[_details(crew) for crew in await service.database.read(all_crews)])


@router.get("/{name:path}", responses=problems(401, 403, 404, 422))
async def get_crew(service: Serving, name: CrewName) -> CrewDetails:
    """One crew."""
    found = await service.database.read(crews_named, [_crew(name, CrewDetails()).name])
    if not found:
        raise _no_crew(name)
    return _details(*found.values())


@router.put(
    "/{name:path}",
    dependencies=_ADMIN,
    responses={201: {"model": CrewDetails, "description": "Created."}, **problems(400, 401, 403, 422)},
)
async def put_crew(service: Serving, name: CrewName, details: CrewDetails, response: Response) -> CrewDetails:
    """Creates the crew, or replaces it whole: what the body leaves out is cleared."""
    crew = _crew(name, details)
    if await service.database.write(_put, crew):
        response.status_code = 201
    return _details(crew)


@router.delete("/{name:path}", status_code=204, dependencies=_ADMIN, responses=problems(401, 403, 404, 422))
async def remove_crew(service: Serving, name: CrewName) -> None:
    """Its bookings stay, and it gets no more messages."""
    if not await service.database.write(delete_crew, _crew(name, CrewDetails()).name):
        raise _no_crew(name)


def _put(connection: Connection, crew: Crew) -> bool:
    """Whether it is new."""
    is_new = not crews_named(connection, [crew.name])
    put_crews(connection, [crew])
    return is_new


def _no_crew(name: str) -> HTTPException:
    return HTTPException(404, f"there is no crew named {name!r}")


def _crew(name: str, details: CrewDetails) -> Crew:
    if details.name is not None and folded(details.name) != folded(name):
        raise HTTPException(422, "name: it differs from the name in the address")
    supervisor = {f"supervisor_{field}": value for field, value in details.supervisor or Supervisor()}
    try:
        return crew_from(details.model_dump(exclude={"supervisor"}) | supervisor | {"name": name})
    except BadDetail as bad:
        raise HTTPException(422, f"{bad.field.replace('_', '.')}: {bad}") from None


def _details(crew: Crew) -> CrewDetails:
    supervisor = Supervisor(
        name=crew.supervisor_name, phone=crew.supervisor_phone, email=crew.supervisor_email
    )
    return CrewDetails(
        name=crew.name,
        phone=crew.phone,
        email=crew.email,
        language=crew.language,
        units=crew.units,
        territory=crew.territory,
        supervisor=None if supervisor == Supervisor() else supervisor,
    )
