"""Each administrator's unsigned changes. A draft always lies on top of the policy in force."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sqlalchemy import Connection, delete, insert, select

from weatherwyze.domain.policy import Policy
from weatherwyze.policy.documents import Conflict, Document, merged, value_at, with_value
from weatherwyze.policy.export import policy_values
from weatherwyze.policy.load import InvalidPolicy, validate_policy
from weatherwyze.policy.problems import Problems
from weatherwyze.policy.tables import drafts


@dataclass(frozen=True)
class Draft:
    base: Document  # the policy in force
    values: Document
    conflicts: Sequence[Conflict] = ()

    @property
    def policy(self) -> Policy | None:
        """None while it has problems. Two sound edits can merge into one that is not."""
        return self._validated if isinstance(self._validated, Policy) else None

    @property
    def problems(self) -> Problems:
        return self._validated if isinstance(self._validated, Problems) else Problems()

    @property
    def is_empty(self) -> bool:
        return self.values == self.base and not self.conflicts

    def edited(self, was: Document, wanted: Document) -> "Draft":
        """`was` is the part that the editor saw, so that only what they changed in it is applied."""
        conflicts = list(self.conflicts)
        return Draft(self.base, merged(was, wanted, self.values, conflicts), conflicts)

    def decided(self, conflict: Conflict, *, keep_mine: bool) -> "Draft":
        values = with_value(self.values, conflict.path, conflict.mine) if keep_mine else self.values
        return Draft(self.base, values, [each for each in self.conflicts if each != conflict])

    def tidied(self) -> "Draft":
        """As an export spells it, so that "35mph" is no change from "35 mph"."""
        return replace(self, values=policy_values(self.policy)) if self.policy else self

    @cached_property
    def _validated(self) -> Policy | Problems:
        try:
            return validate_policy(self.values)
        except InvalidPolicy as invalid:
            return invalid.problems


def draft_of(connection: Connection, owner: str, in_force: Policy) -> Draft:
    """With all that others have signed since it was saved."""
    base = policy_values(in_force)
    content = connection.scalar(select(drafts.c.content).where(drafts.c.owner == owner))
    if content is None:
        return Draft(base, base)
    stored = json.loads(content)
    conflicts = [Conflict(tuple(path), mine) for path, mine in stored["conflicts"]]
    values = merged(stored["base"], stored["values"], base, conflicts)
    undecided = [each for each in conflicts if each.mine != value_at(values, each.path)]
    return Draft(base, values, undecided)


def save_draft(connection: Connection, owner: str, draft: Draft) -> None:
    discard_draft(connection, owner)
    if not draft.is_empty:
        content = json.dumps({"base": draft.base, "values": draft.values, "conflicts": draft.conflicts})
        connection.execute(insert(drafts).values(owner=owner, content=content))


def discard_draft(connection: Connection, owner: str) -> None:
    connection.execute(delete(drafts).where(drafts.c.owner == owner))
