"""Holds a forecast against one limit: where it is breached, and where it is answered at all."""

from collections.abc import Iterable, Sequence
from math import inf, isinf
from typing import NamedTuple

from weatherwyze.domain.derived import readings
from weatherwyze.domain.findings import Breach
from weatherwyze.domain.forecast import Forecast, Values
from weatherwyze.domain.measures import TOTALS
from weatherwyze.domain.policy import Limit, Threshold
from weatherwyze.domain.spans import Span, merged
from weatherwyze.domain.units import RESOLUTION


class Hit(NamedTuple):
    span: Span
    threshold: Threshold
    value: float
    or_worse: bool


class Scan(NamedTuple):
    """One body of values against one limit, for all the hours that it holds."""

    hits: tuple[Hit, ...]
    answered: list[Span]  # merged
    bounded: list[Span]  # the source's silence leaves room for a stop
    quiet: list[Span]  # answered, with no hit and nothing that adds to a total


def scan(values: Values, limit: Limit) -> Scan:
    key = (limit.measure, limit.thresholds)
    found: Scan | None = values.memo.get(key)
    if found is None:
        found = values.memo[key] = _scan(values, limit)
    return found


def _scan(values: Values, limit: Limit) -> Scan:
    rows = readings(values, limit.measure)
    hits: list[Hit] = []
    bounded: list[Span] = []
    for threshold in limit.thresholds:
        # A minimum is a maximum of the negated value, so both directions share one rule.
        sign = 1 if threshold.direction == "above" else -1
        edge = sign * threshold.value + RESOLUTION
        if sign > 0:
            beyond = [(span, low, high) for span, low, high in rows if high > edge]
        else:
            beyond = [(span, -high, -low) for span, low, high in rows if -low > edge]
        hits += [
            Hit(span, threshold, sign * best, worst > best) for span, best, worst in beyond if best > edge
        ]
        if threshold.level == "stop":
            bounded += [span for span, best, worst in beyond if best <= edge and not isinf(worst)]
    bounded = merged(bounded)
    # A range that is open on either side is partial knowledge, and answers nothing.
    spans = merged([span for span, low, high in rows if high - low < inf])
    if bounded:
        spans = [part for span in spans for part in span.without(bounded)]
    notable = (
        [span for span, low, _ in rows if low > 0] if limit.measure in TOTALS else [h.span for h in hits]
    )
    holes = merged(notable)
    quiet = [part for span in spans for part in span.without(holes)] if holes else spans
    return Scan(tuple(hits), spans, bounded, quiet)


def is_quiet(values: Values, limit: Limit, window: Span) -> bool:
    """A shortcut for the usual case: these values alone leave the limit with no breach and no gap."""
    start, end = window.start - limit.lookback, window.end
    for first, last in scan(values, limit).quiet:
        if end <= last:
            return first <= start
    return False


def breaches(forecasts: Sequence[Forecast], limit: Limit, window: Span) -> list[Breach]:
    """Old forecasts count here as much as fresh ones: they can hold a Stop, though not earn a Go."""
    if limit.measure in TOTALS:
        return _total_breaches(forecasts, limit, window)
    start = window.start - limit.lookback
    hits = [
        hit
        for forecast in forecasts
        for hit in scan(forecast.values, limit).hits
        if hit[0][1] > start and hit[0][0] < window[1]
    ]
    if not hits:
        return []
    found = _runs(hits, limit, window)
    if limit.lookback:
        # A run that carries on into the window is already reported.
        ended = [run for run in merged(hit.span for hit in hits) if run.end <= window.start]
        for run in ended:
            worst = max((hit for hit in hits if hit.span.overlaps(run)), key=_severity)
            span = Span(max(run.start, start), run.end)
            found.append(_breach(limit, worst, span)._replace(level="caution", before_window=True))
    return found


def _runs(hits: list[Hit], limit: Limit, window: Span) -> list[Breach]:
    """One breach per unbroken run of hours at one level."""
    found = []
    stopped = merged(hit.span for hit in hits if hit.threshold.level == "stop")
    for threshold in limit.thresholds:
        own = [hit for hit in hits if hit.threshold == threshold]
        runs = [part for run in merged(hit.span for hit in own) if (part := run.within(window))]
        if threshold.level == "caution":
            runs = [part for run in runs for part in run.without(stopped)]
        for run in runs:
            found.append(
                _breach(limit, max((hit for hit in own if hit.span.overlaps(run)), key=_severity), run)
            )
    return found


def _severity(hit: Hit) -> tuple[bool, float, bool]:
    value = hit.value if hit.threshold.direction == "above" else -hit.value
    return hit.threshold.level == "stop", value, not hit.or_worse


def _breach(limit: Limit, hit: Hit, span: Span) -> Breach:
    threshold = hit.threshold
    return Breach(
        limit.measure,
        threshold.level,
        threshold,
        hit.value,
        span,
        False,
        hit.or_worse,
        limit.advice,
        limit.lookback,
    )


def _total_breaches(forecasts: Sequence[Forecast], limit: Limit, window: Span) -> list[Breach]:
    if hit := _total(forecasts, limit, window):
        return [_breach(limit, hit, hit.span)]
    if limit.lookback and (
        hit := _total(forecasts, limit, Span(window.start - limit.lookback, window.start))
    ):
        return [_breach(limit, hit, hit.span)._replace(level="caution", before_window=True)]
    return []


def _total(forecasts: Sequence[Forecast], limit: Limit, window: Span) -> Hit | None:
    """Each block that touches the window counts once and whole: its rain may all fall in that part."""
    # An outlook speaks of the same hours as the models, so the two are not added together.
    hits = [
        hit
        for outlook in (False, True)
        if (hit := _sum((f for f in forecasts if (f.origin.kind == "outlook") == outlook), limit, window))
    ]
    return max(hits, key=_severity, default=None)


def _sum(forecasts: Iterable[Forecast], limit: Limit, window: Span) -> Hit | None:
    wet = [block for f in forecasts for block in f.values[limit.measure].touching(window) if block.low > 0]
    total = sum(block.low for block in wet)
    passed = [threshold for threshold in limit.thresholds if total > threshold.value + RESOLUTION]
    if not passed:
        return None
    start, end = min(block.span.start for block in wet), max(block.span.end for block in wet)
    return Hit(
        Span(max(start, window.start), min(end, window.end)),
        max(passed, key=lambda threshold: threshold.level == "stop"),
        total,
        any(block.high > block.low for block in wet),
    )
