"""Counts a run's requests, refuses those beyond its bound, and can keep the replies."""

from collections import Counter
from pathlib import Path

import httpx

from weatherwyze.domain.causes import Cause
from weatherwyze.sources.errors import SourceError

MOST_REQUESTS = 600  # to the three weather services together, retries and redirects included


class Traffic:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.sent: Counter[str] = Counter()
        self.answered: Counter[str] = Counter()
        self.refused = 0

    def watch(self, source: str, client: httpx.AsyncClient) -> None:
        """Hooks, where a transport of our own would lose the product's proxy and TLS set-up."""

        async def count(_: httpx.Request) -> None:
            if self.sent.total() >= MOST_REQUESTS:
                self.refused += 1
                raise SourceError(Cause.BUDGET_SPENT, f"the run has sent its {MOST_REQUESTS} requests")
            self.sent[source] += 1

        async def keep(response: httpx.Response) -> None:
            self.answered[source] += 1
            if self.folder:
                name = f"{self.answered.total():03}-{source}.txt"
                await response.aread()
                _save(self.folder, name, response)

        client.event_hooks = {"request": [count], "response": [keep]}


def _save(folder: Path, name: str, response: httpx.Response) -> None:
    (folder / name).write_bytes(response.content)
    url = response.url.copy_with(userinfo=b"")  # a proxy's password
    with (folder / "index.tsv").open("a", encoding="utf-8") as index:
        print(name, response.status_code, url, sep="\t", file=index)
