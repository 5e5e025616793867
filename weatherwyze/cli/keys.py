"""weatherwyze keys"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from weatherwyze.cli.terminal import console, refusing

if TYPE_CHECKING:
    from weatherwyze.people.keys import Keys

app = typer.Typer(help="Add, list and revoke keys.", no_args_is_help=True)


class RoleChoice(StrEnum):
    reader = "reader"
    dispatcher = "dispatcher"
    supervisor = "supervisor"
    admin = "admin"


@contextmanager
def _keys() -> Iterator["Keys"]:
    from weatherwyze.db.database import Database, DatabaseError
    from weatherwyze.domain.spans import system_clock
    from weatherwyze.people.keys import KeyProblem, Keys
    from weatherwyze.settings import Settings

    with (
        refusing(DatabaseError, KeyProblem),
        closing(Database(Settings.load().database_url.get_secret_value())) as database,
    ):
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
