"""The product's own checker and fetchers, called one step at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from typing import TypeVar

import pytest

from live_checks.traffic import Traffic
from weatherwyze.bootstrap import open_checker
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.question import Position
from weatherwyze.feeds.deadline import PATIENCE
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.fetch import Fetcher, Reply
from weatherwyze.geo.sites import find_site
from weatherwyze.policy.load import load_policy
from weatherwyze.settings import Settings

T = TypeVar("T")


class Contact:
    def __init__(self, settings: Settings, traffic: Traffic) -> None:
        # The checks name shipped kinds of work, which a site's own policy may lack.
        self.checker = open_checker(settings, policy=load_policy(None))
        # Their own checks ask for little. A verdict would read half an hour of a satellite's files.
        self.checker.sources.observers.clear()
        self._traffic = traffic
        self._loop = asyncio.Runner()
        self._unreachable: set[str] = set()
        for fetcher in self.checker.sources.fetchers.values():
            traffic.watch(_service_of(fetcher), fetcher.client)

    def close(self) -> None:
        self._loop.run(self.checker.sources.aclose())
        self._loop.close()

    def ask(self, feed: str, request: Callable[[Fetcher], Awaitable[T]]) -> T:
        """Waits as long as the product would. A source that has never answered is tried only once."""
        source = _service_of(fetcher := self.checker.sources.fetchers[feed])
        if source not in self._unreachable:
            try:
                return self._loop.run(_in_time(request(fetcher), source))
            except SourceError as error:
                if self._traffic.answered[source] or error.cause is Cause.BUDGET_SPENT:
                    raise
                self._unreachable.add(source)
        pytest.fail(f"no contact with {source} at {fetcher.root.netloc.decode()}")

    def get(self, feed: str, path: str, query: Mapping[str, str | int] | None = None) -> Reply:
        return self.ask(feed, lambda fetcher: fetcher.get(path, query))

    def check(self, position: Position, start: datetime, end: datetime, work: str) -> Checked:
        question = self.checker.question(find_site(*position), start, end, work)
        return self._loop.run(self.checker.check(question))


def _service_of(fetcher: Fetcher) -> str:
    return fetcher.pause.host.upper()


async def _in_time(request: Awaitable[T], source: str) -> T:
    try:
        return await asyncio.wait_for(request, PATIENCE)
    except TimeoutError:
        raise SourceError(Cause.TIMED_OUT, f"{source} gave no answer in {PATIENCE:.1f} s") from None
