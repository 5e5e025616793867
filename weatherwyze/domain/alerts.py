"""Official alerts at one site, and what they mean for a kind of work."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import AlertFinding, Gap
from weatherwyze.domain.forecast import Agency
from weatherwyze.domain.policy import RANK, AlertLevel, Phrase, Policy, ShownLevel, Work, folded
from weatherwyze.domain.spans import DAY, MINUTE, Span

AlertKind = Literal["warning", "watch", "other"]

LIST_LIFE = 10 * MINUTE
LIST_REFRESH = MINUTE
VANISHED_HOLD = 10 * MINUTE
OPEN_WARNING_HOLD = DAY


class Alert(NamedTuple):
    id: str
    agency: Agency
    event: Phrase
    text: Phrase  # the agency's own words
    kind: AlertKind
    start: datetime | None  # None: already in force
    end: datetime | None  # of the hazard; None: not stated
    expires: datetime | None = None  # of the bulletin
    severe: bool = False
    red: bool = False
    vanished: datetime | None = None  # when it left the list without being cancelled
    end_unreadable: bool = False
    area_unreadable: bool = False  # it lies somewhere in the site's state or province


@dataclass(frozen=True, slots=True)
class AlertAnswer:
    alerts: tuple[Alert, ...] = ()
    confirmed: datetime | None = None  # when a complete list was last read
    failure: Cause | None = None  # why no newer one was
    zones_known: bool = True
    caveats: tuple[Cause, ...] = ()  # named in the verdict, without blocking


def level_of(alert: Alert, work: Work, policy: Policy) -> AlertLevel:
    if alert.red:
        return "stop"
    name = folded(alert.event.en)
    rule = policy.alerts.get(name)
    own = work.alerts.get(name) or (rule.levels[work.exposure] if rule else _unlisted_level(alert))
    # Every booking includes the drive there.
    driving = rule.levels["driving"] if rule else own
    return own if RANK[own] >= RANK[driving] else driving


def _unlisted_level(alert: Alert) -> AlertLevel:
    return "stop" if alert.kind == "warning" or (alert.severe and alert.kind != "watch") else "caution"


def judge_alerts(
    answer: AlertAnswer, work: Work, policy: Policy, window: Span, now: datetime
) -> tuple[list[AlertFinding], list[Gap]]:
    findings: dict[tuple[str, str, Span], AlertFinding] = {}
    gaps = [Gap("alerts", caveat, window, blocking=False) for caveat in answer.caveats]
    if cause := _unanswered(answer, now):
        gaps.append(Gap("alerts", cause, window))
    for alert in answer.alerts:
        level = level_of(alert, work, policy)
        if level == "hide" or (alert.vanished and (level != "stop" or now >= alert.vanished + VANISHED_HOLD)):
            continue
        if level != "note" and (doubtful := _doubtful_span(alert, window)):
            gaps.append(Gap("alerts", Cause.ALERT_UNREADABLE, doubtful, detail=alert.event.en))
        if alert.area_unreadable:
            continue
        rule = policy.alerts.get(folded(alert.event.en))
        event = Phrase(alert.event.en, alert.event.fr or (rule.french_name if rule else ""))
        for span, level_then in _phases(alert, level, window, now):
            if part := span.within(window):
                # One hazard is often listed once per zone or per bulletin.
                findings.setdefault(
                    (folded(event.en), level_then, part),
                    AlertFinding(
                        alert.id,
                        alert.agency,
                        event,
                        level_then,
                        part,
                        Span(alert.start or span.start, span.end),
                        alert.text,
                        rule.advice if rule else Phrase(),
                        open_ended=alert.end is None,
                    ),
                )
    return list(findings.values()), gaps


def _unanswered(answer: AlertAnswer, now: datetime) -> Cause | None:
    if answer.confirmed is None:
        return answer.failure or Cause.UNAVAILABLE
    if now >= answer.confirmed + LIST_LIFE:
        return answer.failure or Cause.STALE
    return None if answer.zones_known else Cause.ZONES_UNKNOWN


def _doubtful_span(alert: Alert, window: Span) -> Span | None:
    if not (alert.end_unreadable or alert.area_unreadable):
        return None
    return Span(alert.start or window.start, alert.end or window.end).within(window)


def _phases(
    alert: Alert, level: ShownLevel, window: Span, now: datetime
) -> Iterator[tuple[Span, ShownLevel]]:
    start = alert.start or now
    if alert.end:
        yield Span(start, alert.end), level
    elif alert.kind == "warning":
        held_until = max(max(start, now) + OPEN_WARNING_HOLD, alert.expires or now)
        yield Span(start, held_until), level
        yield Span(held_until, window.end), "caution" if level == "stop" else level
    else:
        # "Until now" must reach into a window that is under way, so it runs to the next refresh.
        yield Span(start, max(alert.expires or now, max(start, now) + LIST_REFRESH)), level
