"""Messages to crews and supervisors wait here, each alone, until a gateway has taken them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, Integer, bindparam, delete, insert, select, update

from weatherwyze.answering.gateways import Medium
from weatherwyze.answering.tables import call_messages
from weatherwyze.db.batches import batches
from weatherwyze.text.crew_messages import Purpose
from weatherwyze.text.notices import BOOKING_NOTICE_JSON, BookingNotice

_CAN_WAIT = 10  # the urgency of all that is not a Stop
_row = call_messages.c


class Queued(NamedTuple):
    id: int
    call_id: int
    purpose: Purpose
    address: str
    notice: str  # JSON
    urgency: int
    attempts: int  # before this one

    @property
    def can_wait(self) -> bool:
        return self.urgency >= _CAN_WAIT or self.attempts > 0


class New(NamedTuple):
    purpose: Purpose
    medium: Medium
    address: str
    notice: BookingNotice

    @property
    def urgency(self) -> int:
        if self.purpose in ("warn", "ease", "release", "override"):
            return _CAN_WAIT
        return 4 * (not self.notice.out) + 2 * (not self.notice.threat_to_life) + (not self.notice.aloft)


def add(connection: Connection, messages: Sequence[tuple[int, New]], now: datetime) -> None:
    """Each comes with its call's id."""
    rows = [
        {**new._asdict(), "notice": BOOKING_NOTICE_JSON.dump_json(new.notice).decode()}
        | {"call_id": call_id, "urgency": new.urgency, "attempts": 0, "due": now}
        for call_id, new in messages
    ]
    if rows:
        connection.execute(insert(call_messages), rows)


def withdraw(connection: Connection, call_ids: Collection[int], *, of_supervisors: bool) -> None:
    whose = (_row.purpose == "supervisor") if of_supervisors else (_row.purpose != "supervisor")
    for batch in batches([key for key in call_ids if key]):
        connection.execute(delete(call_messages).where(_row.call_id.in_(batch), whose))


# Built once, since every replica asks twice a second.
_DUE = (
    select(*(_row[name] for name in Queued._fields))
    .where(_row.medium == bindparam("medium"), _row.due <= bindparam("now"))
    .order_by(_row.urgency >= _CAN_WAIT, _row.attempts > 0, _row.urgency, _row.id)
    .limit(bindparam("most", type_=Integer))
)


def due(connection: Connection, medium: Medium, now: datetime, most: int) -> list[Queued]:
    return [Queued(*row) for row in connection.execute(_DUE, {"medium": medium, "now": now, "most": most})]


def lease(connection: Connection, ids: Collection[int], until: datetime) -> None:
    """If their sender dies, they are due again at `until`."""
    connection.execute(
        update(call_messages).where(_row.id.in_(ids)).values(attempts=_row.attempts + 1, due=until)
    )


def retry_at(connection: Connection, key: int, time: datetime) -> None:
    connection.execute(update(call_messages).where(_row.id == key).values(due=time))


def remove(connection: Connection, ids: Collection[int]) -> None:
    connection.execute(delete(call_messages).where(_row.id.in_(ids)))


def is_waiting(connection: Connection, call_id: int) -> bool:
    """Whether the call has a message that no gateway has been offered yet."""
    return (
        connection.scalar(select(_row.id).where(_row.call_id == call_id, _row.attempts == 0).limit(1))
        is not None
    )
