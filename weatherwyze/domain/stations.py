"""Holds the reports of nearby stations against the work's limits, and says what they leave on a surface."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache
from math import inf

from weatherwyze.domain import rules
from weatherwyze.domain.findings import Breach, Sighting
from weatherwyze.domain.forecast import MEMORY, Forecast, Origin, Series, Values
from weatherwyze.domain.limits import LONGEST_WAIT, SHORTEST_WAIT, Level, Limit, Threshold, Work
from weatherwyze.domain.measures import CHANCES, SURFACES, TOTALS, Measure
from weatherwyze.domain.observations import (
    LEAVES_A_DEPOSIT,
    REPORT_HOLD,
    REPORT_LIFE,
    SIMILAR_ELEVATION,
    STATION_REACH_KM,
    Observed,
    StationReport,
)
from weatherwyze.domain.spans import MINUTE, Span
from weatherwyze.domain.surface import DEPOSITS

Timed = tuple[Measure, Span, float]


def _any(measure: Measure, level: Level) -> tuple[Limit, ...]:
    return (Limit(measure, (Threshold(level, "above", 0.0, 0.0, "%"),)),)


# Thunder that is heard is lightning that is near. It stops work outdoors that has no stop for it, too.
_ANY_THUNDER = _any(Measure.THUNDER, "stop")
_ANY_FUNNEL = _any(Measure.FUNNEL_CLOUD, "stop")  # for all work, as a tornado warning is
# A squall comes faster than a crew can climb down. On the ground, the reported wind meets its own limits.
_SQUALL_ALOFT, _SQUALL_ON_THE_GROUND = _any(Measure.SQUALL, "stop"), _any(Measure.SQUALL, "caution")
_AT_EVERY_ELEVATION = (Measure.THUNDER, Measure.FUNNEL_CLOUD, Measure.SQUALL)
_LONGEST_HOLD = max(REPORT_LIFE, LONGEST_WAIT)
_LEFT_BY = {surface: (*deposit.left_by, deposit.amount) for surface, deposit in DEPOSITS.items()}


def speaking(reports: Iterable[StationReport], forecasts: Sequence[Forecast]) -> list[StationReport]:
    """What of these reports speaks for the site, oldest first, with the copies of each made one."""
    ground = next((f.values.elevation for f in forecasts if f.values.elevation is not None), None)
    found: dict[tuple[datetime, str], StationReport] = {}
    for report in reports:
        values, key = report.values, (report.made, report.station)
        # With either elevation unknown, as in Canada, the station counts. It may be down a valley, but
        # it can only stop work, and the sentence names it. A storm is the same at every elevation.
        apart = 0 if ground is None or report.elevation is None else abs(ground - report.elevation)
        if apart > SIMILAR_ELEVATION:
            values = tuple(value for value in values if value.measure in _AT_EVERY_ELEVATION)
        if report.km <= STATION_REACH_KM:
            first = found.get(key, report._replace(values=()))
            found[key] = first._replace(values=tuple(dict.fromkeys((*first.values, *values))))
    return [found[key] for key in sorted(found)]


def breaches(
    reports: Sequence[StationReport], work: Work, country: str, soon: Span, now: datetime
) -> list[Breach]:
    """`soon` is the part of the job that lies in the coming hour."""
    wait = work.lightning.wait if work.lightning else SHORTEST_WAIT
    groups = {own[0].measure: own for own in work.limits_by_measure(country)}
    since = soon.start - _LONGEST_HOLD - max((limit.lookback for limit in work.limits), default=timedelta())
    held = [
        (report, _shared_forecast(tuple(_held(report, following, wait)), report.made))
        for report, following in _with_following([report for report in reports if report.made > since])
    ]
    # The wait after thunder is already in its hours, so its lookback would wait twice.
    thunder = tuple(replace(limit, lookback=timedelta()) for limit in groups.get(Measure.THUNDER, ()))
    stops = any(each.level == "stop" for limit in thunder for each in limit.thresholds)
    groups[Measure.THUNDER] = _ANY_THUNDER if work.lightning and not stops else thunder
    groups[Measure.FUNNEL_CLOUD] = _ANY_FUNNEL
    if work.lightning:
        groups[Measure.SQUALL] = _SQUALL_ALOFT if work.lightning.caution else _SQUALL_ON_THE_GROUND
    forecasts = [forecast for _, forecast in held]
    return [
        _seen_by(_sighting(breach, held, own, now), breach)
        for measure, own in groups.items()
        if held and own and measure not in TOTALS and measure not in SURFACES
        for breach in rules.breaches(forecasts, own, soon)
    ]


def fallen(reports: Sequence[StationReport]) -> list[Forecast]:
    """The reported ice and snow, with the temperatures that may have melted it. Empty when none fell."""
    rows: list[Timed] = []
    for report, following in _with_following(reports):
        end = min(following.made, report.made + REPORT_HOLD) if following else report.made + REPORT_HOLD
        for measure, value, at in report.values:
            if measure in LEAVES_A_DEPOSIT:
                rows.append((measure, Span(at - MINUTE, at) if at < report.made else Span(at, end), value))
            elif measure is Measure.TEMPERATURE:
                rows.append((measure, Span(at, at + MINUTE), value))
    has_fallen = any(measure is not Measure.TEMPERATURE for measure, _, _ in rows)
    return [_as_forecast(rows, reports[-1].made)] if has_fallen else []


def with_its_station(breach: Breach, reports: Sequence[StationReport]) -> Breach:
    """For a surface that a reported fall has covered."""
    if not (breach.fall and breach.fall.reported):
        return breach
    latest = max(
        Sighting(value.at, report.km, station=report.station)
        for report in reports
        for value in report.values
        if value.measure is breach.fall.measure and value.at <= breach.fall.end
    )
    return _seen_by(latest, breach)


def _seen_by(sighting: Sighting, breach: Breach) -> Breach:
    source = Origin("NWS", "station", sighting.station, sighting.at, sighting.at, sighting.km)
    return breach._replace(sighting=sighting, source=source)


def behind(found: Sequence[Breach], reports: Sequence[StationReport]) -> Iterator[StationReport]:
    """The reports to remember, so that losing the feed lifts none of these breaches."""
    named = {b.sighting.station for b in found if b.sighting and not b.fall}
    covered = [b.measure for b in found if b.sighting and b.fall and b.level == "stop"]
    lying = [measure for surface in covered for measure in _LEFT_BY[surface]]
    return (r for r in reports if r.station in named or any(value.measure in lying for value in r.values))


def unended(
    reports: Iterable[StationReport], found: Sequence[Breach], now: datetime
) -> tuple[StationReport, ...]:
    """What is still worth remembering. Snow is reported for days on end, so it is kept only for a Stop."""
    snow_stops = any(b.measure is Measure.SNOWY_SURFACE and b.level == "stop" for b in found)
    lasting, kept = LEAVES_A_DEPOSIT if snow_stops else _LEFT_BY[Measure.ICY_SURFACE], []
    for report in reports:
        if now < report.made + _LONGEST_HOLD:
            kept.append(report)
        elif now < report.made + MEMORY and (values := [v for v in report.values if v.measure in lasting]):
            kept.append(report._replace(values=tuple(values)))
    return tuple(kept)


def forgotten_at(report: StationReport) -> tuple[datetime, datetime]:
    """The times at which `unended` changes."""
    return report.made + _LONGEST_HOLD, report.made + MEMORY


def _with_following(reports: Sequence[StationReport]) -> Iterator[tuple[StationReport, StationReport | None]]:
    """Each with its station's next report, newest first."""
    following: dict[str, StationReport] = {}
    for report in reversed(reports):
        yield report, following.get(report.station)
        following[report.station] = report


def _held(report: StationReport, following: StationReport | None, wait: timedelta) -> Iterator[Timed]:
    """The hours for which each value counts."""
    for observed in report.values:
        measure, value, at = observed
        if measure is Measure.THUNDER:
            yield measure, Span(at, _end_of_thunder(observed, report, following, wait)), value
        elif measure in CHANCES and at < report.made:
            yield measure, Span(at - MINUTE, at), value
        else:
            # A calm report takes nothing from this one's own hour: gusts and showers come and go.
            end = min(at + REPORT_LIFE, following.made) if following else at + REPORT_LIFE
            yield measure, Span(at, max(end, at + REPORT_HOLD)), value


def _end_of_thunder(
    thunder: Observed, report: StationReport, following: StationReport | None, wait: timedelta
) -> datetime:
    """The wait runs from the last moment at which it may have been heard."""
    if thunder.at < report.made:
        return thunder.at + wait
    unanswered = thunder.at + max(REPORT_LIFE, wait)
    if not following:
        return unanswered
    said = [value.at for value in following.values if value.measure is Measure.THUNDER]
    return min(unanswered, max(thunder.at, max(said, default=following.made)) + wait)


def _as_forecast(rows: Iterable[Timed], made: datetime) -> Forecast:
    series: dict[Measure, list[tuple[Span, float, float]]] = defaultdict(list)
    for measure, span, value in rows:
        # A station measures no amount, so its trace of ice must not make another's fall thinner.
        series[measure].append((span, value, inf if measure in TOTALS else value))
    values = Values({measure: Series.of(each) for measure, each in series.items()})
    return Forecast(Origin("NWS", "station", "", made, made), values)


# The sites around a station share what is worked out from its report.
_shared_forecast = lru_cache(maxsize=1000)(_as_forecast)


def _sighting(
    breach: Breach, held: Sequence[tuple[StationReport, Forecast]], limits: Sequence[Limit], now: datetime
) -> Sighting:
    """The latest report of the breach's value."""
    found = (
        Sighting(min(report.made, hit.span.start), report.km, station=report.station)
        for report, forecast in held
        for limit in limits
        for hit in rules.scan(forecast.values, limit).hits
        if hit.value == breach.value and hit.span.overlaps(breach.span)
    )
    latest = max(found, key=lambda sighting: (sighting.at, -sighting.km))
    return latest._replace(minutes_ago=max(1, (now - latest.at) // MINUTE))
