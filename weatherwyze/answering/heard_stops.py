"""How long a Stop that a crew has heard of still counts, once it has gone."""

from collections.abc import Collection, Sequence
from datetime import datetime

from weatherwyze.answering.calls import Call, Heard, HeardStop
from weatherwyze.domain.findings import AlertFinding, Breach
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.presence import STOP_LEAD
from weatherwyze.domain.rulings import SIGHTED_THREATS
from weatherwyze.domain.spans import MINUTE
from weatherwyze.domain.verdict import Verdict
from weatherwyze.notifying.rules import HOLD, NEVER, THREAT_TO_LIFE, hold_of, is_blind

# A threat to life that has been gone this long is a new one when it returns: the crew may have left shelter.
_THREAT_FORGOTTEN_AFTER = 2 * MINUTE
LIMITS_TO_SHELTER_FROM = (Measure.THUNDER, Measure.HAIL)  # their messages say to take shelter


def still_held(heard: Heard, present: Collection[str], verdict: Verdict) -> list[HeardStop]:
    """Those that are present, or too lately gone to be sure. One that is back after longer is new."""
    held, now = [], verdict.checked_at
    for stop in heard.stops:
        gone_for = now - (stop.gone or now)
        if stop.name in present:
            if gone_for < (HOLD if stop.gravity < THREAT_TO_LIFE else _THREAT_FORGOTTEN_AFTER):
                held.append(HeardStop(stop.name, stop.gravity))
        elif gone_for < hold_of(stop.name, verdict):
            held.append(stop._replace(gone=stop.gone or now, kept_until=None))
    return held


def with_their_holds(heard: Heard, held: Sequence[HeardStop], verdict: Verdict) -> Heard:
    """A Stop that has just gone must outlast the message of a new one, which may be lifted at once."""
    gone = {stop.name: stop.gone for stop in held if stop.gone}
    stops = (
        stop._replace(kept_until=stop.kept_until or gone[stop.name] + hold_of(stop.name, verdict))
        if stop.name in gone
        else stop
        for stop in heard.stops
    )
    return heard._replace(stops=frozenset(stops))


def unsure_stops(heard: Heard, present: Collection[str], verdict: Verdict) -> list[HeardStop]:
    """Those that are absent, until the sources have answered for a whole hold. They keep a Stop from easing.

    They hide no new hazard, or a long outage would silence every later storm.
    """
    unsure, now = [], verdict.checked_at
    for stop in heard.stops:
        until = stop.kept_until and min(stop.kept_until, now + hold_of(stop.name, verdict))
        if is_blind(stop.name, verdict):
            until = NEVER
        if stop.name not in present and until and now < until:
            unsure.append(stop._replace(gone=stop.gone or now, kept_until=until))
    return unsure


def were_seen_to_end(heard: Heard) -> bool:
    """A Stop is also absent when an outage hides it, or when its crew's hours are no longer checked."""
    return not heard.left and all(stop.gone and stop.kept_until != NEVER for stop in heard.stops)


def shelter_until(verdict: Verdict) -> datetime | None:
    """The last end of the warnings and sighted storms that apply now. The whole Stop may have no end."""
    sighted = (
        each
        for each in verdict.breaches
        if each.measure in SIGHTED_THREATS or (each.observed and each.measure in LIMITS_TO_SHELTER_FROM)
    )
    found: list[AlertFinding | Breach] = [*verdict.alerts, *sighted]
    hazards = (each.hazard for each in found if each.level == "stop")
    return max((each.end for each in hazards if each.start <= verdict.checked_at + STOP_LEAD), default=None)


def may_still_stand(call: Call, now: datetime) -> bool:
    """Whether a Stop is worth repeating. Weather with no known end is not, once it has been waited out."""
    heard, facts = call.has_heard, call.facts
    if all(stop.gone and now >= max(stop.gone + HOLD, stop.kept_until or now) for stop in heard.stops):
        return False
    if facts.verdict.rulings.stops and facts.first is None:  # it names a person's Stop, which has no end
        return True
    return now < max(facts.until or (heard.left or now) + HOLD, shelter_until(facts.verdict) or now)


def as_news(stop: HeardStop, now: datetime) -> HeardStop:
    """For a call whose message does not name it. It then hides no hazard, and is news if it returns."""
    return stop._replace(gone=min(stop.gone or now, now - HOLD))


def heard_when_asked_again(heard: Heard, now: datetime) -> Heard:
    """The message speaks of the Stops that were there last, and of none that went before."""
    last = max((stop.gone or NEVER for stop in heard.stops), default=NEVER)
    told = {stop for stop in heard.stops if (stop.gone or NEVER) == last}
    unsure = (as_news(stop, now) for stop in heard.stops - told if stop.kept_until)
    return heard._replace(stops=frozenset((*told, *unsure)))
