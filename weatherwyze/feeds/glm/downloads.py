"""Fetches a satellite's files a few at a time, newest first, apart from the listing that found them."""

import asyncio
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

import structlog

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.spans import MINUTE
from weatherwyze.feeds.deadline import Progress
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.fetch import Fetcher
from weatherwyze.feeds.glm.bucket import FileName
from weatherwyze.feeds.glm.files import Contents, read_groups

AT_ONCE = 8
SECONDS_FOR_A_FILE = 30.0
RETRY_AFTER = timedelta(seconds=10)
DAMAGED_RETRY_AFTER = 5 * MINUTE  # it is likely to be just as damaged then

log = structlog.get_logger()


class Failure(NamedTuple):
    cause: Cause
    retry_at: datetime


class Downloads:
    def __init__(
        self, fetcher: Fetcher, progress: Progress, keep: Callable[[FileName, Contents], None]
    ) -> None:
        self._fetcher, self._progress, self._keep = fetcher, progress, keep
        self._clock = fetcher.snapshots.clock
        self._waiting: set[FileName] = set()
        self._running: dict[FileName, asyncio.Task[None]] = {}
        self.untried: set[FileName] = (
            set()
        )  # waiting or running for the first time; checks wait for no others
        self.failed: dict[FileName, Failure] = {}

    def want(self, names: Iterable[FileName]) -> None:
        now, was_idle = self._clock(), not self.untried
        for name in names:
            if name not in self.failed:
                self.untried.add(name)
            if name not in self._running and (name not in self.failed or self.failed[name].retry_at <= now):
                self._waiting.add(name)
        if was_idle and self.untried:
            self._progress.expect()
        self._start_more()

    def is_running(self) -> bool:
        return bool(self._running)

    def forget_before(self, moment: datetime) -> None:
        self.failed = {name: failure for name, failure in self.failed.items() if name.span.end > moment}
        too_old = {name for name in self._waiting if name.span.end <= moment}
        self._waiting -= too_old
        self.untried -= too_old

    async def aclose(self) -> None:
        self._waiting.clear()
        for task in (tasks := list(self._running.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _start_more(self) -> None:
        while self._waiting and len(self._running) < AT_ONCE:
            self._waiting.remove(name := max(self._waiting))
            self._running[name] = asyncio.create_task(self._download(name))

    async def _download(self, name: FileName) -> None:
        try:
            async with asyncio.timeout(SECONDS_FOR_A_FILE):
                reply = await self._fetcher.get(f"/{name.key}")
            self._progress.expect()
            self._keep(name, contents := await asyncio.to_thread(read_groups, reply.content, name))
            if not contents.is_sound:
                raise SourceError(Cause.UNREADABLE, f"{name.key} has impossible positions or times")
            self.failed.pop(name, None)
        except TimeoutError:
            self._note_failure(name, Cause.TIMED_OUT, f"no answer in time for {name.key}")
        except SourceError as error:
            self._note_failure(name, error.cause, str(error))
        finally:
            del self._running[name]
            self.untried.discard(name)
            self._progress.step_done()
            self._start_more()

    def _note_failure(self, name: FileName, cause: Cause, message: str) -> None:
        is_damaged = cause is Cause.UNREADABLE
        self._fetcher.health.failed(message)
        if name not in self.failed:
            self._fetcher.health.dropped += is_damaged
            log.warning("source_failed", cause=cause.value, error=message)
        self.failed[name] = Failure(
            cause, self._clock() + (DAMAGED_RETRY_AFTER if is_damaged else RETRY_AFTER)
        )
