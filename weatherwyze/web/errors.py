"""Turns each failure into a page that says what went wrong."""

from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from weatherwyze.bookings.local_edits import NoSuchRow
from weatherwyze.checking.rulings import Refused
from weatherwyze.domain.question import BadQuestion
from weatherwyze.people.callers import NotAllowed
from weatherwyze.text.catalogue import Translatable
from weatherwyze.web.guard import NotSignedIn, Refusal
from weatherwyze.web.visit import Visit, see

_MALFORMED = Translatable("This address or form holds a value that cannot be read.")
_NOT_FOUND = Translatable("There is no page at this address.")
_GONE = Translatable("That no longer exists. It may have been deleted or lifted.")
_ROLE_NEEDED = {
    "dispatcher": Translatable("This needs the dispatcher role or a higher one. Nothing was changed."),
    "supervisor": Translatable("This needs the supervisor role or a higher one. Nothing was changed."),
    "admin": Translatable("This needs the admin role. Nothing was changed."),
}


def handle_errors(web: FastAPI) -> None:
    def problem(request: Request, status_code: int, reason: Translatable) -> Response:
        return Visit(request).page("error.html", status_code, reason=reason)

    @web.exception_handler(NotSignedIn)
    async def to_sign_in(request: Request, _: NotSignedIn) -> Response:
        visit = Visit(request)
        if visit.is_htmx:  # reloading the whole page leads to the sign-in form, and then back
            return Response(status_code=401, headers={"HX-Refresh": "true"})
        wanted = visit.here() if request.method == "GET" else "/"
        return see("/sign-in" if wanted == "/" else f"/sign-in?{urlencode({'next': wanted})}")

    @web.exception_handler(Refusal)
    async def refused(request: Request, refusal: Refusal) -> Response:
        return problem(request, refusal.status_code, refusal.reason)

    @web.exception_handler(NotAllowed)
    async def not_allowed(request: Request, refusal: NotAllowed) -> Response:
        return problem(request, 403, _ROLE_NEEDED[refusal.needed])

    @web.exception_handler(Refused)
    async def not_in_this_state(request: Request, refusal: Refused) -> Response:
        return problem(request, 409, refusal.reason)

    @web.exception_handler(NoSuchRow)
    async def gone(request: Request, _: NoSuchRow) -> Response:
        return problem(request, 404, _GONE)

    @web.exception_handler(RequestValidationError)
    @web.exception_handler(BadQuestion)
    async def malformed(request: Request, _: Exception) -> Response:
        return problem(request, 400, _MALFORMED)

    @web.exception_handler(HTTPException)
    async def other(request: Request, error: HTTPException) -> Response:
        reason = _NOT_FOUND if error.status_code in (404, 405) else _MALFORMED
        return problem(request, error.status_code, reason)

    @web.exception_handler(OperationalError)
    async def no_database(request: Request, _: OperationalError) -> Response:
        return problem(request, 503, Translatable("The database is not answering. Try again in a moment."))
