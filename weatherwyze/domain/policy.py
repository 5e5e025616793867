"""A policy: the limits of each kind of work, and what each alert means for it."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Literal, NamedTuple, TypeVar
from unicodedata import category, normalize

from weatherwyze.domain.measures import LIMITABLE, WINDS, Measure

Level = Literal["stop", "caution"]
ShownLevel = Literal["stop", "caution", "note"]
AlertLevel = Literal["stop", "caution", "note", "hide"]
Direction = Literal["above", "below"]
Exposure = Literal["aloft", "ground", "driving", "indoor"]
Basis = Literal["law", "standard", "manufacturer", "practice", "default"]
Language = Literal["en", "fr"]

RANK: Mapping[str, int] = {"hide": 0, "note": 1, "caution": 2, "stop": 3}


FORECAST_HEIGHT = 10.0  # metres above open ground
ALOFT_FROM = 3.0  # metres; a crew this high has to climb down before it can shelter
NARROWEST_RING_KM, WIDEST_RING_KM = 9.656064, 48.28032  # 6 and 30 miles
SHORTEST_WAIT, LONGEST_WAIT = timedelta(minutes=30), timedelta(hours=2)
_MOST_WORKS = 2048  # that a policy keeps ready


def wind_growth(height: float) -> float:
    """ASCE 7's gust profile for open terrain. Wind is never reduced for work below the forecast's height."""
    growth: float = (max(height, FORECAST_HEIGHT) / FORECAST_HEIGHT) ** (1 / 9.5)
    return growth


class Phrase(NamedTuple):
    en: str = ""
    fr: str = ""

    def say(self, language: Language) -> str:
        return self.fr if language == "fr" and self.fr else self.en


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
        return _digest(self.measure.value, self.thresholds, self.height)

    @cached_property
    def in_effect(self) -> str:
        """All of it that reaches a verdict."""
        return _digest(self.edges, self.optional, self.lookback, self.advice, self.owner, self.steps)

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


@dataclass(frozen=True, slots=True)
class OwnLimits:
    """Those of a machine or a customer. They apply beside the work's, so they can only tighten."""

    name: str
    limits: tuple[Limit, ...] = ()
    aliases: tuple[str, ...] = ()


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
    customer: str = ""  # only one that the policy has, as with the next two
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
            country: _digest(shared, self.alerts_digest, [limit.in_effect for limit in limits])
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


def _digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


class _Owners(NamedTuple):
    """The machines and customers whose limits apply."""

    equipment: str
    customer: str
    asset: str
    account: str


def _name_of(own: OwnLimits | None) -> str:
    return own.name if own else ""


_Named = TypeVar("_Named", bound=Work | OwnLimits)


@lru_cache(maxsize=1000)
def folded(name: str) -> str:
    """A name without its case, its spacing, or the way that its accents were typed."""
    return " ".join(normalize("NFKC", name).casefold().split())


@lru_cache(maxsize=1000)
def bare(name: str) -> str:
    """A machine's or a customer's name without accents or punctuation either: a miss would drop its limits.

    Numbers stay apart, since a "1.5 t" hoist is no "15 t" one.
    """
    letters = "".join(each for each in normalize("NFKD", folded(name)) if category(each) not in ("Mn", "Cf"))
    words = "".join(" " if category(each).startswith("P") else each for each in letters).split()
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words)) or folded(name)


@dataclass(frozen=True)
class Policy:
    works: Mapping[str, Work]
    alerts: Mapping[str, AlertRule]  # by `folded` name
    digest: str  # changes whenever anything above or below does
    default_work: str | None = None
    lightning: LightningRule = field(default_factory=LightningRule)
    equipment: Mapping[str, OwnLimits] = field(default_factory=dict)
    customers: Mapping[str, OwnLimits] = field(default_factory=dict)

    def find(self, name: str) -> Work | None:
        """The kind of work with this name or alias."""
        return self._by_name.get(folded(name))

    def find_equipment(self, name: str) -> OwnLimits | None:
        return self._equipment_by_name.get(bare(name))

    def find_customer(self, name: str) -> OwnLimits | None:
        return self._customers_by_name.get(bare(name))

    def work_for(
        self,
        *names: str | None,
        height: float | None = None,
        equipment: str | None = None,
        customer: str | None = None,
        asset: str | None = None,
        account: str | None = None,
    ) -> Work:
        """The work with every limit that applies: of each name that maps, the drive, machine and customer.

        The first name is the kind of work itself. When none maps, alerts are judged as for work aloft.
        `height` is in metres. `asset` and `account` are a tenant's machine and customer. Most assets are
        what is serviced, so one that the policy lacks is not named as an unknown machine.
        """
        # Most customers have no limits of their own, and must not each take a place in the cache.
        owners = _Owners(
            equipment or "",
            _name_of(self.find_customer(customer)) if customer and self.customers else "",
            _name_of(self.find_equipment(asset)) if asset and self.equipment else "",
            _name_of(self.find_customer(account)) if account and self.customers else "",
        )
        return self._named(names, height or 0.0, owners)

    @property
    def drive(self) -> Work | None:
        """The kind of work whose limits apply to every booking, since every crew drives there."""
        work = self.find("driving")
        return work if work and work.exposure == "driving" else None

    def _work_named(self, names: tuple[str | None, ...], height: float, owners: _Owners) -> Work:
        given = [name.strip() for name in names if name and name.strip()]
        mapped = [work.name for name in given if (work := self.find(name))]
        # An incident type may be too broad to map. The kind of work itself is meant to, and may be the
        # strictest of them, so a mild one beside it must not give a Go.
        own = (names[0] or "").strip() if names else ""
        unknown_name = "" if self.find(own) else own
        default = [self.default_work] if self.default_work and (unknown_name or not mapped) else []
        key = tuple(dict.fromkeys((*default, *mapped)))
        machine = self.find_equipment(owners.equipment)
        work = self._combined(key, height, owners._replace(equipment=_name_of(machine)))
        if not machine and (unknown := " ".join(owners.equipment.split())):
            work = replace(work, unknown_equipment=unknown)
        if not key:
            name = given[0] if given else ""
            return replace(work, name=name, label=Phrase(name))
        if unknown_name and not default:
            return replace(work, mapped=False, unknown_name=unknown_name)
        return work

    def _combine(self, names: tuple[str, ...], height: float, owners: _Owners) -> Work:
        kinds = [self.works[name] for name in names] or [Work("", Phrase(), mapped=False)]
        # A lift beside a tower is as high as the tower's work, so every kind takes the greatest height.
        height = max(height, *(kind.height for kind in kinds))
        machines = map(self.equipment.get, (owners.equipment, owners.asset))
        customers = map(self.customers.get, (owners.customer, owners.account))
        own = [each for each in (*machines, *customers) if each]
        # With one kind of work and nothing else, a limit with no owner is plainly that work's.
        is_plain = len(kinds) == 1 and not own
        owned = [
            (Phrase() if is_plain else kind.label, kind.limits, 0.0 if kind.exposure == "driving" else height)
            for kind in kinds
        ]
        if names and (drive := self.drive) and drive.name not in names:
            owned.append((drive.label, drive.limits, 0.0))
        usual = [limit for kind in kinds for limit in kind.limits]
        owned += [
            (Phrase(each.name), tuple(_advised(limit, usual) for limit in each.limits), height)
            for each in own
        ]
        return replace(
            kinds[0],
            label=Phrase(*(" + ".join(kind.label.say(each) for kind in kinds) for each in ("en", "fr"))),
            limits=_strictest(owned),
            height=height,
            kinds=tuple(kinds) if len(kinds) > 1 else (),
            equipment=owners.equipment,
            customer=owners.customer,
            asset=owners.asset,
            account=owners.account,
            lightning=self._lightning_for({kind.exposure for kind in kinds}, height),
            alerts_digest=self._alerts_digest(names),
        )

    def _lightning_for(self, exposures: set[Exposure], height: float) -> LightningRule | None:
        if "aloft" in exposures or ("ground" in exposures and height >= ALOFT_FROM):
            return self.lightning
        return self.lightning._replace(caution=None) if "ground" in exposures else None

    def _digest_alerts(self, names: tuple[str, ...]) -> str:
        kinds = [self.works[name] for name in names] or [Work("", Phrase())]
        return _digest(
            [
                (name, rule.level_for(name, kinds), rule.french_name, *rule.advice, *rule.stop_advice)
                for name, rule in sorted(self.alerts.items())
            ]
        )

    @cached_property
    def _named(self) -> Callable[[tuple[str | None, ...], float, _Owners], Work]:
        return lru_cache(_MOST_WORKS)(self._work_named)

    @cached_property
    def _combined(self) -> Callable[[tuple[str, ...], float, _Owners], Work]:
        return lru_cache(_MOST_WORKS)(self._combine)

    @cached_property
    def _alerts_digest(self) -> Callable[[tuple[str, ...]], str]:
        return lru_cache(_MOST_WORKS)(self._digest_alerts)

    @cached_property
    def _by_name(self) -> dict[str, Work]:
        return _by_every_name(self.works.values(), folded)

    @cached_property
    def _equipment_by_name(self) -> dict[str, OwnLimits]:
        return _by_every_name(self.equipment.values(), bare)

    @cached_property
    def _customers_by_name(self) -> dict[str, OwnLimits]:
        return _by_every_name(self.customers.values(), bare)


def _by_every_name(items: Iterable[_Named], key: Callable[[str], str]) -> dict[str, _Named]:
    return {key(name): item for item in items for name in (*item.aliases, item.name)}


def _advised(limit: Limit, usual: Iterable[Limit]) -> Limit:
    """With the work's advice if it has none, so that a stricter caution does not cost the crew that."""

    def cautions(each: Limit) -> set[Direction]:
        return {threshold.direction for threshold in each.thresholds if threshold.level == "caution"}

    like = (
        each.advice
        for each in usual
        if each.measure is limit.measure and each.advice.en and cautions(limit) <= cautions(each)
    )
    return limit if any(limit.advice) else replace(limit, advice=next(like, Phrase()))


def _strictest(owned: Iterable[tuple[Phrase, tuple[Limit, ...], float]]) -> tuple[Limit, ...]:
    """Given each owner's limits and the height that they apply at, those that no other makes needless."""
    kept: dict[Measure, list[Limit]] = {measure: [] for measure in LIMITABLE}
    for owner, limits, height in owned:
        for limit in limits:
            raised = limit.measure in WINDS and height > FORECAST_HEIGHT
            limit, rivals = replace(limit, owner=owner, height=height if raised else 0.0), kept[limit.measure]
            if not any(other.covers(limit) for other in rivals):
                rivals[:] = [*(other for other in rivals if not limit.covers(other)), limit]
    return tuple(limit for rivals in kept.values() for limit in rivals)
