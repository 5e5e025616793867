"""Each booking's last verdict: saved so that a slow check loses, and read so that a Go expires."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, and_, bindparam, case, select, update

from weatherwyze.domain.verdict import WORST_FIRST, Status, Verdict
from weatherwyze.store.tables import bookings

VERDICT_JSON = TypeAdapter(Verdict)


class Held(NamedTuple):
    """The verdict columns of one booking. `status` is None when there is none, or an edit voided it."""

    status: Status | None
    policy_digest: str | None
    checked_at: datetime | None
    alerts_confirmed: datetime | None
    valid_until: datetime | None
    shown_until: datetime | None
    work: str | None
    summary: str | None
    verdict: str | None

    def is_shown(self, policy_digest: str, now: datetime) -> bool:
        return bool(
            self.status
            and self.policy_digest == policy_digest
            and self.shown_until
            and now < self.shown_until
        )

    def is_valid(self, policy_digest: str, now: datetime) -> bool:
        """Shown, and with no need to check again. An old Stop is shown for longer than it is valid."""
        return self.is_shown(policy_digest, now) and self.valid_until is not None and now < self.valid_until

    def shown_status(self, policy_digest: str, now: datetime) -> Status:
        return self.status if self.status and self.is_shown(policy_digest, now) else "unknown"

    def last_verdict(self) -> Verdict | None:
        """Even if it is void or has expired."""
        return VERDICT_JSON.validate_json(self.verdict) if self.verdict else None


def is_shown(policy_digest: str, now: datetime) -> ColumnElement[bool]:
    """`Held.is_shown`, in SQL."""
    columns = bookings.c
    return and_(
        columns.status.is_not(None), columns.policy_digest == policy_digest, columns.shown_until > now
    )


def shown_status(policy_digest: str, now: datetime) -> ColumnElement[str]:
    """`Held.shown_status`, in SQL, so that an expired Go never matches a filter for Go."""
    return case((is_shown(policy_digest, now), bookings.c.status), else_="unknown")


class Result(NamedTuple):
    booking_id: UUID
    question_version: int  # as it was when the check began
    policy_digest: str
    verdict: Verdict
    summary: str


def save_verdicts(connection: Connection, results: Sequence[Result]) -> dict[UUID, Held]:
    """Saves those that are still wanted, and returns what each of them replaced. For up to 1,000."""
    columns = (bookings.c.id, bookings.c.question_version, *(bookings.c[name] for name in Held._fields))
    rows = connection.execute(select(*columns).where(bookings.c.id.in_([r.booking_id for r in results])))
    current = {(row[0], row[1]): Held(*row[2:]) for row in rows}
    accepted = [
        (result, held)
        for result in results
        if (held := current.get((result.booking_id, result.question_version))) and _supersedes(result, held)
    ]
    if accepted:
        statement = update(bookings).where(bookings.c.id == bindparam("key"))
        connection.execute(
            statement, [{"key": result.booking_id, **held_of(result)._asdict()} for result, _ in accepted]
        )
    return {result.booking_id: held for result, held in accepted}


def _supersedes(result: Result, held: Held) -> bool:
    new = result.verdict
    if not (held.status and held.checked_at and held.policy_digest == result.policy_digest):
        return True
    if new.checked_at < held.checked_at:
        return False
    # Another replica may have judged later, yet from an older alert list. It may worsen, and not relax.
    older_list = (
        held.alerts_confirmed and new.alerts_confirmed and new.alerts_confirmed < held.alerts_confirmed
    )
    milder = WORST_FIRST.index(new.status) > WORST_FIRST.index(held.status)
    return not (older_list and milder and held.status != "unknown")


def held_of(result: Result) -> Held:
    verdict = result.verdict
    return Held(
        verdict.status,
        result.policy_digest,
        verdict.checked_at,
        verdict.alerts_confirmed,
        verdict.valid_until,
        verdict.shown_until,
        verdict.work,
        result.summary,
        VERDICT_JSON.dump_json(verdict).decode(),
    )
