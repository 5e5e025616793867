"""A booking's page, which prints as the crew's briefing, and what is left of it once it is removed."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from uuid import UUID

from fastapi import Response

from weatherwyze import evidence
from weatherwyze.board.briefing import brief
from weatherwyze.board.corrections import written
from weatherwyze.bookings.acts import acts_of
from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.checking.booking_checks import question_of
from weatherwyze.checking.slots import USUAL_HOURS
from weatherwyze.checking.tailoring import Tailoring, edition_of
from weatherwyze.dataverse.settings import TenantSettings
from weatherwyze.domain.acts import EditedField
from weatherwyze.domain.booking import CLOSED, Booking
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.question import LONGEST_WINDOW
from weatherwyze.geo.sites import NOWHERE, site_of_booking
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text.acts import FIELD, PROGRESS
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.times import Times
from weatherwyze.web.findings import findings_of
from weatherwyze.web.guard import Refusal
from weatherwyze.web.past_bookings import REMOVED
from weatherwyze.web.rows import checked_at, row_of, sentence_of, when_of, work_choices
from weatherwyze.web.rulings import MOST_ACTS, act_lines, people_of
from weatherwyze.web.tailoring import tailoring_details
from weatherwyze.web.visit import Visit

NO_BOOKING = Translatable("There is no such booking. It may have been deleted.")

_MOST_HISTORY = 8  # the evidence holds it all


class Unsaved(NamedTuple):
    """A form that was not saved, to be shown again with what was typed."""

    status_code: int
    problem: Translatable
    field: str = ""  # empty when no one field is at fault
    tailoring: Mapping[str, str] | None = None
    corrections: Mapping[EditedField, str] | None = None
    edition: str = ""  # the one that it was typed against; empty once the editor has been shown a newer one


async def stored_booking(visit: Visit, booking_id: UUID) -> StoredBooking:
    stored = (await visit.service.database.read(bookings_by_id, [booking_id])).get(booking_id)
    if stored is None:
        raise Refusal(404, NO_BOOKING)
    return stored


def dynamics_record(booking: Booking) -> str:
    """Empty when no tenant is set, as after a sync has been turned off."""
    url = TenantSettings.load().dataverse_url if booking.synced else None
    record = f"pagetype=entityrecord&etn=bookableresourcebooking&id={booking.id}"
    return f"https://{url.host}/main.aspx?{record}" if url else ""


async def booking_page(visit: Visit, booking_id: UUID, refused: Unsaved | None = None) -> Response:
    briefing = await brief(visit.service, booking_id)
    history = await evidence.history(visit.service.database, booking_id, _MOST_HISTORY)
    record: dict[str, Any] = {
        "booking_id": booking_id,
        "history": [(checked_at(visit, past.verdict), sentence_of(visit, past.verdict)) for past in history],
    }
    if briefing is None:
        # An open page that is refreshing reloads itself on a 404, and so drops its last verdict.
        if refused or visit.is_htmx:
            raise Refusal(404, NO_BOOKING)
        return await _removed(visit, booking_id, history[0] if history else None, record)
    entry, stored = briefing.entry, briefing.entry.stored
    booking, site, tailoring = stored.booking, entry.site, Tailoring.of(stored.booking, stored.order)
    return visit.page(
        "booking.html",
        refused.status_code if refused else 200,
        row=row_of(visit, entry, dated=True),
        findings=entry.verdict and findings_of(visit, entry.verdict, entry.work, briefing.forecasts),
        people=await people_of(visit, entry),
        may_be_moved=booking.progress not in CLOSED
        and booking.start < booking.end <= booking.start + LONGEST_WINDOW,
        old_coordinates=site.position if site.doubt is Cause.OLD_COORDINATES else None,
        usual_day=USUAL_HOURS.day_for(tailoring.daily_hours),
        in_daylight=USUAL_HOURS.keeps_to_daylight(question_of(booking, stored.order, visit.service.policy)),
        details=tailoring_details(visit, tailoring, site),
        typed=(refused and refused.tailoring) or tailoring.written() | {"edition": edition_of(stored)},
        correcting=_correcting(visit, stored, refused),
        dynamics_record=dynamics_record(booking),
        refused=refused,
        **record,
    )


def _correcting(visit: Visit, stored: StoredBooking, refused: Unsaved | None) -> dict[str, object]:
    """For parts/correction.html."""
    shown, typed = written(stored, visit.zone), (refused and refused.corrections) or {}
    is_placed = site_of_booking(stored.booking, stored.order).position is not None
    return {
        "shown": shown,
        "typed": {name: typed.get(name, text) for name, text in shown.items()},
        "edition": (refused and refused.edition) or edition_of(stored),
        "readers_zone": "" if is_placed else str(visit.zone),
        "works": dict(work_choices(visit)),
        "labels": FIELD,
        "progress": PROGRESS,
    }


async def _removed(
    visit: Visit, booking_id: UUID, last: evidence.HistoryEntry | None, record: Mapping[str, Any]
) -> Response:
    acts = await visit.service.database.read(acts_of, booking_id, MOST_ACTS)
    if not (last or acts):
        raise Refusal(404, NO_BOOKING)
    site = last.verdict.site if last else NOWHERE
    zone = zone_named(site.time_zone) if site.position else visit.zone
    return visit.page(
        "removed.html",
        removed=REMOVED,
        last=last and last.record,
        when=last and when_of(visit, last.record.booked, site, dated=True),
        acts=act_lines(visit, acts, Times(zone, visit.service.clock(), visit.language)),
        **record,
    )
