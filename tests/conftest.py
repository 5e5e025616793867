import gc
import os
from pathlib import Path

import pytest
import sqlalchemy
import structlog
from hypothesis import settings

from tests.support.harness import empty_postgresql, running
from weatherwyze.db.database import Database

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SLOW = ("dynamics/", "live/", "pygeoapi/", "robustness/", "simulation/", "web/browser/")
SLOW += ("dataverse/", "doctor/", "db/test_pgbouncer.py", "web/test_demo.py", "web/test_policy.py")
SLOW += ("watching/test_readiness.py", "watching/test_replicas.py", "watching/test_running.py")
SLOW += ("answering/test_calls.py", "answering/test_escalation.py", "watching/test_heartbeat.py")
SLOW += ("answering/test_last_messages.py",)
SLOW += ("feeds/test_eccc_falling_in_models.py",)


gc.set_threshold(50_000)  # as the server does


def pytest_ignore_collect(collection_path, config):
    """The quick tests need not wait for the slow ones to be imported."""
    if config.option.markexpr == "not slow":
        return any(collection_path == Path(__file__).parent / name for name in SLOW) or None
    return None


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def isolated_settings(monkeypatch, tmp_path):
    """Keeps a developer's own settings and data folder out of every test."""
    for name in os.environ:
        if name.startswith("WEATHERWYZE_") and not name.startswith("WEATHERWYZE_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("WEATHERWYZE_DATABASE_URL", f"sqlite:///{tmp_path}/weatherwyze.db")


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("weatherwyze.feeds.fetch.FIRST_BACKOFF", 0)


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database_kind(request):
    return request.param


@pytest.fixture(scope="session")
def migrated_postgresql():
    """The name of a database to copy, which is quicker than running the migrations."""
    with empty_postgresql() as url:
        Database(url).close()
        yield sqlalchemy.make_url(url).database


@pytest.fixture
def database_url(request, database_kind, tmp_path):
    """It holds no rows. Only in a test marked `unmigrated` is it sure to have no tables."""
    if database_kind == "sqlite":
        yield f"sqlite:///{tmp_path}/weatherwyze.db"
    else:
        is_bare = request.node.get_closest_marker("unmigrated")
        template = "template1" if is_bare else request.getfixturevalue("migrated_postgresql")
        with empty_postgresql(template) as url:
            yield url


@pytest.fixture
async def harness():
    async with running() as started:
        yield started


@pytest.fixture
async def harness_on_each_database(database_url):
    async with running(database_url=database_url) as started:
        yield started


@pytest.fixture(autouse=True)
def plain_logs():
    """Unconfigured, structlog renders each traceback with its local variables, which is very slow."""
    structlog.configure(
        processors=[structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    )
    yield
    structlog.reset_defaults()
