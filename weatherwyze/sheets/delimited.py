"""CSV files."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from weatherwyze.sheets import limits, messages
from weatherwyze.sheets.messages import SheetError
from weatherwyze.sheets.table import Line, is_blank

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
        try:
            return next(reader), reader.line_num
        except csv.Error:
            # A stray quote spoils its own line, and must not swallow the bookings below it.
            return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True)), 1


def readings(data: bytes) -> list[DelimitedText]:
    """The file as split by each separator that it might use."""
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")
    try:
        lines = list(islice(text, limits.MAX_LINES + 1))
    except UnicodeDecodeError:
        raise SheetError(messages.NOT_A_SPREADSHEET) from None
    if len(lines) > limits.MAX_LINES:
        raise SheetError(messages.TOO_MANY_ROWS)
    if max(map(len, lines), default=0) > limits.MAX_LINE_LENGTH:
        raise SheetError(messages.LINE_TOO_LONG)
    if lines and (declared := _SEPARATOR_LINE.fullmatch(lines[0])):
        # Excel hides this line, so it has no row number.
        return [DelimitedText(lines[1:], declared[1])]
    return [DelimitedText(lines, separator) for separator in _SEPARATORS]
