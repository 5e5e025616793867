"""Previews, slots and uploads of a stored booking know what the board knows."""

import re
from dataclasses import replace
from uuid import uuid4

import pytest

from tests.support.faults import editing
from tests.support.harness import CHICAGO, DETROIT, HOUR, NOW, SOON
from tests.support.odata import ORDERS, book, gale, patch, row, zulu
from tests.support.pages import rows_of, signed_in, submit, text_of
from tests.web.test_uploads import save, upload
from weatherwyze.bookings.edits import put_work_orders
from weatherwyze.bookings.queries import orders_by_id
from weatherwyze.checking.slots import slots_for_booking

pytestmark = pytest.mark.anyio

TIMES = {"start": zulu(SOON), "end": zulu(SOON + 4 * HOUR)}


async def readdressed(client):
    booking, order = await book(client, {"msdyn_address1": "1 Main St"})
    await patch(client, ORDERS, order, {"msdyn_address1": "900 Far Rd"})
    return booking, order


async def status(client, booking):
    return (await row(client, booking))["wwz_status"]


async def previewed(client, **fields):
    given = {name: str(value) if name.endswith("_id") else value for name, value in fields.items()}
    return (await client.post("/api/v1/bookings/preview", json=TIMES | given)).json()["status"]


async def confirm(client, order, etag):
    reply = await client.post(f"/api/v1/work-orders/{order}/confirm-coordinates", json={"etag": etag})
    return reply.status_code


def sheet_of(booking):
    return (
        "(Do Not Modify) Booking,Name,Start Time,End Time,Latitude (Work Order) (Work Order),"
        "Longitude (Work Order) (Work Order),Work\n"
        f"{booking},Job,{TIMES['start']},{TIMES['end']},{DETROIT[0]},{DETROIT[1]},roofing\n"
    )


async def test_a_confirmation_holds_for_the_address_that_was_read_and_no_later_one(harness_on_each_database):
    client = harness_on_each_database.client()
    booking, order = await readdressed(client)
    seen = (await row(client, order, ORDERS))["@odata.etag"]
    await patch(client, ORDERS, order, {"msdyn_address1": "7 Other Ave"})
    assert [await confirm(client, order, etag) for etag in (seen, "*")] == [409, 409]
    assert (await confirm(client, uuid4(), seen), await status(client, booking)) == (404, "unknown")

    assert await confirm(client, order, (await row(client, order, ORDERS))["@odata.etag"]) == 204
    await patch(client, ORDERS, order, {"msdyn_name": "Renamed"})
    assert await status(client, booking) == "go"
    await patch(client, ORDERS, order, {"msdyn_address1": "8 Last Ln"})
    assert await status(client, booking) == "unknown"


async def test_the_pages_button_confirms_a_synced_order_and_the_next_sync_keeps_that(harness):
    booking, database = harness.book(), harness.service.database
    order = (await database.read(orders_by_id, [booking.work_order_id]))[booking.work_order_id].order

    async def sync(city):
        await database.write(put_work_orders, [replace(order, city=city, synced=True)], NOW)

    async def form():
        page = await client.get(f"/bookings/{booking.id}")
        return dict(re.findall(r'name="(work_order|version)" value="([^"]+)"', page.text))

    address = f"/bookings/{booking.id}/confirm-coordinates"
    async with signed_in(harness) as client:
        await sync("Detroit")
        assert await form() == {}
        await sync("Hamtramck")
        outdated = await form()
        await sync("Dearborn")
        refused = await submit(client, address, **outdated)
        assert refused.status_code == 409 and "Nothing was confirmed" in text_of(refused)
        await submit(client, address, **await form())
        await sync("Dearborn")
        assert await form() == {}
        assert rows_of(await client.get("/")) == [("Job", "go")]


async def test_a_preview_is_an_edit_of_the_stored_order_and_saves_nothing(harness):
    client = harness.client()
    booking, order = await book(client, {"msdyn_city": "Detroit"})
    moved = {"city": "Chicago", "latitude": CHICAGO[0], "longitude": CHICAGO[1]}
    assert await previewed(client, booking_id=booking) == "go"
    assert await previewed(client, booking_id=booking, city="Chicago") == "unknown"
    assert await previewed(client, work_order_id=order, **moved) == "go"
    assert await previewed(client, booking_id=uuid4(), work_order_id=uuid4(), work="roofing", **moved) == "go"
    assert await status(client, booking) == "go"


async def test_no_path_gives_a_readdressed_order_a_go(harness):
    client = harness.client()
    booking, order = await readdressed(client)
    assert await previewed(client, booking_id=booking) == "unknown"
    assert (
        await previewed(client, work_order_id=order, latitude=DETROIT[0], longitude=DETROIT[1]) == "unknown"
    )
    slots = (await client.post("/api/v1/slots", json={"booking_id": str(booking)})).json()
    assert (slots["ending"], slots["slots"]) == ("not_checked", [])
    async with signed_in(harness) as browser:
        for _ in range(2):
            page = await upload(browser, sheet_of(booking))
            assert rows_of(page) == [("Job", "unknown")]
            await save(browser, page)
    assert await status(client, booking) == "unknown"


async def test_a_stop_that_can_no_longer_be_seen_holds_on_every_path(harness):
    harness.world.weather, client = gale, harness.client()
    booking, order = await book(client)
    assert await status(client, booking) == "stop"

    def drop_the_wind(body):
        body["properties"].update(windGust={"values": []}, windSpeed={"values": []})

    harness.upstream.tamper = editing("nws", "grid", drop_the_wind)
    harness.clock.advance(HOUR)
    assert await previewed(client, latitude=DETROIT[0], longitude=DETROIT[1], work="roofing") == "unknown"
    assert (
        await previewed(client, booking_id=booking) == await previewed(client, work_order_id=order) == "stop"
    )
    search = await slots_for_booking(harness.service.bookings, booking)
    assert search.passed_over[0].status == "stop"
    async with signed_in(harness) as browser:
        assert rows_of(await upload(browser, sheet_of(booking))) == [("Job", "stop")]


async def test_a_preview_trusts_a_lapsed_synced_place_only_when_the_caller_gives_it(harness):
    booking, database = harness.book(), harness.service.database
    order = (await database.read(orders_by_id, [booking.work_order_id]))[booking.work_order_id].order
    await database.write(put_work_orders, [replace(order, synced=True)], NOW - HOUR)
    given = ({}, {"postal_code": None}, {"latitude": DETROIT[0], "longitude": DETROIT[1]})
    statuses = [await previewed(harness.client(), work_order_id=order.id, **fields) for fields in given]
    assert statuses == ["unknown", "unknown", "go"]
