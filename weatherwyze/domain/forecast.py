"""A forecast as every adapter delivers it: per measure, a series of timed values."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import HOUR, Span, merged

Agency = Literal["NWS", "ECCC"]
# An outlook is wording for a whole day or night: it can warn, and never clears.
# A station's report is put in a forecast's shape to be held against the limits, and never clears either.
Kind = Literal["forecaster", "model", "outlook", "station"]

LIFE_AFTER_ISSUE = 18 * HOUR
LIFE_AFTER_MODEL_RUN = 30 * HOUR
LIFE_AFTER_CONFIRMATION = 2 * HOUR
# Feeds keep their readings of past hours for this long, so that ice and snow are not forgotten.
MEMORY = 168 * HOUR
# The chance, in percent, given to the rest of a day or night when its text puts a hazard in one part.
ELSEWHERE_IN_PERIOD = 25.0

_START = itemgetter(0)


class Reading(NamedTuple):
    """Throughout `span` the value lies from `low` to `high`, in the measure's base unit.

    A stated value has low == high. Silence about thunder is 0 to 15. "At least 60" is 60 to
    infinity, which can breach a maximum and can never clear one.
    """

    span: Span
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Series:
    """Readings sorted by start. Columns, since thousands of cells are in memory at once."""

    spans: tuple[Span, ...] = ()
    lows: tuple[float, ...] = ()
    highs: tuple[float, ...] = ()

    @classmethod
    def of(cls, readings: Iterable[tuple[Span, float, float]]) -> "Series":
        ordered = sorted(readings)
        if not ordered:
            return cls()
        spans, lows, highs = zip(*ordered, strict=True)
        return cls(spans, lows, lows if highs == lows else highs)

    def rows(self) -> Iterator[tuple[Span, float, float]]:
        return zip(self.spans, self.lows, self.highs, strict=True)

    def touching(self, window: Span) -> list[Reading]:
        begun, start = self.spans[: bisect_left(self.spans, window.end, key=_START)], window.start
        return [
            Reading(span, self.lows[i], self.highs[i]) for i, span in enumerate(begun) if span.end > start
        ]


NOTHING = Series()


def column(numbers: Sequence[float]) -> tuple[float, ...]:
    """Equal numbers become one object. Most of a grid's repeat, and they are most of its memory."""
    return tuple(map(dict[float, float]().setdefault, numbers, numbers))


class Origin(NamedTuple):
    agency: Agency
    kind: Kind
    name: str  # the place, or the model
    issued: datetime
    confirmed: datetime  # when the source last showed this to be its newest
    distance_km: float | None = None  # set when a town speaks for the site
    reported: bool = False  # by a Canadian town's own station, whose word is treated as an outlook's
    held: bool = False  # remembered from an earlier check; with no name, nothing else of it was kept

    @property
    def shown_kind(self) -> Kind:
        return "station" if self.reported else self.kind

    @property
    def expires(self) -> datetime:
        life = LIFE_AFTER_MODEL_RUN if self.kind == "model" else LIFE_AFTER_ISSUE
        return min(self.issued + life, self.confirmed + LIFE_AFTER_CONFIRMATION)


@dataclass(frozen=True)
class Values:
    """What one body of a source says. Every site that it serves shares this one object."""

    series: Mapping[Measure, Series]
    damaged: frozenset[Measure] = frozenset()  # these had values that could not be read
    elevation: float | None = None  # of the ground that they are for, in metres

    def __getitem__(self, measure: Measure) -> Series:
        return self.series.get(measure, NOTHING)

    @cached_property
    def reach(self) -> list[Span]:
        """The hours for which any measure has a value."""
        return merged(run for series in self.series.values() for run in merged(series.spans))

    @cached_property
    def memo(self) -> dict[Any, Any]:
        """Results worked out from these values, kept for as long as the values are."""
        return {}


class Forecast(NamedTuple):
    origin: Origin
    values: Values


class Shortfall(NamedTuple):
    """Why an adapter has nothing for some hours. It explains a gap; coverage alone makes one."""

    cause: Cause
    span: Span | None = None  # None: any hour
    measure: Measure | None = None  # None: any measure


@dataclass(frozen=True, slots=True)
class Forecasts:
    """All that is known of the forecast at one site."""

    parts: tuple[Forecast, ...] = ()
    shortfalls: tuple[Shortfall, ...] = ()
