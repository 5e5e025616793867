"""What the models said is shared by replicas, outlasts a restart, and is pruned."""

import pytest
from sqlalchemy import select

from tests.feeds.test_eccc_falling_in_models import FROST, ice_storm
from tests.feeds.test_eccc_second_opinions import gale_in, listing_only_six_hours
from tests.support.faults import always, answering, breached, causes
from tests.support.harness import DAY, HOUR, MINUTE, REMOTE, SOON, running
from tests.watching.support import another_process
from weatherwyze.feeds.tables import snapshots

pytestmark = pytest.mark.anyio


def model_requests(harness):
    return sum(count for (source, _), count in harness.upstream.requests.items() if source == "geomet")


async def is_due(harness, *args):
    return (await harness.service.checker.read(harness.question(*args))).due


async def test_a_second_replica_asks_the_models_nothing(harness):
    harness.world.weather = always(snow_mm=10, **FROST)
    first, spent = await harness.verdict(REMOTE), model_requests(harness)
    async with another_process(harness) as other:
        assert await other.verdict(REMOTE) == first
    assert model_requests(harness) == spent


async def test_a_finer_models_stop_outlasts_a_restart(harness):
    harness.upstream.tamper = gale_in("LAYERS", "HRDPS")
    await harness.verdict(REMOTE, SOON + DAY)
    harness.upstream.tamper = listing_only_six_hours("HRDPS")
    harness.clock.advance(12 * HOUR)
    async with another_process(harness) as restarted:
        assert (await restarted.verdict(REMOTE, SOON + DAY)).status == "stop"


async def test_ice_outlasts_a_restart(harness):
    harness.world.weather = ice_storm(SOON + 3 * HOUR, **FROST)
    await harness.verdict(REMOTE)
    harness.clock.advance(3 * DAY)
    async with another_process(harness) as restarted:
        assert breached(await restarted.verdict(REMOTE, SOON + 3 * DAY)) == {("icy_surface", "stop", 90)}


async def test_two_replicas_that_read_different_hours_of_a_cell_lose_neither(harness):
    starts = (SOON, SOON + DAY)
    async with another_process(harness) as other:
        for replica, start in zip((harness, other), starts, strict=True):
            sources = replica.service.checker.sources
            database, sources.snapshots.database = sources.snapshots.database, None  # each works unaware
            await replica.verdict(REMOTE, start)
            sources.snapshots.database = database
            await replica.verdict(REMOTE, start, 5)
        for replica in (harness, other, harness):
            await replica.service.checker.sources.catch_up()
            await replica.service.checker.sources.save()
    harness.upstream.tamper = answering("geomet", "value")
    async with another_process(harness) as restarted:
        assert [(await restarted.verdict(REMOTE, start, 5)).status for start in starts] == ["go", "go"]


async def test_replicas_share_the_budget():
    async with running(eccc_requests_per_day=300) as harness:
        await harness.verdict(REMOTE)
        for number in range(1, 6):
            async with another_process(harness) as other:
                verdict = await other.verdict((REMOTE[0] + 0.15 * number, REMOTE[1]))
                await other.service.checker.sources.save()
        assert causes(await harness.verdict((REMOTE[0] - 1, REMOTE[1]))) | causes(verdict) == {"budget_spent"}
        assert model_requests(harness) <= 300


async def test_old_values_are_pruned(harness):
    def kinds():
        with harness.service.database.reading() as connection:
            return {kind for kind in connection.scalars(select(snapshots.c.kind)) if "geomet" in kind}

    await harness.verdict(REMOTE)
    await harness.service.checker.sources.save()
    for later, left in ((2 * HOUR, {"geomet_runs", "geomet_memory"}), (7 * DAY, set())):
        harness.clock.advance(later)
        await harness.verdict(start=harness.clock() + HOUR)
        await harness.service.checker.sources.save()
        assert kinds() == left


async def test_a_fetch_is_due_when_a_run_is_and_not_because_old_ice_is_remembered(harness):
    harness.world.weather = ice_storm(SOON + 3 * HOUR, **FROST)
    assert await is_due(harness, REMOTE)
    await harness.verdict(REMOTE)
    harness.clock.advance(3 * DAY)
    await harness.verdict(REMOTE, SOON + 3 * DAY)
    assert not await is_due(harness, REMOTE, SOON + 3 * DAY)
    harness.clock.advance(31 * MINUTE)
    assert await is_due(harness, REMOTE, SOON + 3 * DAY)
