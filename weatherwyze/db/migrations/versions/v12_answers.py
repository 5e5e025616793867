"""Rulings, calls to crews, and the record of who did what."""

import sqlalchemy as sa
from alembic import op

revision = "12"
down_revision = "11"


def upgrade() -> None:
    op.add_column("bookings", sa.Column("rulings", sa.Text))
