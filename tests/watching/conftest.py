import pytest
from structlog.testing import capture_logs


@pytest.fixture(autouse=True)
def logs():
    """Left unconfigured, structlog draws each traceback with all its variables, which takes seconds."""
    with capture_logs() as entries:
        yield entries


@pytest.fixture
def quick_ticks(monkeypatch):
    monkeypatch.setattr("weatherwyze.watching.shielded.TICK", 0.01)
    monkeypatch.setattr("weatherwyze.watching.leadership.RENEW_SECONDS", 0.01)
