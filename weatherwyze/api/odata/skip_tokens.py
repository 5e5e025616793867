"""A page's bookmark, as the $skiptoken of the next page's address. The server keeps nothing."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence

import orjson

from weatherwyze.api.odata.errors import BadRequest
from weatherwyze.api.odata.options import Ordering
from weatherwyze.api.odata.values import Kind
from weatherwyze.db.pages import Bookmark


def token_of(bookmark: Bookmark, orderings: Sequence[Ordering]) -> str:
    return urlsafe_b64encode(orjson.dumps([_described(orderings), *bookmark])).decode()


def bookmark_in(token: str, orderings: Sequence[Ordering]) -> Bookmark:
    try:
        described, *values, row_id = orjson.loads(urlsafe_b64decode(token))
        if described != _described(orderings):
            raise ValueError("it marks a place in another order")
        marks = (
            None if value is None else _in_sql(ordering.column.kind).adapter.validate_python(value)
            for ordering, value in zip(orderings, values, strict=True)
        )
        return (*marks, Kind.GUID.adapter.validate_python(row_id))
    except (ValueError, TypeError):
        raise BadRequest("$skiptoken does not fit this query; follow @odata.nextLink unaltered") from None


def _in_sql(kind: Kind) -> Kind:
    return Kind.NUMBER if kind is Kind.HEIGHT else kind


def _described(orderings: Sequence[Ordering]) -> str:
    return ",".join(f"{'-' if descending else ''}{column.name}" for column, descending in orderings)
