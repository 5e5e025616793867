"""A booking's history and evidence."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import AwareDatetime, BaseModel, ConfigDict

from weatherwyze import evidence
from weatherwyze.api.errors import problems
from weatherwyze.api.serving import Serving
from weatherwyze.bookings.acts import acts_of
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.domain.acts import Act
from weatherwyze.domain.verdict import Status
from weatherwyze.domain.words import Language
from weatherwyze.evidence.entries import LARGEST_ID, MOST_ENTRIES
from weatherwyze.text.quantities import Units
from weatherwyze.text.report import VerdictReport, report
from weatherwyze.text.speaker import speaker_for

_MOST_ACTS = 1000
EntryId = Annotated[int | None, Query(ge=1, le=LARGEST_ID, description="The id of a history entry.")]


class _Documented(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Delivery(_Documented):
    channel: str
    delivered: AwareDatetime | None
    """When the channel took the message. That is not when anyone read it."""
    named: bool
    """Whether the delivered message named this booking, and did not just count it in "and N more"."""


class HistoryEntry(_Documented):
    id: int
    time: AwareDatetime
    status: Status
    """As it was then. It says nothing of now."""
    name: str | None
    crew: str | None
    product_version: str
    policy_digest: str
    verdict: VerdictReport
    told: list[Delivery]


class History(_Documented):
    entries: list[HistoryEntry]
    """Newest first. For older ones, pass the last id as `before`."""
    acts: list[Act]
    """Rulings, messages to crews and their answers, newest first. The evidence has any past the 1,000th."""


router = APIRouter(prefix="/api/v1/bookings/{booking_id}", tags=["Evidence"])


@router.get("/history", responses=problems(401, 404, 422))
async def booking_history(
    service: Serving,
    request: Request,
    booking_id: UUID,
    limit: Annotated[int, Query(ge=1, le=MOST_ENTRIES)] = 50,
    before: EntryId = None,
    language: Language | None = None,
    units: Units | None = None,
) -> History:
    """Each change of the booking's verdict, even after the booking is deleted."""
    entries = await evidence.history(service.database, booking_id, limit, before)
    if not entries and before is None:
        stored = await service.database.read(bookings_by_id, [booking_id])
        if not stored:
            raise HTTPException(404, f"there is no booking {booking_id}, and no history of one")
    settings, acts = service.settings, await service.database.read(acts_of, booking_id, _MOST_ACTS)
    return History(
        entries=[_worded(e, language or settings.language, units or settings.units) for e in entries],
        acts=acts if request.user.may_act_as("dispatcher") else [act.without_contacts() for act in acts],
    )


@router.get(
    "/evidence",
    response_class=Response,
    responses={200: {"content": {evidence.MEDIA_TYPE: {}}}, **problems(401, 404, 422)},
)
async def booking_evidence(
    service: Serving, request: Request, booking_id: UUID, entry: EntryId = None
) -> Response:
    """One file for `weatherwyze evidence replay`: the whole history, or one entry."""
    try:
        content = await evidence.export(
            service.database,
            service.clock(),
            booking_id,
            entry,
            contacts=request.user.may_act_as("dispatcher"),
        )
    except evidence.EvidenceError as error:
        raise HTTPException(404, str(error)) from None
    disposition = f'attachment; filename="{evidence.file_name(booking_id, entry)}"'
    return Response(content, headers={"Content-Disposition": disposition}, media_type=evidence.MEDIA_TYPE)


def _worded(entry: evidence.HistoryEntry, language: Language, units: Units | None) -> HistoryEntry:
    return HistoryEntry(
        id=entry.id,
        time=entry.time,
        status=entry.status,
        name=entry.record.name,
        crew=entry.record.crew,
        product_version=entry.record.product_version,
        policy_digest=entry.record.policy_digest,
        verdict=report(speaker_for(entry.verdict, language, units)),
        told=[Delivery(**told._asdict()) for told in entry.told],
    )
