"""Rulings, calls to crews, the record of who did what, and the heartbeat's lapses."""

import sqlalchemy as sa
from alembic import op

revision = "12"
down_revision = "11"

_SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.add_column("bookings", sa.Column("rulings", sa.Text))
    op.add_column("dataverse_bookings", sa.Column("ruled_until", sa.DateTime))
    op.create_table(
        "kept_stops",
        sa.Column("booking_id", sa.Uuid, primary_key=True),
        sa.Column("rulings", sa.Text, nullable=False),
    )
    _add_to_history()
    _add_to_the_outbox()
    op.create_table(
        "acts",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("booking_id", sa.Uuid, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("kind", sa.String(30), nullable=False),
        sa.Column("content", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_acts_booking_id_id", "acts", ["booking_id", "id"])
    op.create_index("ix_acts_time", "acts", ["time"])
    op.create_table(
        "calls",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("booking_id", sa.Uuid, nullable=False),
        sa.Column("token", sa.String(32), nullable=False),
        sa.Column("made", sa.DateTime, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("notice", "heard")),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("is_stop", "failed", "begun")),
        sa.Column("entry_id", _SERIAL),
        *(sa.Column(name, sa.Text) for name in ("crew", "crew_key", "phone", "email", "answered_by")),
        sa.Column("escalations", sa.Integer, nullable=False),
        *(
            sa.Column(name, sa.DateTime)
            for name in ("escalate_at", "answered", "eased", "confirmed", "closed")
        ),
        sa.UniqueConstraint("token", name="uq_calls_token"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_calls_closed_booking_id", "calls", ["closed", "booking_id"])
    call = sa.ForeignKey("calls.id", name="fk_call_messages_call_id", ondelete="CASCADE")
    op.create_table(
        "call_messages",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("call_id", _SERIAL, call, nullable=False),
        sa.Column("purpose", sa.String(20), nullable=False),
        sa.Column("medium", sa.String(10), nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("address", "notice")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("urgency", "attempts")),
        sa.Column("due", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_call_messages_call_id", "call_messages", ["call_id"])
    op.create_table(
        "lapses",
        sa.Column("id", _SERIAL, primary_key=True),
        *(sa.Column(name, sa.DateTime, nullable=False) for name in ("start", "end")),
    )


def _add_to_history() -> None:
    op.add_column("history", sa.Column("status", sa.String(10)))
    for name in ("start", "end"):
        op.add_column("history", sa.Column(name, sa.DateTime))
    for name in ("customer", "crew"):
        op.add_column("history", sa.Column(name, sa.Text))
    op.create_index("ix_history_status_end", "history", ["status", "end"])


def _add_to_the_outbox() -> None:
    op.add_column("notices", sa.Column("booking_id", sa.Uuid))
    op.add_column("notices", sa.Column("territory", sa.Text))
    op.add_column("deliveries", sa.Column("overtaken", sa.Text))
    for table in ("notices", "deliveries"):
        op.add_column(table, sa.Column("is_stop", sa.Boolean, nullable=False, server_default=sa.false()))
    # What was waiting keeps its order, since it names no booking by which a later Stop could withdraw it.
    deliveries = sa.table("deliveries", sa.column("due"), sa.column("is_stop", sa.Boolean))
    op.execute(deliveries.update().where(deliveries.c.due.is_not(None)).values(is_stop=True))
