"""The three columns that a tile shows, and how a tenant gets them."""

from collections.abc import AsyncIterator
from typing import NamedTuple

from httpx import codes

from weatherwyze.dataverse.client import Dataverse, Json
from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.text.tile import LONGEST_TILE

BOOKING_TABLE = "bookableresourcebooking"

_ATTRIBUTES = f"EntityDefinitions(LogicalName='{BOOKING_TABLE}')/Attributes"
_PUBLISH = f"<importexportxml><entities><entity>{BOOKING_TABLE}</entity></entities></importexportxml>"


class TileColumn(NamedTuple):
    name: str
    label: str
    type: str
    length: int = 0


TILE_COLUMNS = (
    TileColumn("wwz_status", "Weather Status", "String", 20),
    TileColumn("wwz_summary", "Weather Summary", "String", LONGEST_TILE),
    TileColumn("wwz_validuntil", "Weather Valid Until", "DateTime"),
)


async def has_column(dataverse: Dataverse, column: TileColumn) -> bool:
    """One that has the name and cannot hold the values is an error."""
    try:
        found = await dataverse.get(f"{_ATTRIBUTES}(LogicalName='{column.name}')")
    except DataverseError as error:
        if error.status == codes.NOT_FOUND:
            return False
        raise
    if found.get("AttributeType") != column.type or (found.get("MaxLength") or 0) < column.length:
        needed = f"text of at least {column.length} characters" if column.length else "a date and time"
        raise DataverseError(f"the column {column.name} exists, but must be {needed}")
    return True


async def create_columns(dataverse: Dataverse) -> AsyncIterator[tuple[str, bool]]:
    """Gives each column's name and whether it was made, and then publishes. It alters none that exists."""
    language = await _base_language(dataverse)
    for column in TILE_COLUMNS:
        missing = not await has_column(dataverse, column)
        if missing:
            await dataverse.post(_ATTRIBUTES, _definition(column, language))
        yield column.name, missing
    await dataverse.post("PublishXml", {"ParameterXml": _PUBLISH})


async def _base_language(dataverse: Dataverse) -> int:
    """A label must be given in it."""
    match await dataverse.get("organizations", {"$select": "languagecode"}):
        case {"value": [{"languagecode": int(code)}]}:
            return code
    raise DataverseError("the environment does not give its base language")


def _definition(column: TileColumn, language: int) -> Json:
    text = {"MaxLength": column.length, "FormatName": {"Value": "Text"}}
    time = {"Format": "DateAndTime", "DateTimeBehavior": {"Value": "UserLocal"}}
    return {
        "@odata.type": f"Microsoft.Dynamics.CRM.{column.type}AttributeMetadata",
        "AttributeType": column.type,
        "AttributeTypeName": {"Value": f"{column.type}Type"},
        "SchemaName": column.name,
        "DisplayName": {"LocalizedLabels": [{"Label": column.label, "LanguageCode": language}]},
        "RequiredLevel": {"Value": "None"},
        "IsAuditEnabled": {"Value": False},  # renewals would fill the audit log
        **(text if column.length else time),
    }
