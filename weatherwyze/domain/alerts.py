"""Official alerts at one site, and what they mean for a kind of work."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import AlertFinding, Gap
from weatherwyze.domain.forecast import Agency
from weatherwyze.domain.limits import RANK, AlertLevel, ShownLevel, Work
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.spans import DAY, HOUR, MINUTE, Span, merged
from weatherwyze.domain.units import DECIMALS
from weatherwyze.domain.words import Phrase, folded

AlertKind = Literal["warning", "watch", "other"]

LIST_LIFE = 10 * MINUTE
LIST_REFRESH = MINUTE
VANISHED_HOLD = 10 * MINUTE
CLOCKS_AGREE_WITHIN = MINUTE
FURTHER_NOTICE_HOLD = DAY
SINGLE_STORM_HOLD = HOUR

# Canada's snow squalls and dust storms last for many hours, and its statements look days ahead.
_STORM_WARNINGS = {"tornado warning", "severe thunderstorm warning", "squall warning", "waterspout warning"}
_SINGLE_STORM = {
    "ECCC": _STORM_WARNINGS,
    "NWS": _STORM_WARNINGS
    | {"extreme wind warning", "snow squall warning", "dust storm warning", "special marine warning"},
}
_ABOUT_THE_NEXT_HOURS = {
    "ECCC": {"tornado watch", "severe thunderstorm watch"},
    "NWS": {"special weather statement", "severe weather statement", "marine weather statement"},
}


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
    issued: datetime | None = None
    yellow: bool = False
    gust: float | None = None  # the highest that it states, in km/h
    thunderstorm: bool = False  # it is a statement about one

    def is_apart_from(self, window: Span) -> bool:
        """Whether it is known to be for other hours."""
        return bool(self.start and self.end and (self.end <= window.start or window.end <= self.start))


class Beginning(NamedTuple):
    """A list was read with no earlier one to compare, so it cannot tell which alerts had just left it."""

    at: datetime
    heard_of: frozenset[str]  # the ids listed, replaced or cancelled since
    ended: tuple[Alert, ...] = ()  # at one site: the bulletins that end an alert


@dataclass(frozen=True, slots=True)
class AlertAnswer:
    alerts: tuple[Alert, ...] = ()
    confirmed: datetime | None = None  # when a complete list was last read
    failure: Cause | None = None  # why no newer one was
    zones_known: bool = True
    caveats: tuple[Cause, ...] = ()  # named in the verdict, without blocking
    beginning: Beginning | None = None  # for as long as an alert could be held from then

    def expires(self, now: datetime) -> datetime:
        """`now` or earlier when the list is not in date."""
        return self.confirmed + LIST_LIFE if self.confirmed and not is_ahead(self.confirmed, now) else now


def is_ahead(stamp: datetime, now: datetime) -> bool:
    """It was made by a clock that ran fast, so its true age is unknown."""
    return stamp > now + CLOCKS_AGREE_WITHIN


class _Phase(NamedTuple):
    """The hours for which one bulletin holds one level."""

    alert: Alert
    level: ShownLevel
    span: Span
    open_ended: bool


def level_of(alert: Alert, work: Work, policy: Policy) -> AlertLevel:
    if alert.red:
        return "stop"
    level = _table_level(alert, work, policy)
    if level == "hide":
        return level
    if _thunder_stops(alert, work):
        return "stop"
    return max(level, _gust_level(alert, work), key=RANK.__getitem__)


def _table_name(alert: Alert) -> str:
    name = folded(alert.event.en)
    # ECCC gives this name to flooding of the shore that the NWS calls a coastal flood.
    return "coastal flood warning" if alert.yellow and name == "storm surge warning" else name


def _table_level(alert: Alert, work: Work, policy: Policy) -> AlertLevel:
    name = _table_name(alert)
    rule = policy.alerts.get(name)
    return rule.level_for(name, work.kinds or (work,)) if rule else _unlisted_level(alert)


def _unlisted_level(alert: Alert) -> AlertLevel:
    return "stop" if alert.kind == "warning" or (alert.severe and alert.kind != "watch") else "caution"


def _thunder_stops(alert: Alert, work: Work) -> bool:
    return alert.thunderstorm and any(kind.exposure in ("aloft", "ground") for kind in work.kinds or (work,))


def _gust_level(alert: Alert, work: Work) -> ShownLevel:
    """A note when it states no gust above a limit."""
    if alert.gust is None:
        return "note"
    passed = {
        threshold.level
        for limit in work.gust_limits["US" if alert.agency == "NWS" else "CA"]
        for threshold in limit.thresholds
        if threshold.direction == "above" and round(alert.gust * limit.growth, DECIMALS) > threshold.value
    }
    # A watch's gust is only possible, and days away. As a Stop, it would make every watch a warning.
    return "stop" if "stop" in passed and alert.kind != "watch" else "caution" if passed else "note"


def judge_alerts(
    answer: AlertAnswer, work: Work, policy: Policy, window: Span, now: datetime
) -> tuple[list[AlertFinding], list[Gap]]:
    by_name: dict[str, list[_Phase]] = defaultdict(list)
    gaps = [Gap("alerts", caveat, window, blocking=False) for caveat in answer.caveats]
    if cause := _unanswered(answer, now):
        gaps.append(Gap("alerts", cause, window))
    # An alert for other hours matters only by lengthening a hazard of its own name.
    names = {folded(alert.event.en) for alert in answer.alerts if not alert.is_apart_from(window)}
    for alert in answer.alerts:
        if (name := folded(alert.event.en)) not in names:
            continue
        level = level_of(alert, work, policy)
        if level == "hide" or (alert.vanished and (level != "stop" or now >= alert.vanished + VANISHED_HOLD)):
            continue
        if level != "note" and (doubtful := _doubtful_span(alert, window)):
            gaps.append(Gap("alerts", Cause.ALERT_UNREADABLE, doubtful, detail=alert.event.en))
        if not alert.area_unreadable:
            by_name[name] += _phases(alert, level, window, now)
    return [found for phases in by_name.values() for found in _findings(phases, work, policy, window)], gaps


def _findings(phases: Sequence[_Phase], work: Work, policy: Policy, window: Span) -> Iterator[AlertFinding]:
    """One hazard is listed once per zone and per bulletin. Each hour takes the worst level of its copies."""
    for level in ("stop", "caution", "note"):
        if not (at_level := [phase for phase in phases if phase.level == level]):
            continue
        worse = merged(phase.span for phase in phases if RANK[phase.level] > RANK[level])
        for run in merged(phase.span for phase in at_level):
            copies = [phase for phase in at_level if phase.span.overlaps(run)]
            for part in run.without(worse):
                if span := part.within(window):
                    yield _finding(copies, span, work, policy)


def _finding(copies: Sequence[_Phase], span: Span, work: Work, policy: Policy) -> AlertFinding:
    here = [phase.alert for phase in copies if phase.span.overlaps(span)]
    newest = max(here, key=lambda alert: (alert.red, alert.issued.timestamp() if alert.issued else 0))
    last = max(copies, key=lambda phase: (phase.span.end, phase.open_ended))
    rule = policy.alerts.get(folded(newest.event.en))
    return AlertFinding(
        newest.id,
        newest.agency,
        Phrase(newest.event.en, newest.event.fr or (rule.french_name if rule else "")),
        last.level,
        span,
        Span(min(phase.alert.start or phase.span.start for phase in copies), last.span.end),
        newest.text,
        _advice(newest, last.level, work, policy),
        last.open_ended,
        max(
            (alert.gust for alert in here if alert.gust and _gust_level(alert, work) != "note"), default=None
        ),
    )


def _advice(alert: Alert, level: ShownLevel, work: Work, policy: Policy) -> Phrase:
    name = _table_name(alert)
    if level == "stop" and _table_level(alert, work, policy) != "stop":
        # What its text says made the Stop, so the advice is for that.
        if _thunder_stops(alert, work):
            name = "severe thunderstorm warning"
        elif _gust_level(alert, work) == "stop":
            name = "high wind warning"
    rule = policy.alerts.get(name)
    return Phrase() if rule is None else rule.stop_advice if level == "stop" else rule.advice


def _unanswered(answer: AlertAnswer, now: datetime) -> Cause | None:
    if answer.confirmed is None:
        return answer.failure or Cause.UNAVAILABLE
    if now >= answer.expires(now):
        return answer.failure or Cause.STALE
    return None if answer.zones_known else Cause.ZONES_UNKNOWN


def _doubtful_span(alert: Alert, window: Span) -> Span | None:
    if not (alert.end_unreadable or alert.area_unreadable):
        return None
    return Span(alert.start or window.start, alert.end or window.end).within(window)


def _phases(alert: Alert, level: ShownLevel, window: Span, now: datetime) -> Iterator[_Phase]:
    name, start, expires = folded(alert.event.en), alert.start or now, alert.expires or now
    rolling_from = max(start, now)
    if alert.end:
        if start < alert.end:
            yield _Phase(alert, level, Span(start, alert.end), open_ended=False)
    elif name in _SINGLE_STORM[alert.agency]:
        yield _Phase(alert, level, Span(start, max(expires, rolling_from + SINGLE_STORM_HOLD)), True)
    elif alert.expires and (alert.thunderstorm or name in _ABOUT_THE_NEXT_HOURS[alert.agency]):
        # While it is still listed it is not over, so it runs at least to the next refresh.
        yield _Phase(alert, level, Span(start, max(expires, rolling_from + LIST_REFRESH)), expires <= now)
    else:
        held_until = max(expires, rolling_from + FURTHER_NOTICE_HOLD)
        if level != "stop":
            yield _Phase(alert, level, Span(start, max(held_until, window.end)), open_ended=True)
            return
        yield _Phase(alert, level, Span(start, held_until), open_ended=True)
        if held_until < window.end:
            yield _Phase(alert, "caution", Span(held_until, window.end), open_ended=True)
