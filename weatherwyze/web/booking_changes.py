"""The forms that change a booking. None overwrites an edit that its page had not shown."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Form, Response
from pydantic import AwareDatetime

from weatherwyze.board import corrections
from weatherwyze.board.quick_check import BadField
from weatherwyze.bookings.local_edits import BelongsToDynamics, NoSuchRow, WrongVersion, confirm_coordinates
from weatherwyze.checking.tailoring import BadTailoring, Tailoring, tailor
from weatherwyze.domain.question import window_of
from weatherwyze.text.catalogue import Translatable
from weatherwyze.web import labels
from weatherwyze.web.booking_page import Unsaved, booking_page
from weatherwyze.web.guard import Refusal
from weatherwyze.web.tailoring import BAD_TAILORING
from weatherwyze.web.visit import Visiting, see

router = APIRouter(prefix="/bookings/{booking_id}")

_SYNCED = Translatable("This booking is synced from Dynamics 365. Change it there.")
_CHANGED = Translatable("Nothing was saved: the booking has changed since the page was shown. Open it again.")
_CHANGED_UNDER_FORM = Translatable(
    "Nothing was saved: someone changed this booking while you were editing it. "
    "The form now holds their version with your changes. Look it over, and save again."
)
_STALE_SLOT = Translatable(
    "Nothing was moved: the booking has changed since the search, or the slot has begun. Find slots again."
)
_TOO_LONG = Translatable("This can have 250 characters at most.")
_BAD_FIELD = {
    "start": labels.BAD_FIELD["start"],
    "end": Translatable(
        "This end is not a date and time, or a clock change skips or repeats it at the site."
    ),
    "length": Translatable("The end must be after the start, by 14 days at most."),
    "work": labels.BAD_FIELD["work"],
    "progress": Translatable("Choose the progress from the list."),
    "coordinates": labels.BAD_FIELD["place"],
    "postal_code": labels.BAD_FIELD["place"],
}


@router.post("")
async def change_tailoring(visit: Visiting, booking_id: UUID) -> Response:
    service, form, by = visit.service, await visit.request.form(), visit.request.user.name
    typed = {name: str(form.get(name, "")) for name in (*Tailoring._fields, "edition")}
    try:
        tailoring = Tailoring.read(*(typed[name] for name in Tailoring._fields))
        await service.database.write(tailor, booking_id, tailoring, typed["edition"], by, service.clock())
    except BadTailoring as error:
        return await booking_page(
            visit, booking_id, Unsaved(400, BAD_TAILORING[error.field], error.field, tailoring=typed)
        )
    except WrongVersion:
        raise Refusal(409, _CHANGED) from None
    return see(f"/bookings/{booking_id}")


@router.post("/correct")
async def correct(visit: Visiting, booking_id: UUID) -> Response:
    service, form, by = visit.service, await visit.request.form(), visit.request.user.name
    edition = str(form.get("edition", ""))
    # Only what was touched, so that a time keeps its seconds, and its side of a clock change.
    typed = {
        name: str(form[name])
        for name in corrections.FIELDS
        if name in form and form[name] != form.get(f"shown_{name}")
    }
    try:
        await service.database.write(
            corrections.correct, booking_id, typed, edition, visit.zone, service.policy, by, service.clock()
        )
    except BadField as error:
        field = "end" if error.field == "length" else error.field
        unsaved = Unsaved(400, _BAD_FIELD.get(error.field, _TOO_LONG), field, None, typed, edition)
    except WrongVersion:
        unsaved = Unsaved(409, _CHANGED_UNDER_FORM, corrections=typed)
    except BelongsToDynamics:
        raise Refusal(409, _SYNCED) from None
    else:
        return see(f"/bookings/{booking_id}")
    return await booking_page(visit, booking_id, unsaved)


@router.post("/move")
async def take_slot(
    visit: Visiting,
    booking_id: UUID,
    start: Annotated[AwareDatetime, Form()],
    end: Annotated[AwareDatetime, Form()],
    edition: Annotated[str, Form()],
) -> Response:
    slot, now, by = window_of(start, end), visit.service.clock(), visit.request.user.name
    try:
        if slot.start >= now:
            await visit.service.database.write(corrections.move, booking_id, slot, edition, by, now)
            return see(f"/bookings/{booking_id}")
    except WrongVersion:
        pass
    except BelongsToDynamics:
        raise Refusal(409, _SYNCED) from None
    return await booking_page(visit, booking_id, Unsaved(409, _STALE_SLOT))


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
    service, by = visit.service, visit.request.user.name
    try:
        await service.database.write(corrections.remove, booking_id, by, service.clock())
    except BelongsToDynamics:
        raise Refusal(409, _SYNCED) from None
    return see(f"/bookings/{booking_id}")
