"""The evidence and the outbox."""

from sqlalchemy import BigInteger, Column, ForeignKey, Index, Integer, LargeBinary, String, Table, Text, Uuid

from weatherwyze.store.columns import Utc, metadata
from weatherwyze.store.tables import bookings

_SERIAL = BigInteger().with_variant(Integer, "sqlite")

# Every `packed` is compressed with zlib.
bodies, policies = (
    Table(
        name,
        metadata,
        Column("digest", String(128), primary_key=True),
        Column("packed", LargeBinary, nullable=False),
    )
    for name in ("bodies", "policies")
)

history = Table(
    "history",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    Column("booking_id", Uuid, nullable=False),  # no foreign key: history outlives its booking
    Column("time", Utc, nullable=False),
    Column("policy_digest", String(128), nullable=False),
    Column("packed", LargeBinary, nullable=False),
    Index(None, "booking_id", "id"),
    Index(None, "time"),
    sqlite_autoincrement=True,  # a pruned id is never given again
)

history_bodies = Table(
    "history_bodies",
    metadata,
    Column("entry_id", _SERIAL, primary_key=True),
    Column("digest", String(128), primary_key=True),
    Index(None, "digest"),
)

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
    Column("id", _SERIAL, primary_key=True),
    Column("created", Utc, nullable=False),
    Column("entry_id", _SERIAL),  # None for an outage
    Column("content", Text, nullable=False),
    Column("message_id", _SERIAL),  # the id of the message's first notice; None until gathered
    Column("place", Integer),  # in the message, from 0; None when a later notice there replaced it
    Index(None, "entry_id"),
    Index(None, "message_id"),
    sqlite_autoincrement=True,
)

# One message on one channel.
deliveries = Table(
    "deliveries",
    metadata,
    Column("message_id", _SERIAL, primary_key=True),
    Column("channel", String(60), primary_key=True),
    Column("created", Utc, nullable=False),  # as its first notice was
    Column("attempts", Integer, nullable=False),
    Column("due", Utc),  # the end of a lease or a backoff; None once there is nothing more to do
    Column("delivered", Utc),
    Column("named", Integer),  # how many of its notices the channel had room for
    Index(None, "due"),
)
