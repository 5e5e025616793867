"""Who is calling, and what they may do. The API finds a caller by key, and the pages by session.

Either guard puts the caller in the request, as Starlette's `request.user`.
"""

from typing import Literal, NamedTuple, get_args

Role = Literal["reader", "dispatcher", "supervisor", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)  # each may do all that those before it may


class NotAllowed(Exception):
    """The caller's role is too low. The API and the pages each answer it with a 403."""


class Caller(NamedTuple):
    name: str
    role: Role
    digest: str  # of the key; unlike a name, it is never used again

    def may_act_as(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def require(self, role: Role) -> None:
        if not self.may_act_as(role):
            raise NotAllowed(f"this needs a {role} key, and {self.name!r} is a {self.role} key")
