"""What a policy is made of: limits, rules for lightning and alerts, and kinds of work."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from weatherwyze.domain.measures import Measure
from weatherwyze.domain.words import Language, Phrase

Level = Literal["stop", "caution"]
ShownLevel = Literal["stop", "caution", "note"]
AlertLevel = Literal["stop", "caution", "note", "hide"]
Direction = Literal["above", "below"]
Exposure = Literal["aloft", "ground", "driving", "indoor"]
Basis = Literal["law", "standard", "manufacturer", "practice", "default"]

RANK: Mapping[str, int] = {"hide": 0, "note": 1, "caution": 2, "stop": 3}


FORECAST_HEIGHT = 10.0  # metres above open ground
ALOFT_FROM = 3.0  # metres; a crew this high has to climb down before it can shelter
NARROWEST_RING_KM, WIDEST_RING_KM = 9.656064, 48.28032  # 6 and 30 miles
SHORTEST_WAIT, LONGEST_WAIT = timedelta(minutes=30), timedelta(hours=2)


def wind_growth(height: float) -> float:
    """ASCE 7's gust profile for open terrain. Wind is never reduced for work below the forecast's height."""
    growth: float = (max(height, FORECAST_HEIGHT) / FORECAST_HEIGHT) ** (1 / 9.5)
    return growth


class Threshold(NamedTuple):
    level: Level
    direction: Direction
    value: float  # in the measure's base unit
    written: float  # as the policy wrote it, in `unit`
    unit: str

    @property
    def signed(self) -> float:
        """Higher is further into danger."""
        return self.value if self.direction == "above" else -self.value


class Step(NamedTuple):
    """What a caution asks of a crew once the value is past `threshold`."""

    threshold: Threshold
    advice: Phrase = Phrase()
    rest: timedelta = timedelta()  # in each hour
    basis: Basis | None = None
    source: str = ""
    source_fr: str = ""

    def source_in(self, language: Language) -> str:
        return Phrase(self.source, self.source_fr).say(language)


class LightningRule(NamedTuple):
    """Rings around the site. A flash in one counts until `wait` after it."""

    stop: Threshold = Threshold("stop", "below", 16093.44, 10.0, "mi")
    # For work aloft, which is slow to leave. Other work has None.
    caution: Threshold | None = Threshold("caution", "below", 32186.88, 20.0, "mi")
    wait: timedelta = timedelta(minutes=30)

    @property
    def reach_km(self) -> float:
        return (self.caution or self.stop).value / 1000


@dataclass(frozen=True)
class Limit:
    measure: Measure
    thresholds: tuple[Threshold, ...]
    optional: bool = False
    lookback: timedelta = timedelta()
    basis: Basis | None = None
    source: str = ""
    advice: Phrase = Phrase()  # what to do at a caution
    country: Literal["US", "CA"] | None = None  # None: it applies in both
    # `Policy.work_for` sets these two from the kind of work that the limit belongs to.
    owner: Phrase = Phrase()
    height: float = 0.0  # in metres; 0 unless it limits the wind above the forecast's own height
    steps: tuple[Step, ...] = ()  # the mildest first
    source_fr: str = ""

    def source_in(self, language: Language) -> str:
        return Phrase(self.source, self.source_fr).say(language)

    @property
    def growth(self) -> float:
        """What a forecast value is multiplied by before it is compared with this limit."""
        return wind_growth(self.height)

    @cached_property
    def edges(self) -> str:
        """Equal for limits that the same values breach. As text it is quick to look up."""
        return digest_of(self.measure.value, self.thresholds, self.height)

    @cached_property
    def in_effect(self) -> str:
        """All of it that reaches a verdict."""
        return digest_of(self.edges, self.optional, self.lookback, self.advice, self.owner, self.steps)

    def covers(self, other: "Limit") -> bool:
        """Whether this limit is as strict in every way, so that the other would add nothing."""
        return (
            self.measure is other.measure
            and self.country in (None, other.country)
            and self.optional <= other.optional
            and self.lookback >= other.lookback
            and other.steps in ((), self.steps)
            and all(self._is_as_strict_as(theirs, other.growth) for theirs in other.thresholds)
        )

    def _is_as_strict_as(self, theirs: Threshold, their_growth: float) -> bool:
        sign = 1 if theirs.direction == "above" else -1
        return any(
            ours.direction == theirs.direction
            and RANK[ours.level] >= RANK[theirs.level]
            and sign * ours.value / self.growth <= sign * theirs.value / their_growth
            for ours in self.thresholds
        )


@dataclass(frozen=True, slots=True)
class AlertRule:
    levels: Mapping[Exposure, AlertLevel]
    french_name: str = ""  # for alerts that are issued in English only
    advice: Phrase = Phrase()  # what to do at a caution
    stop_advice: Phrase = Phrase()

    def level_for(self, name: str, kinds: Iterable["Work"]) -> AlertLevel:
        """`name` is this rule's own. Every booking includes the drive there."""
        levels = [kind.alerts.get(name) or self.levels[kind.exposure] for kind in kinds]
        return max([*levels, self.levels["driving"]], key=RANK.__getitem__)


@dataclass(frozen=True)
class Work:
    name: str
    label: Phrase  # as it reads in "the 35 mph roofing limit"
    exposure: Exposure = "aloft"
    limits: tuple[Limit, ...] = ()
    aliases: tuple[str, ...] = ()
    alerts: Mapping[str, AlertLevel] = field(default_factory=dict)  # by `folded` name; replaces its column
    mapped: bool = True
    height: float = 0.0  # in metres; 0 when the policy gives none
    # For a booking that names several kinds, each of them. Its `limits` are then theirs together.
    kinds: tuple["Work", ...] = ()

    unknown_name: str = ""  # a kind of work that the policy lacks, named beside one that it has
    # `Policy.work_for` sets the rest.
    equipment: str = ""
    unknown_equipment: str = ""  # a machine that the policy lacks
    customer: str = ""  # only a name that finds something in the policy, as with the next two
    asset: str = ""
    account: str = ""
    lightning: LightningRule | None = None  # None for work under a roof or in a vehicle
    alerts_digest: str = ""  # of the alert table, as far as it applies to this work

    @property
    def asked_as(self) -> tuple[str, ...]:
        """The names from which `Policy.work_for` gives this again. Empty when its own name is enough."""
        names = tuple(dict.fromkeys(filter(None, (self.unknown_name, *self.names))))
        return names if len(names) > 1 else ()

    @property
    def names(self) -> list[str]:
        return [kind.name for kind in self.kinds or [self]]

    def limits_in(self, country: str) -> tuple[Limit, ...]:
        return self._limits_by_country[country]

    def limits_by_measure(self, country: str) -> tuple[tuple[Limit, ...], ...]:
        return self._groups_by_country[country]

    def digest_in(self, country: str) -> str:
        """It changes with all that a policy can change in a verdict on this work, and with nothing else."""
        return self.digests[country]

    @cached_property
    def digests(self) -> Mapping[str, str]:
        kinds = [(kind.name, kind.exposure) for kind in self.kinds or [self]]
        shared = (kinds, self.label, self.mapped, self.unknown_name, self.unknown_equipment, self.lightning)
        return {
            country: digest_of(shared, self.alerts_digest, [limit.in_effect for limit in limits])
            for country, limits in self._limits_by_country.items()
        }

    @cached_property
    def gust_limits(self) -> Mapping[str, tuple[Limit, ...]]:
        """By country."""
        return {
            country: tuple(limit for limit in limits if limit.measure == Measure.WIND_GUST)
            for country, limits in self._limits_by_country.items()
        }

    @cached_property
    def _groups_by_country(self) -> Mapping[str, tuple[tuple[Limit, ...], ...]]:
        return {
            country: tuple(tuple(own) for _, own in groupby(limits, key=lambda limit: limit.measure))
            for country, limits in self._limits_by_country.items()
        }

    @cached_property
    def _limits_by_country(self) -> Mapping[str, tuple[Limit, ...]]:
        return {
            country: tuple(limit for limit in self.limits if limit.country in (None, country))
            for country in ("US", "CA", "")
        }


def digest_of(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()
