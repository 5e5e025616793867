"""Crews, and people who sign in as themselves."""

import sqlalchemy as sa
from alembic import op

revision = "11"
down_revision = "10"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("name", sa.Text))
    op.add_column("sessions", sa.Column("role", sa.String(20)))
    op.create_table(
        "crews",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("phone", sa.Text),
        sa.Column("email", sa.Text),
        sa.Column("language", sa.String(2)),
        sa.Column("units", sa.String(10)),
        sa.Column("territory", sa.Text),
        sa.Column("supervisor_name", sa.Text),
        sa.Column("supervisor_phone", sa.Text),
        sa.Column("supervisor_email", sa.Text),
    )
