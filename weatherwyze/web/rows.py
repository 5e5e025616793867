"""A booking, a window and an hour strip, as the pages show them."""

from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from weatherwyze.app.board import Entry
from weatherwyze.app.booking_checks import unshown_summary
from weatherwyze.domain.policy import Language
from weatherwyze.domain.question import HORIZON, Site
from weatherwyze.domain.spans import DAY, MINUTE, Span
from weatherwyze.domain.verdict import Status, Verdict
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.web.visit import Visit
from weatherwyze.wording.summary import summary
from weatherwyze.wording.times import Times, calendar_day, clock_time

_MOST_LABELLED_HOURS = 12


class When(NamedTuple):
    day: str
    hours: str


class Cell(NamedTuple):
    status: Status
    label: str


class Strip(NamedTuple):
    cells: list[Cell]
    spoken: str
    valid_until: datetime


class Row(NamedTuple):
    entry: Entry
    name: str
    details: list[str]
    when: When
    sentence: str
    strip: Strip | None


def row_of(visit: Visit, entry: Entry, *, dated: bool = False) -> Row:
    booking, order, verdict = entry.stored.booking, entry.stored.order, entry.verdict
    order_name = order.name if order and order.name else ""
    town = ", ".join(filter(None, (order.city, order.state))) if order else ""
    details = [entry.work.label.say(visit.language), booking.crew, town, order_name if booking.name else ""]
    return Row(
        entry,
        booking.name or order_name or visit.say("booking.unnamed"),
        [detail for detail in details if detail],
        when_of(visit, Span(booking.start, booking.end), entry.site, dated=dated),
        sentence_of(visit, verdict) if verdict else _unchecked(visit, entry),
        strip_of(visit, verdict) if verdict and entry.standing != "early" else None,
    )


def sentence_of(visit: Visit, verdict: Verdict) -> str:
    # The page's banner says once that the weather is invented.
    return summary(visit.speaker(replace(verdict, invented=False)))


def _unchecked(visit: Visit, entry: Entry) -> str:
    if not entry.is_open:
        return visit.say("booking.over")
    if entry.standing != "early":
        return unshown_summary(entry.stored, visit.language)
    times = Times(zone_named(entry.site.time_zone), visit.service.clock(), visit.language)
    return visit.say("booking.early", time=times.moment(entry.stored.booking.start - HORIZON))


def when_of(visit: Visit, window: Span, site: Site, *, dated: bool = False) -> When:
    """In the site's zone. `dated` is for a page that may be printed, where "today" soon misleads."""
    zone, language = zone_named(site.time_zone), visit.language
    start, end, today = (moment.astimezone(zone) for moment in (*window, visit.service.clock()))
    near = {today.date(): "when.today", today.date() + DAY: "when.tomorrow"}.get(start.date())
    first, last = clock_time(start, language), clock_time(end, language)
    if start.tzname() != end.tzname():
        first = f"{first} {start.tzname()}"
    if (end - MINUTE).date() > start.date():
        last = f"{calendar_day(end, language)}, {last}"
    day = visit.say(near) if near and not dated else calendar_day(start, language)
    return When(day, f"{first} – {last} {end.tzname()}")


def checked_at(visit: Visit, verdict: Verdict) -> str:
    local, language = verdict.checked_at.astimezone(zone_named(verdict.site.time_zone)), visit.language
    return f"{calendar_day(local, language)} {local.year}, {clock_time(local, language)} {local.tzname()}"


def strip_of(visit: Visit, verdict: Verdict) -> Strip:
    """A Stop is shown for longer than its data is fresh. Its milder hours are not."""
    fresh, zone = visit.service.clock() < verdict.valid_until, zone_named(verdict.site.time_zone)
    hours: list[tuple[Span, Status]] = [
        (span, status if fresh or status == "stop" else "unknown") for span, status in verdict.hours()
    ]
    labelled = len(hours) <= _MOST_LABELLED_HOURS
    cells = [
        Cell(status, hour_label(span.start.astimezone(zone), visit.language) if labelled else "")
        for span, status in hours
    ]
    times, spoken = visit.speaker(verdict).times, []
    for status, run in groupby(hours, key=lambda hour: hour[1]):
        spans = [span for span, _ in run]
        spoken.append(f"{visit.say(f'status.{status}')} {times.span(Span(spans[0].start, spans[-1].end))}")
    return Strip(cells, "; ".join(spoken), verdict.valid_until)


def hour_label(local: datetime, language: Language) -> str:
    return (
        str(local.hour) if language == "fr" else f"{local.hour % 12 or 12}{'a' if local.hour < 12 else 'p'}"
    )
