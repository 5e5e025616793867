"""Reads a list of crews from an .xlsx or CSV file, and saves it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection

from weatherwyze.domain.words import folded
from weatherwyze.people.crew_details import BadDetail, read_detail
from weatherwyze.people.crews import Crew, crews_named, put_crews
from weatherwyze.sheets import delimited, limits, messages
from weatherwyze.sheets.crew_columns import find_crew_columns
from weatherwyze.sheets.messages import Message, SheetError
from weatherwyze.sheets.table import Line, Table, cell_text
from weatherwyze.sheets.workbook import Workbook, is_workbook
from weatherwyze.text.catalogue import Translatable

MOST_CREW_ROWS = 10_000
LARGEST_CREW_FILE = 5 * limits.MEGABYTE

_NO_HEADER = Message(
    Translatable(
        "No header with “Crew” and one more known column is in the first {limit} rows. "
        "Name the columns Crew, Phone, Email, Language, Territory, Supervisor and Supervisor Phone."
    ),
    limit=limits.HEADER_SEARCH_ROWS,
)
_SEVERAL_SHEETS = Message(
    Translatable("The sheets “{first}” and “{second}” both hold crews. Put them on one sheet, or hide one.")
)
_ROUNDED = Message(
    Translatable(
        "Excel has shortened a phone number to “{value}”. Format the column as text, and type it again."
    )
)
_ONLY_A_NAME = Message(Translatable("“{value}” has no details beside it."))
_CONFLICT = Message(Translatable("Row {row} gives “{value}” other details. Keep one of the two."))
_STRAY_QUOTE = Message(Translatable("A stray quotation mark has joined this row to those below it."))

# What Excel makes of a phone number: 3135550101.00, 3,135,550,101, '+13135550101 and ="+13135550101".
_DECIMALS = re.compile(r"(?<=\d{3})[.,]00?$")
_THOUSANDS = re.compile(r"\d{1,2}(,\d{3}){3}")
_KEPT_AS_TEXT = re.compile(r"""^'|^="(.*)"$""")
_SCIENTIFIC = re.compile(r"\d[.,]?\d*E\+?\d+", re.IGNORECASE)


@dataclass
class CrewRow:
    number: int  # as Excel shows it
    details: dict[str, Any] = field(default_factory=dict)  # of `Crew`'s fields, those that it fills
    problems: list[Message] = field(default_factory=list)


class CrewSheet(NamedTuple):
    rows: list[CrewRow]
    unread_columns: list[str]

    @property
    def problems(self) -> list[Message]:
        return [messages.about_row(row.number, row.problems) for row in self.rows if row.problems]


class SavedCrews(NamedTuple):
    added: int
    updated: int
    unchanged: int


def read_crews(data: bytes) -> CrewSheet:
    """Raises SheetError only if the whole file is unusable."""
    if len(data) > LARGEST_CREW_FILE:
        raise SheetError(replace(messages.FILE_TOO_LARGE, limit=LARGEST_CREW_FILE // limits.MEGABYTE))
    if is_workbook(data):
        sheet = _from_workbook(Workbook(data))
    else:
        sheet = next(filter(None, map(_from_table, delimited.readings(data))), None)
    if sheet is None:
        raise SheetError(_NO_HEADER)
    _refuse_conflicts(sheet.rows)
    return sheet


def save_crews(connection: Connection, rows: Sequence[CrewRow]) -> SavedCrews:
    """Lays the good rows over what is stored."""
    # A blank cell could mean "clear it", but then a half-filled list would cut crews off unseen.
    good = [row.details for row in rows if not row.problems]
    stored = crews_named(connection, (details["name"] for details in good))
    before = {folded(name): crew for name, crew in stored.items()}
    after = dict(before)
    for details in good:
        crew = after.get(key := folded(details["name"]), Crew(details["name"]))
        after[key] = crew._replace(**details)._replace(name=crew.name)  # the stored spelling stays
    changed = [crew for key, crew in after.items() if crew != before.get(key)]
    put_crews(connection, changed)
    added = len(after) - len(before)
    return SavedCrews(added, len(changed) - added, len(after) - len(changed))


def _from_workbook(workbook: Workbook) -> CrewSheet | None:
    chosen, chosen_name = None, ""
    for worksheet in workbook.visible_sheets():
        sheet = _from_table(worksheet)
        if chosen and chosen.rows:
            if sheet and sheet.rows:
                raise SheetError(_SEVERAL_SHEETS.fill(first=chosen_name, second=worksheet.name))
        elif sheet:
            chosen, chosen_name = sheet, worksheet.name
    return chosen


def _from_table(table: Table) -> CrewSheet | None:
    lines, above = table.lines(), []
    for header in islice(lines, limits.HEADER_SEARCH_ROWS):
        if columns := find_crew_columns(header.cells):
            break
        above.append(header)
    else:
        return None
    # Sorting a list along with its header leaves crews where a title would be.
    titles_or_crews = (_row(table, line, header, columns) for line in above)
    rows = [row for row in titles_or_crews if row.details.keys() & {"phone", "email"}]
    unread = list(_unread(header, columns))
    for count, line in enumerate(lines, start=1):
        if count > MOST_CREW_ROWS:
            raise SheetError(replace(messages.TOO_MANY_ROWS, limit=MOST_CREW_ROWS))
        row = _row(table, line, header, columns)
        # Pasted lists repeat their header, or bring their own.
        if (row.problems or line.cells == header.cells) and (own := find_crew_columns(line.cells)):
            header, columns = line, own
            unread += _unread(header, columns)
        else:
            rows.append(row)
    return CrewSheet(rows, list(dict.fromkeys(unread)))


def _unread(header: Line, columns: dict[str, int]) -> Iterator[str]:
    texts = (cell_text(cell) for at, cell in enumerate(header.cells) if at not in columns.values())
    return (text[:60] for text in texts if text)


def _row(table: Table, line: Line, header: Line, columns: dict[str, int]) -> CrewRow:
    row = CrewRow(line.number)
    if overflow := next(filter(None, map(cell_text, line.cells[len(header.cells) :])), ""):
        row.problems.append(messages.SHIFTED_CELLS.fill(value=overflow))
    if isinstance(table, delimited.DelimitedText) and any(
        "\n" in text and text.count(table.separator) >= len(header.cells) - 1 for text in map(str, line.cells)
    ):
        row.problems.append(_STRAY_QUOTE)
    for name, position in columns.items():
        text = cell_text(line.cells[position]) if position < len(line.cells) else ""
        if name.endswith("phone") and _SCIENTIFIC.fullmatch(text):
            row.problems.append(_ROUNDED.fill(value=text))
            continue
        try:
            if value := read_detail(name, _as_typed(text) if name.endswith("phone") else text):
                row.details[name] = value
        except BadDetail as bad:
            row.problems.append(Message(bad.reason, bad.blanks))
    if len(row.details) == 1 and not row.problems:  # a heading, a total or a footnote
        row.problems.append(_ONLY_A_NAME.fill(value=row.details["name"]))
    return row


def _as_typed(phone: str) -> str:
    phone = _DECIMALS.sub("", _KEPT_AS_TEXT.sub(r"\1", phone))
    return phone.replace(",", "") if _THOUSANDS.fullmatch(phone) else phone


def _refuse_conflicts(rows: Sequence[CrewRow]) -> None:
    """Rows of one crew may repeat or complete each other. If they disagree, none is saved."""
    by_crew = defaultdict(list)
    for row in rows:
        if not row.problems:
            by_crew[folded(row.details["name"])].append(row)
    for same in by_crew.values():
        if pair := _first_disagreement(same):
            for row in same:
                other = pair[1] if row is pair[0] else pair[0]
                row.problems.append(_CONFLICT.fill(row=other.number, value=row.details["name"]))


def _first_disagreement(rows: Sequence[CrewRow]) -> tuple[CrewRow, CrewRow] | None:
    first_to_give: dict[str, CrewRow] = {}
    for row in rows:
        for name, value in row.details.items():
            first = first_to_give.setdefault(name, row)
            if folded(first.details[name]) != folded(value):
                return first, row
    return None
