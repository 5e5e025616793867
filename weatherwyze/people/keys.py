"""Who is calling: API keys and their roles."""

import hashlib
import hmac
import re
import secrets
from time import monotonic
from typing import NamedTuple

from sqlalchemy import Connection

from weatherwyze.db.database import Database
from weatherwyze.domain.spans import Clock
from weatherwyze.people.key_store import Key, Role, add_key, all_keys, revoke_key

ROLES: tuple[Role, ...] = ("reader", "dispatcher", "admin")  # each may do all that those before it may
REREAD_SECONDS = 1.0  # so a revoked key stops working within this time, on every replica
_NAME = re.compile(r"[\w][\w .@-]{0,63}")


class KeyProblem(ValueError):
    """The message names the cause."""


class Caller(NamedTuple):
    name: str
    role: Role
    digest: str

    def may_act_as(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


def digest_of(secret: str) -> str:
    # Keys are long and random, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Keys:
    def __init__(self, database: Database, configured: str | None, clock: Clock) -> None:
        self._database, self._clock = database, clock
        self._configured = Caller("environment", "admin", digest_of(configured)) if configured else None
        self._callers: dict[str, Caller] = {}
        self._read_at = -REREAD_SECONDS

    async def identify(self, secret: str) -> Caller | None:
        return await self.by_digest(digest_of(secret))

    async def by_digest(self, digest: str) -> Caller | None:
        if self._configured and hmac.compare_digest(digest.encode(), self._configured.digest.encode()):
            return self._configured
        if digest not in self._callers or monotonic() - self._read_at >= REREAD_SECONDS:
            began, keys = monotonic(), await self._database.read(all_keys)
            self._callers = {
                key.digest: Caller(key.name, key.role, key.digest) for key in keys if not key.revoked
            }
            self._read_at = began
        return self._callers.get(digest)

    def add(self, name: str, role: Role) -> str:
        """Returns the key, which cannot be read again."""
        if not _NAME.fullmatch(name):
            raise KeyProblem("a key's name is 1 to 64 letters, digits, spaces or any of . @ _ -")
        with self._database.writing() as connection:
            if any(key.name == name and not key.revoked for key in all_keys(connection)):
                raise KeyProblem(f"a key named {name!r} exists; revoke it first, or choose another name")
            return self._create(connection, name, role)

    def ensure_one(self) -> str | None:
        """On a first start with no key anywhere, makes one and returns it."""
        with self._database.writing() as connection:
            return (
                None
                if self._configured or all_keys(connection)
                else self._create(connection, "first", "admin")
            )

    def revoke(self, name: str) -> None:
        with self._database.writing() as connection:
            if not revoke_key(connection, name, self._clock()):
                raise KeyProblem(f"no key in use is named {name!r}")
        self._callers = {}

    def listed(self) -> list[Key]:
        with self._database.reading() as connection:
            return all_keys(connection)

    def _create(self, connection: Connection, name: str, role: Role) -> str:
        secret = "wwz_" + secrets.token_urlsafe(32)
        add_key(connection, Key(digest_of(secret), name, role, self._clock()))
        return secret
