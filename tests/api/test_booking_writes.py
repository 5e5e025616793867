import asyncio
from uuid import uuid4

import pytest

from tests.support.harness import HOUR, NOW, SOON
from tests.support.odata import BIND, BOOKINGS, ID, ORDERS, book, hours, listed, patch, refusal, row, zulu
from weatherwyze.bookings.edits import put_work_orders
from weatherwyze.domain.booking import WorkOrder

pytestmark = pytest.mark.anyio
REPRESENTATION = {"Prefer": "return=representation"}


async def test_a_posted_booking_reads_back_in_utc(harness_on_each_database):
    client = harness_on_each_database.client()
    order = (await client.post(ORDERS, json={}, headers=REPRESENTATION)).json()["msdyn_workorderid"]
    sent = {
        "name": "Toiture à refaire",
        "starttime": "2027-03-02T10:00:00.250-05:00",
        "endtime": "2027-03-02T14:00:00-05:00",
        "wwz_crew": "Crew 4",
        BIND: f"msdyn_workorders({{{order.upper()}}})",
    }
    reply = await client.post(BOOKINGS, json=sent)
    (stored,) = await listed(client)
    assert (reply.status_code, reply.content) == (204, b"")
    assert reply.headers["OData-EntityId"] == f"http://127.0.0.1{BOOKINGS}({stored.pop(ID)})"
    assert stored == {
        "@odata.etag": reply.headers["ETag"],
        "name": "Toiture à refaire",
        "starttime": "2027-03-02T15:00:00Z",
        "endtime": "2027-03-02T19:00:00Z",
        "_msdyn_workorder_value": order,
        "msdyn_latitude": None,
        "msdyn_longitude": None,
        "wwz_crew": "Crew 4",
        "wwz_dailyhours": None,
        "wwz_fieldservicestatus": 690970000,
        "wwz_status": "unknown",
        "wwz_summary": "Not checked: no check has been made since the last change.",
        "wwz_validuntil": None,
        "wwz_synced": False,
        "modifiedon": "2027-03-02T13:10:00Z",
    }


async def test_a_patch_creates_then_changes_only_what_it_names(harness_on_each_database):
    client, url = harness_on_each_database.client(), f"{ORDERS}({uuid4()})?$select=msdyn_name,msdyn_city"
    made = await client.patch(url, json={"msdyn_name": "00420", "msdyn_city": "Novi"}, headers=REPRESENTATION)
    changed = await client.patch(url, json={"msdyn_city": None}, headers=REPRESENTATION)
    assert (made.status_code, changed.status_code) == (201, 200)
    assert changed.headers["Preference-Applied"] == "return=representation"
    assert (changed.json()["msdyn_name"], changed.json()["msdyn_city"]) == ("00420", None)


async def test_a_post_does_not_overwrite_a_row_with_its_id(harness):
    client = harness.client()
    booking, _ = await book(client, name="First")
    assert "already exists" in refusal(await client.post(BOOKINGS, json={ID: str(booking), **hours()}), 412)
    assert (await row(client, f"{{{booking}}}"))["name"] == "First"


async def test_preconditions(harness_on_each_database):
    client = harness_on_each_database.client()
    booking, _ = await book(client)
    url, tag = f"{BOOKINGS}({booking})", (await listed(client))[0]["@odata.etag"]
    assert (await row(client, booking))["@odata.etag"] == tag  # a check is no edit

    assert (await client.patch(url, json={"name": "A"}, headers={"If-Match": tag})).status_code == 204
    for header in ({"If-Match": tag}, {"If-Match": ""}, {"If-None-Match": "*"}):
        refusal(await client.patch(url, json={"name": "B"}, headers=header), 412)
        refusal(await client.delete(url, headers=header), 412)
    assert (await row(client, booking))["name"] == "A"

    assert (await client.delete(url, headers={"If-Match": "*"})).status_code == 204
    refusal(await client.patch(url, json=hours(), headers={"If-Match": "*"}), 404)
    refusal(await client.delete(url), 404)
    refusal(await client.get(url), 404)


async def test_of_editors_who_hold_one_etag_exactly_one_wins(harness_on_each_database):
    client = harness_on_each_database.client()
    _, order = await book(client)
    header = {"If-Match": (await row(client, order, ORDERS))["@odata.etag"]}
    edits = (
        client.patch(f"{ORDERS}({order})", json={"msdyn_name": str(n)}, headers=header) for n in range(8)
    )
    assert sorted(reply.status_code for reply in await asyncio.gather(*edits)) == [204] + [412] * 7


async def test_simultaneous_edits_of_different_columns_are_all_kept(harness_on_each_database):
    client, order = harness_on_each_database.client(), uuid4()
    columns = ["msdyn_name", "msdyn_city", "msdyn_address1", "msdyn_address2", "msdyn_country"]
    await asyncio.gather(*(patch(client, ORDERS, order, {column: "set"}) for column in columns))
    stored = await row(client, order, ORDERS)
    assert [stored[column] for column in columns] == ["set"] * 5


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"wwz_status": "go"}, "wwz_status"),
        ({"StartTime": zulu(SOON)}, "StartTime"),
        ({"start": zulu(SOON)}, "start"),
        ({"starttime": None}, "starttime"),
        ({"starttime": 1803999600}, "starttime"),
        ({"starttime": "2027-03-02T10:00:00"}, "offset"),
        ({"starttime": "20270302"}, "offset"),
        ({"starttime": "2027-02-30T10:00:00Z"}, "starttime"),
        ({"starttime": "0001-01-01T00:00:00+14:00"}, "out of range"),
        ({"starttime": zulu(SOON + 5 * HOUR)}, "end must be after start"),
        ({"endtime": "2027-04-01T00:00:00Z"}, "longer than 14 days"),
        ({"name": "x" * 251}, "250"),
        ({"name": "a\0b"}, "NUL"),
        ({"msdyn_latitude": 91}, "msdyn_latitude"),
        ({"msdyn_longitude": "-83"}, "msdyn_longitude"),
        ({"wwz_fieldservicestatus": 690970006}, "wwz_fieldservicestatus"),
        ({BIND: f"/accounts({uuid4()})"}, "/msdyn_workorders(GUID)"),
        ({ID: str(uuid4())}, "differs"),
        (b'{"msdyn_latitude": NaN}', "finite"),
        (b'{"name": "\\ud800"}', "JSON"),
        (b"[" * 5000, "JSON"),
        (b"", "JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_bad_input_names_its_cause_and_changes_nothing(harness, body, cause):
    client = harness.client()
    booking, _ = await book(client)
    before = await listed(client)
    sent = {"content": body} if isinstance(body, bytes) else {"json": {"wwz_crew": "Crew 9", **body}}
    assert cause in refusal(await client.patch(f"{BOOKINGS}({booking})", **sent))
    assert await listed(client) == before


async def test_a_booking_that_cannot_be_made_leaves_no_row(harness):
    client = harness.client()
    orphan = hours() | {BIND: f"/msdyn_workorders({uuid4()})"}
    assert "no work order" in refusal(await client.post(BOOKINGS, json=orphan), 404)
    assert "starttime" in refusal(await client.post(BOOKINGS, json={"name": "No times"}))
    assert "UUID" in refusal(await client.patch(f"{BOOKINGS}(42)", json=hours()))
    assert "$top" in refusal(await client.post(f"{BOOKINGS}?$top=1", json=hours()))
    refusal(await client.post(BOOKINGS, json=hours() | {"name": "x" * 1_000_000}), 413)
    refusal(await client.put(f"{BOOKINGS}({uuid4()})", json=hours()), 405)
    assert await listed(client) == []


async def test_synced_rows_belong_to_dynamics(harness):
    client, order = harness.client(), WorkOrder(uuid4(), synced=True)
    await harness.service.database.write(put_work_orders, [order], NOW)
    for url in (f"{BOOKINGS}({harness.book(confirmed=NOW).id})", f"{ORDERS}({order.id})"):
        assert "synced from Dynamics" in refusal(await client.patch(url, json={}), 403)
        assert "synced from Dynamics" in refusal(await client.delete(url), 403)
        assert (await client.get(url)).json()["wwz_synced"] is True
