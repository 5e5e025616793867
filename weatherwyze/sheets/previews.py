"""Keeps previews in the database, so that any replica serves them."""

import zlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from weatherwyze.domain.spans import HOUR
from weatherwyze.sheets import MAX_FILE_BYTES, MAX_ROWS, DateOrder, Message
from weatherwyze.sheets.layout import Layout
from weatherwyze.sheets.lists import Import
from weatherwyze.sheets.matching import ListChoice, Origin
from weatherwyze.sheets.tables import upload_files, upload_lines, uploads

UPLOAD_LIFE = 4 * HOUR
MOST_UPLOADS, MOST_UPLOADS_EACH = 100, 20
MOST_ROWS_KEPT, MOST_BYTES_KEPT = 3 * MAX_ROWS, 4 * MAX_FILE_BYTES


class Choices(NamedTuple):
    """What the dispatcher has said of the file."""

    zone: str | None = None
    date_order: DateOrder | None = None
    list_choice: ListChoice = "likeliest"


class Reading(NamedTuple):
    choices: Choices
    zone_question: Message | None = None  # until it is answered, there is nothing else
    layout: Layout | None = None
    edition_of: Import | None = None
    digest: str = ""  # of the plan


class Upload(NamedTuple):
    id: UUID
    owner: str
    file_name: str
    received: datetime
    row_count: int
    reading: Reading
    run: UUID | None = None
    run_seen: datetime | None = None
    rows_done: int = 0
    policy_digest: str | None = None

    @property
    def origin(self) -> Origin:
        return Origin(self.file_name, self.owner, self.received, self.reading.choices.list_choice)


_READING_JSON = TypeAdapter(Reading)


def pack(content: bytes) -> bytes:
    """For `add_upload`. A large file takes seconds, for which no other write should wait."""
    return zlib.compress(content, 1)


def add_upload(
    connection: Connection, upload: Upload, packed: bytes, lines: Sequence[dict[str, Any]]
) -> None:
    connection.execute(insert(uploads).values(_columns(upload)))
    connection.execute(insert(upload_files).values(upload_id=upload.id, content=packed))
    replace_upload(connection, upload, lines)
    _make_room(connection, upload)


def replace_upload(connection: Connection, upload: Upload, lines: Sequence[dict[str, Any]]) -> None:
    if connection.execute(update(uploads).where(uploads.c.id == upload.id).values(_columns(upload))).rowcount:
        connection.execute(delete(upload_lines).where(upload_lines.c.upload_id == upload.id))
        if lines:
            connection.execute(insert(upload_lines).values(upload_id=upload.id), lines)


def find_upload(connection: Connection, upload_id: UUID, owner: str, now: datetime) -> Upload | None:
    query = select(uploads).where(uploads.c.id == upload_id, uploads.c.owner == owner, ~_has_expired(now))
    row = connection.execute(query).mappings().first()
    return Upload(**{**row, "reading": _READING_JSON.validate_json(row["reading"])}) if row else None


def content_of(connection: Connection, upload_id: UUID) -> bytes | None:
    packed = connection.scalar(select(upload_files.c.content).where(upload_files.c.upload_id == upload_id))
    return zlib.decompress(packed) if packed else None


def note_run(connection: Connection, /, upload: Upload, **columns: object) -> bool:
    """False if the upload is gone, or its run is no longer the one that `upload` names."""
    query = update(uploads).where(uploads.c.id == upload.id, uploads.c.run == upload.run)
    return connection.execute(query.values(columns)).rowcount > 0


def discard_upload(connection: Connection, upload_id: UUID) -> None:
    connection.execute(delete(uploads).where(uploads.c.id == upload_id))


def _columns(upload: Upload) -> dict[str, Any]:
    return upload._asdict() | {"reading": _READING_JSON.dump_json(upload.reading).decode()}


def _has_expired(now: datetime) -> ColumnElement[bool]:
    return uploads.c.received <= now - UPLOAD_LIFE


def _make_room(connection: Connection, newest: Upload) -> None:
    """The oldest go first, and one person's many uploads push out only their own."""
    connection.execute(delete(uploads).where(_has_expired(newest.received)))
    sizes = select(uploads.c.id, uploads.c.owner, uploads.c.row_count, func.length(upload_files.c.content))
    newest_first = sizes.join(upload_files).order_by(uploads.c.id != newest.id, uploads.c.received.desc())
    kept = own = rows = size = 0
    for upload_id, owner, more_rows, more_bytes in connection.execute(newest_first).all():
        own += owner == newest.owner
        fits = (
            kept < MOST_UPLOADS
            and rows + more_rows <= MOST_ROWS_KEPT
            and size + more_bytes <= MOST_BYTES_KEPT
        )
        if fits and (owner != newest.owner or own <= MOST_UPLOADS_EACH):
            kept, rows, size = kept + 1, rows + more_rows, size + more_bytes
        else:
            discard_upload(connection, upload_id)
