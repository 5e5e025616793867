"""Refusals. `api.errors` gives them Dataverse's shape."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fastapi import HTTPException
from pydantic import BaseModel

from weatherwyze.bookings.local_edits import BelongsToDynamics, NoSuchRow, WrongVersion

_STATUSES = {BelongsToDynamics: 403, NoSuchRow: 404, WrongVersion: 412}
_MEANINGS = {
    400: "A column, value or option is malformed or not supported. Nothing was changed.",
    401: "The key is missing or wrong.",
    403: "The key is a reader's, or the row is synced from Dynamics.",
    404: "The row, or the work order that it names, does not exist.",
    412: "The row is not as `If-Match` or `If-None-Match` expects, or a new row's id is taken.",
    413: "The body is over 1 MB.",
}


class ErrorDetail(BaseModel):
    code: str
    message: str


class DataverseError(BaseModel):
    error: ErrorDetail


class BadRequest(HTTPException):
    def __init__(self, message: str) -> None:
        super().__init__(400, message)


def quoted(text: str) -> str:
    """The caller's own words, cut short enough to repeat in a message."""
    return repr(text[:100])


@contextmanager
def as_http_errors() -> Iterator[None]:
    try:
        yield
    except (BelongsToDynamics, NoSuchRow, WrongVersion) as refusal:
        raise HTTPException(_STATUSES[type(refusal)], str(refusal)) from None


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`. The range keeps FastAPI from promising a 422, which is never sent here."""
    meanings: dict[int | str, str] = {status: _MEANINGS[status] for status in (400, 401, *statuses)}
    meanings["4XX"] = "Every refusal has this shape."
    return {status: {"model": DataverseError, "description": text} for status, text in meanings.items()}
