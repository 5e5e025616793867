"""Which measures and hours are worth asking the models for."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from weatherwyze.domain import coverage
from weatherwyze.domain.derived import INGREDIENTS
from weatherwyze.domain.forecast import Forecast
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import Span, merged
from weatherwyze.feeds.source import Need


def open_hours(
    need: Need, known: Sequence[Forecast], withheld: Sequence[Span], now: datetime
) -> dict[Measure, list[Span]]:
    """For each measure that a required limit needs, the hours that the page has not answered."""
    if need.window.start >= need.window.end:
        return {}
    fresh = coverage.clearing(known, now)
    wanted: dict[Measure, list[Span]] = defaultdict(list)
    for limit in need.limits:
        if not limit.optional:
            window = Span(need.window.start - limit.lookback, need.window.end)
            spans = [
                part for span in coverage.unanswered(fresh, limit, window) for part in span.without(withheld)
            ]
            for measure in INGREDIENTS.get(limit.measure, (limit.measure,)) if spans else ():
                wanted[measure] += spans
    return {measure: merged(spans) for measure, spans in wanted.items()}
