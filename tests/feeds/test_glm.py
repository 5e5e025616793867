"""What the lightning feed hands to the rules."""

import asyncio
import re
from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

import httpx
import pytest

from tests.support.faults import answering
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, NOW, running
from tests.watching.support import shown
from weatherwyze.demo.glm import FILE_SPAN, key_of
from weatherwyze.demo.services import classify
from weatherwyze.demo.weather import InventedFlash
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.limits import LightningRule
from weatherwyze.domain.observations import Observations
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import Span
from weatherwyze.feeds.deadline import Deadline, Progress
from weatherwyze.feeds.glm.source import GlmSource
from weatherwyze.feeds.source import Need
from weatherwyze.watching import Watcher

pytestmark = pytest.mark.anyio

SEATTLE, ANCHORAGE, GUAM = (47.61, -122.33), (61.22, -149.90), (13.46, 144.78)
QUIET = Observations(lightning_watched=True)
USUAL_RULE = LightningRule()
KM_PER_DEGREE = 111.195


def flash(minutes_ago, km_north, of=DETROIT):
    return InventedFlash(NOW - minutes_ago * MINUTE, of[0] + km_north / KM_PER_DEGREE, of[1])


def need(place=DETROIT, start=NOW, rule=USUAL_RULE):
    return Need(Position(*place), 0, ZoneInfo("UTC"), Span(start, start + HOUR), (), rule)


def glm_of(harness):
    return next(each for each in harness.service.checker.sources.observers if isinstance(each, GlmSource))


async def seen(harness, *args, **kwargs):
    await glm_of(harness).fetch(wanted := need(*args, **kwargs), Deadline())
    return glm_of(harness).read(wanted, Observations())


def told(observations):
    return [(round((NOW - each.time) / MINUTE), round(each.km)) for each in observations.flashes]


def asked(harness, kind):
    return harness.upstream.observation_requests["glm", kind]


def without(key):
    """A tamper that leaves one file out of the listing."""
    return lambda request, response: (
        httpx.Response(200, text=re.sub(f"<Contents><Key>{key}.*?</Contents>", "", response.text))
        if classify(request) == ("glm", "listing")
        else response
    )


async def test_a_storm_is_thinned_to_the_flashes_that_can_decide(harness):
    harness.world.flashes += [flash(2, 25), flash(5, 28), flash(8, -12), flash(9, 14), flash(25, 3)]
    harness.world.flashes += [flash(1, 33), flash(31, 1)]  # beyond the ring; before the wait
    found = await seen(harness)
    assert told(found) == [(2, 25), (8, 12), (25, 3)]
    assert [round(each.bearing) % 360 for each in found.flashes] == [0, 180, 0]
    assert (found.lightning_gap, await seen(harness, CHICAGO)) == (None, QUIET)
    harness.clock.advance(MINUTE)
    assert await seen(harness) == found
    harness.clock.advance(5 * MINUTE)
    assert told(await seen(harness)) == [(2, 25), (8, 12)]


async def test_a_longer_wait_reads_further_back(harness):
    harness.world.flashes.append(flash(50, 5))
    assert await seen(harness) == QUIET
    assert told(await seen(harness, rule=LightningRule(wait=HOUR))) == [(50, 5)]


async def test_a_start_reads_ninety_files_newest_first_through_every_page(harness):
    harness.world.merges_quiet_files, harness.world.page_cap, paths = False, 25, []
    harness.upstream.tamper = lambda request, response: paths.append(request.url.path) or response
    assert await seen(harness) == QUIET
    files = [path for path in paths if path.endswith(".nc")]
    assert (len(files), files) == (90, sorted(files, reverse=True))
    harness.clock.advance(FILE_SPAN)
    assert (await seen(harness), asked(harness, "file")) == (QUIET, 91)


async def test_each_site_has_the_nearer_satellite_or_none(harness):
    hosts = set()
    harness.upstream.tamper = lambda request, response: hosts.add(request.url.host) or response
    assert [(await seen(harness, far)).lightning_gap for far in (ANCHORAGE, GUAM)] == [Cause.NOT_WATCHED] * 2
    assert await seen(harness, rule=None) == await seen(harness, start=NOW + 2 * HOUR) == Observations()
    assert not hosts
    harness.world.flashes.append(flash(3, 4, SEATTLE))
    assert (told(await seen(harness, SEATTLE)), hosts) == ([(3, 4)], {"noaa-goes18.s3.amazonaws.com"})


async def test_it_can_be_switched_off():
    async with running(lightning=False) as h:
        assert await seen(h) == Observations(lightning_gap=Cause.SWITCHED_OFF)
        assert not await glm_of(h).observe([need()])
        assert not h.upstream.observation_requests


EMPTY = "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"


@pytest.mark.parametrize(
    ("tamper", "cause"),
    [
        (answering("glm", "listing"), Cause.UNAVAILABLE),
        (answering("glm", "listing", 200, text="<html>Back soon</html>"), Cause.UNREADABLE),
        (answering("glm", "listing", 200, text=EMPTY.replace("false", "true")), Cause.UNREADABLE),
        (answering("glm", "listing", 200, text=EMPTY), Cause.STALE),
        (answering("glm", "file", 404), Cause.UNAVAILABLE),
        (answering("glm", "file", 200, content=bytes(9_000_000)), Cause.UNREADABLE),
    ],
)
async def test_a_lost_feed_is_a_gap_and_an_outage_until_it_is_back(harness, tamper, cause):
    harness.upstream.tamper, health = tamper, harness.service.checker.sources.health["glm_east"]
    assert await glm_of(harness).observe(needs := [need()]) == {0}
    assert (await seen(harness), health.failing_since) == (Observations(lightning_gap=cause), NOW)
    harness.upstream.tamper = None
    harness.clock.advance(5 * MINUTE)
    assert await glm_of(harness).observe(needs) == {0}
    assert (await seen(harness), health.failing_since) == (QUIET, None)


async def test_a_damaged_file_hides_no_other(harness):
    harness.world.flashes += [flash(3, 2), flash(10, 9)]
    damaged = key_of(NOW - 3 * MINUTE, NOW - 3 * MINUTE + FILE_SPAN)
    harness.upstream.tamper = lambda request, response: (
        httpx.Response(200, content=response.content[:-200]) if damaged in request.url.path else response
    )
    found = await seen(harness)
    assert (told(found), found.lightning_gap, found.lightning_watched) == ([(10, 9)], Cause.UNREADABLE, False)
    assert harness.service.checker.sources.health["glm_east"].dropped == 1


async def test_a_file_that_arrives_out_of_order_is_found(harness):
    harness.world.flashes.append(flash(8, 2))
    harness.upstream.tamper = without(key_of(NOW - 8 * MINUTE, NOW - 8 * MINUTE + FILE_SPAN))
    assert await seen(harness) == Observations(lightning_gap=Cause.INCOMPLETE)
    harness.upstream.tamper = None
    harness.clock.advance(MINUTE)
    found = await seen(harness)
    assert (told(found), found.lightning_gap) == ([(8, 2)], None)


async def test_a_silent_bucket_keeps_only_the_first_check_waiting(harness, monkeypatch):
    monkeypatch.setattr(Progress.expect, "__defaults__", (0.01,))

    async def hang(request):
        await asyncio.Event().wait()

    monkeypatch.setattr(harness.upstream.transport, "handler", hang)
    assert await seen(harness) == Observations(lightning_gap=Cause.TIMED_OUT)
    assert not glm_of(harness).is_due(need())


async def test_the_watch_hears_only_of_sites_near_new_lightning(harness):
    glm, needs = glm_of(harness), [need(CHICAGO), need(DETROIT), need(DETROIT, rule=None)]
    assert (await glm.observe([]), asked(harness, "listing")) == (set(), 0)
    assert await glm.observe(needs) == {0, 1}  # their gap has ended
    harness.world.flashes.append(flash(0, 30))
    harness.clock.advance(FILE_SPAN)
    assert await glm.observe(needs) == {1}
    listings = asked(harness, "listing")
    harness.clock.advance(timedelta(seconds=4))
    assert (await glm.observe(needs), asked(harness, "listing")) == (set(), listings)


async def test_another_replica_makes_no_request(harness):
    harness.world.flashes.append(flash(50, 5))
    found = await seen(harness, rule=LightningRule(wait=HOUR))
    await harness.service.checker.sources.save()
    async with running(harness.clock, replace(harness.world, flashes=[])) as other:
        assert await seen(other, rule=LightningRule(wait=HOUR)) == found
        assert not other.upstream.observation_requests


@pytest.mark.parametrize(
    ("progress", "expected"),
    [("scheduled", [True, False, False, True]), ("on_site", [True, True, True, True])],
)
async def test_no_file_is_read_between_shifts_unless_the_crew_is_out(harness, progress, expected):
    job = harness.book(start=NOW - DAY, hours=72, daily_hours="11:00-08:15", progress=progress)
    watcher, was_read = Watcher(harness.service), []
    for minutes in (0, 10, 105, 115):  # 8:10, 8:20, 9:55 and 10:05 at the site
        harness.clock.now, before = NOW + minutes * MINUTE, asked(harness, "listing")
        await watcher.cycle()
        was_read.append(asked(harness, "listing") > before)
    assert was_read == expected
    harness.world.flashes.append(InventedFlash(NOW + 150 * MINUTE, *DETROIT))
    harness.clock.now = NOW + 151 * MINUTE
    await watcher.cycle()
    assert shown(harness, job) == "stop"
