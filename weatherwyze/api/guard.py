"""Stands before every API route: no key, no answer; and no body past the limit."""

import base64
from collections.abc import Awaitable, Callable

from fastapi import HTTPException, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from weatherwyze.api.errors import error_reply
from weatherwyze.people.key_store import Role
from weatherwyze.people.keys import Caller, Keys

LARGEST_BODY = 1_000_000
HEALTH = frozenset({"/healthz", "/readyz"})
DOCS = frozenset({"/docs", "/openapi.json"})
DOCS_ASSETS = "/docs-assets"
_TOO_LARGE = "the body is over the limit of 1 MB"


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self._app, self._keys = app, keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if scope["type"] == "lifespan" or path in HEALTH or path.startswith(DOCS_ASSETS + "/"):
            return await self._app(scope, receive, send)
        headers = dict(scope["headers"])
        secret = _secret(headers.get(b"authorization", b""), from_browser=path in DOCS)
        caller = await self._keys.identify(secret) if secret else None
        if caller is None:
            # Basic makes a browser ask for the key, as the password.
            challenge = {"WWW-Authenticate": 'Basic realm="WeatherWyze"' if path in DOCS else "Bearer"}
            refusal = error_reply(path, 401, "send a valid key as 'Authorization: Bearer KEY'", challenge)
            return await refusal(scope, receive, send)
        if int(headers.get(b"content-length", 0)) > LARGEST_BODY:
            return await error_reply(path, 413, _TOO_LARGE)(scope, receive, send)
        scope["caller"] = caller
        return await self._app(scope, _limited(receive), send)


def _secret(header: bytes, *, from_browser: bool) -> str:
    scheme, _, value = header.decode("latin-1").partition(" ")
    if scheme.lower() == "basic" and from_browser:
        try:
            return base64.b64decode(value).decode().partition(":")[2]
        except ValueError:
            return ""
    return value.strip() if scheme.lower() == "bearer" else ""


def _limited(receive: Receive) -> Receive:
    """A chunked body declares no length."""
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > LARGEST_BODY:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return counting


def needs(role: Role) -> Callable[[Request], Awaitable[Caller]]:
    """A dependency for routes that a reader may not use."""

    async def caller_with_role(request: Request) -> Caller:
        caller: Caller = request.scope["caller"]
        if not caller.may_act_as(role):
            raise HTTPException(403, f"this needs a {role} key, and {caller.name!r} is a {caller.role} key")
        return caller

    return caller_with_role
