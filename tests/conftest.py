import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
