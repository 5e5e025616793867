"""weatherwyze keys"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from weatherwyze.cli.terminal import console, refusing

if TYPE_CHECKING:
    from weatherwyze.db.database import Database
    from weatherwyze.people.keys import Keys

app = typer.Typer(help="Add, list and revoke keys.", no_args_is_help=True)


class RoleChoice(StrEnum):
    reader = "reader"
    dispatcher = "dispatcher"
    supervisor = "supervisor"
    admin = "admin"


@contextmanager
def _database() -> Iterator["Database"]:
    from weatherwyze.db.database import Database, DatabaseError
    from weatherwyze.settings import Settings

    with (
        refusing(DatabaseError),
        closing(Database(Settings.load().database_url.get_secret_value())) as database,
    ):
        yield database


@contextmanager
def _keys() -> Iterator["Keys"]:
    from weatherwyze.domain.spans import system_clock
    from weatherwyze.people.keys import KeyProblem, Keys

    with refusing(KeyProblem), _database() as database:
        yield Keys(database, None, system_clock)


@app.command()
def add(name: str, role: Annotated[RoleChoice, typer.Option()] = RoleChoice.reader) -> None:
    """Make a key and print it. It cannot be shown again."""
    with _keys() as keys:
        typer.echo(keys.add(name, role.value))


@app.command("list")
def list_keys() -> None:
    """List the keys' names and roles."""
    table = Table("Name", "Role", "Created", "Revoked", box=None)
    with _keys() as keys:
        for key in keys.listed():
            table.add_row(
                key.name,
                key.role,
                f"{key.created:%Y-%m-%d}",
                f"{key.revoked:%Y-%m-%d}" if key.revoked else "",
            )
    console().print(table)


@app.command()
def revoke(name: str) -> None:
    """Revoke a key, and end its sessions on the board."""
    with _keys() as keys:
        keys.revoke(name)
    typer.echo(f"Revoked {name}.")


@app.command("end-sessions")
def end_sessions() -> None:
    """Sign out everyone who signed in with a work account, so that a role taken away ends now."""
    from weatherwyze.people.session_store import end_provider_sessions

    with _database() as database, database.writing() as connection:
        ended = end_provider_sessions(connection)
    typer.echo(f"Sessions ended: {ended}.")
