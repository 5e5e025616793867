"""People's part of a booking's page: their rulings, the crew's answer, and the record of both."""

from typing import Annotated, NamedTuple
from uuid import UUID

from fastapi import APIRouter, Form, Response
from sqlalchemy import Connection

from weatherwyze.answering.answers import Unanswered, called_off, told_by_phone
from weatherwyze.answering.calls import Call, open_calls
from weatherwyze.answering.desk import Desk
from weatherwyze.board.listing import BoardRow
from weatherwyze.bookings.acts import acts_of
from weatherwyze.checking import rulings
from weatherwyze.checking.rulings import Reason, Refused
from weatherwyze.domain.acts import Act
from weatherwyze.domain.rulings import LONGEST_RULING, WorkStop
from weatherwyze.domain.spans import HOUR
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.people.crews import Crew, crews_named
from weatherwyze.text.acts import act_sentence
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.messages import hazard_of
from weatherwyze.text.times import Times
from weatherwyze.web.visit import Visit, Visiting, see

router = APIRouter(prefix="/bookings/{booking_id}")

MOST_ACTS = 30  # the evidence holds them all
_LONGEST_HOURS = LONGEST_RULING // HOUR
Typed = Annotated[Reason, Form()]
Hours = Annotated[int, Form(ge=1, le=_LONGEST_HOURS)]


class People(NamedTuple):
    """For parts/rulings.html."""

    call: Call | None
    crew: Crew | None
    called_off: list[tuple[Unanswered, str]]  # each with its hazard
    stops: list[tuple[WorkStop, bool]]  # each with whether the reader may lift it
    override_of: str | None  # the mark of the hazards, when the reader may override them
    acts: list[tuple[str, str]]
    times: Times
    longest_reason: int = rulings.LONGEST_REASON
    hours: range = range(1, _LONGEST_HOURS + 1)


async def people_of(visit: Visit, entry: BoardRow) -> People:
    booking, verdict, caller = entry.stored.booking, entry.verdict, visit.request.user

    def read(connection: Connection) -> tuple[Call | None, Crew | None, list[Act]]:
        call = open_calls(connection, [booking.id]).get(booking.id)
        crew = crews_named(connection, [booking.crew]).get(booking.crew or "")
        return call, crew, acts_of(connection, booking.id, MOST_ACTS)

    call, crew, acts = await visit.service.database.read(read)
    silent = await visit.service.database.read(called_off, visit.service.clock(), booking.id)
    times = Times(zone_named(entry.site.time_zone), visit.service.clock(), visit.language)
    supervises = caller.may_act_as("supervisor")
    return People(
        call,
        crew,
        [(each, hazard_of(visit.speaker(each.facts.verdict), each.facts)) for each in silent],
        [
            (stop, supervises or (visit.may_change and stop.by_id == caller.digest))
            for stop in entry.stored.rulings.stops
        ],
        rulings.hazards_mark(verdict)
        if supervises and verdict and not rulings.why_no_override(verdict)
        else None,
        act_lines(visit, acts, times),
        times,
    )


def act_lines(visit: Visit, acts: list[Act], times: Times) -> list[tuple[str, str]]:
    shown = acts if visit.may_change else [act.without_contacts() for act in acts]
    return [(times.moment(act.time), act_sentence(act, times, visit.language)) for act in shown]


@router.post("/stops")
async def stop(visit: Visiting, booking_id: UUID, reason: Typed) -> Response:
    await rulings.stop_work(visit.service.bookings, booking_id, visit.request.user, reason)
    return see(f"/bookings/{booking_id}")


@router.post("/stops/{stop_id}/lift")
async def lift(visit: Visiting, booking_id: UUID, stop_id: UUID) -> Response:
    await rulings.lift_stop(visit.service.bookings, booking_id, visit.request.user, stop_id)
    return see(f"/bookings/{booking_id}")


@router.post("/override")
async def override(
    visit: Visiting,
    booking_id: UUID,
    reason: Typed,
    controls: Typed,
    hours: Hours,
    hazards: Annotated[str, Form()],
) -> Response:
    service, until = visit.service, visit.service.clock() + hours * HOUR
    await rulings.override_stop(
        service.bookings, booking_id, visit.request.user, reason, controls, until, hazards
    )
    return see(f"/bookings/{booking_id}")


@router.post("/manual-check")
async def manual_check(visit: Visiting, booking_id: UUID, note: Typed, hours: Hours) -> Response:
    until = visit.service.clock() + hours * HOUR
    await rulings.check_manually(visit.service.bookings, booking_id, visit.request.user, note, until)
    return see(f"/bookings/{booking_id}")


@router.post("/told-by-phone")
async def told(visit: Visiting, booking_id: UUID, call: Annotated[int, Form()]) -> Response:
    service, desk = visit.service, Desk(visit.service.settings, visit.service.clock())
    if not await service.database.write(told_by_phone, booking_id, call, visit.request.user.name, desk):
        raise Refused(
            Translatable(
                "Nothing was recorded: this Stop has ended, or a newer one has replaced it. Look again."
            )
        )
    return see(visit.came_from)
