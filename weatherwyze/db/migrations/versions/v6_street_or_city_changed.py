"""Marks a work order whose street or city has changed since its coordinates did."""

import sqlalchemy as sa
from alembic import op

revision = "6"
down_revision = "5"


def upgrade() -> None:
    op.add_column(
        "work_orders",
        sa.Column("street_or_city_changed", sa.Boolean, nullable=False, server_default=sa.false()),
    )
