"""The crews: dispatchers read the list, and an admin changes it by hand or from a spreadsheet."""

import asyncio
from collections.abc import Mapping
from math import ceil
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from sqlalchemy import Connection
from starlette.datastructures import UploadFile

from weatherwyze.answering.gateways import media_in_use
from weatherwyze.board.listing import PAGE_SIZE
from weatherwyze.board.unreachable import unreachable_crews
from weatherwyze.people.crew_details import LONGEST_DETAIL, BadDetail, crew_from, read_detail
from weatherwyze.people.crews import Crew, all_crews, crews_named, delete_crew, put_crews
from weatherwyze.sheets import SheetError
from weatherwyze.sheets.crews import LARGEST_CREW_FILE, MOST_CREW_ROWS, read_crews, save_crews
from weatherwyze.sheets.limits import MEGABYTE
from weatherwyze.text.folding import fold
from weatherwyze.web.visit import Visit, Visiting, see


async def _admin_only(request: Request) -> None:
    request.user.require("admin")


router = APIRouter(prefix="/crews")
_ADMIN = [Depends(_admin_only)]  # a change to a crew changes where messages go


@router.get("")
async def list_crews(visit: Visiting, search: str = "", page: Annotated[int, Query(ge=1)] = 1) -> Response:
    visit.request.user.require("dispatcher")  # a reader is often a screen on a wall
    database, wanted = visit.service.database, fold(search)
    media = media_in_use(visit.service.settings)
    every = await database.read(all_crews)
    found = [crew for crew in every if wanted in fold(" ".join(filter(None, crew)))]
    found.sort(key=lambda crew: fold(crew.name))
    pages = ceil(len(found) / PAGE_SIZE)
    page = max(1, min(page, pages))
    return visit.page(
        "crews/list.html",
        crews=found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        total=len(every),
        unreachable=await database.read(unreachable_crews, visit.service.clock(), media),
        is_admin=visit.request.user.may_act_as("admin"),
        search=search,
        page=page,
        pages=pages,
    )


@router.get("/edit", dependencies=_ADMIN)
async def crew_form(visit: Visiting, name: str = "") -> Response:
    """For the crew of that name, or for a new one."""
    found = await visit.service.database.read(crews_named, [_readable(name)])
    crew = next(iter(found.values()), Crew(name))
    return _form(visit, crew._asdict(), is_new=not found)


@router.post("/edit", dependencies=_ADMIN)
async def save_crew(visit: Visiting) -> Response:
    form = await visit.request.form()
    typed, is_new = {field: str(form.get(field, "")) for field in Crew._fields}, "new" in form
    try:
        crew = crew_from(typed)
    except BadDetail as bad:
        return _form(visit, typed, is_new, bad.say(visit.language), bad.field)
    if not await visit.service.database.write(_put, crew, is_new):
        problem = visit.gettext("A crew of this name exists. Edit it from the list, or choose another name.")
        return _form(visit, typed, is_new, problem, "name")
    return see("/crews")


@router.post("/remove", dependencies=_ADMIN)
async def remove_crew(visit: Visiting) -> Response:
    name = str((await visit.request.form()).get("name", ""))
    await visit.service.database.write(delete_crew, _readable(name))
    return see("/crews")


@router.get("/import", dependencies=_ADMIN)
async def import_form(visit: Visiting) -> Response:
    return _import_page(visit)


@router.post("/import", dependencies=_ADMIN)
async def import_crews(visit: Visiting) -> Response:
    file = (await visit.request.form()).get("file")
    if not isinstance(file, UploadFile) or not file.filename:
        return _import_page(visit, visit.gettext("Choose a file."))
    try:
        sheet = await asyncio.to_thread(read_crews, await file.read())
    except SheetError as error:
        return _import_page(visit, error.text(visit.language))
    finally:
        await file.close()
    if not sheet.rows:
        return _import_page(visit, visit.gettext("The file holds no crews."))
    # There is no preview: an import removes nothing, and a corrected file can be sent again.
    saved = await visit.service.database.write(save_crews, sheet.rows)
    return _import_page(visit, saved=saved, left_out=sheet.problems, unread_columns=sheet.unread_columns)


def _readable(name: str) -> str:
    """Empty for a name that no crew can have."""
    try:
        return read_detail("name", name) or ""
    except BadDetail:
        return ""


def _put(connection: Connection, crew: Crew, is_new: bool) -> bool:
    if is_new and crews_named(connection, [crew.name]):
        return False
    put_crews(connection, [crew])
    return True


def _form(
    visit: Visit, typed: Mapping[str, str | None], is_new: bool, problem: str = "", bad_field: str = ""
) -> Response:
    return visit.page(
        "crews/form.html",
        400 if problem else 200,
        typed=typed,
        is_new=is_new,
        problem=problem,
        bad_field=bad_field,
        longest=LONGEST_DETAIL,
    )


def _import_page(visit: Visit, problem: str = "", **outcome: object) -> Response:
    limits = {"rows": visit.number(MOST_CREW_ROWS), "megabytes": LARGEST_CREW_FILE // MEGABYTE}
    return visit.page("crews/import.html", 400 if problem else 200, problem=problem, limits=limits, **outcome)
