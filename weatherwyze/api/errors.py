"""Error replies: Dataverse's shape under its root, and FastAPI's everywhere else."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from weatherwyze.domain.question import BadQuestion

DATAVERSE_ROOT = "/api/data/"
REFUSALS = (HTTPException, RequestValidationError, BadQuestion)
_MOST_PROBLEMS = 10


class Problem(BaseModel):
    detail: str


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`."""
    meanings = {
        400: "The body is not readable.",
        401: "The key is missing or wrong.",
        403: "The key's role does not allow this.",
        404: "There is no such thing.",
        413: "The body is over 1 MB.",
        422: "The request is malformed. `detail` names the cause.",
    }
    return {status: {"model": Problem, "description": meanings[status]} for status in statuses}


def error_reply(
    path: str, status: int, message: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    message = message.encode(errors="replace").decode()  # it may quote a lone surrogate
    if path.startswith(DATAVERSE_ROOT):
        return JSONResponse(
            {"error": {"code": "", "message": message}}, 400 if status == 422 else status, headers
        )
    return JSONResponse({"detail": message}, status, headers)


def handle_errors(api: FastAPI) -> None:
    for kind in REFUSALS:
        api.add_exception_handler(kind, refusal)


async def refusal(request: Request, error: Exception) -> JSONResponse:
    path = request.url.path
    if isinstance(error, HTTPException):
        return error_reply(path, error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        causes = (f"{_field(each['loc'])}: {each['msg']}" for each in error.errors()[:_MOST_PROBLEMS])
        return error_reply(path, 422, "; ".join(causes))
    return error_reply(path, 422, str(error))


def _field(location: tuple[int | str, ...]) -> str:
    return ".".join(str(part)[:100] for part in location if part != "body") or "body"
