"""Makes, revokes and recognises API keys."""

import asyncio
import hashlib
import hmac
import re
import secrets
from contextlib import suppress
from time import monotonic

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from weatherwyze.db.database import Database
from weatherwyze.domain.spans import Clock
from weatherwyze.people.callers import Caller, Role
from weatherwyze.people.key_store import Key, add_key, all_keys, revoke_key

REREAD_SECONDS = 1.0  # so a revoked key stops working within this time, on every replica
_PATIENCE_SECONDS = 1.0  # how long a known key waits for a database that is slow to confirm it
_NAME = re.compile(r"[\w][\w .@-]{0,63}")


class KeyProblem(ValueError):
    """The message names the cause."""


def digest_of(secret: str) -> str:
    # Keys are long and random, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Keys:
    def __init__(self, database: Database, configured: str | None, clock: Clock) -> None:
        self._database, self._clock = database, clock
        self._configured = Caller("environment", "admin", digest_of(configured)) if configured else None
        self._callers: dict[str, Caller] = {}
        self._read_at = -REREAD_SECONDS
        self._rereading: asyncio.Task[None] | None = None
        self._remember(monotonic(), self.listed())

    async def identify(self, secret: str) -> Caller | None:
        return await self.by_digest(digest_of(secret))

    async def by_digest(self, digest: str) -> Caller | None:
        if self._configured and hmac.compare_digest(digest.encode(), self._configured.digest.encode()):
            return self._configured
        if digest not in self._callers:
            self._remember(monotonic(), await self._database.read(all_keys))
        elif monotonic() - self._read_at >= REREAD_SECONDS:
            if self._rereading is None or self._rereading.done():
                self._rereading = asyncio.create_task(self._reread())
            await asyncio.wait([self._rereading], timeout=_PATIENCE_SECONDS)
        return self._callers.get(digest)

    async def _reread(self) -> None:
        # While the database is down, the keys last read stand, so that one-off checks go on. Refusing
        # them would honour a revocation made just before, but leave dispatchers with no answer at all.
        with suppress(OperationalError):
            self._remember(monotonic(), await self._database.read(all_keys))

    def _remember(self, read_at: float, keys: list[Key]) -> None:
        if read_at >= self._read_at:  # a slow read must not bring back a key that has since been revoked
            self._read_at = read_at
            self._callers = {k.digest: Caller(k.name, k.role, k.digest) for k in keys if not k.revoked}

    def add(self, name: str, role: Role) -> str:
        """Returns the key, which cannot be read again."""
        if not _NAME.fullmatch(name):
            raise KeyProblem("a key's name is 1 to 64 letters, digits, spaces or any of . @ _ -")
        with self._database.writing() as connection:
            if any(key.name == name and not key.revoked for key in all_keys(connection)):
                raise KeyProblem(f"a key named {name!r} exists; revoke it first, or choose another name")
            secret = self._create(connection, name, role)
        self._remember(monotonic(), self.listed())
        return secret

    def ensure_one(self) -> str | None:
        """On a first start with no key anywhere, makes one and returns it."""
        with self._database.writing() as connection:
            if self._configured or all_keys(connection):
                return None
            secret = self._create(connection, "first", "admin")
        self._remember(monotonic(), self.listed())
        return secret

    def revoke(self, name: str) -> None:
        with self._database.writing() as connection:
            if not revoke_key(connection, name, self._clock()):
                raise KeyProblem(f"no key in use is named {name!r}")
        self._remember(monotonic(), self.listed())

    def listed(self) -> list[Key]:
        with self._database.reading() as connection:
            return all_keys(connection)

    def _create(self, connection: Connection, name: str, role: Role) -> str:
        secret = "wwz_" + secrets.token_urlsafe(32)
        add_key(connection, Key(digest_of(secret), name, role, self._clock()))
        return secret
