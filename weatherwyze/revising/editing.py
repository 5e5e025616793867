"""Reads and changes an administrator's draft. The file loader's own rules decide what is refused."""

from collections.abc import Callable
from functools import reduce

from sqlalchemy import Connection

from weatherwyze.people.callers import Caller
from weatherwyze.policy.drafts import Draft, draft_of, save_draft
from weatherwyze.policy.export import export_policy
from weatherwyze.policy.load import MAX_BYTES, InvalidPolicy
from weatherwyze.policy.problems import Problems
from weatherwyze.service import Service


async def read_draft(service: Service, caller: Caller) -> Draft:
    return await service.database.read(_draft, service, caller)


async def change_draft(
    service: Service, caller: Caller, change: Callable[[Draft], Draft], *, even_if_invalid: bool = False
) -> Draft:
    """Raises InvalidPolicy, and saves nothing, if the change brings a problem that the draft did not have."""

    def write(connection: Connection) -> Draft:
        before = _draft(connection, service, caller)
        after = change(before)
        if not even_if_invalid:
            _refuse_new_problems(before, after)
        if after.policy and len(export_policy(after.policy).encode()) > MAX_BYTES:
            raise InvalidPolicy(
                Problems({(): ["The policy is over 1 MB, so its export could not be imported."]})
            )
        save_draft(connection, caller.digest, tidied := after.tidied())
        return tidied

    return await service.database.write(write)


def _draft(connection: Connection, service: Service, caller: Caller) -> Draft:
    return draft_of(connection, caller.digest, service.checker.policy_in_force(connection))


def _refuse_new_problems(before: Draft, after: Draft) -> None:
    # An edit that is held back by a conflict is checked as well, since one click can apply it.
    held_back = (conflict for conflict in after.conflicts if conflict not in before.conflicts)
    applied = reduce(lambda draft, conflict: draft.decided(conflict, keep_mine=True), held_back, after)
    for draft in (applied, after):
        if new := {path: told for path, told in draft.problems.items() if told != before.problems.get(path)}:
            raise InvalidPolicy(Problems(new))
