"""weatherwyze demo"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weatherwyze.cli.serve import Port
from weatherwyze.cli.terminal import console

if TYPE_CHECKING:
    from weatherwyze.service import Service


def demo(
    port: Port = 8000,
    tour: Annotated[
        bool, typer.Option("--tour", help="Print a few verdicts and exit, with no server.")
    ] = False,
) -> None:
    """Open the board on invented bookings and weather, with no internet and no set-up."""
    import asyncio
    from tempfile import TemporaryDirectory

    from weatherwyze.demo.service import open_demo

    with TemporaryDirectory(prefix="weatherwyze-demo-") as folder:
        if tour:
            asyncio.run(_tour(open_demo(Path(folder))))
        else:
            _serve(Path(folder), port)


def _serve(folder: Path, port: int) -> None:
    import webbrowser
    from threading import Thread

    from weatherwyze.cli.server import listen, run_server
    from weatherwyze.demo.service import fill_board, open_demo

    listener, out, service = listen("127.0.0.1", port), console(), open_demo(folder)
    key, root = service.keys.add("Demo", "admin"), f"http://127.0.0.1:{listener.getsockname()[1]}"
    link = f"{root}/demo?key={key}"

    # Invented weather is kept in memory alone, so the service that fills the board must also serve it.
    async def fill_and_invite() -> None:
        with out.status("Checking the invented bookings"):
            await fill_board(service)
        out.print(f"Open the board (invented weather; Ctrl+C stops it):\n\n  {link}\n", soft_wrap=True)
        out.print(f"The API is described at /docs. Key: {key}", soft_wrap=True)
        if _has_a_desktop():
            Thread(target=webbrowser.open, args=(link,), daemon=True).start()  # it may wait for the browser

    run_server(service, listener, fill_and_invite)


def _has_a_desktop() -> bool:
    """With no display, `webbrowser` would start a text browser over the link."""
    display = sys.platform in ("darwin", "win32") or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return sys.stdout.isatty() and bool(display)


async def _tour(service: "Service") -> None:
    from contextlib import aclosing

    from weatherwyze.cli.verdict_view import show_verdict
    from weatherwyze.demo.scenario import DEMO_PLACES
    from weatherwyze.domain.spans import HOUR
    from weatherwyze.geo.sites import find_site
    from weatherwyze.text.phrases import LIGHTNING
    from weatherwyze.text.speaker import speaker_for

    async with aclosing(service):
        for place in DEMO_PLACES:
            now = service.clock()
            end = now.replace(minute=0, second=0, microsecond=0) + 8 * HOUR
            question = service.checker.question(
                find_site(place.latitude, place.longitude), now, end, place.work
            )
            console().rule(place.name, align="left")
            show_verdict(speaker_for((await service.checker.check(question)).verdict), brief=True)
    console().print(LIGHTNING.english, style="dim")
