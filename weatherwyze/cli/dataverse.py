"""weatherwyze dataverse"""

import asyncio
from contextlib import aclosing
from http import HTTPStatus

import typer

from weatherwyze.cli.terminal import console, fail, refusing

app = typer.Typer(help="Connect a Dynamics 365 tenant.", no_args_is_help=True)

_STYLES = {"ok": "green", "warning": "yellow", "failed": "red"}


@app.command()
def setup() -> None:
    """Create the booking columns that write-back fills. Running it again changes nothing."""
    with refusing():
        asyncio.run(_setup())


@app.command()
def test() -> None:
    """Try each step of the connection, and say what to change. It writes nothing. Exits 1 on a failure."""
    with refusing():
        if not asyncio.run(_test()):
            raise typer.Exit(1)


async def _setup() -> None:
    from weatherwyze.dataverse.client import Dataverse
    from weatherwyze.dataverse.columns import create_columns
    from weatherwyze.dataverse.errors import DataverseError
    from weatherwyze.dataverse.settings import required_tenant
    from weatherwyze.domain.spans import system_clock

    async with aclosing(Dataverse(required_tenant().credentials, system_clock)) as dataverse:
        try:
            async for name, made in create_columns(dataverse):
                console().print(f"{name}: {'created' if made else 'already there'}")
        except DataverseError as error:
            advice = "\nThe application user needs the System Customizer role while this runs."
            raise fail(f"{error}{advice if error.status == HTTPStatus.FORBIDDEN else ''}") from None
    console().print("Published. Set WEATHERWYZE_DATAVERSE_WRITE_BACK=true to fill them.", soft_wrap=True)


async def _test() -> bool:
    from weatherwyze.dataverse.client import Dataverse
    from weatherwyze.dataverse.diagnosis import Diagnosis
    from weatherwyze.dataverse.settings import required_tenant
    from weatherwyze.domain.spans import system_clock
    from weatherwyze.policy.revisions import configured_policy
    from weatherwyze.settings import Settings

    tenant, policy, out = required_tenant(), configured_policy(Settings.load())[0], console()
    async with aclosing(Dataverse(tenant.credentials, system_clock)) as dataverse:
        diagnosis = Diagnosis(dataverse, policy, system_clock(), tenant.write_back)
        async for step, outcome, detail, advice in diagnosis.findings():
            out.print(f"{outcome:8}{step}: {detail}", style=_STYLES[outcome], soft_wrap=True)
            if advice:
                out.print(f"{'':8}{advice}", soft_wrap=True)
    if outcome != "failed" and not tenant.write_back:
        out.print("Write-back is off, so no tile will change.")
    return outcome != "failed"
