"""Signing in and out, and the reader's language and units."""

from datetime import timedelta
from typing import Literal

from fastapi import APIRouter, Response

from weatherwyze.domain.spans import MINUTE
from weatherwyze.domain.words import Language
from weatherwyze.people.sessions import SESSION_LIFE, WRONG_KEYS_WINDOW, TooManyAttempts
from weatherwyze.web.settings import LOOPBACK
from weatherwyze.web.visit import (
    LANGUAGE_COOKIE,
    SESSION_COOKIE,
    UNITS_COOKIE,
    Visit,
    Visiting,
    own_page,
    see,
)

router = APIRouter()
demo_router = APIRouter()


@router.get("/sign-in")
async def sign_in_form(visit: Visiting, next: str = "/") -> Response:
    return visit.page("sign_in.html", next=own_page(next), problem="")


@router.post("/sign-in")
async def sign_in(visit: Visiting) -> Response:
    form = await visit.request.form(max_files=0)
    return await _enter(visit, str(form.get("key", "")).strip(), own_page(str(form.get("next", ""))))


@demo_router.get("/demo")
async def enter_demo(visit: Visiting, key: str = "") -> Response:
    """Only the demo takes a key in an address, where histories and proxies would keep it."""
    return await _enter(visit, key, "/")


@router.post("/sign-out")
async def sign_out(visit: Visiting) -> Response:
    await visit.service.sessions.sign_out(visit.session_token)
    response = see("/sign-in")
    response.delete_cookie(SESSION_COOKIE, secure=_is_secure(visit), httponly=True)
    return response


@router.get("/prefer")
async def prefer(
    visit: Visiting, language: Language | None = None, units: Literal["site", "us", "metric"] | None = None
) -> Response:
    response = see(visit.came_from)
    for name, value in ((LANGUAGE_COOKIE, language), (UNITS_COOKIE, units)):
        if value:
            visit.remember(response, name, value)
    return response


async def _enter(visit: Visit, key: str, wanted: str) -> Response:
    client = visit.request.client
    try:
        token = await visit.service.sessions.sign_in(key, client.host if client else "")
    except TooManyAttempts:
        problem = visit.gettext(
            "Too many wrong keys. Try again in {minutes} minutes.", minutes=WRONG_KEYS_WINDOW // MINUTE
        )
        return visit.page("sign_in.html", 429, next=wanted, problem=problem)
    if token is None:
        return visit.page(
            "sign_in.html",
            401,
            next=wanted,
            problem=visit.gettext("That key is not valid, or has been revoked."),
        )
    return entered(wanted, token, SESSION_LIFE, secure=_is_secure(visit))


def entered(wanted: str, token: str, life: timedelta, *, secure: bool) -> Response:
    response = see(wanted)
    # Lax, not Strict: a link in a message or in Dynamics should open the booking, and no GET edits one.
    seconds = int(life.total_seconds())
    response.set_cookie(SESSION_COOKIE, token, seconds, secure=secure, httponly=True, samesite="lax")
    return response


def _is_secure(visit: Visit) -> bool:
    """A TLS proxy may pass a request on as plain loopback; the browser's Origin still shows what it is."""
    url, origin = visit.request.url, visit.request.headers.get("origin", "")
    return url.scheme != "http" or url.hostname not in LOOPBACK or origin.startswith("https:")
