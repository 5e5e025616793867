"""From a message on a phone, to its answer, to the board."""

import re

import pytest
from playwright.async_api import expect

from tests.support.dispatch import receiving
from tests.support.phones import CREW, in_the_field, link_in
from weatherwyze.demo.weather import Conditions

pytestmark = pytest.mark.anyio

PHONE = {"width": 360, "height": 640}


@pytest.fixture
async def field():
    with receiving() as receiver:
        async with in_the_field(receiver) as started:
            yield started


@pytest.fixture
def harness(field):
    return field.harness


async def test_a_crew_answers_on_a_phone_with_no_script_and_the_board_shows_it(browser, desk, field):
    field.on_site()
    field.on_site("Birch", phone="+13135550102")
    field.world.alerts = [field.alert("a", "Tornado Warning", text="Move to a basement.")]
    message = dict(await field.weather())[CREW]
    await desk.page.set_viewport_size(PHONE)
    await desk.open()
    silent = desk.page.locator("#unanswered li")
    await expect(silent).to_have_count(2)
    await expect(silent.filter(has_text="Alder").get_by_role("link", name=CREW)).to_be_in_viewport()

    async with await browser.new_context(
        base_url=desk.page.url, viewport=PHONE, java_script_enabled=False
    ) as context:
        phone, referrers = await context.new_page(), []
        phone.on("request", lambda request: referrers.append(request.headers.get("referer")))
        await phone.goto(link_in(message))
        await expect(phone.get_by_text("Move to a basement.")).to_be_visible()
        button = phone.get_by_role("button", name="Acknowledge")
        box = await button.bounding_box()
        assert box["y"] + box["height"] <= PHONE["height"]
        await button.click()
        await expect(phone.get_by_text("Answered by Alder")).to_be_visible()
    assert not [each for each in referrers if each and "/c/" in each]

    await desk.page.reload()
    await expect(silent).to_have_count(1)
    await silent.get_by_role("button", name="Told by phone").click()
    await expect(desk.page.locator("#unanswered")).to_have_count(0)


async def test_a_cancelled_jobs_page_shows_its_silent_crew_until_it_is_told(desk, field):
    booking, other = field.on_site(), field.on_site("Birch", phone="+13135550102")
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    await field.weather()
    for each in (booking, other):
        field.edit(each, progress="cancelled")
    await field.weather()
    await desk.open(f"/bookings/{booking.id}")
    silent = desk.page.locator("#unanswered li")
    await expect(silent).to_have_text([re.compile("Alder.*Tornado Warning.*cancelled", re.DOTALL)])
    await silent.get_by_role("button", name="Told by phone").click()
    await expect(desk.page.locator("#acts li").first).to_contain_text("by phone")
    await expect(silent).to_have_count(0)


async def test_a_supervisor_overrides_and_a_dispatcher_stops_and_lifts(desk, field):
    booking, page = field.on_site(), desk.page
    field.world.weather = lambda *_: Conditions(gust_kmh=70)
    await desk.open(f"/bookings/{booking.id}")
    await page.get_by_text("Override the Stop").click()
    await page.get_by_label("Why the work cannot wait").fill("A hospital has no power")
    await page.get_by_label("Controls").fill("Ground work only")
    await page.get_by_role("button", name="Take responsibility").click()
    await expect(page.locator(".verdict .badge")).to_contain_text("Stop, overridden")

    await page.locator("summary", has_text="Stop the work").click()
    await page.get_by_label("Reason").fill("Ice on the deck")
    await page.get_by_role("button", name="Stop the work").click()
    await expect(page.locator(".verdict .sentence")).to_contain_text("Ice on the deck")
    await page.get_by_role("button", name="Lift this Stop").click()
    await expect(page.locator("#acts li").first).to_contain_text("lifted a Stop")
    await expect(page.locator(".verdict .badge")).not_to_contain_text("overridden")
