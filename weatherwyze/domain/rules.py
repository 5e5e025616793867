"""Holds forecasts against the limits on one measure: where they are breached, and where they are answered."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf, isinf
from typing import NamedTuple

from weatherwyze.domain import surface
from weatherwyze.domain.derived import readings
from weatherwyze.domain.findings import Breach
from weatherwyze.domain.forecast import Forecast, Origin, Values
from weatherwyze.domain.limits import Limit, Threshold, wind_growth
from weatherwyze.domain.measures import SURFACES, TOTALS
from weatherwyze.domain.spans import Span, merged
from weatherwyze.domain.units import RESOLUTION


class Hit(NamedTuple):
    span: Span
    threshold: Threshold
    value: float
    or_worse: bool
    cover: surface.Cover | None = None
    most_from: Origin | None = None  # the forecast that gave most of a total


LimitHit = tuple[Limit, Hit]


class Scan(NamedTuple):
    """One body of values against one limit, for all the hours that it holds."""

    hits: tuple[Hit, ...]
    answered: list[Span]  # merged
    bounded: list[Span]  # the source's silence leaves room for a stop
    quiet: list[Span]  # answered, with no hit and nothing that adds to a total


def scan(values: Values, limit: Limit) -> Scan:
    found: Scan | None = values.memo.get(limit.edges)
    if found is None:
        found = values.memo[limit.edges] = _scan(values, limit)
    return found


def _scan(values: Values, limit: Limit) -> Scan:
    rows = readings(values, limit.measure)
    if limit.height:
        growth = limit.growth
        rows = [(span, low * growth, high * growth) for span, low, high in rows]
    hits: list[Hit] = []
    bounded: list[Span] = []
    for threshold in limit.thresholds:
        # A minimum is a maximum of the negated value, so both directions share one rule.
        sign = 1 if threshold.direction == "above" else -1
        edge = sign * threshold.value + RESOLUTION
        if sign > 0:
            beyond = [row for row in rows if row[2] > edge]
        else:
            beyond = [(span, -high, -low) for span, low, high in rows if -low > edge]
        if not beyond:
            continue
        hits += [
            Hit(span, threshold, sign * best, worst > best) for span, best, worst in beyond if best > edge
        ]
        if threshold.level == "stop":
            bounded += [span for span, best, worst in beyond if best <= edge and not isinf(worst)]
    bounded = merged(bounded)
    if (spans := values.memo.get(limit.measure)) is None:  # the same for every limit on this measure
        # A range that is open on either side is partial knowledge, and answers nothing.
        spans = values.memo[limit.measure] = merged([span for span, low, high in rows if high - low < inf])
    if bounded:
        spans = [part for span in spans for part in span.without(bounded)]
    notable = (
        [span for span, low, _ in rows if low > 0] if limit.measure in TOTALS else [h.span for h in hits]
    )
    holes = merged(notable)
    quiet = [part for span in spans for part in span.without(holes)] if holes else spans
    return Scan(tuple(hits), spans, bounded, quiet)


def are_quiet(forecast: Forecast, limits: Sequence[Limit], window: Span) -> bool:
    """A shortcut for the usual case: this forecast alone leaves the limits with no breach and no gap."""
    if len(limits) == 1:
        return _is_quiet(forecast, limits[0], window)
    return all(_is_quiet(forecast, limit, window) for limit in limits)


def _is_quiet(forecast: Forecast, limit: Limit, window: Span) -> bool:
    start, end = window.start - limit.lookback, window.end
    if limit.measure in SURFACES:
        if any(hit.span.end > start and hit.span.start < end for hit in hits_of([forecast], limit, window)):
            return False
        start = min(start, window.start - surface.SURFACE_LOOKBACK)
    for first, last in scan(forecast.values, limit).quiet:
        if end <= last:
            return first <= start
    return False


def breaches(forecasts: Sequence[Forecast], limits: Sequence[Limit], window: Span) -> list[Breach]:
    """`limits` are on one measure. Old forecasts count as much as fresh ones: they can stop work."""
    if limits[0].measure in TOTALS:
        return _total_breaches(forecasts, limits, window)
    hits = [(limit, hit) for limit in limits for hit in hits_of(forecasts, limit, window)]
    if not any(
        hit.span.end > window.start - limit.lookback and hit.span.start < window.end for limit, hit in hits
    ):
        return []
    runs = (_with_its_step(breach, limits) for breach in _runs(forecasts, hits, window))
    return [*runs, *_just_ended(forecasts, hits, window)]


def _with_its_step(breach: Breach, limits: Sequence[Limit]) -> Breach:
    """Of all the limits' steps, so that a customer's stricter caution does not cost the crew its rest."""
    direction = breach.threshold.direction
    passed = [
        step
        for limit in limits
        for step in limit.steps
        if step.threshold.direction == direction
        and (1 if direction == "above" else -1) * breach.value * limit.growth / wind_growth(breach.height)
        > step.threshold.signed + RESOLUTION
    ]
    if breach.level != "caution" or not passed:
        return breach
    step = max(passed, key=lambda step: (step.rest, step.threshold.signed))
    return breach._replace(step=step, advice=step.advice if step.advice.en else breach.advice)


def hits_of(forecasts: Sequence[Forecast], limit: Limit, window: Span) -> list[Hit]:
    """For all hours, so that a hazard's own end is known."""
    if limit.measure not in SURFACES:
        return [hit for forecast in forecasts for hit in scan(forecast.values, limit).hits]
    return [
        # What has not melted when the data ends is still there for a job that comes later.
        Hit(
            cover.span if cover.melts else Span(cover.span.start, max(cover.span.end, window.end)),
            threshold,
            cover.chance,
            False,
            cover,
        )
        for threshold in limit.thresholds
        for cover in surface.covers(forecasts, limit.measure, threshold.value)
    ]


def _runs(forecasts: Sequence[Forecast], hits: list[LimitHit], window: Span) -> Iterator[Breach]:
    """One breach per unbroken run of hours at one level, against the limit that it passes by most."""
    stopped = merged(hit.span for _, hit in hits if hit.threshold.level == "stop")
    groups: dict[tuple[str, str], list[LimitHit]] = defaultdict(list)
    for limit, hit in hits:
        groups[hit.threshold.level, hit.threshold.direction].append((limit, hit))
    for (level, _), group in groups.items():
        runs = merged(hit.span for _, hit in group)
        if level == "caution":
            runs = [part for run in runs for part in run.without(stopped)]
        for run in runs:
            if part := run.within(window):
                yield _breach(forecasts, [pair for pair in group if pair[1].span.overlaps(part)], part, run)


def _just_ended(forecasts: Sequence[Forecast], hits: list[LimitHit], window: Span) -> Iterator[Breach]:
    """A run that carries on into the window is not one of these: it is already reported."""
    recent = [(limit, hit) for limit, hit in hits if hit.span.end > window.start - limit.lookback]
    for run in merged(hit.span for _, hit in recent):
        if run.end <= window.start:
            passed = [pair for pair in recent if pair[1].span.overlaps(run)]
            span = Span(max(run.start, window.start - max(limit.lookback for limit, _ in passed)), run.end)
            yield _breach(forecasts, passed, span, span)._replace(level="caution", before_window=True)


def _severity(pair: LimitHit) -> tuple[bool, float, bool]:
    hit = pair[1]
    excess = hit.value - hit.threshold.value
    return (
        hit.threshold.level == "stop",
        excess if hit.threshold.direction == "above" else -excess,
        not hit.or_worse,
    )


def _breach(forecasts: Sequence[Forecast], passed: Sequence[LimitHit], span: Span, whole: Span) -> Breach:
    """The worst of them, with the longest lookback: a stricter limit must not shorten another's."""
    limit, hit = max(passed, key=_severity)
    return Breach(
        limit.measure,
        hit.threshold.level,
        hit.threshold,
        hit.value,
        span,
        or_worse=hit.or_worse,
        advice=limit.advice,
        lookback=max(each.lookback for each, _ in passed),
        whole=whole,
        open_ended=bool(hit.cover and not hit.cover.melts and whole.end == hit.span.end),
        owner=limit.owner,
        height=limit.height,
        fall=hit.cover.fall_before(span.start) if hit.cover else None,
        source=_source(forecasts, limit, hit, span),
    )


def _source(forecasts: Sequence[Forecast], limit: Limit, hit: Hit, span: Span) -> Origin:
    if hit.cover:
        return surface.origin_of(hit.cover.reading_before(span.start), forecasts)
    return hit.most_from or next(f.origin for f in forecasts if hit in scan(f.values, limit).hits)


def _total_breaches(forecasts: Sequence[Forecast], limits: Sequence[Limit], window: Span) -> list[Breach]:
    if passed := _totals(forecasts, [(limit, window) for limit in limits]):
        limit, hit = max(passed, key=_severity)
        wet = merged(span for f in forecasts for span, low, _ in f.values[limit.measure].rows() if low > 0)
        end = max(run.end for run in wet if run.start < hit.span.end)
        return [_with_its_step(_breach(forecasts, passed, hit.span, Span(hit.span.start, end)), limits)]
    before = [
        (limit, Span(window.start - limit.lookback, window.start)) for limit in limits if limit.lookback
    ]
    if passed := _totals(forecasts, before):
        span = max(passed, key=_severity)[1].span
        return [_breach(forecasts, passed, span, span)._replace(level="caution", before_window=True)]
    return []


def _totals(forecasts: Sequence[Forecast], asked: Sequence[tuple[Limit, Span]]) -> list[LimitHit]:
    """Each block that touches the hours counts once and whole: its rain may all fall in that part."""
    # An outlook speaks of the same hours as the models, so the two are not added together.
    return [
        (limit, hit)
        for limit, hours in asked
        for outlook in (False, True)
        if (hit := _sum([f for f in forecasts if (f.origin.kind == "outlook") == outlook], limit, hours))
    ]


def _sum(forecasts: Sequence[Forecast], limit: Limit, window: Span) -> Hit | None:
    wet = [block for f in forecasts for block in f.values[limit.measure].touching(window) if block.low > 0]
    total = sum(block.low for block in wet)
    passed = [threshold for threshold in limit.thresholds if total > threshold.value + RESOLUTION]
    if not passed:
        return None
    start, end = min(block.span.start for block in wet), max(block.span.end for block in wet)
    most = max(forecasts, key=lambda f: sum(block.low for block in f.values[limit.measure].touching(window)))
    return Hit(
        Span(max(start, window.start), min(end, window.end)),
        max(passed, key=lambda threshold: threshold.level == "stop"),
        total,
        any(block.high > block.low for block in wet),
        most_from=most.origin,
    )
