"""The addresses under /bookings."""

from uuid import UUID

from fastapi import APIRouter, Response

from weatherwyze import evidence
from weatherwyze.checking.slots import slots_for_stored
from weatherwyze.checking.tailoring import edition_of
from weatherwyze.domain.spans import Span
from weatherwyze.text.catalogue import Translatable
from weatherwyze.web import booking_changes, past_bookings
from weatherwyze.web.booking_page import booking_page, dynamics_record, stored_booking
from weatherwyze.web.guard import Refusal
from weatherwyze.web.slots import ChosenHours, slots_found
from weatherwyze.web.visit import Visiting

router = APIRouter()
router.include_router(booking_changes.router)
router.include_router(past_bookings.router)


@router.get("/bookings/{booking_id}")
async def show(visit: Visiting, booking_id: UUID) -> Response:
    return await booking_page(visit, booking_id)


@router.get("/bookings/{booking_id}/slots")
async def booking_slots(visit: Visiting, booking_id: UUID, hours: ChosenHours) -> Response:
    stored = await stored_booking(visit, booking_id)
    booking, search = stored.booking, await slots_for_stored(visit.service.checker, stored, hours)
    return slots_found(
        visit,
        search,
        Span(booking.start, booking.end),
        booking=booking,
        edition=edition_of(stored),
        dynamics_record=dynamics_record(booking),
    )


@router.get("/bookings/{booking_id}/evidence")
async def booking_evidence(visit: Visiting, booking_id: UUID) -> Response:
    try:
        content = await evidence.export(
            visit.service.database, visit.service.clock(), booking_id, contacts=visit.may_change
        )
    except evidence.EvidenceError:
        raise Refusal(404, Translatable("Nothing has been recorded yet.")) from None
    disposition = f'attachment; filename="{evidence.file_name(booking_id)}"'
    return Response(content, headers={"Content-Disposition": disposition}, media_type=evidence.MEDIA_TYPE)
