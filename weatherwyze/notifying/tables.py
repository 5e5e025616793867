"""What people were told, and what they have yet to be told."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, String, Table, Text, Uuid, false

from weatherwyze.bookings.tables import bookings
from weatherwyze.db.columns import SERIAL, Utc, metadata

# What people were last told of each booking.
announced = Table(
    "announced",
    metadata,
    Column("booking_id", Uuid, ForeignKey(bookings.c.id, ondelete="CASCADE"), primary_key=True),
    Column("hazards", Text, nullable=False),
    Column("review_at", Utc),  # when the clock alone may call for a message
)

# The outages that have been announced, and whose end has not.
outages = Table(
    "outages",
    metadata,
    Column("name", String(40), primary_key=True),
    Column("answering_since", Utc),
)

# One thing to say. Notices that come together are gathered into a message.
notices = Table(
    "notices",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("created", Utc, nullable=False),
    Column("entry_id", SERIAL),  # None for an outage
    Column("content", Text, nullable=False),
    Column("booking_id", Uuid),
    Column("territory", Text),  # folded; set on the copy for that territory's channels
    Column("is_stop", Boolean, nullable=False, server_default=false()),
    Column("message_id", SERIAL),  # the id of the message's first notice; None until gathered
    Column("place", Integer),  # in the message, from 0; None when a later notice there replaced it
    Index(None, "entry_id"),
    Index(None, "message_id"),
    sqlite_autoincrement=True,
)

# One message on one channel.
deliveries = Table(
    "deliveries",
    metadata,
    Column("message_id", SERIAL, primary_key=True),
    Column("channel", String(60), primary_key=True),
    Column("created", Utc, nullable=False),  # as its first notice was
    Column("is_stop", Boolean, nullable=False, server_default=false()),
    Column("attempts", Integer, nullable=False),
    Column("due", Utc),  # the end of a lease or a backoff; None once there is nothing more to do
    Column("delivered", Utc),
    Column("named", Integer),  # how many of its notices the channel had room for, so far
    Column("overtaken", Text),  # JSON: the places that were left out, since a later Stop had gone first
    Index(None, "due"),
)
