"""Which hours a limit could not be checked for, and why."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from math import inf

from weatherwyze.domain.alerts import is_ahead
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.derived import INGREDIENTS
from weatherwyze.domain.findings import Gap
from weatherwyze.domain.forecast import Forecast, Forecasts, Origin
from weatherwyze.domain.limits import Limit
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.rules import scan
from weatherwyze.domain.spans import HOUR, Span, merged
from weatherwyze.domain.surface import COLD, DEPOSITS, LONGEST_THAW, SURFACE_LOOKBACK

# A model is asked about sleet only in the hours for which it has given precipitation.
SIGNS_OF_ICE = (Measure.FREEZING_RAIN, Measure.SLEET, Measure.PRECIPITATION)


def clearing(forecasts: Iterable[Forecast], now: datetime) -> list[Forecast]:
    """The forecasts that may clear a limit."""
    return [f for f in forecasts if f.origin.kind != "outlook" and is_in_date(f.origin, now)]


def is_in_date(origin: Origin, now: datetime) -> bool:
    return now < origin.expires and not is_ahead(origin.confirmed, now)


def unanswered(fresh: Sequence[Forecast], limit: Limit, window: Span) -> list[Span]:
    left = [window]
    for forecast in fresh:
        answered = scan(forecast.values, limit).answered
        left = [rest for part in left for rest in part.without(answered)]
    return left


def gaps(
    forecasts: Forecasts, fresh: Sequence[Forecast], limits: Sequence[Limit], window: Span, now: datetime
) -> list[Gap]:
    """`limits` are on one measure. Hours that several leave unchecked are named once."""
    found: list[Gap] = []
    for limit in sorted(limits, key=lambda limit: limit.optional):
        named = merged(gap.span for gap in found)
        own = _unread_ice(forecasts, fresh, limit, window, now) or _gaps(forecasts, fresh, limit, window)
        found += [gap._replace(span=part) for gap in own for part in gap.span.without(named)]
    return found


def stops_for_ice(limit: Limit) -> bool:
    return limit.measure is Measure.ICY_SURFACE and any(each.level == "stop" for each in limit.thresholds)


def _is_cold(fresh: Sequence[Forecast], window: Span) -> bool:
    return any(
        reading.low <= COLD for f in fresh for reading in f.values[Measure.TEMPERATURE].touching(window)
    )


def _lookback(fresh: Sequence[Forecast], limit: Limit, window: Span) -> timedelta:
    """On a cold day, an unseen night may have left ice or snow. On a mild one it is not worth a word."""
    if limit.measure in DEPOSITS and _is_cold(fresh, window):
        return max(limit.lookback, SURFACE_LOOKBACK)
    return limit.lookback


def _unread_ice(
    forecasts: Forecasts, fresh: Sequence[Forecast], limit: Limit, window: Span, now: datetime
) -> list[Gap]:
    """A failure to read what falls before a job blocks it if cold may follow, though the limit is optional.

    Hours already past do not: no source keeps them for long, so every new site would be grey for a day.
    Nor does the present hour, which a Canadian page never gives.
    """
    if not (forecasts.shortfalls and stops_for_ice(limit) and now + HOUR < window.start):
        return []
    before = Span(max(now + HOUR, window.start - LONGEST_THAW), window.start)
    for cause, failed in _unread(forecasts, fresh, SIGNS_OF_ICE, before):
        since = Span(failed.start, window.end)
        if _is_cold(fresh, since) or any(_unread(forecasts, fresh, (Measure.TEMPERATURE,), since)):
            return [Gap(limit.measure, cause, window)]
    return []


def _unread(
    forecasts: Forecasts, fresh: Sequence[Forecast], measures: Sequence[Measure], hours: Span
) -> Iterator[tuple[Cause, Span]]:
    """The failed requests for which no other model has answered."""
    for cause, span, measure in forecasts.shortfalls:
        if measure and measure in measures and span and (failed := span.within(hours)):
            known = (
                r.span for f in fresh for r in f.values[measure].touching(failed) if r.high - r.low < inf
            )
            if failed.without(merged(known)):
                yield cause, failed


def _gaps(forecasts: Forecasts, fresh: Sequence[Forecast], limit: Limit, window: Span) -> list[Gap]:
    left = unanswered(fresh, limit, Span(window.start - _lookback(fresh, limit, window), window.end))
    if not left:
        return []
    before = [
        Gap(limit.measure, Cause.BEFORE_WINDOW, Span(part.start, min(part.end, window.start)), blocking=False)
        for part in left
        if part.start < window.start
    ]
    left = [inside for part in left if (inside := part.within(window))]
    found: list[Gap] = []
    for cause, spans in _explanations(forecasts, fresh, limit, window):
        explained = merged(both for part in left for span in spans if (both := part.within(span)))
        found += [Gap(limit.measure, cause, span, not limit.optional) for span in explained]
        left = [rest for part in left for rest in part.without(explained)]
        if not left:
            break
    # The hours before the window are worth naming only when the window itself was checked.
    return found or before


def _explanations(
    forecasts: Forecasts, fresh: Sequence[Forecast], limit: Limit, window: Span
) -> Iterator[tuple[Cause, Sequence[Span]]]:
    """Causes with the hours that each accounts for, the most telling first."""
    yield Cause.BELOW_MENTION, [span for f in fresh for span in scan(f.values, limit).bounded]
    failed: dict[Cause, list[Span]] = {}
    for cause, span, measure in forecasts.shortfalls:
        if measure in (None, limit.measure, *INGREDIENTS.get(limit.measure, ())):
            failed.setdefault(cause, []).append(span or window)
    yield from failed.items()
    old = [f for f in forecasts.parts if f.origin.kind != "outlook" and f not in fresh]
    yield Cause.STALE, [span for f in old for span in scan(f.values, limit).answered]
    if any(limit.measure in f.values.damaged for f in fresh):
        yield Cause.UNREADABLE, [window]
    yield Cause.NOT_FORECAST, [window]
