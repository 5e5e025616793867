import asyncio
import gzip
from datetime import timedelta

import httpx
import pytest

from tests.support.harness import DAY, HOUR, MINUTE, SettableClock
from weatherwyze.feeds import pacing
from weatherwyze.feeds.connect import Connections
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.pacing import Allowance, Pacer
from weatherwyze.feeds.snapshots import Snapshots
from weatherwyze.settings import Settings

pytestmark = pytest.mark.anyio
ROOT = "http://127.0.0.1:9/proxy"


@pytest.fixture
async def fetcher():
    connections = Connections(Settings(contact="ops@example.com", requests_per_second=1e6), SettableClock())
    yield connections.fetcher("forecasts", "nws", ROOT + "/")
    await connections.aclose()


@pytest.fixture
def sleeps(monkeypatch):
    """Replaces waiting with a record of it."""
    waited, real_sleep = [], asyncio.sleep

    async def sleep(seconds):
        waited.append(seconds)
        await real_sleep(0)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    monkeypatch.setattr(pacing, "monotonic", lambda: 1000 + sum(waited))
    return waited


async def failure(fetcher):
    with pytest.raises(SourceError) as caught:
        await fetcher.get("/a")
    return caught.value


async def test_a_request_names_us_and_keeps_the_proxys_prefix(fetcher, respx_mock):
    route = respx_mock.get(f"{ROOT}/a?x=1").respond(content=b"body", headers={"Age": "90"})
    reply = await fetcher.get("/a", {"x": 1})
    headers = route.calls.last.request.headers
    assert (reply.content, reply.age) == (b"body", timedelta(seconds=90))
    assert headers["User-Agent"].startswith("WeatherWyze/") and "ops@example.com" in headers["User-Agent"]
    assert "application/geo+json" in headers["Accept"] and "Cache-Control" not in headers


@pytest.mark.parametrize(
    "fault", [httpx.Response(500), httpx.Response(408), httpx.ConnectError, httpx.ReadError]
)
async def test_a_passing_fault_is_retried_three_times_in_all(fetcher, respx_mock, fault):
    route = respx_mock.get(f"{ROOT}/a").mock(side_effect=[fault, fault, httpx.Response(200), *[fault] * 3])
    await fetcher.get("/a")
    assert ((await failure(fetcher)).cause, route.call_count) == ("source_unavailable", 6)


@pytest.mark.parametrize("status", [204, 206, 400, 403, 404])
async def test_any_other_status_fails_at_once(fetcher, respx_mock, status):
    route = respx_mock.get(f"{ROOT}/a").respond(status)
    assert ((await failure(fetcher)).status, route.call_count) == (status, 1)


async def test_retries_back_off_with_jitter_and_honour_retry_after(fetcher, respx_mock, sleeps, monkeypatch):
    monkeypatch.setattr("weatherwyze.feeds.fetch.FIRST_BACKOFF", 0.25)
    respx_mock.get(f"{ROOT}/a").respond(503, headers={"Retry-After": "2"})
    await failure(fetcher)
    first, second = (wait for wait in sleeps if wait > 0.01)
    assert 2.125 <= first <= 2.375 and 2.25 <= second <= 2.75


async def test_a_retry_after_too_long_for_a_check_is_not_waited_for(fetcher, respx_mock):
    route = respx_mock.get(f"{ROOT}/a").respond(503, headers={"Retry-After": "120"})
    assert ((await failure(fetcher)).status, route.call_count) == (503, 1)


async def test_a_redirect_is_followed_on_the_same_origin(fetcher, respx_mock):
    respx_mock.get(f"{ROOT}/a").respond(301, headers={"Location": "/proxy/b"})
    respx_mock.get(f"{ROOT}/b").respond(content=b"moved")
    assert (await fetcher.get("/a")).content == b"moved"


@pytest.mark.parametrize(
    ("location", "problem"), [("http://127.0.0.1:10/a", "another origin"), ("a", "too many")]
)
async def test_other_redirects_are_refused(fetcher, respx_mock, location, problem):
    respx_mock.get(f"{ROOT}/a").respond(302, headers={"Location": location})
    assert problem in str(await failure(fetcher))


async def test_the_size_cap_counts_unpacked_bytes(fetcher, respx_mock):
    packed = gzip.compress(b" " * (fetcher.size_cap + 1))
    respx_mock.get(f"{ROOT}/a").respond(content=packed, headers={"Content-Encoding": "gzip"})
    assert "is over 8000000 bytes" in str(await failure(fetcher))


async def test_requests_are_evenly_spaced_and_an_urgent_one_jumps_the_queue(sleeps):
    pacer, order = Pacer(10), []

    async def request(name, urgent=False):
        await pacer.turn(urgent=urgent)
        order.append(name)

    await asyncio.gather(*(request(number) for number in range(6)), request("alerts", urgent=True))
    assert order == [0, 1, "alerts", 2, 3, 4, 5]
    assert sum(sleeps) == pytest.approx(0.6, abs=0.006)


def test_an_allowance_covers_any_24_hours():
    clock = SettableClock()
    allowance = Allowance("a", 4, Snapshots(clock))
    for _ in range(3):
        allowance.spend()
    assert (allowance.has_room(), allowance.has_room(0.75)) == (True, False)
    allowance.spend()
    clock.advance(DAY - MINUTE)
    assert not allowance.has_room()
    clock.advance(MINUTE)
    assert allowance.has_room(0.25)


def spend_all(allowance, share=1.0):
    count = 0
    while allowance.has_room(share):
        allowance.spend()
        count += 1
    return count


def test_claims_share_one_limit():
    first = Allowance("a", 100, Snapshots(SettableClock()))
    assert [spend_all(first.leftovers(), 0.6), spend_all(first), spend_all(first.leftovers())] == [60, 40, 0]


def test_a_greedy_lesser_claim_leaves_those_ahead_a_day_at_their_pace():
    clock = SettableClock()
    pages = Allowance("a", 1000, Snapshots(clock), cycle=HOUR)
    near = pages.leftovers(6 * HOUR)
    far, taken = near.leftovers(), 0
    for hour in range(24):
        for claim in [pages] * 10 + [near] * (0 if hour % 6 else 100):
            assert claim.has_room()
            claim.spend()
        taken += spend_all(far)
        clock.advance(HOUR)
    assert taken == 1000 - 24 * 10 - 4 * 100


def test_a_busy_cycle_keeps_nothing_more_once_a_whole_day_is_known():
    clock = SettableClock()
    near = Allowance("a", 1000, Snapshots(clock), cycle=6 * HOUR)
    for count in (100, 50, 50, 200):
        clock.advance(6 * HOUR)
        for _ in range(count):
            near.spend()
    assert spend_all(near.leftovers()) == 600
