"""Each limit that the docs state for a source's reply, passed by the least, under a memory cap."""

import gzip
import zlib
from functools import cache
from itertools import count
from types import SimpleNamespace

import httpx
import pytest

from tests.robustness.capped import HUNG_AFTER, MEGABYTE, serving
from tests.support.harness import HOUR, KEY, REMOTE
from tests.support.loopback import loopback
from weatherwyze.demo.places import TOWNS, US_PLACES
from weatherwyze.demo.services import InventedServices, classify
from weatherwyze.demo.weather import World
from weatherwyze.domain.spans import system_clock

CELLS = ((40 + step / 10, -90.0) for step in count())  # a new one for each test, since grids are kept


def padded(response, size):
    return httpx.Response(200, content=response.content.ljust(size))


def packed(content, encoding):
    response = httpx.Response(200, content=content)
    # Set as a header, the encoding would be undone before the reply left the loopback server.
    response.headers.multi_items = lambda: [("Content-Encoding", encoding)]
    return response


@cache
def packed_gigabyte():
    packer = zlib.compressobj(wbits=31)
    first, each_next = (packer.compress(b" " * MEGABYTE) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + each_next * 1100


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """The US alert list is always a byte too long. `spoil_grid` changes the next grid."""
    state = SimpleNamespace(folder=tmp_path_factory.mktemp("capped"), spoil_grid=None)

    def tamper(request, response):
        if classify(request) == ("nws", "alerts"):
            return padded(response, 64 * MEGABYTE + 1)
        return state.spoil_grid(response) if classify(request) == ("nws", "grid") else response

    state.upstream = InventedServices(
        World(system_clock, towns=list(TOWNS), us_places=list(US_PLACES)), tamper
    )
    with (
        loopback(state.upstream.handle) as sources,
        serving(state.folder, sources.url, eccc_requests_per_day=10) as state.address,
    ):
        yield state


def unchecked(service, place):
    start = system_clock() + 2 * HOUR
    window = {"start": start.isoformat(), "end": (start + HOUR).isoformat()}
    reply = httpx.post(
        f"{service.address}/api/v1/checks",
        json={"latitude": place[0], "longitude": place[1], "work": "roofing", **window},
        headers={"Authorization": f"Bearer {KEY}"},
        timeout=HUNG_AFTER,
        trust_env=False,
    )
    return {gap["measure"]: gap["cause"] for gap in reply.json()["gaps"] if gap["blocking"]}


def log_of(service):
    return (service.folder / "service.log").read_text()


def test_a_grid_at_its_limit_and_an_alert_list_past_its_own(service):
    service.spoil_grid = lambda grid: padded(grid, 8 * MEGABYTE)
    assert unchecked(service, next(CELLS)) == {"alerts": "unreadable"}
    assert "/alerts/active is over 64000000 bytes" in log_of(service)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda grid: padded(grid, 8 * MEGABYTE + 1), "is over 8000000 bytes"),
        (lambda _: httpx.Response(200, content=b"[" * 8 * MEGABYTE), "the NWS grid is unreadable"),
        (lambda _: packed(packed_gigabyte(), "gzip"), "is over 8000000 bytes"),
        (lambda _: packed(gzip.compress(packed_gigabyte()), "gzip, gzip"), "is packed as 'gzip, gzip'"),
    ],
    ids=["size", "nesting", "packed", "packed twice"],
)
def test_a_grid_past_a_limit(service, spoil, words):
    service.spoil_grid, logged = spoil, len(log_of(service))
    assert unchecked(service, next(CELLS))["wind_gust"] == "unreadable"
    assert words in log_of(service)[logged:]


def test_a_check_that_needs_more_requests_than_the_day_allows(service):
    causes = unchecked(service, REMOTE)
    assert "budget_spent" in causes.values() and "alerts" not in causes
    requests = service.upstream.requests.items()
    assert 0 < sum(n for (source, kind), n in requests if source != "nws" and kind != "alerts") <= 10
