"""Puts a draft in force, if it and its effects are still what its signer was shown."""

from collections.abc import Mapping, Set
from datetime import datetime
from typing import Literal, NamedTuple
from uuid import UUID

import structlog
from sqlalchemy import Connection, select, update

from weatherwyze.bookings.edits import void_verdicts
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.db.batches import batches
from weatherwyze.domain.policy import Policy
from weatherwyze.people.callers import Caller
from weatherwyze.policy.drafts import Draft, discard_draft, draft_of
from weatherwyze.policy.revisions import Revision, add_revision
from weatherwyze.revising.preview import Preview, Versions, may_be_shown, preview
from weatherwyze.service import Service

log = structlog.get_logger()


class Seen(NamedTuple):
    """What a signer was shown."""

    in_force: str  # these two are digests
    drafted: str
    loosened: Set[str]


class Review(NamedTuple):
    in_force: Policy
    draft: Draft
    effects: Preview | None  # None when there is nothing that could be signed

    @property
    def seen(self) -> Seen:
        drafted = self.draft.policy.digest if self.draft.policy else ""
        return Seen(self.in_force.digest, drafted, self.effects.loosened if self.effects else set())


class OutOfDate(Exception):
    """Nothing was signed."""

    def __init__(self, what: Literal["policy", "draft", "bookings"]) -> None:
        super().__init__(what)
        self.what = what


async def review(service: Service, caller: Caller) -> Review:
    def read(connection: Connection) -> tuple[Policy, Draft, Policy | None]:
        in_force = service.checker.policy_in_force(connection)
        draft = draft_of(connection, caller.digest, in_force)
        return in_force, draft, None if draft.is_empty or draft.conflicts else draft.policy

    in_force, draft, drafted = await service.database.read(read)
    return Review(in_force, draft, await preview(service, drafted, in_force) if drafted else None)


async def sign(service: Service, caller: Caller, reason: str, seen: Seen) -> Revision:
    in_force, draft, effects = await review(service, caller)
    if in_force.digest != seen.in_force:
        raise OutOfDate("policy")
    if not (effects and (policy := draft.policy) and policy.digest == seen.drafted):
        raise OutOfDate("draft")
    # Any difference at all could refuse it, but on a busy board no preview would then last long enough.
    if not effects.loosened <= seen.loosened:
        raise OutOfDate("bookings")

    def commit(connection: Connection) -> Revision:
        if service.checker.policy_in_force(connection).digest != in_force.digest:
            raise OutOfDate("policy")
        if draft_of(connection, caller.digest, in_force) != draft:
            raise OutOfDate("draft")
        now = service.clock()
        _carry_verdicts_over(connection, in_force, policy, effects.unaffected, now)
        discard_draft(connection, caller.digest)
        return add_revision(connection, policy, caller.name, reason, now)

    revision = await service.database.write(commit)
    log.info("policy_signed", revision=revision.number, by=caller.name, checked_again=effects.affected)
    await service.catch_up_on_policy()
    return revision


def _carry_verdicts_over(
    connection: Connection, old: Policy, new: Policy, unaffected: Mapping[UUID, Versions], now: datetime
) -> None:
    """Keeps each verdict whose limits are the same, and voids the rest.

    The limits were compared before this transaction, to keep it short. A booking edited since is voided too.
    """
    query = select(bookings.c.id, bookings.c.question_version, work_orders.c.version)
    found = connection.execute(query.select_from(bookings.outerjoin(work_orders)).where(may_be_shown(now)))
    rows = [(key, (of_question, of_order)) for key, of_question, of_order in found]
    for ids in batches([key for key, versions in rows if unaffected.get(key) != versions]):
        void_verdicts(connection, bookings.c.id.in_(ids), now)
    for ids in batches([key for key, versions in rows if unaffected.get(key) == versions]):
        kept = update(bookings).where(bookings.c.id.in_(ids), bookings.c.policy_digest == old.digest)
        connection.execute(kept.values(policy_digest=new.digest))
