"""What a newer forecast keeps of an older one, since ice and snow outlast the forecast of them."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from math import inf

from weatherwyze.domain.forecast import MEMORY, Series
from weatherwyze.domain.spans import Span, merged

Row = tuple[Span, float, float]


def joined(rows: Iterable[Row]) -> list[Row]:
    """Equal neighbours as one reading. Not for amounts, which would lose their sum."""
    runs: list[Row] = []
    for row in sorted(rows):
        if runs and runs[-1][1:] == row[1:] and runs[-1][0].end == row[0].start:
            runs[-1] = (Span(runs[-1][0].start, row[0].end), row[1], row[2])
        else:
            runs.append(row)
    return runs


def with_past(newer: Series, older: Series, now: datetime) -> Series:
    """`newer`, and the older readings of the past hours that it does not cover."""
    return Series.of([*_uncovered_past(newer, older.rows(), now), *newer.rows()])


def with_dropped_blocks(newer: Series, older: Series, now: datetime) -> Series:
    """The same for amounts. A dropped block that is still to come can breach a limit and cannot clear it."""
    dry = _uncovered_past(newer, (row for row in older.rows() if row[1] == 0), now)
    return Series.of([*dry, *_dropped_wet_blocks(newer, older, now), *newer.rows()])


def _uncovered_past(newer: Series, older: Iterable[Row], now: datetime) -> list[Row]:
    uncovered = Span(now - MEMORY, now).without(merged(newer.spans))
    return joined(
        (part, low, high) for span, low, high in older for hours in uncovered if (part := span.within(hours))
    )


def _dropped_wet_blocks(newer: Series, older: Series, now: datetime) -> Iterator[Row]:
    covered = merged(newer.spans)
    for span, amount, _ in older.rows():
        if amount > 0 and span.end > now - MEMORY and (dropped := span.without(covered)):
            # A grid's first block is often the end of an older one. Only the difference is kept.
            rest = round(amount - sum(block.low for block in newer.touching(span)), 6)
            if rest > 0:
                yield dropped[0], rest, rest if dropped[0].end <= now else inf
