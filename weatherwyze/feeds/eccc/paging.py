"""Reads a whole OGC API collection, and proves it by counting."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NamedTuple

import orjson
from pydantic import BaseModel, Field, NonNegativeInt

from weatherwyze.domain.causes import Cause
from weatherwyze.feeds.errors import SourceError, reading
from weatherwyze.feeds.fetch import Fetcher
from weatherwyze.feeds.fields import MOST_FEATURES

# The server's maximum. Its order is unstable, so a second page can skip rows: best not to need one.
PAGE_SIZE = 10_000
MOST_PAGES = 500


class _Page(BaseModel):
    features: list[Any] = Field(max_length=MOST_FEATURES)
    matched: NonNegativeInt = Field(alias="numberMatched", strict=True)


class Listing(NamedTuple):
    features: list[dict[str, Any]]  # distinct by id
    matched: int  # the server's own total
    url: str
    age: timedelta
    error: SourceError | None  # why it is not complete


async def read_collection(
    fetcher: Fetcher, name: str, query: Mapping[str, str] | None = None, page_size: int = PAGE_SIZE
) -> Listing:
    """Raises only when the first page fails; what a later failure leaves can still warn."""
    features: dict[str, dict[str, Any]] = {}
    totals: list[int] = []
    offset, url, age, error = 0, "", timedelta(), None
    for _ in range(MOST_PAGES):
        # The offset is ours: the server's "next" link drops f=json.
        asked = {"f": "json", **(query or {}), "limit": page_size} | ({"offset": offset} if offset else {})
        try:
            reply = await fetcher.get(f"/collections/{name}/items", asked)  # type: ignore[arg-type]
            with reading(f"the {name} list"):
                page = _Page.model_validate(orjson.loads(reply.content))
        except SourceError as failure:
            if not totals:
                raise
            error = SourceError(Cause.INCOMPLETE, str(failure))
            break
        url, age, before = url or reply.url, max(age, reply.age), len(features)
        named = [f for f in page.features if isinstance(f, dict) and f.get("id") is not None]
        if len(named) < len(page.features):
            error = SourceError(Cause.INCOMPLETE, f"{name}: an entry has no id")
        features |= {str(f["id"]): f for f in named}
        totals.append(page.matched)
        offset += len(page.features)
        if offset >= page.matched or len(features) == before:
            break
    if not error and set(totals) != {len(features)}:
        error = SourceError(
            Cause.INCOMPLETE, f"{name}: received {len(features)} distinct of {totals[-1]} matched"
        )
    return Listing(list(features.values()), totals[-1], url, age, error)
