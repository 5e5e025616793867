"""What the board says beyond its page and beyond the forecast."""

import html
import json
import re
from dataclasses import replace
from uuid import uuid4

import pytest

from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, MONTREAL, NOW, SOON
from tests.support.pages import counts_of, mixed_weather, rows_of, signed_in, submit, text_of
from weatherwyze.bookings.edits import put_bookings
from weatherwyze.demo.weather import Box, Conditions, InventedAlert
from weatherwyze.watching import Watcher

pytestmark = pytest.mark.anyio


def other_sites(response):
    return json.loads(html.unescape(re.search(r'data-other-sites="([^"]*)"', response.text)[1]))


async def test_the_map_and_the_crews_under_an_alert_cover_every_page(harness_on_each_database):
    harness = harness_on_each_database
    harness.world.weather = mixed_weather
    harness.world.alerts = [InventedAlert("t", "US", "Tornado Warning", Box.around(*DETROIT), NOW, NOW + DAY)]
    gusty = harness.book(CHICAGO)
    await harness.service.database.write(put_bookings, [replace(gusty, id=uuid4()) for _ in range(100)], NOW)
    late = harness.book(start=SOON + HOUR, name="Mast", crew="Crew 7", progress="travelling")
    await Watcher(harness.service).cycle()
    async with signed_in(harness) as client:
        board, only_go = await client.get("/"), await client.get("/?status=go")
    assert ("Mast", "stop") not in rows_of(board)
    for page in (board, only_go):
        assert "Tornado Warning Crew 7 · roofing Travelling" in text_of(page)
    until = (NOW + DAY).timestamp()  # the warning's own end
    assert [*DETROIT, "stop", until, str(late.id), "Mast"] in other_sites(board)
    assert other_sites(only_go) == []


async def test_a_long_list_under_an_alert_says_how_many_it_leaves_out(harness, monkeypatch):
    monkeypatch.setattr("weatherwyze.web.board.MOST_UNDER_AN_ALERT", 1)
    harness.world.alerts = [InventedAlert("t", "US", "Tornado Warning", Box.around(*DETROIT), NOW, NOW + DAY)]
    for number, progress in enumerate(["scheduled", "on_site", "scheduled", "on_site"]):
        harness.book(start=SOON + number * MINUTE, crew=f"Crew {number}", progress=progress)
    await Watcher(harness.service).cycle()
    async with signed_in(harness) as client:
        text = text_of(await client.get("/"))
    assert "Crew 1 · roofing On site Crew 3 · roofing On site And 2 more" in text


async def test_search_ignores_case_and_accents(harness_on_each_database):
    harness_on_each_database.book(name="Toiture de l’ÉCOLE")
    harness_on_each_database.book(name="Garage")
    async with signed_in(harness_on_each_database) as client:
        for typed in ("école", "ecole", "l'École"):
            assert len(rows_of(await client.get("/", params={"q": typed}))) == 1, typed


async def test_only_a_far_job_that_lacks_nothing_but_time_is_too_early(harness_on_each_database):
    harness = harness_on_each_database
    harness.book(MONTREAL, start=SOON + 6 * DAY, name="Past the models")
    harness.book(start=SOON + 164 * HOUR, name="Straddling")
    harness.book(start=SOON + DAY, hours=200, name="Long, from tomorrow")
    harness.book(start=SOON + 164 * HOUR, work="juggling", name="Unmapped")
    harness.book(name="Fair")
    await Watcher(harness.service).cycle()
    async with signed_in(harness) as client:
        board = await client.get("/")
        assert len(rows_of(await client.get("/?status=early"))) == counts_of(board)["early"] == 2
        quick = await client.get("/check?place=48226&work=roofing&start=2027-03-09T06:00")
    assert rows_of(board) == [
        ("Long, from tomorrow", "unknown"),
        ("Unmapped", "unknown"),
        ("Fair", "go"),
        ("Past the models", "early"),
        ("Straddling", "early"),
    ]
    assert "Too early to forecast. Expect a full check by Wed 2 pm." in text_of(board)
    assert 'class="card verdict" data-status="early"' in quick.text


async def test_the_strip_shows_no_go_while_ice_may_still_lie(harness):
    harness.world.weather = lambda _, __, hour: Conditions(freezing_rain_percent=80 if hour == SOON else 0)
    harness.book(hours=6)
    await Watcher(harness.service).cycle()
    each_alone = [(await harness.verdict(start=SOON + n * HOUR, hours=1)).status for n in range(6)]
    assert each_alone[:3] == ["stop", "stop", "caution"] and each_alone[-1] == "go"
    async with signed_in(harness) as client:
        assert re.findall(r'<span data-status="(\w+)">\d', (await client.get("/")).text) == each_alone


async def test_a_printed_board_says_when_it_was_true(harness):
    async with signed_in(harness) as client:
        client.cookies.set("wwz_zone", "America/Detroit")
        assert "As of Tue Mar 2 2027, 8:10 am EST. Each Go and Caution" in text_of(await client.get("/"))


async def test_a_booking_saved_by_mistake_can_be_removed_unless_it_is_synced(harness):
    mistake, synced = harness.book(name="Wrong zone"), harness.book(name="Synced", confirmed=NOW)
    async with signed_in(harness) as client:
        assert 'id="remove"' not in (await client.get(f"/bookings/{synced.id}")).text
        assert (await submit(client, f"/bookings/{synced.id}/remove")).status_code == 409
        board = await submit(client, f"/bookings/{mistake.id}/remove")
    assert [name for name, _ in rows_of(board)] == ["Synced"]
