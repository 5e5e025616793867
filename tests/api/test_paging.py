from base64 import urlsafe_b64encode
from dataclasses import replace
from random import Random
from uuid import UUID

import pytest

from tests.support.harness import HOUR, NOW, SOON
from tests.support.odata import BOOKINGS, ID, ORDERS, ROOT, listed, refusal
from weatherwyze.bookings.edits import delete_bookings, put_bookings, put_work_orders
from weatherwyze.domain.booking import Booking, WorkOrder

pytestmark = pytest.mark.anyio

ORDER_ROWS = [WorkOrder(UUID(int=n + 1), name) for n, name in enumerate(["a", "b", None])]
ORDER_NAMES = {order.id: order.name for order in ORDER_ROWS}
SORTS = {
    "name": lambda booking: booking.name and booking.name.lower(),
    "starttime": lambda booking: booking.start,
    "msdyn_latitude": lambda booking: booking.latitude,
    "_msdyn_workorder_value": lambda booking: booking.work_order_id,
    "msdyn_workorder/msdyn_name": lambda booking: ORDER_NAMES.get(booking.work_order_id),
    "wwz_synced": lambda booking: booking.synced,
    "wwz_status": lambda booking: "unknown",
    "wwz_validuntil": lambda booking: None,
}


def invented(random):
    return Booking(
        UUID(int=random.getrandbits(128)),
        SOON + random.randrange(3) * HOUR,
        SOON + 5 * HOUR,
        random.choice([None, "", "a", "A", "b"]),
        random.choice([None, *ORDER_NAMES]),
        latitude=random.choice([None, -0.1, 0.1 + 0.2]),
        confirmed=random.choice([None, NOW]),
    )


def in_order(bookings, sorts):
    ordered = sorted(bookings, key=lambda booking: booking.id)
    for column, direction in reversed(sorts):
        values = {booking.id: SORTS[column](booking) for booking in ordered}
        ordered.sort(key=lambda b: (values[b.id] is not None, values[b.id]), reverse=direction == "desc")
    return [booking.id for booking in ordered]


async def stocked(harness, count):
    random = Random(count)
    bookings = [invented(random) for _ in range(count)]
    await harness.service.database.write(put_work_orders, ORDER_ROWS, NOW)
    await harness.service.database.write(put_bookings, bookings, NOW)
    return bookings


async def pages(client, url, size=None):
    while url:
        reply = await client.get(url, headers={"Prefer": f"odata.maxpagesize={size}"} if size else {})
        assert reply.status_code == 200, reply.text
        yield reply.json()
        url = reply.json().get("@odata.nextLink")


@pytest.mark.slow
async def test_pages_neither_skip_nor_repeat_while_rows_come_go_and_change(harness_on_each_database):
    client, database = harness_on_each_database.client(), harness_on_each_database.service.database
    live, random = await stocked(harness_on_each_database, 24), Random(1)
    for _ in range(20):
        sorts = [
            (by, random.choice(["asc", "desc"])) for by in random.sample(list(SORTS), random.randrange(4))
        ]
        url = BOOKINGS + ("?$orderby=" + ",".join(map(" ".join, sorts)) if sorts else "")
        before, seen = set(live), []
        async for page in pages(client, url, random.randint(3, 9)):
            seen += [UUID(each[ID]) for each in page["value"]]
            gone = live.pop(random.randrange(len(live)))
            live.append(invented(random))
            await database.write(delete_bookings, [gone.id])
            await database.write(put_bookings, [replace(b, crew=str(len(seen))) for b in live], NOW)
        throughout = in_order(before & set(live), sorts)
        assert [key for key in seen if key in throughout] == throughout, sorts
        assert len(seen) == len(set(seen))


async def test_the_default_order_holds_even_when_bookings_move(harness):
    bookings, seen = await stocked(harness, 9), []
    async for page in pages(harness.client(), BOOKINGS, 2):
        seen += [UUID(each[ID]) for each in page["value"]]
        moved = [replace(booking, start=SOON - len(seen) * HOUR) for booking in bookings]
        await harness.service.database.write(put_bookings, moved, NOW)
    assert seen == in_order(bookings, [])


@pytest.mark.slow
async def test_a_page_holds_at_most_5000(harness):
    await stocked(harness, 5001)
    client, url = harness.client(), f"{BOOKINGS}?$select=name&$count=true"
    sizes = [(len(page["value"]), page["@odata.count"]) async for page in pages(client, url)]
    assert sizes == [(5000, 5001), (1, 5001)]
    reply = await client.get(
        url, headers={"Prefer": 'odata.include-annotations="a,b", odata.maxpagesize=9000'}
    )
    assert reply.headers["Preference-Applied"] == "odata.maxpagesize=5000"


async def test_top_ends_the_list_unless_a_page_size_cancels_it(harness):
    await stocked(harness, 6)
    client = harness.client()
    assert [len(page["value"]) async for page in pages(client, f"{BOOKINGS}?$top=2")] == [2]
    assert [len(page["value"]) async for page in pages(client, f"{BOOKINGS}?$top=0")] == [0]
    assert [len(page["value"]) async for page in pages(client, f"{BOOKINGS}?$top=2", 3)] == [3, 3]


async def test_the_next_link_keeps_the_query(harness):
    await stocked(harness, 0)
    url = f"{ORDERS}?$select=msdyn_name&$count=true&$orderby=msdyn_name desc"
    url += "&$filter=msdyn_name in ('a','b','%26%2B')"
    found = [(page["@odata.count"], *page["value"]) async for page in pages(harness.client(), url, 1)]
    assert [(count, each["msdyn_name"], len(each)) for count, each in found] == [(2, "b", 3), (2, "a", 3)]


async def test_a_token_that_does_not_fit_is_refused(harness):
    await stocked(harness, 2)
    client, key = harness.client(), UUID(int=1)
    link = (await client.get(BOOKINGS, headers={"Prefer": "odata.maxpagesize=1"})).json()["@odata.nextLink"]
    assert "$skiptoken" in refusal(await client.get(f"{link}&$orderby=name"))
    damaged = ["4", "[]", '["name"]', f'["name",4,"{key}"]', f'["name","\\u0000","{key}"]', '["name","a",1]']
    for token in ["", "é", *(urlsafe_b64encode(text.encode()).decode() for text in damaged)]:
        reply = await client.get(BOOKINGS, params={"$orderby": "name", "$skiptoken": token})
        assert "$skiptoken" in refusal(reply)


async def test_unsupported_options_are_refused(harness):
    client, one = harness.client(), f"{BOOKINGS}({harness.book().id})"
    for url, cause in {
        f"{BOOKINGS}?$skip=1": "$skip",
        f"{BOOKINGS}?$apply=groupby((name))": "$apply",
        f"{BOOKINGS}?filter=name eq 'a'": "'filter'",
        f"{BOOKINGS}?$top=1&$top=2": "more than once",
        f"{BOOKINGS}?$top=-1": "whole number",
        f"{BOOKINGS}?$top=5001": "5,000",
        f"{BOOKINGS}?$count=yes": "true or false",
        f"{BOOKINGS}?$select=Name": "no column 'Name'",
        f"{BOOKINGS}?$orderby=name sideways": "asc or desc",
        f"{BOOKINGS}?$orderby={'name,' * 8}name": "8 columns",
        f"{BOOKINGS}?$expand=Resource": "$expand",
        f"{BOOKINGS}?$expand=msdyn_workorder($select=msdyn_name;$top=1)": "$expand",
        f"{BOOKINGS}?$expand=msdyn_workorder($select=name)": "no column 'name'",
        f"{ORDERS}?$expand=msdyn_workorder": "$expand",
        f"{one}?$filter=name eq 'a'": "$filter",
        f"{ROOT}/EntityDefinitions?$select=DisplayName": "only LogicalName",
        f"{ROOT}/EntityDefinitions?$filter=IsPrivate eq false": "LogicalName eq",
    }.items():
        assert cause in refusal(await client.get(url)), url
    for preference in ("odata.track-changes", "odata.maxpagesize=0", "odata.maxpagesize=many"):
        refusal(await client.get(BOOKINGS, headers={"Prefer": preference}))
    refusal(await client.get(f"{ROOT}/accounts"), 404)
    assert len(await listed(client)) == 1
