"""Signing in with a work account: the way to the OpenID provider, and the way back."""

from urllib.parse import quote, unquote

from fastapi import APIRouter, Response

from weatherwyze.people.provider import CALLBACK, Attempt, NotVouchedFor, Provider, ProviderDown, log_refusal
from weatherwyze.people.sessions import PERSON_SESSION_LIFE
from weatherwyze.text.catalogue import Translatable
from weatherwyze.web.settings import WebSettings
from weatherwyze.web.sign_in import entered
from weatherwyze.web.visit import Visit, Visiting, own_page, see

_ATTEMPT_SECONDS = 15 * 60
_LONGEST_ADDRESS = 1000  # escaped, it must fit in a cookie

_DOWN = Translatable("Your organisation’s sign-in service is not answering. Try again soon, or use a key.")
_REFUSED = Translatable(
    "Your work account was not accepted. Try again. If that fails too, your administrator will find the "
    "cause in WeatherWyze’s log."
)
_OUT_OF_DATE = Translatable("That sign-in took too long, or was begun in another window. Try again.")
_NO_ROLE = Translatable("Your work account has no role in WeatherWyze. Ask your administrator for one.")


def work_account_router(settings: WebSettings) -> APIRouter:
    """It has no routes unless a provider is set up."""
    router = APIRouter()
    if not (settings.oidc_issuer and settings.oidc_client_id and settings.oidc_client_secret):
        return router
    provider = Provider(
        settings.oidc_issuer,
        settings.oidc_client_id,
        settings.oidc_client_secret.get_secret_value(),
        settings.public_root + CALLBACK,
    )
    secure = settings.public_root.startswith("https:")
    # The prefix stops a neighbouring host from planting an attempt of its own.
    cookie = "__Host-wwz_attempt" if secure else "wwz_attempt"

    @router.get("/sign-in/provider")
    async def leave_for_provider(visit: Visiting, next: str = "/") -> Response:
        attempt, wanted = Attempt.new(), own_page(next) if len(next) <= _LONGEST_ADDRESS else "/"
        try:
            response = see(await provider.address_for(attempt))
        except (ProviderDown, NotVouchedFor) as failure:
            return _failed(visit, failure, wanted)
        # Lax, since the way back starts at the provider's site.
        kept = f"{attempt.secret}.{quote(wanted, safe='')}"
        response.set_cookie(cookie, kept, _ATTEMPT_SECONDS, secure=secure, httponly=True, samesite="lax")
        return response

    @router.get(CALLBACK)
    async def return_from_provider(
        visit: Visiting, state: str = "", code: str = "", error: str = "", error_description: str = ""
    ) -> Response:
        secret, _, kept = visit.request.cookies.get(cookie, "").partition(".")
        attempt, wanted = Attempt(secret), own_page(unquote(kept))
        if not code:  # some providers leave the state out of a refusal
            log_refusal(error, error_description)
            return _form(visit, 401, _REFUSED, wanted)
        if not attempt.has_state(state):
            return _form(visit, 400, _OUT_OF_DATE, wanted)
        response = await enter(visit, attempt, code, wanted)
        response.delete_cookie(cookie, secure=secure, httponly=True)
        return response

    async def enter(visit: Visit, attempt: Attempt, code: str, wanted: str) -> Response:
        try:
            person = await provider.person_for(attempt, code)
        except (ProviderDown, NotVouchedFor) as failure:
            return _failed(visit, failure, wanted)
        if token := await visit.service.sessions.sign_in_person(person):
            return entered(wanted, token, PERSON_SESSION_LIFE, secure=secure)
        return _form(visit, 403, _NO_ROLE, wanted)

    return router


def _failed(visit: Visit, failure: Exception, wanted: str) -> Response:
    if isinstance(failure, ProviderDown):
        return _form(visit, 503, _DOWN, wanted)
    return _form(visit, 401, _REFUSED, wanted)


def _form(visit: Visit, status_code: int, problem: Translatable, wanted: str) -> Response:
    return visit.page("sign_in.html", status_code, next=wanted, problem=visit.say(problem))
