"""A booking, a window and an hour strip, as the pages show them."""

from dataclasses import replace
from datetime import datetime, tzinfo
from itertools import groupby
from typing import NamedTuple

from weatherwyze.board.listing import BoardRow, standing_of
from weatherwyze.bookings.descriptions import written_town
from weatherwyze.bookings.verdict_marks import reach_at
from weatherwyze.checking.booking_checks import unshown_summary
from weatherwyze.domain.booking import Booking, WorkOrder
from weatherwyze.domain.question import HORIZON, LONGEST_WINDOW, Site
from weatherwyze.domain.spans import DAY, MINUTE, Span, merged
from weatherwyze.domain.verdict import Status, Verdict
from weatherwyze.domain.words import Language
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.geo.towns import town_near
from weatherwyze.text.summary import summary
from weatherwyze.text.times import Times, calendar_day, clock_time, hour_label, zone_abbreviation
from weatherwyze.web import labels
from weatherwyze.web.sky import Sky, sky_of
from weatherwyze.web.visit import Visit

_MOST_LABELLED_HOURS = 12


class When(NamedTuple):
    day: str
    hours: str


class Cell(NamedTuple):
    status: Status
    label: str
    begins_a_shift: bool  # after hours that are not worked


class Strip(NamedTuple):
    cells: list[Cell]
    spoken: str
    valid_until: datetime


class Row(NamedTuple):
    entry: BoardRow
    name: str
    details: list[str]
    when: When
    sentence: str
    strip: Strip | None
    sky: Sky


def row_of(visit: Visit, entry: BoardRow, *, dated: bool = False) -> Row:
    booking, order, verdict = entry.stored.booking, entry.stored.order, entry.verdict
    order_name = order.name if order and order.name else ""
    town = written_town(order) or _near(visit, entry.site)
    details = [entry.work.label.say(visit.language), booking.crew, town, order_name if booking.name else ""]
    return Row(
        entry,
        name_of(visit, booking, order),
        [detail for detail in details if detail],
        when_of(visit, Span(booking.start, booking.end), entry.site, dated=dated),
        _sentence(visit, entry),
        strip_of(visit, verdict) if verdict and entry.standing != "early" else None,
        sky_of(visit, verdict),
    )


def _near(visit: Visit, site: Site) -> str:
    return (town := town_near(site)) and visit.gettext("near {town}", town=town)


def name_of(visit: Visit, booking: Booking, order: WorkOrder | None) -> str:
    return booking.name or (order and order.name) or visit.gettext("Unnamed booking")


def standing_sentence(visit: Visit, verdict: Verdict) -> str:
    """Short for a job that is too early, unless something is already known against it."""
    if not _lacks_only_time(verdict):
        return sentence_of(visit, replace(verdict, rulings=verdict.rulings.at(visit.service.clock())))
    times = Times(_zone(visit, verdict.site), visit.service.clock(), visit.language)
    return visit.gettext(
        "Too early to forecast. Expect a full check by {time}.",
        time=times.moment(verdict.window.end - reach_at(verdict.site)),
    )


def sentence_of(visit: Visit, verdict: Verdict) -> str:
    # The page's banner says once that the weather is invented.
    return summary(visit.speaker(replace(verdict, invented=False)))


def _sentence(visit: Visit, entry: BoardRow) -> str:
    verdict = entry.verdict
    if not entry.is_open:
        return visit.gettext("This booking is over, and is no longer checked.")
    now, checks_begin = visit.service.clock(), entry.stored.booking.start - HORIZON
    if entry.standing == "early" and checks_begin >= now and (not verdict or _lacks_only_time(verdict)):
        times = Times(_zone(visit, entry.site), now, visit.language)
        return visit.gettext("Too early to forecast. Checks begin {time}.", time=times.moment(checks_begin))
    return standing_sentence(visit, verdict) if verdict else unshown_summary(entry.stored, visit.language)


def _lacks_only_time(verdict: Verdict) -> bool:
    return standing_of(verdict) == "early" and not verdict.breaches and not verdict.alerts


def when_of(visit: Visit, window: Span, site: Site, *, dated: bool = False) -> When:
    """In the site's zone. `dated` is for a page that may be printed, where "today" soon misleads."""
    zone, language = _zone(visit, site), visit.language
    start, end, today = (moment.astimezone(zone) for moment in (*window, visit.service.clock()))
    near = {today.date(): "today", today.date() + DAY: "tomorrow"}.get(start.date())
    first, last = clock_time(start, language), clock_time(end, language)
    if start.tzname() != end.tzname():
        first = f"{first} {zone_abbreviation(start, language)}"
    if (end - MINUTE).date() > start.date():
        last = f"{calendar_day(end, language)}, {last}"
    day = visit.say(labels.NEAR_DAY[near]) if near and not dated else calendar_day(start, language)
    return When(day, f"{first} – {last} {zone_abbreviation(end, language)}")


def checked_at(visit: Visit, verdict: Verdict) -> str:
    return _in_full(verdict.checked_at.astimezone(_zone(visit, verdict.site)), visit.language)


def as_of(visit: Visit) -> str:
    """For a printed list, which cannot turn grey."""
    return visit.gettext(
        "As of {time}. Each Go and Caution expires within 10 minutes: check again before a crew leaves.",
        time=_in_full(visit.service.clock().astimezone(visit.zone), visit.language),
    )


def _in_full(local: datetime, language: Language) -> str:
    day = f"{calendar_day(local, language)} {local.year}"
    return f"{day}, {clock_time(local, language)} {zone_abbreviation(local, language)}"


def strip_of(visit: Visit, verdict: Verdict, day: Span | None = None) -> Strip | None:
    """Of the worked hours. A Stop is shown for longer than its data is fresh. Its milder hours are not."""
    fresh, zone = visit.service.clock() < verdict.valid_until, _zone(visit, verdict.site)
    hours: list[tuple[Span, Status]] = [
        (span, status if fresh or status == "stop" else "unknown")
        for span, status in replace(verdict, window=drawn_window(verdict)).hours(zone)
        if day is None or span.overlaps(day)
    ]
    labelled, ends = len(hours) <= _MOST_LABELLED_HOURS, {span.end for span, _ in hours}
    cells = [
        Cell(
            status,
            hour_label(span.start.astimezone(zone), visit.language) if labelled else "",
            place > 0 and span.start not in ends,
        )
        for place, (span, status) in enumerate(hours)
    ]
    times = Times(zone, verdict.checked_at, visit.language)
    spoken = [
        f"{visit.say(labels.STANDING[status])} {times.span(unbroken)}"
        for status, run in groupby(hours, key=lambda hour: hour[1])
        for unbroken in merged(span for span, _ in run)
    ]
    return Strip(cells, "; ".join(spoken), verdict.valid_until) if cells else None


def drawn_window(verdict: Verdict) -> Span:
    """A booking can last for months, nearly all of it too early to forecast."""
    start, end = verdict.window
    return Span(start, min(end, start + LONGEST_WINDOW))


def work_choices(visit: Visit) -> list[tuple[str, str]]:
    return [(work.name, work.label.say(visit.language)) for work in visit.service.policy.works.values()]


def _zone(visit: Visit, site: Site) -> tzinfo:
    """A booking with no location has no zone but the reader's."""
    return zone_named(site.time_zone) if site.position else visit.zone
