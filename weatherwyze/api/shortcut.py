"""Takes the busiest call straight to its endpoint. FastAPI's routing would slow every warm check."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from weatherwyze.api.errors import REFUSALS, refusal

Endpoint = Callable[[Request], Awaitable[Response]]


class Shortcut:
    """The route stays registered, for the docs and for other methods' refusals."""

    def __init__(self, app: ASGIApp, post_to: str, endpoint: Endpoint) -> None:
        self._app, self._path, self._endpoint = app, post_to, endpoint

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") != self._path or scope.get("method") != "POST":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        try:
            response = await self._endpoint(request)
        except REFUSALS as error:
            response = await refusal(request, error)
        return await response(scope, receive, send)
