"""The handover page, and the weather-day workbook."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time
from math import ceil
from typing import Annotated, NamedTuple, TypeVar

from babel.numbers import format_decimal
from fastapi import APIRouter, Query, Response

from weatherwyze.board.listing import PAGE_SIZE
from weatherwyze.bookings.queries import StoredBooking
from weatherwyze.domain.question import YEARS
from weatherwyze.domain.spans import DAY, HOUR, Span
from weatherwyze.domain.verdict import Status
from weatherwyze.reports.entries import Entry, TooManyEntries, entries_by_id
from weatherwyze.reports.handover import MOST_DECISIONS, Handover, read_handover
from weatherwyze.reports.hours import LAPSE
from weatherwyze.reports.weather_days import weather_days
from weatherwyze.text import phrases
from weatherwyze.text.acts import act_sentence
from weatherwyze.text.catalogue import LOCALES, Translatable
from weatherwyze.text.messages import hazard_of
from weatherwyze.text.times import Times, zone_abbreviation
from weatherwyze.web.guard import Refusal
from weatherwyze.web.rows import When, name_of, sentence_of, when_of
from weatherwyze.web.visit import Visit, Visiting

Result = TypeVar("Result")
Day = Annotated[date, Query(ge=date(YEARS[0], 1, 1), le=date(YEARS[-1], 1, 1))]

router = APIRouter(prefix="/reports")

MOST_DAYS = 366
_SHIFT_HOURS = (8, 10, 12, 16, 24)
_MOST_WAITING = 4
_MOST_UNANSWERED_NOT_OUT = 100
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_BUSY = Translatable("Other reports are being made. Try again in a minute.")
_TOO_MUCH = Translatable("That period holds too much for one report. Choose a shorter one.")
_LAPSED = Translatable("WeatherWyze was down, or its watch had stopped")
_BAD_DAYS = Translatable("Choose 1 to 366 days, the first of which has begun and is not after the last.")


class _Queue:
    """Makes one report at a time, in a thread of its own, so that reports cannot crowd out the watch."""

    def __init__(self, name: str) -> None:
        self._thread, self._waiting = ThreadPoolExecutor(1, name), 0

    async def run(self, work: Callable[[], Result]) -> Result:
        if self._waiting >= _MOST_WAITING:
            raise Refusal(429, _BUSY)
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except TooManyEntries:
            raise Refusal(400, _TOO_MUCH) from None
        finally:
            self._waiting -= 1


_HANDOVERS, _WORKBOOKS = _Queue("handover"), _Queue("weather-days")


class Changed(NamedTuple):
    entry: Entry
    statuses: list[Status]
    when: When
    sentence: str


@router.get("")
async def handover_page(
    visit: Visiting,
    hours: Annotated[int, Query(ge=1, le=_SHIFT_HOURS[-1])] = 12,
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    return await _HANDOVERS.run(lambda: _handover_page(visit, hours, page))


@router.get("/weather-days.xlsx")
async def weather_day_workbook(visit: Visiting, first: Day, last: Day) -> Response:
    zone, service = visit.zone, visit.service
    start, end = (datetime.combine(day, time(), zone).astimezone(UTC) for day in (first, last + DAY))
    period = Span(start, min(end, service.clock()))
    if period.end <= period.start or (last - first).days >= MOST_DAYS:
        raise Refusal(400, _BAD_DAYS)
    root = str(service.settings.public_url or visit.request.base_url).rstrip("/")
    workbook = await _WORKBOOKS.run(
        lambda: weather_days(service.database, period, zone, visit.language, root)
    )
    headers = {"Content-Disposition": f'attachment; filename="weather-days-{first}-to-{last}.xlsx"'}
    return Response(workbook, media_type=_XLSX, headers=headers)


def _handover_page(visit: Visit, hours: int, page: int) -> Response:
    service, now, language = visit.service, visit.service.clock(), visit.language
    shift, times = Span(now - hours * HOUR, now), Times(visit.zone, now, language)
    today = now.astimezone(visit.zone).date()
    handover = read_handover(service.database, shift, service.policy.digest)
    pages = ceil(len(handover.changes) / PAGE_SIZE)
    page = max(1, min(page, pages))
    silent = handover.unanswered[: sum(each.out for each in handover.unanswered) + _MOST_UNANSWERED_NOT_OUT]

    def moment(at: datetime) -> str:
        """With the reader's zone, since a verdict beside it speaks in the site's."""
        return f"{times.moment(at)} {zone_abbreviation(at.astimezone(visit.zone), language)}"

    def job_name(stored: StoredBooking | None) -> str:
        return name_of(visit, stored.booking, stored.order) if stored else visit.gettext("Deleted booking")

    return visit.page(
        "reports.html",
        handover=handover,
        shift=shift,
        hours=hours,
        shift_hours=sorted({*_SHIFT_HOURS, hours}),
        moment=moment,
        unanswered=[(each, hazard_of(visit.speaker(each.facts.verdict), each.facts)) for each in silent],
        changes=list(_changes(visit, handover, page)),
        most_decisions=MOST_DECISIONS,
        job_name=job_name,
        act_sentence=lambda act: act_sentence(act, times, language),
        cause_words=lambda cause: visit.say(_LAPSED if cause == LAPSE else phrases.CAUSE[cause], detail=""),
        figure=lambda number: format_decimal(number, locale=LOCALES[language]),
        today=today,
        week_ago=today - 6 * DAY,
        page=page,
        pages=pages,
    )


def _changes(visit: Visit, handover: Handover, page: int) -> Iterator[Changed]:
    statuses = {c.entry_id: c.statuses for c in handover.changes[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]}
    with visit.service.database.reading() as connection:
        entries = entries_by_id(connection, list(statuses))
    for entry in entries:
        verdict = entry.said.verdict
        # An old Go's own sentence could be read as leave to go now.
        sentence = sentence_of(visit, verdict) if verdict.status in ("stop", "unknown") else ""
        when = when_of(visit, entry.said.booked, verdict.site, dated=True)
        yield Changed(entry, statuses[entry.id], when, sentence)
