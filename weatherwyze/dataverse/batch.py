"""The multipart text of a $batch of conditional updates, and of its reply."""

import email
import json
from collections.abc import Sequence
from typing import NamedTuple

import httpx

from weatherwyze.dataverse.errors import DataverseError

# No body can imitate it: JSON holds no raw line break.
_BOUNDARY = "batch_weatherwyze"
HEADERS = {"Content-Type": f"multipart/mixed; boundary={_BOUNDARY}", "Prefer": "odata.continue-on-error"}


class Update(NamedTuple):
    path: str
    etag: str  # never optional: without If-Match, Dataverse would create a row that was deleted
    values: dict[str, str | None]


def batch_body(root: str, updates: Sequence[Update]) -> bytes:
    """With no change set, so that each update succeeds or fails alone."""
    lines = []
    for update in updates:
        lines += [
            f"--{_BOUNDARY}",
            "Content-Type: application/http",
            "Content-Transfer-Encoding: binary",
            "",
            f"PATCH {root}{update.path} HTTP/1.1",
            "Content-Type: application/json; type=entry",
            f"If-Match: {update.etag}",
            "",
            json.dumps(update.values),
        ]
    return "\r\n".join([*lines, f"--{_BOUNDARY}--", ""]).encode()


def batch_replies(reply: httpx.Response) -> list[httpx.Response]:
    """In the order of the updates."""
    heading = f"Content-Type: {reply.headers.get('Content-Type')}\r\n\r\n"
    parts = email.message_from_bytes(heading.encode() + reply.content).walk()
    replies = [
        _reply(text)
        for part in parts
        if part.get_content_type() == "application/http"
        and isinstance(text := part.get_payload(decode=True), bytes)
    ]
    if not replies:
        raise DataverseError("the reply to a batch is not from the Dataverse Web API")
    return replies


def _reply(text: bytes) -> httpx.Response:
    status_line, _, rest = text.partition(b"\r\n")
    head, _, body = rest.partition(b"\r\n\r\n")
    headers = email.message_from_bytes(head).items()
    return httpx.Response(int(status_line.split()[1]), headers=headers, content=body)
