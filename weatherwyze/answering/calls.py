"""A call is one Stop, or one warning short of a Stop, put to one booking's crew. A booking has one open."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, and_, bindparam, delete, insert, select, update

from weatherwyze.answering.tables import calls
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import DAY
from weatherwyze.text.notices import BOOKING_NOTICE_JSON, BookingNotice

# Of a link. A Stop that lasts longer is put to the crew again.
CALL_LIFE = 2 * DAY

# In `Call.escalations`: the call was closed with no answer, since its job ended or was taken away.
CALLED_OFF = 3

IS_OPEN = calls.c.closed.is_(None)
IS_UNANSWERED = and_(IS_OPEN, calls.c.is_stop, calls.c.answered.is_(None))


class HeardStop(NamedTuple):
    name: str  # of the hazard
    gravity: int  # see `notifying.rules.Present`
    gone: datetime | None = None  # since when it has been absent
    kept_until: datetime | None = None  # though absent, it does not ease before this


class Heard(NamedTuple):
    """What the call has told the crew."""

    stops: frozenset[HeardStop] = frozenset()
    begun: bool = False  # the crew is out, and the Stop applies
    start: datetime | None = None
    position: Position | None = None
    override_made: datetime | None = None
    warnings: frozenset[str] = frozenset()  # the names of hazards short of a Stop
    left: datetime | None = None  # when the crew left the job, if it has not been released since


_HEARD_JSON = TypeAdapter(Heard)


@dataclass(slots=True)
class Call:
    id: int
    booking_id: UUID
    token: str  # the secret in the crew's link; kept as it is, since reminders repeat the link
    made: datetime
    notice: str  # JSON: the facts of its Stop, kept up to date
    heard: str  # JSON
    is_stop: bool  # only a Stop needs an answer
    entry_id: int | None = None  # in the history
    crew: str | None = None  # as the booking named it
    crew_key: str | None = None
    phone: str | None = None  # where its messages go
    email: str | None = None
    failed: bool = False  # the gateway would not take the crew's message
    escalations: int = 0  # 1: the supervisor has been told; 2: dispatch has; or CALLED_OFF
    escalate_at: datetime | None = None
    answered: datetime | None = None
    answered_by: str | None = None
    eased: datetime | None = None
    confirmed: datetime | None = None  # when the crew confirmed conditions, after the easing
    closed: datetime | None = None
    begun: bool = False  # as in `heard`, for queries: the crew stays on site though its job is moved

    @property
    def facts(self) -> BookingNotice:
        return BOOKING_NOTICE_JSON.validate_json(self.notice)

    @property
    def has_heard(self) -> Heard:
        return _HEARD_JSON.validate_json(self.heard)

    @property
    def is_stopping(self) -> bool:
        return self.is_stop and not self.eased

    def tell(self, heard: Heard, notice: BookingNotice | None = None) -> None:
        self.heard = _HEARD_JSON.dump_json(heard).decode()
        self.begun = heard.begun
        if notice:
            self.notice = BOOKING_NOTICE_JSON.dump_json(notice).decode()

    def answer(self, by: str, now: datetime) -> None:
        if not self.answered:
            self.answered, self.answered_by, self.escalate_at = now, by, None


_NAMES = [field.name for field in fields(Call)]


def calls_where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Call]:
    query = select(*(calls.c[name] for name in _NAMES)).where(*conditions).order_by(calls.c.id)
    return [Call(*row) for row in connection.execute(query)]


def open_calls(connection: Connection, booking_ids: Collection[UUID]) -> dict[UUID, Call]:
    return {
        call.booking_id: call
        for call in calls_where(connection, IS_OPEN, calls.c.booking_id.in_(booking_ids))
    }


def add_calls(connection: Connection, new: Sequence[Call]) -> None:
    """Gives each its id."""
    if new:
        rows = [{name: getattr(call, name) for name in _NAMES if name != "id"} for call in new]
        ids = {  # noqa: C416 (a Result has keys, which misleads dict)
            token: key
            for token, key in connection.execute(insert(calls).returning(calls.c.token, calls.c.id), rows)
        }
        for call in new:
            call.id = ids[call.token]


def save_calls(connection: Connection, changed: Iterable[Call]) -> None:
    if rows := [
        {"key" if name == "id" else name: getattr(call, name) for name in _NAMES} for call in changed
    ]:
        connection.execute(update(calls).where(calls.c.id == bindparam("key")), rows)


def prune_calls(connection: Connection, before: datetime) -> None:
    connection.execute(delete(calls).where(calls.c.closed < before))
