"""CSV files."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from math import inf

import charset_normalizer

from weatherwyze.sheets import limits, messages, times
from weatherwyze.sheets.messages import SheetError
from weatherwyze.sheets.table import Line, is_blank

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # Excel's CSV UTF-8, Unicode Text and plain CSV
_OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"
_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n ])"?[,;\s]*', re.IGNORECASE)


@dataclass(frozen=True)
class DelimitedText:
    text_lines: list[str]
    separator: str

    def lines(self) -> Iterator[Line]:
        position = number = 0
        while position < len(self.text_lines):
            cells, lines_used = self._record_at(position)
            position += lines_used
            number += 1
            if not is_blank(cells):
                yield Line(number, cells)

    def shows_midnight(self, number: int, column: int) -> bool:
        return False

    def _record_at(self, position: int) -> tuple[list[str], int]:
        line = self.text_lines[position]
        if '"' not in line:
            return line.split(self.separator), 1
        ahead = self.text_lines[position : position + limits.MAX_LINES_PER_ROW]
        reader = csv.reader(ahead, delimiter=self.separator, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            cells = next(reader)
            # Two stray quotes, such as ditto marks, make one valid cell of all the bookings between them.
            if reader.line_num == 1 or sum(map(self._holds_two_times, ahead[: reader.line_num])) < 2:
                return cells, reader.line_num
        # A stray quote spoils its own line, and must not swallow the bookings below it.
        return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True)), 1

    def _holds_two_times(self, line: str) -> bool:
        cells = (cell.strip('" \n') for cell in line.split(self.separator))
        return sum(map(times.has_clock, cells)) >= 2


def readings(data: bytes) -> list[DelimitedText]:
    """The file as split by each separator that it might use."""
    if data.startswith(b"%PDF-"):
        raise SheetError(messages.PDF)
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False
    )
    # Not `best()`, which takes some valid UTF-8 for Windows-1252.
    text = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if text is None or data.startswith(_OLD_OR_LOCKED_WORKBOOK):
        raise SheetError(messages.NOT_A_SPREADSHEET)
    lines = list(islice(io.StringIO(str(text), newline=None), limits.MAX_LINES + 1))
    if len(lines) > limits.MAX_LINES:
        raise SheetError(messages.TOO_MANY_ROWS)
    if max(map(len, lines), default=0) > limits.MAX_LINE_LENGTH:
        raise SheetError(messages.LINE_TOO_LONG)
    if lines and (declared := _SEPARATOR_LINE.fullmatch(lines[0])):
        # Excel hides this line, so it has no row number.
        return [DelimitedText(lines[1:], declared[1])]
    return [DelimitedText(lines, separator) for separator in _SEPARATORS]
