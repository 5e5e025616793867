import pytest
from structlog.testing import capture_logs

from weatherwyze.checking.booking_checks import BookingChecks


@pytest.fixture(autouse=True)
def logs():
    """Left unconfigured, structlog draws each traceback with all its variables, which takes seconds."""
    with capture_logs() as entries:
        yield entries


@pytest.fixture
def quick_ticks(monkeypatch):
    monkeypatch.setattr("weatherwyze.watching.shielded.TICK", 0.01)
    monkeypatch.setattr("weatherwyze.watching.leadership.RENEW_SECONDS", 0.01)


@pytest.fixture
def judged(monkeypatch):
    """The names of the bookings that are judged, in order."""
    names, judge = [], BookingChecks.judge

    async def noting(self, stored):
        names.append(stored.booking.name)
        return await judge(self, stored)

    monkeypatch.setattr(BookingChecks, "judge", noting)
    return names
