"""The columns that a tile shows, and those whose edit can change a verdict."""

from typing import NamedTuple

from httpx import codes

from weatherwyze.dataverse.client import Dataverse, Json
from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.text.tile import LONGEST_TILE

BOOKING_TABLE, STATUS_TABLE, ORDER_TABLE = "bookableresourcebooking", "bookingstatus", "msdyn_workorder"

DECISIVE = {
    BOOKING_TABLE: (
        *("starttime", "endtime", "duration", "statecode", "bookingstatus", "msdyn_workorder"),
        *("msdyn_worklocation", "msdyn_latitude", "msdyn_longitude"),
    ),
    ORDER_TABLE: (
        *("msdyn_address1", "msdyn_address2", "msdyn_address3", "msdyn_city", "msdyn_stateorprovince"),
        *(
            "msdyn_postalcode",
            "msdyn_country",
            "msdyn_latitude",
            "msdyn_longitude",
            "msdyn_functionallocation",
        ),
        *("msdyn_serviceaccount", "msdyn_primaryincidenttype", "msdyn_workordertype", "msdyn_customerasset"),
    ),
}


class TileColumn(NamedTuple):
    table: str
    name: str
    label: str
    type: str
    length: int = 0

    @property
    def attributes(self) -> str:
        return f"EntityDefinitions(LogicalName='{self.table}')/Attributes"

    def definition(self, language: int) -> Json:
        text = {"MaxLength": self.length, "FormatName": {"Value": "Text"}}
        time = {"Format": "DateAndTime", "DateTimeBehavior": {"Value": "UserLocal"}}
        return {
            "@odata.type": f"Microsoft.Dynamics.CRM.{self.type}AttributeMetadata",
            "AttributeType": self.type,
            "AttributeTypeName": {"Value": f"{self.type}Type"},
            "SchemaName": self.name,
            "DisplayName": {"LocalizedLabels": [{"Label": self.label, "LanguageCode": language}]},
            "RequiredLevel": {"Value": "None"},
            "IsAuditEnabled": {"Value": False},  # the heartbeat would fill the audit log
            **(text if self.length else time),
        }


TILE_COLUMNS = (
    TileColumn(BOOKING_TABLE, "wwz_status", "Weather Status", "String", 20),
    TileColumn(BOOKING_TABLE, "wwz_summary", "Weather Summary", "String", LONGEST_TILE),
    TileColumn(BOOKING_TABLE, "wwz_validuntil", "Weather Valid Until", "DateTime"),
)
HEARTBEAT_COLUMNS = (
    TileColumn(STATUS_TABLE, "wwz_liveuntil", "Weather Live Until", "DateTime"),
    TileColumn(STATUS_TABLE, "wwz_expiry", "Weather Expiry", "String", LONGEST_TILE),
)


async def column_id(dataverse: Dataverse, column: TileColumn) -> str | None:
    """None when it is missing. One that has the name and cannot hold the values is an error."""
    try:
        found = await dataverse.get(f"{column.attributes}(LogicalName='{column.name}')")
    except DataverseError as error:
        if error.status == codes.NOT_FOUND:
            return None
        raise
    if found.get("AttributeType") != column.type or (found.get("MaxLength") or 0) < column.length:
        needed = f"text of at least {column.length} characters" if column.length else "a date and time"
        raise DataverseError(f"the column {column.name} exists, but must be {needed}")
    return str(found["MetadataId"])
