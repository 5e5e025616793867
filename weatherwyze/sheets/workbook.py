""".xlsx workbooks."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property
from urllib.parse import parse_qsl

import openpyxl
from openpyxl.styles.numbers import is_datetime
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from weatherwyze.sheets import messages
from weatherwyze.sheets.archive import measured_copy
from weatherwyze.sheets.messages import SheetError
from weatherwyze.sheets.table import Line, is_blank

_DYNAMICS_SHEET = "hiddenSheet"


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except SheetError:
        raise
    except BaseException as error:
        # Damage surfaces as a dozen unrelated types from zipfile, zlib, expat and both readers.
        # A Rust panic is among them, and can be neither imported nor caught as an Exception.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise SheetError(messages.DAMAGED_WORKBOOK) from error
        raise


@dataclass
class Worksheet:
    name: str
    sheet: CalamineSheet
    workbook_data: bytes

    def lines(self) -> Iterator[Line]:
        if self.sheet.start is None:
            return
        # calamine yields the empty rows above the first value, but not the columns to its left.
        margin = [""] * self.sheet.start[1]
        with _reporting_damage():
            rows: Iterator[Sequence[object]] = self.sheet.iter_rows(preserve_errors=True)
            for number, row in enumerate(rows, start=1):
                if not is_blank(row):
                    cells = [cell.value if isinstance(cell, CellError) else cell for cell in row]
                    yield Line(number, [*margin, *cells])

    def shows_midnight(self, number: int, column: int) -> bool:
        return (number, column) in self._midnights

    @cached_property
    def _midnights(self) -> set[tuple[int, int]]:
        """Only a cell's format tells midnight from a bare date, and only the slower reader gives formats."""
        # That reader is also stricter. If it balks, only the rows at midnight are asked for a time.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            source = io.BytesIO(self.workbook_data)
            with closing(openpyxl.load_workbook(source, read_only=True, data_only=True)) as workbook:
                last_row, last_column = self.sheet.end or (0, 0)
                rows = workbook[self.name].iter_rows(max_row=last_row + 1, max_col=last_column + 1)
                return {
                    (number, column)
                    for number, row in enumerate(rows, start=1)
                    for column, cell in enumerate(row)
                    if isinstance(cell.value, datetime)
                    and cell.value.time() == time.min
                    and is_datetime(cell.number_format.lower()) == "datetime"
                }
        return set()


class Workbook:
    def __init__(self, data: bytes) -> None:
        with _reporting_damage():
            self._data = measured_copy(data)
            self._workbook = CalamineWorkbook.from_filelike(io.BytesIO(self._data))

    def visible_sheets(self) -> Iterator[Worksheet]:
        for sheet in self._workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                yield self._sheet(sheet.name)

    def dynamics_headers(self) -> list[tuple[str, str]]:
        """Logical column names with their headers, from an export's `table:checksum:name=Header&…`."""
        if _DYNAMICS_SHEET not in self._workbook.sheet_names:
            return []
        first = next(self._sheet(_DYNAMICS_SHEET).lines(), None)
        return parse_qsl(str(first.cells[0]).split(":", 2)[-1]) if first else []

    def _sheet(self, name: str) -> Worksheet:
        with _reporting_damage():
            return Worksheet(
                name, self._workbook.get_sheet_by_name(name, load_merged_cells=False), self._data
            )
