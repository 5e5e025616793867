"""Decides whether a verdict is news, given what people were last told. Worsen at once, relax slowly."""

from collections.abc import Container, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from pydantic import TypeAdapter

from weatherwyze.domain.causes import SOURCE_FAILURES, Cause
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.findings import AlertFinding, Breach, Gap
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.presence import STOP_LEAD
from weatherwyze.domain.rulings import WorkStop, threats_to_life
from weatherwyze.domain.spans import DAY, HOUR, MINUTE, Span, merged
from weatherwyze.domain.verdict import WORST_FIRST, Status, Verdict
from weatherwyze.domain.words import folded

Finding = Breach | AlertFinding | Gap

# A Stop is worth rearranging tomorrow for. The rest is on the morning's board, and pages only this shift.
NEAR = {"stop": DAY, "unknown": 6 * HOUR, "caution": 6 * HOUR}
HOLD = 15 * MINUTE
# A crew that was told "until noon" goes back at noon, so a Stop that outlasts its message is told again,
# this long before. Telling at once would page for each bulletin that adds an hour to a distant end.
REMINDER_LEAD = 15 * MINUTE

NEVER = datetime(9999, 1, 1, tzinfo=UTC)
THREAT_TO_LIFE = 3  # the gravity of lightning
_CALLED = "called "
# An outage is announced once, and not for each booking that it greys.
_OUTAGES = SOURCE_FAILURES | {Cause.ZONES_UNKNOWN, Cause.BUDGET_SPENT, Cause.BOOKING_UNCONFIRMED}
# But a crew that is out is in weather that nobody is checking.
_BLINDS_A_CREW = _OUTAGES - {Cause.BOOKING_UNCONFIRMED}


class Hazard(NamedTuple):
    status: Status
    name: str
    start: datetime
    absent_since: datetime | None = None  # with the sources answering
    end: datetime | None = None  # None when it has no known end
    gone: datetime | None = None  # since when it has not been near, in an outage too


HAZARDS_JSON = TypeAdapter(list[Hazard])
Key = tuple[Status, str]


class News(NamedTuple):
    status: Status  # the one that it worsened to, or eased from
    eased: bool
    finding: Finding | None = None  # what is new; None for a person's Stop


class Present(NamedTuple):
    hazard: Hazard
    finding: Finding | None  # None for a person's Stop
    gravity: int  # 4: other threats to life; 3: lightning; 2: another alert, or a person; 1: the rest


class Decision(NamedTuple):
    told: list[Hazard]
    news: News | None = None
    review_at: datetime | None = None
    near: tuple[Present, ...] = ()  # the hazards that are near enough to tell of


def called_stop_name(stop: WorkStop) -> str:
    return f"{_CALLED}{stop.id}"


def decide(told: list[Hazard], checked: Checked, *, out: bool = False) -> Decision:
    verdict = checked.verdict
    now, causes = verdict.checked_at, {gap.cause for gap in verdict.gaps if gap.blocking}
    present, findings = _hazards(checked, out=out)
    if Cause.PAST in causes:  # only a Stop is news to a crew that may still be there, and nothing eases
        present = {key: hazard for key, hazard in present.items() if out and hazard.status == "stop"}
        if not present:
            return Decision([])
    if checked.earlier and checked.earlier.rulings.override and not verdict.rulings.override and present:
        told = [h for h in told if (h.status, h.name) not in present]  # the Stop is back, so it is news again
    near = {key: hazard for key, hazard in present.items() if _comes_near(hazard) <= now}
    if verdict.window.start > now + NEAR["stop"]:
        told = []  # it has been moved to another day
    if not verdict.site.country:
        told = [h for h in told if h.status == "unknown"]  # losing the site is no easing
    # An outage, or another Stop ahead, keeps an ended Stop from easing. Its return is still news.
    told = [h for h in told if not ((h.status, h.name) in near and _is_long_gone(h, now))]
    known = {(h.status, h.name): _seen_again(h, present, near, verdict) for h in told}
    level = _worst(known.values())
    kept = {
        key: h
        for key, h in known.items()
        if not (h.absent_since and now >= h.absent_since + hold_of(h.name, verdict))
    }
    reminders = {
        key: at for key, hazard in near.items() if (at := _reminder_at(hazard, kept, verdict.window, now))
    }
    worse = [key for key, h in near.items() if _is_worse(h, kept, level) or reminders.get(key) == now]
    news = None
    if worse:
        first = min(
            worse, key=lambda key: (_rank(key[0]), -_gravity(findings[key], checked), near[key].start)
        )
        news = News(first[0], eased=False, finding=findings[first])
        kept |= {key: hazard for key, hazard in near.items() if key in worse or key not in kept}
    elif _worst(kept.values()) != level:
        if _rank(_worst(present.values())) > _rank(level):
            news, kept = News(level, eased=True), kept | near
        else:
            kept = known  # as bad a hazard lies further ahead, so there is no easing to tell of
    reviews = [_comes_near(hazard) for key, hazard in present.items() if key not in near]
    reviews += [at for at in reminders.values() if at > now]
    reviews += [hazard.absent_since + HOLD for hazard in kept.values() if hazard.absent_since]
    found = (Present(hazard, findings[key], _gravity(findings[key], checked)) for key, hazard in near.items())
    return Decision(list(kept.values()), news, min(reviews, default=None), tuple(found))


def _gravity(finding: Finding | None, checked: Checked) -> int:
    if finding and _name(finding) in map(_name, threats_to_life(checked.verdict)):
        # A crew can sit out lightning in a van, but not a funnel cloud.
        return THREAT_TO_LIFE + (_name(finding) != Measure.LIGHTNING)
    return 1 if isinstance(finding, Breach | Gap) else 2


def _name(finding: Finding) -> str:
    if isinstance(finding, AlertFinding):
        return folded(finding.event.en)
    return finding.measure.value if isinstance(finding, Breach) else finding.cause.value


def hold_of(name: str, verdict: Verdict) -> timedelta:
    """How long a hazard must stay away before it has eased.

    A person's Stop does not flap. Lightning has had a wait of its own, if the satellite was watching.
    """
    if name == Measure.LIGHTNING:
        return HOLD if any(gap.subject == Measure.LIGHTNING for gap in verdict.gaps) else timedelta()
    return timedelta() if name.startswith(_CALLED) else HOLD


def is_blind(name: str, verdict: Verdict) -> bool:
    """Whether an outage, or the loss of the site, could be hiding this hazard."""
    has_outage = any(gap.blocking and gap.cause in _OUTAGES for gap in verdict.gaps)
    return not name.startswith(_CALLED) and (has_outage or not verdict.site.country)


def _is_worse(hazard: Hazard, kept: dict[Key, Hazard], level: Status) -> bool:
    """A hazard that is new and as bad as any that was told of, or a Stop that now begins sooner."""
    if told := kept.get((hazard.status, hazard.name)):
        return hazard.status == "stop" and hazard.start < told.start
    return _rank(hazard.status) <= _rank(level)


def _reminder_at(hazard: Hazard, kept: dict[Key, Hazard], window: Span, now: datetime) -> datetime | None:
    """When to tell that a Stop reaches into hours of the job that no message has covered."""
    told = kept.get((hazard.status, hazard.name))
    if hazard.status != "stop" or told is None or told.end is None:
        return None
    stops = (h for h in kept.values() if h.status == "stop" and (h.end or not h.gone))
    covered = merged(Span(h.start, h.end or NEVER) for h in stops)
    untold = Span(hazard.start, min(hazard.end or NEVER, window.end)).without(covered)
    if not untold:
        return None
    return now if hazard.start >= told.end else max(now, untold[0].start - REMINDER_LEAD)


def _seen_again(told: Hazard, present: Container[Key], near: dict[Key, Hazard], verdict: Verdict) -> Hazard:
    """A hazard is absent only for as long as we can see that it is."""
    key, now = (told.status, told.name), verdict.checked_at
    is_absent = (key not in present or _is_only_ahead(told, near, now)) and not is_blind(told.name, verdict)
    return told._replace(
        absent_since=(told.absent_since or now) if is_absent else None,
        gone=None if key in near else told.gone or now,
    )


def _is_only_ahead(told: Hazard, near: dict[Key, Hazard], now: datetime) -> bool:
    """A Stop that was told with no end is over, and a later one of the same name will be news.

    That waits while any Stop applies, since "Stop from 3 pm" would read as leave to work now.
    """
    if told.status != "stop" or told.end or ("stop", told.name) not in near:
        return False
    return told.start <= now + STOP_LEAD < min(each.start for each in near.values() if each.status == "stop")


def _is_long_gone(told: Hazard, now: datetime) -> bool:
    return told.status == "stop" and told.gone is not None and now >= told.gone + HOLD


def _hazards(checked: Checked, *, out: bool) -> tuple[dict[Key, Hazard], dict[Key, Finding | None]]:
    """Each at its soonest unbroken run of hours, and the finding behind it."""
    findings: dict[Key, Finding] = {}
    for key, finding in sorted(_named_findings(checked, out=out), key=lambda pair: pair[1].span.start):
        first = findings.setdefault(key, finding)
        if finding.span.start <= first.span.end < finding.span.end:
            findings[key] = finding._replace(span=Span(first.span.start, finding.span.end))
    window = checked.verdict.window
    hazards = {key: Hazard(*key, f.span.start, end=_own_end(f, window)) for key, f in findings.items()}
    for stop in checked.verdict.rulings.stops:
        hazards["stop", called_stop_name(stop)] = Hazard("stop", called_stop_name(stop), window.start)
    return hazards, {key: findings.get(key) for key in hazards}


def _own_end(finding: Finding, window: Span) -> datetime | None:
    """The end that a message gives. One that moves with the clock would call for message after message."""
    if isinstance(finding, Gap):
        return None if finding.span.end >= window.end else finding.span.end
    if isinstance(finding, Breach) and finding.observed:
        return None  # each flash or report moves it
    rolls = finding.open_ended and (isinstance(finding, AlertFinding) or finding.span.end >= window.end)
    return None if rolls else max(finding.span.end, finding.hazard.end)


def _named_findings(checked: Checked, *, out: bool) -> Iterator[tuple[Key, Finding]]:
    """A hazard goes by its name and not its bulletin's id, so a reissue is the same and an upgrade is not."""
    listed = checked.weather.alerts.alerts
    colours = {
        a.id: "red" if a.red else "orange" for a in listed if a.red or (a.severe and a.agency == "ECCC")
    }
    for alert in checked.verdict.alerts:
        if alert.level != "note":
            yield (alert.level, _name(alert)), alert
            if alert.id in colours:
                yield (alert.level, f"{colours[alert.id]} {_name(alert)}"), alert
            if colours.get(alert.id) == "red":  # so that its return to orange is no news
                yield (alert.level, f"orange {_name(alert)}"), alert
    for breach in checked.verdict.breaches:
        yield (breach.level, _name(breach)), breach
    # Until the first fetch has been tried, a new site also lacks its zones.
    has_tried = all(gap.cause is not Cause.NOT_FETCHED for gap in checked.verdict.gaps if gap.blocking)
    for gap in checked.verdict.gaps:
        if gap.blocking and gap.cause not in _OUTAGES:
            yield ("unknown", _name(gap)), gap
        elif gap.blocking and out and has_tried and gap.cause in _BLINDS_A_CREW:
            yield ("unknown", "outage"), gap


def _comes_near(hazard: Hazard) -> datetime:
    return hazard.start - NEAR[hazard.status]


def _rank(status: Status) -> int:
    return WORST_FIRST.index(status)


def _worst(hazards: Iterable[Hazard]) -> Status:
    return WORST_FIRST[min((_rank(hazard.status) for hazard in hazards), default=-1)]
