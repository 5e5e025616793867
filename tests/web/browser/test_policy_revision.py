import pytest
from playwright.async_api import expect

from tests.support.harness import CHICAGO, DETROIT
from tests.support.pages import PLACES
from weatherwyze.watching import Watcher

pytestmark = pytest.mark.anyio


async def test_an_unmapped_booking_is_mapped_and_signed_and_no_other_verdict_changes(desk):
    page, harness = desk.page, desk.harness
    harness.book(CHICAGO, work="Gutter swap", name="Gutters")
    harness.book(PLACES["caution"], name="Shingles")
    harness.book(DETROIT, work="crane", name="Chiller")
    await desk.open()
    names, badges = page.locator(".row .name"), page.locator(".row .badge")
    await expect(names).to_have_text(["Gutters", "Shingles", "Chiller"])
    await expect(badges).to_have_text(["Not checked", "Caution", "Go"])

    await page.get_by_role("link", name="Policy").click()
    await expect(page.locator("#missing li")).to_contain_text(["Gutter swap Kind of work · Bookings: 1"])
    await page.get_by_label("Treat Gutter swap as").select_option(label="Roofing")
    await page.get_by_role("button", name="Map it").click()
    await expect(page.locator("#changes li")).to_have_text(["Roofing › Also called + Gutter swap"])
    await page.get_by_role("link", name="Preview and sign").click()
    await expect(page.locator(".effects a")).to_have_text(["Gutters"])
    await page.get_by_label("Why is the policy changing?").fill("Gutters are roof work")
    await page.get_by_role("button", name="Sign and put in force").click()
    await expect(page.locator(".title")).to_contain_text("Revision 1")
    await expect(page.locator("#missing")).to_have_count(0)

    await page.goto("/")  # before any new check, the others have kept their verdicts
    await expect(badges).to_have_text(["Not checked", "Caution", "Go"])
    await Watcher(harness.service).cycle()
    await page.reload()
    await expect(names).to_have_text(["Gutters", "Shingles", "Chiller"])
    await expect(badges).to_have_text(["Stop", "Caution", "Go"])
