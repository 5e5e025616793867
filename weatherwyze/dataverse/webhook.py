"""A tenant's webhook, taken only as a prompt to read again: its values may be late, or rolled back."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from weatherwyze.dataverse.columns import BOOKING_TABLE, DECISIVE
from weatherwyze.dataverse.prompts import open_bookings_of, prompt
from weatherwyze.dataverse.sync_state import own_user
from weatherwyze.db.database import Database


class Event(BaseModel):
    """The part of Dataverse's execution context that is read. Anything else is ignored."""

    message: str = Field(alias="MessageName")
    table: str = Field(alias="PrimaryEntityName")
    id: UUID = Field(alias="PrimaryEntityId")
    user: UUID | None = Field(None, alias="InitiatingUserId")
    parameters: list[dict[str, Any]] | None = Field(None, alias="InputParameters")

    def columns(self) -> set[str]:
        """Those that were submitted. Dataverse leaves them out of a payload over 256 KB."""
        for parameter in self.parameters or ():
            match parameter:
                case {"key": "Target", "value": {"Attributes": list(attributes)}}:
                    return {str(each.get("key")) for each in attributes if isinstance(each, dict)}
        return set()

    def can_change_a_verdict(self) -> bool:
        columns = self.columns()
        return self.message != "Update" or not columns or not columns.isdisjoint(DECISIVE[self.table])


async def take_event(database: Database, event: Event, now: datetime) -> None:
    if event.table not in DECISIVE:
        return
    # Our own writes are known by their user and not by their columns, which a large payload omits and
    # other plug-ins add to. With no user yet, the first poll is still to come and will read everything.
    if await database.read(own_user) in (None, event.user):
        return
    decisive = event.can_change_a_verdict()
    if event.table == BOOKING_TABLE:
        await database.write(prompt, [event.id], now, void=decisive)  # any edit changes the etag
    elif decisive:
        await database.write(_prompt_work_order, event.id, now)


def _prompt_work_order(connection: Connection, work_order_id: UUID, now: datetime) -> None:
    prompt(connection, open_bookings_of(connection, work_order_id, now), now, void=True)
