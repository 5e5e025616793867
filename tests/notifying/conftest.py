import pytest

from tests.support.dispatch import Dispatch, receiving


@pytest.fixture
def receiver(monkeypatch):
    with receiving() as started:
        monkeypatch.setenv("WEATHERWYZE_NOTIFY_URLS", started.url)
        yield started


@pytest.fixture
async def dispatch(harness, receiver, tmp_path):
    started = Dispatch(harness, receiver)
    yield started
    await started.assert_everything_replays(tmp_path)


@pytest.fixture
async def dispatch_on_each_database(harness_on_each_database, receiver, tmp_path):
    started = Dispatch(harness_on_each_database, receiver)
    yield started
    await started.assert_everything_replays(tmp_path)
