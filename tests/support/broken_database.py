"""Real ways for a running service's database to fail."""

from contextlib import closing, contextmanager

import sqlalchemy

from weatherwyze.db.database import Database


@contextmanager
def locked(database):
    """As by another process that is in the middle of a write."""
    with (
        closing(Database(database.engine.url.render_as_string(hide_password=False))) as other,
        other.writing(),
    ):
        yield


@contextmanager
def refusing_writes(*databases):
    """Every connection is read-only, which fails a write as a full disk does."""

    def read_only(connection, _):
        if databases[0].engine.dialect.name == "sqlite":
            connection.execute("PRAGMA query_only=ON")
        else:
            connection.execute("SET default_transaction_read_only=on")
            connection.commit()

    for database in databases:
        sqlalchemy.event.listen(database.engine, "connect", read_only)
        database.engine.dispose()
    try:
        yield
    finally:
        for database in databases:
            sqlalchemy.event.remove(database.engine, "connect", read_only)
            database.engine.dispose()


@contextmanager
def gone(*databases):
    """No connection can be opened: the file's folder, or the server's database, does not exist."""

    def nowhere(dialect, _record, arguments, options):
        if dialect.name == "sqlite":
            return dialect.connect(f"{arguments[0]}.missing/file", **options)
        return dialect.connect(*arguments, **options | {"dbname": "missing"})

    for database in databases:
        sqlalchemy.event.listen(database.engine, "do_connect", nowhere)
        database.engine.dispose()
    try:
        yield
    finally:
        for database in databases:
            sqlalchemy.event.remove(database.engine, "do_connect", nowhere)
