"""Moves each verdict's text out of its booking's row, which every renewal writes again."""

import sqlalchemy as sa
from alembic import op

revision = "17"
down_revision = "16"


def upgrade() -> None:
    booking = sa.ForeignKey("bookings.id", name="fk_verdict_texts_booking_id", ondelete="CASCADE")
    op.create_table(
        "verdict_texts",
        sa.Column("booking_id", sa.Uuid, booking, primary_key=True),
        sa.Column("verdict", sa.Text, nullable=False),
    )
    op.execute("INSERT INTO verdict_texts SELECT id, verdict FROM bookings WHERE verdict IS NOT NULL")
    op.drop_column("bookings", "verdict")
