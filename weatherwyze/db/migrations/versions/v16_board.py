"""What the board counts and searches in SQL. `bookings/descriptions.py` fills it in for stored rows."""

import sqlalchemy as sa
from alembic import op

revision = "16"
down_revision = "15"


def upgrade() -> None:
    op.drop_column("bookings", "has_alerts")
    for name in ("words", "position", "work_names", "alert_names"):
        op.add_column("bookings", sa.Column(name, sa.Text))
    op.add_column("bookings", sa.Column("danger", sa.Integer, nullable=False, server_default="0"))
    op.add_column("bookings", sa.Column("early_until", sa.DateTime))
    if op.get_bind().dialect.name == "sqlite":
        keys = ["progress", "end", "id", "start", "status", "policy_digest", "checked_at", "shown_until"]
        rest = ["danger", "early_until", "alert_names", "position", "crew", "work_names", "words"]
        op.create_index("ix_bookings_board", "bookings", [*keys, *rest])
