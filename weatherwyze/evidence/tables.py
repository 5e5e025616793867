"""The history, and the replies and policies that it rests on."""

from sqlalchemy import Column, Index, LargeBinary, String, Table, Uuid

from weatherwyze.db.columns import SERIAL, Utc, metadata

# Every `packed` is compressed with zlib.
bodies, policies = (
    Table(
        name,
        metadata,
        Column("digest", String(128), primary_key=True),
        Column("packed", LargeBinary, nullable=False),
    )
    for name in ("bodies", "policies")
)

history = Table(
    "history",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("booking_id", Uuid, nullable=False),  # no foreign key: history outlives its booking
    Column("time", Utc, nullable=False),
    Column("policy_digest", String(128), nullable=False),
    Column("packed", LargeBinary, nullable=False),
    Index(None, "booking_id", "id"),
    Index(None, "time"),
    sqlite_autoincrement=True,  # a pruned id is never given again
)

history_bodies = Table(
    "history_bodies",
    metadata,
    Column("entry_id", SERIAL, primary_key=True),
    Column("digest", String(128), primary_key=True),
    Index(None, "digest"),
)
