"""The history, and the replies and policies that it rests on."""

from sqlalchemy import Column, Index, LargeBinary, String, Table, Text, Uuid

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
    # For reports, which would otherwise unpack every entry. Entries from before version 0.3.0 have none.
    Column("status", String(10)),
    Column("start", Utc),
    Column("end", Utc),
    Column("customer", Text),
    Column("crew", Text),
    Index(None, "booking_id", "id"),
    Index(None, "time"),
    Index(None, "status", "end"),
    sqlite_autoincrement=True,  # a pruned id is never given again
)

history_bodies = Table(
    "history_bodies",
    metadata,
    Column("entry_id", SERIAL, primary_key=True),
    Column("digest", String(128), primary_key=True),
    Index(None, "digest"),
)
