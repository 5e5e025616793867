"""What the satellite and the stations add to a verdict. It can stop work, and never clears it."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from weatherwyze.domain import stations
from weatherwyze.domain.findings import Breach, Gap, Sighting
from weatherwyze.domain.hazards import Hazards
from weatherwyze.domain.limits import LightningRule
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.observations import COMING_HOUR, Flash, Observations, StationReport, telling
from weatherwyze.domain.question import Question
from weatherwyze.domain.spans import HOUR, Span

# Each flash starts the wait again, so the hour strip shows a Caution for this long after it. Our own figure.
# To the job's end would be simpler, and would hide the forecast for the evening and the next days.
STORM_MAY_LAST = 2 * HOUR


class Sky(NamedTuple):
    breaches: Sequence[Breach] = ()
    gaps: Sequence[Gap] = ()
    none_detected_km: float = 0.0
    # To remember, so that losing a feed lifts nothing.
    flashes: tuple[Flash, ...] = ()
    reports: tuple[StationReport, ...] = ()


_NOTHING = Sky()


def watch(
    question: Question,
    country: str,
    observations: Observations,
    seen: Hazards,
    reports: Sequence[StationReport],
    found: Sequence[Breach],
    shifts: Sequence[Span],
    now: datetime,
) -> Sky:
    """`reports` are those that speak for the site, new or remembered. `found` has the surfaces' breaches."""
    is_soon, flashes = shifts[0].start < now + COMING_HOUR, (*observations.flashes, *seen.flashes)
    if not (is_soon or flashes or reports):
        return _NOTHING
    rule, wait = question.work.lightning, question.policy.lightning.wait
    is_clear = is_soon and observations.lightning_watched and not observations.lightning_gap
    clear_km = rule.reach_km if rule and is_clear and all(f.km > rule.reach_km for f in flashes) else 0.0
    gaps = list(_gaps(observations, rule, shifts[0])) if is_soon else []
    if not (flashes or reports):
        return Sky((), gaps, clear_km)

    flashes = telling(flash for flash in flashes if flash.minute + wait > now)
    struck = [breach for shift in shifts if rule and (breach := _lightning(flashes, rule, shift, now))]
    reported = [
        breach
        for shift in shifts
        if reports and (soon := shift.within(Span(now, now + COMING_HOUR)))
        for breach in stations.breaches(reports, question.work, country, soon, now)
    ]
    behind = stations.speaking([*stations.behind([*found, *reported], reports), *seen.reports], ())
    kept = flashes if struck or seen.flashes else ()
    breaches = [_with_the_storms_hours(breach) for breach in (*struck, *reported)]
    return Sky(breaches, gaps, clear_km, kept, stations.unended(behind, found, now))


def _with_the_storms_hours(breach: Breach) -> Breach:
    is_storm = breach.measure in (Measure.LIGHTNING, Measure.THUNDER)
    return breach._replace(lookback=STORM_MAY_LAST) if is_storm else breach


def _gaps(observations: Observations, rule: LightningRule | None, shift: Span) -> Iterator[Gap]:
    """They block nothing, since the feed could have cleared nothing."""
    first_hour = Span(shift.start, min(shift.end, shift.start + COMING_HOUR))
    if rule and observations.lightning_gap:
        yield Gap(Measure.LIGHTNING, observations.lightning_gap, first_hour, blocking=False)
    if observations.reports_gap:
        yield Gap("observations", observations.reports_gap, first_hour, blocking=False)


def _lightning(flashes: Sequence[Flash], rule: LightningRule, shift: Span, now: datetime) -> Breach | None:
    """Only the worse ring. A caution after the Stop would come and go with each flash."""
    for ring in filter(None, (rule.stop, rule.caution)):
        inside = [f for f in flashes if f.km * 1000 <= ring.value and f.minute + rule.wait > shift.start]
        if inside:
            last, nearest = max(inside), min(inside, key=lambda flash: flash.km)
            hazard = Span(min(last.time, now), last.minute + rule.wait)
            span = Span(shift.start, min(shift.end, hazard.end))
            sighting = Sighting(last.time, nearest.km, nearest.bearing)
            metres = nearest.km * 1000
            return Breach(Measure.LIGHTNING, ring.level, ring, metres, span, whole=hazard, sighting=sighting)
    return None
