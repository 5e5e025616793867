import asyncio
import io

import openpyxl
import pytest

from tests.support.harness import HOUR, MINUTE
from tests.support.pages import CSV_HEADER, counts_of, mixed_weather, rows_of, signed_in, submit, text_of
from weatherwyze.web.app import create_web

pytestmark = pytest.mark.anyio

SHEET = CSV_HEADER + (
    "Fair,2027-03-03 08:00,2027-03-03 12:00,42.36,-83.07,roofing\n"
    "Garbled,soon,2027-03-03 12:00,42.36,-83.07,roofing\n"
    "Gusty,2027-03-03 08:00,2027-03-03 12:00,41.88,-87.63,roofing\n"
)


async def upload(client, text=SHEET, **fields):
    page = await submit(
        client, "/uploads", {"file": ("jobs.csv", text)}, **{"zone": "America/Detroit", **fields}
    )
    return await finished(client, page)


async def finished(client, page):
    while "<progress" in page.text:
        await asyncio.sleep(0.05)
        page = await client.get(page.url)
    return page


async def test_a_file_is_previewed_in_order_and_saved_only_when_asked_and_only_once(harness):
    harness.world.weather = mixed_weather
    async with signed_in(harness) as client:
        preview = await upload(client)
        assert rows_of(preview) == [("Fair", "go"), ("Garbled", "unknown"), ("Gusty", "stop")]
        assert counts_of(preview) == {"stop": 1, "unknown": 1, "caution": 0, "go": 1, "early": 0}
        assert not rows_of(await client.get("/"))

        results = openpyxl.load_workbook(
            io.BytesIO((await client.get(f"{preview.url}/results.xlsx")).content)
        )
        assert [row[1] for row in results.active.values] == ["Status", "Go", "Not checked", "Stop"]

        saved = text_of(await submit(client, f"{preview.url}/save"))
        assert "Saved: 2 added, 0 updated, 0 already there, 1 left out. Row 3:" in saved
        again = text_of(await submit(client, f"{(await upload(client)).url}/save"))
        assert "Saved: 0 added, 0 updated, 2 already there" in again
        assert sorted(name for name, _ in rows_of(await client.get("/"))) == ["Fair", "Gusty"]
        assert '<option value="America/Detroit" selected>' in (await client.get("/uploads")).text


async def test_a_preview_expires(harness):
    async with signed_in(harness) as client:
        address = (await upload(client)).url
        harness.clock.advance(10 * MINUTE)
        late = await client.get(address)
        assert counts_of(late)["unknown"] == 3
        assert 'class="badge" data-status="go"' not in late.text
        harness.clock.advance(4 * HOUR)
        assert "no longer held" in text_of(await client.get(address))


async def test_a_preview_is_for_its_own_key_and_can_be_discarded(harness):
    app, other_key = create_web(harness.service), harness.service.keys.add("Night desk", "dispatcher")
    async with signed_in(harness, app=app) as client, signed_in(harness, other_key, app) as other:
        address = (await upload(client)).url
        assert (await other.get(address)).status_code == 404
        await submit(client, f"{address}/discard")
        assert (await client.get(address)).status_code == 404


async def test_a_date_that_could_be_either_waits_for_its_order(harness):
    sheet = CSV_HEADER + "Fair,03/04/2027 08:00,03/04/2027 12:00,42.36,-83.07,roofing\n"
    async with signed_in(harness) as client:
        assert 'class="badge" data-status="go"' not in (await upload(client, sheet)).text
        assert "Thu Mar 4" in text_of(await upload(client, sheet, date_order="mdy"))


@pytest.mark.parametrize(("text", "zone"), [(SHEET, ""), ("no,header\n", "UTC"), (CSV_HEADER, "UTC")])
async def test_an_unusable_file_gets_the_form_again_with_the_cause(harness, text, zone):
    async with signed_in(harness) as client:
        page = await upload(client, text, zone=zone)
    assert page.status_code == 400
    assert 'class="problem"' in page.text and 'type="file"' in page.text


async def test_results_downloaded_late_hold_no_go_until_the_rows_are_checked_again(harness):
    async def statuses():
        workbook = io.BytesIO((await client.get(f"{address}/results.xlsx")).content)
        return [row[1] for row in openpyxl.load_workbook(workbook).active.values][1:]

    harness.world.weather = mixed_weather
    async with signed_in(harness) as client:
        address = (await upload(client)).url
        harness.clock.advance(10 * MINUTE)
        assert await statuses() == ["Not checked", "Not checked", "Stop"]
        await finished(client, await submit(client, f"{address}/again"))
        assert await statuses() == ["Go", "Not checked", "Stop"]


async def test_a_row_beyond_the_forecast_is_too_early(harness):
    async with signed_in(harness) as client:
        preview = await upload(client, SHEET.replace("03-03", "03-20"))
    assert [status for _, status in rows_of(preview)] == ["early", "unknown", "early"]
    assert counts_of(preview)["early"] == 2
