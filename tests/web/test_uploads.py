import asyncio
import io
import re
from uuid import UUID

import openpyxl
import pytest

from tests.revising.test_signing import signed
from tests.support.harness import HOUR, MINUTE
from tests.support.pages import CSV_HEADER, counts_of, mixed_weather, rows_of, signed_in, submit, text_of
from weatherwyze.bookings.edits import delete_bookings
from weatherwyze.checking.checker import Checker
from weatherwyze.sheets import previews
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


async def save(client, page, **fields):
    digest = re.search(r'name="digest" value="(\w+)"', page.text)[1]
    return await submit(client, f"{page.url.path}/save", digest=digest, **fields)


async def test_a_file_is_previewed_in_order_and_saved_only_when_asked_and_only_once(harness_on_each_database):
    harness = harness_on_each_database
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

        assert rows_of(await client.get(f"{preview.url}?status=stop")) == [("Gusty", "stop")]
        assert rows_of(await client.get(f"{preview.url}?change=left_out")) == [("Garbled", "unknown")]

        for _ in range(2):
            assert "Saved: 2 added, 1 left out." in text_of(await save(client, preview))
        assert "Saved: 2 unchanged, 1 left out." in text_of(await save(client, await upload(client)))
        assert sorted(name for name, _ in rows_of(await client.get("/"))) == ["Fair", "Gusty"]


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


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("%PDF-1.7\n", "is a PDF"),
        ("no,header\n", 'begins "no, header"'),
        (CSV_HEADER, "holds no bookings"),
    ],
)
async def test_an_unusable_file_gets_the_form_again_with_the_cause(harness, text, cause):
    async with signed_in(harness) as client:
        page = await upload(client, text)
    assert page.status_code == 400
    assert cause in text_of(page) and 'type="file"' in page.text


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


async def test_a_zone_is_asked_for_only_when_a_row_needs_one(harness):
    async with signed_in(harness) as client:
        assert 'name="zone"' in (await upload(client, zone="")).text
        page = await upload(client, SHEET.replace(":00", ":00-05:00"), zone="")
    assert 'name="zone"' not in page.text and rows_of(page)[0] == ("Fair", "go")


async def test_an_older_preview_saves_nothing_that_it_did_not_show(harness):
    async with signed_in(harness) as client:
        older = await upload(client)
        harness.clock.advance(MINUTE)
        await save(client, await upload(client, SHEET.replace("Fair,2027-03-03 08", "Fair,2027-03-03 09")))
        page = text_of(await save(client, older))
    assert "Nothing was saved" in page and "A newer file was imported" in page


async def test_a_go_does_not_outlast_a_persons_stop_or_a_stricter_policy(harness):
    async with signed_in(harness) as client:
        address = (await save(client, await upload(client))).url
        booking = re.search(r'href="(/bookings/[\w-]+)', (await client.get("/?q=Fair")).text)[1]
        await harness.client().post(f"/api/v1{booking}/stops", json={"reason": "Ice"})
        assert [status for _, status in rows_of(await finished(client, await client.get(address)))] == [
            "stop",
            "unknown",
            "go",
        ]
        await harness.service.database.write(delete_bookings, [UUID(booking.rpartition("/")[2])])
        assert rows_of(await upload(client))[0] == ("Fair", "stop")
        await signed(harness.service, ("work", "roofing", "limits", "wind_gust"), {"stop_above": "5 mph"})
        assert counts_of(await finished(client, await client.get(address)))["go"] == 0


async def test_a_large_file_holds_up_no_other_and_another_replica_finishes_it(harness, monkeypatch):
    check, gate = Checker.check, asyncio.Semaphore(0)

    async def stalled(self, question, *rest):
        if question.site.position.latitude < 40:
            await gate.acquire()
        return await check(self, question, *rest)

    large = CSV_HEADER + "Slow,2027-03-03 08:00,2027-03-03 12:00,39.1,-84.5,roofing\n"
    monkeypatch.setattr(Checker, "check", stalled)
    async with signed_in(harness) as client, signed_in(harness) as other_replica:
        waiting = await submit(client, "/uploads", {"file": ("large.csv", large)}, zone="UTC")
        assert len(rows_of(await upload(client))) == 3
        assert "<progress" in (await other_replica.get(waiting.url)).text
        monkeypatch.undo()
        page = waiting
        while "<progress" in page.text:
            harness.clock.advance(MINUTE)
            page = await other_replica.get(waiting.url)
        assert rows_of(page) == [("Slow", "go")]
        gate.release()


async def test_the_oldest_of_a_persons_previews_makes_room(harness, monkeypatch):
    monkeypatch.setattr(previews, "MOST_UPLOADS_EACH", 1)
    async with signed_in(harness) as client:
        addresses = [(await upload(client, zone="")).url for _ in range(2)]
        assert [(await client.get(address)).status_code for address in addresses] == [404, 200]
