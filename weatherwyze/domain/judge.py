"""The one place where findings and coverage become a verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from weatherwyze.domain import coverage, memory, rules, rulings, standing, stations
from weatherwyze.domain.alerts import AlertAnswer, judge_alerts
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import AlertFinding, Breach, Gap
from weatherwyze.domain.forecast import Forecast, Forecasts
from weatherwyze.domain.hazards import Hazards, SeenAlert
from weatherwyze.domain.limits import RANK, Limit
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.observations import Observations
from weatherwyze.domain.question import BOOKING_LIFE, HORIZON, OUTLOOK_AFTER, Position, Question, Site
from weatherwyze.domain.shifts import off_hours, worked_alerts, worked_gaps
from weatherwyze.domain.sky import watch
from weatherwyze.domain.spans import MINUTE, Span
from weatherwyze.domain.surface import DEPOSITS
from weatherwyze.domain.verdict import Contribution, Status, Verdict


@dataclass(frozen=True, slots=True)
class Weather:
    """Everything that the sources said about one site."""

    forecasts: Forecasts = Forecasts()
    alerts: AlertAnswer = AlertAnswer()
    invented: bool = False
    second_place: "Weather | None" = None  # at the site's `second_place`
    observations: Observations = Observations()


@dataclass(slots=True)
class _Found:
    breaches: list[Breach] = field(default_factory=list)
    alerts: list[AlertFinding] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    sources: list[Contribution] = field(default_factory=list)
    hazards: list[Hazards] = field(default_factory=list)
    places: list[Position] = field(default_factory=list)  # those that were judged
    off_hours: list[Breach] = field(default_factory=list)
    none_detected_km: float = 0.0


def judge(question: Question, weather: Weather, now: datetime, earlier: Verdict | None = None) -> Verdict:
    """`earlier` is the last verdict on this booking, whatever was asked then. See `memory`."""
    to_come, site = question.to_come(now), question.site
    window, answers = to_come or question.window, [weather.alerts]
    shifts = question.shifts(to_come) if to_come else None
    found = _Found(gaps=[] if to_come else _all_unchecked(question.limits, Cause.PAST, window))
    if site.country and (judged := to_come or question.overrun(now)):
        here = _at_place(question, site, weather, judged, shifts, now, earlier)
        if (second := site.second_place) and second.country:
            there = weather.second_place or Weather()
            _add_second_place(here, _at_place(question, second, there, judged, shifts, now, earlier), second)
            answers += [] if second.doubt else [there.alerts]
        if to_come:
            found = here
        elif present := _present_danger(here, found.gaps, now):
            found, window = present, judged
    found.hazards += memory.seen_elsewhere(found.places, earlier, now)
    breaches, alerts, gaps = (
        found.breaches,
        found.alerts,
        [*_question_gaps(question, window, now), *found.gaps],
    )
    if shifts == []:  # every hour was judged instead, so that the mistake hides no danger
        gaps.append(Gap("booking", Cause.NO_WORKED_HOUR, window))
    status = "stop" if question.rulings.stops else _status(breaches, alerts, gaps)
    behind = [seen.alert for hazards in found.hazards for seen in hazards.alerts]
    ruled = rulings.in_force(question.rulings, status, [*breaches, *alerts], behind, now)
    expiries = [source.origin.expires for source in found.sources]
    return Verdict(
        status=status,
        fingerprint=question.fingerprint,
        site=site,
        work=question.work.name,
        work_label=question.work.label,
        window=window,
        checked_at=now,
        valid_until=min([standing.valid_until(question, answers, expiries, now), *ruled.ends]),
        alerts_confirmed=weather.alerts.confirmed,
        breaches=tuple(sorted(breaches, key=lambda b: (-RANK[b.level], b.before_window, b.span.start))),
        alerts=tuple(sorted(alerts, key=lambda a: (-RANK[a.level], a.span.start, a.event.en))),
        gaps=tuple(sorted(gaps, key=lambda gap: not gap.blocking)),
        sources=tuple(found.sources),
        outlook=window.end > now + OUTLOOK_AFTER,
        thunder_judged=any(kind.exposure != "indoor" for kind in question.work.kinds or [question.work])
        and any(limit.measure is Measure.THUNDER for limit in question.work.limits),
        invented=weather.invented,
        kinds=question.work.asked_as,
        hazards=tuple(found.hazards),
        rulings=ruled,
        shifts=tuple(shifts or ()),
        off_hours=tuple(found.off_hours),
        none_detected_km=found.none_detected_km,
    )


def _at_place(
    question: Question,
    site: Site,
    weather: Weather,
    window: Span,
    shifts: Sequence[Span] | None,
    now: datetime,
    earlier: Verdict | None,
) -> _Found:
    assert site.position
    work, forecasts, worked = question.work, weather.forecasts.parts, shifts or (window,)
    limits, groups = work.limits_in(site.country), work.limits_by_measure(site.country)
    fresh, seen = coverage.clearing(forecasts, now), memory.seen_at(site.position, earlier)
    readings = memory.unrefuted(seen.readings, forecasts, limits, now) if seen.readings else []
    warning = [*forecasts, *memory.as_forecasts(readings)] if readings else forecasts
    only = fresh[0] if len(fresh) == len(warning) == 1 and not weather.forecasts.shortfalls else None
    heard = (*weather.observations.reports, *seen.reports)
    reports = stations.speaking(heard, forecasts) if heard else []
    fallen = stations.fallen(reports) if reports else []
    horizon = now + HORIZON
    found = _Found(places=[site.position])
    for shift in worked:
        near = shift.within(Span(shift.start, horizon))
        for own in groups:
            if fallen and own[0].measure in DEPOSITS:
                lying = rules.breaches([*warning, *fallen], own, shift)
                found.breaches += (stations.with_its_station(breach, reports) for breach in lying)
            elif only and rules.are_quiet(only, own, shift):
                continue
            else:
                found.breaches += (
                    _with_its_end(b, fresh, own[0]) for b in rules.breaches(warning, own, shift)
                )
            found.gaps += coverage.gaps(weather.forecasts, fresh, own, near, now) if near else []

    found.alerts, alert_gaps, alerts = _alerts(question, weather.alerts, seen.alerts, window, now)
    found.gaps += alert_gaps if worked[0].start < horizon else []
    if window.end > horizon:
        too_early = Span(max(window.start, horizon), window.end)
        found.gaps += _all_unchecked(limits, Cause.TOO_EARLY, too_early) if worked[-1].end > horizon else []
    if shifts:
        found.alerts, found.gaps = list(worked_alerts(found.alerts, shifts)), worked_gaps(found.gaps, shifts)
        found.off_hours = off_hours(warning, groups, window, shifts)
    found.sources = _contributions(forecasts, fresh, found.breaches, window)
    if seen.readings:
        readings += memory.confirming(seen.readings, forecasts, now)
    if found.breaches:
        readings += memory.readings_behind(found.breaches, warning, limits, window)
    sky = watch(question, site.country, weather.observations, seen, reports, found.breaches, worked, now)
    found.breaches += sky.breaches
    found.gaps += sky.gaps
    found.none_detected_km = sky.none_detected_km
    if readings or alerts or sky.flashes or sky.reports:
        found.hazards.append(
            Hazards(site.position, memory.distinct(readings), alerts, sky.flashes, sky.reports)
        )
    return found


def _present_danger(here: _Found, past: list[Gap], now: datetime) -> _Found | None:
    """For a job that may have overrun. A forecast does not count: jobs are planned to end before the wind."""
    breaches = [b for b in here.breaches if b.level == "stop" and b.observed and not b.fall]
    alerts = [alert for alert in here.alerts if alert.level == "stop" and alert.span.start <= now]
    return _Found(breaches, alerts, past, [], here.hazards, here.places) if breaches or alerts else None


def _with_its_end(breach: Breach, fresh: Sequence[Forecast], limit: Limit) -> Breach:
    """A hazard is known to end only if a forecast answers for the moment after it."""
    if breach.before_window or breach.fall:
        return breach
    after = Span(breach.hazard.end, breach.hazard.end + MINUTE)
    return breach._replace(open_ended=bool(coverage.unanswered(fresh, limit, after)))


def _alerts(
    question: Question, answer: AlertAnswer, seen: Sequence[SeenAlert], window: Span, now: datetime
) -> tuple[list[AlertFinding], list[Gap], tuple[SeenAlert, ...]]:
    findings, gaps = judge_alerts(answer, question.work, question.policy, window, now)
    if any(gap.blocking for gap in gaps):
        unlisted = memory.unlisted(seen, answer, now)
        kept = [each.alert for each in unlisted]
    else:
        unlisted = list(memory.missed(seen, answer, now))
        kept = [each.alert._replace(vanished=each.vanished) for each in unlisted]
    listed = tuple(memory.alerts_behind(findings, answer, seen))
    if unlisted:
        with_unlisted = replace(answer, alerts=(*answer.alerts, *kept))
        findings, _ = judge_alerts(with_unlisted, question.work, question.policy, window, now)
    behind = {each.alert.id: each for each in (*listed, *unlisted)}
    if held := {alert.id: alert for alert in (*answer.alerts, *kept) if alert.vanished or alert in kept}:
        findings = [f._replace(held=True, issued=held[f.id].issued) if f.id in held else f for f in findings]
    return findings, gaps, tuple(behind.values())


def _add_second_place(found: _Found, there: _Found, place: Site) -> None:
    """The worse of the two places counts. A vague postal code can stop work, and greys nothing."""
    found.breaches += _only_there(there.breaches, found.breaches)
    named = {(alert.event, alert.level, alert.span) for alert in found.alerts}
    found.alerts += [alert for alert in there.alerts if (alert.event, alert.level, alert.span) not in named]
    found.hazards += there.hazards
    found.places += there.places
    found.off_hours += _only_there(there.off_hours, found.off_hours)
    found.none_detected_km = min(found.none_detected_km, there.none_detected_km)
    if not place.doubt:
        found.gaps += [gap for gap in there.gaps if gap not in found.gaps]
        found.sources += there.sources


def _only_there(there: Sequence[Breach], here: Sequence[Breach]) -> list[Breach]:
    known = [breach._replace(source=None) for breach in here]
    return [b._replace(at_second_place=True) for b in there if b._replace(source=None) not in known]


def _status(breaches: Sequence[Breach], alerts: Sequence[AlertFinding], gaps: Sequence[Gap]) -> Status:
    levels = {breach.level for breach in breaches} | {alert.level for alert in alerts}
    # Known danger outranks missing data: "not checked" would hide a live warning.
    if "stop" in levels:
        return "stop"
    # Missing data outranks caution: a caution sends the crew, and the unchecked hour may hold a stop.
    if any(gap.blocking for gap in gaps):
        return "unknown"
    return "caution" if "caution" in levels else "go"


def _question_gaps(question: Question, window: Span, now: datetime) -> Iterator[Gap]:
    site = question.site
    if site.doubt or not site.country:
        yield Gap("location", site.doubt or Cause.OUTSIDE_COVERAGE, window, detail=site.postal_code)
    if site.second_place:
        yield Gap("location", Cause.PLACES_DISAGREE, window, False, site.second_place.postal_code)
    if not question.work.mapped:
        yield Gap(
            "work", Cause.UNMAPPED_WORK, window, detail=question.work.unknown_name or question.work.name
        )
    if name := question.work.unknown_equipment:
        yield Gap("equipment", Cause.UNKNOWN_EQUIPMENT, window, False, name)
    if question.confirmed and now >= question.confirmed + BOOKING_LIFE:
        yield Gap("booking", Cause.BOOKING_UNCONFIRMED, window)


def _all_unchecked(limits: Sequence[Limit], cause: Cause, span: Span) -> list[Gap]:
    required = {limit.measure for limit in limits if not limit.optional}
    measures = dict.fromkeys(limit.measure for limit in limits)
    return [
        *(Gap(measure, cause, span, measure in required) for measure in measures),
        Gap("alerts", cause, span),
    ]


def _contributions(
    forecasts: Sequence[Forecast], fresh: Sequence[Forecast], breaches: Sequence[Breach], window: Span
) -> list[Contribution]:
    """Each fresh forecast that reaches into the window, and any other that may be behind a breach."""
    found = []
    for forecast in forecasts:
        is_fresh = id(forecast) in map(id, fresh)
        for span in forecast.values.reach:
            part = span.within(window)
            if part and (is_fresh or any(breach.span.overlaps(part) for breach in breaches)):
                found.append(Contribution(forecast.origin, part))
    return found
