"""Finds a channel for the messages that wait for an address which is no longer listed."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, insert, or_, select, update

from weatherwyze.notifying.channels import Channel, kind_of
from weatherwyze.notifying.tables import deliveries, notices

_row = deliveries.c


class Forwarding(NamedTuple):
    message_id: int
    created: datetime
    old: str
    new: list[str]
    is_stop: bool


def forwardings(connection: Connection, channels: Sequence[Channel]) -> list[Forwarding]:
    """A mended address is a new channel. So a message goes to those added since it was made."""
    labels = [channel.label for channel in channels]
    waiting = select(deliveries).where(_row.due.is_not(None), _row.channel.not_in(labels))
    found = []
    for row in connection.execute(waiting.order_by(_row.message_id)).all():
        # A channel that has had a later message must not get this one, which may be out of date.
        too_late = or_(_row.message_id == row.message_id, _row.delivered.is_not(None))
        had = set(connection.scalars(select(_row.channel).where(_row.message_id >= row.message_id, too_late)))
        territory = connection.scalar(select(notices.c.territory).where(notices.c.id == row.message_id))
        added = [each for each in channels if each.label not in had and each.territory == territory]
        heirs = (
            [channel for channel in added if channel.label_by_place == row.channel]
            or [channel for channel in added if kind_of(channel.label) == kind_of(row.channel)]
            or added
        )
        if heirs:
            found.append(
                Forwarding(row.message_id, row.created, row.channel, [c.label for c in heirs], row.is_stop)
            )
    return found


def forward(connection: Connection, channels: Sequence[Channel], now: datetime) -> list[Forwarding]:
    """The old row stays, undelivered, so a replica that still has the old list does not take it back."""
    moves = forwardings(connection, channels)
    for move in moves:
        old = (_row.message_id == move.message_id, _row.channel == move.old)
        connection.execute(update(deliveries).where(*old).values(due=None))
    row = {"attempts": 0, "due": now}
    # Two mended addresses of one kind cannot be told apart, and each new one gets the message once.
    if new := {(move.message_id, move.created, move.is_stop, label) for move in moves for label in move.new}:
        rows = [
            row | {"message_id": key, "created": made, "is_stop": stop, "channel": label}
            for key, made, stop, label in new
        ]
        connection.execute(insert(deliveries), rows)
    return moves
