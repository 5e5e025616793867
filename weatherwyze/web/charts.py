"""The geometry of one measure's chart: its forecast against its limits, around the window."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from math import isfinite
from typing import NamedTuple

from weatherwyze.domain.derived import Row, readings
from weatherwyze.domain.forecast import Forecast
from weatherwyze.domain.measures import BASE_UNIT, CHANCES, TOTALS, Measure
from weatherwyze.domain.policy import Level, Limit, Threshold, wind_growth
from weatherwyze.domain.spans import HOUR, Span, merged
from weatherwyze.domain.units import convert
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text.quantities import display_of, figure
from weatherwyze.text.speaker import Speaker
from weatherwyze.text.times import FROM_TO, calendar_day, clock_time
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
    is_total: bool
    range: str  # of the values in the window; empty when there are none
    worst_reported: str  # by a station; empty unless that breaks the limit
    frame: Box
    worked: list[Box]
    gaps: list[Box]
    line: str  # stated values, as a path
    bounds: str  # "at least" and "at most", as a path
    bands: list[Box]  # a value that lies somewhere in a range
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
    verdict, window = speaker.verdict, drawn_window(speaker.verdict)
    shown = Span(window.start - max(_MARGIN, limit.lookback), window.end + _MARGIN)
    worked = [shift for shift in verdict.shifts or [window] if shift.overlaps(window)]
    rows = [
        (span, low * limit.growth, high * limit.growth)
        for span, low, high in _rows(limit.measure, forecasts, shown, worked)
    ]
    reported = [
        (breach.sighting.at, breach.value / wind_growth(breach.height) * limit.growth)
        for breach in verdict.breaches
        if breach.sighting and (breach.measure, breach.owner) == (limit.measure, limit.owner)
    ]
    scale = _scale(limit, rows, [value for _, value in reported], shown)
    gaps = merged(gap.span for gap in verdict.gaps if gap.subject == limit.measure)
    open_ended = [
        (span, low if isfinite(low) else high) for span, low, high in rows if not isfinite(high - low)
    ]
    return Chart(
        limit.measure in TOTALS,
        _range(speaker, limit.measure, [row for row in rows if any(map(row[0].overlaps, worked))]),
        _worst_reported(speaker, limit, [value for _, value in reported]),
        scale.box(shown),
        [scale.box(shift) for shift in worked],
        [scale.box(span) for span in gaps],
        _steps(scale, [(span, low) for span, low, high in rows if low == high]),
        _steps(scale, open_ended),
        [
            scale.box(s, scale.y(high), scale.y(low))
            for s, low, high in rows
            if low < high and isfinite(high - low)
        ],
        [(scale.x(at), scale.y(value)) for at, value in reported],
        list(_rules(speaker, limit, scale)),
        _ticks(speaker, scale),
    )


def threshold_text(speaker: Speaker, measure: Measure, threshold: Threshold) -> str:
    unit, symbol, _ = display_of(measure, speaker.units)
    if threshold.unit == unit:
        return figure(threshold.written, symbol, speaker.language)
    return _figure(speaker, measure, threshold.value)


def _figure(speaker: Speaker, measure: Measure, value: float, *, bare: bool = False) -> str:
    unit, symbol, decimals = display_of(measure, speaker.units)
    shown = round(convert(value, BASE_UNIT[measure], unit), decimals)
    return figure(shown, "" if bare else symbol, speaker.language)


def _rows(measure: Measure, forecasts: Sequence[Forecast], shown: Span, worked: Sequence[Span]) -> list[Row]:
    if measure in TOTALS:
        # An outlook speaks of the same hours as the models, so each has a total of its own.
        outlooks = [f for f in forecasts if f.origin.kind == "outlook"]
        others = [f for f in forecasts if f.origin.kind != "outlook"]
        return [
            row
            for shift in worked
            for group in (others, outlooks)
            for row in _running_total(measure, group, shift)
        ]
    rows = sorted(
        (part, low, high)
        for forecast in forecasts
        for span, low, high in readings(forecast.values, measure)
        if (part := span.within(shown)) and (isfinite(low) or isfinite(high))
    )
    return [row for row in rows if isfinite(row[2] - row[1])] + list(_telling_bounds(rows))


def _telling_bounds(rows: Sequence[Row]) -> Iterator[Row]:
    """Leaves out a bound where a closed reading already says as much."""
    closed = [row for row in rows if isfinite(row[2] - row[1])]
    for span, low, high in rows:
        if not isfinite(high - low):
            said = merged(
                s for s, least, most in closed if s.overlaps(span) and most >= low and least <= high
            )
            yield from ((part, low, high) for part in span.without(said))


def _running_total(measure: Measure, forecasts: Sequence[Forecast], window: Span) -> Iterator[Row]:
    """The limit is on the total of a whole window or shift, so that is what is drawn against it."""
    total = 0.0
    for block in sorted(block for f in forecasts for block in f.values[measure].touching(window)):
        if part := block.span.within(window):
            yield part, total + block.low, total + block.high
            total += block.low


def _scale(limit: Limit, rows: Sequence[Row], reported: list[float], shown: Span) -> _Scale:
    limits = [threshold.value for threshold in limit.thresholds]
    values = limits + reported + [value for _, low, high in rows for value in (low, high) if isfinite(value)]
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


def _rules(speaker: Speaker, limit: Limit, scale: _Scale) -> Iterator[Rule]:
    label_y = -_LABEL_HEIGHT
    for threshold in sorted(limit.thresholds, key=lambda threshold: -threshold.value):
        y = scale.y(threshold.value)
        label_y = max(y, label_y + _LABEL_HEIGHT)
        yield Rule(threshold.level, y, label_y, threshold_text(speaker, limit.measure, threshold))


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


def _worst_reported(speaker: Speaker, limit: Limit, values: Sequence[float]) -> str:
    """A chance that was seen to happen has no figure worth giving."""
    if not values or limit.measure in CHANCES:
        return ""
    is_low = any(each.direction == "below" and min(values) < each.value for each in limit.thresholds)
    return _figure(speaker, limit.measure, min(values) if is_low else max(values))


def _range(speaker: Speaker, measure: Measure, rows: Sequence[Row]) -> str:
    if not rows:
        return ""
    lowest = max(low for _, low, _ in rows) if measure in TOTALS else min(low for _, low, _ in rows)
    highest = max(high for _, _, high in rows)
    if not isfinite(highest):
        least = max(low for _, low, _ in rows)
        return f"≥ {_figure(speaker, measure, least)}" if isfinite(least) else ""
    if not isfinite(lowest):
        return f"≤ {_figure(speaker, measure, min(high for _, _, high in rows))}"
    first, last = (_figure(speaker, measure, value, bare=True) for value in (lowest, highest))
    top = _figure(speaker, measure, highest)
    return top if first == last else speaker.say(FROM_TO, first=first, last=top)
