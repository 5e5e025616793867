"""Tells a change of verdict from the clock creeping forward, and from a reissue that says the same."""

from collections.abc import Hashable
from datetime import datetime

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import Breach
from weatherwyze.domain.measures import TOTALS
from weatherwyze.domain.question import HORIZON
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import Verdict


def differs(old: Verdict, new: Verdict) -> bool:
    if old.status != new.status or old.fingerprint != new.fingerprint or old.rulings != new.rulings:
        return True
    since = new.window.start
    before, after = _breaches(old, since), _breaches(new, since)
    if before.keys() != after.keys() or _others(old, since) != _others(new, since):
        return True
    same_issues = {s.origin.issued for s in new.sources} <= {s.origin.issued for s in old.sources}
    return any(
        before[key].value != breach.value and not (same_issues and _worst_has_passed(before[key], breach))
        for key, breach in after.items()
    )


def _worst_has_passed(old: Breach, new: Breach) -> bool:
    milder = new.value < old.value if new.threshold.direction == "above" else new.value > old.value
    return milder and old.span.start < new.span.start


def _breaches(verdict: Verdict, since: datetime) -> dict[Hashable, Breach]:
    def hours(breach: Breach) -> Hashable:
        if not breach.before_window:
            return _edges(breach.span, verdict, since)
        # While it is still raining, the total before a job that has begun ends at each new now.
        return None if breach.measure in TOTALS else breach.span.end

    return {
        (b.measure, b.level, b.threshold, hours(b)): b
        for b in verdict.breaches
        if (b.before_window or b.span.end > since) and not b.observed
    }


def _others(verdict: Verdict, since: datetime) -> set[Hashable]:
    # An alert with no stated end is held for a time that rolls.
    alerts: set[Hashable] = {
        (alert.event.en, alert.level, None if alert.open_ended else _edges(alert.span, verdict, since))
        for alert in verdict.alerts
        if alert.open_ended or alert.span.end > since
    }
    # A storm is one entry, however many flashes restart its clock. Its end holds the last of them.
    observed: set[Hashable] = {
        (b.measure, b.level, b.threshold, b.sighting.station, b.value if b.sighting.station else None)
        for b in verdict.breaches
        if b.sighting
    }
    off_hours: set[Hashable] = {(b.measure, b.span.end) for b in verdict.off_hours if b.span.end > since}
    return (
        alerts
        | observed
        | off_hours
        | {
            (gap.subject, gap.cause, gap.detail, _edges(gap.span, verdict, since) if gap.blocking else None)
            for gap in verdict.gaps
            if gap.cause is not Cause.BEFORE_WINDOW and gap.span.end > since
        }
    )


def _edges(span: Span, verdict: Verdict, since: datetime) -> Hashable:
    """Its start and end, with a name in place of any that moves with the clock."""
    moving = {verdict.window.end: "end", verdict.checked_at + HORIZON: "horizon"}
    return tuple("start" if edge <= since else moving.get(edge, edge) for edge in span)
