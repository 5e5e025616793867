"""A file's way from upload to import: it is read, planned, checked, and saved only when asked."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

import structlog
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from weatherwyze.bookings.queries import StoredBooking
from weatherwyze.db.batches import batches
from weatherwyze.domain.verdict import Verdict
from weatherwyze.service import Service
from weatherwyze.sheets import (
    Message,
    NoTimeZone,
    SheetError,
    SheetRow,
    lines,
    previews,
    read_sheet,
    zone_named,
)
from weatherwyze.sheets.checks import CheckedRow, Turns, check_rows
from weatherwyze.sheets.layout import Layout
from weatherwyze.sheets.limits import MAX_ROWS_AT_ONCE
from weatherwyze.sheets.lists import find_import, stops_of_removed, stored_bookings
from weatherwyze.sheets.plan import plan_import
from weatherwyze.sheets.previews import Choices, Reading, Upload
from weatherwyze.sheets.saving import Consent, save_import, save_in_parts
from weatherwyze.text.sheet_rows import NO_ROWS

# A check that has been silent for this long has lost its replica, and whoever is asked next takes it over.
ABANDONED_AFTER = timedelta(seconds=45)
_PROGRESS_SECONDS = 1
_PATIENCE_SECONDS = 1  # a small file is done by then, and shows no progress bar

log = structlog.get_logger(__name__)


class Uploads:
    def __init__(self, service: Service, standing_of: Callable[[Verdict], str]) -> None:
        """`standing_of` is the board's, so that a preview is counted as the board is."""
        self._service, self._database, self._standing_of = service, service.database, standing_of
        self._runs: set[asyncio.Task[None]] = set()  # the event loop would not keep them alive
        self.turns = Turns(service.settings)

    async def begin(self, file_name: str, owner: str, content: bytes, choices: Choices) -> UUID:
        """Raises SheetError for a file that cannot be used."""
        unread = Upload(uuid4(), owner, file_name, self._service.clock(), 0, Reading(choices))
        upload, columns = await self._planned(unread, content)
        packed = await asyncio.to_thread(previews.pack, content)
        await self._database.write(previews.add_upload, upload, packed, columns)
        await self._start(upload)
        return upload.id

    async def find(self, upload_id: UUID, owner: str) -> Upload | None:
        return await self._database.read(previews.find_upload, upload_id, owner, self._service.clock())

    async def refreshed(self, upload: Upload) -> Upload:
        """Call it before showing verdicts. If they no longer hold or will never come, a new check begins."""
        if upload.reading.zone_question:
            return upload
        if upload.run_seen:
            is_due = abs(self._service.clock() - upload.run_seen) > ABANDONED_AFTER
        else:
            is_due = upload.policy_digest != self._service.policy.digest
            is_due = is_due or await self._database.read(lines.was_changed_since, upload.id)
        return await self._check_again(upload) if is_due else upload

    async def revise(self, upload: Upload, choices: Choices) -> None:
        """Reads, plans and checks it afresh. Once it is saved, its plan stays as the record of that."""
        if await self._database.read(find_import, upload.id):
            await self._check_again(upload)
        elif content := await self._database.read(previews.content_of, upload.id):
            upload, columns = await self._planned(upload._replace(reading=Reading(choices)), content)
            await self._database.write(previews.replace_upload, upload, columns)
            await self._start(upload)

    async def save(self, upload: Upload, consent: Consent) -> None:
        """Raises OutOfDate if the bookings are no longer as the preview had them."""
        changes = await self._database.read_at_length(lines.changes_of_rows, upload.id)
        rows = [change.row for change in changes if change.row]
        database, clock = self._database, self._service.clock
        tally = await database.read(lines.tally, upload.id, clock())  # it counts the gone bookings too
        if sum(tally.kinds.values()) <= MAX_ROWS_AT_ONCE:
            await database.write(save_import, upload.id, rows, upload.origin, consent, clock())
        else:
            await save_in_parts(database, upload.id, rows, upload.origin, consent, clock)

    async def _planned(self, upload: Upload, content: bytes) -> tuple[Upload, list[dict[str, Any]]]:
        choices = upload.reading.choices
        try:
            rows, layout = await asyncio.to_thread(
                read_sheet, content, time_zone=zone_named(choices.zone or ""), date_order=choices.date_order
            )
        except NoTimeZone as error:
            return upload._replace(reading=Reading(choices, error.message), run=None, run_seen=None), []
        if not rows:
            raise SheetError(Message(NO_ROWS))
        reading, columns = await self._database.read_at_length(self._plan, upload, rows, layout)
        return upload._replace(reading=reading, row_count=len(rows), **self._new_run()), columns

    def _plan(
        self, connection: Connection, upload: Upload, rows: Sequence[SheetRow], layout: Layout
    ) -> tuple[Reading, list[dict[str, Any]]]:
        plan = plan_import(connection, rows, upload.origin, self._service.clock())
        reading = Reading(upload.reading.choices, None, layout, plan.edition_of, plan.digest)
        return reading, lines.change_columns(plan.changes)

    def _new_run(self) -> dict[str, Any]:
        service = self._service
        return {
            "run": uuid4(),
            "run_seen": service.clock(),
            "rows_done": 0,
            "policy_digest": service.policy.digest,
        }

    async def _check_again(self, upload: Upload) -> Upload:
        run = self._new_run()
        if await self._database.write(previews.note_run, upload, **run):
            await self._start(upload._replace(**run))
        return await self.find(upload.id, upload.owner) or upload._replace(**run)

    async def _start(self, upload: Upload) -> None:
        if upload.run:
            task = asyncio.create_task(self._run(upload))
            self._runs.add(task)
            task.add_done_callback(self._runs.discard)
            await asyncio.wait([task], timeout=_PATIENCE_SECONDS)

    async def _run(self, upload: Upload) -> None:
        """Reports progress while the rows are checked. It stops once the upload is gone or taken over."""
        done = 0

        def advance() -> None:
            nonlocal done
            done += 1

        checking = asyncio.create_task(self._check(upload, advance))
        try:
            while not (await asyncio.wait([checking], timeout=_PROGRESS_SECONDS))[0]:
                now = self._service.clock()
                if not await self._database.write(previews.note_run, upload, run_seen=now, rows_done=done):
                    return
            checking.result()
        except OperationalError as error:
            log.warning("upload_check_interrupted", cause=str(error.orig))
        finally:
            checking.cancel()

    async def _check(self, upload: Upload, advance: Callable[[], None]) -> None:
        changes = await self._database.read(lines.changes_of_rows, upload.id)
        ids = {change.row.number: change.booking_id for change in changes if change.row and change.booking_id}
        found = await self._database.read(stored_bookings, ids.values())
        stored = {number: found[key] for number, key in ids.items() if key in found}
        kept = await self._database.read(stops_of_removed, ids.values())
        stops = {number: kept[key] for number, key in ids.items() if key in kept}
        rows = [row for change in changes if (row := change.row_in_full)]
        checked = await check_rows(self._service.checker, self.turns, rows, advance, stored, stops)
        for batch in batches(list(enumerate(checked))):
            columns = await asyncio.to_thread(self._verdict_columns, batch, stored)
            await self._database.write(self._keep, upload, columns)
        await self._database.write(previews.note_run, upload, run=None, run_seen=None)

    def _verdict_columns(
        self, batch: Sequence[tuple[int, CheckedRow]], stored: Mapping[int, StoredBooking]
    ) -> list[dict[str, Any]]:
        columns = []
        for position, each in batch:
            standing = self._standing_of(each.verdict) if each.verdict else "unknown"
            version = stored[each.row.number].question_version if each.row.number in stored else None
            columns.append(
                lines.verdict_columns(position, each, None if each.row.is_closed else standing, version)
            )
        return columns

    def _keep(self, connection: Connection, upload: Upload, columns: Sequence[dict[str, Any]]) -> None:
        if previews.note_run(connection, upload, run_seen=self._service.clock()):
            lines.put_verdicts(connection, upload.id, columns)
