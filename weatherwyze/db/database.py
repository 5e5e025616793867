"""Opens the database, migrates it, and runs units of work in it."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_WRITE_LOCK = 0x57575A  # any number that every replica agrees on


class DatabaseError(Exception):
    """The database cannot be opened. The message names the cause and holds no password."""


class Database:
    def __init__(self, url: str) -> None:
        try:
            self.engine = _engine(make_url(url))
            self._is_sqlite = self.engine.dialect.name == "sqlite"
            # SQLite's own waiting is unfair: a busy writer can starve the other threads.
            self._turn: AbstractContextManager[Any] = threading.Lock() if self._is_sqlite else nullcontext()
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
        with self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, durable once it ends. Keep it short, and make no request inside it.

        Writers take turns on both databases, so what a transaction has read stays true until it commits.
        Row locks would let PostgreSQL's writers overlap, at the price of ordering every lock in
        every use case; writes here are brief and few.
        """
        with self._turn, self.engine.begin() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(select(func.pg_advisory_xact_lock(_WRITE_LOCK)))
            yield connection

    async def read(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return await _in_thread(self.reading, lambda connection: work(connection, *args, **kwargs))

    async def write(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return await _in_thread(self.writing, lambda connection: work(connection, *args, **kwargs))

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "weatherwyze.db:migrations")
        with self.writing() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


async def _in_thread(
    connect: Callable[[], AbstractContextManager[Connection]], work: Callable[[Connection], Result]
) -> Result:
    def run() -> Result:
        with connect() as connection:
            return work(connection)

    return await asyncio.to_thread(run)


def _engine(url: URL) -> Engine:
    if url.get_backend_name() in ("postgresql", "postgres"):
        # A replica that freezes mid-transaction must not hold the others' writes for ever.
        options = {"connect_timeout": 10, "options": "-c idle_in_transaction_session_timeout=30s"}
        return create_engine(
            url.set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            hide_parameters=True,
            connect_args=options,
        )
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise DatabaseError("WEATHERWYZE_DATABASE_URL must name a SQLite file or a PostgreSQL database")
    path = Path(url.database or "")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)  # it holds customers' addresses
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": 30})
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `writing` begins its own transactions
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
