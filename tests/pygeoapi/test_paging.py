from contextlib import aclosing

import httpx
import pytest

from tests.support.harness import HOUR, MONTREAL, NOW
from weatherwyze.bootstrap import open_checker
from weatherwyze.demo.services import urls_under
from weatherwyze.domain.question import Position
from weatherwyze.feeds.eccc import alerts, cities
from weatherwyze.feeds.eccc.paging import read_collection
from weatherwyze.geo.sites import find_site
from weatherwyze.settings import Settings

pytestmark = pytest.mark.anyio

COLLECTIONS = pytest.mark.parametrize(
    ("name", "query"),
    [(cities.COLLECTION, cities.QUERY), (alerts.COLLECTION, None)],
    ids=["cities", "alerts"],
)


@pytest.fixture
async def checker(pygeoapi):
    settings = Settings(**dict.fromkeys(urls_under(pygeoapi), pygeoapi), requests_per_second=1000)
    opened = open_checker(settings, lambda: NOW)
    async with aclosing(opened.sources):
        yield opened


@pytest.fixture
def fetcher(checker):
    return checker.sources.fetchers["eccc_cities"]


def test_one_page_of_50_would_choose_the_wrong_town(pygeoapi):
    query = {"f": "json", "limit": 50, **cities.QUERY}
    page = httpx.get(f"{pygeoapi}/collections/{cities.COLLECTION}/items", params=query).json()
    assert (page["numberMatched"], page["numberReturned"]) == (70, 50)
    first = [
        cities.City(
            row["id"], row["properties"]["name"]["en"], Position(*row["geometry"]["coordinates"][::-1])
        )
        for row in page["features"]
    ]
    city, distance = cities.CityList(first).nearest(Position(*MONTREAL))
    assert (city.name, round(distance)) == ("Neighbour 0", 10)


@COLLECTIONS
async def test_a_collection_is_read_to_its_end(fetcher, page_limit, name, query):
    listing = await read_collection(fetcher, name, query)
    assert (listing.error, listing.matched, len(listing.features)) == (None, 70, 70)
    assert fetcher.health.requests == {50: 2, 10_000: 1}[page_limit]


@COLLECTIONS
async def test_small_pages_give_the_same_rows(fetcher, name, query):
    small = await read_collection(fetcher, name, query, page_size=35)
    assert (small.error, fetcher.health.requests) == (None, 2)
    assert small.features == (await read_collection(fetcher, name, query)).features


async def test_a_full_check_finds_montreal_and_its_warning(checker):
    question = checker.question(find_site(*MONTREAL), NOW + 5 * HOUR, NOW + 7 * HOUR, "outdoor")
    verdict = (await checker.check(question)).verdict
    assert {part.origin.name for part in verdict.sources} == {"Montréal"}
    assert [alert.id for alert in verdict.alerts] == ["alert-69"]
    assert [gap for gap in verdict.gaps if gap.blocking] == []
