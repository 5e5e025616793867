"""The one way out to a weather service: paced, retried, capped in size, and kept to its origin."""

import asyncio
import random
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx

from weatherwyze.domain.body import Body
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import MEMORY
from weatherwyze.feeds.cache import Cache, Key, Load, Memory, Value
from weatherwyze.feeds.deadline import PATIENCE
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.health import Health
from weatherwyze.feeds.pacing import Allowance, Pacer
from weatherwyze.feeds.pause import Pause
from weatherwyze.feeds.snapshots import Snapshots

MEGABYTE = 1_000_000
ATTEMPTS = 3
FIRST_BACKOFF = 0.25  # seconds; it doubles
MOST_REDIRECTS = 3
_LONGEST_RETRY_AFTER = 5  # seconds; a longer one cannot fit in a check
# Each piece is unpacked whole before it is counted. These grow a thousandfold at most; layered or
# newer encodings can fill the memory from one piece.
_ENCODINGS = ("", "identity", "gzip", "deflate")


class Reply(NamedTuple):
    url: str
    content: bytes
    age: timedelta  # how long a cache on the way had kept it

    def body(self) -> Body:
        return Body.of(self.url, self.content)


class _Passing(SourceError):
    """A failure that another attempt may not meet."""

    def __init__(self, message: str, status: int | None = None, retry_after: int = 0) -> None:
        super().__init__(Cause.UNAVAILABLE, message, status)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Fetcher:
    """Fetches one kind of thing from one origin. The caller's timeout bounds the whole body."""

    client: httpx.AsyncClient
    root: httpx.URL
    pacer: Pacer
    pause: Pause
    health: Health
    snapshots: Snapshots
    accept: str
    size_cap: int = 8 * MEGABYTE
    urgent: bool = False
    allowance: Allowance | None = None
    share: float = 1.0  # of the allowance, beyond which this fetcher is refused
    attempts: int = ATTEMPTS
    _caches: list[Cache[Any, Any]] = field(default_factory=list)

    def cache(
        self, kind: str, load: Load[Key, Value], refresh: timedelta, size: int, kept_for: timedelta = MEMORY
    ) -> Cache[Key, Value]:
        """For replies that are fetched again after `refresh`. `kind` names them in the database."""
        self._caches.append(cache := Cache(kind, load, refresh, size, self.snapshots, self.health, kept_for))
        return cache

    def memory(self, kind: str, size: int, kept_for: timedelta = MEMORY) -> Memory[Any, Any]:
        """For what a feed works out from its replies, and must remember for longer than them."""
        return Memory(kind, size, self.snapshots, kept_for)

    async def aclose(self) -> None:
        for cache in self._caches:
            await cache.close()
        await self.client.aclose()

    def using(self, share: float) -> "Fetcher":
        return replace(self, share=share)

    async def get(self, path: str, query: Mapping[str, str | int] | None = None) -> Reply:
        """`path` lies under the root, which a proxy may have given a prefix."""
        url = self.root.copy_with(path=self.root.path.rstrip("/") + path) if path else self.root
        url = url.copy_merge_params(query) if query else url
        for attempt in range(self.attempts - 1):
            try:
                return await self._follow(url)
            except _Passing as error:
                if error.retry_after > _LONGEST_RETRY_AFTER:
                    raise
                await asyncio.sleep(error.retry_after + FIRST_BACKOFF * 2**attempt * random.uniform(0.5, 1.5))
        return await self._follow(url)

    async def _follow(self, url: httpx.URL) -> Reply:
        for _ in range(MOST_REDIRECTS + 1):
            answer = await self._request(url)
            if isinstance(answer, Reply):
                return answer
            if (answer.scheme, answer.host, answer.port) != (url.scheme, url.host, url.port):
                raise SourceError(Cause.UNAVAILABLE, f"{url.path} redirects to another origin")
            url = answer
        raise SourceError(Cause.UNAVAILABLE, f"{url.path} redirects too many times")

    async def _request(self, url: httpx.URL) -> Reply | httpx.URL:
        """The reply, or the address that it redirects to."""
        self._check_permission()
        # A longer queue would hold requests that no check still waits for, ahead of those that one does.
        async with asyncio.timeout(None if self.urgent else 0.95 * PATIENCE):
            await self.pacer.turn(urgent=self.urgent, slowdown=self.pause.slowdown)
        self._check_permission()  # it may have been lost while this request waited
        if self.allowance:
            self.allowance.spend()
        self.health.requests += 1
        headers = {"Accept": self.accept, "Accept-Encoding": "gzip, deflate"}
        try:
            async with self.client.stream("GET", url, headers=headers) as response:
                if response.next_request:
                    return response.next_request.url
                self._note_refusals(response)
                _check_status(response)
                content = await self._read(response)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise _Passing(f"no contact for {url.path}: {type(error).__name__}") from error
        age = timedelta(seconds=_seconds(response, "Age"))
        return Reply(str(url.copy_with(userinfo=b"")), content, age)

    def _note_refusals(self, response: httpx.Response) -> None:
        if response.status_code == 429:
            self.pause.begin(_retry_after(response, self.snapshots.clock()))
        elif response.status_code == 403:
            self.pause.forbidden(str(response.url), urgent=self.urgent)
        elif response.status_code == 200:
            self.pause.answered(str(response.url))

    def _check_permission(self) -> None:
        self.pause.check(urgent=self.urgent)
        if self.allowance and not self.allowance.has_room(self.share):
            raise SourceError(Cause.BUDGET_SPENT, "the daily request budget is spent")

    async def _read(self, response: httpx.Response) -> bytes:
        encoding = response.headers.get("Content-Encoding", "").lower()
        if encoding not in _ENCODINGS:
            raise SourceError(Cause.UNREADABLE, f"{response.url.path} is packed as {encoding[:40]!r}")
        chunks, size = [], 0
        async for chunk in response.aiter_bytes():
            size += len(chunk)
            if size > self.size_cap:
                raise SourceError(Cause.UNREADABLE, f"{response.url.path} is over {self.size_cap} bytes")
            chunks.append(chunk)
        return b"".join(chunks)


def _check_status(response: httpx.Response) -> None:
    status = response.status_code
    if status == 200:
        return
    message = f"{response.url.path} answered {status}"
    if status >= 500 or status == 408:
        raise _Passing(message, status, _seconds(response, "Retry-After"))
    raise SourceError(Cause.UNAVAILABLE, message, status)


def _retry_after(response: httpx.Response, now: datetime) -> timedelta | None:
    """The header holds a number of seconds, or a date."""
    try:
        then = parsedate_to_datetime(response.headers.get("Retry-After", ""))
        wait = then.replace(tzinfo=then.tzinfo or UTC) - now
    except (ValueError, OverflowError):
        wait = timedelta(seconds=_seconds(response, "Retry-After"))
    return wait if wait > timedelta() else None


def _seconds(response: httpx.Response, header: str) -> int:
    text = response.headers.get(header, "")
    return int(text[:9]) if text.isascii() and text.isdigit() else 0
