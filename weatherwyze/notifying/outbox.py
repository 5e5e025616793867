"""Notices wait here, are gathered into messages, and are marked only once a channel has taken them."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import cache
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
    true,
    update,
)

from weatherwyze.db.batches import batches
from weatherwyze.domain.words import folded
from weatherwyze.notifying.tables import deliveries, notices
from weatherwyze.text.messages import Message
from weatherwyze.text.notices import NOTICE_JSON, Notice, OutageNotice, is_a_stop

_UNGATHERED = notices.c.message_id.is_(None)
_PENDING = deliveries.c.due.is_not(None)
# What every replica asks each second is built once: building a query costs more than running it.
_WAITING_BETWEEN = select(func.min(notices.c.created), func.max(notices.c.created)).where(_UNGATHERED)
_TRIED = select(deliveries.c.channel).where(deliveries.c.due >= bindparam("since"), deliveries.c.attempts > 0)
_UNATTENDED = select(deliveries.c.channel).where(deliveries.c.due < bindparam("since")).except_(_TRIED)


class NewNotice(NamedTuple):
    notice: Notice
    entry_id: int | None = None  # of the history entry that it tells of
    territory: str | None = None  # its crew's


class Waiting(NamedTuple):
    id: int
    created: datetime
    content: str
    territory: str | None


class Claim(NamedTuple):
    message_id: int
    channel: str
    created: datetime
    attempts: int  # with this one
    contents: dict[int, str]  # what is still to be said, by its place in the message
    overtaken: list[int]


class Told(NamedTuple):
    channel: str
    delivered: datetime | None  # None: the channel has not taken it
    named: bool  # False: it was counted in "and N more", or a later Stop had gone first


def add_notices(connection: Connection, new: Sequence[NewNotice], now: datetime) -> None:
    rows = []
    for notice, entry_id, territory in new:
        row = {
            "created": now,
            "entry_id": entry_id,
            "content": NOTICE_JSON.dump_json(notice).decode(),
            "booking_id": None if isinstance(notice, OutageNotice) else notice.booking_id,
            "is_stop": is_a_stop(notice),
        }
        rows += [row | {"territory": each} for each in dict.fromkeys((None, territory and folded(territory)))]
    if rows:
        connection.execute(insert(notices), rows)


def drop_notices(connection: Connection, ids: Sequence[int]) -> None:
    for batch in batches(ids):
        connection.execute(delete(notices).where(notices.c.id.in_(batch)))


def waiting_between(connection: Connection) -> tuple[datetime, datetime] | None:
    """When the oldest and the newest notice that are in no message yet were made."""
    oldest, newest = connection.execute(_WAITING_BETWEEN).one()
    return (oldest, newest) if oldest else None


def waiting(connection: Connection, until: datetime) -> list[Waiting]:
    query = select(*(notices.c[name] for name in Waiting._fields)).order_by(notices.c.id)
    return [Waiting(*row) for row in connection.execute(query.where(_UNGATHERED, notices.c.created <= until))]


def make_message(
    connection: Connection,
    members: Sequence[Waiting],
    places: Mapping[int, int],
    channels: Collection[str],
    now: datetime,
    *,
    is_stop: bool,
) -> None:
    first = members[0]
    connection.execute(
        update(notices).where(notices.c.id == bindparam("key")),
        [{"key": member.id, "message_id": first.id, "place": places.get(member.id)} for member in members],
    )
    if channels:
        row = {
            "message_id": first.id,
            "created": first.created,
            "is_stop": is_stop,
            "attempts": 0,
            "due": now,
        }
        connection.execute(insert(deliveries), [row | {"channel": channel} for channel in channels])


@cache
def _next_in_line(channel: str, stops: bool) -> Select[Any]:
    """Stops pass other messages, and the later parts of a long list. Nothing else passes anything."""
    own = and_(deliveries.c.channel == channel, _PENDING)
    order = (
        (deliveries.c.named.is_not(None), deliveries.c.message_id) if stops else (deliveries.c.message_id,)
    )
    first = select(deliveries.c.message_id).where(own, deliveries.c.is_stop if stops else true())
    first_id = first.order_by(*order).limit(1).correlate(None).scalar_subquery()
    is_first = (deliveries.c.message_id == first_id, deliveries.c.is_stop == stops)
    return select(deliveries).where(own, *is_first, deliveries.c.due <= bindparam("now"))


def is_due(connection: Connection, channel: str, stops: bool, now: datetime) -> bool:
    return connection.execute(_next_in_line(channel, stops), {"now": now}).first() is not None


def claim(connection: Connection, channel: str, stops: bool, now: datetime, until: datetime) -> Claim | None:
    """Leases the channel's next Stop, or next other message. If its sender dies, it is due at `until`."""
    first = _next_in_line(channel, stops).with_for_update(skip_locked=True)
    row = connection.execute(first, {"now": now}).first()
    if row is None:
        return None
    # An easing or a Caution that came after a newer Stop would read as the end of that Stop.
    later = notices.alias()
    stopped_since = select(later.c.booking_id).where(later.c.id > row.message_id, later.c.is_stop)
    passed = stopped_since.where(later.c.message_id > row.message_id)
    is_overtaken = and_(~notices.c.is_stop, notices.c.booking_id.in_(passed))
    unsaid = (notices.c.message_id == row.message_id, notices.c.place >= (row.named or 0))
    said = connection.execute(
        select(notices.c.place, notices.c.content, is_overtaken).where(*unsaid).order_by(notices.c.place)
    ).all()
    contents = {place: content for place, content, overtaken in said if not overtaken}
    overtaken = [place for place, _, overtaken in said if overtaken]
    claimed = Claim(row.message_id, channel, row.created, row.attempts + 1, contents, overtaken)
    connection.execute(update(deliveries).where(_row(claimed)).values(attempts=claimed.attempts, due=until))
    return claimed


def mark_delivered(connection: Connection, claimed: Claim, message: Message, now: datetime) -> None:
    named = list(claimed.contents)[message.named - 1] + 1 if message.named else 0
    overtaken = json.dumps(claimed.overtaken) if claimed.overtaken else None
    sent = {"due": now if message.goes_on else None, "delivered": now, "named": named, "overtaken": overtaken}
    connection.execute(update(deliveries).where(_row(claimed)).values(sent))


def mark_overtaken(connection: Connection, claimed: Claim) -> None:
    connection.execute(update(deliveries).where(_row(claimed)).values(due=None))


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
    return set(connection.scalars(_UNATTENDED, {"since": since}))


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
        select(notices.c.entry_id, notices.c.place, sent.channel, sent.delivered, sent.named, sent.overtaken)
        .join(deliveries, sent.message_id == notices.c.message_id)
        .order_by(notices.c.id, sent.channel)
    )
    told = defaultdict(list)
    for batch in batches(entry_ids):
        for row in connection.execute(query.where(notices.c.entry_id.in_(batch))):
            named = row.place is not None and row.place < (row.named or 0)
            named = named and row.place not in json.loads(row.overtaken or "[]")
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
