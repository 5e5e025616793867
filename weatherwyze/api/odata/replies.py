"""Replies in Dataverse's shape."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode
from uuid import UUID

import orjson
from fastapi import Request, Response

from weatherwyze.api.odata.options import Shape
from weatherwyze.api.odata.reads import ETAG, Listing, Record

ROOT = "/api/data/v9.2"
# A cached Go would outlive its weather.
_HEADERS = {"OData-Version": "4.0", "Cache-Control": "no-store"}


def json_reply(
    request: Request,
    context: str,
    body: Mapping[str, Any],
    status: int = 200,
    headers: Mapping[str, str] | None = None,
) -> Response:
    document = {"@odata.context": _address(request, f"$metadata#{context}"), **body}
    content = orjson.dumps(document, option=orjson.OPT_UTC_Z | orjson.OPT_OMIT_MICROSECONDS)
    return Response(content, status, {**_HEADERS, **(headers or {})}, "application/json")


def empty_reply(status: int, headers: Mapping[str, str] | None = None) -> Response:
    return Response(status_code=status, headers={**_HEADERS, **(headers or {})})


def row_reply(
    request: Request,
    shape: Shape,
    record: Record,
    status: int = 200,
    headers: Mapping[str, str] | None = None,
) -> Response:
    tagged = {"ETag": record[ETAG], **(headers or {})}
    return json_reply(request, f"{_context(shape)}/$entity", record, status, tagged)


def list_reply(request: Request, shape: Shape, listing: Listing, page_size: int | None) -> Response:
    body: dict[str, Any] = {} if listing.total is None else {"@odata.count": listing.total}
    body["value"] = listing.records
    if listing.skip_token:
        options = {**request.query_params, "$skiptoken": listing.skip_token}
        query = urlencode(options, safe="$,", quote_via=quote)
        body["@odata.nextLink"] = _address(request, f"{shape.table.set_name}?{query}")
    applied = {"Preference-Applied": f"odata.maxpagesize={page_size}"} if page_size else None
    return json_reply(request, _context(shape), body, headers=applied)


def saved_reply(
    request: Request, shape: Shape, record: Record, *, created: bool, representation: bool
) -> Response:
    key: UUID = record[shape.table.key.name]
    address = _address(request, f"{shape.table.set_name}({key})")
    headers = {"OData-EntityId": address, "Location": address, "ETag": record[ETAG]}
    if not representation:
        return empty_reply(204, headers)
    headers["Preference-Applied"] = "return=representation"
    return row_reply(request, shape, record, 201 if created else 200, headers)


def _address(request: Request, path: str) -> str:
    return f"{str(request.base_url).rstrip('/')}{ROOT}/{path}"


def _context(shape: Shape) -> str:
    if shape.columns == shape.table.columns:
        return shape.table.set_name
    return f"{shape.table.set_name}({','.join(column.name for column in shape.columns)})"
