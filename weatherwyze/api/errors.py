"""Error replies: Dataverse's shape under its root, and FastAPI's everywhere else."""

from collections.abc import Mapping
from typing import Any

import structlog
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from weatherwyze.bookings.local_edits import NoSuchRow
from weatherwyze.checking.rulings import BadEnd, Refused
from weatherwyze.domain.question import BadQuestion
from weatherwyze.people.callers import NotAllowed

DATAVERSE_ROOT = "/api/data/"
_MOST_PROBLEMS = 10

log = structlog.get_logger()


class Problem(BaseModel):
    detail: str


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`."""
    meanings = {
        400: "The body is not readable.",
        401: "The key is missing or wrong.",
        403: "The key's role does not allow this.",
        404: "There is no such thing.",
        409: "Its present state does not allow this.",
        413: "The body is over 1 MB.",
        422: "The request is malformed. `detail` names the cause.",
    }
    return {status: {"model": Problem, "description": meanings[status]} for status in statuses}


def _error_reply(
    path: str, status: int, message: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    message = message.encode(errors="replace").decode()  # it may quote a lone surrogate
    if path.startswith(DATAVERSE_ROOT):
        return JSONResponse(
            {"error": {"code": "", "message": message}}, 400 if status == 422 else status, headers
        )
    return JSONResponse({"detail": message}, status, headers)


def handle_errors(api: FastAPI) -> None:
    for kind in (
        HTTPException,
        RequestValidationError,
        BadQuestion,
        NotAllowed,
        OperationalError,
        NoSuchRow,
        Refused,
    ):
        api.add_exception_handler(kind, refusal)


async def refusal(request: Request, error: Exception) -> JSONResponse:
    path = request.scope["path"]
    if isinstance(error, OperationalError):
        log.warning("database_unavailable", cause=str(error.orig))
        return _error_reply(path, 503, "the database is unavailable; try again shortly", {"Retry-After": "5"})
    if isinstance(error, NotAllowed):
        return _error_reply(path, 403, str(error))
    if isinstance(error, NoSuchRow):
        return _error_reply(path, 404, str(error))
    if isinstance(error, Refused) and not isinstance(error, BadEnd):
        return _error_reply(path, 409, str(error))
    if isinstance(error, HTTPException):
        detail = "the body is over the limit of 1 MB" if error.status_code == 413 else error.detail
        return _error_reply(path, error.status_code, detail, error.headers)
    if isinstance(error, RequestValidationError):
        causes = (f"{_field(each['loc'])}: {each['msg']}" for each in error.errors()[:_MOST_PROBLEMS])
        return _error_reply(path, 422, "; ".join(causes))
    return _error_reply(path, 422, str(error))


def _field(location: tuple[int | str, ...]) -> str:
    return ".".join(str(part)[:100] for part in location if part != "body") or "body"
