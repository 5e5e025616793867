"""The page behind a crew's link. It needs no sign-in and no script, and a GET changes nothing."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel, ValidationError

from weatherwyze.answering.answers import Linked, acknowledge, by_link, confirm_conditions
from weatherwyze.answering.desk import Desk
from weatherwyze.answering.heard_stops import were_seen_to_end
from weatherwyze.answering.sender import CREW_PAGE
from weatherwyze.answering.steps import crew_id
from weatherwyze.checking.rulings import LONGEST_REASON, Reason, Refused, stop_work
from weatherwyze.domain.presence import stops_work_now
from weatherwyze.domain.verdict import Verdict
from weatherwyze.people.callers import Caller
from weatherwyze.text.crew_messages import what_to_do
from weatherwyze.text.messages import hazard_of
from weatherwyze.web.rows import sentence_of
from weatherwyze.web.sky import sky_of
from weatherwyze.web.visit import Visit, Visiting, see

router = APIRouter(prefix=CREW_PAGE + "{token}")

# What the page asks of the crew.
Stage = Literal["replaced", "stop", "overridden", "unseen", "wait", "confirm", "confirmed", "warning"]


class _Stop(BaseModel):
    reason: Reason


@router.api_route("", methods=["GET", "HEAD"])
async def crew_page(visit: Visiting, token: str) -> Response:
    return _page(visit, await _linked(visit, token))


@router.post("")
async def answer(visit: Visiting, token: str, conditions: Annotated[str, Form()] = "") -> Response:
    service, linked = visit.service, await _linked(visit, token)
    if linked is None or linked.call.closed:
        return _page(visit, linked)
    confirms = conditions == "confirmed"
    if confirms and _stage(linked, _current(visit, linked), service.clock()) not in ("confirm", "confirmed"):
        return _page(visit, linked, 409)  # the Stop has come back since the page was shown
    desk = Desk(service.settings, service.clock())
    await service.database.write(confirm_conditions if confirms else acknowledge, token, desk)
    return see(CREW_PAGE + token)


@router.post("/stop")
async def stop(visit: Visiting, token: str, reason: Annotated[str, Form()] = "") -> Response:
    """A link that has been replaced will do, since the crew may have been typing when the newer one came."""
    linked = await _linked(visit, token)
    if linked is None:
        return _page(visit, None, problem=visit.gettext("Your Stop was not recorded. Call dispatch."))
    crew = Caller(linked.crew_name, "dispatcher", crew_id(linked.call))
    try:
        await stop_work(visit.service.bookings, linked.call.booking_id, crew, _Stop(reason=reason).reason)
    except ValidationError:
        problem = visit.gettext("Give a reason, in at most {count} characters.", count=LONGEST_REASON)
        return _page(visit, linked, 422, problem, reason)
    except Refused as refused:
        return _page(visit, linked, 409, visit.say(refused.reason))
    return see(CREW_PAGE + token)


async def _linked(visit: Visit, token: str) -> Linked | None:
    if not (token.isascii() and token.isalnum()):
        return None
    await visit.service.catch_up_on_policy()
    return await visit.service.database.read(by_link, token, visit.service.clock())


def _current(visit: Visit, linked: Linked) -> Verdict | None:
    last = linked.stored.stored_verdict
    return last.last_verdict() if last.is_shown(visit.service.policy.digest, visit.service.clock()) else None


def _stage(linked: Linked, verdict: Verdict | None, now: datetime) -> Stage:
    call = linked.call
    if call.closed:
        return "replaced"
    if verdict and verdict.status == "stop" and verdict.rulings.override:
        return "overridden"
    if verdict and stops_work_now(verdict, now):
        return "stop"
    if call.is_stopping:
        if verdict and verdict.status == "stop" and not call.begun:
            return "stop"
        return "wait" if verdict and were_seen_to_end(call.has_heard) else "unseen"
    if call.eased and verdict and not any(gap.blocking and gap.span.start <= now for gap in verdict.gaps):
        return "confirmed" if call.confirmed else "confirm"
    return "stop" if verdict and verdict.status == "stop" else "warning"


def _page(
    visit: Visit, linked: Linked | None, status_code: int = 200, problem: str = "", reason: str = ""
) -> Response:
    if linked is None:
        return visit.page("crew.html", 404, stage="gone", verdict=None, problem=problem)
    call, crew, now = linked.call, linked.crew, visit.service.clock()
    visit = replace(visit, crew=crew)
    if verdict := _current(visit, linked):
        verdict = replace(verdict, rulings=verdict.rulings.at(now))
    stage, facts = _stage(linked, verdict, now), call.facts
    told = visit.speaker(facts.verdict)
    told.is_read_later = True
    return visit.page(
        "crew.html",
        410 if stage == "replaced" else status_code,
        stage=stage,
        call=call,
        facts=facts,
        address=CREW_PAGE + call.token,
        verdict=verdict,
        sentence=sentence_of(visit, verdict) if verdict and verdict.status != "go" else "",
        sky=sky_of(visit, verdict),
        # The message's own words, which are out of date once the call has eased or been replaced.
        action=what_to_do(told, facts) if not (call.eased or call.closed) else "",
        hazard=hazard_of(told, facts),
        moment=told.times.moment,
        problem=problem,
        reason=reason,
        longest_reason=LONGEST_REASON,
    )
