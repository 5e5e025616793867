"""A checked spreadsheet on the terminal."""

import json
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import count

from rich.cells import set_cell_size
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.text import Text

from weatherwyze.cli.terminal import console, plain
from weatherwyze.cli.verdict_view import LOOK
from weatherwyze.domain.words import Language
from weatherwyze.sheets.checks import CheckedRow
from weatherwyze.sheets.layout import Layout
from weatherwyze.text import sheet_rows
from weatherwyze.text.quantities import Units

_ROW_WIDTH, _STATUS_WIDTH, _WIDEST_NAME, _NARROWEST_SUMMARY = 6, 11, 24, 30


@contextmanager
def progress(total: int) -> Iterator[Callable[[], None]]:
    """On stderr: a bar on a terminal, and elsewhere a line for each tenth."""
    errors = console(errors=True)
    if errors.is_terminal:
        columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
        with Progress(*columns, console=errors, transient=True) as bar:
            task = bar.add_task("", total=total)
            yield lambda: bar.advance(task)
        return
    counter = count(1)

    def advance() -> None:
        done = next(counter)
        if done * 10 // total > (done - 1) * 10 // total:
            errors.print(f"{done}/{total}")

    yield advance


def show_layout(layout: Layout, language: Language) -> None:
    for sentence in (*layout.about_columns(language), *(each.text(language) for each in layout.lacking)):
        console(errors=True).print(Text(plain(sentence)), soft_wrap=True)


def show_json(checked: Sequence[CheckedRow], language: Language, units: Units | None) -> None:
    """A line for each row, so that the whole is never in memory as text."""
    sys.stdout.write("[")
    for index, each in enumerate(checked):
        sys.stdout.write((",\n" if index else "\n") + json.dumps(each.report(language, units)))
    sys.stdout.write("\n]\n")


def show_table(checked: Sequence[CheckedRow], now: datetime, language: Language, units: Units | None) -> None:
    """Laid out by hand: rich's Table measures every cell before it prints one, which takes minutes."""
    out = console()
    if not checked:
        out.print(sheet_rows.NO_ROWS.say(language))
        return
    name_width = min(max(4, *(len(each.row.name) for each in checked)), _WIDEST_NAME)
    indent = _ROW_WIDTH + _STATUS_WIDTH + name_width + 6
    width = max(out.width - indent, _NARROWEST_SUMMARY)

    def line(number: str, status: str, name: str, summary: str, style: str = "") -> Text:
        shown = " ".join(plain(name).split())
        if len(shown) > name_width:
            shown = shown[: name_width - 1] + "…"
        return Text.assemble(
            f"{number:>{_ROW_WIDTH}}  ",
            (f"{status:<{_STATUS_WIDTH}}", style),
            f"  {set_cell_size(shown, name_width)}  ",
            ("\n" + " " * indent).join(textwrap.wrap(plain(summary), width, break_on_hyphens=False)),
        )

    headers = (sheet_rows.ROW, sheet_rows.STATUS, sheet_rows.NAME, sheet_rows.SUMMARY)
    out.print(line(*(header.say(language) for header in headers)), style="bold", soft_wrap=True)
    notes: dict[str, None] = {}
    for each in checked:
        reply = each.report(language, units)
        status = sheet_rows.status_word(reply, language)
        text = line(str(reply["row"]), status, reply["name"], reply["summary"], LOOK[each.status][1])
        out.print(text, soft_wrap=True)
        notes |= {reply["notice"]: None, reply["credit"]: None}
    statuses = (each.row.progress if each.row.is_closed else each.status for each in checked)
    out.print("\n" + sheet_rows.counts(statuses, language), style="bold")
    standing = [each.verdict for each in checked if each.verdict and not each.lapsed]
    if expiry := sheet_rows.expiry_note(standing, now, language):
        out.print(expiry)
    for note in filter(None, notes):
        out.print(note, style="dim")
