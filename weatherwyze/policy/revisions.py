"""The signed revisions of the policy. They are only ever added to, and the newest is in force."""

from datetime import datetime
from functools import cache, lru_cache
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection, insert, inspect, select

from weatherwyze.db.database import DatabaseError
from weatherwyze.db.glance import glance
from weatherwyze.domain.policy import Policy
from weatherwyze.policy.load import PolicyError, load_policy
from weatherwyze.policy.tables import revisions
from weatherwyze.settings import Settings

_POLICY_JSON = TypeAdapter(Policy)


class Revision(NamedTuple):
    number: int  # from 1
    signed_by: str
    signed_at: datetime
    reason: str
    digest: str
    follows_defaults: bool  # it is the shipped policy, unedited, and so changes with each release


_NEWEST_FIRST = select(*(revisions.c[name] for name in Revision._fields)).order_by(revisions.c.number.desc())
_NEWEST = _NEWEST_FIRST.limit(1)


@cache
def shipped_policy() -> Policy:
    return load_policy(None)


def newest_revision(connection: Connection) -> Revision | None:
    row = connection.execute(_NEWEST).first()
    return Revision(*row) if row else None


def all_revisions(connection: Connection) -> list[Revision]:
    return [Revision(*row) for row in connection.execute(_NEWEST_FIRST)]


def revision_numbered(connection: Connection, number: int) -> Revision | None:
    row = connection.execute(_NEWEST_FIRST.where(revisions.c.number == number)).first()
    return Revision(*row) if row else None


def policy_as_signed(connection: Connection, revision: Revision) -> Policy:
    stored = select(revisions.c.policy).where(revisions.c.number == revision.number)
    return _opened(connection.execute(stored).scalar_one())


def policy_under(connection: Connection, newest: Revision | None) -> Policy:
    """What is in force while this is the newest revision."""
    return (
        policy_as_signed(connection, newest) if newest and not newest.follows_defaults else shipped_policy()
    )


def add_revision(connection: Connection, policy: Policy, by: str, reason: str, now: datetime) -> Revision:
    last = newest_revision(connection)
    unedited = policy.digest == shipped_policy().digest
    revision = Revision(last.number + 1 if last else 1, by, now, reason, policy.digest, unedited)
    text = _POLICY_JSON.dump_json(policy).decode()
    connection.execute(insert(revisions).values(**revision._asdict(), policy=text))
    return revision


def configured_policy(settings: Settings) -> tuple[Policy, Revision | None]:
    """For a command that runs with no server: the file, else the newest revision, else the shipped policy."""
    if settings.policy:
        return load_policy(settings.policy), None
    try:
        with glance(settings.database_url.get_secret_value()) as connection:
            if connection is None or not inspect(connection).has_table(revisions.name):
                return shipped_policy(), None
            newest = newest_revision(connection)
            return policy_under(connection, newest), newest
    except DatabaseError as error:
        # Going on with a warning would keep a script running, but the script would read a Go.
        raise PolicyError(
            f"{error}\nThe database may hold a signed policy that is stricter than the shipped one. "
            "To go without it, set WEATHERWYZE_POLICY to a policy file, or unset WEATHERWYZE_DATABASE_URL."
        ) from None


@lru_cache(maxsize=4)
def _opened(text: str) -> Policy:
    return _POLICY_JSON.validate_json(text)
