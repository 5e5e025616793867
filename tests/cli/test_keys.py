import re
from contextlib import closing

import pytest
from typer.testing import CliRunner

from tests.support.harness import KEY, SettableClock
from weatherwyze.cli.main import app
from weatherwyze.db.database import Database
from weatherwyze.people.keys import Keys

pytestmark = pytest.mark.anyio


def run(*words):
    return CliRunner().invoke(app, words, catch_exceptions=False)


@pytest.fixture
def database(database_url, monkeypatch):
    monkeypatch.setenv("WEATHERWYZE_DATABASE_URL", database_url)
    with closing(Database(database_url)) as opened:
        yield opened


async def role_of(database, secret):
    caller = await Keys(database, None, SettableClock()).identify(secret)
    return caller and caller.role


@pytest.fixture
def serve(monkeypatch):
    """Starts as `weatherwyze serve` does, stops at once, and returns the keys that it printed."""

    def stop(service, listener):
        listener.close()
        service.database.close()

    monkeypatch.setattr("weatherwyze.cli.server.run_server", stop)
    return lambda: re.findall(r"wwz_\S+", run("serve", "--port", "0").stdout)


async def test_add_list_and_revoke(database):
    desk = run("keys", "add", "desk", "--role", "dispatcher").stdout.strip()
    wall = run("keys", "add", "wall").stdout.strip()
    assert (await role_of(database, desk), await role_of(database, wall)) == ("dispatcher", "reader")

    assert run("keys", "revoke", "desk").exit_code == 0
    assert (await role_of(database, desk), await role_of(database, wall)) == (None, "reader")
    rows = [line.split() for line in run("keys", "list").stdout.splitlines()[1:]]
    assert [(*row[:2], len(row)) for row in rows] == [("desk", "dispatcher", 4), ("wall", "reader", 3)]

    again = run("keys", "add", "desk").stdout.strip()
    assert (await role_of(database, desk), await role_of(database, again)) == (None, "reader")


async def test_a_key_is_not_stored(tmp_path):
    secret = run("keys", "add", "desk").stdout.strip()
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"desk" in stored and secret.encode() not in stored


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("add", "desk"), "exists"),
        (("add", "two\nlines"), "1 to 64"),
        (("add", "wall", "--role", "owner"), "owner"),
        (("revoke", "wall"), "no key in use"),
    ],
)
async def test_refusals(words, cause):
    run("keys", "add", "desk")
    result = run("keys", *words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


async def test_only_the_first_start_makes_a_key(database, serve):
    (first,) = serve()
    assert await role_of(database, first) == "admin"
    assert serve() == []
    run("keys", "revoke", "first")
    assert serve() == []


async def test_a_configured_key_needs_no_other(serve, monkeypatch):
    monkeypatch.setenv("WEATHERWYZE_API_KEY", KEY)
    assert serve() == []
