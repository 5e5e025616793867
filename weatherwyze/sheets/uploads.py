"""Spreadsheets that are being previewed. They are kept in this process, and saved only when asked."""

import asyncio
import secrets
from dataclasses import dataclass, field
from datetime import datetime

from weatherwyze.domain.spans import HOUR
from weatherwyze.service import Service
from weatherwyze.sheets import MAX_ROWS, SheetRow
from weatherwyze.sheets.checks import CheckedRow, check_rows
from weatherwyze.sheets.saving import Imported, stored_bookings

UPLOAD_LIFE = 4 * HOUR
MOST_UPLOADS = 50
MOST_ROWS_KEPT = 2 * MAX_ROWS


@dataclass
class Upload:
    file_name: str
    owner: str  # the digest of the key that sent it
    received: datetime
    rows: list[SheetRow]
    rows_done: int = 0
    imported: Imported | None = None
    checking: asyncio.Task[list[CheckedRow]] = field(init=False)

    @property
    def checked(self) -> list[CheckedRow] | None:
        """None until every row is done."""
        return self.checking.result() if self.checking.done() else None

    def advance(self) -> None:
        self.rows_done += 1


class Uploads:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._by_id: dict[str, Upload] = {}  # oldest first
        self.turn = asyncio.Lock()  # one file alone uses all that the sources allow

    def begin(self, file_name: str, owner: str, rows: list[SheetRow]) -> str:
        """Starts checking the rows, and returns the upload's id."""
        upload_id, upload = secrets.token_urlsafe(12), Upload(file_name, owner, self._service.clock(), rows)
        upload.checking = asyncio.create_task(self._check(upload))
        self._by_id[upload_id] = upload
        self._make_room()
        return upload_id

    def find(self, upload_id: str, owner: str) -> Upload | None:
        self._make_room()
        upload = self._by_id.get(upload_id)
        return upload if upload and upload.owner == owner else None

    def check_again(self, upload: Upload) -> None:
        if upload.checking.done():
            upload.rows_done, upload.checking = 0, asyncio.create_task(self._check(upload))

    def discard(self, upload_id: str) -> None:
        self._by_id.pop(upload_id).checking.cancel()

    async def _check(self, upload: Upload) -> list[CheckedRow]:
        async with self.turn:
            stored = await self._service.database.read(stored_bookings, upload.rows)
            return await check_rows(
                self._service.checker, self._service.settings, upload.rows, upload.advance, stored
            )

    def _make_room(self) -> None:
        now = self._service.clock()
        for upload_id, upload in list(self._by_id.items()):
            rows_kept = sum(len(each.rows) for each in self._by_id.values())
            if (
                len(self._by_id) > MOST_UPLOADS
                or rows_kept > MOST_ROWS_KEPT
                or now >= upload.received + UPLOAD_LIFE
            ):
                self.discard(upload_id)
