"""A job's height, machine, customer and daily hours."""

import sqlalchemy as sa
from alembic import op

revision = "10"
down_revision = "9"


def upgrade() -> None:
    op.add_column("work_orders", sa.Column("height", sa.Double))
    op.add_column("work_orders", sa.Column("equipment", sa.Text))
    op.add_column("work_orders", sa.Column("customer", sa.Text))
    op.add_column("bookings", sa.Column("daily_hours", sa.Text))
