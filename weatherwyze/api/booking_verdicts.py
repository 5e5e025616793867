"""Full verdicts of stored bookings."""

import asyncio
from collections.abc import Sequence
from typing import Annotated
from uuid import UUID

import orjson
from fastapi import APIRouter, HTTPException, Path, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, with_config
from typing_extensions import TypedDict

from weatherwyze.answering.answers import present_stops
from weatherwyze.api.bodies import json_body, parsed
from weatherwyze.api.errors import problems
from weatherwyze.api.serving import Serving
from weatherwyze.bookings.queries import StoredBooking
from weatherwyze.checking.booking_checks import MOST_AT_ONCE
from weatherwyze.domain.verdict import Verdict
from weatherwyze.domain.words import Language
from weatherwyze.service import Service
from weatherwyze.text.quantities import Units
from weatherwyze.text.report import VerdictReport, report
from weatherwyze.text.speaker import speaker_for


class Wording(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    language: Language | None = None
    """Default: the service's."""
    units: Units | None = None
    """Default: the service's, or else those of the site's country."""


class BatchRequest(Wording):
    ids: Annotated[list[UUID], Field(max_length=MOST_AT_ONCE)]
    """Booking ids, with or without braces."""


@with_config(ConfigDict(use_attribute_docstrings=True))
class BookingReport(VerdictReport):
    booking_id: UUID
    acknowledged: bool
    """A named person has answered for the Stop that is in force."""
    call: int
    """Names that Stop, for `told-by-phone`. 0 when the crew has been put none."""


@with_config(ConfigDict(use_attribute_docstrings=True))
class BatchReport(TypedDict):
    results: list[BookingReport]
    """In the order of `ids`."""
    not_found: list[UUID]
    """The ids that name no booking. They have no result."""


router = APIRouter(prefix="/api/v1/bookings", tags=["Checks"])


@router.get("/{id}/verdict", response_model=BookingReport, responses=problems(401, 404, 422))
async def booking_verdict(
    service: Serving,
    key: Annotated[UUID, Path(alias="id", description="The booking's id, with or without braces.")],
    wording: Annotated[Wording, Query()],
) -> Response:
    """A stored booking's verdict. It is checked first if it holds no valid one."""
    found = await service.bookings.current([key])
    if key not in found:
        raise HTTPException(404, f"there is no booking {key}")
    return _reply((await _reports(service, [found[key]], wording))[0])


@router.post(
    "/checks",
    response_model=BatchReport,
    responses=problems(401, 413, 422),
    openapi_extra=json_body(BatchRequest),
)
async def check_bookings(service: Serving, request: Request) -> Response:
    """Checks up to 500 stored bookings again, within 10 seconds."""
    asked = await parsed(request, BatchRequest)
    found = await service.bookings.current(asked.ids, again=True)
    results = await _reports(service, [found[key] for key in asked.ids if key in found], asked)
    return _reply(BatchReport(results=results, not_found=[key for key in asked.ids if key not in found]))


async def _reports(
    service: Service, bookings: Sequence[StoredBooking], wording: Wording
) -> list[BookingReport]:
    language, units = wording.language or service.settings.language, wording.units or service.settings.units
    reports: list[BookingReport] = []
    calls = await service.database.read(present_stops, bookings)
    for stored in bookings:
        speaker = speaker_for(await _verdict_in_force(service, stored), language, units)
        call = calls.get(stored.booking.id) if speaker.verdict.status == "stop" else None
        worded = report(speaker)
        if (
            service.clock() >= speaker.verdict.valid_until
        ):  # a Stop outlives its data, and its milder days do not
            worded["days"] = [day for day in worded["days"] if day["status"] == "stop"]
        reports.append(
            {
                "booking_id": stored.booking.id,
                **worded,
                "acknowledged": bool(call and call.answered),
                "call": call.id if call else 0,
            }
        )
        await asyncio.sleep(0)  # 500 of these must not hold up other requests
    return reports


async def _verdict_in_force(service: Service, stored: StoredBooking) -> Verdict:
    if stored.stored_verdict.is_shown(service.policy.digest, service.clock()) and (
        verdict := stored.stored_verdict.last_verdict()
    ):
        return verdict
    # Edited during its checks, or expired since. The time is spent, so judge it from what is in hand.
    return (await service.bookings.judge(stored)).checked.verdict


def _reply(body: BookingReport | BatchReport) -> Response:
    return Response(orjson.dumps(body), media_type="application/json", headers={"Cache-Control": "no-store"})
