"""What has fallen and still lies on roofs, decks and steel. Wet dries; ice and snow stay until they melt.

Melting is counted in degree-hours above freezing: three hours at 4 °C are 12. An hour whose temperature
is unknown melts nothing. Sun and wind are left out, so a shaded surface is what is described.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from math import ceil, inf
from typing import NamedTuple

from weatherwyze.domain.findings import Fall
from weatherwyze.domain.forecast import ELSEWHERE_IN_PERIOD, Forecast, Origin
from weatherwyze.domain.hazards import SeenReading
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import DAY, Span, merged
from weatherwyze.domain.units import RESOLUTION

COLD = 4.0  # °C; at or below this, ice may form and is slow to melt
LONGEST_THAW = 3 * DAY  # how far before a job the models are asked about ice, and must answer
SURFACE_LOOKBACK = DAY  # on a cold day, how much of the time before a job should have been seen
HOURS_TO_DRY = 2
HOURS_OF_PUDDLES = 6  # cold water dries slowly, so frost this soon after rain may still find some
LIKELY = 54.0  # percent; precipitation of no named kind counts only when it is likelier than this
# Ice that is thin or only inferred is given this chance at most, which the shipped policy makes a caution.
# At its full chance, an hour of freezing fog would stop a roof for the rest of a cold week.
DOUBTFUL = 54.0
SOAKING_MM = 2.5  # of rain in one forecast block; when this much freezes, the ice is not in doubt
THINNEST_MM = 1.0  # a smaller amount that no words explain is doubtful


class Deposit(NamedTuple):
    """How ice or snow builds up and melts."""

    left_by: tuple[Measure, ...]  # chances
    amount: Measure
    least_thaw: float  # degree-hours, for the thinnest layer
    thaw_per_mm: float  # degree-hours
    assumed_mm_an_hour: float  # where the forecast gives no amount
    certain_mm: float  # an amount of this much is there, whatever chance its words give


DEPOSITS = {
    Measure.ICY_SURFACE: Deposit(
        (Measure.FREEZING_RAIN, Measure.SLEET, Measure.FREEZING_FOG), Measure.ICE, 12, 4, 0.5, 2.5
    ),
    Measure.SNOWY_SURFACE: Deposit((Measure.FALLING_SNOW,), Measure.SNOW, 6, 0.4, 5, 25),
}


class Cover(NamedTuple):
    """An unbroken run of hours with something on the surface."""

    span: Span
    melts: bool  # False: it is still there when the data ends, at the end of `span`
    chance: float
    falls: tuple[SeenReading, ...]  # what left it, in order
    frozen: frozenset[int]  # the hours that are known to be at or below freezing

    def reading_before(self, moment: datetime) -> SeenReading:
        """Of the latest fall that has begun by then."""
        begun = [fall for fall in self.falls if fall.span.start <= moment] or self.falls[:1]
        return max(begun, key=lambda fall: fall.span.end)

    def fall_before(self, moment: datetime) -> Fall:
        last = self.reading_before(moment)
        run = next(run for run in merged(fall.span for fall in self.falls) if run.overlaps(last.span))
        since = _hours(Span(run.end, moment))
        return Fall(
            last.measure, run.end, bool(since) and self.frozen.issuperset(since), last.kind == "station"
        )


class _Falling(NamedTuple):
    """One hour of a fall."""

    reading: SeenReading
    chance: float
    mm: float


def covers(forecasts: Sequence[Forecast], surface: Measure, above: float) -> list[Cover]:
    """Where the surface is covered by falls whose chance is above `above` percent. Stations come last."""
    if forecasts and forecasts[-1].origin.kind == "station":
        # Worked out apart, so that nothing which a station reports can shorten what was forecast.
        *forecasts, reported = forecasts
        return [*_reported(reported, forecasts, surface, above), *covers(forecasts, surface, above)]
    if len(forecasts) != 1:
        return _covers(forecasts, surface, above)
    memo, key = forecasts[0].values.memo, (surface, above)
    if key not in memo:
        memo[key] = _covers(forecasts, surface, above)
    found: list[Cover] = memo[key]
    return found


def origin_of(fall: SeenReading, forecasts: Sequence[Forecast]) -> Origin:
    """Looked up afterwards, since the sites that share a forecast's covers do not share its origin."""
    return next(
        origin
        for origin, values in forecasts
        if origin.kind == fall.kind
        and any(reading.low == fall.value for reading in values[fall.measure].touching(fall.span))
    )


def _covers(forecasts: Sequence[Forecast], surface: Measure, above: float) -> list[Cover]:
    edge = above + RESOLUTION
    if surface is Measure.WET_SURFACE:
        return list(_wet(forecasts, edge))
    deposit = DEPOSITS[surface]
    falling = _named_falls(forecasts, deposit, edge)
    for hour, fall in _unnamed_falls(forecasts, surface):
        if fall.chance > edge:
            falling.setdefault(hour, fall)
    return list(_lying(falling, deposit, _Temperatures.of(forecasts))) if falling else []


def _reported(
    reported: Forecast, forecasts: Sequence[Forecast], surface: Measure, above: float
) -> list[Cover]:
    """The stations' own temperatures stand in for the hours of which no forecast was kept."""
    if not (falling := _named_falls([reported], DEPOSITS[surface], above + RESOLUTION)):
        return []
    theirs, ours = _Temperatures.of([reported]), _Temperatures.of(forecasts)
    known = _Temperatures(*(one | other for one, other in zip(theirs, ours, strict=True)))
    return list(_lying(falling, DEPOSITS[surface], known))


def _named_falls(forecasts: Sequence[Forecast], deposit: Deposit, edge: float) -> dict[int, _Falling]:
    worded: dict[int, SeenReading] = {}
    for reading in sorted(_stated(forecasts, deposit.left_by, 0), key=_chance):
        worded |= dict.fromkeys(_hours(reading.span), reading)
    blocks = list(_stated(forecasts, (deposit.amount,), 0))
    if not (worded or blocks):
        return {}
    measured = merged(
        span for f in forecasts for span, low, high in f.values[deposit.amount].rows() if low == high
    )
    falling = {
        hour: _Falling(
            reading, _chance(reading), deposit.assumed_mm_an_hour * _lacks_amount(reading, measured)
        )
        for hour, reading in worded.items()
        if _chance(reading) > edge
    }
    mm: dict[int, float] = defaultdict(float)
    for block in blocks:
        # The words say when in its block an amount falls, and how likely it is.
        hours = [hour for hour in _hours(block.span) if hour in worded] or _hours(block.span)
        for hour in hours:
            words = worded.get(hour)
            chance = _chance(words if words and block.value < deposit.certain_mm else block)
            if chance > edge:
                # Two forecasts of one hour are not added together.
                mm[hour] = max(mm[hour], block.value / len(hours))
                assumed = falling[hour].mm if hour in falling else 0.0
                reading = words if words and words.value == chance else block
                falling[hour] = _Falling(reading, chance, max(mm[hour], assumed))
    return falling


def _chance(reading: SeenReading) -> float:
    """That this leaves something on a surface."""
    if reading.measure in _AMOUNTS:
        return DOUBTFUL if reading.value < THINNEST_MM else 100.0
    return min(reading.value, DOUBTFUL) if reading.measure is Measure.FREEZING_FOG else reading.value


def _lacks_amount(reading: SeenReading, measured: Sequence[Span]) -> bool:
    # Sleet is not in the forecast's amount of ice, and freezing fog leaves only a thin layer.
    if reading.measure in (Measure.SLEET, Measure.FREEZING_FOG):
        return reading.measure is Measure.SLEET
    return bool(reading.span.without(measured))


def _unnamed_falls(forecasts: Sequence[Forecast], surface: Measure) -> Iterator[tuple[int, _Falling]]:
    """Precipitation of no named kind is snow below freezing. Rain is ice if it freezes before it dries."""
    if not (unnamed := _unnamed_precipitation(forecasts, LIKELY)):
        return
    known = _Temperatures.of(forecasts)
    hourly = known.hourly
    soaked = {
        hour for block in _stated(forecasts, (Measure.RAIN,), SOAKING_MM) for hour in _hours(block.span)
    }
    snowless = {
        hour
        for f in forecasts
        for span, _, high in f.values[Measure.SNOW].rows()
        if not high
        for hour in _hours(span)
    }
    for hour, reading in unnamed.items():
        if hourly.get(hour, inf) <= 0 and hour not in snowless:
            if surface is Measure.SNOWY_SURFACE:
                yield hour, _Falling(reading, reading.value, DEPOSITS[surface].assumed_mm_an_hour)
        elif surface is Measure.ICY_SURFACE:
            wet_hours = range(hour, hour + 1 + HOURS_OF_PUDDLES)
            if freezes := next((later for later in wet_hours if known.coldest.get(later, inf) < 0), None):
                is_sure = hour in soaked and freezes in hourly and freezes <= hour + HOURS_TO_DRY
                chance = reading.value if is_sure else DOUBTFUL
                yield freezes, _Falling(reading._replace(span=_span(hour, hour + 1)), chance, 0)


def _unnamed_precipitation(forecasts: Sequence[Forecast], edge: float) -> dict[int, SeenReading]:
    likely = sorted(_stated(forecasts, (Measure.PRECIPITATION,), edge), key=lambda reading: reading.value)
    if not likely:
        return {}
    frozen = _stated(forecasts, (Measure.FALLING_SNOW, Measure.SLEET, Measure.FREEZING_RAIN), LIKELY)
    named = {hour for reading in frozen for hour in _hours(reading.span)}
    return {hour: reading for reading in likely for hour in _hours(reading.span) if hour not in named}


def _wet(forecasts: Sequence[Forecast], edge: float) -> Iterator[Cover]:
    """The hours after rain. While it falls, the limit on precipitation speaks."""
    rain = _unnamed_precipitation(forecasts, edge)
    for hour, reading in rain.items():
        if hour + 1 not in rain:
            last = reading._replace(span=_span(hour, hour + 1))
            yield Cover(_span(hour + 1, hour + 1 + HOURS_TO_DRY), True, reading.value, (last,), frozenset())


def _lying(falling: dict[int, _Falling], deposit: Deposit, known: "_Temperatures") -> Iterator[Cover]:
    frozen = frozenset(hour for hour, degrees in known.hourly.items() if degrees <= 0)
    last = max(*falling, *known.warmth, 0)
    began, thaw_needed, falls = 0, 0.0, list[_Falling]()

    def cover(end: int, *, melts: bool) -> Cover:
        readings = tuple(dict.fromkeys(fall.reading for fall in falls))
        return Cover(_span(began, end), melts, max(fall.chance for fall in falls), readings, frozen)

    for hour in range(min(falling), last + 1):
        thaw_needed -= known.warmth.get(hour, 0.0)
        if fall := falling.get(hour):
            if not falls:
                began, thaw_needed = hour, deposit.least_thaw
            thaw_needed = max(deposit.least_thaw, thaw_needed + fall.mm * deposit.thaw_per_mm)
            falls.append(fall)
        elif falls and thaw_needed <= 0:
            yield cover(hour + 1, melts=True)
            falls = []
    if falls:
        yield cover(last + 1, melts=False)


class _Temperatures(NamedTuple):
    hourly: dict[int, float]  # in °C; where forecasts differ, the coldest
    coldest: dict[int, float]  # the same, with a day's high or a night's low for the other hours
    warmth: dict[int, float]  # the degrees above freezing that count towards a thaw

    @classmethod
    def of(cls, forecasts: Sequence[Forecast]) -> "_Temperatures":
        hourly: dict[int, float] = {}
        periods: dict[int, float] = {}
        for forecast in forecasts:
            found = periods if forecast.origin.kind == "outlook" else hourly
            for span, low, high in forecast.values[Measure.TEMPERATURE].rows():
                for hour in _hours(span) if low == high else ():
                    found[hour] = min(low, found.get(hour, low))
        # A day's high is reached for an hour or two, so it counts for half. Not counting it would be
        # simpler, and would keep a roof stopped through a forecast week of thaw.
        degrees = {hour: value / 2 for hour, value in periods.items()} | hourly
        return cls(hourly, periods | hourly, {hour: max(0.0, value) for hour, value in degrees.items()})


def _stated(forecasts: Sequence[Forecast], measures: Sequence[Measure], edge: float) -> Iterator[SeenReading]:
    for forecast in forecasts:
        outlook = forecast.origin.kind == "outlook"
        for measure in measures:
            for span, low, high in forecast.values[measure].rows():
                if low > edge and not (outlook and low == ELSEWHERE_IN_PERIOD and measure not in _AMOUNTS):
                    yield SeenReading(measure, span, low, high > low, forecast.origin.kind)


_AMOUNTS = [deposit.amount for deposit in DEPOSITS.values()]


def _hours(span: Span) -> range:
    """The clock hours that it touches, numbered from 1970."""
    return range(int(span.start.timestamp() // 3600), ceil(span.end.timestamp() / 3600))


def _span(first_hour: int, end_hour: int) -> Span:
    return Span(datetime.fromtimestamp(first_hour * 3600, UTC), datetime.fromtimestamp(end_hour * 3600, UTC))
