"""What /docs says of the routes. They read their own options and bodies, so FastAPI cannot see them."""

from collections.abc import Iterable
from typing import Any

from weatherwyze.api.bodies import json_body
from weatherwyze.api.odata.errors import refusals
from weatherwyze.api.odata.options import LARGEST_PAGE, LIST_OPTIONS, ROW_OPTIONS
from weatherwyze.api.odata.payloads import payload_model
from weatherwyze.api.odata.reads import ETAG
from weatherwyze.api.odata.tables import WORK_ORDER, Table

_OPTIONS = {
    "$select": "Columns, with commas between. The key is always given.",
    "$expand": f"`{WORK_ORDER}`, or `{WORK_ORDER}($select=msdyn_name,msdyn_city)`.",
    "$filter": "`eq ne lt le gt ge in`, `contains startswith endswith`, `and or not`. "
    "For bookings, as in `wwz_status eq 'stop' and endtime gt 2027-01-05T05:00:00Z`.",
    "$orderby": "Columns, each with `asc` or `desc`. Nulls are least.",
    "$top": f"Only the first rows, up to {LARGEST_PAGE:,}. A page size in `Prefer` cancels it.",
    "$count": "`true` adds `@odata.count`, the number of rows that match the filter.",
    "$skiptoken": "Part of `@odata.nextLink`.",
}
_PAGE_SIZE = {"Prefer": f"`odata.maxpagesize=N`, up to {LARGEST_PAGE:,}. Send it with every page."}
_REPRESENTATION = {"Prefer": "`return=representation` answers with the row."}
_IF_MATCH = {"If-Match": "The row's ETag, or `*` for any row that exists."}
_IF_NONE_MATCH = {"If-None-Match": "`*` creates, and never updates."}
_TEXT = {"type": "string"}

Arguments = dict[str, Any]  # for a route's decorator


def list_route(table: Table) -> Arguments:
    rows = {"type": "array", "items": _row(table)}
    page = {"@odata.count": {"type": "integer"}, "value": rows, "@odata.nextLink": _TEXT}
    return {
        "name": f"list_{table.set_name}",
        "summary": f"List {table.noun}s",
        "responses": {200: _json("One page.", {"type": "object", "properties": page}), **refusals()},
        "openapi_extra": {"parameters": _parameters(table, LIST_OPTIONS, _PAGE_SIZE)},
    }


def read_route(table: Table) -> Arguments:
    return {
        "name": f"read_{table.logical_name}",
        "summary": f"Read a {table.noun}",
        "responses": {200: _json("The row.", _row(table)), **refusals(404)},
        "openapi_extra": {"parameters": _parameters(table, ROW_OPTIONS, {})},
    }


def create_route(table: Table) -> Arguments:
    return _saving(table, "create", f"Create a {table.noun}", _REPRESENTATION, {})


def upsert_route(table: Table) -> Arguments:
    headers = _REPRESENTATION | _IF_MATCH | _IF_NONE_MATCH
    updated = {200: _json("The changed row, if `Prefer` asked for it.", _row(table))}
    return _saving(table, "upsert", f"Create or change a {table.noun}", headers, updated)


def delete_route(table: Table) -> Arguments:
    return {
        "name": f"delete_{table.logical_name}",
        "summary": f"Delete a {table.noun}",
        "status_code": 204,
        "responses": refusals(403, 404, 412),
        "openapi_extra": {"parameters": _parameters(table, (), _IF_MATCH)},
    }


def _saving(
    table: Table, verb: str, summary: str, headers: dict[str, str], more: dict[int, Any]
) -> Arguments:
    created = _json("The new row, if `Prefer` asked for it.", _row(table))
    return {
        "name": f"{verb}_{table.logical_name}",
        "summary": summary,
        "status_code": 204,
        "response_description": "Saved. `OData-EntityId` is the row's address, and `ETag` its version.",
        "responses": {**more, 201: created, **refusals(403, 404, 412, 413)},
        "openapi_extra": {
            "parameters": _parameters(table, ROW_OPTIONS, headers),
            **json_body(payload_model(table)),
        },
    }


def _parameters(table: Table, options: Iterable[str], headers: dict[str, str]) -> list[dict[str, Any]]:
    query = {name: _OPTIONS[name] for name in options if name != "$expand" or table.work_order}
    return [
        {"name": name, "in": place, "description": about, "schema": _TEXT}
        for place, described in (("query", query), ("header", headers))
        for name, about in described.items()
    ]


def _json(description: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _row(table: Table) -> dict[str, Any]:
    properties: dict[str, Any] = {ETAG: _TEXT}
    for column in table.columns:
        schema = column.kind.adapter.json_schema()
        properties[column.name] = schema | {"type": [schema["type"], "null"], "description": column.about}
    return {"type": "object", "properties": properties}
