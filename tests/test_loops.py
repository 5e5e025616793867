import asyncio

import pytest
from structlog.testing import capture_logs

from weatherwyze.loops import repeat

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(("after_failure", "pauses"), [(None, [2, 2, 2]), (30, [30, 2, 30])])
async def test_a_loop_outlives_its_failures_and_ends_when_cancelled(monkeypatch, after_failure, pauses):
    endings = iter([KeyError("odd"), None, OSError("no route"), asyncio.CancelledError()])
    slept = []

    async def step():
        if ending := next(endings):
            raise ending

    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr("weatherwyze.loops.sleep", sleep)
    with capture_logs() as logs, pytest.raises(asyncio.CancelledError):
        await repeat("poll", step, 2, pause_after_failure=after_failure, expected=(OSError,))
    assert slept == pauses
    assert [(line["step"], line.get("exc_info"), line.get("cause")) for line in logs] == [
        ("poll", True, None),
        ("poll", None, "no route"),
    ]
