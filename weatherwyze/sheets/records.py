"""Finds the header in a file, and picks the text of the known columns out of each row below it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

from weatherwyze.sheets import delimited, limits, messages, times
from weatherwyze.sheets.columns import Columns, Field, find_columns
from weatherwyze.sheets.messages import SheetError
from weatherwyze.sheets.table import Line, Table, cell_text
from weatherwyze.sheets.workbook import Workbook, is_workbook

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

    def __getitem__(self, field: Field) -> str:
        return self.texts.get(field, "")


def read_records(data: bytes) -> list[Record]:
    if len(data) > limits.MAX_FILE_BYTES:
        raise SheetError(messages.FILE_TOO_LARGE)
    records = _from_workbook(Workbook(data)) if is_workbook(data) else _from_text(data)
    if records is None:
        raise SheetError(messages.NO_HEADER)
    return records


def _from_text(data: bytes) -> list[Record] | None:
    for table in delimited.readings(data):
        if (records := _from_table(table, ())) is not None:
            return records
    return None


def _from_workbook(workbook: Workbook) -> list[Record] | None:
    dynamics_headers = workbook.dynamics_headers()
    chosen, chosen_name = None, ""
    for sheet in workbook.visible_sheets():
        records = _from_table(sheet, dynamics_headers)
        if records and chosen:
            # Taking the first sheet would be friendlier, and would drop the others' bookings unseen.
            raise SheetError(messages.SEVERAL_SHEETS.fill(first=chosen_name, second=sheet.name))
        if records is not None and not chosen:
            chosen, chosen_name = records, sheet.name
    return chosen


def _from_table(table: Table, dynamics_headers: Sequence[tuple[str, str]]) -> list[Record] | None:
    lines = table.lines()
    for header in islice(lines, limits.HEADER_SEARCH_ROWS):
        if columns := find_columns(header.cells, dynamics_headers):
            break
    else:
        return None
    records: list[Record] = []
    for count, line in enumerate(lines, start=1):
        if count > limits.MAX_ROWS:
            raise SheetError(messages.TOO_MANY_ROWS)
        if line.cells != header.cells:  # pasted lists repeat their header
            overflow = next(filter(None, map(cell_text, line.cells[len(header.cells) :])), "")
            records.append(Record(line.number, columns, _texts(table, line, columns), overflow))
    return records


def _texts(table: Table, line: Line, columns: Columns) -> dict[Field, str]:
    cells = {field: line.cells[at] for field, (at, _) in columns.items() if at < len(line.cells)}
    texts = {field: cell_text(cell) for field, cell in cells.items()}
    for field, date_fields in _DATE_FIELDS.items():
        if type(cells.get(field)) is date:
            # A Dynamics booking always has a time, however its cell is shown.
            if Field.BOOKING_ID in columns or table.shows_midnight(line.number, columns[field].position):
                texts[field] += " 00:00"
        else:
            day = next(filter(None, map(texts.get, date_fields)), None)
            if day and times.is_clock_alone(texts.get(field, "")):
                texts[field] = f"{day} {texts[field]}"
    return texts
