"""The little of EntityDefinitions that Microsoft's client asks for before it reads or writes a table."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from odata_query import ast

from weatherwyze.api.odata.errors import BadRequest, quoted, refusals
from weatherwyze.api.odata.options import options_in
from weatherwyze.api.odata.replies import json_reply
from weatherwyze.api.odata.syntax import parse_filter
from weatherwyze.api.odata.tables import TABLES

_DEFINITIONS = {
    table.logical_name: {
        "LogicalName": table.logical_name,
        "EntitySetName": table.set_name,
        "PrimaryIdAttribute": table.key.name,
    }
    for table in TABLES
}
_PROPERTIES = ("LogicalName", "EntitySetName", "PrimaryIdAttribute")
_CHOICES = "Attributes/Microsoft.Dynamics.CRM.PicklistAttributeMetadata"

router = APIRouter(tags=["Table definitions"])


@router.get("/EntityDefinitions", responses=refusals())
def list_table_definitions(request: Request) -> Response:
    """Takes `$select`, and `$filter=LogicalName eq '...'`."""
    options = options_in(request.query_params, ("$select", "$filter"))
    wanted = options["$select"].split(",") if "$select" in options else _PROPERTIES
    if not set(wanted) <= set(_PROPERTIES):
        raise BadRequest(f"a table definition has only {', '.join(_PROPERTIES)}")
    names = [_table_in(parse_filter(options["$filter"]))] if "$filter" in options else list(_DEFINITIONS)
    found = [{key: _DEFINITIONS[name][key] for key in wanted} for name in names if name in _DEFINITIONS]
    return json_reply(request, "EntityDefinitions", {"value": found})


@router.get(f"/EntityDefinitions(LogicalName='{{table}}')/{_CHOICES}", responses=refusals(404))
def list_choice_columns(request: Request, table: str) -> Response:
    """Always empty: no column takes a label in place of its number."""
    options_in(request.query_params, ("$select", "$expand"))
    if table not in _DEFINITIONS:
        raise HTTPException(404, f"there is no table {quoted(table)}")
    return json_reply(request, f"EntityDefinitions('{table}')/{_CHOICES}", {"value": []})


def _table_in(node: Any) -> str:
    match node:
        case ast.Compare(ast.Eq(), ast.Identifier("LogicalName", ()), ast.String(name)):
            return str(name)
    raise BadRequest("table definitions take only the filter LogicalName eq '...'")
