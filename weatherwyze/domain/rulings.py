"""What people have decided about a booking. A ruling can make a verdict worse, and never makes a Go."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple
from uuid import UUID

from weatherwyze.domain.alerts import Alert
from weatherwyze.domain.findings import AlertFinding, Breach
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import HOUR
from weatherwyze.domain.words import Phrase, folded

if TYPE_CHECKING:
    from weatherwyze.domain.verdict import Verdict

LONGEST_RULING = 12 * HOUR  # of an override or a manual check
SIGHTED_THREATS = (Measure.LIGHTNING, Measure.FUNNEL_CLOUD)  # these threaten life, as some alerts do
# Parts of the names of the alerts that stop even indoor work.
_THREATS_TO_LIFE = (
    *("tornado warning", "extreme wind warning", "hurricane warning", "hurricane force wind warning"),
    *("typhoon warning", "tsunami warning", "storm surge warning", "evacuation", "shelter in place"),
    *("civil danger", "civil emergency", "earthquake warning", "fire warning", "volcano warning"),
    *("hazardous materials", "law enforcement warning", "nuclear power plant", "radiological hazard"),
)


class WorkStop(NamedTuple):
    """A person has stopped the work. It holds until a person lifts it."""

    id: UUID
    by: str
    by_id: str  # the caller's `digest`, since two people can share a name
    reason: str
    made: datetime


class Covered(NamedTuple):
    """One hazard that an override answers for."""

    name: str
    severity: float  # higher is worse


class Override(NamedTuple):
    by: str
    reason: str
    controls: str
    made: datetime
    until: datetime
    covers: tuple[Covered, ...]


class ManualCheck(NamedTuple):
    """A person has looked at the weather for a job that the service could not check."""

    by: str
    note: str
    made: datetime
    until: datetime


class Rulings(NamedTuple):
    stops: tuple[WorkStop, ...] = ()
    override: Override | None = None
    manual_check: ManualCheck | None = None

    @property
    def ends(self) -> list[datetime]:
        return [ruling.until for ruling in (self.override, self.manual_check) if ruling]

    def at(self, now: datetime) -> "Rulings":
        """Without those that have run out."""
        override, check = self.override, self.manual_check
        return Rulings(
            self.stops,
            override if override and now < override.until else None,
            check if check and now < check.until else None,
        )


def names_a_threat_to_life(event: Phrase) -> bool:
    """By its name alone. In Canada an alert's colour counts too."""
    name = folded(event.en)
    return any(threat in name for threat in _THREATS_TO_LIFE)


def _threatens_life(finding: Breach | AlertFinding, alerts: Iterable[Alert]) -> bool:
    """`alerts` are those behind the verdict, which know their colour."""
    if finding.level != "stop":
        return False
    if isinstance(finding, Breach):
        return finding.measure in SIGHTED_THREATS
    name = folded(finding.event.en)
    copies = [alert for alert in alerts if folded(alert.event.en) == name]
    if any(alert.red for alert in copies):
        return True
    if name == "storm surge warning" and copies and all(alert.yellow for alert in copies):
        return False  # ECCC's name for flooding of the shore
    return names_a_threat_to_life(finding.event)


def threats_to_life(verdict: "Verdict") -> list[Breach | AlertFinding]:
    findings, alerts = _behind(verdict)
    return [each for each in findings if _threatens_life(each, alerts)]


def gravest_first(verdict: "Verdict") -> list[Breach | AlertFinding]:
    """An alert that threatens life, then lightning or a funnel cloud, then other alerts, then limits."""
    threats = threats_to_life(verdict)
    findings: list[Breach | AlertFinding] = [*verdict.alerts, *verdict.breaches]
    return sorted(findings, key=lambda each: each not in threats)


def has_an_alert_that_threatens_life(verdict: "Verdict") -> bool:
    return any(isinstance(each, AlertFinding) for each in threats_to_life(verdict))


def to_be_covered(verdict: "Verdict", until: datetime) -> tuple[Covered, ...]:
    """What an override of this verdict would answer for."""
    return tuple(sorted(set(_covering(*_behind(verdict), until))))


def _behind(verdict: "Verdict") -> tuple[list[Breach | AlertFinding], list[Alert]]:
    return [*verdict.breaches, *verdict.alerts], [seen.alert for at in verdict.hazards for seen in at.alerts]


def _covering(
    findings: Iterable[Breach | AlertFinding], alerts: Sequence[Alert], until: datetime
) -> Iterator[Covered]:
    """The hazards that stop work before `until`."""
    for each in findings:
        if each.level != "stop" or each.span.start >= until:
            continue
        if isinstance(each, AlertFinding):
            yield Covered(name := folded(each.event.en), each.gust or 0.0)
            if any(alert.severe and folded(alert.event.en) == name for alert in alerts):  # in Canada, orange
                yield Covered(f"severe {name}", 0.0)
        else:
            direction = each.threshold.direction
            yield Covered(f"{each.measure} {direction}", each.value * (1 if direction == "above" else -1))


def in_force(
    rulings: Rulings,
    status: str,
    findings: Sequence[Breach | AlertFinding],
    alerts: Sequence[Alert],
    now: datetime,
) -> Rulings:
    """Those that still apply to a verdict. An override lapses on a new or worse hazard."""
    stops, override, check = rulings.at(now)
    if override and (
        status != "stop"
        or stops
        or any(_threatens_life(each, alerts) for each in findings)
        or not all(_is_covered(hazard, override) for hazard in _covering(findings, alerts, override.until))
    ):
        override = None
    return Rulings(stops, override, check if status == "unknown" else None)


def _is_covered(hazard: Covered, override: Override) -> bool:
    # An allowance for a slightly higher value would spare supervisors some repeats, but nobody signed for it.
    return any(known.name == hazard.name and hazard.severity <= known.severity for known in override.covers)
