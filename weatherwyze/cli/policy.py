"""`weatherwyze policy`: show, export and validate a policy."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

if TYPE_CHECKING:
    from weatherwyze.domain.policy import Policy

app = typer.Typer()

AlertsOption = Annotated[bool, typer.Option("--alerts", help="Show the alert table instead of the limits.")]


@app.callback(invoke_without_command=True)
def main(context: typer.Context, alerts: AlertsOption = False) -> None:
    """Show, export or validate the limits for each kind of work."""
    if context.invoked_subcommand is None:
        show(alerts=alerts)


@app.command()
def show(
    work: Annotated[str | None, typer.Argument(help="A kind of work or an alias. Default: all.")] = None,
    alerts: AlertsOption = False,
) -> None:
    """Show the limits in effect, each with its basis and source."""
    from rich.console import Console, Group

    from weatherwyze.policy import display

    path = _configured_path()
    policy = _load(path)
    chosen = policy.find(work) if work else None
    if work and not chosen:
        _fail(f"No kind of work is called {work!r}. The policy has: {', '.join(policy.works)}.")
    if alerts:
        parts = display.alerts_for(chosen, policy) if chosen else display.alert_table(policy)
    else:
        parts = display.limit_tables([chosen] if chosen else policy.works.values())
    typer.echo(f"{path or 'The shipped policy'}: {_summary(policy)}")
    Console().print(Group(*parts))


@app.command()
def export(
    file: Annotated[Path | None, typer.Argument(help="A new file. Default: standard output.")] = None,
) -> None:
    """Write the policy in effect as TOML to edit."""
    from weatherwyze.policy.export import export_policy

    content = export_policy(_load(_configured_path())).encode()
    if file is None:
        typer.echo(content, nl=False)
        return
    try:
        with file.open("xb") as output:
            output.write(content)
    except FileExistsError:
        _fail(f"{file} already exists and was left as it is. Choose another name.")
    except OSError as error:
        _fail(f"{file} cannot be written: {error.strerror}.")
    typer.echo(f"Wrote {file}. Edit it, validate it, then set WEATHERWYZE_POLICY to its path.")


@app.command()
def validate(file: Annotated[Path, typer.Argument(help="A policy file.")]) -> None:
    """Check a policy file. Exits with 2, listing every problem, if it would not load."""
    typer.echo(f"Valid: {_summary(_load(file))}")


def _summary(policy: "Policy") -> str:
    count = len(policy.works)
    unmapped = f"is judged as {policy.default_work}" if policy.default_work else "is Not checked"
    return (
        f"{count} {'kind' if count == 1 else 'kinds'} of work, {len(policy.alerts)} alert names, "
        f"digest {policy.digest}.\nA booking for any other work {unmapped}."
    )


def _configured_path() -> Path | None:
    from weatherwyze.app.settings import Settings

    return Settings().policy


def _load(path: Path | None) -> "Policy":
    from weatherwyze.policy.load import PolicyError, load_policy

    try:
        return load_policy(path)
    except PolicyError as error:
        _fail(str(error))


def _fail(message: str) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(2)
