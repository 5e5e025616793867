"""Whether the service could use the database. Nothing is created, migrated, written or locked."""

import os
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, make_url, select
from sqlalchemy.exc import ArgumentError

from weatherwyze.db.database import DatabaseError, migration_config
from weatherwyze.db.glance import glance
from weatherwyze.doctor.examination import Examination, Finding
from weatherwyze.doctor.stored import stored_findings
from weatherwyze.settings import Settings
from weatherwyze.watching.lease import lease

_ADVICE = "Check WEATHERWYZE_DATABASE_URL, and that the database is up and can be reached from here."
_UNREAD = "so its watch, keys and crews were not looked at"


def examine_database(settings: Settings) -> Examination:
    return Examination("Database", _findings(settings), _ADVICE)


async def _findings(settings: Settings) -> AsyncIterator[Finding]:
    url = settings.database_url.get_secret_value()
    try:
        file = _file_in(url)
        with glance(url) as connection:
            if file and not _can_be_written(file):
                advice = "Run this as the service's user, who must be able to write the file and its folder."
                yield Finding("Database", "failed", f"{file} cannot be written", advice)
            elif connection is None:
                advice = "The next start will create it. If you expected one, check WEATHERWYZE_DATABASE_URL."
                yield Finding("Database", "warning", f"{file} does not exist, {_UNREAD}", advice)
            else:
                for finding in _opened(connection, str(file or "PostgreSQL"), settings):
                    yield finding
    except DatabaseError as error:
        lacks_driver = isinstance(error.__cause__, ModuleNotFoundError)
        advice = "Install WeatherWyze with its `postgresql` extra." if lacks_driver else _ADVICE
        yield Finding("Database", "failed", str(error).splitlines()[0], advice)


def _file_in(text: str) -> Path | None:
    """None unless it is SQLite's."""
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        return None  # `glance` says so
    if "@" in (url.host or ""):  # the driver's error would quote the rest of the password as the host
        raise DatabaseError("an @ in the password must be written as %40")
    if url.get_backend_name() != "sqlite":
        return None
    if not url.database or url.database == ":memory:" or Path(url.database).is_dir():
        raise DatabaseError("the SQLite address names no file")
    return Path(url.database).absolute()


def _can_be_written(file: Path) -> bool:
    folder = next(parent for parent in file.parents if parent.exists())  # the service makes the rest
    return folder.is_dir() and all(os.access(path, os.W_OK) for path in (folder, file) if path.exists())


def _opened(connection: Connection, name: str, settings: Settings) -> Iterator[Finding]:
    newest, *older = (s.revision for s in ScriptDirectory.from_config(migration_config()).walk_revisions())
    current = MigrationContext.configure(connection).get_current_revision()
    if current not in (newest, *older, None):
        detail = f"{name} was written by a newer WeatherWyze (migration {current}; this one knows {newest})"
        yield Finding("Database", "failed", detail, "Upgrade WeatherWyze, or restore a backup.")
        return
    if connection.dialect.name == "postgresql" and not _may_write(connection, migrates=current != newest):
        advice = "Point WEATHERWYZE_DATABASE_URL at the primary server, as the user who owns the database."
        yield Finding("Database", "failed", f"{name} does not let this user write", advice)
    elif current == newest:
        yield Finding("Database", "ok", f"{name}, at migration {current}")
    elif current:
        detail = f"{name} is at migration {current} of {newest}, {_UNREAD}"
        yield Finding("Database", "warning", detail, "The next start will migrate it. Back it up first.")
    else:
        advice = "The next start will make them. If you expected some, check WEATHERWYZE_DATABASE_URL."
        yield Finding("Database", "warning", f"{name} has no tables of WeatherWyze, {_UNREAD}", advice)
    if current == newest:
        yield from stored_findings(connection, settings)


def _may_write(connection: Connection, *, migrates: bool) -> bool:
    privilege = (
        func.has_schema_privilege(func.current_schema(), "CREATE")
        if migrates
        else func.has_table_privilege(lease.name, "INSERT")
    )
    takes_writes = func.current_setting("transaction_read_only") == "off"
    return all(connection.execute(select(privilege, takes_writes)).one())
