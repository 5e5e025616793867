"""Previews and imports of spreadsheets."""

import sqlalchemy as sa
from alembic import op

revision = "15"
down_revision = "14"


def upgrade() -> None:
    _create_previews()
    _create_imports()


def _create_previews() -> None:
    op.create_table(
        "uploads",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("file_name", sa.Text, nullable=False),
        sa.Column("received", sa.DateTime, nullable=False),
        sa.Column("row_count", sa.Integer, nullable=False),
        sa.Column("reading", sa.Text, nullable=False),
        sa.Column("run", sa.Uuid),
        sa.Column("run_seen", sa.DateTime),
        sa.Column("rows_done", sa.Integer, nullable=False),
        sa.Column("policy_digest", sa.String(128)),
    )
    op.create_table(
        "upload_files",
        sa.Column("upload_id", sa.Uuid, sa.ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "upload_lines",
        sa.Column("upload_id", sa.Uuid, sa.ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("kind", sa.String(10), nullable=False),
        sa.Column("urgency", sa.Integer),
        sa.Column("booking_id", sa.Uuid),
        sa.Column("change", sa.Text, nullable=False),
        sa.Column("standing", sa.String(10)),
        sa.Column("shown_until", sa.DateTime),
        sa.Column("question_version", sa.BigInteger),
        sa.Column("checked", sa.LargeBinary),
    )


def _create_imports() -> None:
    op.create_table(
        "imports",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("id", sa.Uuid, nullable=False),
        sa.Column("list_id", sa.Uuid, nullable=False),
        sa.Column("file_name", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("saved_by", sa.Text, nullable=False),
        sa.Column("saved_at", sa.DateTime, nullable=False),
        sa.Column("counts", sa.Text, nullable=False),
        sa.Column("undone_by", sa.Text),
        sa.Column("undone_at", sa.DateTime),
        sa.UniqueConstraint("id", name="uq_imports_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_imports_list_id", "imports", ["list_id"])
    op.create_table(
        "import_steps",
        sa.Column(
            "import_number",
            sa.BigInteger,
            sa.ForeignKey("imports.number", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("booking_id", sa.Uuid, primary_key=True),
        sa.Column("step", sa.Text, nullable=False),
    )
    op.create_table(
        "listings",
        sa.Column("booking_id", sa.Uuid, primary_key=True),
        sa.Column("list_id", sa.Uuid, nullable=False),
        sa.Column("row_key", sa.Uuid, nullable=False),
        sa.Column("listed_at", sa.DateTime, nullable=False),
        sa.Column("job", sa.Text, nullable=False),
    )
    op.create_index("ix_listings_list_id", "listings", ["list_id"])
    op.create_index("ix_listings_row_key", "listings", ["row_key"])
