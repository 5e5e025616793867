"""Bookings and work orders."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    Text,
    Uuid,
    false,
)

from weatherwyze.db.columns import Utc, metadata

work_orders = Table(
    "work_orders",
    metadata,
    Column("id", Uuid, primary_key=True),
    *(
        Column(name, Text)
        for name in ("name", "address1", "address2", "address3", "city", "state", "country")
    ),
    *(
        column
        for owner in ("", "location_", "account_")
        for column in (
            Column(f"{owner}latitude", Double),
            Column(f"{owner}longitude", Double),
            Column(f"{owner}postal_code", Text),
        )
    ),
    *(Column(name, Text) for name in ("work", "incident_type", "work_order_type")),
    Column("synced", Boolean, nullable=False),
    Column("readdressed", Boolean, nullable=False),
    Column("street_or_city_changed", Boolean, nullable=False, server_default=false()),
    Column("height", Double),
    Column("equipment", Text),
    Column("customer", Text),
    Column("account_id", Uuid),
    Column("account_name", Text),
    Column("asset_id", Uuid),
    Column("asset_name", Text),
    Column("version", BigInteger, nullable=False),  # changes with every edit
    Column("modified", Utc, nullable=False),
)

bookings = Table(
    "bookings",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("start", Utc, nullable=False),
    Column("end", Utc, nullable=False),
    Column("name", Text),
    Column("work_order_id", Uuid, ForeignKey("work_orders.id")),
    Column("crew", Text),
    Column("progress", String(20), nullable=False),
    Column("latitude", Double),
    Column("longitude", Double),
    Column("confirmed", Utc),
    Column("daily_hours", Text),
    Column("rulings", Text),  # JSON; None when there are none
    Column("version", BigInteger, nullable=False),  # changes with every edit, and not with the weather
    Column("modified", Utc, nullable=False),
    # Changes, and clears `status`, with every edit of this row or its work order that can change the verdict.
    Column("question_version", BigInteger, nullable=False),
    # The last verdict. Read `status` only through `verdicts.shown_status`.
    Column("status", String(10)),
    Column("policy_digest", String(128)),
    Column("checked_at", Utc),
    Column("alerts_confirmed", Utc),
    Column("valid_until", Utc),
    Column("shown_until", Utc),
    Column("work", Text),  # the kind that it was judged as
    Column("summary", Text),
    # From `verdict_marks`. They mean nothing unless the verdict is shown.
    Column("alert_names", Text),
    Column("danger", Integer, nullable=False, server_default="0"),
    Column("early_until", Utc),
    # From `descriptions`.
    Column("words", Text),
    Column("position", Text),
    Column("work_names", Text),
    Index(None, "start", "id"),
    Index(None, "end"),
    Index(None, "work_order_id"),
    # All that the board counts and sorts by, or SQLite would read every booking's whole row.
    # PostgreSQL gains less from it, and would pay for it at every renewal.
    Index(
        "ix_bookings_board",
        *("progress", "end", "id", "start", "status", "policy_digest", "checked_at", "shown_until"),
        *("danger", "early_until", "alert_names", "position", "crew", "work_names", "words"),
    ).ddl_if(dialect="sqlite"),
)

# A table apart, so that renewing a verdict does not write its text again.
verdict_texts = Table(
    "verdict_texts",
    metadata,
    Column("booking_id", Uuid, ForeignKey(bookings.c.id, ondelete="CASCADE"), primary_key=True),
    Column("verdict", Text, nullable=False),  # JSON; kept through an edit, so that changes can be told
)

# People's Stops on bookings that have been deleted, for if they come back.
kept_stops = Table(
    "kept_stops",
    metadata,
    Column("booking_id", Uuid, primary_key=True),
    Column("rulings", Text, nullable=False),
)
