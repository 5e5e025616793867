"""The `weatherwyze` command."""

import io
import logging
import sys
from typing import Annotated

import typer

from weatherwyze import __version__
from weatherwyze.cli import dataverse, evidence, keys, notify, policy
from weatherwyze.cli.check import check
from weatherwyze.cli.check_file import check_file
from weatherwyze.cli.demo import demo
from weatherwyze.cli.doctor import doctor
from weatherwyze.cli.serve import serve
from weatherwyze.cli.slots import slots

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(check)
app.command()(check_file)
app.command()(slots)
app.command()(serve)
app.command()(doctor)
app.command()(demo)
app.add_typer(policy.app, name="policy")
app.add_typer(keys.app, name="keys")
app.add_typer(dataverse.app, name="dataverse")
app.add_typer(notify.app, name="notify")
app.add_typer(evidence.app, name="evidence")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(__version__)
        raise typer.Exit


@app.callback()
def _start(
    context: typer.Context,
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Does the weather allow the crew to go? For field work in the US and Canada."""
    from weatherwyze.cli.logs import configure_logs

    # A one-off command's verdict already says what failed.
    configure_logs(logging.INFO if context.invoked_subcommand == "serve" else logging.ERROR)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a legacy code page must not cost the verdict
    app()
