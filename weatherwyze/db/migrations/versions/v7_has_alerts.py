"""Whether each booking's verdict names an alert."""

import json

import sqlalchemy as sa
from alembic import op

revision = "7"
down_revision = "6"


def upgrade() -> None:
    op.add_column("bookings", sa.Column("has_alerts", sa.Boolean, nullable=False, server_default=sa.false()))
    bookings = sa.table("bookings", sa.column("id"), sa.column("verdict"), sa.column("has_alerts"))
    connection = op.get_bind()
    stored = sa.select(bookings.c.id, bookings.c.verdict).where(bookings.c.verdict.is_not(None))
    rows = connection.execute(stored.execution_options(yield_per=1000))
    if alerted := [{"key": key} for key, text in rows if json.loads(text)["verdict"]["alerts"]]:
        mark = bookings.update().where(bookings.c.id == sa.bindparam("key")).values(has_alerts=sa.true())
        connection.execute(mark, alerted)
