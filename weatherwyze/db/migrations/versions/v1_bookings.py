"""Bookings, work orders and keys."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    texts = (
        "name address1 address2 address3 city state country postal_code location_postal_code "
        "account_postal_code work incident_type work_order_type"
    )
    degrees = "latitude longitude location_latitude location_longitude account_latitude account_longitude"
    op.create_table(
        "work_orders",
        sa.Column("id", sa.Uuid, primary_key=True),
        *(sa.Column(name, sa.Text) for name in texts.split()),
        *(sa.Column(name, sa.Double) for name in degrees.split()),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("synced", "readdressed")),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("modified", sa.DateTime, nullable=False),
    )
    times = ("confirmed", "checked_at", "alerts_confirmed", "valid_until", "shown_until")
    op.create_table(
        "bookings",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column(
            "work_order_id", sa.Uuid, sa.ForeignKey("work_orders.id", name="fk_bookings_work_order_id")
        ),
        *(sa.Column(name, sa.DateTime, nullable=False) for name in ("start", "end", "modified")),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("version", "question_version")),
        sa.Column("progress", sa.String(20), nullable=False),
        sa.Column("status", sa.String(10)),
        sa.Column("policy_digest", sa.String(128)),
        *(sa.Column(name, sa.Double) for name in ("latitude", "longitude")),
        *(sa.Column(name, sa.DateTime) for name in times),
        *(sa.Column(name, sa.Text) for name in ("name", "crew", "work", "summary", "verdict")),
    )
    for columns in (["start", "id"], ["end"], ["work_order_id"]):
        op.create_index(f"ix_bookings_{'_'.join(columns)}", "bookings", columns)
    op.create_table(
        "api_keys",
        sa.Column("digest", sa.String(64), primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.String(20), nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("revoked", sa.DateTime),
    )
