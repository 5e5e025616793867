"""weatherwyze evidence"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from weatherwyze.cli.terminal import fail, refusing, write_new

if TYPE_CHECKING:
    from weatherwyze.db.database import Database

app = typer.Typer(help="Export, replay and prune the evidence.", no_args_is_help=True)


@contextmanager
def _database() -> Iterator["Database"]:
    from weatherwyze.db.database import Database, DatabaseError
    from weatherwyze.evidence import EvidenceError
    from weatherwyze.settings import Settings

    with (
        refusing(DatabaseError, EvidenceError),
        closing(Database(Settings.load().database_url.get_secret_value())) as database,
    ):
        yield database


@app.command()
def export(
    booking: Annotated[UUID, typer.Argument(help="The booking's id. It may have been deleted.")],
    entry: Annotated[int | None, typer.Option(help="One history entry, in place of them all.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: evidence-ID.zip")] = None,
) -> None:
    """Write a booking's history, with all that it was made from, to one new file."""
    from weatherwyze.domain.spans import system_clock
    from weatherwyze.evidence import file_name
    from weatherwyze.evidence.entries import read_export

    with _database() as database, database.reading() as connection:
        content = read_export(connection, booking, entry, system_clock())
    path = output or Path(file_name(booking, entry))
    write_new(path, content)
    typer.echo(f"Wrote {path}")


@app.command()
def replay(file: Path) -> None:
    """Judge an evidence file again, offline and under its own policy. Exits 1 on any difference."""
    from weatherwyze import __version__
    from weatherwyze.evidence import EvidenceError
    from weatherwyze.evidence.replay import replay as judge_again

    with refusing(EvidenceError):
        replayed = judge_again(file)
    for entry, differences in replayed:
        record = entry.record
        checked_at = record.verdict.checked_at.isoformat(timespec="seconds")
        _say(f"Entry {entry.id}, {checked_at}, {'DIFFERENT' if differences else 'same'}: {record.summary}")
        for difference in differences:
            _say(f"  {difference}")
        if differences and record.product_version != __version__:
            _say(
                f"  It was judged by version {record.product_version}, and this is {__version__}. The rules"
                " have changed since: see the changelog. The stored verdict is the one that was given."
            )
    same = sum(not differences for _, differences in replayed)
    _say(f"{same} of {len(replayed)} replayed to the same verdict.")
    if same < len(replayed):
        raise typer.Exit(1)


def _say(line: str) -> None:
    """The file may come from anyone, and must not be able to redraw the terminal."""
    typer.echo("".join(each if each.isprintable() else " " for each in line))


@app.command()
def prune(
    before: Annotated[datetime, typer.Option(formats=["%Y-%m-%d"], help="The first day to keep, in UTC.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Delete old history for good, and the source data that only it used."""
    from weatherwyze.domain.spans import system_clock
    from weatherwyze.evidence.entries import prune as delete_before
    from weatherwyze.evidence.queries import count_before

    cutoff = before.replace(tzinfo=UTC)
    if cutoff > system_clock():
        raise fail("--before is in the future, which would delete all of the evidence")
    with _database() as database:
        with database.reading() as connection:
            count = count_before(connection, cutoff)
        if count and not yes:
            typer.confirm(f"Delete {count} history entries from before {cutoff:%Y-%m-%d}?", abort=True)
        entries, bodies = delete_before(database, cutoff)
    typer.echo(f"Deleted {entries} history entries and {bodies} source bodies.")
