"""The demo's icy roof."""

import pytest

from tests.support.harness import HOUR
from weatherwyze.demo.scenario import BOSTON, demo_world


@pytest.mark.anyio
@pytest.mark.parametrize("started", [0, 5, 11, 20])
async def test_the_roof_is_stopped_whenever_the_demo_starts_and_hours_later(harness, started):
    harness.clock.advance(started * HOUR)
    harness.world.weather = demo_world(harness.clock).weather
    for _ in range(2):
        verdict = await harness.verdict((BOSTON.latitude, BOSTON.longitude), harness.clock() + 3 * HOUR)
        assert [(breach.measure, breach.level) for breach in verdict.breaches] == [("icy_surface", "stop")]
        harness.clock.advance(12 * HOUR)
