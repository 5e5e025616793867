"""A grid of cells, whichever kind of file it came from."""

from collections.abc import Iterator, Sequence
from datetime import MAXYEAR, datetime, timedelta
from typing import NamedTuple, Protocol

# What people type in a cell that has no value.
NOTHING = frozenset({"", "-", "n/a", "#n/a", "na", "null", "none", "s/o", "s.o."})


class Line(NamedTuple):
    number: int  # as Excel shows it
    cells: Sequence[object]


class Table(Protocol):
    def lines(self) -> Iterator[Line]:
        """The rows that are not blank, from the top."""

    def shows_midnight(self, number: int, column: int) -> bool:
        """Whether a cell that was read as a bare date is displayed with its time, 00:00."""


def is_blank(cells: Sequence[object]) -> bool:
    return not any(cell_text(cell) for cell in cells if cell != "")


def cell_text(cell: object) -> str:
    if isinstance(cell, str):  # PostgreSQL cannot store a NUL
        return cell.replace("\0", "").strip().strip("\ufeff\u200b")
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.microsecond and cell.year < MAXYEAR:
        # Excel holds times as fractions of a day, so 08:00 can come back as 07:59:59.999.
        return str((cell + timedelta(milliseconds=500)).replace(microsecond=0))
    return str(cell)
