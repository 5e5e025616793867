"""Each booking's last verdict: saved so that a slow check loses, and read so that a Go expires."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

import orjson
from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, and_, bindparam, case, or_, select, update

from weatherwyze.bookings import heartbeat
from weatherwyze.bookings.tables import bookings, verdict_texts
from weatherwyze.bookings.verdict_marks import marks_of
from weatherwyze.db.batches import batches
from weatherwyze.db.upsert import upsert
from weatherwyze.domain import standing
from weatherwyze.domain.standing import Stamps
from weatherwyze.domain.verdict import WORST_FIRST, Status, Verdict

VERDICT_JSON = TypeAdapter(Verdict)
FORMAT = 3

# These change with every check. They live in their columns alone, so that renewing a verdict
# rewrites no text, and the two cannot disagree.
_STAMPS = {"checked_at", "valid_until", "alerts_confirmed"}


def verdict_text(verdict: Verdict, wording: str = "", inputs: str = "") -> str:
    """What `verdict_texts` holds.

    `wording` names all else that the summary depends on, such as its language. So while this text stays
    the same, the stored summary need not be written again. `inputs` is a digest of the weather, by which
    another process can tell that the verdict still holds.
    """
    content = orjson.Fragment(VERDICT_JSON.dump_json(verdict, exclude=_STAMPS))
    return orjson.dumps({"format": FORMAT, "wording": wording, "inputs": inputs, "verdict": content}).decode()


class StoredVerdict(NamedTuple):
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
    # Read with them, from the heartbeat's table.
    heartbeat_since: datetime | None = None
    heartbeat_until: datetime | None = None

    def is_shown(self, policy_digest: str, now: datetime) -> bool:
        return standing.is_shown(self, policy_digest, now)

    def is_valid(self, policy_digest: str, now: datetime) -> bool:
        return standing.is_valid(self, policy_digest, now)

    def shown_status(self, policy_digest: str, now: datetime) -> Status:
        return self.status if self.status and self.is_shown(policy_digest, now) else "unknown"

    def last_verdict(self) -> Verdict | None:
        """Even if it is void or has expired."""
        return self.opened()[0] if self.verdict else None

    def opened(self) -> tuple[Verdict, str | None, str | None]:
        """The verdict, `wording` and `inputs` that `verdict_text` was given. Older formats lack the last."""
        content, stamps = orjson.loads(self.verdict or ""), {name: getattr(self, name) for name in _STAMPS}
        verdict = VERDICT_JSON.validate_python(content["verdict"] | stamps)
        return verdict, content.get("wording"), content.get("inputs")


_OWN_FIELDS = StoredVerdict._fields[:-3]  # those in the booking's own row
TEXT = select(verdict_texts.c.verdict).where(verdict_texts.c.booking_id == bookings.c.id).scalar_subquery()
VERDICT_COLUMNS = (*(bookings.c[name] for name in _OWN_FIELDS), TEXT, heartbeat.SINCE, heartbeat.UNTIL)


def is_shown(policy_digest: str, now: datetime) -> ColumnElement[bool]:
    """`standing.is_shown`, in SQL."""
    columns = bookings.c
    vouched_for = or_(
        columns.status.not_in(("go", "caution")),
        heartbeat.UNTIL.is_(None),
        columns.checked_at > now - standing.HEARTBEAT_LIFE,
        and_(columns.checked_at >= heartbeat.SINCE, now < heartbeat.UNTIL),
    )
    return and_(
        columns.status.is_not(None),
        columns.policy_digest == policy_digest,
        columns.shown_until > now,
        vouched_for,
    )


def shown_status(policy_digest: str, now: datetime) -> ColumnElement[str]:
    """`StoredVerdict.shown_status`, in SQL, so that an expired Go never matches a filter for Go."""
    return case((is_shown(policy_digest, now), bookings.c.status), else_="unknown")


class Result(NamedTuple):
    booking_id: UUID
    question_version: int  # as it was when the check began
    policy_digest: str
    verdict: Verdict
    summary: str
    text: str = ""  # its `verdict_text`, if that is already made

    def renews(self, stored: StoredVerdict) -> bool:
        """Whether it is the stored verdict again, with later stamps."""
        is_current = stored.status is not None and stored.policy_digest == self.policy_digest
        return is_current and self.text == stored.verdict


def save_verdicts(
    connection: Connection, results: Sequence[Result], now: datetime
) -> dict[UUID, StoredVerdict]:
    """Saves those that are still wanted, and returns what each of them replaced. For up to 1,000."""
    columns = (bookings.c.id, bookings.c.question_version, *VERDICT_COLUMNS)
    rows = connection.execute(select(*columns).where(bookings.c.id.in_([r.booking_id for r in results])))
    current = {(row[0], row[1]): StoredVerdict(*row[2:]) for row in rows}
    accepted = [
        (result, stored)
        for result in results
        if (stored := current.get((result.booking_id, result.question_version)))
        and supersedes(result, stored, now)
    ]
    # A renewal is written every time. Skipping most would be cheaper, but a slow older check could
    # then pass for the newer.
    new = [result for result, stored in accepted if not result.renews(stored)]
    renewed = [_stamps(result) for result, stored in accepted if result.renews(stored)]
    for changes in filter(None, (renewed, list(map(_whole, new)))):
        connection.execute(update(bookings).where(bookings.c.id == bindparam("key")), changes)
    upsert(
        connection,
        verdict_texts,
        [{"booking_id": r.booking_id, "verdict": as_stored(r).verdict} for r in new],
    )
    return {result.booking_id: stored for result, stored in accepted}


class Renewal(NamedTuple):
    booking_id: UUID
    # These four are as the row had them when its verdict was found to be steady.
    question_version: int
    status: Status
    policy_digest: str
    last_checked_at: datetime
    stamps: Stamps


# Versions are random and a later check has a later time, so no row can match on another's values.
_RENEW = update(bookings).where(
    bookings.c.id.in_(bindparam("ids", expanding=True)),
    bookings.c.question_version.in_(bindparam("versions", expanding=True)),
    bookings.c.checked_at.in_(bindparam("times", expanding=True)),
    bookings.c.status == bindparam("same_status"),
    bookings.c.policy_digest == bindparam("same_policy"),
)


def renew_verdicts(connection: Connection, renewals: Sequence[Renewal]) -> None:
    """It passes over a booking that has been edited since, or given another verdict."""
    alike: dict[tuple[Status, str, Stamps], list[Renewal]] = defaultdict(list)
    for renewal in renewals:
        alike[renewal.status, renewal.policy_digest, renewal.stamps].append(renewal)
    for (status, policy_digest, stamps), group in alike.items():
        shared = {"same_status": status, "same_policy": policy_digest} | stamps._asdict()
        for batch in batches(group):
            ids, versions, _, _, times, _ = zip(*batch, strict=True)
            connection.execute(_RENEW, shared | {"ids": ids, "versions": versions, "times": list(set(times))})


def _stamps(result: Result) -> dict[str, object]:
    verdict = result.verdict
    return {
        "key": result.booking_id,
        "checked_at": verdict.checked_at,
        "alerts_confirmed": verdict.alerts_confirmed,
        "valid_until": verdict.valid_until,
        "shown_until": standing.shown_until(verdict),
    }


def _whole(result: Result) -> dict[str, object]:
    own = dict(zip(_OWN_FIELDS, as_stored(result), strict=False))
    return {"key": result.booking_id, **marks_of(result.verdict), **own}


def supersedes(result: Result, stored: StoredVerdict, now: datetime) -> bool:
    new = result.verdict
    if not (stored.status and stored.checked_at and stored.policy_digest == result.policy_digest):
        return True
    worsening = WORST_FIRST.index(stored.status) - WORST_FIRST.index(new.status)
    if standing.is_out_of_order(new.checked_at, stored.checked_at, now):
        last = stored.last_verdict() if worsening > 0 else None
        return last is not None and standing.worsens_on_newer_data(new, last, now)
    last = stored.last_verdict() if worsening < 0 else None
    return last is None or not standing.relaxes_on_older_data(new, last, now)


def as_stored(result: Result) -> StoredVerdict:
    verdict = result.verdict
    return StoredVerdict(
        verdict.status,
        result.policy_digest,
        verdict.checked_at,
        verdict.alerts_confirmed,
        verdict.valid_until,
        standing.shown_until(verdict),
        verdict.work,
        result.summary,
        result.text or verdict_text(verdict),
    )


def withdraw_go(connection: Connection, booking_id: UUID) -> None:
    """Voids a Go or a Caution whose successor cannot be saved."""
    sends_a_crew = and_(bookings.c.id == booking_id, bookings.c.status.in_(("go", "caution")))
    connection.execute(update(bookings).where(sends_a_crew).values(status=None))
