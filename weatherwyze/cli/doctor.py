"""weatherwyze doctor"""

import os
import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from weatherwyze.cli.terminal import console, plain, refusing

if TYPE_CHECKING:
    from weatherwyze.doctor.examination import Finding

_STYLES = {"ok": "green", "warning": "yellow", "failed": "red", "not set up": "dim"}


def doctor(
    send: Annotated[
        bool, typer.Option("--send", help="Send a test message to each of dispatch's channels.")
    ] = False,
    to: Annotated[
        list[str] | None,
        typer.Option(help="Send a test message to this phone or e-mail address. It can be repeated."),
    ] = None,
) -> None:
    """Try the whole set-up, and say what to change. It changes nothing. Exits 1 on a failure."""
    from weatherwyze.doctor.examination import findings_of
    from weatherwyze.doctor.messages import Recipient
    from weatherwyze.doctor.plan import examinations

    with refusing(ValueError):
        recipients = [Recipient.read(typed) for typed in to or ()]
    planned, counts = examinations(send=send, to=recipients), Counter[str]()
    for finding in findings_of(planned):
        show_finding(finding, margin=12)
        counts[finding.outcome] += 1
    typer.echo("\n" + ", ".join(f"{outcome}: {counts[outcome]}" for outcome in _STYLES))
    code = 1 if counts["failed"] else 0
    if any(examination.is_alive() for examination in planned):
        sys.stdout.flush()
        os._exit(code)  # an ordinary exit waits for the libraries' threads, which cannot be cancelled
    raise typer.Exit(code)


def show_finding(finding: "Finding", margin: int) -> None:
    out, indent, (subject, outcome, detail, advice) = console(), " " * margin, finding
    said = plain(f"{subject}: {detail}").replace("\n", f"\n{indent}")
    out.print(outcome.ljust(margin) + said, style=_STYLES[outcome], soft_wrap=True)
    if advice:
        out.print(indent + advice, soft_wrap=True)
