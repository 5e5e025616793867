"""Decides, for one fresh verdict, whether to keep it and whether a fetch could better it."""

from datetime import datetime

from weatherwyze.checking.booking_checks import Outcome
from weatherwyze.domain.causes import SOURCE_FAILURES, Cause
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.policy import Level
from weatherwyze.domain.verdict import Verdict
from weatherwyze.feeds.nws.source import GRID_REFRESH

# What a cold or neglected cache gives, as well as a source that is down.
_UNANSWERED = frozenset(
    {
        Cause.NOT_FETCHED,
        Cause.TIMED_OUT,
        Cause.UNAVAILABLE,
        Cause.STALE,
        Cause.ZONES_UNKNOWN,
        Cause.TOWN_PAGE_MISSING,
    }
)
_WORTH_A_FETCH = _UNANSWERED | SOURCE_FAILURES | {Cause.BUDGET_SPENT}


def wants_a_fetch(checked: Checked) -> bool:
    verdict, parts = checked.verdict, checked.weather.forecasts.parts
    if not verdict.site.country:
        return False
    if any(gap.cause in _WORTH_A_FETCH for gap in verdict.gaps):
        return True
    if not parts:
        return bool(checked.question.work.limits)
    # A town's earlier pages are kept for hours gone by, so only the newest of each kind tells.
    newest: dict[str, datetime] = {}
    for part in parts:
        kind, confirmed = part.origin.kind, part.origin.confirmed
        newest[kind] = max(confirmed, newest.get(kind, confirmed))
    return verdict.checked_at >= min(newest.values()) + GRID_REFRESH


def is_worth_keeping(outcome: Outcome, *, fetched: bool) -> bool:
    """A restart empties the caches. That is no news, and must not grey the board or page anyone."""
    verdict, held, digest = outcome.checked.verdict, outcome.stored.held, outcome.result.policy_digest
    unanswered = _unanswered(verdict)
    if not unanswered:
        return True
    if fetched and (verdict.status != "unknown" or not held.is_valid(digest, verdict.checked_at)):
        return True
    earlier = held.last_verdict() if held.status and held.policy_digest == digest else None
    if earlier is None:
        return verdict.status == "stop"
    return (
        unanswered <= _unanswered(earlier)
        or not _hazards(verdict, "stop") <= _hazards(earlier, "stop")
        or (earlier.status == "go" and bool(_hazards(verdict, "caution")))
        or (earlier.status in ("go", "caution") and _may_be_under_an_alert(verdict))
    )


def _unanswered(verdict: Verdict) -> set[tuple[str, Cause, bool]]:
    return {(gap.subject, gap.cause, gap.blocking) for gap in verdict.gaps if gap.cause in _UNANSWERED}


def _may_be_under_an_alert(verdict: Verdict) -> bool:
    return any(gap.blocking and gap.cause is Cause.ALERT_UNREADABLE for gap in verdict.gaps)


def _hazards(verdict: Verdict, level: Level) -> set[str]:
    alerts = {alert.id for alert in verdict.alerts if alert.level == level}
    return alerts | {breach.measure for breach in verdict.breaches if breach.level == level}
