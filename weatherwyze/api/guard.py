"""Stands before every API route: no key, no answer; and no body past the limit."""

import base64
from collections.abc import Awaitable, Callable

from fastapi import HTTPException, Request
from sqlalchemy.exc import OperationalError
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from weatherwyze.api.errors import refusal
from weatherwyze.people.callers import Caller, Role
from weatherwyze.people.keys import Keys

LARGEST_BODY = 1_000_000
HEALTH = frozenset({"/healthz", "/readyz"})
DOCS = frozenset({"/docs", "/openapi.json"})
DOCS_ASSETS = "/docs-assets"


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = RequestBodyLimitMiddleware(app, LARGEST_BODY)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if scope["type"] == "lifespan" or path in HEALTH or path.startswith(DOCS_ASSETS + "/"):
            return await self._app(scope, receive, send)
        headers = dict(reversed(scope["headers"]))  # of two with one name, the first counts
        try:
            authorization = headers.get(b"authorization", b"").decode("latin-1")
            scope["user"] = await _caller(scope["app"].state.service.keys, path, authorization)
            if int(headers.get(b"content-length", 0)) > LARGEST_BODY:
                raise HTTPException(413)  # the limiter would refuse it too, but in plain text
        except (HTTPException, OperationalError) as error:
            return await (await refusal(Request(scope), error))(scope, receive, send)
        return await self._app(scope, receive, send)


async def _caller(keys: Keys, path: str, authorization: str) -> Caller:
    from_browser = path in DOCS
    secret = _secret(authorization, from_browser=from_browser)
    if secret and (caller := await keys.identify(secret)):
        return caller
    # Basic makes a browser ask for the key, as the password.
    challenge = {"WWW-Authenticate": 'Basic realm="WeatherWyze"' if from_browser else "Bearer"}
    raise HTTPException(401, "send a valid key as 'Authorization: Bearer KEY'", challenge)


def _secret(header: str, *, from_browser: bool) -> str:
    scheme, _, value = header.partition(" ")
    if scheme.lower() == "basic" and from_browser:
        try:
            return base64.b64decode(value).decode().partition(":")[2]
        except ValueError:
            return ""
    return value.strip() if scheme.lower() == "bearer" else ""


def needs(role: Role) -> Callable[[Request], Awaitable[None]]:
    """A dependency for routes that a reader may not use."""

    async def require_role(request: Request) -> None:
        request.user.require(role)

    return require_role
