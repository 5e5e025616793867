"""Counts a run's requests, refuses those beyond its bounds, and can keep the replies."""

from collections import Counter
from pathlib import Path
from time import monotonic

import httpx

from weatherwyze.domain.causes import Cause
from weatherwyze.feeds.errors import SourceError

MOST_REQUESTS = 600  # to the weather services together, retries and redirects included
MOST_MINUTES = 15  # or a slow service would have the workflow cancelled, with no table


class Traffic:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.sent: Counter[str] = Counter()
        self.answered: Counter[str] = Counter()
        self.refused: Counter[str] = Counter()  # by the bound that was reached
        self._began = monotonic()

    def watch(self, source: str, client: httpx.AsyncClient) -> None:
        """Hooks, where a transport of our own would lose the product's proxy and TLS set-up."""

        async def count(_: httpx.Request) -> None:
            if bound := self._bound_reached():
                self.refused[bound] += 1
                raise SourceError(Cause.BUDGET_SPENT, f"the run has used its {bound}")
            self.sent[source] += 1

        async def keep(response: httpx.Response) -> None:
            self.answered[source] += 1
            if self.folder:
                name = f"{self.answered.total():03}-{source}.txt"
                await response.aread()
                _save(self.folder, name, response)

        client.event_hooks = {"request": [count], "response": [keep]}

    def _bound_reached(self) -> str | None:
        if self.sent.total() >= MOST_REQUESTS:
            return f"{MOST_REQUESTS} requests"
        return f"{MOST_MINUTES} minutes" if monotonic() - self._began >= MOST_MINUTES * 60 else None


def _save(folder: Path, name: str, response: httpx.Response) -> None:
    (folder / name).write_bytes(response.content)
    url = response.url.copy_with(userinfo=b"")  # a proxy's password
    with (folder / "index.tsv").open("a", encoding="utf-8") as index:
        print(name, response.status_code, url, sep="\t", file=index)
