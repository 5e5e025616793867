"""A spreadsheet's way in: upload, preview, then save and watch."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from math import ceil
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Response
from starlette.datastructures import UploadFile

from weatherwyze.board.listing import PAGE_SIZE, standing_of
from weatherwyze.board.queries import STANDINGS, Standing
from weatherwyze.domain.spans import Span
from weatherwyze.domain.standing import shown_until, status_at
from weatherwyze.geo.time_zones import countries_by_zone
from weatherwyze.sheets import MAX_FILE_BYTES, MAX_ROWS, DateOrder, SheetError, read_bookings, zone_named
from weatherwyze.sheets.checks import CheckedRow, results_workbook
from weatherwyze.sheets.saving import import_rows
from weatherwyze.sheets.uploads import Upload, Uploads
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.web.guard import Refusal
from weatherwyze.web.rows import Strip, When, as_of, standing_sentence, strip_of, when_of
from weatherwyze.web.visit import Visit, Visiting, epoch, see

router = APIRouter(prefix="/uploads")

_ZONE_COOKIE = "wwz_sheet_zone"
_DATE_ORDERS: dict[str, DateOrder] = {"dmy": "dmy", "mdy": "mdy"}
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_PATIENCE_SECONDS = 1  # a small file is done by then, and shows no progress bar


class Previewed(NamedTuple):
    checked: CheckedRow
    status: Standing
    when: When | None
    sentence: str
    strip: Strip | None


@router.get("")
async def upload_form(visit: Visiting) -> Response:
    visit.request.user.require("dispatcher")
    return _form(visit, visit.request.cookies.get(_ZONE_COOKIE, ""))


@router.post("")
async def receive(visit: Visiting) -> Response:
    form = await visit.request.form()
    file, zone_name, order = form.get("file"), str(form.get("zone", "")), str(form.get("date_order", ""))
    if not isinstance(file, UploadFile) or not file.filename:
        return _form(visit, zone_name, order, visit.gettext("Choose a file."))
    zone = zone_named(zone_name)
    try:
        data = await file.read()
        rows = await asyncio.to_thread(
            read_bookings, data, time_zone=zone, date_order=_DATE_ORDERS.get(order)
        )
    except SheetError as error:
        return _form(visit, zone_name, order, error.text(visit.language))
    finally:
        await file.close()
    if not rows:
        return _form(visit, zone_name, order, visit.gettext("The file holds no bookings."))
    upload_id = _uploads(visit).begin(file.filename, _owner(visit), rows)
    await asyncio.wait([_find(visit, upload_id).checking], timeout=_PATIENCE_SECONDS)
    response = see(f"/uploads/{upload_id}")
    if zone:
        visit.remember(response, _ZONE_COOKIE, zone.key)
    return response


@router.get("/{upload_id}")
async def preview(visit: Visiting, upload_id: str, page: Annotated[int, Query(ge=1)] = 1) -> Response:
    upload = _find(visit, upload_id)
    checked, pages = upload.checked or [], ceil(len(upload.rows) / PAGE_SIZE)
    page = min(page, pages)
    counts, lapses = await asyncio.to_thread(_tally, visit, checked)
    return visit.page(
        "preview.html",
        upload=upload,
        address=f"/uploads/{upload_id}",
        rows=[_previewed(visit, each) for each in checked[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]],
        unreadable=sum(1 for row in upload.rows if row.problem),
        counts=counts,
        lapses=lapses,
        as_of=as_of(visit),
        page=page,
        pages=pages,
    )


@router.post("/{upload_id}/save")
async def save(visit: Visiting, upload_id: str) -> Response:
    upload = _find(visit, upload_id)
    imported = upload.imported or await import_rows(visit.service, upload.rows)
    upload.imported = upload.imported or imported  # of a double click, the first tells what was added
    return see(f"/uploads/{upload_id}")


@router.post("/{upload_id}/again")
async def again(visit: Visiting, upload_id: str) -> Response:
    _uploads(visit).check_again(_find(visit, upload_id))
    return see(f"/uploads/{upload_id}")


@router.post("/{upload_id}/discard")
async def discard(visit: Visiting, upload_id: str) -> Response:
    _find(visit, upload_id)
    _uploads(visit).discard(upload_id)
    return see("/uploads")


@router.get("/{upload_id}/results.xlsx")
async def results(visit: Visiting, upload_id: str) -> Response:
    checked = _find(visit, upload_id).checked
    if checked is None:
        return see(f"/uploads/{upload_id}")
    now = visit.service.clock()
    current = [each.at(now) for each in checked]
    workbook = await asyncio.to_thread(results_workbook, current, visit.language, visit.units)
    headers = {"Content-Disposition": 'attachment; filename="weatherwyze-results.xlsx"'}
    return Response(workbook, media_type=_XLSX, headers=headers)


def _uploads(visit: Visit) -> Uploads:
    uploads: Uploads = visit.request.app.state.uploads
    return uploads


def _owner(visit: Visit) -> str:
    assert visit.caller
    return visit.caller.digest


def _find(visit: Visit, upload_id: str) -> Upload:
    if upload := _uploads(visit).find(upload_id, _owner(visit)):
        return upload
    raise Refusal(
        404, Translatable("This preview is no longer held. Upload the file again: that makes no duplicates.")
    )


def _form(visit: Visit, zone: str, date_order: str = "", problem: str = "") -> Response:
    ours = sorted(name for name, country in countries_by_zone().items() if country in ("US", "CA", "PR"))
    return visit.page(
        "upload.html",
        400 if problem else 200,
        zones=dict.fromkeys([str(visit.zone), *ours, "UTC"]),
        zone=zone,
        date_order=date_order,
        problem=problem,
        limits={"rows": visit.number(MAX_ROWS), "megabytes": MAX_FILE_BYTES // 1_000_000},
    )


def _tally(
    visit: Visit, checked: Sequence[CheckedRow]
) -> tuple[dict[Standing, int], list[tuple[int, Standing, int]]]:
    now, counts, lapsing = visit.service.clock(), dict.fromkeys(STANDINGS, 0), Counter[tuple[int, Standing]]()
    for verdict in (each.verdict for each in checked):
        standing = (
            standing_of(verdict) if verdict and status_at(verdict, now) == verdict.status else "unknown"
        )
        counts[standing] += 1
        if verdict and standing not in ("unknown", "early"):
            lapsing[epoch(shown_until(verdict)), standing] += 1
    return counts, [(at, standing, rows) for (at, standing), rows in lapsing.items()]


def _previewed(visit: Visit, checked: CheckedRow) -> Previewed:
    row, verdict = checked.row, checked.verdict
    if verdict is None or row.start is None or row.end is None:
        return Previewed(
            checked, "unknown", None, row.problem.text(visit.language) if row.problem else "", None
        )
    when = when_of(visit, Span(row.start, row.end), verdict.site, dated=True)
    if checked.at(visit.service.clock()).lapsed:
        return Previewed(checked, "unknown", when, visit.say(phrases.LAPSED), None)
    standing = standing_of(verdict)
    strip = strip_of(visit, verdict) if standing != "early" else None
    return Previewed(checked, standing, when, standing_sentence(visit, verdict), strip)
