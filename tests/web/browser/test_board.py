"""The board as it is left open all day."""

import pytest
from playwright.async_api import expect

from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, MONTREAL, NOW, SOON
from weatherwyze.demo.weather import Box, InventedAlert

pytestmark = pytest.mark.anyio

PLACE = "[scrollY, document.getElementById('alerts').scrollTop, document.activeElement.id]"


async def refreshed(page):
    await page.locator("#live").evaluate("live => live.classList.add('old')")
    await page.clock.fast_forward("00:30")
    await expect(page.locator("#live.old")).to_have_count(0)
    await page.clock.run_for(100)


async def test_crews_in_danger_come_first_and_a_refresh_keeps_the_readers_place(desk):
    page, harness = desk.page, desk.harness
    harness.world.alerts = [InventedAlert("t", "US", "Tornado Warning", Box.around(*DETROIT), NOW, NOW + DAY)]
    for number in range(14):
        harness.book(start=SOON + number * MINUTE, name=f"Later {number}")
    harness.book(start=SOON + HOUR, name="Mast", crew="Alpha", progress="on_site")
    await page.set_viewport_size({"width": 360, "height": 900})
    await page.clock.install(time=NOW)
    await desk.open()
    await expect(page.locator(".row .name").first).to_have_text("Mast")
    await expect(page.locator("#unanswered").get_by_role("link", name="Alpha")).to_be_in_viewport()
    await page.locator("#count-early").focus()
    await page.keyboard.press("Tab")
    await expect(page.locator("#alerts :focus")).to_have_text("Alpha")

    await page.set_viewport_size({"width": 1280, "height": 600})
    await page.locator("#alerts summary").click()
    await page.locator("#alerts").evaluate("panel => panel.scrollTo(0, 60)")
    await page.locator(".row .name").nth(7).focus()
    await page.evaluate("scrollTo(0, 700)")
    place = await page.evaluate(PLACE)
    assert place[:2] == [700, 60]
    harness.book(MONTREAL, crew="Bravo")
    await refreshed(page)
    assert await page.evaluate(PLACE) == place
    await expect(page.get_by_label("Crew", exact=True).locator("option")).to_have_text(
        ["All crews", "Alpha", "Bravo"]
    )

    await page.locator("#alerts summary").focus()  # it has no id, by which htmx could find it again
    await refreshed(page)
    await expect(page.locator("#alerts summary")).to_be_focused()


async def test_the_controls_always_name_the_filter_of_the_rows(desk):
    page, harness = desk.page, desk.harness
    names, crew = page.locator(".row .name"), page.get_by_label("Crew", exact=True)
    harness.book(CHICAGO, name="Gusty", crew="Alpha")
    harness.book(name="Fair", crew="Bravo")
    await page.clock.install(time=NOW)
    await desk.open("/?day=2027-03-02")
    await expect(page.get_by_label("Day").locator(":checked")).to_have_text("Tue Mar 2")
    await expect(page.locator(".town", has_text="Chicago")).to_have_count(1)
    await page.get_by_role("searchbox").fill("roofing detroit bravo")
    await expect(names).to_have_text(["Fair"])
    await expect(page.locator(".details")).to_contain_text("near Detroit, MI")

    await names.click()
    await page.locator(".back").click()
    await expect(page.get_by_role("searchbox")).to_have_value("roofing detroit bravo")
    await expect(names).to_have_text(["Fair"])

    await page.wait_for_load_state()
    await desk.stop_the_server()
    await crew.select_option("Alpha")
    await expect(page.get_by_role("alert")).to_be_visible()
    await expect(crew).to_have_value("")
    await page.clock.fast_forward("10:00")
    await expect(page.locator(".row .sentence")).to_contain_text("No connection to WeatherWyze")
