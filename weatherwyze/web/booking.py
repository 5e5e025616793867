"""A booking's page, which prints as the crew's briefing."""

from collections.abc import Mapping
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Form, Response

from weatherwyze import evidence
from weatherwyze.board.briefing import brief
from weatherwyze.bookings.local_edits import (
    BelongsToDynamics,
    Expected,
    NoSuchRow,
    WrongVersion,
    confirm_coordinates,
    delete_booking,
)
from weatherwyze.checking.slots import USUAL_HOURS, slots_for_booking
from weatherwyze.checking.tailoring import BadTailoring, Tailoring, edition_of, tailor
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.question import LONGEST_WINDOW
from weatherwyze.geo.sites import site_of_booking
from weatherwyze.text.catalogue import Translatable
from weatherwyze.web.findings import findings_of
from weatherwyze.web.guard import Refusal
from weatherwyze.web.rows import checked_at, row_of, sentence_of
from weatherwyze.web.rulings import people_of
from weatherwyze.web.slots import ChosenHours, slots_found
from weatherwyze.web.tailoring import BAD_TAILORING, tailoring_details
from weatherwyze.web.visit import Visit, Visiting, see

_NO_BOOKING = Translatable("There is no such booking. It may have been deleted.")

router = APIRouter(prefix="/bookings/{booking_id}")

_MOST_HISTORY = 8  # the evidence holds it all


@router.get("")
async def booking_page(visit: Visiting, booking_id: UUID) -> Response:
    return await _page(visit, booking_id)


@router.post("")
async def change_tailoring(visit: Visiting, booking_id: UUID) -> Response:
    service, form = visit.service, await visit.request.form()
    typed = {name: str(form.get(name, "")) for name in (*Tailoring._fields, "edition")}
    try:
        tailoring = Tailoring.read(*(typed[name] for name in Tailoring._fields))
    except BadTailoring as error:
        return await _page(visit, booking_id, typed, error.field)
    by = visit.request.user.name
    try:
        await service.database.write(tailor, booking_id, tailoring, typed["edition"], by, service.clock())
    except NoSuchRow:
        raise Refusal(404, _NO_BOOKING) from None
    except WrongVersion:
        raise Refusal(
            409,
            Translatable(
                "Nothing was saved: the booking has changed since the page was shown. Open it again."
            ),
        ) from None
    return see(f"/bookings/{booking_id}")


async def _page(
    visit: Visit, booking_id: UUID, refused: Mapping[str, str] | None = None, bad_field: str = ""
) -> Response:
    briefing = await brief(visit.service, booking_id)
    if briefing is None:
        raise Refusal(404, _NO_BOOKING)
    entry, booking = briefing.entry, briefing.entry.stored.booking
    site = site_of_booking(booking, entry.stored.order)
    tailoring = Tailoring.of(booking, entry.stored.order)
    return visit.page(
        "booking.html",
        400 if refused else 200,
        row=row_of(visit, entry, dated=True),
        findings=entry.verdict and findings_of(visit, entry.verdict, entry.work, briefing.forecasts),
        people=await people_of(visit, entry),
        history=[
            _past(visit, past)
            for past in await evidence.history(visit.service.database, booking_id, _MOST_HISTORY)
        ],
        may_be_moved=entry.is_open and booking.start < booking.end <= booking.start + LONGEST_WINDOW,
        old_coordinates=site.position if site.doubt is Cause.OLD_COORDINATES else None,
        usual_day=USUAL_HOURS.day_for(tailoring.daily_hours),
        details=tailoring_details(visit, tailoring, site),
        typed=refused or tailoring.written() | {"edition": edition_of(entry.stored)},
        bad_field=bad_field,
        problem=BAD_TAILORING.get(bad_field),
    )


@router.get("/slots")
async def booking_slots(visit: Visiting, booking_id: UUID, hours: ChosenHours) -> Response:
    search = await slots_for_booking(visit.service.bookings, booking_id, hours)
    if search is None:
        raise Refusal(404, _NO_BOOKING)
    return slots_found(visit, search)


@router.post("/confirm-coordinates")
async def confirm(
    visit: Visiting, booking_id: UUID, work_order: Annotated[UUID, Form()], version: Annotated[str, Form()]
) -> Response:
    service, by = visit.service, visit.request.user.name
    try:
        await service.database.write(confirm_coordinates, work_order, version, by, service.clock())
    except (NoSuchRow, WrongVersion):
        raise Refusal(
            409,
            Translatable(
                "Nothing was confirmed: the work order has changed since the page was shown. Open the "
                "booking again."
            ),
        ) from None
    return see(f"/bookings/{booking_id}")


@router.post("/remove")
async def remove(visit: Visiting, booking_id: UUID) -> Response:
    try:
        await visit.service.database.write(delete_booking, booking_id, Expected(), visit.service.clock())
    except NoSuchRow:
        raise Refusal(404, _NO_BOOKING) from None
    except BelongsToDynamics:
        raise Refusal(
            409, Translatable("This booking is synced from Dynamics 365. Change it there.")
        ) from None
    return see("/")


@router.get("/evidence")
async def booking_evidence(visit: Visiting, booking_id: UUID) -> Response:
    try:
        content = await evidence.export(
            visit.service.database, visit.service.clock(), booking_id, contacts=visit.may_change
        )
    except evidence.EvidenceError:
        raise Refusal(404, Translatable("Nothing has been recorded yet.")) from None
    disposition = f'attachment; filename="{evidence.file_name(booking_id)}"'
    return Response(content, headers={"Content-Disposition": disposition}, media_type=evidence.MEDIA_TYPE)


def _past(visit: Visit, entry: evidence.HistoryEntry) -> tuple[str, str]:
    return checked_at(visit, entry.verdict), sentence_of(visit, entry.verdict)
