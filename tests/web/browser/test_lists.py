import pytest
from playwright.async_api import expect

from tests.support.harness import MINUTE

pytestmark = pytest.mark.anyio

HEADER = "Name,Date,Start,End,Latitude,Longitude,Work,Booking Status,Notes\n"
FAIR = "Fair,03/04/2027,22:00,02:00,42.36,-83.07,roofing,,\n"
MOVED = "Moved,03/04/2027,08:00,12:00,41.88,-87.63,roofing,,\n"
DROPPED = "Dropped,03/04/2027,09:00,12:00,42.36,-83.07,roofing,,\n"
CALLED_OFF = "Called off,03/04/2027,13:00,15:00,42.36,-83.07,roofing,,\n"
NOWHERE = "Nowhere,03/04/2027,13:00,15:00,,,roofing,,\n"


async def preview(page, rows):
    await page.goto("/uploads")
    file = {"name": "jobs.csv", "mimeType": "text/csv", "buffer": (HEADER + rows).encode()}
    await page.get_by_label("Excel workbook").set_input_files(file)
    await page.get_by_role("button", name="Check and preview").click()
    await page.get_by_label("Time zone").select_option(label="Eastern (New York, Toronto, Montréal, Iqaluit)")
    await page.get_by_role("button", name="Check and preview").click()
    await page.get_by_label("Order of dates").select_option("mdy")
    await page.get_by_role("button", name="Update the preview").click()


async def test_a_list_is_imported_edited_imported_again_and_undone(desk):
    page, names = desk.page, desk.page.locator(".row .name")
    await desk.open("/uploads")
    async with desk.server.config.app.state.uploads.turns.at_models:  # as if another file had the models
        await preview(page, FAIR.replace("42.36,-83.07", "43.65,-79.38"))
        await expect(page.get_by_role("progressbar")).to_be_visible()
    await expect(names).to_have_text(["Fair"])

    await preview(page, FAIR + MOVED + DROPPED + CALLED_OFF)
    await expect(page.locator(".row .badge")).to_have_text(["Go", "Stop", "Go", "Go"])
    await expect(page.get_by_text("Columns ignored: Notes.")).to_be_visible()
    async with page.expect_download():
        await page.get_by_role("link", name="Download results").click()
    await page.get_by_role("button", name="Save and watch").click()
    await expect(page.get_by_role("status")).to_contain_text("4 added")

    await preview(page, FAIR + MOVED.replace("08:00", "10:00") + CALLED_OFF.replace(",,", ",Annulé,"))
    await expect(page.locator(".row .badge")).to_have_text(["Go", "Stop", "Cancelled"])
    await page.get_by_role("link", name="1 Changed").click()
    await expect(names).to_have_text(["Moved"])
    await expect(page.locator(".row .difference")).to_contain_text("from Thu Mar 4 7 am")
    await page.get_by_label("Cancel “Dropped”").check()
    await page.get_by_role("button", name="Save and watch").click()
    await expect(page.get_by_role("status")).to_contain_text("1 changed, 2 closed, 1 unchanged")

    await page.get_by_role("link", name="Undo this import").click()
    await page.get_by_role("button", name="Undo this import").click()
    await expect(page.get_by_role("status")).to_contain_text("was undone")
    await page.goto("/")
    await expect(names).to_have_count(4)


async def test_a_go_expires_on_screen_and_a_not_checked_row_keeps_its_cause(desk):
    page, sentences = desk.page, desk.page.locator(".row .sentence")
    await page.clock.install()
    await desk.open("/uploads")
    await preview(page, FAIR + NOWHERE)
    await expect(page.locator(".row .badge")).to_have_text(["Go", "Not checked"])
    cause = await sentences.last.text_content()
    await page.clock.fast_forward(int(11 * MINUTE.total_seconds() * 1000))
    await expect(sentences).to_have_text(["Not checked: the last check has expired.", cause])
