"""Someone whom an OpenID provider has vouched for."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from weatherwyze.people.callers import ROLES, Role
from weatherwyze.people.keys import digest_of

_LONGEST_NAME = 64  # as for a key


class Person(NamedTuple):
    name: str
    role: Role | None
    digest: str


def person_from(claims: Mapping[str, object]) -> Person:
    """From an ID token that has been checked."""
    # Never the e-mail address, which can pass to someone else. Entra's `sub` changes with the registration.
    identity = ("tid", "oid") if claims.get("tid") and claims.get("oid") else ("iss", "sub")
    digest = digest_of(json.dumps({claim: claims[claim] for claim in identity}))
    names = (_shown(claims.get(claim)) for claim in ("name", "preferred_username", "email", "sub"))
    return Person(next(filter(None, names), digest[:8]), _highest_role(claims.get("roles")), digest)


def _highest_role(claim: object) -> Role | None:
    given = {str(each).lower() for each in (claim if isinstance(claim, list) else [claim])}
    return next((role for role in reversed(ROLES) if role in given), None)


def _shown(claim: object) -> str:
    words = " ".join(claim.split()) if isinstance(claim, str) else ""
    return "".join(filter(str.isprintable, words))[:_LONGEST_NAME].strip()
