from dataclasses import replace
from uuid import uuid4

import httpx
import pytest

from tests.support.harness import DAY, HOUR, MONTREAL, NOW, SOON
from tests.support.odata import ORDERS, book, gale, listed, patch
from weatherwyze.bookings.edits import put_bookings
from weatherwyze.demo.weather import Conditions

pytestmark = pytest.mark.anyio
BATCH = "/api/v1/bookings/checks"


def verdict_url(key):
    return f"/api/v1/bookings/{key}/verdict"


async def test_a_booking_gets_the_report_of_a_check_and_its_id(harness_on_each_database):
    harness = harness_on_each_database
    harness.world.weather, booking = gale, harness.book()
    reply = await harness.client().get(verdict_url(f"{{{booking.id}}}") + "?language=fr&units=metric")
    verdict, direct = reply.json(), await harness.report(language="fr", units="metric")
    assert verdict.keys() == {"booking_id", "acknowledged", "call", *direct}
    assert (verdict["booking_id"], verdict["status"]) == (str(booking.id), "stop")
    assert (verdict["located_by"], verdict["breaches"]) == ("work_order", direct["breaches"])
    assert "rafales" in verdict["summary"].lower() and "km/h" in verdict["summary"]


async def test_a_lapsed_go_is_not_given_when_the_source_is_down(harness):
    client, url = harness.client(), verdict_url(harness.book().id)
    assert (await client.get(url)).json()["status"] == "go"
    harness.upstream.tamper = lambda request, response: httpx.Response(503)
    harness.clock.advance(HOUR)
    assert (await client.get(url)).json()["status"] == "unknown"


async def test_a_booking_that_is_edited_throughout_is_judged_as_it_now_stands(harness, monkeypatch):
    harness.world.weather = lambda *at: gale(*at) if at[2] > SOON + 12 * HOUR else Conditions()
    client, booking, starts = harness.client(), harness.book(), [SOON + HOUR, SOON + DAY]
    checks = type(harness.service.bookings)
    keep = checks.keep_unless_busy

    async def keep_then_move(self, outcomes):
        saved = await keep(self, outcomes)
        start = starts.pop(0)
        await self.database.write(put_bookings, [replace(booking, start=start, end=start + HOUR)], NOW)
        return saved

    monkeypatch.setattr(checks, "keep_unless_busy", keep_then_move)
    verdict = (await client.get(verdict_url(booking.id))).json()
    assert (verdict["status"], verdict["start"]) == ("stop", "2027-03-03T10:00:00-05:00")


async def test_a_batch_answers_in_order_and_reports_unknown_ids(harness_on_each_database):
    harness, client = harness_on_each_database, harness_on_each_database.client()
    later, nowhere, sooner = harness.book(start=SOON + DAY), harness.book((0, 0)), harness.book(MONTREAL)
    ids, stranger = [str(booking.id) for booking in (later, nowhere, sooner)], str(uuid4())
    reply = (await client.post(BATCH, json={"ids": [ids[0], stranger, f"{{{ids[1]}}}", ids[2]]})).json()
    assert [(each["booking_id"], each["status"]) for each in reply["results"]] == list(
        zip(ids, ["go", "unknown", "go"], strict=True)
    )
    assert reply["not_found"] == [stranger]
    assert len(await listed(client, filter="wwz_status eq 'go'")) == 2


@pytest.mark.slow
async def test_a_batch_takes_500_and_no_more(harness):
    client, first = harness.client(), harness.book()
    bookings = [replace(first, id=uuid4()) for _ in range(500)]
    await harness.service.database.write(put_bookings, bookings, NOW)
    ids = [str(booking.id) for booking in bookings]
    results = (await client.post(BATCH, json={"ids": ids})).json()["results"]
    assert [each["status"] for each in results] == ["go"] * 500
    assert harness.upstream.requests["nws", "grid"] == 1

    reply = await client.post(BATCH, json={"ids": [*ids, str(first.id)]})
    assert (reply.status_code, "at most 500" in reply.json()["detail"]) == (422, True)


async def test_bad_requests(harness):
    client, url = harness.client(), verdict_url(harness.book().id)
    assert (await client.get(verdict_url(uuid4()))).status_code == 404
    for bad in (verdict_url("42"), f"{url}?language=de", f"{url}?lang=fr"):
        assert (await client.get(bad)).status_code == 422
    assert (await client.post(BATCH, json={"ids": ["42"]})).status_code == 422


async def test_coordinates_that_a_new_address_left_behind_give_no_go(harness_on_each_database):
    client = harness_on_each_database.client()
    booking, order = await book(client, {"msdyn_postalcode": "48226"})

    async def after(**columns):
        await patch(client, ORDERS, order, columns)
        verdict = (await client.get(verdict_url(booking))).json()
        return verdict["status"], [gap["cause"] for gap in verdict["gaps"] if gap["blocking"]]

    assert await after(msdyn_postalcode="48201") == ("go", [])  # still Detroit
    assert await after(msdyn_postalcode="60601") == ("unknown", ["old_coordinates"])
    assert await after(msdyn_city="Chicago") == ("unknown", ["old_coordinates"])
    assert await after(msdyn_latitude=41.886, msdyn_longitude=-87.622) == ("go", [])
