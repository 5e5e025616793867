"""What the watch last saw, for every replica to read."""

from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel
from sqlalchemy import Column, Connection, Integer, Table, Text, delete, insert, select

from weatherwyze.db.columns import metadata

watch_state = Table(
    "watch_state",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # there is one row
    Column("state", Text, nullable=False),  # JSON
)


class FeedRecord(NamedTuple):
    last_success: datetime | None = None
    first_failure: datetime | None = None  # since the last success
    last_failure: datetime | None = None


class WatchState(BaseModel, frozen=True):
    swept: datetime | None = None  # when the last pass over the bookings ended
    feeds: dict[str, FeedRecord] = {}
    gaps: dict[str, int] = {}  # bookings with a blocking gap, by cause
    waiting: int = 0  # bookings queued for a fetch


def load_watch_state(connection: Connection) -> WatchState:
    saved = connection.scalar(select(watch_state.c.state))
    return WatchState.model_validate_json(saved) if saved else WatchState()


def save_watch_state(connection: Connection, state: WatchState) -> None:
    connection.execute(delete(watch_state))
    connection.execute(insert(watch_state).values(id=1, state=state.model_dump_json()))
