"""What the shipped policy guards against and a company's own file does not."""

from collections.abc import Iterator

from weatherwyze.domain.limits import Limit, Work
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.units import RESOLUTION
from weatherwyze.policy.load import load_policy

_STANDS_FOR = {"aloft": "scaffold", "ground": "outdoor", "driving": "driving", "indoor": "indoor"}
_GROUPS = {
    "limits on what is falling": (
        Measure.PRECIPITATION,
        Measure.HEAVY_PRECIPITATION,
        Measure.FALLING_SNOW,
        Measure.SLEET,
        Measure.HAIL,
        Measure.FREEZING_FOG,
    ),
    "limits on what has fallen": (Measure.ICY_SURFACE, Measure.SNOWY_SURFACE, Measure.WET_SURFACE),
}
_HEAT = {
    "a Stop above a heat index of 115 °F": Measure.HEAT_INDEX,
    "a Stop from a humidex of 45 in Canada": Measure.HUMIDEX,
}


def lacking(policy: Policy) -> list[str]:
    """One sentence for each protection, naming the kinds of work that go without it."""
    shipped = load_policy(None)
    by_protection: dict[str, list[str]] = {}
    for work in policy.works.values():
        like = shipped.find(work.name) or shipped.works[_STANDS_FOR[work.exposure]]
        for protection in _lacked_by(work, like):
            by_protection.setdefault(protection, []).append(work.name)
    found = [f"{protection}, for {', '.join(names)}" for protection, names in by_protection.items()]
    if not policy.drive:
        found.append('limits for the drive to each job: add a kind called "driving", with that exposure')
    if policy.find("crane") and not policy.find("crane_basket"):
        found.append("a kind of work for lifting people by crane (crane_basket)")
    return found


def _lacked_by(work: Work, like: Work) -> Iterator[str]:
    own, theirs = ({limit.measure: limit for limit in each.limits} for each in (work, like))
    for name, measures in _GROUPS.items():
        if missing := [measure for measure in measures if measure in theirs and measure not in own]:
            yield f"{name} ({', '.join(missing)})"
    for name, measure in _HEAT.items():
        if _stop(own.get(measure)) > _stop(theirs.get(measure)) + RESOLUTION:
            yield name
    if like.height and not work.height:
        yield "a height at which its wind limits apply"


def _stop(limit: Limit | None) -> float:
    stops = [each.value for each in limit.thresholds if each.level == "stop"] if limit else []
    return min(stops, default=float("inf"))
