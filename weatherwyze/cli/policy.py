"""`weatherwyze policy`: show, export and validate a policy."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weatherwyze.cli.terminal import console, fail, refusing, write_new

if TYPE_CHECKING:
    from weatherwyze.domain.policy import Policy

app = typer.Typer()

AlertsOption = Annotated[bool, typer.Option("--alerts", help="Show the alert table instead of the limits.")]


@app.callback(invoke_without_command=True)
def main(context: typer.Context, alerts: AlertsOption = False) -> None:
    """Show, export or validate the limits for each kind of work."""
    if context.invoked_subcommand is None:
        show(alerts=alerts)
    elif alerts:
        raise fail("Put --alerts last, as in: weatherwyze policy show crane --alerts")


@app.command()
def show(
    work: Annotated[str | None, typer.Argument(help="A kind of work or an alias. Default: all.")] = None,
    alerts: AlertsOption = False,
) -> None:
    """Show the limits in effect, each with its basis and source."""
    from rich.console import Group

    from weatherwyze.policy import display

    policy, origin = _policy_in_effect()
    chosen = policy.find(work) if work else None
    if work and not chosen:
        raise fail(f"No kind of work is called {work!r}. The policy has: {', '.join(policy.works)}.")
    if alerts:
        parts = display.alerts_for(chosen, policy) if chosen else display.alert_table(policy)
    elif chosen:
        parts = display.limit_tables([policy.work_for(chosen.name)])
    else:
        parts = display.limit_tables(policy.works.values(), policy)
    typer.echo(f"{origin}: {_summary(policy)}")
    console().print(Group(*parts))
    if policy.drive and not (chosen or alerts):
        typer.echo(
            f"\nThe limits of {policy.drive.name} also apply to all other work. Name a kind to see both."
        )


@app.command()
def export(
    file: Annotated[Path | None, typer.Argument(help="A new file. Default: standard output.")] = None,
    shipped: Annotated[bool, typer.Option("--shipped", help="Write the shipped policy instead.")] = False,
) -> None:
    """Write the policy in effect as TOML to edit."""
    from weatherwyze.policy.export import export_policy
    from weatherwyze.policy.load import load_policy

    policy = load_policy(None) if shipped else _policy_in_effect()[0]
    content = export_policy(policy).encode()
    if file is None:
        typer.echo(content, nl=False)
        return
    write_new(file, content)
    typer.echo(f"Wrote {file}. Edit it, then import it on the Policy page or set WEATHERWYZE_POLICY to it.")


@app.command()
def validate(file: Annotated[Path, typer.Argument(help="A policy file.")]) -> None:
    """Check a policy file. Exits with 2, listing every problem, if it would not load."""
    from weatherwyze.policy.load import load_policy
    from weatherwyze.policy.protections import lacking

    with refusing():
        policy = load_policy(file)
    typer.echo(f"Valid: {_summary(policy)}")
    if missing := lacking(policy):
        typer.echo("It lacks these protections of the shipped policy:")
        typer.echo("\n".join(f"- {protection}" for protection in missing))
        typer.echo("To copy them, run `weatherwyze policy export --shipped`.")


def _summary(policy: "Policy") -> str:
    count = len(policy.works)
    unmapped = f"is judged as {policy.default_work}" if policy.default_work else "is Not checked"
    return (
        f"{count} {'kind' if count == 1 else 'kinds'} of work, {len(policy.alerts)} alert names, "
        f"digest {policy.digest}.\nA booking for any other work {unmapped}."
    )


def _policy_in_effect() -> tuple["Policy", str]:
    """With where it comes from."""
    from weatherwyze.policy.revisions import configured_policy
    from weatherwyze.settings import Settings

    with refusing():
        settings = Settings.load()
        policy, revision = configured_policy(settings)
    if revision:
        signed = f"signed by {revision.signed_by} on {revision.signed_at:%Y-%m-%d %H:%M} UTC"
        return policy, f"Revision {revision.number}, {signed}"
    return policy, str(settings.policy or "The shipped policy")
