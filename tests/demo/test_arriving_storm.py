"""The demo's observed weather, through the real feeds, rules and pages."""

import pytest

from tests.support.faults import alerted, answering
from tests.support.harness import MINUTE, NOW
from tests.support.pages import signed_in, text_of
from weatherwyze.demo.scenario import ALBANY, OKLAHOMA, TOLEDO, demo_world
from weatherwyze.watching import Watcher

pytestmark = pytest.mark.anyio


async def verdict_at(harness, place):
    return await harness.verdict((place.latitude, place.longitude), harness.clock(), 2, place.work)


def observed(verdict):
    return {breach.measure.value for breach in verdict.breaches if breach.observed and breach.level == "stop"}


async def test_lightning_and_then_a_tornado_arrive_within_minutes(harness):
    harness.upstream.world = demo_world(harness.clock)
    assert (await verdict_at(harness, TOLEDO)).status == "go"
    assert observed(await verdict_at(harness, ALBANY)) >= {"wind_gust"}
    harness.clock.advance(MINUTE)
    assert observed(await verdict_at(harness, TOLEDO)) == {"lightning"}
    assert ("Tornado Warning", "stop") not in alerted(await verdict_at(harness, OKLAHOMA))
    harness.clock.advance(MINUTE)
    assert ("Tornado Warning", "stop") in alerted(await verdict_at(harness, OKLAHOMA))
    async with signed_in(harness) as client:
        dots = (await client.get("/map/flashes")).json()["features"]
        assert dots[-1]["properties"] == {"minutes": 0}
        assert all(-86 < dot["geometry"]["coordinates"][0] < TOLEDO.longitude for dot in dots)
        harness.clock.advance(31 * MINUTE)
        assert (await client.get("/map/flashes")).json()["features"] == []


async def test_a_lost_satellite_has_its_own_banner_and_greys_nothing(harness):
    harness.upstream.tamper = answering("glm", "listing")
    harness.book(start=NOW)
    await Watcher(harness.service).cycle()
    async with signed_in(harness) as client:
        board = text_of(await client.get("/"))
    assert "Satellite lightning is not arriving (east)." in board
    assert "crews must watch the sky themselves" in board and "turn Not checked" not in board
    assert (await harness.verdict(start=NOW)).status == "go"
