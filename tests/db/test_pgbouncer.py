"""A real PgBouncer on loopback, with its default settings, before the test server."""

import asyncio
import os
import shutil
import socket
import subprocess
from contextlib import closing

import pytest
from sqlalchemy import make_url

from tests.support.harness import empty_postgresql, running
from tests.support.odata import BOOKINGS
from weatherwyze.db.database import Database

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")

pytestmark = [pytest.mark.anyio, pytest.mark.skipif(not PGBOUNCER, reason="PgBouncer is not installed")]


@pytest.fixture(params=["session", "transaction"])
def pooled_url(request, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with empty_postgresql() as direct:
        url = make_url(direct)
        password = f"password={url.password}" if url.password else ""
        settings = tmp_path / "pgbouncer.ini"
        settings.write_text(
            f"[databases]\n* = host={url.host} port={url.port or 5432} user={url.username} {password}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = any\npool_mode = {request.param}\nlog_connections = 0\nlog_disconnections = 0\n"
            # Each transaction then gets another session than the last, if there is one.
            "server_round_robin = 1\n"
        )
        as_user = ["--user", "nobody"] if os.geteuid() == 0 else []  # it refuses to run as root
        with subprocess.Popen([PGBOUNCER, *as_user, settings], stderr=subprocess.PIPE, text=True) as bouncer:
            try:
                assert any("process up" in line for line in bouncer.stderr)
                yield url.set(host="127.0.0.1", port=port).render_as_string(hide_password=False)
            finally:
                bouncer.kill()


async def test_bookings_are_stored_checked_and_read(pooled_url):
    async with running(database_url=pooled_url) as harness:
        client = harness.client()
        for _ in range(8):  # the driver would prepare a statement at its sixth use
            paths = [f"{BOOKINGS}({harness.book().id})" for _ in range(3)]
            replies = await asyncio.gather(*map(client.get, paths))
            assert [reply.json()["wwz_status"] for reply in replies] == ["go"] * 3


def test_a_writers_limits_apply_to_it_and_stay_in_no_session(pooled_url):
    show = "SHOW idle_in_transaction_session_timeout"
    with closing(Database(pooled_url)) as database:
        with database.writing() as connection:
            assert connection.exec_driver_sql(show).scalar() == "30s"
        with database.reading() as connection:
            assert connection.exec_driver_sql(show).scalar() == "0"
