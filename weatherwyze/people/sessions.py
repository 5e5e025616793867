"""Sessions of the board. They live in the database, so every replica knows them."""

import secrets
from dataclasses import dataclass

from sqlalchemy import Connection

from weatherwyze.db.database import Database
from weatherwyze.domain.spans import DAY, HOUR, MINUTE, Clock
from weatherwyze.people import session_store as sessions
from weatherwyze.people.callers import Caller
from weatherwyze.people.keys import Keys, digest_of
from weatherwyze.people.person import Person

SESSION_LIFE = 7 * DAY
# The provider is not asked again, so a role that is taken away lasts this long. An hour would be
# tighter, but would take the board from a dispatcher in mid-shift.
PERSON_SESSION_LIFE = 16 * HOUR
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
        return await self.database.write(self._open, await self.keys.identify(key), address)

    async def sign_in_person(self, person: Person) -> str | None:
        """The new session's token, or None for a person with no role."""
        return await self.database.write(self._open_for_person, person)

    async def caller(self, token: str) -> Caller | None:
        """None once the session has ended, or its key is revoked."""
        session = await self.database.read(sessions.live_session, digest_of(token), self.clock())
        if session is None:
            return None
        if session.name and session.role:
            return Caller(session.name, session.role, session.key_digest)
        return await self.keys.by_digest(session.key_digest)

    async def sign_out(self, token: str) -> None:
        await self.database.write(sessions.delete_session, digest_of(token))

    def _open(self, connection: Connection, caller: Caller | None, address: str) -> str | None:
        """One transaction, so that guesses sent together cannot pass the limit, and no right key counts."""
        now, token = self.clock(), secrets.token_urlsafe(32)
        if sessions.count_attempts(connection, address, now - WRONG_KEYS_WINDOW) >= MOST_WRONG_KEYS:
            raise TooManyAttempts
        if caller is None:
            sessions.add_attempt(connection, address, now, now - WRONG_KEYS_WINDOW)
            return None
        session = sessions.Session(caller.digest)
        sessions.add_session(connection, digest_of(token), session, now, now + SESSION_LIFE)
        return token

    def _open_for_person(self, connection: Connection, person: Person) -> str | None:
        sessions.end_sessions_in_other_roles(connection, person.digest, person.role)
        if person.role is None:
            return None
        now, token = self.clock(), secrets.token_urlsafe(32)
        session = sessions.Session(person.digest, person.name, person.role)
        sessions.add_session(connection, digest_of(token), session, now, now + PERSON_SESSION_LIFE)
        return token


def form_token(session_token: str) -> str:
    """Proves that a form came from one of this session's own pages."""
    return digest_of(f"form:{session_token}")
