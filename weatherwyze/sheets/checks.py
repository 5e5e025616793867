"""Checks every row of a spreadsheet, and saves nothing."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from weatherwyze.bookings.queries import StoredBooking
from weatherwyze.checking.checker import Checker
from weatherwyze.checking.previews import question_of_edit
from weatherwyze.checking.tailoring import Tailoring
from weatherwyze.domain.alerts import LIST_REFRESH
from weatherwyze.domain.question import Country, Question
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import Span
from weatherwyze.domain.standing import status_at
from weatherwyze.domain.verdict import Status, Verdict
from weatherwyze.domain.words import Language
from weatherwyze.feeds.connect import POLITE_RATE
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.settings import Settings
from weatherwyze.sheets import SheetRow, write_results
from weatherwyze.sheets.jobs import as_edit, booking_of, zone_of
from weatherwyze.text import sheet_rows
from weatherwyze.text.quantities import Units
from weatherwyze.text.report import report
from weatherwyze.text.sheet_rows import RowReport
from weatherwyze.text.speaker import speaker_for

# Nobody holds a request open for one row, so it may take several slow fetches in turn.
ROW_SECONDS = 30
# A fetch fails if it waits some 8 s for its turn, so only this many seconds' worth are queued.
QUEUED_SECONDS = 3
MOST_AT_ONCE = 50


class CheckedRow(NamedTuple):
    row: SheetRow
    verdict: Verdict | None  # None for a row that has a problem, or is closed
    read_at: datetime
    lapsed: bool = False

    @property
    def status(self) -> Status:
        return self.verdict.status if self.verdict and not self.lapsed else "unknown"

    def at(self, now: datetime) -> "CheckedRow":
        """The row as it may be shown at that time."""
        return self._replace(
            lapsed=bool(self.verdict and status_at(self.verdict, now) != self.verdict.status)
        )

    def report(self, language: Language = "en", units: Units | None = None) -> RowReport:
        row = self.row
        if self.verdict:
            flat = report(speaker_for(self.verdict, language, units))
            if self.lapsed:
                flat = sheet_rows.lapsed_report(flat, language)
        else:
            window = Span(row.start, row.end) if row.start and row.end else None
            reporter = sheet_rows.closed_row_report if row.is_closed else sheet_rows.bad_row_report
            flat = reporter(why_unchecked(row, language), window, self.read_at, zone_named(zone_of(row)))
        return {"row": row.number, "name": row.name, "progress": row.progress, **flat}


def why_unchecked(row: SheetRow, language: Language) -> str:
    if row.is_closed:
        return sheet_rows.CLOSED_SUMMARY[row.progress].say(language)
    assert row.problem
    return row.problem.text(language)


class Turns:
    """Shares the sources among files, row by row, so that a large file holds up no other."""

    def __init__(self, settings: Settings) -> None:
        rate = settings.requests_per_second or POLITE_RATE
        self.at_once = max(1, int(min(rate * QUEUED_SECONDS, MOST_AT_ONCE)))
        self.at_source = defaultdict[Country, asyncio.Semaphore](lambda: asyncio.Semaphore(self.at_once))
        self.at_models = asyncio.Lock()


async def check_rows(
    checker: Checker,
    turns: Turns,
    rows: Sequence[SheetRow],
    advance: Callable[[], None] = lambda: None,
    stored: Mapping[int, StoredBooking] | None = None,
    kept_stops: Mapping[int, Rulings] | None = None,
) -> list[CheckedRow]:
    """One result per row, in order. `advance` is called as each is done.

    A row is judged as an edit of the booking that `stored` has under its number, whose Stops still apply.
    So do the `kept_stops` of a booking that was removed, and that the row would bring back.
    """
    read_at, verdicts = checker.clock(), dict[int, Verdict]()
    earlier, as_judged = dict[int, Verdict | None](), list(rows)
    queues: dict[Country, list[tuple[int, Question]]] = defaultdict(list)
    for index, row in enumerate(rows):
        if row.problem or row.is_closed:
            advance()
        else:
            entry = booking_of(row)
            if known := (stored or {}).get(row.number):
                entry = as_edit(entry, known)
                earlier[index] = known.stored_verdict.last_verdict()
                as_judged[index] = replace(row, tailoring=Tailoring.of(*entry))
            question = question_of_edit(entry.booking, entry.order, checker.policy, known)
            if rulings := (kept_stops or {}).get(row.number):
                question = replace(question, rulings=rulings)
            queues[question.site.country].append((index, question))
        await asyncio.sleep(0)
    # Rows at one US site share a cached forecast; in Canada the model budget goes to the soonest.
    queues["US"].sort(key=lambda item: item[1].site.position or ())
    queues["CA"].sort(key=lambda item: item[1].window.start)
    next_in_file = asyncio.Lock()

    async def work_through(queue: Iterator[tuple[int, Question]]) -> None:
        for index, question in queue:
            verdicts[index] = await _check(checker, question, earlier.get(index), turns, next_in_file)
            advance()
            await asyncio.sleep(0)  # a check from snapshots never yields

    async with asyncio.TaskGroup() as workers:
        for queue in map(iter, queues.values()):
            for _ in range(turns.at_once):
                workers.create_task(work_through(queue))
    for index, question in chain(*queues.values()):
        verdicts[index] = await _renewed(checker, question, verdicts[index])
    now = checker.clock()
    return [CheckedRow(row, verdicts.get(index), read_at).at(now) for index, row in enumerate(as_judged)]


async def _renewed(checker: Checker, question: Question, verdict: Verdict) -> Verdict:
    """A long file outlasts its first verdicts, so they are judged again on the newest alerts."""
    if not question.site.country or checker.clock() < verdict.checked_at + LIST_REFRESH:
        return verdict
    await asyncio.sleep(0)
    await checker.sources.fetch_alerts(question.site.country, Deadline())
    # On the snapshots: fetching them again would take as long as the first pass did.
    renewed = (await checker.judge(question, verdict)).verdict
    # Of two that are not checked, the first has the real cause, and not "nothing was asked".
    return verdict if renewed.status == verdict.status == "unknown" else renewed


async def _check(
    checker: Checker, question: Question, earlier: Verdict | None, turns: Turns, next_in_file: asyncio.Lock
) -> Verdict:
    async with turns.at_source[question.site.country]:
        if question.site.country != "CA":
            return (await checker.check(question, Deadline(ROW_SECONDS), earlier)).verdict
        # Work with no limits fetches the town's page and no model.
        await checker.check(replace(question, work=replace(question.work, limits=())), Deadline(ROW_SECONDS))
    # One Canadian row can queue a hundred model requests, so rows go singly, and files alternate.
    async with next_in_file, turns.at_models:
        return (await checker.check(question, Deadline(ROW_SECONDS), earlier)).verdict


def results_workbook(
    checked: Sequence[CheckedRow], language: Language = "en", units: Units | None = None
) -> bytes:
    """Slow for a large file: run it in a thread."""
    lines = (
        [
            *sheet_rows.result_cells(
                each.report(language, units), each.row.work_order, each.row.crew, language
            ),
            *each.row.tailoring.written().values(),
        ]
        for each in checked
    )
    headers = [header.say(language) for header in (*sheet_rows.RESULT_HEADERS, *sheet_rows.TAILORING_HEADERS)]
    return write_results(headers, lines, (each.status for each in checked), status_column=1)
