"""Finds the header in a file, and picks the text of the known columns out of each row below it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import chain, islice

from weatherwyze.sheets import delimited, limits, messages, times
from weatherwyze.sheets.columns import Columns, Field, find_columns
from weatherwyze.sheets.messages import SheetError
from weatherwyze.sheets.table import Line, Table, cell_text
from weatherwyze.sheets.workbook import Workbook, is_workbook

_FIGURE = re.compile(r"\d")
_EXCEL_FIRST_YEAR = 1900
_DATE_FIELDS = {
    Field.START: (Field.START_DATE, Field.DATE),
    Field.END: (Field.END_DATE, Field.START_DATE, Field.DATE),
}


@dataclass(frozen=True, slots=True)
class Record:
    number: int
    columns: Columns
    texts: dict[Field, str]
    overflow: str  # the first value beyond the header's last column
    date_cells: tuple[Field, ...]  # of the start and the end, those whose day Excel holds as a date
    end_borrows_day: bool  # the end is a time alone, and the only date is the start's
    header: Line

    def __getitem__(self, field: Field) -> str:
        return self.texts.get(field, "")


def read_records(data: bytes) -> list[Record]:
    if len(data) > limits.MAX_FILE_BYTES:
        raise SheetError(messages.FILE_TOO_LARGE)
    return _from_workbook(Workbook(data)) if is_workbook(data) else _from_text(data)


def _from_text(data: bytes) -> list[Record]:
    tables = delimited.readings(data)
    for table in tables:
        if (records := _from_table(table, ())) is not None:
            return records
    raise _no_header(tables)


def _no_header(tables: Iterable[Table]) -> SheetError:
    first = next(chain.from_iterable(table.lines() for table in tables), None)
    if first is None:
        return SheetError(messages.EMPTY_FILE)
    return SheetError(messages.NO_HEADER.fill(value=", ".join(filter(None, map(cell_text, first.cells)))))


def _from_workbook(workbook: Workbook) -> list[Record]:
    dynamics_headers = workbook.dynamics_headers()
    chosen, chosen_name = None, ""
    for sheet in workbook.visible_sheets():
        records = _from_table(sheet, dynamics_headers)
        if records and chosen:
            # Taking the first sheet would be friendlier, and would drop the others' bookings unseen.
            raise SheetError(messages.SEVERAL_SHEETS.fill(first=chosen_name, second=sheet.name))
        if records is not None and not chosen:
            chosen, chosen_name = records, sheet.name
    if chosen is None:
        raise _no_header(workbook.visible_sheets())
    return chosen


def _from_table(table: Table, dynamics_headers: Sequence[tuple[str, str]]) -> list[Record] | None:
    lines, above = table.lines(), []
    for header in islice(lines, limits.HEADER_SEARCH_ROWS):
        if columns := find_columns(header.cells, dynamics_headers):
            break
        above.append(header)
    else:
        return None
    # Sorting a list along with its header leaves bookings where a title would be.
    records = [
        record
        for record in (_record(table, line, header, columns) for line in above)
        if times.has_clock(record[Field.START]) and times.has_clock(record[Field.END])
    ]
    for count, line in enumerate(lines, start=1):
        if count > limits.MAX_ROWS:
            raise SheetError(messages.TOO_MANY_ROWS)
        if line.cells == header.cells:  # pasted lists repeat their header, or bring their own
            continue
        record = _record(table, line, header, columns)
        if not _FIGURE.search(record[Field.START]) and (own := find_columns(line.cells, dynamics_headers)):
            header, columns = line, own
        else:
            records.append(record)
    return records


def _record(table: Table, line: Line, header: Line, columns: Columns) -> Record:
    cells = {field: line.cells[at] for field, (at, _) in columns.items() if at < len(line.cells)}
    if clock := _clock_past_midnight(cells.get(Field.END)):
        cells[Field.END] = clock
    texts = {field: cell_text(cell) for field, cell in cells.items()}
    date_cells, end_borrows_day = [], False
    for field, date_fields in _DATE_FIELDS.items():
        dated_by = field
        if type(cells.get(field)) is date:
            # A Dynamics booking always has a time, however its cell is shown.
            if Field.BOOKING_ID in columns or table.shows_midnight(line.number, columns[field].position):
                texts[field] += " 00:00"
        elif (day := next(filter(texts.get, date_fields), None)) and times.is_clock_alone(
            texts.get(field, "")
        ):
            dated_by, texts[field] = day, f"{texts[day]} {texts[field]}"
            end_borrows_day = field is Field.END and day is not Field.END_DATE
        if isinstance(cells.get(dated_by), date):
            date_cells.append(field)
    overflow = next(filter(None, map(cell_text, line.cells[len(header.cells) :])), "")
    return Record(line.number, columns, texts, overflow, tuple(date_cells), end_borrows_day, header)


def _clock_past_midnight(cell: object) -> str | None:
    """Excel holds a typed 24:00 as a length of time, or as the first day of its calendar."""
    if isinstance(cell, timedelta) and timedelta() <= cell <= timedelta(days=1):
        return "{}:{:02}".format(*divmod(round(cell.total_seconds() / 60), 60))
    if isinstance(cell, date) and cell.year <= _EXCEL_FIRST_YEAR and cell.day in (31, 1):
        return f"{cell:%H:%M}" if isinstance(cell, datetime) and (cell.hour or cell.minute) else "24:00"
    return None
