"""Which hazards still hold, from the last verdict on a booking.

A hazard belongs to its place and hours: it is kept in `Verdict.hazards`, and judged again for whatever is
asked next. Only its end, a newer forecast of the same measure, a looser limit or a move lifts a Stop.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from math import inf

from weatherwyze.domain import coverage, rules, stations
from weatherwyze.domain.alerts import (
    VANISHED_HOLD,
    Alert,
    AlertAnswer,
)
from weatherwyze.domain.derived import UNLIKELY, Row, readings
from weatherwyze.domain.findings import AlertFinding, Breach
from weatherwyze.domain.forecast import MEMORY, Forecast, Origin, Series, Values
from weatherwyze.domain.hazards import Hazards, SeenAlert, SeenReading
from weatherwyze.domain.limits import LONGEST_WAIT, Limit
from weatherwyze.domain.measures import LOW_IS_WORSE, SURFACES, TOTALS, Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import Span, merged
from weatherwyze.domain.surface import DEPOSITS, origin_of
from weatherwyze.domain.verdict import Verdict
from weatherwyze.domain.words import folded

# Correcting a site's coordinates by less than this is no move: it has the same weather.
SAME_PLACE_KM = 5.0
_MOST_PLACES = 4
_UNRECORDED = datetime(1970, 1, 1, tzinfo=UTC)  # before format 3, a reading's origin was not kept
_LEAVES_A_DEPOSIT = {measure for each in DEPOSITS.values() for measure in (*each.left_by, each.amount)}


def hazards_of(verdict: Verdict | None) -> tuple[Hazards, ...]:
    if verdict is None:
        return ()
    if verdict.hazards or verdict.status != "stop" or not verdict.site.position:
        return verdict.hazards
    # A verdict stored in format 1 has only its findings. It does not say which alerts were red.
    seen = [
        SeenReading(b.measure, b.span, b.value, b.or_worse, limit=b.threshold.value)
        for b in verdict.breaches
        if b.level == "stop"
    ]
    alerts = [
        SeenAlert(Alert(a.id, a.agency, a.event, a.text, "warning", *a.hazard, red=True), a.hazard.end)
        for a in verdict.alerts
        if a.level == "stop"
    ]
    return (Hazards(verdict.site.position, tuple(seen), tuple(alerts)),)


def seen_at(position: Position, earlier: Verdict | None) -> Hazards:
    near = [each for each in hazards_of(earlier) if each.position.km_to(position) <= SAME_PLACE_KM]
    return near[0] if near else Hazards(position)


def seen_elsewhere(places: Sequence[Position], earlier: Verdict | None, now: datetime) -> Iterator[Hazards]:
    """The hazards of places that the job has left wait until they end: it may be moved back."""
    for position, seen, alerts, flashes, reports in hazards_of(earlier)[:_MOST_PLACES]:
        if all(position.km_to(place) > SAME_PLACE_KM for place in places):
            seen = tuple(each for each in seen if each.span.end > _forgotten_before(each, now))
            alerts = tuple(each for each in alerts if each.until > now)
            flashes = tuple(flash for flash in flashes if flash.minute + LONGEST_WAIT > now)
            reports = stations.unended(reports, (), now)
            if seen or alerts or flashes or reports:
                yield Hazards(position, seen, alerts, flashes, reports)


def unrefuted(
    seen: Iterable[SeenReading], forecasts: Sequence[Forecast], limits: Sequence[Limit], now: datetime
) -> list[SeenReading]:
    """What is left of earlier readings where the hazard has not ended and nothing newer speaks of it."""
    fresh, left = coverage.clearing(forecasts, now), []
    for reading in seen:
        forgotten = _forgotten_before(reading, now)
        if reading.span.end <= forgotten:
            continue
        own = [limit for limit in limits if limit.measure is reading.measure] or [Limit(reading.measure, ())]
        # A model does not take back what a forecaster called.
        heard = [f for f in fresh if f.origin.kind != "model" or reading.kind != "forecaster"]
        parts = merged(part for limit in own for part in coverage.unanswered(heard, limit, reading.span))
        replaced = merged(_replacing(reading, forecasts, now))
        parts = [rest for part in parts for rest in part.without(replaced) if rest.end > forgotten]
        left += [reading._replace(span=part) for part in parts[: 1 if reading.measure in TOTALS else None]]
    return left


def _forgotten_before(reading: SeenReading, now: datetime) -> datetime:
    return now - MEMORY if reading.measure in _LEAVES_A_DEPOSIT else now


def confirming(
    seen: Sequence[SeenReading], forecasts: Sequence[Forecast], now: datetime
) -> Iterator[SeenReading]:
    """Readings that say again what was seen. They are remembered even if today's question misses them."""
    for measure, limit in {(reading.measure, reading.limit) for reading in seen}:
        earlier = [each for each in seen if (each.measure, each.limit) == (measure, limit)]
        hours, is_low = merged(each.span for each in earlier), earlier[0].value < limit
        for origin, values in forecasts:
            for span, low, high in readings(values, measure):
                found = SeenReading(measure, span, high if is_low else low, high > low, origin.kind, limit)
                is_past = found.value < limit if is_low else found.value > limit
                if is_past and span.end > _forgotten_before(found, now) and any(map(span.overlaps, hours)):
                    yield found._replace(origin=origin)


def _replacing(reading: SeenReading, forecasts: Sequence[Forecast], now: datetime) -> Iterator[Span]:
    """Hours with a newer word that cannot itself clear a limit."""
    from_outlook = reading.kind == "outlook"
    for origin, values in forecasts:
        outlook, in_date = origin.kind == "outlook", coverage.is_in_date(origin, now)
        if outlook and from_outlook and in_date:
            yield from values.reach
        if reading.measure in TOTALS:
            if outlook == from_outlook and values[reading.measure].touching(reading.span):
                # An amount that is still in a forecast, however old, must not be counted twice.
                yield from (
                    block.span for block in values[reading.measure].touching(reading.span) if block.low
                )
            if in_date and from_outlook:
                yield from (
                    span for span, _, high in values[Measure.PRECIPITATION].rows() if high <= UNLIKELY
                )


def as_forecasts(seen: Sequence[SeenReading]) -> list[Forecast]:
    """For finding breaches alone: these never clear a limit, and are not among a verdict's sources."""
    rows: dict[Origin, dict[Measure, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for measure, span, value, or_worse, kind, _, origin in seen:
        bounds = (-inf, value) if measure in LOW_IS_WORSE else (value, inf)
        is_bound = or_worse and measure is not Measure.TEMPERATURE
        row = (span, *bounds) if is_bound else (span, value, value)
        rows[origin or Origin("NWS", kind, "", _UNRECORDED, _UNRECORDED)][measure].append(row)
    return [
        Forecast(origin._replace(held=True), Values({m: Series.of(each) for m, each in series.items()}))
        for origin, series in rows.items()
    ]


def distinct(seen: Iterable[SeenReading]) -> tuple[SeenReading, ...]:
    """One reading can be behind two limits, and a total must be counted once. The newest origin is kept."""

    def order(each: SeenReading) -> tuple[SeenReading, datetime, bool]:
        origin = each.origin
        return (
            each._replace(origin=None),
            origin.confirmed if origin else _UNRECORDED,
            not (origin and origin.held),
        )

    return tuple({each._replace(limit=0, origin=None): each for each in sorted(seen, key=order)}.values())


def readings_behind(
    breaches: Sequence[Breach], forecasts: Sequence[Forecast], limits: Sequence[Limit], window: Span
) -> Iterator[SeenReading]:
    """All that makes up each Stop, for the whole of its hazard."""
    for stop in (breach for breach in breaches if breach.level == "stop"):
        own = [limit for limit in limits if limit.measure is stop.measure]
        if stop.measure in SURFACES:
            hits = (hit for limit in own for hit in rules.hits_of(forecasts, limit, window))
            falls = (f for h in hits if h.cover and h.span.overlaps(stop.span) for f in h.cover.falls)
            yield from (fall._replace(origin=origin_of(fall, forecasts)) for fall in falls)
            continue
        for origin, values in forecasts:
            if stop.measure in TOTALS:
                found = [(s, low, high > low, 0.0) for s, low, high in values[stop.measure].rows() if low > 0]
            else:
                found = [
                    (
                        hit.span,
                        round(hit.value / limit.growth, 9),
                        hit.or_worse,
                        hit.threshold.value / limit.growth,
                    )
                    for limit in own
                    for hit in rules.scan(values, limit).hits
                    if hit.threshold.level == "stop"
                ]
            for span, value, or_worse, edge in found:
                if span.overlaps(stop.hazard):
                    yield SeenReading(stop.measure, span, value, or_worse, origin.kind, edge, origin)


def unlisted(seen: Iterable[SeenAlert], answer: AlertAnswer, now: datetime) -> list[SeenAlert]:
    """Earlier alerts that have not ended and are not in the answer. They hold while it is not complete."""
    listed = {alert.id for alert in answer.alerts if not (alert.vanished or alert.area_unreadable)}
    return [each for each in seen if now < each.until and each.alert.id not in listed]


def missed(seen: Iterable[SeenAlert], answer: AlertAnswer, now: datetime) -> Iterator[SeenAlert]:
    """Earlier alerts that left before the list's beginning. They are held like any other that vanishes."""
    if not (beginning := answer.beginning):
        return
    for alert, until, vanished in unlisted(seen, answer, now):
        ended = any(
            folded(end.event.en) == folded(alert.event.en)
            and not (end.issued and alert.issued and end.issued < alert.issued)
            for end in beginning.ended
        )
        vanished = vanished or beginning.at
        if not ended and alert.id not in beginning.heard_of and now < vanished + VANISHED_HOLD:
            yield SeenAlert(alert, until, vanished)


def alerts_behind(
    findings: Sequence[AlertFinding], answer: AlertAnswer, seen: Sequence[SeenAlert]
) -> Iterator[SeenAlert]:
    """Those of the answer that stop this work, or that stopped it before it was changed."""
    ends = {folded(each.alert.event.en): each.until for each in seen}
    stops = sorted((f.hazard.end, folded(f.event.en)) for f in findings if f.level == "stop")
    ends |= {name: end for end, name in stops}
    for alert in answer.alerts:
        if not alert.area_unreadable and (end := ends.get(folded(alert.event.en))):
            yield SeenAlert(alert._replace(vanished=None), alert.end or end, alert.vanished)
