import asyncio
import threading
from uuid import uuid4

import pytest

from tests.support.harness import DAY, NOW
from tests.watching.support import another_process, in_background, until
from weatherwyze.watching.leadership import lead_when_elected
from weatherwyze.watching.lease import LEASE, release_lease, take_lease

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("quick_ticks")]

FIRST, SECOND = uuid4(), uuid4()


def leading(harness, leaders, name):
    async def job():
        leaders.append(name)
        try:
            await asyncio.Event().wait()
        finally:
            leaders.remove(name)

    return in_background(lead_when_elected(harness.service, lambda: [job]))


async def test_a_lease_is_held_until_it_runs_out_or_its_holder_releases_it(harness_on_each_database):
    write = harness_on_each_database.service.database.write
    assert await write(take_lease, FIRST, NOW)
    assert await write(take_lease, FIRST, NOW + LEASE / 2)
    await write(release_lease, SECOND)
    assert not await write(take_lease, SECOND, NOW + LEASE)
    assert await write(take_lease, SECOND, NOW + 1.5 * LEASE)
    await write(release_lease, SECOND)
    assert await write(take_lease, FIRST, NOW + 1.5 * LEASE)


async def test_of_many_who_ask_at_once_one_wins(harness_on_each_database):
    write = harness_on_each_database.service.database.write
    assert sum(await asyncio.gather(*(write(take_lease, uuid4(), NOW) for _ in range(8)))) == 1


async def test_a_lease_from_a_wrong_clock_does_not_stop_the_watch(harness):
    await harness.service.database.write(take_lease, FIRST, NOW + DAY)
    assert await harness.service.database.write(take_lease, SECOND, NOW)


async def test_a_leader_that_stops_hands_over_at_once(harness):
    leaders = []
    async with another_process(harness) as other, leading(harness, leaders, "first") as first:
        await until(lambda: leaders == ["first"])
        async with leading(other, leaders, "second"):
            first.cancel()
            await until(lambda: leaders == ["second"])


async def test_a_deposed_leader_stops_and_can_lead_again(harness):
    leaders, write = [], harness.service.database.write
    async with leading(harness, leaders, "first"):
        await until(lambda: leaders)
        assert await write(take_lease, SECOND, NOW + LEASE)
        await until(lambda: not leaders)
        await write(release_lease, SECOND)
        await until(lambda: leaders)


async def test_a_leader_that_cannot_reach_the_database_stops(harness, monkeypatch):
    leaders, answers = [], threading.Event()
    monkeypatch.setattr("weatherwyze.watching.leadership.TERM_SECONDS", 0.5)
    async with leading(harness, leaders, "first"):
        await until(lambda: leaders)
        blocking = asyncio.create_task(harness.service.database.write(lambda _: answers.wait(20)))
        await until(lambda: not leaders)
        answers.set()
        await blocking
        await until(lambda: leaders)


async def test_a_job_that_fails_is_started_again(harness):
    starts = []

    async def job():
        starts.append(1)
        raise ValueError("planted")

    async with in_background(lead_when_elected(harness.service, lambda: [job])):
        await until(lambda: len(starts) > 1)
