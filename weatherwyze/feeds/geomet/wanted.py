"""Which measures and hours are worth asking the models for. Each answer decides what is asked next."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from math import inf
from typing import Literal, NamedTuple

from weatherwyze.domain import comfort, coverage
from weatherwyze.domain.derived import INGREDIENTS, UNLIKELY
from weatherwyze.domain.forecast import MEMORY, Forecast, Reading
from weatherwyze.domain.limits import Limit
from weatherwyze.domain.measures import KINDS_OF_PRECIPITATION, SURFACES, Measure
from weatherwyze.domain.spans import HOUR, Span, merged
from weatherwyze.domain.surface import COLD, DEPOSITS, HOURS_TO_DRY, LONGEST_THAW, SURFACE_LOOKBACK
from weatherwyze.feeds.source import Need

# A job at least this warm (°C) throughout is not worth the requests that look for last night's ice.
MILD = 15.0
_IN_SATURATED_AIR: dict[Measure, Callable[[float], float]] = {
    Measure.HEAT_INDEX: lambda temperature: comfort.heat_index(temperature, 100),
    Measure.HUMIDEX: lambda temperature: comfort.humidex(temperature, temperature),
}
# For a limit on the key: the measure that is asked first, and the one that follows where it could matter.
_IN_TWO_STEPS = {
    **{kind: (Measure.PRECIPITATION, kind) for kind in KINDS_OF_PRECIPITATION},
    **dict.fromkeys(_IN_SATURATED_AIR, (Measure.TEMPERATURE, Measure.DEW_POINT)),
    Measure.FREEZING_FOG: (Measure.TEMPERATURE, Measure.FREEZING_FOG),
}
_ASKED_THOUGH_OPTIONAL = {Measure.PRECIPITATION, *_IN_TWO_STEPS, *SURFACES}
_FROZEN = (Measure.FREEZING_RAIN, Measure.FALLING_SNOW, Measure.SLEET)
_WORTH_A_THAW = 14.0  # percent; a chance of ice or snow above this

# "sparse" asks for every third hour. "remembered" asks for nothing, and reads what was asked before.
Detail = Literal["full", "sparse", "remembered"]
Round = tuple[Detail, list[tuple[Measure, Sequence[Span]]]]
Spans = tuple[Span, ...]


class Wanted(NamedTuple):
    """All in whole hours, on which model times fall, so that it stays the same for an hour."""

    open: tuple[tuple[Limit, Spans], ...] = ()  # the hours that the page leaves open for each limit
    job: Span | None = None  # this and the rest are set only when ice or snow is limited
    unseen: Spans = ()  # in the day before the job, where the page says nothing
    unseen_earlier: Spans = ()  # the same, for the coming hours before that day
    past: Spans = ()  # the same, for all the hours before the job that may be remembered
    may_thaw: Spans = ()  # before the job, where the page gives no hourly temperature and no frost
    ice_stops: bool = False
    page_low: float = inf  # during the job
    page_fall: datetime | None = None  # the start of the page's first ice or snow

    def rounds(self, read: Callable[[Measure], Sequence[Reading]]) -> Iterator[Round]:
        """`read` gives what the models have said in the rounds so far."""
        yield "full", [(measure, spans) for limit, spans in self.open for measure in _first_asked(limit)]
        following: list[tuple[Measure, Sequence[Span]]] = []
        for limit, spans in self.open:
            if limit.measure in _IN_TWO_STEPS:
                first, second = _IN_TWO_STEPS[limit.measure]
                following.append(
                    (second, _inside(spans, [r.span for r in read(first) if _matters(limit, r)]))
                )
        yield "full", following
        if not (job := self.job):
            return
        coldest = min([self.page_low, *(r.low for r in read(Measure.TEMPERATURE) if r.span.overlaps(job))])
        unseen = self.unseen if coldest < MILD else ()
        yield "sparse", [(Measure.TEMPERATURE, unseen if coldest > COLD else ())]
        cold = _outside(unseen, _never_cold(read(Measure.TEMPERATURE)) if coldest > COLD else ())
        # One hour of freezing rain or sleet can leave lasting ice. Reading every hour's precipitation for
        # all work would find its sleet too, and would triple the requests where ice is only a caution.
        yield "full", [(Measure.FREEZING_RAIN, cold), (Measure.PRECIPITATION, cold if self.ice_stops else ())]
        # Read more sparsely, its precipitation would reach hours with no freezing rain, and count as snow.
        freezing = [r.span for r in read(Measure.FREEZING_RAIN) if r.low > _WORTH_A_THAW]
        yield "full", [(Measure.PRECIPITATION, _inside(unseen, freezing))]
        yield "sparse", [(Measure.PRECIPITATION, unseen)]
        wet = [reading.span for reading in read(Measure.PRECIPITATION) if reading.low >= UNLIKELY]
        yield "full", [(Measure.SLEET, _inside(cold, wet) if self.ice_stops else ())]
        wet_hours = _inside([*unseen, job], wet)
        yield "sparse", [(Measure.FALLING_SNOW, wet_hours), (Measure.SLEET, wet_hours)]
        yield "full", [(Measure.FREEZING_RAIN, self.unseen_earlier if coldest <= COLD else ())]
        yield "remembered", [(measure, self.past) for measure in _FROZEN]
        falls = [r.span.start for measure in _FROZEN for r in read(measure) if r.low > _WORTH_A_THAW]
        falls += [span.start for span in _inside(unseen, wet)]  # rain may freeze
        if began := min(filter(None, [*falls, self.page_fall]), default=None):
            since = [Span(began, job.start)]
            yield "sparse", [(Measure.TEMPERATURE, _inside(self.may_thaw, since))]
            yield "remembered", [(Measure.TEMPERATURE, _inside(self.past, since))]


def open_hours(need: Need, page: Sequence[Forecast], withheld: Sequence[Span], now: datetime) -> Wanted:
    """`withheld` are hours for which no model may stand in."""
    if need.window.start >= need.window.end:
        return Wanted()
    fresh, job = coverage.clearing(page, now), need.window.whole_hours()
    rows = [span for forecast in fresh for span in forecast.values.reach]
    found = []
    for limit in need.limits:
        if not limit.optional or limit.measure in _ASKED_THOUGH_OPTIONAL:
            lookback = max(limit.lookback, HOURS_TO_DRY * HOUR * (limit.measure is Measure.WET_SURFACE))
            spans = coverage.unanswered(fresh, limit, Span(need.window.start - lookback, need.window.end))
            # An optional limit is not worth a second opinion on the forecaster's own hours.
            if left := _outside(spans, [*withheld, *rows] if limit.optional else withheld):
                found.append((limit, left))
    if not any(limit.measure in DEPOSITS for limit in need.limits):
        return Wanted(tuple(found))
    seen = [*withheld, *(span for forecast in page for span in forecast.values.reach)]
    temperatures = [(f.origin.kind, *row) for f in page for row in f.values[Measure.TEMPERATURE].rows()]
    settled = [span for kind, span, _, high in temperatures if kind != "outlook" or high <= 0]
    frozen = (row for forecast in page for measure in _FROZEN for row in forecast.values[measure].rows())
    hour = Span(now, now).whole_hours().start
    return Wanted(
        tuple(found),
        job,
        unseen=_outside([Span(job.start - SURFACE_LOOKBACK, job.start)], seen),
        unseen_earlier=_outside(
            [Span(max(hour, job.start - LONGEST_THAW), job.start - SURFACE_LOOKBACK)], seen
        ),
        past=_outside([Span(hour - MEMORY, max(hour, job.start - SURFACE_LOOKBACK))], seen),
        may_thaw=_outside([Span(job.start - LONGEST_THAW, job.start)], [*withheld, *settled]),
        ice_stops=any(map(coverage.stops_for_ice, need.limits)),
        page_low=min((low for _, span, low, _ in temperatures if span.overlaps(job)), default=inf),
        page_fall=min((span.start for span, low, _ in frozen if low > _WORTH_A_THAW), default=None),
    )


def _first_asked(limit: Limit) -> Sequence[Measure]:
    if limit.measure in DEPOSITS:
        return Measure.TEMPERATURE, Measure.PRECIPITATION, *INGREDIENTS[limit.measure]
    if limit.measure in _IN_TWO_STEPS:
        return _IN_TWO_STEPS[limit.measure][:1]
    return INGREDIENTS.get(limit.measure, (limit.measure,))


def _matters(limit: Limit, first: Reading) -> bool:
    """Whether the second step could tell more, given a reading from the first."""
    if limit.measure is Measure.FREEZING_FOG:
        return first.low <= 0
    if limit.measure in KINDS_OF_PRECIPITATION:
        # Below this the domain bounds each kind, which is too loose only for a lower stop that is required.
        stops = [each.value for each in limit.thresholds if each.level == "stop" and not limit.optional]
        return first.low >= UNLIKELY or any(stop < UNLIKELY for stop in stops)
    worst = _IN_SATURATED_AIR[limit.measure](max(first.low, 0))
    return not limit.optional or any(worst > threshold.value for threshold in limit.thresholds)


def _never_cold(temperatures: Sequence[Reading]) -> Spans:
    return _outside([r.span for r in temperatures], [r.span for r in temperatures if r.low <= COLD])


def _inside(spans: Sequence[Span], others: Sequence[Span]) -> Spans:
    return tuple(merged(part for other in others for span in spans if (part := span.within(other))))


def _outside(spans: Sequence[Span], holes: Sequence[Span]) -> Spans:
    holes = merged(holes)
    return tuple(merged(part.whole_hours() for span in spans for part in span.without(holes)))
