import asyncio

import pytest

from tests.support.harness import HOUR, MINUTE, SettableClock
from weatherwyze.domain.causes import Cause
from weatherwyze.feeds.cache import RETRY_AFTER, Cache
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.health import Health
from weatherwyze.feeds.snapshots import Snapshots

pytestmark = pytest.mark.anyio


class Scene:
    def __init__(self):
        self.clock, self.health, self.loads = SettableClock(), Health(), []
        self.fault, self.gate = None, asyncio.Event()
        self.gate.set()
        self.cache = Cache("counts", self.load, MINUTE, 2, Snapshots(self.clock), self.health)

    async def load(self, key, earlier):
        self.loads.append(key)
        await self.gate.wait()
        if self.fault:
            raise self.fault
        return (earlier or 0) + 1

    async def get(self, key="a", seconds=5):
        return await self.cache.get(key, Deadline(seconds))


@pytest.fixture
async def scene():
    scene = Scene()
    yield scene
    await scene.cache.close()


async def test_concurrent_callers_share_one_fetch(scene):
    entries = await asyncio.gather(*(scene.get() for _ in range(50)))
    assert ({entry.value for entry in entries}, scene.loads) == ({1}, ["a"])


@pytest.mark.parametrize("change", [MINUTE, -HOUR])
async def test_a_value_is_fetched_again_when_due_or_when_the_clock_is_set_back(scene, change):
    await scene.get()
    assert (await scene.get()).value == 1
    scene.clock.advance(change)
    assert (await scene.get()).value == 2


async def test_the_least_recently_used_key_is_dropped(scene):
    for key in "abacab":
        await scene.get(key)
    assert scene.loads == list("abcb")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(SourceError(Cause.UNAVAILABLE, "503"), "source_unavailable"), (KeyError(), "unreadable")],
)
async def test_a_failure_keeps_the_old_value_and_is_not_retried_at_once(scene, fault, cause):
    await scene.get()
    scene.clock.advance(MINUTE)
    scene.fault = fault
    await scene.get()
    scene.fault, entry = None, await scene.get()
    assert (entry.value, entry.failure, len(scene.loads), scene.health.failing_since) == (
        1,
        cause,
        2,
        scene.clock(),
    )
    assert (await scene.get("b")).value == 1
    scene.clock.advance(RETRY_AFTER)
    assert ((await scene.get()).value, entry.error, scene.health.failing_since) == (2, None, None)


async def test_a_caller_who_gives_up_does_not_cancel_the_fetch_for_others(scene):
    scene.gate.clear()
    patient, cancelled = asyncio.create_task(scene.get()), asyncio.create_task(scene.get())
    assert (await scene.get(seconds=0.05)).failure == "source_timed_out"
    cancelled.cancel()
    scene.gate.set()
    assert ((await patient).value, scene.loads) == (1, ["a"])


async def test_a_fetch_that_never_ends_is_cut_off(scene, monkeypatch):
    monkeypatch.setattr("weatherwyze.feeds.cache.BACKGROUND_SECONDS", 0.01)
    scene.gate.clear()
    entry = await scene.get()
    assert (entry.error.cause, entry.loading) == ("source_timed_out", None)


async def test_with_no_time_to_wait_nothing_is_fetched(scene):
    assert ((await scene.get(seconds=0)).value, scene.loads) == (None, [])


async def test_a_probe_takes_a_key_that_is_due(scene):
    scene.cache.refresh = 10 * MINUTE
    await scene.get("due")
    scene.clock.advance(6 * MINUTE)
    await scene.get("fresh")
    scene.clock.advance(5 * MINUTE)
    await scene.health.probes[0]()
    assert scene.loads == ["due", "fresh", "due"]


async def test_a_fetch_that_hangs_is_no_answer_to_a_probe(scene):
    await scene.get("other")
    scene.clock.advance(MINUTE)
    await scene.get("hanging")
    scene.clock.advance(5 * MINUTE)
    scene.gate.clear()
    await scene.get("hanging", seconds=0.01)
    asyncio.get_running_loop().call_soon(scene.gate.set)
    await scene.health.probes[0]()
    assert scene.loads == ["other", "hanging", "hanging", "other"]
