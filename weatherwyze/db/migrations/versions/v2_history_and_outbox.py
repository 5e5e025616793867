"""History with its source bodies and policies, and the outbox."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

_SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    _history()
    _outbox()


def _history() -> None:
    for name in ("bodies", "policies"):
        op.create_table(
            name,
            sa.Column("digest", sa.String(128), primary_key=True),
            sa.Column("packed", sa.LargeBinary, nullable=False),
        )
    op.create_table(
        "history",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("booking_id", sa.Uuid, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("policy_digest", sa.String(128), nullable=False),
        sa.Column("packed", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_history_booking_id_id", "history", ["booking_id", "id"])
    op.create_index("ix_history_time", "history", ["time"])
    op.create_table(
        "history_bodies",
        sa.Column("entry_id", _SERIAL, primary_key=True),
        sa.Column("digest", sa.String(128), primary_key=True),
    )
    op.create_index("ix_history_bodies_digest", "history_bodies", ["digest"])


def _outbox() -> None:
    booking = sa.ForeignKey("bookings.id", name="fk_announced_booking_id", ondelete="CASCADE")
    op.create_table(
        "announced",
        sa.Column("booking_id", sa.Uuid, booking, primary_key=True),
        sa.Column("hazards", sa.Text, nullable=False),
        sa.Column("review_at", sa.DateTime),
    )
    op.create_table(
        "outages",
        sa.Column("name", sa.String(40), primary_key=True),
        sa.Column("answering_since", sa.DateTime),
    )
    op.create_table(
        "notices",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("entry_id", _SERIAL),
        sa.Column("content", sa.Text, nullable=False),
        sa.Column("message_id", _SERIAL),
        sa.Column("place", sa.Integer),
        sqlite_autoincrement=True,
    )
    for column in ("entry_id", "message_id"):
        op.create_index(f"ix_notices_{column}", "notices", [column])
    op.create_table(
        "deliveries",
        sa.Column("message_id", _SERIAL, primary_key=True),
        sa.Column("channel", sa.String(60), primary_key=True),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due", sa.DateTime),
        sa.Column("delivered", sa.DateTime),
        sa.Column("named", sa.Integer),
    )
    op.create_index("ix_deliveries_due", "deliveries", ["due"])
