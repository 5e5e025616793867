"""How a source can fail."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from pydantic import ValidationError

from weatherwyze.domain.causes import Cause


class SourceError(Exception):
    """`cause` is what the verdict says; the message is for the operator's log."""

    def __init__(
        self, cause: Cause, message: str, status: int | None = None, retry_at: datetime | None = None
    ) -> None:
        super().__init__(message)
        self.cause = cause
        self.status = status
        self.retry_at = retry_at  # set when the host is paused, and no request was made


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Reports a body that is not what the service promised as unreadable."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise SourceError(Cause.UNREADABLE, f"{what} is unreadable at {where!r}: {first['msg']}") from error
    except (ValueError, OverflowError) as error:
        raise SourceError(Cause.UNREADABLE, f"{what} is unreadable: {error}") from error
