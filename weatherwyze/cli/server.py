"""Runs the API, the board and the background work in one process."""

import asyncio
import gc
import signal
import socket
from collections.abc import Awaitable, Callable
from contextlib import aclosing

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from weatherwyze.api.app import create_api, is_api_path
from weatherwyze.cli.terminal import fail
from weatherwyze.geo.sites import find_site
from weatherwyze.service import Service
from weatherwyze.watching.background import background_work
from weatherwyze.web.app import create_web

_GRACE_SECONDS = 12  # longer than a check


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise fail(f"cannot listen on {host}:{port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def whole_site(service: Service) -> ASGIApp:
    """The API takes keys and the pages take sessions, so each has a guard of its own."""
    api, web = create_api(service), create_web(service)

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        await (api if is_api_path(scope["path"]) else web)(scope, receive, send)

    return route


def run_server(
    service: Service, listener: socket.socket, prepare: Callable[[], Awaitable[None]] | None = None
) -> None:
    """`prepare` runs first, in the event loop that the service then belongs to."""
    config = uvicorn.Config(
        whole_site(service),
        access_log=False,
        log_config=None,
        lifespan="off",
        ws="none",
        # Longer than a proxy keeps an idle connection, or it may send a request down one that is closing.
        timeout_keep_alive=130,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    find_site(45, -93)  # loads the polygons now, and not inside the first check's deadline

    # A full collection walks every forecast in memory while checks wait. With 2,000 bookings each took
    # 0.3 s, and a restart made four. This makes every collection about 70 times rarer. Putting off only the
    # full ones would be worse: a page's data would outlive the short ones, and pile up until a full one.
    gc.set_threshold(50_000)

    # uvicorn raises the signal again once it has stopped, which would cut the clean-up short.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)

    async def run() -> None:
        async with aclosing(service):
            if prepare:
                await prepare()
            async with background_work(service):
                await server.serve([listener])

    with asyncio.Runner(loop_factory=config.get_loop_factory()) as runner:
        runner.run(run())
