"""The state of the sync with a tenant, and of each of its bookings."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.create_table(
        "dataverse_sync",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("last_success", sa.DateTime),
        sa.Column("failing_since", sa.DateTime),
        sa.Column("last_error", sa.Text),
        sa.Column("user_id", sa.Uuid),
    )
    times = ("read_at", "prompted_at", "written_until", "written_at", "retry_at")
    op.create_table(
        "dataverse_bookings",
        sa.Column("id", sa.Uuid, primary_key=True),
        *(sa.Column(name, sa.DateTime) for name in times),
        *(sa.Column(name, sa.Text) for name in ("etag", "tile_status", "tile_text", "written_summary")),
        sa.Column("written_edition", sa.BigInteger),
        sa.Column("written_status", sa.String(10)),
    )
    op.create_index("ix_dataverse_bookings_prompted_at", "dataverse_bookings", ["prompted_at"])
    stopped = sa.text("status = 'stop'")
    op.create_index(
        "ix_bookings_stopped", "bookings", ["shown_until"], sqlite_where=stopped, postgresql_where=stopped
    )
