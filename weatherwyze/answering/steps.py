"""Decides what a new verdict means for a crew, given what it has heard. A worse hazard asks again."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from weatherwyze.answering.calls import Call, Heard
from weatherwyze.domain.findings import Breach
from weatherwyze.domain.memory import SAME_PLACE_KM
from weatherwyze.domain.spans import Span, merged
from weatherwyze.domain.verdict import Verdict
from weatherwyze.notifying.rules import NEVER, REMINDER_LEAD, Decision, Present, called_stop_name


class Step(NamedTuple):
    # "ask" makes a new call, with a new link. "adopt", for a crew's own Stop, and "note" send nothing.
    what: Literal["ask", "adopt", "extend", "override", "ease", "warn", "note", "close"]
    heard: Heard = Heard()
    lead: Present | None = None  # the hazard that the message names


def next_step(call: Call | None, verdict: Verdict, decision: Decision, *, out: bool) -> Step | None:
    heard = call.has_heard if call else Heard()
    if stops := [each for each in decision.near if each.hazard.status == "stop"]:
        return _under_a_stop(call, heard, stops, verdict)
    if call and call.is_stopping:
        if any(hazard.status == "stop" for hazard in decision.told):
            return None  # it may come back, or we cannot see that it has gone
        return Step("ease") if decision.news and decision.news.eased else Step("close")
    known = heard.names & {each.name for each in (*decision.told, *(p.hazard for p in decision.near))}
    if out and (
        new := [each for each in decision.near if _is_for_a_crew(each) and each.hazard.name not in known]
    ):
        lead = min(new, key=lambda each: (each.hazard.status != "unknown", each.hazard.start))
        return Step("warn", Heard(known | {each.hazard.name for each in new}), lead)
    return Step("note", Heard(known)) if known != heard.names else None


def _under_a_stop(call: Call | None, heard: Heard, stops: Sequence[Present], verdict: Verdict) -> Step | None:
    now, override = verdict.checked_at, verdict.rulings.override
    hours = merged(Span(each.hazard.start, each.hazard.end or NEVER) for each in stops)[0]
    told = Heard(
        frozenset(each.hazard.name for each in stops),
        max(each.gravity for each in stops),
        hours,
        verdict.site.position,
        override.made if override else None,
    )
    if override:
        return None if override.made == heard.override_made else Step("override", told, _lead(stops, now))
    own = {called_stop_name(stop) for stop in verdict.rulings.stops if call and stop.by_id == crew_id(call)}
    if call and not call.is_stopping and own == told.names:
        return Step("adopt", told)
    if not (call and call.is_stopping and heard.hours) or heard.override_made or _has_moved(heard, verdict):
        return Step("ask", told, _lead(stops, now))
    new = [each for each in stops if each.hazard.name not in heard.names | own]
    if worse := [each for each in new if each.gravity >= heard.gravity or each.finding is None]:
        return Step("ask", told._replace(names=told.names | heard.names), _lead(worse, now))
    sooner, another = (
        hours.start < heard.hours.start,
        heard.hours.end <= now and heard.hours.end < hours.start,
    )
    if sooner or (another and not own):
        return Step("ask", told, _lead(stops, now))
    ends_soon = heard.hours.end - REMINDER_LEAD <= now and heard.hours.end < verdict.window.end
    if ends_soon and hours.start <= heard.hours.end < hours.end and not own:
        return Step("extend", heard._replace(hours=Span(heard.hours.start, hours.end)), _lead(stops, now))
    return None


def crew_id(call: Call) -> str:
    """What stands for the person in a Stop that a crew makes from its link."""
    return f"call {call.id}"


def _lead(stops: Sequence[Present], now: datetime) -> Present:
    """The gravest of those that apply now, since a message begins with what to do first."""
    return min(
        stops, key=lambda each: (each.hazard.start > now + REMINDER_LEAD, -each.gravity, each.hazard.start)
    )


def _has_moved(heard: Heard, verdict: Verdict) -> bool:
    here = verdict.site.position
    return bool(here and heard.position and here.km_to(heard.position) > SAME_PLACE_KM)


def _is_for_a_crew(present: Present) -> bool:
    """A forecast's cautions were in the morning's briefing. A message for each would bury the rest."""
    return not isinstance(present.finding, Breach) or present.finding.observed
