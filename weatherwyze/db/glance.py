"""A look into the database for a command that can do without one. It creates and migrates nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from weatherwyze.db.database import DatabaseError

_CONNECT_SECONDS = 5


@contextmanager
def glance(url: str) -> Iterator[Connection | None]:
    """None for a SQLite file that does not exist. Any other failure is a DatabaseError."""
    try:
        if engine := _engine(url):
            with engine.connect() as connection:
                yield connection
        else:
            yield None
    except DBAPIError as error:
        raise DatabaseError(f"cannot open the database: {error.orig}") from error
    except (OSError, ModuleNotFoundError) as error:
        raise DatabaseError(f"cannot open the database: {error}") from error


def _engine(text: str) -> Engine | None:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError) as error:
        raise DatabaseError("WEATHERWYZE_DATABASE_URL is not a SQLAlchemy URL") from error
    if url.get_backend_name() in ("postgresql", "postgres"):
        options = {"connect_timeout": _CONNECT_SECONDS, "prepare_threshold": None}
        return create_engine(
            url.set(drivername="postgresql+psycopg"), poolclass=NullPool, connect_args=options
        )
    if url.get_backend_name() != "sqlite":
        raise DatabaseError("WEATHERWYZE_DATABASE_URL must name a SQLite file or a PostgreSQL database")
    return create_engine(url, poolclass=NullPool) if Path(url.database or "").is_file() else None
