import pytest

from tests.support.dispatch import receiving
from tests.support.phones import in_the_field


@pytest.fixture
def receiver(monkeypatch):
    with receiving() as started:
        monkeypatch.setenv("WEATHERWYZE_NOTIFY_URLS", started.url)
        yield started


@pytest.fixture
async def field(receiver, tmp_path):
    async with in_the_field(receiver) as started:
        yield started
        await started.assert_everything_replays(tmp_path)


@pytest.fixture
async def field_on_each_database(receiver, database_url):
    async with in_the_field(receiver, database_url=database_url) as started:
        yield started
