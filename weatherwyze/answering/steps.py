"""Decides what a new verdict means for a crew, given what it has heard.

A crew that is out hears of the Stops that apply now, and is told to wait for our word. So nothing is
said of a later Stop until these have eased, and an end that moves needs no message.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from weatherwyze.answering.calls import Call, Heard, HeardStop
from weatherwyze.answering.heard_stops import (
    LIMITS_TO_SHELTER_FROM,
    as_news,
    shelter_until,
    still_held,
    unsure_stops,
    with_their_holds,
)
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import AlertFinding, Breach
from weatherwyze.domain.memory import SAME_PLACE_KM
from weatherwyze.domain.presence import STOP_LEAD
from weatherwyze.domain.rulings import gravest_first
from weatherwyze.domain.spans import HOUR, MINUTE, Span, merged
from weatherwyze.domain.verdict import Verdict
from weatherwyze.notifying.rules import HOLD, NEAR, NEVER, Present, called_stop_name, hold_of


class Step(NamedTuple):
    # "ask" makes a new call, with a new link. "release" ends a call whose Stop can no longer be followed.
    # "adopt", for a crew's own Stop, "note" and "close" send nothing.
    what: Literal["ask", "adopt", "override", "ease", "release", "warn", "note", "close"]
    heard: Heard = Heard()
    lead: Present | None = None  # the hazard that the message names

    @property
    def sends(self) -> bool:
        return self.what not in ("adopt", "note", "close")


class Situation(NamedTuple):
    verdict: Verdict
    near: Sequence[Present]
    out: bool
    job_start: datetime
    lately: frozenset[str]  # the hazards that dispatch has been told of, and not yet of their end
    earlier: Verdict | None = None

    @property
    def now(self) -> datetime:
        return self.verdict.checked_at

    @property
    def stops(self) -> list[Present]:
        return [each for each in self.near if each.hazard.status == "stop"]

    @property
    def stops_now(self) -> list[Present]:
        return [each for each in self.stops if self.out and each.hazard.start <= self.now + STOP_LEAD]

    @property
    def follows_a_gap(self) -> bool:
        """Nothing was checked for a long while, in which every Stop that was known ran out."""
        if not (last := self.earlier) or self.now < last.checked_at + HOLD or last.rulings.stops:
            return False
        coming = Span(self.now, self.now + STOP_LEAD)
        return not any(each.level == "stop" and each.span.overlaps(coming) for each in gravest_first(last))

    @property
    def first_run(self) -> Span:
        return merged(Span(each.hazard.start, each.hazard.end or NEVER) for each in self.stops)[0]


def next_step(call: Call | None, at: Situation) -> Step | None:
    heard = call.has_heard if call else Heard()
    if call and at.verdict.window.start > at.now + NEAR["stop"]:  # the job has been put off
        if call.is_stop and call.eased and not call.answered:
            return Step("release")  # nobody knows that this crew came through the hazard
        if not (call.is_stopping and heard.begun):
            return Step("close")
        return None if call.escalate_at else Step("release")
    step = _about_stops(call, heard, at)
    if step and step.what != "note":
        return step
    after = step.heard if step else heard
    after = after._replace(warnings=after.warnings & (at.lately | _names(at.near)))
    is_stopped = call and call.is_stopping and after.begun and not at.verdict.rulings.override
    warnings = [each for each in at.near if at.out and not is_stopped and _is_a_warning_for_a_crew(each)]
    if new := [each for each in warnings if each.hazard.name not in after.warnings]:
        lead = min(new, key=lambda each: (each.hazard.status != "unknown", each.hazard.start))
        return Step("warn", after._replace(warnings=after.warnings | _names(new)), lead)
    latest = step.lead if step else None
    # The board and the crew's page give the time of the last flash, and people count their wait from it.
    is_observed = latest and isinstance(latest.finding, Breach) and latest.finding.observed
    is_news = after != heard or is_observed or _has_another_end(call, latest, at)
    return Step("note", after, latest) if call and is_news else None


def step_while_away(call: Call | None, at: Situation) -> Step | None:
    """Notes that a crew has left a job under a Stop, while its release must wait.

    A storm that it comes back to must not be taken for the one that it knows.
    """
    if call and call.is_stopping and (heard := call.has_heard).begun and _is_out_of_sight(heard, at):
        return None if heard.left else Step("note", heard._replace(left=at.now))
    return None


def reviews_of(heard: Heard, at: Situation) -> list[datetime]:
    """When the clock alone may call for a step, though the verdict stays the same."""
    times = [stop.gone + HOLD for stop in heard.stops if stop.gone]
    times += [stop.kept_until for stop in heard.stops if stop.kept_until and stop.kept_until < NEVER]
    if _is_out_of_sight(heard, at):
        times.append(at.now + MINUTE)
    elif heard.start:
        times.append(heard.start - STOP_LEAD)
    return [time for time in times if time > at.now]


def crew_id(call: Call) -> str:
    """What stands for the person in a Stop that a crew makes from its link."""
    return f"call {call.id}"


def _about_stops(call: Call | None, heard: Heard, at: Situation) -> Step | None:
    if override := at.verdict.rulings.override:
        is_new = at.stops and override.made != heard.override_made
        return _telling("override", heard, at) if is_new else None
    if call is None or not call.is_stopping:
        if call and at.stops_now and _names(at.stops_now) == _own_stops(call, at):
            return _telling("adopt", heard, at)
        # A new call would take the page on which the crew has yet to confirm conditions.
        is_confirming = call and call.eased and not call.confirmed and at.out and not at.stops_now
        return _telling("ask", heard, at) if at.stops and not is_confirming else None
    if _is_out_of_sight(heard, at):
        if _has_a_graver_stop_now(heard, at):
            step = _telling("ask", heard, at)
            # The crew is still sheltering there, so its silence is escalated and its wait goes on.
            return step._replace(heard=step.heard._replace(begun=heard.begun, left=heard.left))
        return Step("release") if _may_be_released(call, heard, at) else None
    if at.stops and (heard.override_made or _has_moved(heard, at.verdict) or _has_another_start(heard, at)):
        return _telling("ask", heard, at)
    present = _present(at, begun=heard.begun)
    is_outdated = heard.left or (heard.begun and at.follows_a_gap)
    lately_there = still_held(heard, _names(present), at.verdict)
    held = [] if present and is_outdated else lately_there
    new = [each for each in present if each.hazard.name not in {stop.name for stop in held}]
    # Letting a warning that has just ended count would spare a message, but the crew may think it is over.
    gravest = max((stop.gravity for stop in held if not stop.gone), default=0)
    if any(each.gravity >= gravest for each in new if each.hazard.name not in _own_stops(call, at)):
        return _telling("ask", with_their_holds(heard, lately_there, at.verdict), at)
    held = list(
        {stop.name: stop for stop in (*held, *unsure_stops(heard, _names(present), at.verdict))}.values()
    )
    if not (present or held):
        return Step("ease", Heard(warnings=heard.warnings))
    if at.stops_now and not heard.begun:
        # A Stop from the job's start needs no second message: the crew was told not to begin.
        is_known = heard.start is None or at.job_start - STOP_LEAD <= heard.start <= at.job_start
        return _telling("note" if is_known else "ask", heard, at)
    held += [HeardStop(each.hazard.name, each.gravity) for each in new]
    return Step("note", heard._replace(stops=frozenset(held)), _lead(present) if present else None)


def _has_another_start(heard: Heard, at: Situation) -> bool:
    """A later start waits until the crew would stop for the old one, since forecasts move back and forth."""
    if heard.begun or heard.start is None:
        return False
    is_later = at.first_run.start > max(heard.start, at.now) + STOP_LEAD and at.now >= heard.start - STOP_LEAD
    return is_later or at.first_run.start < heard.start - STOP_LEAD


def _has_another_end(call: Call | None, lead: Present | None, at: Situation) -> bool:
    """A crew whose hours end under a warning is kept waiting until the end that its call has on record."""
    return bool(call and lead and shelter_until(at.verdict) != shelter_until(call.facts.verdict))


def _is_out_of_sight(heard: Heard, at: Situation) -> bool:
    """Nothing is judged outside a job's hours, but for alerts and observations just past its end.

    Their end is no easing: the forecast is no longer read, and the crew could be sent back into a gale.
    """
    is_past = any(gap.cause is Cause.PAST for gap in at.verdict.gaps)
    return (heard.begun and not at.out) or (is_past and bool(heard.stops) and not at.stops_now)


def _has_a_graver_stop_now(heard: Heard, at: Situation) -> bool:
    """Seen through a job that was moved a little. For a later job, the message would not say to shelter."""
    if not at.now < at.job_start <= at.now + HOUR:
        return False
    gravest = max((stop.gravity for stop in heard.stops), default=0)
    graver = (each.finding for each in _present(at, begun=False) if each.gravity > gravest)
    return any(isinstance(f, AlertFinding | Breach) and f.hazard.start <= at.now + STOP_LEAD for f in graver)


def _may_be_released(call: Call, heard: Heard, at: Situation) -> bool:
    """Not while its silence is being escalated, nor while the crew should still be sheltering.

    Repeating the Stop at once would spare the wait, but "Do not work from 2 pm" could then follow it.
    """
    grave, waits = [stop for stop in heard.stops if stop.gravity > 1], []
    warnings_are_read = at.out and at.verdict.site.country
    unwatched = [] if warnings_are_read else [s for s in heard.stops if not s.gone or s.kept_until == NEVER]
    if any(stop.gravity > 1 for stop in unwatched):
        waits += [call.facts.until, shelter_until(call.facts.verdict)]
    elif any(stop.name in LIMITS_TO_SHELTER_FROM for stop in unwatched):
        waits.append(shelter_until(call.facts.verdict))
    if heard.begun:  # a warning that has just ended may be issued again
        ended = [stop for stop in grave if stop.gone or at.out]
        waits += [(stop.gone or heard.left or at.now) + hold_of(stop.name, at.verdict) for stop in ended]
        waits += [stop.kept_until for stop in grave if stop.kept_until and stop.kept_until < NEVER]
    return not call.escalate_at and all(at.now >= wait for wait in waits if wait)


def _telling(what: Literal["ask", "adopt", "override", "note"], heard: Heard, at: Situation) -> Step:
    stops, override = _present(at, begun=False), at.verdict.rulings.override
    unsure = (as_news(stop, at.now) for stop in unsure_stops(heard, _names(stops), at.verdict))
    told = Heard(
        frozenset((*(HeardStop(each.hazard.name, each.gravity) for each in stops), *unsure)),
        bool(at.stops_now),
        at.first_run.start,
        at.verdict.site.position,
        override.made if override else None,
        heard.warnings,
    )
    return Step(what, told, _lead(stops, {stop.name for stop in heard.stops if not stop.gone}))


def _present(at: Situation, *, begun: bool) -> list[Present]:
    """The Stops that a call is about: those that apply now, or until any has, the first to come."""
    if at.stops_now or begun or not at.stops:
        return at.stops_now
    return [each for each in at.stops if each.hazard.start <= at.first_run.start + STOP_LEAD]


def _names(stops: Sequence[Present]) -> set[str]:
    return {each.hazard.name for each in stops}


def _own_stops(call: Call, at: Situation) -> set[str]:
    return {called_stop_name(stop) for stop in at.verdict.rulings.stops if stop.by_id == crew_id(call)}


def _lead(stops: Sequence[Present], known: Collection[str] = ()) -> Present:
    """The gravest, and of those one that is not `known` to the crew, and then one to shelter from."""

    def rank(each: Present) -> tuple[int, bool, bool, datetime]:
        name = each.hazard.name
        return -each.gravity, name in known, name not in LIMITS_TO_SHELTER_FROM, each.hazard.start

    return min(stops, key=rank)


def _has_moved(heard: Heard, verdict: Verdict) -> bool:
    here = verdict.site.position
    return bool(here and heard.position and here.km_to(heard.position) > SAME_PLACE_KM)


def _is_a_warning_for_a_crew(present: Present) -> bool:
    """A forecast's cautions were in the morning's briefing. A message for each would bury the rest."""
    finding = present.finding
    return present.hazard.status != "stop" and (not isinstance(finding, Breach) or finding.observed)
