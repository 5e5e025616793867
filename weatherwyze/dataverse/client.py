"""The Dataverse Web API: signed in, paged to the end, and patient with a 429."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any
from urllib.parse import quote, urlencode

import httpx

from weatherwyze import __version__
from weatherwyze.dataverse import batch
from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.dataverse.sign_in import Credentials, SignIn
from weatherwyze.domain.spans import Clock

Json = dict[str, Any]
Sleep = Callable[[float], Awaitable[None]]

PAGE_SIZE = 5000

_ATTEMPTS = 4
_UNSTATED_WAIT_SECONDS = 30
_TIMEOUT = httpx.Timeout(125, connect=15)  # Dataverse itself gives up after two minutes
_HEADERS = {
    "Accept": "application/json",
    "OData-MaxVersion": "4.0",
    "OData-Version": "4.0",
    "If-None-Match": "null",  # or an expanded row may come from a cache
    "User-Agent": f"WeatherWyze/{__version__}",
}


class Dataverse:
    def __init__(self, credentials: Credentials, clock: Clock, sleep: Sleep = asyncio.sleep) -> None:
        self.sign_in = SignIn(credentials)
        self._root = f"{credentials.environment}/api/data/v9.2/"
        self._clock, self._sleep = clock, sleep
        self._resume = clock()
        self._http = httpx.AsyncClient(headers=_HEADERS, timeout=_TIMEOUT)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def ready(self) -> None:
        """Waits out a 429. The limit is the user's, so one request's 429 holds back every other."""
        while (seconds := (self._resume - self._clock()).total_seconds()) > 0:
            await self._sleep(seconds)

    async def get(self, path: str, query: Mapping[str, str] | None = None) -> Json:
        return _json(await self._patiently("GET", self._url(path, query)))

    async def post(self, path: str, body: Json, headers: Mapping[str, str] | None = None) -> None:
        await self._patiently("POST", self._url(path), headers, json=body)

    async def patch(self, path: str, body: Json, headers: Mapping[str, str]) -> None:
        await self._patiently("PATCH", self._url(path), {**headers, "If-Match": "*"}, json=body)

    async def rows(self, table: str, columns: str, condition: str = "", order: str = "") -> list[Json]:
        query = {"$select": columns, "$filter": condition, "$orderby": order}
        given = {option: text for option, text in query.items() if text}
        return [row async for page in self.pages(table, given) for row in page]

    async def pages(self, path: str, query: Mapping[str, str]) -> AsyncIterator[list[Json]]:
        """Ends without an error only when the last page has been given."""
        url, followed = self._url(path, query), set()
        while True:
            reply = await self._patiently("GET", url, {"Prefer": f"odata.maxpagesize={PAGE_SIZE}"})
            page = await asyncio.to_thread(_json, reply)
            if not isinstance(page.get("value"), list):
                raise DataverseError("the reply holds no list of rows")
            yield page["value"]
            followed.add(url)
            if "@odata.nextLink" not in page:
                return
            url = str(page["@odata.nextLink"])
            if not url.startswith(self._root):  # the token would go with it
                raise DataverseError(f"the link to the next page leads away from {self._root}")
            if url in followed:
                raise DataverseError("the link to the next page leads back to an earlier one")

    async def update(self, updates: Sequence[batch.Update]) -> list[httpx.Response]:
        """One reply for each update that was tried. Never resent after a 429: the values would be old."""
        body = batch.batch_body(self._root, updates)
        reply = await self._send("POST", self._url("$batch"), batch.HEADERS, content=body)
        if reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
            return []
        replies = batch.batch_replies(_successful(reply))
        for each in replies:
            self._heed(each)
        return replies

    def _url(self, path: str, query: Mapping[str, str] | None = None) -> str:
        return self._root + path + (f"?{urlencode(query, safe='$,()/:', quote_via=quote)}" if query else "")

    async def _patiently(
        self, method: str, url: str, headers: Mapping[str, str] | None = None, **body: Any
    ) -> httpx.Response:
        for _ in range(_ATTEMPTS):
            await self.ready()
            reply = await self._send(method, url, headers or {}, **body)
            if reply.status_code != httpx.codes.TOO_MANY_REQUESTS:
                break
        return _successful(reply)

    async def _send(self, method: str, url: str, headers: Mapping[str, str], **body: Any) -> httpx.Response:
        for renew in (False, True):
            signed = {**headers, "Authorization": f"Bearer {await self.sign_in.token(renew=renew)}"}
            try:
                reply = await self._http.request(method, url, headers=signed, **body)
            except httpx.HTTPError as error:
                raise DataverseError(f"no answer from {self._root}: {error!r}") from error
            if reply.status_code != httpx.codes.UNAUTHORIZED:
                break
        self._heed(reply)
        return reply

    def _heed(self, reply: httpx.Response) -> None:
        if reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
            stated = reply.headers.get("Retry-After", "")
            wait = timedelta(seconds=int(stated) if stated.isdecimal() else _UNSTATED_WAIT_SECONDS)
            self._resume = max(self._resume, self._clock() + wait)


def refusal(reply: httpx.Response) -> DataverseError:
    try:
        cause = str(reply.json()["error"]["message"])[:500]
    except (ValueError, KeyError, TypeError):
        cause = reply.reason_phrase
    return DataverseError(f"Dataverse answered {reply.status_code}: {cause}", reply.status_code)


def _successful(reply: httpx.Response) -> httpx.Response:
    if not reply.is_success:
        raise refusal(reply)
    return reply


def _json(reply: httpx.Response) -> Json:
    """A proxy's or a sign-in page comes with a 200, and must not pass for an empty list."""
    try:
        body = reply.json()
    except ValueError:
        body = None
    if not isinstance(body, dict):
        kind = reply.headers.get("Content-Type", "untyped")
        raise DataverseError(f"the reply ({kind}) is not from the Dataverse Web API")
    return body
