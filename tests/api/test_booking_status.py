"""A stored verdict, as the booking API shows it."""

import httpx
import pytest
from sqlalchemy import event

from tests.support.harness import DAY, HOUR, MINUTE, NOW, SOON, running
from tests.support.odata import BIND, BOOKINGS, ID, ORDERS, book, gale, hours, listed, patch, row
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.checking.booking_checks import unshown_summary
from weatherwyze.demo.weather import Conditions

pytestmark = pytest.mark.anyio


async def test_an_expired_go_matches_nothing_that_a_go_would(harness_on_each_database):
    harness, client = harness_on_each_database, harness_on_each_database.client()
    booking, _ = await book(client)
    go = await row(client, booking)
    assert (go["wwz_status"], go["wwz_validuntil"]) == ("go", "2027-03-02T13:20:00Z")
    filters = ["wwz_status eq 'go'", "wwz_status ne 'unknown'", "startswith(wwz_summary,'Go')"]
    filters.append("wwz_validuntil ne null")
    assert [len(await listed(client, filter=each)) for each in filters] == [1, 1, 1, 1]

    harness.clock.advance(10 * MINUTE)
    assert [len(await listed(client, filter=each)) for each in filters] == [0, 0, 0, 0]
    (lapsed,) = await listed(client, filter="wwz_status eq 'unknown'")
    assert lapsed["wwz_summary"] == "Not checked: the last check has expired."


async def test_a_missing_or_lapsed_verdict_is_worded_as_everywhere_else():
    async with running(language="fr") as harness:
        ids = [harness.book().id, harness.book().id]
        await harness.service.bookings.current(ids[:1])
        harness.clock.advance(HOUR)
        stored = await harness.service.database.read(bookings_by_id, ids)
        shown = {each[ID]: each["wwz_summary"] for each in await listed(harness.client())}
    assert shown == {str(key): unshown_summary(stored[key], "fr") for key in ids}
    assert len(set(shown.values())) == 2


async def test_a_stop_outlives_its_data(harness):
    harness.world.weather, client = gale, harness.client()
    booking, _ = await book(client)
    await row(client, booking)
    harness.clock.advance(3 * HOUR)
    harness.upstream.tamper = lambda request, response: httpx.Response(503)
    assert (await listed(client))[0]["wwz_status"] == "stop"
    assert (await row(client, booking))["wwz_status"] == "stop"


async def test_a_conditional_read_never_keeps_an_old_go(harness):
    client = harness.client()
    booking, order = await book(client)
    go = await row(client, booking)
    harness.world.weather = gale
    harness.clock.advance(3 * HOUR)
    reply = await client.get(f"{BOOKINGS}({booking})", headers={"If-None-Match": go["@odata.etag"]})
    assert (reply.json()["wwz_status"], reply.headers["Cache-Control"]) == ("stop", "no-store")

    unchanged = {"If-None-Match": (await row(client, order, ORDERS))["@odata.etag"]}
    assert (await client.get(f"{ORDERS}({order})", headers=unchanged)).status_code == 304


@pytest.mark.parametrize("how", ["deleted", "unbound"])
async def test_a_booking_that_loses_its_work_order_loses_its_go(harness_on_each_database, how):
    client = harness_on_each_database.client()
    booking, order = await book(client)
    assert (await row(client, booking))["wwz_status"] == "go"
    if how == "deleted":
        assert (await client.delete(f"{ORDERS}({order})")).status_code == 204
    else:
        await patch(client, BOOKINGS, booking, {BIND: None})
    (left,) = await listed(client, expand="msdyn_workorder")
    assert (left["wwz_status"], left["_msdyn_workorder_value"]) == ("unknown", None)
    assert left["msdyn_workorder"] is None
    assert "no location" in (await row(client, booking))["wwz_summary"]


@pytest.mark.parametrize(
    ("sent", "kept", "status"),
    [
        (690970000, 690970000, "unknown"),
        (690970001, 690970001, "go"),
        (690970002, 690970003, "go"),
        (690970003, 690970003, "go"),
        (690970004, 690970004, "unknown"),
        (690970005, 690970005, "unknown"),
    ],
)
async def test_only_a_crew_that_is_out_keeps_a_past_window_open(harness, sent, kept, status):
    client = harness.client()
    booking, _ = await book(client, **hours(NOW - 5 * HOUR), wwz_fieldservicestatus=sent)
    stored = await row(client, booking)
    assert (stored["wwz_fieldservicestatus"], stored["wwz_status"]) == (kept, status)


@pytest.mark.parametrize("column", ["wwz_incidenttype", "wwz_workordertype"])
async def test_a_type_names_the_kind_of_work(harness, column):
    client = harness.client()
    booking, order = await book(client, {"wwz_work": None, column: "Juggling"})
    assert (await row(client, booking))["wwz_status"] == "unknown"
    await patch(client, ORDERS, order, {column: "ROOFING"})
    assert (await row(client, booking))["wwz_status"] == "go"


async def test_the_bookings_own_position_can_stop_work_and_never_clear_it(harness):
    harness.world.weather = lambda *at: gale(*at) if at[2] > SOON + 12 * HOUR else Conditions()
    client, nowhere = harness.client(), {"msdyn_latitude": 0, "msdyn_longitude": 0}
    booking, _ = await book(client, nowhere, msdyn_latitude=42.36, msdyn_longitude=-83.07)
    assert (await row(client, booking))["wwz_status"] == "unknown"
    await patch(client, BOOKINGS, booking, hours(SOON + DAY))
    assert (await row(client, booking))["wwz_status"] == "stop"


async def test_todays_stops_are_one_query(harness_on_each_database):
    harness_on_each_database.world.weather, client = gale, harness_on_each_database.client()
    for name, more in {
        "today": {},
        "tomorrow": hours(SOON + DAY),
        "cancelled": {"wwz_fieldservicestatus": 690970005},
    }.items():
        await row(client, (await book(client, {"msdyn_city": "Detroit"}, name=name, **more))[0])
    (stop,) = await listed(
        client,
        filter="wwz_status eq 'stop' and wwz_fieldservicestatus lt 690970004"
        " and starttime lt 2027-03-03T00:00:00-05:00 and endtime gt 2027-03-02T00:00:00-05:00",
        select="name,wwz_summary",
        expand="msdyn_workorder($select=msdyn_city)",
        orderby="starttime",
    )
    assert stop.keys() == {"@odata.etag", ID, "name", "wwz_summary", "msdyn_workorder"}
    assert stop["msdyn_workorder"].keys() == {"@odata.etag", "msdyn_workorderid", "msdyn_city"}
    assert (stop["name"], stop["msdyn_workorder"]["msdyn_city"]) == ("today", "Detroit")


async def test_a_list_is_one_query_beside_the_policys_and_no_weather_request(harness):
    for _ in range(20):
        harness.book()
    statements = []
    event.listen(harness.service.database.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
    assert len(await listed(harness.client(), expand="msdyn_workorder")) == 20
    assert (len(statements), harness.upstream.requests.total()) == (2, 0)
