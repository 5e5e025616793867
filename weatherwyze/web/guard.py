"""Stands before every page: no session, no page; no change without a dispatcher's own form."""

import hmac

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from weatherwyze.answering.sender import CREW_PAGE
from weatherwyze.policy.load import MAX_BYTES
from weatherwyze.sheets import MAX_FILE_BYTES
from weatherwyze.text.catalogue import Translatable
from weatherwyze.web.visit import Visiting

_FOREIGN_FORM = Translatable(
    "This form is out of date, or came from another site. Nothing was changed. Reload its page and try again."
)

ASSETS = "/static/"
PUBLIC = frozenset({"/sign-in", "/sign-in/provider", "/sign-in/callback", "/prefer", "/demo"})
LARGEST_FORM = 16_000
_TAKES_A_FILE = ("/uploads", "/crews/import")


class NotSignedIn(Exception):
    pass


class Refusal(Exception):
    def __init__(self, status_code: int, reason: Translatable) -> None:
        super().__init__(reason.english)
        self.status_code, self.reason = status_code, reason


async def admit(visit: Visiting) -> None:
    """A dependency of the whole app, so that a new route is guarded unless it is listed as public."""
    request = visit.request
    path, changes = request.scope["path"], request.method not in ("GET", "HEAD")
    # The sign-in form has no session to tie a token to, so there this is the whole defence.
    if changes and request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        raise Refusal(403, _FOREIGN_FORM)
    if path in PUBLIC or path.startswith(CREW_PAGE):  # a crew's link is its own secret
        return
    caller = await visit.service.sessions.caller(visit.session_token) if visit.session_token else None
    if caller is None:
        raise NotSignedIn
    request.scope["user"] = caller
    await visit.service.catch_up_on_policy()
    if not changes:
        return
    if path != "/sign-out":
        caller.require("dispatcher")
    sent = str((await request.form(max_files=1)).get("form_token", ""))
    if not hmac.compare_digest(sent.encode(errors="replace"), visit.form_token.encode()):
        raise Refusal(403, _FOREIGN_FORM)


class Shield:
    """Limits each request's size, and tells the browser what a page may do."""

    def __init__(self, app: ASGIApp, tile_origin: str) -> None:
        self._app = app
        self._headers = {
            "Content-Security-Policy": (
                "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
                "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
                f"img-src 'self' data: {tile_origin}"
            ).rstrip(),
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "same-origin",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(self._headers)
                # A stored page would come back from the back button with its old Go looking new.
                headers["Cache-Control"] = "no-cache" if path.startswith(ASSETS) else "no-store"
                if path.startswith(CREW_PAGE):
                    headers["Referrer-Policy"] = "no-referrer"
                headers["Server-Time"] = str(scope["app"].state.service.clock().timestamp())
            await send(message)

        limited = RequestBodyLimitMiddleware(self._app, _largest_body(path))
        await limited(scope, receive, with_headers)


def _largest_body(path: str) -> int:
    return LARGEST_FORM + (
        MAX_FILE_BYTES if path in _TAKES_A_FILE else MAX_BYTES if path.startswith("/policy/") else 0
    )
