from dataclasses import replace
from datetime import timedelta, timezone
from uuid import uuid4

import pytest

from tests.support.harness import HOUR, MINUTE, NOW, SOON
from weatherwyze.bookings.edits import delete_bookings, delete_work_orders, put_bookings, put_work_orders
from weatherwyze.bookings.queries import bookings_by_id, fetch_bookings, select_bookings
from weatherwyze.domain.booking import Booking

pytestmark = pytest.mark.anyio

BOOKING_EDITS = {
    "start": SOON + HOUR,
    "end": SOON + 9 * HOUR,
    "work_order_id": None,
    "progress": "on_site",
    "latitude": 45.0,
}
ORDER_EDITS = {
    "longitude": -84.0,
    "postal_code": "48226",
    "country": "Canada",
    "location_latitude": 45.0,
    "account_postal_code": "60601",
    "work": "crane",
    "incident_type": "Leak",
    "work_order_type": "Repair",
}


@pytest.fixture
def harness(harness_on_each_database):
    return harness_on_each_database


async def stored(harness, key):
    return (await harness.service.database.read(bookings_by_id, [key]))[key]


async def with_a_go(harness, **fields):
    key = harness.book(**fields).id
    checked = (await harness.service.bookings.current([key]))[key]
    assert checked.stored_verdict.status == "go"
    return checked


async def test_an_edit_of_the_question_voids_its_verdict_and_no_other(harness):
    write, bystander = harness.service.database.write, await with_a_go(harness)
    for field, value in (BOOKING_EDITS | ORDER_EDITS).items():
        before = await with_a_go(harness)
        put, record = (
            (put_bookings, before.booking) if field in BOOKING_EDITS else (put_work_orders, before.order)
        )
        await write(put, [replace(record, **{field: value})], NOW)
        after = await stored(harness, before.booking.id)
        assert after.stored_verdict.status is None and after.question_version != before.question_version, (
            field
        )
    assert await stored(harness, bystander.booking.id) == bystander


async def test_a_new_label_is_a_new_version_with_the_same_verdict(harness):
    write, before = harness.service.database.write, await with_a_go(harness)
    await write(put_bookings, [replace(before.booking, name="Gutters", crew="Crew 4")], NOW + MINUTE)
    await write(put_work_orders, [replace(before.order, name="00421")], NOW + MINUTE)
    after = await stored(harness, before.booking.id)
    assert (after.stored_verdict, after.modified) == (before.stored_verdict, NOW + MINUTE)
    assert after.version != before.version and after.stored_order.version != before.stored_order.version


async def test_confirming_unchanged_rows_is_no_edit(harness):
    write, before = harness.service.database.write, await with_a_go(harness, confirmed=NOW)
    confirmed = replace(before.booking, confirmed=NOW + MINUTE)
    await write(put_work_orders, [before.order], NOW + MINUTE)
    await write(put_bookings, [confirmed], NOW + MINUTE)
    assert await stored(harness, confirmed.id) == before._replace(booking=confirmed)


async def test_a_deleted_work_order_leaves_its_booking_with_no_verdict(harness):
    before = await with_a_go(harness)
    await harness.service.database.write(delete_work_orders, [before.order.id], NOW)
    after = await stored(harness, before.booking.id)
    assert (after.order, after.booking.work_order_id, after.stored_verdict.status) == (None, None, None)
    assert after.version != before.version


async def test_rows_past_one_batch_are_stored_in_utc_and_deleted(harness):
    database, local = harness.service.database, SOON.astimezone(timezone(timedelta(hours=-5)))
    bookings = [Booking(uuid4(), local, local + HOUR) for _ in range(1003)]
    await database.write(put_bookings, bookings, NOW)
    await database.write(delete_bookings, [booking.id for booking in bookings[:-1]])
    (left,) = await database.read(fetch_bookings, select_bookings())
    assert (left.booking, left.booking.start.isoformat()) == (bookings[-1], "2027-03-02T15:00:00+00:00")
