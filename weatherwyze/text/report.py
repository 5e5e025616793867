"""A verdict as the API gives it: flat, with arrays and no maps or nulls, for the plug-in's sake."""

from functools import cache
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import AlertFinding, Breach
from weatherwyze.domain.forecast import Agency, Kind
from weatherwyze.domain.limits import Direction, Level, ShownLevel
from weatherwyze.domain.measures import BASE_UNIT
from weatherwyze.domain.question import Country, LocatedBy
from weatherwyze.domain.units import convert
from weatherwyze.domain.verdict import Day, Status
from weatherwyze.domain.words import Language
from weatherwyze.text import phrases
from weatherwyze.text.quantities import apart
from weatherwyze.text.speaker import Speaker
from weatherwyze.text.summary import day_summary, off_hours_notes, summary

Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]
_DOCUMENTED = ConfigDict(use_attribute_docstrings=True)


@with_config(_DOCUMENTED)
class BreachReport(TypedDict):
    measure: str
    level: Level
    direction: Direction
    value: float
    """The worst in these hours, in the unit that the policy wrote. At a height, it is the estimate there."""
    limit: float
    unit: str
    start: Time
    end: Time
    """Of the part that lies in the window. `text` gives the hazard's own end."""
    text: str
    observed: bool
    """The satellite or a station saw it. For `lightning`, `value` is the distance to the nearest flash."""
    owner: str
    """Whose limit it is: a kind of work, a machine or a customer."""
    basis: str
    """Of the step of advice that a caution has reached, if it has reached one."""
    source: Literal[Kind, "satellite", ""]
    """Where `value` comes from. `outlook` is the text for a day or a night."""
    held: bool
    """It is remembered from an earlier check, since nothing newer speaks of it."""


@with_config(_DOCUMENTED)
class DayReport(TypedDict):
    date: str
    """At the site, of its start."""
    status: Status
    start: Time
    end: Time
    text: str


@with_config(_DOCUMENTED)
class AlertReport(TypedDict):
    event: str
    level: ShownLevel
    start: Time
    end: Time
    """When the hazard ends. For an alert with no stated end, how long it is being held."""
    text: str
    """The agency's own words, unaltered."""
    advice: str
    agency: Agency
    held: bool
    """It is not in the latest list, and nothing has ended it."""


@with_config(_DOCUMENTED)
class GapReport(TypedDict):
    measure: str
    """A measure, `alerts`, `observations`, `location`, `equipment`, `work` or `booking`."""
    cause: Cause
    blocking: bool
    start: Time
    end: Time
    text: str


class SourceReport(TypedDict):
    agency: Agency
    kind: Kind
    name: str
    issued: Time
    start: Time
    end: Time
    text: str


@with_config(_DOCUMENTED)
class VerdictReport(TypedDict):
    status: Status
    summary: str
    country: Country
    valid_until: Time
    """From this time on, read a go or a caution as unknown."""
    forecast_place: str
    breaches: list[BreachReport]
    alerts: list[AlertReport]
    gaps: list[GapReport]
    sources: list[SourceReport]
    """Which hours came from a forecaster, and which from a model."""
    days: list[DayReport]
    """For a job of several days, each day or shift. Otherwise empty."""
    notes: list[str]
    """What to secure the site against, outside the daily hours."""
    overridden: bool
    """A person has taken responsibility for working under this Stop."""
    manually_checked: bool
    """A person has looked at the weather that could not be checked."""
    work: str
    start: Time
    """The start of the part of the window that was judged."""
    end: Time
    time_zone: str
    located_by: LocatedBy
    location: str
    checked_at: Time
    fingerprint: str
    """Differs whenever the window, the site or the limits in effect for this job do."""
    notice: str
    credit: str
    """Show this wherever the verdict is shown."""
    invented: bool
    """True in the demo."""


def report(speaker: Speaker) -> VerdictReport:
    verdict, iso = speaker.verdict, speaker.times.iso
    origins = sorted((source.origin for source in verdict.sources), key=lambda origin: origin.kind == "model")
    return {
        "status": verdict.status,
        "summary": summary(speaker),
        "country": verdict.site.country,
        "valid_until": iso(verdict.valid_until),
        "forecast_place": speaker.place(origins[0]) if origins else "",
        "breaches": [_breach(speaker, breach) for breach in verdict.breaches],
        "alerts": [_alert(speaker, alert) for alert in verdict.alerts],
        "gaps": [
            {
                "measure": str(gap.subject),
                "cause": gap.cause,
                "blocking": gap.blocking,
                "start": iso(gap.span.start),
                "end": iso(gap.span.end),
                "text": speaker.gap(gap),
            }
            for gap in verdict.gaps
        ],
        "sources": [
            {
                "agency": source.origin.agency,
                "kind": source.origin.shown_kind,
                "name": source.origin.name,
                "issued": iso(source.origin.issued),
                "start": iso(source.span.start),
                "end": iso(source.span.end),
                "text": speaker.source(source),
            }
            for source in verdict.sources
        ],
        "days": [_day(speaker, day) for day in verdict.days(speaker.zone)],
        "notes": off_hours_notes(speaker) if verdict.shifts else [],
        "overridden": verdict.rulings.override is not None,
        "manually_checked": verdict.rulings.manual_check is not None,
        "work": verdict.work,
        "start": iso(verdict.window.start),
        "end": iso(verdict.window.end),
        "time_zone": verdict.site.time_zone,
        "located_by": verdict.site.located_by,
        "location": speaker.location(),
        "checked_at": iso(verdict.checked_at),
        "fingerprint": verdict.fingerprint,
        "notice": speaker.notice(),
        "credit": _credit(speaker),
        "invented": verdict.invented,
    }


def _credit(speaker: Speaker) -> str:
    verdict = speaker.verdict
    if verdict.invented:
        return speaker.say(phrases.INVENTED)
    if not verdict.site.country:
        return ""
    second = verdict.site.second_place
    publishers: list[str] = [verdict.site.country, *([second.country] if second and second.country else [])]
    sightings = [breach.sighting for breach in verdict.breaches if breach.sighting]
    if verdict.none_detected_km or any(not sighting.station for sighting in sightings):
        publishers.append("GLM")
    if any(sighting.station for sighting in sightings):
        publishers.append("METAR")
    return _credit_to(tuple(publishers), speaker.language)


@cache
def _credit_to(publishers: tuple[str, ...], language: Language) -> str:
    return ". ".join(
        phrases.CREDIT[name].say(language)
        + (f" ({phrases.ECCC_LICENCE.say(language)})" if name == "CA" else "")
        for name in dict.fromkeys(publishers)
    )


def _day(speaker: Speaker, day: Day) -> DayReport:
    start, end = map(speaker.times.iso, day.span)
    return {
        "date": start[:10],
        "status": day.status,
        "start": start,
        "end": end,
        "text": day_summary(speaker, day),
    }


def _breach(speaker: Speaker, breach: Breach) -> BreachReport:
    threshold = breach.threshold
    value = convert(breach.value, BASE_UNIT[breach.measure], threshold.unit)
    return {
        "measure": breach.measure.value,
        "level": breach.level,
        "direction": threshold.direction,
        "value": apart(value, threshold.written, 2, round_limit=False)[0],
        "limit": threshold.written,
        "unit": threshold.unit,
        "start": speaker.times.iso(breach.span.start),
        "end": speaker.times.iso(breach.span.end),
        "text": speaker.breach(breach),
        "observed": breach.observed,
        "owner": speaker.owner(breach),
        "basis": (breach.step and breach.step.basis) or "",
        "source": breach.source.shown_kind if breach.source else "satellite" if breach.observed else "",
        "held": breach.held,
    }


def _alert(speaker: Speaker, alert: AlertFinding) -> AlertReport:
    return {
        "event": alert.event.say(speaker.language),
        "level": alert.level,
        "start": speaker.times.iso(alert.hazard.start),
        "end": speaker.times.iso(alert.hazard.end),
        "text": alert.text.say(speaker.language),
        "advice": speaker.advice(alert),
        "agency": alert.agency,
        "held": alert.held,
    }
