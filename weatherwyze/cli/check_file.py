"""weatherwyze check-file"""

import os
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weatherwyze.cli import options
from weatherwyze.cli.terminal import EXIT_CODE, fail, refusing

if TYPE_CHECKING:
    from weatherwyze.checking.checker import Checker
    from weatherwyze.domain.words import Language
    from weatherwyze.settings import Settings
    from weatherwyze.sheets import SheetRow
    from weatherwyze.sheets.bookings import Sheet
    from weatherwyze.sheets.checks import CheckedRow


class DateOrderChoice(StrEnum):
    dmy = "dmy"
    mdy = "mdy"


def check_file(
    file: Annotated[Path, typer.Argument(help="An .xlsx or CSV file of bookings.", show_default=False)],
    time_zone: Annotated[
        str | None, typer.Option(help="The zone of times that have no offset, such as America/Toronto.")
    ] = None,
    date_order: Annotated[
        DateOrderChoice | None, typer.Option(help="How to read a date such as 03/04/2027.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Also write the results to this .xlsx file.")] = None,
    language: options.Language = None,
    units: options.Units = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print an array with one verdict per row.")] = False,
) -> None:
    """Check every row of a spreadsheet. Exits with the worst: 11 Stop, 12 Not checked, 10 Caution, 0 Go."""
    import asyncio

    from weatherwyze.bootstrap import open_checker
    from weatherwyze.cli import rows_view
    from weatherwyze.domain.verdict import WORST_FIRST
    from weatherwyze.settings import Settings
    from weatherwyze.sheets.checks import results_workbook

    with refusing():
        settings = Settings.load()
        checker = open_checker(settings)
    reader = options.reader(settings, language, units)
    if out:
        _refuse_bad_output(out, file)
    rows, layout = _read(file, time_zone, date_order, reader[0])
    rows_view.show_layout(layout, reader[0])
    checked = asyncio.run(_check(checker, settings, rows))

    try:
        if as_json:
            rows_view.show_json(checked, *reader)
        else:
            rows_view.show_table(checked, checker.clock(), *reader)
    finally:  # a closed pipe must not cost the workbook
        if out:
            _write(out, results_workbook(checked, *reader))
    statuses = {each.status for each in checked if not each.row.is_closed}
    # A file with no open bookings has earned no Go.
    raise typer.Exit(EXIT_CODE[next((status for status in WORST_FIRST if status in statuses), "unknown")])


def _refuse_bad_output(out: Path, file: Path) -> None:
    try:
        if out.exists() and file.exists() and out.samefile(file):
            raise fail(f"--out would overwrite {file}, the file being checked; choose another name")
        if out.suffix.lower() != ".xlsx" or out.is_dir():
            raise fail(f"--out must name a file that ends in .xlsx, which {out} does not")
        if not out.parent.is_dir():
            raise fail(f"--out names a folder that does not exist: {out.parent}")
        if out.exists():
            out.open("ab").close()  # Excel locks a workbook that it has open
        if not os.access(out.parent, os.W_OK):
            raise fail(f"--out names a folder that cannot be written to: {out.parent}")
    except OSError as error:
        raise fail(f"cannot write --out {out}: {error.strerror}") from None


def _read(file: Path, time_zone: str | None, order: DateOrderChoice | None, language: "Language") -> "Sheet":
    from weatherwyze.sheets import MAX_FILE_BYTES, NoTimeZone, SheetError, read_sheet, zone_named

    zone = zone_named(time_zone or "")
    if time_zone is not None and zone is None:
        raise fail(f"--time-zone {time_zone!r} is not a known time zone: use a name such as America/Toronto")
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
        return read_sheet(data, time_zone=zone, date_order=order.value if order else None)
    except OSError as error:
        raise fail(f"cannot read {file}: {error.strerror}") from None
    except NoTimeZone as error:
        raise fail(f"{error.text(language)} (--time-zone America/Toronto)") from None
    except SheetError as error:
        raise fail(error.text(language)) from None


async def _check(checker: "Checker", settings: "Settings", rows: Sequence["SheetRow"]) -> list["CheckedRow"]:
    from contextlib import aclosing

    from weatherwyze.cli.rows_view import progress
    from weatherwyze.sheets.checks import Turns, check_rows

    async with aclosing(checker.sources):
        with progress(len(rows)) as advance:
            return await check_rows(checker, Turns(settings), rows, advance)


def _write(out: Path, workbook: bytes) -> None:
    """Whole or not at all, so that a full disk does not destroy earlier results."""
    partial = out.with_name(f".weatherwyze-{os.getpid()}.partial")
    try:
        partial.write_bytes(workbook)
        partial.replace(out)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise fail(f"cannot write --out {out}: {error.strerror}") from None
