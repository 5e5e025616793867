"""The weather-day workbook: the jobs and hours that were stopped, with the evidence for each."""

import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, tzinfo
from itertools import groupby
from operator import attrgetter

from openpyxl import Workbook
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from weatherwyze.bookings.heartbeat import lapses_in
from weatherwyze.db.database import Database
from weatherwyze.domain.spans import Span, merged
from weatherwyze.domain.words import Language, Phrase, folded
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.reports import sheet_words as words
from weatherwyze.reports.entries import Entry, entries_standing
from weatherwyze.reports.hours import Hazard, Stopped, length, shared_out, stopped_hours, together
from weatherwyze.reports.tally import Tally, hours_in
from weatherwyze.sheets.results import Value, literal_cell
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.times import zone_abbreviation

_BOLD = Font(name="Calibri", size=11, bold=True)


def weather_days(database: Database, period: Span, zone: tzinfo, language: Language, root: str) -> bytes:
    """An .xlsx file. `period` ends no later than now, and `root` begins each link. It blocks."""
    with database.reading() as connection:
        lapses = lapses_in(connection, period)
    workbook, saved = Workbook(write_only=True), io.BytesIO()
    report = _Report(workbook, language, root)
    try:
        for _, of_one_job in groupby(entries_standing(database, period, ["stop"]), attrgetter("booking_id")):
            found = ((entry, stopped_hours(entry, period, lapses)) for entry in of_one_job)
            if counted := [(entry, stopped) for entry, stopped in found if any(stopped)]:
                report.add_job(counted)
        report.add_totals(period, zone)
    finally:
        workbook.save(saved)  # after a failure too: nothing else removes the sheets' temporary files
    return saved.getvalue()


class _Sheet:
    """Its rows go to a temporary file as they come."""

    def __init__(self, workbook: Workbook, layout: words.Layout, language: Language) -> None:
        self._sheet = workbook.create_sheet(layout.title.say(language))
        for position, width in enumerate(layout.widths.values(), start=1):
            self._sheet.column_dimensions[get_column_letter(position)].width = width
        self._sheet.freeze_panes = "A2"
        headers = [literal_cell(self._sheet, header.say(language)) for header in layout.widths]
        for cell in headers:
            cell.font = _BOLD
        self._sheet.append(headers)

    def add(self, *values: Value) -> None:
        self._sheet.append([literal_cell(self._sheet, value) for value in values])


class _Report:
    def __init__(self, workbook: Workbook, language: Language, root: str) -> None:
        self._language, self._root = language, root
        self._sheets = {layout.title: _Sheet(workbook, layout, language) for layout in words.LAYOUTS}
        self._stopped, self._overridden = Tally(), Tally()
        self._hazard_alone_or_not = defaultdict[str, timedelta](timedelta)
        self._by = {title: defaultdict[str, Tally](Tally) for title in words.BREAKDOWNS}
        self._spellings: dict[tuple[Translatable, str], str] = {}

    def add_job(self, counted: Sequence[tuple[Entry, Stopped]]) -> None:
        """One booking's entries stood at different times, so their hours never overlap."""
        for entry, stopped in counted:
            self._count(entry, stopped)
            self._add_evidence(entry, stopped)
        last, zone = counted[-1][0], _site_zone(counted[-1][0])
        spans = merged(span for _, stopped in counted for span in together(stopped.by_hazard))
        self._sheets[words.JOBS].add(
            last.said.name,
            last.booking.work_order if last.booking else None,
            _listed(entry.said.crew for entry, _ in counted),
            _listed(_customer(entry) for entry, _ in counted),
            self._time(last.said.booked.start, zone),
            self._time(last.said.booked.end, zone),
            hours_in(length(spans)),
            hours_in(length(span for _, stopped in counted for span in stopped.overridden)),
            _listed(self._hazard(hazard) for _, stopped in counted for hazard in stopped.by_hazard),
            self._say(words.NOW[last.booking.progress if last.booking else None]),
            f"{self._root}/bookings/{last.booking_id}/evidence",
        )

    def _count(self, entry: Entry, stopped: Stopped) -> None:
        job = entry.booking_id
        if stopped.overridden:
            self._overridden.add(job, length(stopped.overridden))
        if time := length(together(stopped.by_hazard)):
            self._stopped.add(job, time)
            self._tally(words.BY_CREW, entry.said.crew).add(job, time)
            self._tally(words.BY_CUSTOMER, _customer(entry)).add(job, time)
        by_name = defaultdict[str, list[Span]](list)
        for hazard, spans in stopped.by_hazard.items():
            by_name[self._hazard(hazard)] += spans
        by_name.update({name: merged(spans) for name, spans in by_name.items()})
        for name, share in shared_out(by_name).items():
            self._tally(words.BY_HAZARD, name).add(job, share)
            self._hazard_alone_or_not[folded(name)] += length(by_name[name])

    def _tally(self, title: Translatable, name: str | None) -> Tally:
        """Names that differ only in case or spacing share one, under the first spelling."""
        name = (name or "").strip() or self._say(words.NOT_NAMED)
        return self._by[title][self._spellings.setdefault((title, folded(name)), name)]

    def _add_evidence(self, entry: Entry, stopped: Stopped) -> None:
        spans, zone = together(stopped.by_hazard), _site_zone(entry)
        whole = merged([*spans, *stopped.overridden])
        self._sheets[words.EVIDENCE].add(
            entry.said.name,
            entry.said.crew,
            _customer(entry),
            self._time(whole[0].start, zone),
            self._time(whole[-1].end, zone),
            hours_in(length(spans)),
            hours_in(length(stopped.overridden)),
            _listed(map(self._hazard, stopped.by_hazard)),
            self._time(entry.said.verdict.checked_at, zone),
            entry.said.summary,
            str(entry.booking_id),
            entry.id,
        )

    def add_totals(self, period: Span, zone: tzinfo) -> None:
        summary = self._sheets[words.SUMMARY]
        summary.add(self._say(words.FROM), self._time(period.start, zone))
        summary.add(self._say(words.UNTIL), self._time(period.end, zone))
        summary.add(self._say(words.JOBS_STOPPED), self._stopped.jobs)
        summary.add(self._say(words.HOURS_STOPPED), self._stopped.hours)
        summary.add(self._say(words.HOURS_OVERRIDDEN), self._overridden.hours)
        summary.add()
        for note in words.NOTES:
            summary.add(self._say(note))
        for title, tallies in self._by.items():
            for name, tally in sorted(tallies.items(), key=lambda item: (-item[1].time, item[0])):
                also = [hours_in(self._hazard_alone_or_not[folded(name)])] if title == words.BY_HAZARD else []
                self._sheets[title].add(name, tally.jobs, tally.hours, *also)

    def _say(self, sentence: Translatable) -> str:
        return sentence.say(self._language)

    def _hazard(self, hazard: Hazard) -> str:
        if isinstance(hazard, Phrase):
            name = hazard.say(self._language)
        else:
            name = self._say(phrases.SUBJECT[hazard] if hazard else words.BY_A_PERSON)
        return name[:1].upper() + name[1:]

    def _time(self, moment: datetime, zone: tzinfo) -> str:
        # Text, since a date cell cannot hold its zone, and the sites have several.
        local = moment.astimezone(zone)
        return f"{local:%Y-%m-%d %H:%M} {zone_abbreviation(local, self._language)}"


def _customer(entry: Entry) -> str | None:
    return entry.customer or (entry.booking.customer if entry.booking else None)


def _site_zone(entry: Entry) -> tzinfo:
    return zone_named(entry.said.verdict.site.time_zone)


def _listed(names: Iterable[str | None]) -> str:
    return "; ".join(dict.fromkeys(filter(None, names)))
