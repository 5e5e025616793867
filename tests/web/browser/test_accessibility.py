"""axe-core on every page. One scene serves them all, since starting it is most of the cost."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.dispatch import receiving
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MONTREAL, NOW, SOON
from tests.support.pages import CSV_HEADER, PLACES
from tests.support.phones import CREW, in_the_field, link_in
from weatherwyze.demo.weather import InventedFlash

pytestmark = pytest.mark.anyio

AXE = Path(__file__).parents[3] / "build/axe-core/axe.min.js"
FAULTS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes.map(({ target }) => target).join("; ")}`)"""
ROWS = (
    "Gusty,2027-03-04 08:00,2027-03-04 12:00,41.88,-87.63,roofing\n"
    "Fair,2027-03-04 08:00,2027-03-04 12:00,42.36,-83.07,roofing\n"
    "Unreadable,soon,later,42.36,-83.07,roofing\n"
)


@pytest.fixture
async def field():
    with receiving() as receiver:
        async with in_the_field(receiver) as started:
            yield started


@pytest.fixture
def harness(field):
    return field.harness


async def every_page(desk, field):
    """Opens each in turn, and gives its name."""
    page = desk.page
    out = field.on_site()
    field.world.alerts = [field.alert("a", "Tornado Warning", text="Move to a basement.")]
    field.world.flashes.append(InventedFlash(NOW, DETROIT[0] + 0.05, DETROIT[1]))
    gusty = field.book(CHICAGO, name="Warehouse roof", crew="Birch")
    field.book(PLACES["caution"], name="Shingles")
    field.book(MONTREAL, name="Toiture")
    field.book(MONTREAL, work="Gutter swap", name="Gutters")
    field.book(start=SOON + HOUR, name="Mast")
    field.book(start=SOON + 9 * DAY, name="Far off")
    field.book(name="Called off", progress="cancelled")
    link = link_in(dict(await field.weather())[CREW])
    await page.goto("/sign-in")
    yield "sign-in"
    await desk.open()
    yield "board"
    for name, address in {
        "booking under an alert": f"/bookings/{out.id}",
        "crew's link": link,
        "past bookings": "/bookings",
        "quick check": "/check?place=48226&work=roofing",
        "refused quick check": "/check?place=nowhere",
        "crews": "/crews",
        "crew": "/crews/edit?name=Alder",
        "crews' import": "/crews/import",
        "handover and reports": "/reports",
        "error": "/nowhere",
        "policy": "/policy",
        "binder": "/policy/binder",
        "policy's editor": "/policy/draft/edit?at=work&at=roofing&at=limits&at=wind_gust",
    }.items():
        await page.goto(address)
        yield name
    async for name in _a_booking_changed(page, gusty):
        yield name
    async for name in _a_list_imported(page):
        yield name
    async for name in _a_policy_revised(page):
        yield name


async def _a_booking_changed(page, booking):
    await page.goto(f"/bookings/{booking.id}")
    await page.get_by_role("button", name="Find slots").click()
    await expect(page.locator("#slots-found")).not_to_be_empty()
    await page.locator("details").evaluate_all("all => all.forEach((each) => (each.open = true))")
    yield "booking, with its forms, its slots and the settings menu"
    await page.emulate_media(media="print")
    yield "briefing"
    await page.emulate_media(media="screen")
    await page.get_by_role("button", name="Remove and stop watching").dblclick()
    await expect(page.locator("h1")).to_contain_text("Removed")
    yield "removed booking"


async def _a_list_imported(page):
    await page.goto("/uploads")
    yield "upload"
    file = {"name": "jobs.csv", "mimeType": "text/csv", "buffer": (CSV_HEADER + ROWS).encode()}
    await page.get_by_label("Excel workbook").set_input_files(file)
    await page.get_by_role("button", name="Check and preview").click()
    await page.get_by_label("Time zone").select_option(label="Eastern (New York, Toronto, Montréal, Iqaluit)")
    yield "choice of zone"
    await page.get_by_role("button", name="Check and preview").click()
    await expect(page.locator(".row")).to_have_count(3)
    yield "preview"
    await page.get_by_role("button", name="Save and watch").click()
    await page.get_by_role("link", name="Undo this import").click()
    await expect(page.get_by_role("button", name="Undo this import")).to_be_visible()
    yield "import"


async def _a_policy_revised(page):
    await page.goto("/policy")
    await page.get_by_label("Treat Gutter swap as").select_option(label="Roofing")
    await page.get_by_role("button", name="Map it").click()
    await expect(page.locator("#changes")).to_be_visible()
    yield "draft"
    await page.get_by_role("link", name="Preview and sign").click()
    await page.get_by_label("Why is the policy changing?").fill("Gutters are roof work")
    yield "draft's preview"
    await page.get_by_role("button", name="Sign and put in force").click()
    await expect(page.locator(".title")).to_contain_text("Revision 1")
    await page.goto("/policy/revisions")
    yield "revisions"
    await page.goto("/policy/compare?old=0&new=1")
    yield "comparison"


@pytest.mark.skipif(not AXE.exists(), reason="there is no axe-core in build/; run .ci/axe")
async def test_no_page_has_a_serious_fault(desk, field):
    faults, axe = {}, AXE.read_text(encoding="utf-8")
    async for name in every_page(desk, field):
        await desk.page.wait_for_load_state()
        is_error = await desk.page.locator("main > .empty").count() > 0
        assert is_error == (name == "error"), name
        await desk.page.evaluate(axe)
        if found := await desk.page.evaluate(FAULTS):
            faults[name] = found
    assert faults == {}
