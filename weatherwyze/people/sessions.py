"""Signing in to the board with a key. Sessions live in the database, so every replica knows them."""

import secrets
from dataclasses import dataclass
from uuid import UUID, uuid4

from sqlalchemy import Connection

from weatherwyze.db.database import Database
from weatherwyze.domain.spans import DAY, MINUTE, Clock
from weatherwyze.people import session_store as sessions
from weatherwyze.people.callers import Caller
from weatherwyze.people.keys import Keys, digest_of

SESSION_LIFE = 7 * DAY
MOST_WRONG_KEYS = 10  # from one address
WRONG_KEYS_WINDOW = 5 * MINUTE


class TooManyAttempts(Exception):
    pass


@dataclass(frozen=True)
class Sessions:
    database: Database
    keys: Keys
    clock: Clock

    async def sign_in(self, key: str, address: str) -> str | None:
        """The new session's token, or None for a wrong key."""
        database, token = self.database, secrets.token_urlsafe(32)
        # Counted before the key is looked at, so that guesses sent together cannot pass the limit.
        attempt = await database.write(self._admit, address)
        caller = await self.keys.identify(key)
        if caller is None:
            return None
        await database.write(self._open, attempt, token, caller)
        return token

    async def caller(self, token: str) -> Caller | None:
        """None once the session has ended, or its key is revoked."""
        key = await self.database.read(sessions.key_of_session, digest_of(token), self.clock())
        return await self.keys.by_digest(key) if key else None

    async def sign_out(self, token: str) -> None:
        await self.database.write(sessions.delete_session, digest_of(token))

    def _admit(self, connection: Connection, address: str) -> UUID:
        now, attempt = self.clock(), uuid4()
        if sessions.count_attempts(connection, address, now - WRONG_KEYS_WINDOW) >= MOST_WRONG_KEYS:
            raise TooManyAttempts
        sessions.add_attempt(connection, attempt, address, now, now - WRONG_KEYS_WINDOW)
        return attempt

    def _open(self, connection: Connection, attempt: UUID, token: str, caller: Caller) -> None:
        now = self.clock()
        sessions.delete_attempt(connection, attempt)
        sessions.add_session(connection, digest_of(token), caller.digest, now, now + SESSION_LIFE)


def form_token(session_token: str) -> str:
    """Proves that a form came from one of this session's own pages."""
    return digest_of(f"form:{session_token}")
