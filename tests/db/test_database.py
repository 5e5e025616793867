import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib import import_module
from pathlib import Path
from uuid import UUID, uuid4

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

import weatherwyze
from tests.support.harness import NOW
from weatherwyze.bookings.edits import put_work_orders
from weatherwyze.bookings.queries import orders_by_id
from weatherwyze.bookings.tables import work_orders
from weatherwyze.db.columns import metadata
from weatherwyze.db.database import Database, DatabaseError
from weatherwyze.domain.booking import WorkOrder

WRITE_THEN_HANG = """
import sys
from datetime import UTC, datetime
from uuid import UUID
from weatherwyze.domain.booking import WorkOrder
from weatherwyze.db.database import Database
from weatherwyze.bookings.edits import put_work_orders

database = Database(sys.argv[1])
with database.writing() as connection:
    put_work_orders(connection, [WorkOrder(UUID(int=1))], datetime.now(UTC))
with database.writing() as connection:
    put_work_orders(connection, [WorkOrder(UUID(int=2))], datetime.now(UTC))
    print("one is acknowledged, and one is under way", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as opened:
        yield opened


def order_ids(database):
    with database.reading() as connection:
        return connection.scalars(select(work_orders.c.id)).all()


def test_migrations_build_the_tables_that_the_code_declares(database):
    for module in Path(weatherwyze.__file__).parent.glob("*/*.py"):
        if "from sqlalchemy import" in module.read_text():
            import_module(f"weatherwyze.{module.parent.name}.{module.stem}")
    with database.reading() as connection:
        differences = compare_metadata(MigrationContext.configure(connection), metadata)
    # Alembic does not know that this index is declared for SQLite alone.
    expected = [] if database.engine.name == "sqlite" else [("add_index", "ix_bookings_board")]
    assert [(change[0], change[1].name) for change in differences] == expected


@pytest.mark.slow
def test_an_acknowledged_write_survives_a_kill_and_an_unfinished_one_does_not(database_url):
    arguments = [sys.executable, "-c", WRITE_THEN_HANG, database_url]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        writer.kill()
        assert writer.wait() == -signal.SIGKILL
    with closing(Database(database_url)) as database:
        assert order_ids(database) == [UUID(int=1)]


def test_a_write_that_fails_leaves_nothing(database):
    with pytest.raises(ZeroDivisionError), database.writing() as connection:
        put_work_orders(connection, [WorkOrder(uuid4())], NOW)
        raise ZeroDivisionError
    assert order_ids(database) == []


def test_writers_in_two_replicas_take_turns(database, database_url):
    key = uuid4()

    def add_a_letter(replica):
        with replica.writing() as connection:
            held = orders_by_id(connection, [key]).get(key)
            put_work_orders(connection, [WorkOrder(key, (held.order.name if held else "") + "x")], NOW)

    with closing(Database(database_url)) as other, ThreadPoolExecutor(4) as pool:
        list(pool.map(add_a_letter, [database, other] * 10))
    with database.reading() as connection:
        assert orders_by_id(connection, [key])[key].order.name == "x" * 20


def test_a_database_from_a_newer_version_is_refused(database, database_url):
    with database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(DatabaseError, match="newer WeatherWyze"):
        Database(database_url)


def test_a_new_file_is_made_with_its_folder_and_kept_private(tmp_path):
    path = tmp_path / "new" / "weatherwyze.db"
    Database(f"sqlite:///{path}").close()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_another_kind_of_file_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("not a database " * 20)
    with pytest.raises(DatabaseError, match="cannot open"):
        Database(f"sqlite:///{path}")
    assert path.read_text() == "not a database " * 20


@pytest.mark.parametrize("url", ["hunter2", "sqlite://", "mysql://crew:hunter2@db.example.com/weather"])
def test_an_unusable_url_is_named_and_not_repeated(url):
    with pytest.raises(DatabaseError, match="WEATHERWYZE_DATABASE_URL") as refusal:
        Database(url)
    assert "hunter2" not in str(refusal.value)
