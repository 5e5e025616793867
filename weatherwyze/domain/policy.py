"""A policy, and how it works out the limits of one job."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

from weatherwyze.domain.limits import (
    ALOFT_FROM,
    FORECAST_HEIGHT,
    AlertRule,
    Direction,
    Exposure,
    LightningRule,
    Limit,
    Work,
    digest_of,
)
from weatherwyze.domain.measures import LIMITABLE, WINDS, Measure
from weatherwyze.domain.words import Phrase, Spelling, bare, folded

_MOST_WORKS = 2048  # that a policy keeps ready
_MOST_CUSTOMERS = 20_000  # unknown names that it remembers having compared


@dataclass(frozen=True, slots=True)
class OwnLimits:
    """Those of a machine or a customer. They apply beside the work's, so they can only tighten."""

    name: str
    limits: tuple[Limit, ...] = ()
    aliases: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases


class _Owners(NamedTuple):
    """The machines and customers whose limits apply."""

    equipment: str
    customer: str
    asset: str
    account: str


def _name_of(own: OwnLimits | None) -> str:
    return own.name if own else ""


_Named = TypeVar("_Named", bound=Work | OwnLimits)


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

    def find_customers(self, name: str) -> tuple[OwnLimits, ...]:
        """The customer with this name, or else every one that it may misspell.

        A wrong guess adds a limit, and the verdict says whose. Naming every unknown customer in its
        verdict would need no guess, but most customers have no limits of their own.
        """
        listed = self._customers_by_name.get(bare(name))
        return (listed,) if listed else self._customers_misspelt_as(name)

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
            self._customer_name(customer) if customer and self.customers else "",
            _name_of(self.find_equipment(asset)) if asset and self.equipment else "",
            self._customer_name(account) if account and self.customers else "",
        )
        return self._named(names, height or 0.0, owners)

    @property
    def drive(self) -> Work | None:
        """The kind of work whose limits apply to every booking, since every crew drives there."""
        work = self.find("driving")
        return work if work and work.exposure == "driving" else None

    def _customer_name(self, typed: str) -> str:
        """As the policy spells it. One that may mean several stays as typed, so evidence finds them again."""
        found = self.find_customers(typed)
        return typed if len(found) > 1 else found[0].name if found else ""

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
        named = filter(None, (owners.customer, owners.account))
        customers = [each for name in named for each in self.find_customers(name)]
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
        return digest_of(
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

    @cached_property
    def _customers_misspelt_as(self) -> Callable[[str], tuple[OwnLimits, ...]]:
        # Sorted, since the first of equal limits is named, and the digest ignores the file's order.
        limited = (own for _, own in sorted(self.customers.items()) if own.limits)
        names = [(Spelling.of(name), own) for own in limited for name in own.names]

        @lru_cache(_MOST_CUSTOMERS)
        def find(typed: str) -> tuple[OwnLimits, ...]:
            is_a_slip_for = Spelling.of(typed).is_a_slip_for
            return tuple({own.name: own for name, own in names if is_a_slip_for(name)}.values())

        return find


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
