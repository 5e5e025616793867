"""weatherwyze dataverse"""

import asyncio
from contextlib import aclosing
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weatherwyze.cli.doctor import show_finding
from weatherwyze.cli.terminal import console, fail, refusing

if TYPE_CHECKING:
    from weatherwyze.dataverse.setup.steps import Callback
    from weatherwyze.settings import Settings

app = typer.Typer(help="Connect a Dynamics 365 tenant.", no_args_is_help=True)

_DONE = {"create": "created", "update": "updated", "keep": "kept"}


@app.command()
def setup(
    plan: Annotated[
        bool, typer.Option("--plan", help="Show what would be done, and change nothing.")
    ] = False,
    plugin: Annotated[
        Path | None, typer.Option(help="The built WeatherWyze.Plugin.dll, to register too.")
    ] = None,
) -> None:
    """Install the WeatherWyze solution in the tenant, and say what is left to do. It can be run again."""
    with refusing():
        asyncio.run(_setup(plan, plugin))


@app.command()
def test() -> None:
    """Try each step of the connection, and say what to change. It writes nothing. Exits 1 on a failure."""
    with refusing():
        if not asyncio.run(_test()):
            raise typer.Exit(1)


async def _setup(plan: bool, plugin: Path | None) -> None:
    from weatherwyze.dataverse.client import Dataverse
    from weatherwyze.dataverse.errors import DataverseError
    from weatherwyze.dataverse.settings import required_tenant
    from weatherwyze.dataverse.setup.assembly import read_assembly
    from weatherwyze.dataverse.setup.installer import Installer
    from weatherwyze.dataverse.setup.solution import install
    from weatherwyze.domain.spans import system_clock
    from weatherwyze.settings import Settings

    tenant, settings, out = required_tenant(), Settings.load(), console()
    callback = _callback(settings, required=plugin is not None)

    def report(action: str, label: str) -> None:
        out.print(f"{action if plan else _DONE[action]:8}{label}", soft_wrap=True)

    async with aclosing(Dataverse(tenant.credentials, system_clock)) as dataverse:
        try:
            assembly = read_assembly(plugin) if plugin else None
            left = await install(Installer(dataverse, plan, report), callback, assembly, settings.language)
        except DataverseError as error:
            advice = "\nThe application user needs the System Administrator role while this runs."
            raise fail(f"{error}{advice if error.status == HTTPStatus.FORBIDDEN else ''}") from None
    if plan:
        out.print("That is the plan. Nothing was changed.")
        return
    out.print("\nLeft to do by hand:")
    for number, task in enumerate(left, 1):
        out.print(f"{number}. {task}", soft_wrap=True)


def _callback(settings: "Settings", *, required: bool) -> "Callback | None":
    from weatherwyze.dataverse.settings import TenantSettings
    from weatherwyze.dataverse.setup.steps import Callback

    key, url = TenantSettings.load().dataverse_key, settings.public_url
    if not (key or required):
        return None
    if not key:
        raise fail("the plug-in needs WEATHERWYZE_DATAVERSE_KEY. Make one with `weatherwyze keys add`.")
    if not url or (url.scheme, url.port) != ("https", 443):
        raise fail("Dataverse calls WEATHERWYZE_PUBLIC_URL, which must be an https address on port 443.")
    return Callback(settings.link(""), key)


async def _test() -> bool:
    from weatherwyze.dataverse.settings import required_tenant
    from weatherwyze.doctor.tenant import tenant_findings
    from weatherwyze.policy.revisions import configured_policy
    from weatherwyze.settings import Settings

    tenant, policy, out = required_tenant(), configured_policy(Settings.load())[0], console()
    async for finding in tenant_findings(tenant, policy):
        show_finding(finding, margin=8)
        outcome = finding.outcome
    if outcome != "failed" and not tenant.write_back:
        out.print("Write-back is off, so no tile will change.")
    elif outcome != "failed" and not tenant.heartbeat:
        out.print("The heartbeat is off, so every Go is written as an outlook.")
    return outcome != "failed"
