"""weatherwyze demo"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weatherwyze.cli.serve import Port
from weatherwyze.cli.terminal import console

if TYPE_CHECKING:
    from weatherwyze.app.service import Service


def demo(
    port: Port = 8000,
    tour: Annotated[
        bool, typer.Option("--tour", help="Print a few verdicts and exit, with no server.")
    ] = False,
) -> None:
    """Run the real service on invented weather, with no internet and no set-up."""
    import asyncio
    from tempfile import TemporaryDirectory

    from weatherwyze.app.demo import open_demo
    from weatherwyze.cli.server import listen, run_server

    with TemporaryDirectory(prefix="weatherwyze-demo-") as folder:
        service = open_demo(Path(folder))
        if tour:
            asyncio.run(_tour(service))
            return
        listener, key = listen("127.0.0.1", port), service.keys.ensure_one()
        console().print(
            f"Demo API: http://127.0.0.1:{listener.getsockname()[1]}/docs  Key: {key}", soft_wrap=True
        )
        run_server(service, listener)


async def _tour(service: "Service") -> None:
    from contextlib import aclosing

    from weatherwyze.app.check import speaker_for
    from weatherwyze.cli.verdict_view import show_verdict
    from weatherwyze.demo.scenario import DEMO_PLACES
    from weatherwyze.domain.spans import HOUR
    from weatherwyze.geo.sites import find_site
    from weatherwyze.wording.phrases import LIGHTNING

    async with aclosing(service):
        for place in DEMO_PLACES:
            now = service.clock()
            end = now.replace(minute=0, second=0, microsecond=0) + 8 * HOUR
            question = service.checker.question(
                find_site(place.latitude, place.longitude), now, end, place.work
            )
            console().rule(place.name, align="left")
            show_verdict(speaker_for((await service.checker.check(question)).verdict), brief=True)
    console().print(LIGHTNING.en, style="dim")
