"""Writes the results workbook."""

import io
import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter

if TYPE_CHECKING:
    from openpyxl.worksheet._write_only import WriteOnlyWorksheet

Value = str | int | float | None

_STATUS_FILLS = {
    status: PatternFill("solid", start_color=colour)
    for status, colour in {"go": "C6EFCE", "caution": "FFEB9C", "stop": "FFC7CE", "unknown": "D9D9D9"}.items()
}
_BOLD = Font(name="Calibri", size=11, bold=True)
_ROWS_MEASURED = 200
_NARROWEST, _WIDEST = 10, 90
_ILLEGAL_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LOOKS_ESCAPED = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads _x0041_ as "A"


def write_results(
    headers: Sequence[str],
    rows: Iterable[Sequence[Value]],
    statuses: Iterable[str],
    *,
    status_column: int = 0,
) -> bytes:
    """An .xlsx in which each row's status (go, caution, stop or unknown) colours its `status_column`."""
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("WeatherWyze")
    remaining = iter(rows)
    first_rows = list(islice(remaining, _ROWS_MEASURED))
    for position, values in enumerate(zip(headers, *first_rows, strict=True), start=1):
        longest = max(len(str(value or "")) for value in values)
        sheet.column_dimensions[get_column_letter(position)].width = min(
            max(longest + 4, _NARROWEST), _WIDEST
        )
    sheet.freeze_panes = "A2"

    header_cells = [literal_cell(sheet, header) for header in headers]
    for cell in header_cells:
        cell.font = _BOLD
    sheet.append(header_cells)
    last_row = 1
    for row, status in zip(chain(first_rows, remaining), statuses, strict=True):
        cells = [literal_cell(sheet, value) for value in row]
        cells[status_column].fill = _STATUS_FILLS[status]
        sheet.append(cells)
        last_row += 1
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(headers))}{last_row}"

    saved = io.BytesIO()
    workbook.save(saved)
    return saved.getvalue()


def literal_cell(sheet: "WriteOnlyWorksheet", value: Value) -> Cell:
    if not isinstance(value, str):
        return WriteOnlyCell(sheet, value if value is not None and math.isfinite(value) else None)
    cell = WriteOnlyCell(sheet, _LOOKS_ESCAPED.sub("_x005F_", _ILLEGAL_IN_XML.sub(" ", value)))
    cell.data_type = "s"  # openpyxl takes "=…" for a formula and "#N/A" for an error
    if value.lstrip().startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True  # stays text even when someone edits the cell
    return cell
