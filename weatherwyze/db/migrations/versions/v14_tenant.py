"""What a tile was written from, and which details came from a tenant."""

import sqlalchemy as sa
from alembic import op

revision = "14"
down_revision = "13"


def upgrade() -> None:
    op.drop_column("dataverse_bookings", "written_status")
    op.drop_column("dataverse_bookings", "written_until")
    op.add_column("dataverse_bookings", sa.Column("written_unanswered", sa.Boolean))
    op.add_column("dataverse_bookings", sa.Column("written_job", sa.Text))
    op.add_column("dataverse_bookings", sa.Column("written_zone", sa.Text))
    op.add_column("dataverse_bookings", sa.Column("written_verdict", sa.Text))
    for name in ("account", "asset"):
        op.add_column("work_orders", sa.Column(f"{name}_id", sa.Uuid))
        op.add_column("work_orders", sa.Column(f"{name}_name", sa.Text))
    op.create_table(
        "dataverse_crews",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("details", sa.JSON, nullable=False),
    )
