"""Notices wait here, are gathered into messages, and are marked only once a channel has taken them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    and_,
    bindparam,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    update,
)

from weatherwyze.db.batches import batches
from weatherwyze.notifying.tables import deliveries, notices

_UNGATHERED = notices.c.message_id.is_(None)
_PENDING = deliveries.c.due.is_not(None)


class Waiting(NamedTuple):
    id: int
    created: datetime
    content: str


class Claim(NamedTuple):
    message_id: int
    channel: str
    created: datetime
    attempts: int  # with this one
    contents: list[str]


class Told(NamedTuple):
    channel: str
    delivered: datetime | None  # None: the channel has not taken it
    named: bool  # False: it was counted in "and N more"


def add_notices(connection: Connection, contents: Sequence[tuple[int | None, str]], now: datetime) -> None:
    """Each is the id of the history entry that it tells of, if any, and what it says."""
    if contents:
        rows = [{"created": now, "entry_id": entry_id, "content": text} for entry_id, text in contents]
        connection.execute(insert(notices), rows)


def waiting_between(connection: Connection) -> tuple[datetime, datetime] | None:
    """When the oldest and the newest notice that are in no message yet were made."""
    times = select(func.min(notices.c.created), func.max(notices.c.created)).where(_UNGATHERED)
    oldest, newest = connection.execute(times).one()
    return (oldest, newest) if oldest else None


def waiting(connection: Connection, until: datetime) -> list[Waiting]:
    query = select(notices.c.id, notices.c.created, notices.c.content).order_by(notices.c.id)
    return [Waiting(*row) for row in connection.execute(query.where(_UNGATHERED, notices.c.created <= until))]


def make_message(
    connection: Connection,
    members: Sequence[Waiting],
    places: Mapping[int, int],
    channels: Collection[str],
    now: datetime,
) -> None:
    first = members[0]
    connection.execute(
        update(notices).where(notices.c.id == bindparam("key")),
        [{"key": member.id, "message_id": first.id, "place": places.get(member.id)} for member in members],
    )
    if channels:
        row = {"message_id": first.id, "created": first.created, "attempts": 0, "due": now}
        connection.execute(insert(deliveries), [row | {"channel": channel} for channel in channels])


def _next_in_line(channel: str, now: datetime) -> Select[Any]:
    """Only a channel's oldest message can be due, so that a Stop never follows the word of its end."""
    own = deliveries.c.channel == channel
    oldest = select(func.min(deliveries.c.message_id)).where(own, _PENDING).correlate(None).scalar_subquery()
    return select(deliveries).where(own, deliveries.c.message_id == oldest, deliveries.c.due <= now)


def is_due(connection: Connection, channel: str, now: datetime) -> bool:
    return connection.execute(_next_in_line(channel, now)).first() is not None


def claim(connection: Connection, channel: str, now: datetime, until: datetime) -> Claim | None:
    """Leases the channel's next message. If its sender dies, it is due again at `until`."""
    row = connection.execute(_next_in_line(channel, now).with_for_update(skip_locked=True)).first()
    if row is None:
        return None
    said = select(notices.c.content).where(notices.c.message_id == row.message_id, notices.c.place >= 0)
    contents = list(connection.scalars(said.order_by(notices.c.place)))
    claimed = Claim(row.message_id, channel, row.created, row.attempts + 1, contents)
    connection.execute(update(deliveries).where(_row(claimed)).values(attempts=claimed.attempts, due=until))
    return claimed


def mark_delivered(connection: Connection, claimed: Claim, named: int, now: datetime) -> None:
    connection.execute(update(deliveries).where(_row(claimed)).values(due=None, delivered=now, named=named))


def retry_at(connection: Connection, claimed: Claim, due: datetime) -> None:
    """Does nothing if the lease ran out and another sender has taken it."""
    still_ours = deliveries.c.attempts == claimed.attempts
    connection.execute(update(deliveries).where(_row(claimed), still_ours).values(due=due))


def _row(claimed: Claim) -> ColumnElement[bool]:
    return and_(
        deliveries.c.message_id == claimed.message_id, deliveries.c.channel == claimed.channel, _PENDING
    )


def unattended_channels(connection: Connection, since: datetime) -> set[str]:
    """Those with a message that has been due all this time, and none that anyone has tried."""
    tried = select(deliveries.c.channel).where(deliveries.c.due >= since, deliveries.c.attempts > 0)
    overdue = select(deliveries.c.channel).where(deliveries.c.due < since).except_(tried)
    return set(connection.scalars(overdue))


def give_up(connection: Connection, channels: Collection[str]) -> None:
    connection.execute(
        update(deliveries).where(_PENDING, deliveries.c.channel.in_(channels)).values(due=None)
    )


def outbox_lag(connection: Connection, now: datetime) -> float:
    """The age in seconds of the oldest notice that some channel has yet to take; 0 with none."""
    ungathered = connection.scalar(select(func.min(notices.c.created)).where(_UNGATHERED))
    undelivered = connection.scalar(select(func.min(deliveries.c.created)).where(_PENDING))
    return (now - min(filter(None, (ungathered, undelivered, now)))).total_seconds()


def told_of(connection: Connection, entry_ids: Sequence[int]) -> dict[int, list[Told]]:
    sent = deliveries.c
    query = (
        select(notices.c.entry_id, notices.c.place, sent.channel, sent.delivered, sent.named)
        .join(deliveries, sent.message_id == notices.c.message_id)
        .order_by(notices.c.id, sent.channel)
    )
    told = defaultdict(list)
    for batch in batches(entry_ids):
        for row in connection.execute(query.where(notices.c.entry_id.in_(batch))):
            named = row.place is not None and row.place < (row.named or 0)
            told[row.entry_id].append(Told(row.channel, row.delivered, named))
    return told


def still_owed() -> Select[Any]:
    """The history entries that someone has yet to be told of."""
    unsent = notices.c.message_id.in_(select(deliveries.c.message_id).where(_PENDING))
    return select(notices.c.entry_id).where(notices.c.entry_id.is_not(None), or_(_UNGATHERED, unsent))


def forget_notices(connection: Connection, entry_ids: Collection[int]) -> None:
    gone = delete(notices).where(notices.c.entry_id.in_(entry_ids)).returning(notices.c.message_id)
    messages = set(connection.scalars(gone))
    emptied = ~exists().where(notices.c.message_id == deliveries.c.message_id)
    connection.execute(delete(deliveries).where(deliveries.c.message_id.in_(messages), emptied))
