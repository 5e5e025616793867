"""Which booked hours were stopped or not checked when they came. A forecast that was withdrawn costs none."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import Final, Literal, NamedTuple, TypeVar

from weatherwyze.domain.booking import CLOSED
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import AlertFinding, Breach
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import Span, merged
from weatherwyze.domain.words import Phrase
from weatherwyze.reports.entries import Entry

Key = TypeVar("Key", bound=Hashable)
Hazard = Phrase | Measure | None  # an alert's name, a limit's measure, or a person's Stop
Why = Cause | Literal["lapse"]  # no verdict gives a lapse of the heartbeat as its cause
LAPSE: Final = "lapse"


class Stopped(NamedTuple):
    by_hazard: dict[Hazard, list[Span]]  # alerts, then limits, then a person; they may overlap
    overridden: list[Span]  # under a Stop, with work allowed


def stopped_hours(entry: Entry, period: Span, lapses: list[Span]) -> Stopped:
    """`period` ends no later than now."""
    verdict = entry.said.verdict
    override = verdict.rulings.override
    allowed = [Span(verdict.checked_at, override.until)] if override else []
    under = _within(_stops(entry, period.end, lapses), stood(entry, period))
    stopped = {hazard: left for hazard, spans in under.items() if (left := without(spans, allowed))}
    return Stopped(stopped, without(together(under), together(stopped)))


def unchecked_hours(entry: Entry, period: Span, lapses: list[Span]) -> dict[Why, list[Span]]:
    """A Stop outranks a lapse and a gap, as it does on the board."""
    stops = merged(span for _, span in _stops(entry, period.end, lapses))
    # The horizon recedes without a new entry, and no hour is too early once it has come.
    gaps = (gap for gap in entry.said.verdict.gaps if gap.blocking and gap.cause is not Cause.TOO_EARLY)
    if (booking := entry.booking) and booking.progress == "cancelled":  # nobody went unchecked after that
        period = Span(period.start, min(period.end, booking.modified))
    # Nothing says when a job was deleted, and most are deleted before their hours come.
    was_booked = entry.booking or entry.replaced
    marks: list[tuple[Why, Span]] = [(LAPSE, lapse) for lapse in lapses if was_booked]
    marks += [(gap.cause, gap.span) for gap in gaps]
    return _within(marks, without(stood(entry, period), stops))


def together(spans: Mapping[Key, list[Span]]) -> list[Span]:
    return merged(span for each in spans.values() for span in each)


def shared_out(spans: Mapping[Key, list[Span]]) -> dict[Key, timedelta]:
    """Each moment goes to the first key that covers it, so the shares add up to the whole."""
    shares, taken = {}, list[Span]()
    for key, own in spans.items():
        shares[key], taken = length(without(own, taken)), merged([*taken, *own])
    return shares


def length(spans: Iterable[Span]) -> timedelta:
    return sum((span.end - span.start for span in spans), timedelta())


def stood(entry: Entry, period: Span) -> list[Span]:
    """The worked hours of the period that came while this entry was the last word."""
    said, booking = entry.said, entry.booking
    if said.progress == "completed":
        return []
    ends = [period.end, said.booked.end, entry.replaced or period.end]
    # Finishing a job, or moving it beyond the forecast, adds no entry. A job that is cancelled or deleted
    # keeps its last word, since the Stop is usually the reason.
    if booking and (
        booking.progress == "completed"
        or (entry.replaced is None and Span(booking.start, booking.end) != said.booked)
    ):
        ends.append(booking.modified)
    # Hours past the booked end would be truer to a late crew, but a job left open would claim whole days.
    standing = Span(max(period.start, said.booked.start, said.verdict.checked_at), min(ends))
    return [part for shift in said.verdict.shifts or [standing] if (part := shift.within(standing))]


def _stops(entry: Entry, now: datetime, lapses: list[Span]) -> Iterator[tuple[Hazard, Span]]:
    verdict = entry.said.verdict
    findings: tuple[AlertFinding | Breach, ...] = (*verdict.alerts, *verdict.breaches)
    for each in (finding for finding in findings if finding.level == "stop"):
        # Fresh flashes and an alert with no end prolong a Stop without a new entry, while the watch works.
        prolonged = Span(each.span.start, max(each.span.end, _watched_until(entry, now))).without(lapses)
        if isinstance(each, AlertFinding):
            # The board holds an alert with no end through a lapse, but as a precaution: it may have ended.
            yield from ((each.event, span) for span in (prolonged if each.open_ended else [each.span]))
        else:
            yield from ((each.measure, span) for span in [each.span, *(prolonged if each.observed else [])])
    if verdict.rulings.stops:
        yield None, entry.said.booked


def _watched_until(entry: Entry, now: datetime) -> datetime:
    """Until then, outside a lapse, the end of a hazard would have made a new entry."""
    if entry.replaced or entry.booking is None:
        return entry.replaced or entry.said.verdict.checked_at
    return entry.booking.modified if entry.booking.progress in CLOSED else now


def _within(marks: Iterable[tuple[Key, Span]], hours: list[Span]) -> dict[Key, list[Span]]:
    found: dict[Key, list[Span]] = defaultdict(list)
    for key, span in marks:
        found[key] += filter(None, map(span.within, hours))
    return {key: merged(spans) for key, spans in found.items() if spans}


def without(spans: Iterable[Span], holes: list[Span]) -> list[Span]:
    return [part for span in spans for part in span.without(holes)]
