"""What the policy's pages share: who may edit, their addresses, and how each is drawn."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, Response
from sqlalchemy import Connection

from weatherwyze.domain.policy import Policy
from weatherwyze.people.callers import Caller
from weatherwyze.policy.documents import Document, value_at
from weatherwyze.policy.revisions import Revision, policy_as_signed, revision_numbered, shipped_policy
from weatherwyze.text.catalogue import Translatable
from weatherwyze.web import policy_labels
from weatherwyze.web.guard import Refusal
from weatherwyze.web.policy_words import Words
from weatherwyze.web.visit import Visit, Visiting

DRAFT = "/policy/draft"
LAST_NUMBER = 2**31 - 1
FROM_A_FILE = Translatable(
    "This policy is a file on the server, named by WEATHERWYZE_POLICY, so it cannot be edited here."
)


async def _editor(visit: Visiting) -> Caller:
    assert visit.caller
    visit.caller.require("admin")
    if not visit.service.checker.follows_revisions:
        raise Refusal(409, FROM_A_FILE)
    return visit.caller


Editor = Annotated[Caller, Depends(_editor)]


def edit_address(*path: str) -> str:
    # In the query, since a machine's name may hold a slash.
    return f"{DRAFT}/edit?{urlencode([('at', key) for key in path])}"


def numbered(connection: Connection, number: int) -> tuple[Policy, Revision | None]:
    """Revision 0 stands for the policy that this release ships."""
    if number == 0:
        return shipped_policy(), None
    if (revision := revision_numbered(connection, number)) is None:
        raise Refusal(404, Translatable("There is no revision with this number."))
    return policy_as_signed(connection, revision), revision


def policy_page(
    visit: Visit,
    template: str,
    document: Document,
    older: Document | None = None,
    status_code: int = 200,
    **context: object,
) -> Response:
    is_file = not visit.service.checker.follows_revisions
    return visit.page(
        f"policy/{template}.html",
        status_code,
        document=document,
        words=Words(visit, document, older),
        names=policy_labels,
        edit_address=edit_address,
        value_at=value_at,
        from_a_file=visit.say(FROM_A_FILE) if is_file else "",
        may_edit=not is_file and visit.caller is not None and visit.caller.may_act_as("admin"),
        **context,
    )
