"""An import's own page, where it is undone."""

from collections import Counter
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Form, Response

from weatherwyze.bookings.local_edits import NoSuchRow
from weatherwyze.sheets.lines import MOST_TO_CONFIRM
from weatherwyze.sheets.saving import OutOfDate
from weatherwyze.sheets.undoing import plan_undo, undo_at_any_length
from weatherwyze.web import sheet_words
from weatherwyze.web.sheet_lines import SheetView
from weatherwyze.web.visit import Visiting, see

router = APIRouter(prefix="/imports")


@router.get("/{import_id}")
async def show_import(visit: Visiting, import_id: UUID) -> Response:
    visit.request.user.require("dispatcher")
    undo = await visit.service.database.read_at_length(plan_undo, import_id, visit.service.clock())
    if undo is None:
        raise NoSuchRow("import", import_id)
    return visit.page(
        "import.html",
        undo=undo,
        shown=undo.reversals[:MOST_TO_CONFIRM],
        counts=Counter(each.action for each in undo.reversals),
        view=SheetView(visit),
        words=sheet_words,
    )


@router.post("/{import_id}/undo")
async def undo(visit: Visiting, import_id: UUID, digest: Annotated[str, Form()] = "") -> Response:
    service, by = visit.service, visit.request.user.name
    try:
        await undo_at_any_length(service.database, import_id, digest, by, service.clock)
    except OutOfDate:
        return see(f"/imports/{import_id}?outdated=1")
    return see(f"/imports/{import_id}")
