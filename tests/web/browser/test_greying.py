"""Every verdict here expires 10 minutes after it is made."""

from dataclasses import replace
from datetime import timedelta

import pytest
from playwright.async_api import expect

from tests.support.broken_database import gone
from tests.support.harness import CHICAGO, HOUR, MINUTE, NOW, SOON
from tests.support.pages import PLACES, mixed_weather
from weatherwyze.bookings.edits import put_bookings
from weatherwyze.demo.weather import Conditions

pytestmark = pytest.mark.anyio

CLEARED = ":is([data-status=go], [data-status=caution]):not([data-count])"


@pytest.mark.parametrize("error", [timedelta(days=-400), timedelta(days=400)], ids=["slow", "fast"])
async def test_with_the_server_gone_the_board_greys_on_time_whatever_the_browsers_clock_says(desk, error):
    page, harness = desk.page, desk.harness
    harness.world.weather = lambda north, east, hour: (
        Conditions() if north < 42 and hour >= SOON + 2 * HOUR else mixed_weather(north, east, hour)
    )
    for status in ("go", "caution", "stop"):
        harness.book(PLACES[status])
    await page.clock.install(time=NOW + error)
    await desk.open()
    await desk.stop_the_server()

    await page.clock.fast_forward("08:00")
    await expect(page.get_by_role("alert")).to_contain_text("No connection to WeatherWyze")
    await expect(page.locator(".row .badge")).to_have_text(["Stop", "Caution", "Go"])
    await expect(page.locator(".fetches")).to_contain_text("Board updated 8 min")

    await page.clock.set_system_time(NOW + error - HOUR)  # setting the clock back buys no time
    await page.clock.fast_forward("02:00")
    await expect(page.locator(".row .badge")).to_have_text(["Stop", "Not checked", "Not checked"])
    await expect(page.locator(".row .sentence").last).to_have_text(
        "Not checked: the last check has expired. No connection to WeatherWyze."
    )
    await expect(page.locator(".counts b")).to_have_text(["1", "2", "0", "0", "0"])
    await expect(page.locator(".pin [data-status=unknown]")).to_have_count(2)
    await expect(page.locator(".strip [data-status=stop]")).to_have_count(2)
    await expect(page.locator(CLEARED)).to_have_count(0)


async def test_a_booking_and_its_slots_are_grey_after_sleep(desk):
    page = desk.page
    await page.clock.install(time=NOW)
    await desk.open(f"/bookings/{desk.harness.book().id}")
    await page.get_by_role("button", name="Find slots").click()
    await expect(page.locator(".badge")).to_have_text(["Go"] * 4)
    await desk.stop_the_server()
    await page.clock.set_system_time(NOW + HOUR)  # in sleep, only the wall clock moves
    await expect(page.locator(".badge")).to_have_text(["Not checked"] * 4)
    await expect(page.locator(CLEARED)).to_have_count(0)


async def test_a_quick_check_greys_while_its_refreshes_fail_and_recovers_when_one_is_answered(desk):
    page = desk.page
    await page.clock.install(time=NOW)
    await desk.open("/check?place=48226&work=roofing")
    await page.context.set_offline(True)
    await page.clock.fast_forward("10:00")
    await expect(page.locator(".badge")).to_have_text("Not checked")
    await expect(page.get_by_role("alert")).to_be_visible()
    await expect(page.locator(CLEARED)).to_have_count(0)

    desk.harness.clock.advance(10 * MINUTE)
    await page.context.set_offline(False)
    await page.clock.fast_forward("00:30")
    await expect(page.locator(".badge")).to_have_text("Go")
    await expect(page.get_by_role("alert")).to_be_hidden()


async def test_the_back_button_brings_back_no_old_go(desk):
    page, harness = desk.page, desk.harness
    harness.book(name="Fair")
    harness.book(CHICAGO, name="Gusty")
    await desk.open()
    await page.get_by_role("searchbox").fill("00420")
    await page.wait_for_url("**/?q=00420*")
    await page.locator(".row").get_by_role("link", name="Gusty").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Gusty")
    harness.clock.advance(10 * MINUTE)
    await page.go_back(wait_until="commit")
    await expect(page.locator(".row .badge")).to_have_text(["Stop", "Not checked"])
    assert not await page.evaluate("localStorage.getItem('htmx-history-cache')")


async def test_slots_go_when_their_booking_is_moved(desk):
    page, harness = desk.page, desk.harness
    booking, elsewhere = harness.book(), harness.book(CHICAGO)
    await page.clock.install(time=NOW)
    await desk.open(f"/bookings/{booking.id}")
    await page.get_by_role("button", name="Find slots").click()
    await expect(page.locator(".badge")).to_have_text(["Go"] * 4)
    async with page.expect_response(f"**/{booking.id}"):
        await page.clock.fast_forward("00:30")
    await page.wait_for_selector("#live:not(.htmx-request)")
    await expect(page.locator(".badge")).to_have_text(["Go"] * 4)
    moved = replace(booking, work_order_id=elsewhere.work_order_id)
    await harness.service.database.write(put_bookings, [moved], NOW)
    await page.clock.fast_forward("00:30")
    await expect(page.locator(".badge")).to_have_text(["Stop"])


async def test_the_sites_of_other_pages_are_on_the_map_and_grey_too(desk, monkeypatch):
    monkeypatch.setattr("weatherwyze.board.listing.PAGE_SIZE", 1)
    page = desk.page
    for status in ("go", "caution", "stop"):
        desk.harness.book(PLACES[status])
    await page.clock.install(time=NOW)
    await desk.open()
    await expect(page.locator(".row")).to_have_count(1)
    await expect(page.locator(".pin").locator(CLEARED)).to_have_count(2)
    await desk.stop_the_server()
    await page.clock.fast_forward("10:00")
    await expect(page.locator(".pin [data-status=unknown]")).to_have_count(2)


async def test_an_open_board_greys_within_seconds_of_losing_the_database(desk):
    page, harness = desk.page, desk.harness
    for status in ("go", "caution", "stop"):
        harness.book(PLACES[status])
    await page.clock.install(time=NOW)
    await desk.open()
    await page.clock.pause_at(NOW + timedelta(seconds=20))
    await page.route("/readyz", lambda route: route.fulfill(json={"status": "database_unavailable"}))
    with gone(harness.service.database):
        await page.clock.run_for(4000)
        await expect(page.locator(".row .badge")).to_have_text(["Stop", "Not checked", "Not checked"])
    await expect(page.locator(".counts b")).to_have_text(["1", "2", "0", "0", "0"])
    await expect(page.locator(CLEARED)).to_have_count(0)
