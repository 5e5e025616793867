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
