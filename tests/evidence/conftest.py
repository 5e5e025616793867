import pytest

from tests.support.dispatch import Dispatch


@pytest.fixture
async def dispatch(harness, tmp_path):
    started = Dispatch(harness)
    yield started
    await started.assert_everything_replays(tmp_path)
