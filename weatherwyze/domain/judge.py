"""The one place where findings and coverage become a verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from weatherwyze.domain import coverage, rules
from weatherwyze.domain.alerts import LIST_LIFE, LIST_REFRESH, AlertAnswer, judge_alerts
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import AlertFinding, Breach, Gap
from weatherwyze.domain.forecast import Forecast, Forecasts
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.policy import RANK
from weatherwyze.domain.question import BOOKING_LIFE, HORIZON, OUTLOOK_AFTER, Question
from weatherwyze.domain.spans import Span, merged
from weatherwyze.domain.verdict import Contribution, Status, Verdict

Finding = TypeVar("Finding", Breach, AlertFinding)


@dataclass(frozen=True, slots=True)
class Weather:
    """Everything that the sources said about one site."""

    forecasts: Forecasts = Forecasts()
    alerts: AlertAnswer = AlertAnswer()
    invented: bool = False


def judge(question: Question, weather: Weather, now: datetime, earlier: Verdict | None = None) -> Verdict:
    """`earlier` is the last verdict on this booking. Its Stops hold wherever we can no longer see."""
    to_come = question.to_come(now)
    window, fingerprint = to_come or question.window, question.fingerprint
    fresh = coverage.clearing(weather.forecasts.parts, now)
    breaches: list[Breach] = []
    alerts: list[AlertFinding] = []
    gaps = list(_question_gaps(question, window, now))
    if to_come is None:
        gaps += _all_unchecked(question, Cause.PAST, window)
    elif question.site.country:
        horizon = now + HORIZON
        alerts, alert_gaps = judge_alerts(weather.alerts, question.work, question.policy, window, now)
        near = Span(window.start, min(window.end, horizon))
        only = fresh[0].values if len(fresh) == len(weather.forecasts.parts) == 1 else None
        for limit in question.work.limits:
            if only and rules.is_quiet(only, limit, window):
                continue
            breaches += rules.breaches(weather.forecasts.parts, limit, window)
            if near.start < near.end:
                gaps += coverage.gaps(weather.forecasts, fresh, limit, near)
        if near.start < near.end:
            gaps += alert_gaps
        if window.end > horizon:
            gaps += _all_unchecked(question, Cause.TOO_EARLY, Span(max(window.start, horizon), window.end))
        if earlier and earlier.status == "stop" and earlier.fingerprint == fingerprint:
            breaches += _held(earlier.breaches, breaches, gaps, window)
            alerts += _held(earlier.alerts, alerts, gaps, window)

    status = _status(breaches, alerts, gaps)
    sources = _contributions(weather.forecasts.parts, fresh, breaches, window)
    return Verdict(
        status=status,
        fingerprint=fingerprint,
        site=question.site,
        work=question.work.name,
        work_label=question.work.label,
        window=window,
        checked_at=now,
        valid_until=_valid_until(question, weather.alerts, sources, now),
        alerts_confirmed=weather.alerts.confirmed,
        breaches=tuple(sorted(breaches, key=lambda b: (-RANK[b.level], b.before_window, b.span.start))),
        alerts=tuple(sorted(alerts, key=lambda a: (-RANK[a.level], a.span.start, a.event.en))),
        gaps=tuple(sorted(gaps, key=lambda gap: not gap.blocking)),
        sources=sources,
        outlook=window.end > now + OUTLOOK_AFTER,
        thunder_judged=Measure.THUNDER in [limit.measure for limit in question.work.limits],
        invented=weather.invented,
    )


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
    if not question.work.mapped:
        yield Gap("work", Cause.UNMAPPED_WORK, window, detail=question.work.name)
    if question.confirmed and now >= question.confirmed + BOOKING_LIFE:
        yield Gap("booking", Cause.BOOKING_UNCONFIRMED, window)


def _all_unchecked(question: Question, cause: Cause, span: Span) -> list[Gap]:
    limits = [Gap(limit.measure, cause, span, not limit.optional) for limit in question.work.limits]
    return [*limits, Gap("alerts", cause, span)]


def _held(
    earlier: Sequence[Finding], current: Sequence[Finding], gaps: list[Gap], window: Span
) -> list[Finding]:
    """Earlier Stops that have not ended, on subjects that cannot be checked now."""
    held = []
    for finding in earlier:
        span = finding.span.within(window)
        if finding.level != "stop" or span is None:
            continue
        subject = finding.measure if isinstance(finding, Breach) else "alerts"
        unseen = any(
            gap.subject == subject and (gap.blocking or subject != "alerts") and gap.span.overlaps(span)
            for gap in gaps
        )
        found_again = merged(f.span for f in current if f.level == "stop" and _name(f) == _name(finding))
        if unseen:
            held += [finding._replace(span=part) for part in span.without(found_again)]
    return held


def _name(finding: Breach | AlertFinding) -> str:
    return finding.measure if isinstance(finding, Breach) else finding.event.en


def _contributions(
    forecasts: Sequence[Forecast], fresh: Sequence[Forecast], breaches: Sequence[Breach], window: Span
) -> tuple[Contribution, ...]:
    """Each fresh forecast that reaches into the window, and any other that may be behind a breach."""
    found = []
    for forecast in forecasts:
        is_fresh = id(forecast) in map(id, fresh)
        for span in forecast.values.reach:
            part = span.within(window)
            if part and (is_fresh or any(breach.span.overlaps(part) for breach in breaches)):
                found.append(Contribution(forecast.origin, part))
    return tuple(found)


def _valid_until(
    question: Question, answer: AlertAnswer, sources: Sequence[Contribution], now: datetime
) -> datetime:
    """The earliest expiry among the inputs still in date. With none, it is worth asking again soon."""
    expiries = [source.origin.expires for source in sources]
    if question.confirmed:
        expiries.append(question.confirmed + BOOKING_LIFE)
    listed_until = answer.confirmed + LIST_LIFE if answer.confirmed else now
    expiries.append(listed_until if listed_until > now else now + LIST_REFRESH)
    return min([expiry for expiry in expiries if expiry > now])
