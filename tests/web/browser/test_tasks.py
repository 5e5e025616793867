import re
from dataclasses import replace

import pytest
from playwright.async_api import expect

from tests.support.harness import CHICAGO, DAY, HOUR, MONTREAL, NOW, SOON
from tests.support.pages import PLACES, mixed_weather
from weatherwyze.demo.weather import Box, Conditions, InventedAlert
from weatherwyze.watching import Watcher

pytestmark = pytest.mark.anyio

MARKUP = '<img src=x onerror="document.title=1">'


async def test_sign_in_leads_on_to_the_page_that_was_asked_for_and_sign_out_ends_it(desk):
    page = desk.page
    await page.goto("/")
    await page.get_by_label("Your key").fill("wrong")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("That key is not valid")
    await desk.open("/check")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Quick check")
    assert "wwz_session" not in await page.evaluate("document.cookie")
    await page.locator(".menu summary").click()
    await page.get_by_role("button", name="Sign out").click()
    await expect(page).to_have_url("/sign-in")


async def test_the_board_filters_as_one_types_and_refreshes_itself(desk):
    page, harness = desk.page, desk.harness
    for status in ("go", "caution", "stop"):
        harness.book(PLACES[status], name=f"Roof {status}")
    await page.clock.install()
    await desk.open()
    await expect(page.locator(".row .badge")).to_have_text(["Stop", "Caution", "Go"])
    await expect(page.locator(".pin")).to_have_count(3)
    await expect(page.locator(".land").first).to_be_attached()

    await page.get_by_role("searchbox").press_sequentially("roof detr")
    await expect(page.locator(".row .name")).to_have_text(["Roof go"])
    await expect(page.locator(".counts b")).to_have_text(["0", "0", "0", "1", "0"])
    await expect(page.locator(".pin")).to_have_count(1)
    await expect(page).to_have_url(re.compile("q=roof"))

    await page.locator(".row .name").focus()
    harness.book(CHICAGO, name="Roof, Detroit Steel")
    await Watcher(harness.service).cycle()
    await page.clock.fast_forward(30_000)
    await expect(page.locator(".row .name")).to_have_text(["Roof, Detroit Steel", "Roof go"])
    await page.keyboard.press("Enter")  # the focus has outlived the refresh
    await expect(page.get_by_role("heading", level=1)).to_have_text("Roof go")


async def test_a_booking_offers_slots_after_the_wind(desk):
    page, harness = desk.page, desk.harness
    harness.world.weather = lambda *at: mixed_weather(*at) if at[2] < SOON + 4 * HOUR else Conditions()
    await desk.open(f"/bookings/{harness.book(CHICAGO).id}")
    await expect(page.locator(".verdict .sentence")).to_contain_text("gusts of 41 mph")
    await page.get_by_role("button", name="Find slots").click()
    await expect(page.locator(".slots .badge")).to_have_text(["Go"] * 3)
    await expect(page.locator(".slots li").first).to_contain_text("Today 1 pm – 5 pm CST")
    await expect(page.locator("#slots")).to_contain_text("Crew availability is not checked")


async def test_a_french_briefing_with_a_long_warning_prints_on_one_page(desk):
    page, harness = desk.page, desk.harness
    text = "De 5 à 10 mm de glace couvriront les toits et les routes de la région. " * 30
    warning = InventedAlert("ice", "CA", "freezing rain warning", Box.around(*MONTREAL), NOW, NOW + DAY)
    harness.world.alerts = [
        replace(warning, french_event="avertissement de pluie verglaçante", french_text=text)
    ]
    await desk.open(f"/bookings/{harness.book(MONTREAL).id}")
    await page.get_by_role("link", name="Français").click()
    await expect(page.locator("html")).to_have_attribute("lang", "fr")
    await expect(page.locator(".verdict .sentence")).to_contain_text(
        "Arrêt, 10 h à mer. 8 h 10 : Avertissement de pluie"
    )
    await expect(page.locator(".bulletin")).to_contain_text(text)
    assert len(re.findall(rb"/Type /Page\b", await page.pdf(format="Letter"))) == 1
    await page.emulate_media(media="print")  # the safety lines come before all that can run long
    safety, bulletin = [await page.locator(part).bounding_box() for part in ("#safety", ".bulletin")]
    assert safety["y"] + safety["height"] < bulletin["y"]


async def test_a_click_on_the_map_is_checked_and_saved(desk):
    page = desk.page
    await desk.open("/check")
    await page.locator("#map").click()
    await expect(page.get_by_label("Place")).to_have_value(re.compile(r"^4\d\.\d{4}, -9\d\.\d{4}$"))
    await page.get_by_label("Kind of work").select_option("indoor")
    await page.get_by_role("button", name="Check the weather").click()
    await expect(page.locator(".verdict .badge")).to_have_text("Go")
    await page.get_by_label("Name").fill("Panel swap")
    await page.get_by_role("button", name="Save as a booking").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Panel swap")


async def test_markup_in_a_name_or_an_alert_stays_text(desk):
    page, harness = desk.page, desk.harness
    area = Box.around(*CHICAGO, degrees=2)
    harness.world.alerts = [
        InventedAlert("odd", "US", MARKUP, area, NOW, NOW + DAY, MARKUP, sent_as="polygon")
    ]
    harness.book(CHICAGO, name=MARKUP, crew=MARKUP)
    await desk.open()
    await expect(page.locator(".row .name")).to_have_text(MARKUP)
    await page.locator(".area").hover(position={"x": 20, "y": 20})
    await expect(page.locator(".leaflet-tooltip").last).to_have_text(MARKUP)
    await page.locator(".pin").hover()
    await expect(page.locator(".leaflet-tooltip").last).to_have_text(f"Stop · {MARKUP}")
    await expect(page.locator("main img")).to_have_count(0)
    await page.locator(".pin").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    await expect(page.locator("main img")).to_have_count(0)


async def test_no_page_scrolls_sideways_on_a_phone(desk):
    page = desk.page
    booking = desk.harness.book(CHICAGO, name="W" * 80, crew="W" * 60, hours=100)
    await page.set_viewport_size({"width": 320, "height": 740})
    await desk.open()
    for language in ("en", "fr"):
        await page.goto(f"/prefer?language={language}")
        for address in ("/", f"/bookings/{booking.id}", "/check?place=48226&work=roofing", "/uploads"):
            await page.goto(address)
            assert await page.evaluate("document.documentElement.scrollWidth") == 320, (language, address)
    await page.goto("/")
    await page.locator(".counts b").evaluate_all("all => all.forEach((each) => (each.textContent = '2 345'))")
    for width in (320, 1024):
        await page.set_viewport_size({"width": width, "height": 740})
        assert await page.evaluate("document.documentElement.scrollWidth") == width
        overflows = "all => all.some((each) => each.scrollWidth > each.clientWidth)"
        assert not await page.locator(".counts a").evaluate_all(overflows), width
