"""A policy: the limits of each kind of work, and what each alert means for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple
from unicodedata import normalize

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


@dataclass(frozen=True, slots=True)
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

    @property
    def growth(self) -> float:
        """What a forecast value is multiplied by before it is compared with this limit."""
        return wind_growth(self.height)

    def covers(self, other: "Limit") -> bool:
        """Whether this limit is as strict in every way, so that the other would add nothing."""
        return (
            self.measure is other.measure
            and self.country in (None, other.country)
            and self.optional <= other.optional
            and self.lookback >= other.lookback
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


@dataclass(frozen=True, slots=True)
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

    @property
    def asked_as(self) -> tuple[str, ...]:
        """The names from which `Policy.work_for` gives this again. Empty when its own name is enough."""
        names = tuple(dict.fromkeys(filter(None, (self.unknown_name, *self.names))))
        return names if len(names) > 1 else ()

    @property
    def names(self) -> list[str]:
        return [kind.name for kind in self.kinds or [self]]

    def limits_in(self, country: str) -> tuple[Limit, ...]:
        return tuple([limit for limit in self.limits if limit.country in (None, country)])


@lru_cache(maxsize=1000)
def folded(name: str) -> str:
    """A name without its case, its spacing, or the way that its accents were typed."""
    return " ".join(normalize("NFKC", name).casefold().split())


@dataclass(frozen=True)
class Policy:
    works: Mapping[str, Work]
    alerts: Mapping[str, AlertRule]  # by `folded` name
    digest: str  # changes whenever anything above or below does
    default_work: str | None = None

    def find(self, name: str) -> Work | None:
        """The kind of work with this name or alias."""
        return self._by_name.get(folded(name))

    def work_for(self, *names: str | None) -> Work:
        """The work with every limit that applies: those of each name that maps, and the drive's.

        The first name is the kind of work itself. When none maps, alerts are judged as for work aloft.
        """
        given = [name.strip() for name in names if name and name.strip()]
        mapped = tuple(dict.fromkeys(work.name for name in given if (work := self.find(name))))
        if not mapped and not self.default_work:
            name = given[0] if given else ""
            return Work(name, Phrase(name), mapped=False)
        key = mapped or (self.default_work or "",)
        if key not in self._combined:
            self._combined[key] = _combine([self.works[name] for name in key], self.drive)
        # An incident type may be too broad to map. The kind of work itself is meant to, and may be the
        # strictest of them, so a mild one beside it must not give a Go.
        if (own := names and (names[0] or "").strip()) and not (self.find(own) or self.default_work):
            return replace(self._combined[key], mapped=False, unknown_name=own)
        return self._combined[key]

    @property
    def drive(self) -> Work | None:
        """The kind of work whose limits apply to every booking, since every crew drives there."""
        work = self.find("driving")
        return work if work and work.exposure == "driving" else None

    @cached_property
    def _combined(self) -> dict[tuple[str, ...], Work]:
        return {}

    @cached_property
    def _by_name(self) -> dict[str, Work]:
        return {folded(name): work for work in self.works.values() for name in (*work.aliases, work.name)}


def _combine(kinds: list[Work], drive: Work | None) -> Work:
    # A lift beside a tower is as high as the tower's work, so every kind takes the greatest height.
    height, several = max(kind.height for kind in kinds), len(kinds) > 1
    limits: list[Limit] = []
    for kind in [*kinds, drive] if drive and drive not in kinds else kinds:
        owner = kind.label if several or kind is not kinds[0] else Phrase()
        for limit in kind.limits:
            raised = limit.measure in WINDS and kind.exposure != "driving" and height > FORECAST_HEIGHT
            limit = replace(limit, owner=owner, height=height if raised else 0.0)
            if not any(other.covers(limit) for other in limits):
                limits = [*(other for other in limits if not limit.covers(other)), limit]
    limits.sort(key=lambda limit: LIMITABLE.index(limit.measure))
    label = Phrase(*(" + ".join(kind.label.say(language) for kind in kinds) for language in ("en", "fr")))
    return replace(
        kinds[0], label=label, limits=tuple(limits), height=height, kinds=tuple(kinds) if several else ()
    )
