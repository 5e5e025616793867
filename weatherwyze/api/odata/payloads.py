"""What a client may send in a POST or a PATCH."""

from functools import cache
from typing import Any

from fastapi import Request
from pydantic import BaseModel, ConfigDict, Field, create_model

from weatherwyze.api.bodies import parsed
from weatherwyze.api.odata.tables import Column, Table


@cache
def _writable(table: Table) -> dict[str, Column]:
    return {column.written_as or column.name: column for column in table.columns if column.field}


@cache
def payload_model(table: Table) -> type[BaseModel]:
    # A plain default would be documented as null, and a column that is left out is not cleared.
    fields: dict[str, Any] = {
        name: (column.accepts, Field(default_factory=lambda: None, title=name, description=column.about))
        for name, column in _writable(table).items()
    }
    config = ConfigDict(extra="forbid", strict=True, json_schema_extra={"examples": [dict(table.example)]})
    return create_model(table.logical_name, __config__=config, **fields)


async def changes_in(request: Request, table: Table) -> dict[str, Any]:
    """The columns that were sent, under the names of their fields in Booking or WorkOrder."""
    payload = await parsed(request, payload_model(table))
    return {
        column.field: getattr(payload, name)
        for name, column in _writable(table).items()
        if column.field and name in payload.model_fields_set
    }
