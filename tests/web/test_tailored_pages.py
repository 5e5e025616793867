"""The pages of a tailored job, and of one with lightning, a station's report or a ruling."""

import re

import pytest

from tests.checking.test_tailored_jobs import breeze, windy_nights
from tests.support.harness import DETROIT, HOUR, MINUTE, NOW
from tests.support.odata import gale, zulu
from tests.support.pages import signed_in, submit, text_of
from tests.web.test_booking_page import chart
from weatherwyze.demo.weather import InventedFlash, InventedReport

pytestmark = pytest.mark.anyio


def fields_of(page):
    form = re.search(r'id="tailoring".*?</form>', page.text, re.S)[0]
    return {
        name: value
        for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form)
        if name != "form_token"
    }


def badges(page):
    return re.findall(r'class="badge" data-status="(\w+)".*?class="word">([^<]*)<', page.text)


async def test_a_height_given_on_the_page_changes_the_verdict_and_the_chart_alike(harness):
    harness.world.weather, address = breeze, f"/bookings/{harness.book().id}"
    async with signed_in(harness) as client:
        fields = fields_of(await client.get(address))
        refused = await submit(client, address, **fields | {"height": "1000", "equipment": "Old lift"})
        assert refused.status_code == 400 and "with its unit" in text_of(refused)
        assert fields_of(refused)["equipment"] == "Old lift"
        page = await submit(client, address, **fields | {"height": "1000 ft"})
        assert (await submit(client, address, **fields)).status_code == 409
        cleared = await submit(client, address, **fields_of(page) | {"height": ""})
    assert "gusts of 36 mph estimated at 1000 ft" in text_of(page)
    assert re.search(r"Gusts \(estimated at 1000 ft\)</b>\s*<span>36 mph", chart(page, "wind_gust"))
    assert "set the height, machine, customer and daily hours: 1000 ft, –" in text_of(cleared)
    assert (badges(page)[0], badges(cleared)[0]) == (("stop", "Stop"), ("go", "Go"))


async def test_a_quick_check_shows_each_day_and_is_saved_with_its_tailoring(harness):
    harness.world.weather = windy_nights
    given = {
        "height": "12 m",
        "equipment": "Old lift",
        "customer": "Harbour Works",
        "daily_hours": "07:00-18:00",
    }
    asked = {"place": "42.36, -83.07", "work": "roofing", "start": "2027-03-02T10:00", "hours": "28"} | given
    async with signed_in(harness) as client:
        page = await client.get("/check", params=asked)
        saved = await submit(client, "/check", name="Mast", **asked)
        assert (await client.get("/check", params=asked | {"daily_hours": "8"})).status_code == 400
    assert fields_of(saved).items() >= given.items()
    for words in ("Day by day Tue Mar 2 Go", "Wed Mar 3 Go", "secure the site: gusts of 57 mph"):
        assert words in text_of(page)
    assert chart(page, "wind_gust").count('class="window"') == 2
    assert "Rest at least 15 minutes in each hour." in text_of(page)


async def test_lightning_and_a_stations_report_are_shown_with_their_sources(harness):
    latitude, longitude = DETROIT
    harness.world.flashes.append(InventedFlash(NOW - 5 * MINUTE, latitude + 0.087, longitude))
    harness.world.reports.append(
        InventedReport("KINV", latitude, longitude + 0.08, NOW - 17 * MINUTE, gust_kt=46)
    )
    booking = harness.book(start=NOW - HOUR)
    async with signed_in(harness) as client:
        page, board = await client.get(f"/bookings/{booking.id}"), await client.get("/")
    for shown in (page, board):
        assert (
            "Lightning 6 mi to the north, last flash at 8:05 am. Shelter until at least 8:35 am"
            in text_of(shown)
        )
        assert "Weather station KINV, 4 mi away, at 7:53 am" in text_of(shown)
    assert "Station reports: NOAA Aviation Weather Center" in text_of(page)
    gusts = chart(page, "wind_gust")
    assert "53 mph reported" in gusts
    assert float(re.search(r'cy="([\d.]+)', gusts)[1]) < float(
        re.search(r'"rule" d="M\S+ ([\d.]+)', gusts)[1]
    )


async def test_an_override_changes_the_badges_word_until_it_ends(harness):
    harness.world.weather, booking = gale, harness.book(start=NOW)
    override = {"reason": "Ground work", "controls": "Nobody aloft", "until": zulu(NOW + 2 * MINUTE)}
    await harness.client().post(f"/api/v1/bookings/{booking.id}/overrides", json=override)
    async with signed_in(harness) as client:
        assert badges(await client.get(f"/bookings/{booking.id}"))[0] == ("stop", "Stop, overridden")
        assert badges(await client.get("/")) == [("stop", "Stop, overridden")]
        harness.clock.advance(2 * MINUTE)
        board = await client.get("/")
    assert badges(board) == [("stop", "Stop")] and "overridden by" not in text_of(board)
