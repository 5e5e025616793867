"""Opens the database, migrates it, and runs units of work in it.

Once it is open, every failure of the database itself is raised as SQLAlchemy's `OperationalError`.
"""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, Concatenate, ParamSpec, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

TURN_SECONDS = 15.0  # the longest that a write waits for other writers
BUSY_SECONDS = 2.0  # the same, for a write that a reader has set off
ANSWER_SECONDS = 30.0  # the longest that a caller waits for a database that has frozen
_READERS = 8
_WRITE_LOCK = 0x57575A  # any number that every replica agrees on


class DatabaseError(Exception):
    """The database cannot be opened. The message names the cause and holds no password."""


class Database:
    def __init__(self, url: str) -> None:
        # Reads have threads of their own, and the pool has a connection for each thread, so no read
        # waits for a write. Writers take turns, so a second writing thread would only wait.
        self._readers = ThreadPoolExecutor(_READERS, "database-read")
        self._writer = ThreadPoolExecutor(1, "database-write")
        # SQLite's own waiting is unfair: a busy writer can starve the other threads.
        self._turn = threading.Lock()
        try:
            self.engine = _engine(make_url(url))
            self._migrate()
        except (ArgumentError, ValueError) as error:
            raise DatabaseError("WEATHERWYZE_DATABASE_URL is not a SQLAlchemy URL") from error
        except ModuleNotFoundError as error:
            raise DatabaseError(
                "PostgreSQL needs the `postgresql` extra: pip install '.[postgresql]'"
            ) from error
        except DBAPIError as error:
            raise DatabaseError(f"cannot open the database: {error.orig}") from error
        except OSError as error:
            raise DatabaseError(f"cannot open the database: {error}") from error
        except CommandError as error:
            raise DatabaseError(f"the database was written by a newer WeatherWyze: {error}") from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with _failures_as_one_kind(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self, asked_at: float | None = None) -> Iterator[Connection]:
        """One transaction, durable once it ends. Keep it short, and make no request inside it.

        Writers take turns on both databases, so what a transaction has read stays true until it commits.
        Row locks would let PostgreSQL's writers overlap, at the price of ordering every lock in
        every use case; writes here are brief and few.
        """
        give_up_at = (asked_at or monotonic()) + TURN_SECONDS
        if not self._turn.acquire(timeout=max(0, give_up_at - monotonic())):
            raise _failure("other writers have kept the database busy for too long")
        try:
            with _failures_as_one_kind(), self.engine.begin() as connection:
                _wait_for_other_processes(connection, give_up_at - monotonic())
                yield connection
        finally:
            self._turn.release()

    async def read(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return await _in_thread(
            self._readers, self.reading, lambda connection: work(connection, *args, **kwargs)
        )

    async def read_at_length(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """For work so long that `read` would take it for a frozen database."""

        def run() -> Result:
            with self.reading() as connection:
                return work(connection, *args, **kwargs)

        return await asyncio.to_thread(run)

    async def write(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        writing = partial(self.writing, monotonic())
        return await _in_thread(self._writer, writing, lambda connection: work(connection, *args, **kwargs))

    async def write_unless_busy(self, work: Callable[[Connection], object]) -> bool:
        """For a write that an answer can do without. False if it fails, or its turn does not come soon."""
        begun = threading.Event()

        def begin(connection: Connection) -> None:
            begun.set()
            work(connection)

        task = asyncio.create_task(self.write(begin))
        try:
            await asyncio.wait([task], timeout=BUSY_SECONDS)
            if not (task.done() or begun.is_set()):
                return False
            await task
        except OperationalError:
            return False
        finally:
            task.cancel()
        return True

    def close(self) -> None:
        for threads in (self._readers, self._writer):
            threads.shutdown(cancel_futures=True)
        self.engine.dispose()

    def _migrate(self) -> None:
        config = migration_config()
        with self.writing() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def migration_config() -> Config:
    config = Config()
    config.set_main_option("script_location", "weatherwyze.db:migrations")
    return config


async def _in_thread(
    threads: ThreadPoolExecutor,
    connect: Callable[[], AbstractContextManager[Connection]],
    work: Callable[[Connection], Result],
) -> Result:
    def run() -> Result:
        with connect() as connection:
            return work(connection)

    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            return await asyncio.get_running_loop().run_in_executor(threads, run)
    except TimeoutError:
        raise _failure("the database did not answer in time") from None


def _wait_for_other_processes(connection: Connection, seconds: float) -> None:
    milliseconds = max(1, round(seconds * 1000))
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"PRAGMA busy_timeout={milliseconds}")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        return
    # Set for this transaction alone: PgBouncer refuses start-up options, and shares sessions out.
    # The idle limit keeps a replica that freezes mid-transaction from holding up the others for ever.
    limits = {"lock_timeout": f"{milliseconds}ms", "idle_in_transaction_session_timeout": "30s"}
    connection.execute(select(*(func.set_config(name, value, True) for name, value in limits.items())))
    connection.execute(select(func.pg_advisory_xact_lock(_WRITE_LOCK)))


@contextmanager
def _failures_as_one_kind() -> Iterator[None]:
    """The drivers have other classes for a read-only server, a damaged file and a lost connection."""
    try:
        yield
    except exc.TimeoutError as error:
        raise _failure("no connection to the database is free") from error
    except DBAPIError as error:
        if type(error) in (exc.InternalError, exc.InterfaceError, exc.DatabaseError):
            raise _failure(str(error.orig)) from error
        raise


def _failure(cause: str) -> OperationalError:
    return OperationalError(None, None, Exception(cause))


def _engine(url: URL) -> Engine:
    create = partial(create_engine, hide_parameters=True, pool_size=_READERS + 1)
    if url.get_backend_name() in ("postgresql", "postgres"):
        # A prepared statement belongs to one session, and PgBouncer gives each transaction any session.
        options = {"connect_timeout": 10, "tcp_user_timeout": 20_000, "prepare_threshold": None}
        return create(url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, connect_args=options)
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise DatabaseError("WEATHERWYZE_DATABASE_URL must name a SQLite file or a PostgreSQL database")
    path = Path(url.database or "")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)  # it holds customers' addresses
    engine = create(url, connect_args={"timeout": TURN_SECONDS})
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `writing` begins its own transactions
    # A transaction may keep 32 MB of changed pages in memory, or a sweep's would write each several times.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "cache_spill=8000"):
        connection.execute(f"PRAGMA {pragma}")
    # In kB. The board reads its index several times, and that of 10,000 bookings outgrows the usual 2,000.
    connection.execute("PRAGMA cache_size=-6000")
