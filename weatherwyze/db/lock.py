"""A lock that one process holds at a time. It writes nothing, so it works on a full disk."""

import asyncio
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine, func, select
from sqlalchemy.exc import DBAPIError

from weatherwyze.db.database import Database

_LOCK = 0x57574C  # any number that every replica agrees on, other than the writers'


class ReplicaLock:
    def __init__(self, database: Database) -> None:
        self._engine = database.engine
        self._connection: Connection | None = None
        if self._engine.dialect.name == "sqlite":
            # An empty file beside the database, whose own lock belongs to the writers.
            path = Path(f"{self._engine.url.database}-lock")
            with suppress(OSError):
                path.touch(mode=0o600)  # now, while there is room
            url = self._engine.url.set(database=str(path))
            self._engine = create_engine(url, poolclass=NullPool, connect_args={"timeout": 0})

    async def hold(self) -> bool:
        """Whether this process has it. Ask again within 30 seconds to keep it."""
        return await asyncio.to_thread(self._hold)

    async def release(self) -> None:
        if self._connection:
            await asyncio.to_thread(self._release)

    def _hold(self) -> bool:
        with suppress(DBAPIError):  # how SQLite says that another has it
            if self._take():
                return True
        self._release()
        return False

    def _take(self) -> bool:
        is_new = self._connection is None
        connection = self._connection = self._connection or self._engine.connect()
        if connection.dialect.name == "sqlite":
            if is_new:
                connection.exec_driver_sql("PRAGMA journal_mode=OFF")
                connection.exec_driver_sql("BEGIN EXCLUSIVE")
            return True
        # An open transaction holds it, since PgBouncer does not keep a session.
        idle_limit = func.set_config("idle_in_transaction_session_timeout", "30s", True)
        return bool(connection.scalar(select(func.pg_try_advisory_xact_lock(_LOCK), idle_limit)))

    def _release(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(DBAPIError):
                connection.close()
