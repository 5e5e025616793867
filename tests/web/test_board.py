import re
from dataclasses import replace
from uuid import uuid4

import httpx
import pytest
from sqlalchemy import event

from tests.support.harness import CHICAGO, DAY, HOUR, MINUTE, MONTREAL, NOW, SOON
from tests.support.pages import PLACES, counts_of, mixed_weather, rows_of, signed_in, text_of
from weatherwyze.bookings.edits import put_bookings
from weatherwyze.demo.weather import Box, InventedAlert
from weatherwyze.watching import Watcher

pytestmark = pytest.mark.anyio


async def book_a_mixed_day(harness):
    harness.world.weather = mixed_weather
    harness.book(name="Late go", start=SOON + DAY, work="Roof repair", crew="Crew 10")
    harness.book(name="Soon go", work="indoor", crew="Crew 2")
    harness.book(PLACES["caution"], name="Breezy 100%", crew="Crew 2")
    harness.book(PLACES["stop"], name="Gusty")
    harness.book((None, None), name="Nowhere")
    harness.book(name="Far off", start=SOON + 9 * DAY)
    harness.book(name="Over", start=SOON - DAY)
    harness.book(name="Cancelled", progress="cancelled")
    harness.book(name="Overrunning", start=SOON - DAY, progress="on_site", work="indoor")
    await Watcher(harness.service).cycle()


async def test_counts_add_up_and_the_worst_and_soonest_come_first(harness_on_each_database):
    await book_a_mixed_day(harness_on_each_database)
    async with signed_in(harness_on_each_database) as client:
        board = await client.get("/")
    assert "7 open bookings Past bookings" in text_of(board)
    assert counts_of(board) == {"stop": 1, "unknown": 1, "caution": 1, "go": 3, "early": 1}
    assert rows_of(board) == [
        ("Gusty", "stop"),
        ("Nowhere", "unknown"),
        ("Breezy 100%", "caution"),
        ("Overrunning", "go"),
        ("Soon go", "go"),
        ("Late go", "go"),
        ("Far off", "early"),
    ]
    assert "Too early to forecast. Checks begin Thu 10 am." in text_of(board)
    assert "All crews Crew 2 Crew 10" in text_of(board)
    assert text_of(board).count("lightning all-clear") == 1
    assert "https://eccc-msc.github.io/open-data/licence/readme_en/" in board.text
    assert 'class="banner"' not in board.text


async def test_filters(harness_on_each_database):
    await book_a_mixed_day(harness_on_each_database)
    expected = {
        "status=go": ["Overrunning", "Soon go", "Late go"],
        "status=early": ["Far off"],
        "day=tomorrow": ["Late go"],
        "day=2027-03-11": ["Far off"],
        "day=today&work=indoor": ["Overrunning", "Soon go"],
        "crew=Crew+2": ["Breezy 100%", "Soon go"],
        "work=roofing&status=go": ["Late go"],
        "work=crane": [],
        "q=GUST": ["Gusty"],
        "q=%25": ["Breezy 100%"],
        "q=0042&status=stop": ["Gusty"],
        "q=2+crew": ["Breezy 100%", "Soon go"],  # and not Crew 10, whose work order is 00420
        "q=detroit,+mi+roofing+go": ["Late go"],
        "q=toiture+chicago": ["Gusty"],
        "q=indoor+chicago": [],
    }
    async with signed_in(harness_on_each_database) as client:
        for query, names in expected.items():
            assert [name for name, _ in rows_of(await client.get(f"/?{query}"))] == names, query
        for query in ("status=fine", "day=9999-12-31", "page=0", "q=%00"):
            assert (await client.get(f"/?{query}")).status_code == 400, query


async def test_a_day_is_the_readers(harness):
    harness.book(start=SOON + 11 * HOUR, hours=1)  # 9 pm on Tuesday in Detroit, and Wednesday in UTC
    async with signed_in(harness) as client:
        assert not rows_of(await client.get("/?day=today"))
        client.cookies.set("wwz_zone", "America/Detroit")
        assert rows_of(await client.get("/?day=today"))


async def test_an_expired_go_is_not_checked_and_a_stop_keeps_only_its_stopped_hours(harness):
    harness.world.weather = lambda north, east, hour: mixed_weather(
        north, east * (hour < SOON + 2 * HOUR), hour
    )
    harness.book(name="Fair")
    harness.book(CHICAGO, name="Gusty")
    await Watcher(harness.service).cycle()
    async with signed_in(harness) as client:
        hours = r'<span data-status="(\w+)">\d'
        assert re.findall(hours, (await client.get("/?q=Gusty")).text) == ["stop", "stop", "go", "go"]
        harness.clock.advance(10 * MINUTE)
        board = await client.get("/")
        assert not rows_of(await client.get("/?status=go"))
    assert rows_of(board) == [("Gusty", "stop"), ("Fair", "unknown")]
    assert re.findall(hours, board.text) == ["stop", "stop", "unknown", "unknown"]
    assert "the last check has expired. Bookings are not being rechecked" in text_of(board)


async def test_a_failing_source_has_one_banner_and_spares_the_other_country(harness):
    harness.upstream.tamper = lambda request, answer: (
        httpx.Response(503) if request.url.host == "api.weather.gov" else answer
    )
    harness.book(name="Detroit")
    harness.book(CHICAGO, name="Chicago", start=SOON + HOUR)
    harness.book(PLACES["canada"], name="Toronto")
    await Watcher(harness.service).cycle()
    async with signed_in(harness) as client:
        board = await client.get("/")
    assert board.text.count('class="banner"') == 1
    assert "The US National Weather Service is failing" in text_of(board)
    assert rows_of(board) == [("Detroit", "unknown"), ("Chicago", "unknown"), ("Toronto", "go")]
    assert re.findall(r'class="outage">.*?<span>(.*?) \(', board.text) == 2 * [
        "The US National Weather Service is failing"
    ]


async def test_alerts_are_drawn_and_their_crews_listed_with_those_out_first(harness):
    area = Box.around(*MONTREAL)
    french = "avertissement de pluie verglaçante"
    harness.world.alerts = [
        InventedAlert("ice", "CA", "freezing rain warning", area, NOW, NOW + DAY, french_event=french)
    ]
    harness.book(MONTREAL, crew="Crew 1")
    harness.book(MONTREAL, crew="Crew 2", start=SOON + HOUR, progress="travelling")
    await Watcher(harness.service).cycle()
    requests = harness.upstream.requests.copy()
    async with signed_in(harness) as client:
        listed = "Freezing rain warning Crew 2 · roofing Travelling Not yet out: 1 Crew 1"
        assert listed in text_of(await client.get("/"))
        (feature,) = (await client.get("/map/alerts", headers={"Accept-Language": "fr-CA"})).json()[
            "features"
        ]
    assert (feature["properties"]["event"].lower(), feature["properties"]["level"]) == (french, "stop")
    assert feature["geometry"]["type"] == "Polygon"
    assert harness.upstream.requests == requests


@pytest.mark.slow
async def test_ten_thousand_bookings_are_paged_with_as_many_queries_as_one(harness):
    first, statements = harness.book(name="Job 0"), []
    event.listen(
        harness.service.database.engine, "before_cursor_execute", lambda *call: statements.append(call[2])
    )
    async with signed_in(harness) as client:
        statements.clear()
        await client.get("/")
        for_one = len(statements)
        more = [
            replace(first, id=uuid4(), name=f"Job {n}", start=SOON + n * MINUTE / 60)
            for n in range(1, 10_000)
        ]
        await harness.service.database.write(put_bookings, more, NOW)
        statements.clear()
        last = await client.get("/?page=999")
    assert len(statements) == for_one
    assert [name for name, _ in rows_of(last)] == [f"Job {n}" for n in range(9_900, 10_000)]
    assert "10,000 open bookings" in text_of(last)
    assert "Page 100 of 100" in text_of(last)


async def test_an_empty_board_says_how_to_fill_it(harness):
    async with signed_in(harness) as client:
        assert "No open bookings yet" in text_of(await client.get("/"))
        assert "No booking matches these filters" in text_of(await client.get("/?q=roof"))
