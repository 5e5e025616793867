"""Calls to crews, and the messages of theirs that have yet to be sent."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, String, Table, Text, Uuid

from weatherwyze.db.columns import SERIAL, Utc, metadata

# `calls.Call` says what each column means.
calls = Table(
    "calls",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("booking_id", Uuid, nullable=False),
    Column("token", String(32), nullable=False, unique=True),
    Column("made", Utc, nullable=False),
    Column("notice", Text, nullable=False),
    Column("heard", Text, nullable=False),
    Column("is_stop", Boolean, nullable=False),
    Column("entry_id", SERIAL),
    Column("crew", Text),
    Column("crew_key", Text),
    Column("phone", Text),
    Column("email", Text),
    Column("failed", Boolean, nullable=False),
    Column("escalations", Integer, nullable=False),
    Column("escalate_at", Utc),
    Column("answered", Utc),
    Column("answered_by", Text),
    Column("eased", Utc),
    Column("confirmed", Utc),
    Column("closed", Utc),
    Column("begun", Boolean, nullable=False),
    Index(None, "closed", "booking_id"),
    sqlite_autoincrement=True,
)

# A row is removed once it is sent or given up. The booking's acts keep the record.
call_messages = Table(
    "call_messages",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("call_id", SERIAL, ForeignKey(calls.c.id, ondelete="CASCADE"), nullable=False),
    Column("purpose", String(20), nullable=False),
    Column("medium", String(10), nullable=False),
    Column("address", Text, nullable=False),
    Column("notice", Text, nullable=False),
    Column("urgency", Integer, nullable=False),  # the lowest goes first
    Column("attempts", Integer, nullable=False),
    Column("due", Utc, nullable=False),  # or the end of a lease or a backoff
    Index(None, "call_id"),
    sqlite_autoincrement=True,
)
