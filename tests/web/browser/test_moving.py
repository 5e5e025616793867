from datetime import timedelta

import pytest
from playwright.async_api import expect

from tests.support.harness import CHICAGO, DAY, HOUR, NOW, SOON
from weatherwyze.demo.weather import Box, Conditions, InventedAlert

pytestmark = pytest.mark.anyio


async def test_a_stopped_job_is_moved_earlier_then_cancelled_removed_and_found(desk):
    page, harness = desk.page, desk.harness
    harness.world.weather = lambda _, __, hour: Conditions(
        gust_kmh=66 if 8 < (hour - SOON) / HOUR < 36 else 18
    )
    await desk.open(f"/bookings/{harness.book(CHICAGO, SOON + DAY, name='Porch').id}")
    await expect(page.locator('[data-measure="wind_gust"] .source')).to_contain_text(
        "NWS forecaster, Chicago"
    )
    await page.get_by_role("button", name="Find slots").click()
    await page.get_by_role("button", name="Move here").first.click()
    await expect(page.locator(".verdict .badge")).to_have_text("Go")
    await expect(page.locator("#title")).to_contain_text("Tue Mar 2, 2 pm – 6 pm CST")
    await expect(page.locator("#acts")).to_contain_text("Start Wed 9 am → 2 pm")

    await page.get_by_text("Move or correct this booking").click()
    await page.get_by_label("Progress").select_option("cancelled")
    await page.get_by_role("button", name="Save the changes").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Porch Cancelled")

    await page.get_by_text("Remove this booking").click()
    # The first of two clicks is sent, and the browser shows the answer to the second.
    await page.locator("#remove form").evaluate(
        "form => fetch(form.action, {method: 'POST', body: new URLSearchParams(new FormData(form))})"
    )
    await page.get_by_role("button", name="Remove and stop watching").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Porch Removed")
    await page.get_by_role("link", name="Past bookings").click()
    await page.get_by_role("link", name="Porch").click()
    await expect(page.get_by_role("link", name="Download the evidence")).to_be_visible()


async def test_a_quick_check_saves_the_window_on_screen(desk):
    page, heading = desk.page, desk.page.locator("#answer h2").first
    await page.clock.install()
    await desk.open("/check?place=42.33 N, 83.05 W&work=roofing")
    await page.get_by_label("Start", exact=False).first.fill("2027-03-03T08:00")
    await expect(page.get_by_role("button", name="Save as a booking")).to_be_hidden()
    await page.get_by_role("button", name="Check the weather").click()
    await page.get_by_role("button", name="Find slots").click()
    await page.get_by_role("link", name="Check this time").first.click()
    await expect(heading).to_contain_text("Wed Mar 3, 7:30 am – 11:30 am EST")
    await expect(page.locator("#question [name=start]")).to_have_value("2027-03-03T07:30")

    await page.goto("/check?place=(42.33, -83.05)&work=roofing")
    desk.harness.clock.advance(timedelta(minutes=3))
    await page.clock.fast_forward(30_000)
    await expect(heading).to_contain_text("8:13 am – 12:13 pm EST")
    await page.get_by_label("Name").fill("Gutter")
    await page.get_by_role("button", name="Save as a booking").click()
    await expect(page.locator("#title")).to_contain_text("8:13 am – 12:13 pm EST")


async def test_the_safety_lines_are_on_the_first_page_of_a_long_briefing(desk):
    page, harness = desk.page, desk.harness
    warning = InventedAlert(
        "long", "US", "High Wind Warning", Box.around(*CHICAGO), NOW, NOW + DAY, "Wind. " * 3000
    )
    harness.world.alerts = [warning]
    await desk.open(f"/bookings/{harness.book(CHICAGO, hours=150).id}")
    await page.set_viewport_size({"width": 710, "height": 970})  # inside the margins of A4 and of Letter
    await page.emulate_media(media="print")
    await expect(page.locator("#safety")).to_contain_text("The crew confirms")
    await expect(page.locator("#safety")).to_be_in_viewport(ratio=1)
