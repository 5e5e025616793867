"""Does it still hold, and until when? Nothing else decides what lifts a Stop or when a verdict expires.

A Go belongs to one question: any edit voids it. A hazard belongs to its place and hours: it is kept in
`Verdict.hazards`, and judged again for whatever is asked next. Only its end, a newer word on the same
measure, a looser limit or a move lifts a Stop.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from math import inf
from typing import NamedTuple, Protocol

from weatherwyze.domain import coverage, rules
from weatherwyze.domain.alerts import (
    CLOCKS_AGREE_WITHIN,
    LIST_REFRESH,
    VANISHED_HOLD,
    Alert,
    AlertAnswer,
    is_ahead,
)
from weatherwyze.domain.derived import UNLIKELY, readings
from weatherwyze.domain.findings import AlertFinding, Breach
from weatherwyze.domain.forecast import MEMORY, Forecast, Kind, Origin, Series, Values
from weatherwyze.domain.hazards import Hazards, SeenAlert, SeenReading
from weatherwyze.domain.measures import LOW_IS_WORSE, SURFACES, TOTALS, Measure
from weatherwyze.domain.policy import Limit, folded
from weatherwyze.domain.question import BOOKING_LIFE, OUTLOOK_AFTER, Position, Question
from weatherwyze.domain.spans import Span, merged
from weatherwyze.domain.surface import DEPOSITS
from weatherwyze.domain.verdict import WORST_FIRST, Contribution, Status, Verdict

# Correcting a site's coordinates by less than this is no move: it has the same weather.
SAME_PLACE_KM = 5.0
_MOST_PLACES = 4
# Longer than a hand-over between leaders, and short enough for an open board to say so within 30 seconds.
HEARTBEAT_LIFE = timedelta(seconds=25)
_UNTIL_LIFTED = datetime(2200, 1, 1, tzinfo=UTC)
_LEAVES_A_DEPOSIT = {measure for each in DEPOSITS.values() for measure in (*each.left_by, each.amount)}


# ---- Until when ----


def valid_until(
    question: Question, answers: Sequence[AlertAnswer], sources: Sequence[Contribution], now: datetime
) -> datetime:
    """The earliest expiry among the inputs still in date. With none, it is worth asking again soon."""
    expiries = [source.origin.expires for source in sources]
    if question.confirmed:
        expiries.append(question.confirmed + BOOKING_LIFE)
    for answer in answers:
        listed_until = answer.expires(now)
        expiries.append(listed_until if listed_until > now else now + LIST_REFRESH)
    return min([expiry for expiry in expiries if expiry > now])


def shown_until(verdict: Verdict) -> datetime:
    """When the status lapses to Not checked. A Stop outlives its data, until the hazard itself ends."""
    if verdict.rulings.stops:
        return _UNTIL_LIFTED
    findings: tuple[Breach | AlertFinding, ...] = (*verdict.breaches, *verdict.alerts)
    return max([verdict.valid_until, *(each.hazard.end for each in findings if each.level == "stop")])


def status_at(verdict: Verdict, now: datetime) -> Status:
    return verdict.status if now < shown_until(verdict) else "unknown"


class Stored(Protocol):
    """A booking's last verdict as plain columns, which SQL, a page and a tile compare with the clock."""

    @property
    def status(self) -> Status | None: ...  # None once an edit has voided it
    @property
    def policy_digest(self) -> str | None: ...
    @property
    def valid_until(self) -> datetime | None: ...
    @property
    def shown_until(self) -> datetime | None: ...
    @property
    def checked_at(self) -> datetime | None: ...
    @property
    def heartbeat_since(self) -> datetime | None: ...
    @property
    def heartbeat_until(self) -> datetime | None: ...


def is_vouched_for(stored: Stored, now: datetime) -> bool:
    """A Go or a Caution stands only if it was just judged, or a working watch has looked after it since.

    Where no watch has ever run, nobody was promised one, and its own expiry is all that applies.
    """
    since, until, checked_at = stored.heartbeat_since, stored.heartbeat_until, stored.checked_at
    if stored.status not in ("go", "caution") or not (since and until and checked_at):
        return True
    return now < checked_at + HEARTBEAT_LIFE or (since <= checked_at and now < until)


def is_shown(stored: Stored, policy_digest: str, now: datetime) -> bool:
    current = stored.status is not None and stored.policy_digest == policy_digest
    in_date = stored.shown_until is not None and now < stored.shown_until
    return current and in_date and is_vouched_for(stored, now)


def is_valid(stored: Stored, policy_digest: str, now: datetime) -> bool:
    """Shown, and with no need to check again. An old Stop is shown for longer than it is valid."""
    return (
        is_shown(stored, policy_digest, now) and stored.valid_until is not None and now < stored.valid_until
    )


def steady_until(verdict: Verdict, forecasts: Iterable[Forecast], alerts: Sequence[Alert]) -> datetime:
    """Until then, the same inputs give the same verdict. They are all that it was judged from."""
    now, window = verdict.checked_at, verdict.window
    # A window that has begun, an alert with no start or end, and the horizon's gap all move with the clock.
    rolls = window.start <= now or not all(alert.start and alert.end for alert in alerts)
    if rolls or verdict.rulings.ends or any(gap.blocking for gap in verdict.gaps):
        return now
    if any(
        each.alert.id not in {a.id for a in alerts}
        for at in verdict.hazards
        for each in at.alerts
        if each.vanished
    ):
        return now  # a hold that the list knows nothing of: `alerts` would not show its cancellation
    changes = [window.start, window.end - OUTLOOK_AFTER]
    changes += [
        at for origin, _ in forecasts for at in (origin.expires, origin.confirmed - CLOCKS_AGREE_WITHIN)
    ]
    changes += [alert.vanished + VANISHED_HOLD for alert in alerts if alert.vanished]
    for hazards in verdict.hazards:
        changes += [end for each in hazards.readings for end in (each.span.end, each.span.end + MEMORY)]
        changes += [each.until for each in hazards.alerts]
    return min(change for change in changes if change > now)


class Stamps(NamedTuple):
    """All that changes when a verdict is renewed."""

    checked_at: datetime
    alerts_confirmed: datetime | None
    valid_until: datetime
    shown_until: datetime


def renewed(
    verdict: Verdict, question: Question, answers: Sequence[AlertAnswer], now: datetime
) -> Stamps | None:
    """For a steady verdict whose alert lists and booking are confirmed again. None if one is too old."""
    if question.confirmed and now >= question.confirmed + BOOKING_LIFE:
        return None
    if not all(now < answer.expires(now) for answer in answers):
        return None
    until = valid_until(question, answers, verdict.sources, now)
    shown = max(until, shown_until(verdict)) if verdict.status == "stop" else until
    return Stamps(now, answers[0].confirmed, until, shown)


# ---- Which of two verdicts on one question stands ----


def is_out_of_order(checked_at: datetime, last_checked_at: datetime, now: datetime) -> bool:
    """A slow check loses to a later one, unless that one's clock ran ahead: it would turn away every Stop."""
    return checked_at < last_checked_at and not is_ahead(last_checked_at, now)


def worsens_on_newer_data(new: Verdict, last: Verdict, now: datetime) -> bool:
    """A verdict that was only renewed a moment later must not turn away a Stop."""
    worse = WORST_FIRST.index(new.status) < WORST_FIRST.index(last.status)
    return worse and (_has_older_list(last, new, now) or _has_older_forecast(last, new, now))


def relaxes_on_older_data(new: Verdict, last: Verdict, now: datetime) -> bool:
    """Another replica may have judged later, yet from older data. It may worsen, and not relax."""
    milder = WORST_FIRST.index(new.status) > WORST_FIRST.index(last.status)
    if not milder or last.status == "unknown" or is_ahead(last.checked_at, now):
        return False
    if _has_older_list(new, last, now):
        return True
    if not any(b.level == last.status and b.span.end > new.window.start for b in last.breaches):
        return False
    return _has_older_forecast(new, last, now)


def _has_older_list(one: Verdict, other: Verdict, now: datetime) -> bool:
    return _is_older(one.alerts_confirmed, other.alerts_confirmed, now)


def _has_older_forecast(one: Verdict, other: Verdict, now: datetime) -> bool:
    # Times of issue would not do: a Canadian page's hours change between its issues.
    theirs = _forecasts_confirmed(other)
    return any(_is_older(ours, theirs.get(key), now) for key, ours in _forecasts_confirmed(one).items())


def _is_older(ours: datetime | None, theirs: datetime | None, now: datetime) -> bool:
    return bool(ours and theirs and ours < theirs and not is_ahead(theirs, now))


def _forecasts_confirmed(verdict: Verdict) -> dict[tuple[str, str], datetime]:
    """The latest time for each."""
    origins = sorted((source.origin for source in verdict.sources), key=lambda origin: origin.confirmed)
    return {(origin.kind, origin.name): origin.confirmed for origin in origins}


# ---- Which hazards still hold ----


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
    for position, seen, alerts, *_ in hazards_of(earlier)[:_MOST_PLACES]:
        if all(position.km_to(place) > SAME_PLACE_KM for place in places):
            seen = tuple(each for each in seen if each.span.end > _forgotten_before(each, now))
            alerts = tuple(each for each in alerts if each.until > now)
            if seen or alerts:
                yield Hazards(position, seen, alerts)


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
                    yield found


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


def as_forecasts(seen: Sequence[SeenReading], now: datetime) -> list[Forecast]:
    """For finding breaches alone: these never clear a limit, and are never named as a source."""
    rows: dict[Kind, dict[Measure, list[tuple[Span, float, float]]]] = defaultdict(lambda: defaultdict(list))
    for measure, span, value, or_worse, kind, _ in seen:
        bounds = (-inf, value) if measure in LOW_IS_WORSE else (value, inf)
        is_bound = or_worse and measure is not Measure.TEMPERATURE
        row = (span, *bounds) if is_bound else (span, value, value)
        rows[kind][measure].append(row)
    return [
        Forecast(
            Origin("NWS", kind, "", now, now), Values({m: Series.of(each) for m, each in series.items()})
        )
        for kind, series in rows.items()
    ]


def readings_behind(
    breaches: Sequence[Breach], forecasts: Sequence[Forecast], limits: Sequence[Limit], window: Span
) -> Iterator[SeenReading]:
    """All that makes up each Stop, for the whole of its hazard."""
    for stop in (breach for breach in breaches if breach.level == "stop"):
        own = [limit for limit in limits if limit.measure is stop.measure]
        if stop.measure in SURFACES:
            hits = (hit for limit in own for hit in rules.hits_of(forecasts, limit, window))
            yield from (f for h in hits if h.cover and h.span.overlaps(stop.span) for f in h.cover.falls)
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
                    yield SeenReading(stop.measure, span, value, or_worse, origin.kind, edge)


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
