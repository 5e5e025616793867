"""A host that says that we ask too much is left alone."""

from contextlib import suppress
from datetime import timedelta
from email.utils import format_datetime

import httpx
import pytest

from tests.support.faults import causes
from tests.support.harness import CHICAGO, HOUR, MINUTE, MONTREAL, NOW
from tests.watching.support import another_process
from weatherwyze.feeds.errors import SourceError

pytestmark = pytest.mark.anyio
SECOND = timedelta(seconds=1)


class Host:
    """Answers every request to NWS with `status`, and counts them."""

    def __init__(self, harness):
        self.fetchers, self.status, self.headers, self.asked = (
            harness.service.checker.sources.fetchers,
            200,
            {},
            0,
        )
        harness.upstream.tamper = self.answer

    def answer(self, request, response):
        if request.url.host != "api.weather.gov":
            return response
        self.asked += 1
        return httpx.Response(self.status, headers=self.headers, content=response.content)

    async def is_asked(self, number=0, feed="nws_forecasts"):
        before = self.asked
        with suppress(SourceError):
            await self.fetchers[feed].get(f"/points/42.{number + 301},-83.07")
        return self.asked > before


@pytest.fixture
def host(harness):
    return Host(harness)


@pytest.mark.parametrize(
    ("header", "length"),
    [
        ("120", 2 * MINUTE),
        (format_datetime(NOW + 3 * MINUTE, True), 3 * MINUTE),
        ("soon", 10 * SECOND),
        ("999999", HOUR),
    ],
)
async def test_a_429_pauses_the_host_and_alerts_come_back_first(harness, host, header, length):
    host.status, host.headers = 429, {"Retry-After": header}
    assert (await host.is_asked(), host.asked) == (True, 1)
    host.status = 200
    answers = []
    for wait in (length - SECOND, SECOND, 5 * SECOND):
        harness.clock.advance(wait)
        answers.append((await host.is_asked(feed="nws_alerts"), await host.is_asked()))
    assert answers == [(False, False), (True, False), (True, True)]
    pause = host.fetchers["nws_forecasts"].pause
    assert pause.slowdown == 5
    harness.clock.advance(MINUTE)
    assert pause.slowdown == 1


async def test_a_pause_holds_on_another_replica_and_for_no_other_host(harness_on_each_database):
    h = harness_on_each_database
    host = Host(h)
    host.status, host.headers = 429, {"Retry-After": "120"}
    await host.is_asked()
    host.status = 200
    async with another_process(h) as replica:
        assert ("source_unavailable" in causes(await replica.verdict(CHICAGO)), host.asked) == (True, 1)
        assert (await replica.verdict(MONTREAL)).status == "go"
        h.clock.advance(125 * SECOND)
        assert (await replica.verdict(CHICAGO)).status == "go"


async def test_a_run_of_403s_pauses_the_host_for_longer_each_time(harness, host):
    host.status = 403
    assert [await host.is_asked(number) for number in range(6)] == [True] * 5 + [False]
    for seconds in (10, 20, 40, 80, 120, 120):
        harness.clock.advance((seconds + 4) * SECOND)
        assert not await host.is_asked(6)
        harness.clock.advance(SECOND)
        assert [await host.is_asked(number) for number in (6, 7)] == [True, False]


async def test_one_refused_address_pauses_nothing(host):
    host.status = 403
    assert all([await host.is_asked() for _ in range(20)])
    assert await host.is_asked(1)


async def test_addresses_that_are_refused_while_others_answer_pause_nothing(host):
    for number in range(8):
        host.status = 403
        await host.is_asked(number)
        host.status = 200
        await host.is_asked(99)
    host.status = 403
    assert all([await host.is_asked(number) for number in range(8)])
