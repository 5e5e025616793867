"""A spreadsheet's way in: upload, preview, then save and watch."""

import asyncio
from contextlib import suppress
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Form, Query, Response
from starlette.datastructures import FormData, UploadFile

from weatherwyze.board.listing import PAGE_SIZE
from weatherwyze.board.queries import STANDINGS, Standing
from weatherwyze.sheets import MAX_FILE_BYTES, MAX_ROWS, DateOrder, SheetError, lines, zone_named
from weatherwyze.sheets.checks import results_workbook
from weatherwyze.sheets.lists import find_import, lists_to_offer, recent_imports
from weatherwyze.sheets.matching import ListChoice
from weatherwyze.sheets.plan import Kind
from weatherwyze.sheets.previews import Choices, Upload, discard_upload
from weatherwyze.sheets.saving import Consent, OutOfDate
from weatherwyze.sheets.uploads import Uploads
from weatherwyze.text.catalogue import Translatable
from weatherwyze.web import sheet_words
from weatherwyze.web.guard import Refusal
from weatherwyze.web.rows import as_of
from weatherwyze.web.sheet_lines import SheetView
from weatherwyze.web.sheet_zones import zone_choices
from weatherwyze.web.visit import Visit, Visiting, epoch, see

router = APIRouter(prefix="/uploads")

_ZONE_COOKIE = "wwz_sheet_zone"
_DATE_ORDERS: dict[str, DateOrder] = {"dmy": "dmy", "mdy": "mdy"}
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_LONGEST_FILE_NAME = 200
_NOT_HELD = Translatable("This preview is no longer held. Upload the file again: that makes no duplicates.")


async def _held(visit: Visiting, upload_id: str) -> Upload:
    with suppress(ValueError):
        if upload := await _uploads(visit).find(UUID(upload_id), _owner(visit)):
            return upload
    raise Refusal(404, _NOT_HELD)


Held = Annotated[Upload, Depends(_held)]


@router.get("")
async def upload_form(visit: Visiting) -> Response:
    visit.request.user.require("dispatcher")
    return await _form(visit)


@router.post("")
async def receive(visit: Visiting) -> Response:
    form = await visit.request.form()
    file = form.get("file")
    if not isinstance(file, UploadFile) or not file.filename:
        return await _form(visit, visit.gettext("Choose a file."))
    name = "".join(filter(str.isprintable, file.filename))[:_LONGEST_FILE_NAME]
    try:
        upload_id = await _uploads(visit).begin(name, _owner(visit), await file.read(), _choices(form))
    except SheetError as error:
        return await _form(visit, error.text(visit.language))
    finally:
        await file.close()
    return see(f"/uploads/{upload_id}")


@router.get("/{upload_id}")
async def preview(
    visit: Visiting,
    held: Held,
    status: Standing | None = None,
    change: Kind | None = None,
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    upload, read = await _uploads(visit).refreshed(held), visit.service.database.read
    zone = upload.reading.choices.zone or visit.request.cookies.get(_ZONE_COOKIE, "")
    frame = {
        "upload": upload,
        "address": f"/uploads/{upload.id}",
        "zone": zone,
        "zones": zone_choices(visit, zone),
    }
    if upload.reading.zone_question:
        return visit.page("upload_zone.html", 200, **frame)
    now = visit.service.clock()
    tally = await read(lines.tally, upload.id, now)
    shown, page, pages = await read(lines.page_of_lines, upload.id, change, status, page, PAGE_SIZE, now)
    return visit.page(
        "preview.html",
        200,
        **frame,
        view=SheetView(visit),
        words=sheet_words,
        saved=await read(find_import, upload.id),
        lists=await read(lists_to_offer, upload.owner, upload.reading.edition_of),
        to_confirm=await read(lines.lines_to_confirm, upload.id),
        tally=tally,
        counts={standing: tally.standings.get(standing, 0) for standing in STANDINGS},
        lapses=[(epoch(at), standing, count) for at, standing, count in tally.lapses],
        lines=shown,
        status=status,
        kind=change,
        as_of=as_of(visit),
        page=page,
        pages=pages,
    )


@router.post("/{upload_id}/read")
async def read_otherwise(visit: Visiting, upload: Held) -> Response:
    choices = _choices(await visit.request.form())
    await _uploads(visit).revise(upload, choices)
    response = see(f"/uploads/{upload.id}")
    if choices.zone:
        visit.remember(response, _ZONE_COOKIE, choices.zone)
    return response


@router.post("/{upload_id}/save")
async def save(
    visit: Visiting,
    upload: Held,
    digest: Annotated[str, Form()] = "",
    tick: Annotated[list[int] | None, Form()] = None,
    all_gone: Annotated[bool, Form()] = False,
) -> Response:
    try:
        await _uploads(visit).save(
            upload, Consent(visit.request.user.name, digest, set(tick or ()), all_gone)
        )
    except OutOfDate:
        await _uploads(visit).revise(upload, upload.reading.choices)
        return see(f"/uploads/{upload.id}?outdated=1")
    return see(f"/uploads/{upload.id}")


@router.post("/{upload_id}/again")
async def again(visit: Visiting, upload: Held) -> Response:
    await _uploads(visit).revise(upload, upload.reading.choices)
    return see(f"/uploads/{upload.id}")


@router.post("/{upload_id}/discard")
async def discard(visit: Visiting, upload_id: UUID) -> Response:
    if await _uploads(visit).find(upload_id, _owner(visit)):  # the second of a double click finds none
        await visit.service.database.write(discard_upload, upload_id)
    return see("/uploads")


@router.get("/{upload_id}/results.xlsx")
async def results(visit: Visiting, held: Held) -> Response:
    upload = await _uploads(visit).refreshed(held)
    packed = [] if upload.run else await visit.service.database.read(lines.packed_rows, upload.id)
    if not packed or len(packed) < upload.row_count:
        return see(f"/uploads/{upload.id}")
    now = visit.service.clock()
    workbook = await asyncio.to_thread(
        lambda: results_workbook([lines.unpack(each, now) for each in packed], visit.language, visit.units)
    )
    headers = {"Content-Disposition": 'attachment; filename="weatherwyze-results.xlsx"'}
    return Response(workbook, media_type=_XLSX, headers=headers)


def _choices(form: FormData) -> Choices:
    zone, order, named = (str(form.get(name, "")) for name in ("zone", "date_order", "list_choice"))
    list_choice: ListChoice = "new" if named == "new" else "likeliest"
    with suppress(ValueError):
        list_choice = UUID(named)
    known = zone_named(zone)
    return Choices(known.key if known else None, _DATE_ORDERS.get(order), list_choice)


def _uploads(visit: Visit) -> Uploads:
    uploads: Uploads = visit.request.app.state.uploads
    return uploads


def _owner(visit: Visit) -> str:
    assert visit.caller
    return visit.caller.digest


async def _form(visit: Visit, problem: str = "") -> Response:
    return visit.page(
        "upload.html",
        400 if problem else 200,
        problem=problem,
        limits={"rows": visit.number(MAX_ROWS), "megabytes": MAX_FILE_BYTES // 1_000_000},
        imports=await visit.service.database.read(recent_imports, visit.service.clock()),
        view=SheetView(visit),
    )
