"""Previews of files, the lists that they were saved as, and what each import changed."""

from sqlalchemy import BigInteger, Column, ForeignKey, Index, Integer, LargeBinary, String, Table, Text, Uuid

from weatherwyze.db.columns import SERIAL, Utc, metadata

uploads = Table(
    "uploads",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("owner", Text, nullable=False),  # the caller's digest
    Column("file_name", Text, nullable=False),
    Column("received", Utc, nullable=False),
    Column("row_count", Integer, nullable=False),
    Column("reading", Text, nullable=False),  # JSON
    Column("run", Uuid),  # the check that may write verdicts; None when there is none to wait for
    Column("run_seen", Utc),
    Column("rows_done", Integer, nullable=False),
    Column("policy_digest", String(128)),
)

# Apart, since SQLite writes a whole row again whenever its progress changes.
upload_files = Table(
    "upload_files",
    metadata,
    Column("upload_id", Uuid, ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

# The file's rows in order, and then the bookings that have gone from its list.
upload_lines = Table(
    "upload_lines",
    metadata,
    Column("upload_id", Uuid, ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("kind", String(10), nullable=False),
    Column("urgency", Integer),  # None unless the dispatcher must see it before saving
    Column("booking_id", Uuid),
    Column("change", Text, nullable=False),  # JSON
    Column("standing", String(10)),  # None for a line that is not judged
    Column("shown_until", Utc),
    Column("question_version", BigInteger),  # of its booking, when it was judged
    Column("checked", LargeBinary),  # compressed JSON
)

imports = Table(
    "imports",
    metadata,
    Column("number", SERIAL, primary_key=True),
    Column("id", Uuid, nullable=False, unique=True),  # its upload's, so that a double click saves once
    Column("list_id", Uuid, nullable=False),
    Column("file_name", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("saved_by", Text, nullable=False),
    Column("saved_at", Utc, nullable=False),
    Column("counts", Text, nullable=False),  # JSON
    Column("undone_by", Text),
    Column("undone_at", Utc),
    Index(None, "list_id"),
    sqlite_autoincrement=True,
)

import_steps = Table(
    "import_steps",
    metadata,
    Column("import_number", BigInteger, ForeignKey("imports.number", ondelete="CASCADE"), primary_key=True),
    Column("booking_id", Uuid, primary_key=True),
    Column("step", Text, nullable=False),  # JSON
)

listings = Table(
    "listings",
    metadata,
    Column("booking_id", Uuid, primary_key=True),  # no foreign key: it tells that a booking was removed
    Column("list_id", Uuid, nullable=False),
    Column("row_key", Uuid, nullable=False),
    Column("listed_at", Utc, nullable=False),
    Column("job", Text, nullable=False),  # JSON
    Index(None, "list_id"),
    Index(None, "row_key"),
)
