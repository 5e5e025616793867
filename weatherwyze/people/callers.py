"""Who is calling, and what they may do. The API finds a caller by key, and the pages by session.

Either guard puts the caller in the request, as Starlette's `request.user`.
"""

from typing import Literal, NamedTuple, get_args

Role = Literal["reader", "dispatcher", "supervisor", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)  # each may do all that those before it may


class NotAllowed(Exception):
    """The caller's role is too low. The API and the pages each answer it with a 403."""

    def __init__(self, caller: "Caller", needed: Role) -> None:
        super().__init__(f"this needs the {needed} role, and {caller.name!r} has the {caller.role} role")
        self.needed = needed


class Caller(NamedTuple):
    name: str  # what the history records
    role: Role
    digest: str  # of the key, or of the person's id at the provider; unlike a name, it is theirs alone

    def may_act_as(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def require(self, role: Role) -> None:
        if not self.may_act_as(role):
            raise NotAllowed(self, role)
