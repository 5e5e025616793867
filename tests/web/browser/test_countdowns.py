"""What ends on a page with no help from the server: the wait after lightning, and a ruling."""

import pytest
from playwright.async_api import expect

from tests.support.harness import CHICAGO, DETROIT, HOUR, MINUTE, NOW
from tests.support.odata import zulu
from weatherwyze.demo.weather import InventedFlash

pytestmark = pytest.mark.anyio


async def test_an_override_ends_and_the_wait_runs_out_without_clearing_anything(desk):
    page, harness = desk.page, desk.harness
    harness.world.flashes.append(InventedFlash(NOW - 5 * MINUTE, DETROIT[0] + 0.087, DETROIT[1]))
    harness.book(start=NOW - HOUR)
    windy = harness.book(CHICAGO, start=NOW)
    override = {"reason": "Ground work", "controls": "Nobody aloft", "until": zulu(NOW + HOUR / 4)}
    await harness.client().post(f"/api/v1/bookings/{windy.id}/overrides", json=override)
    await page.clock.install(time=NOW)
    await desk.open()
    await desk.stop_the_server()
    await expect(page.locator(".row .badge")).to_have_text(["Stop", "Stop, overridden"])

    await page.clock.fast_forward("15:00")
    await expect(page.locator(".row .badge")).to_have_text(["Stop", "Stop"])
    await expect(page.get_by_role("timer")).to_contain_text("Shelter for at least 9 min")

    await page.clock.fast_forward("10:00")
    await expect(page.get_by_role("timer")).to_contain_text("The crew confirms conditions")
    await expect(page.locator(".row .badge")).to_have_text(["Not checked", "Stop"])
