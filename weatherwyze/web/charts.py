"""The geometry of one measure's chart: its forecast against its limits, around the window."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from math import isfinite
from typing import NamedTuple

from weatherwyze.domain.derived import Row, readings
from weatherwyze.domain.forecast import Forecast
from weatherwyze.domain.limits import Level, Limit
from weatherwyze.domain.measures import BASE_UNIT, TOTALS, Measure
from weatherwyze.domain.spans import HOUR, Span, merged
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text.speaker import Speaker
from weatherwyze.text.times import calendar_day, clock_time
from weatherwyze.web.chart_words import Figures, Note, drawn_value, ends_of, threshold_text
from weatherwyze.web.rows import drawn_window

# In the units of the SVG's view box, which is 320 by 146.
LEFT, RIGHT, TOP, BOTTOM = 2.0, 246.0, 8.0, 124.0
_LABEL_HEIGHT = 16.0
_MARGIN = 2 * HOUR
_MOST_TICKS = 5
_FARTHEST_VISIBILITY = 4  # times the highest limit; a clear day would press the limits flat


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Rule(NamedTuple):
    level: Level
    y: float
    label_y: float
    label: str


class Chart(NamedTuple):
    caption: str  # of the values in the window; empty when there are none
    before: str  # the total in the lookback; empty when nothing fell
    worst_reported: str  # by a station; empty unless that breaks the limit
    notes: list[Note]
    frame: Box
    worked: list[Box]
    lookbacks: list[Box]
    gaps: list[Box]
    line: str  # stated values, as a path
    bounds: str  # "at least" and "at most", as a path
    worded: str  # the figures of a forecaster's text, as a path
    bands: list[Box]  # a value that lies somewhere in a range
    breaches: list[tuple[Level, str]]  # each one's own figure over its hours, as a path
    reported: list[tuple[float, float]]  # the stations' values that break the limit
    rules: list[Rule]
    ticks: list[tuple[float, str]]


class _Scale(NamedTuple):
    shown: Span
    lowest: float
    highest: float

    def x(self, moment: datetime) -> float:
        share = (moment - self.shown.start) / (self.shown.end - self.shown.start)
        return round(LEFT + (RIGHT - LEFT) * min(1, max(0, share)), 1)

    def y(self, value: float) -> float:
        share = (value - self.lowest) / (self.highest - self.lowest)
        return round(BOTTOM - (BOTTOM - TOP) * min(1, max(0, share)), 1)

    def box(self, span: Span, top: float = TOP, bottom: float = BOTTOM) -> Box:
        left = self.x(span.start)
        return Box(left, top, round(self.x(span.end) - left, 1), round(bottom - top, 1))


def chart_of(speaker: Speaker, limit: Limit, forecasts: Sequence[Forecast]) -> Chart:
    verdict, window, figures = speaker.verdict, drawn_window(speaker.verdict), Figures(speaker, limit)
    shown = Span(window.start - max(_MARGIN, limit.lookback), window.end + _MARGIN)
    worked = [shift for shift in verdict.shifts or [window] if shift.overlaps(window)]
    before = (Span(shift.start - limit.lookback, shift.start) for shift in worked if limit.lookback)
    lookbacks = [part for span in merged(before) for part in span.without(worked)]
    hourly, worded = _rows(limit, forecasts, shown, sorted([*lookbacks, *worked]))
    rows = [*hourly, *worded]
    in_window, in_lookback = (
        [row for row in rows if any(map(row[0].overlaps, spans))] for spans in (worked, lookbacks)
    )
    # Drawn from the verdict itself, since a held figure or a second place's is in none of these forecasts.
    breaches = {
        breach: drawn_value(breach, limit)
        for breach in verdict.breaches
        if (breach.measure, breach.owner) == (limit.measure, limit.owner) and breach.span.overlaps(shown)
    }
    reported = [(breach.sighting.at, value) for breach, value in breaches.items() if breach.sighting]
    scale = _scale(limit, rows, list(breaches.values()), shown)
    gaps = merged(gap.span for gap in verdict.gaps if gap.subject == limit.measure)
    named = [*breaches.values(), *(ends_of(limit.measure, in_window) if in_window else ())]
    return Chart(
        figures.caption(in_window),
        figures.before_the_job(in_lookback) if limit.measure in TOTALS else "",
        figures.worst_reported([value for _, value in reported]),
        [figures.note(breach) for breach in breaches],
        scale.box(shown),
        [scale.box(shift) for shift in worked],
        [scale.box(span) for span in lookbacks],
        [scale.box(span) for span in gaps],
        _steps(scale, [(span, low) for span, low, high in hourly if low == high]),
        _steps(scale, [_stated(row) for row in hourly if not _is_closed(row)]),
        _steps(scale, [_stated(row) for row in worded if not _is_band(row)]),
        [scale.box(span, scale.y(high), scale.y(low)) for span, low, high in filter(_is_band, rows)],
        [(b.level, _steps(scale, [(b.span, value)])) for b, value in breaches.items() if not b.sighting],
        [(scale.x(at), scale.y(value)) for at, value in reported],
        list(_rules(speaker, limit, scale, figures.decimals(named))),
        _ticks(speaker, scale),
    )


def _is_closed(row: Row) -> bool:
    return isfinite(row[2] - row[1])


def _is_band(row: Row) -> bool:
    return _is_closed(row) and row[1] < row[2]


def _stated(row: Row) -> tuple[Span, float]:
    span, low, high = row
    return span, low if isfinite(low) else high


def _rows(
    limit: Limit, forecasts: Sequence[Forecast], shown: Span, summed: Sequence[Span]
) -> tuple[list[Row], list[Row]]:
    """The hourly forecasts', and the day and night texts'. Both speak of the same hours."""

    def rows_of(group: Sequence[Forecast]) -> list[Row]:
        if limit.measure in TOTALS:
            return [row for span in summed for row in _running_total(limit.measure, group, span)]
        rows = sorted(
            (part, low * limit.growth, high * limit.growth)
            for forecast in group
            for span, low, high in readings(forecast.values, limit.measure)
            if (part := span.within(shown)) and (isfinite(low) or isfinite(high))
        )
        return [*filter(_is_closed, rows), *_telling_bounds(rows)]

    return (
        rows_of([f for f in forecasts if f.origin.shown_kind != "outlook"]),
        rows_of([f for f in forecasts if f.origin.shown_kind == "outlook"]),
    )


def _telling_bounds(rows: Sequence[Row]) -> Iterator[Row]:
    """Leaves out a bound where a closed reading already says as much."""
    closed = list(filter(_is_closed, rows))
    for span, low, high in rows:
        if not isfinite(high - low):
            said = merged(
                s for s, least, most in closed if s.overlaps(span) and most >= low and least <= high
            )
            yield from ((part, low, high) for part in span.without(said))


def _running_total(measure: Measure, forecasts: Sequence[Forecast], window: Span) -> Iterator[Row]:
    """The limit is on the total of a whole window, shift or lookback, so that is what is drawn against it."""
    total = 0.0
    for block in sorted(block for f in forecasts for block in f.values[measure].touching(window)):
        if part := block.span.within(window):
            yield part, total + block.low, total + block.high
            total += block.low


def _scale(limit: Limit, rows: Sequence[Row], breaches: list[float], shown: Span) -> _Scale:
    limits = [threshold.value for threshold in limit.thresholds]
    values = limits + breaches + [value for _, low, high in rows for value in (low, high) if isfinite(value)]
    lowest, highest = min(values), max(values)
    if limit.measure is Measure.VISIBILITY:
        highest = min(highest, _FARTHEST_VISIBILITY * max(limits))
    if BASE_UNIT[limit.measure] != "degC":
        lowest = 0
    room = (highest - lowest) * 0.08 or 1
    return _Scale(shown, lowest - room, highest + room)


def _steps(scale: _Scale, values: Sequence[tuple[Span, float]]) -> str:
    path, reached = [], None
    for span, value in values:
        y = scale.y(value)
        path.append(f"V{y}" if span.start == reached else f"M{scale.x(span.start)} {y}")
        path.append(f"H{scale.x(span.end)}")
        reached = span.end
    return "".join(path)


def _rules(speaker: Speaker, limit: Limit, scale: _Scale, decimals: int) -> Iterator[Rule]:
    label_y = -_LABEL_HEIGHT
    for threshold in sorted(limit.thresholds, key=lambda threshold: -threshold.value):
        y = scale.y(threshold.value)
        label_y = max(y, label_y + _LABEL_HEIGHT)
        yield Rule(threshold.level, y, label_y, threshold_text(speaker, limit.measure, threshold, decimals))


def _ticks(speaker: Speaker, scale: _Scale) -> list[tuple[float, str]]:
    zone, (start, end) = zone_named(speaker.verdict.site.time_zone), scale.shown
    hours = (end - start) // HOUR
    every = next((step for step in (1, 2, 3, 4, 6, 8) if hours <= step * _MOST_TICKS), 24)
    first = start.astimezone(zone).replace(minute=0, second=0, microsecond=0).astimezone(start.tzinfo)
    moments = ((first + hour * HOUR).astimezone(zone) for hour in range(1, hours + 1))
    ticks = [local for local in moments if local.hour % every == 0 and LEFT + 14 < scale.x(local) < RIGHT - 6]
    if every < 24:
        return [(scale.x(local), clock_time(local, speaker.language)) for local in ticks]
    return [
        (scale.x(local), calendar_day(local, speaker.language)) for local in ticks[:: len(ticks) // 4 + 1]
    ]
