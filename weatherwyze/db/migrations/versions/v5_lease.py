"""The watch's lease, state, NWS points and indexes."""

import sqlalchemy as sa
from alembic import op

revision = "5"
down_revision = "4"


def upgrade() -> None:
    op.create_table(
        "lease",
        sa.Column("holder", sa.Uuid, primary_key=True),
        sa.Column("expires", sa.DateTime, nullable=False),
    )
    op.create_table(
        "watch_state",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("state", sa.Text, nullable=False),
    )
    op.create_table(
        "points",
        sa.Column("latitude", sa.Double, primary_key=True),
        sa.Column("longitude", sa.Double, primary_key=True),
        sa.Column("cell", sa.Text),
        sa.Column("zones", sa.Text, nullable=False),
        sa.Column("place", sa.Text, nullable=False),
        sa.Column("fetched", sa.DateTime, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("packed", sa.LargeBinary, nullable=False),
    )
    op.create_index("ix_points_fetched", "points", ["fetched"])
    op.create_index("ix_bookings_progress_start_id", "bookings", ["progress", "start", "id"])
    op.create_index("ix_work_orders_modified", "work_orders", ["modified"])
    unchecked = sa.text("status IS NULL")
    op.create_index(
        "ix_bookings_unchecked", "bookings", ["modified"], sqlite_where=unchecked, postgresql_where=unchecked
    )
