import json

import httpx
import pytest

from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, KEY, MONTREAL, SOON
from tests.support.loopback import loopback
from weatherwyze.bookings.edits import put_work_orders
from weatherwyze.demo.weather import Conditions
from weatherwyze.domain.booking import WorkOrder
from weatherwyze.policy.export import policy_values
from weatherwyze.policy.load import validate_policy

pytestmark = pytest.mark.anyio

CLEARED = {
    "wwz_status": "unknown",
    "wwz_summary": "Not checked: no check has been made since the last change.",
}
TOMORROW = {"starttime": SOON + DAY, "endtime": SOON + DAY + 4 * HOUR}
IN_CHICAGO = {"msdyn_latitude": CHICAGO[0], "msdyn_longitude": CHICAGO[1]}
A_STOP = {"wwz_status": "stop", "wwz_summary": "Stop: Tornado Warning."}
A_GO = {"status": "go", "tile": "Go.", "valid_until": "2027-03-02T13:20:00Z", "gaps": []}


@pytest.fixture(autouse=True)
def gale_in_chicago_and_everywhere_tomorrow(harness):
    harness.world.weather = lambda _, longitude, hour: Conditions(
        gust_kmh=90 if longitude < -87 or hour >= SOON + DAY else 18
    )


async def test_a_booking_is_cleared_in_its_own_save_and_then_checked(tenant):
    booking = await tenant.book(wwz_status="go")  # as a copy of another booking would be
    assert await tenant.tile(booking) == CLEARED
    go = await tenant.settled(booking)
    assert (go["wwz_status"], go["wwz_validuntil"]) == ("go", "2027-03-02T13:20:00.0000000Z")
    assert go["wwz_summary"].startswith("Go (expires Tue Mar 2, 8:20 am EST), Tue Mar 2 10 am-2 pm")

    await tenant.update(booking, **TOMORROW)
    assert await tenant.tile(booking) == CLEARED
    stop = await tenant.settled(booking)
    assert stop["wwz_status"] == "stop"
    assert "gusts of 56 mph" in stop["wwz_summary"]


async def test_a_moved_work_order_clears_and_checks_its_own_current_bookings(tenant):
    order = await tenant.order()
    own = [await tenant.book(order), await tenant.book(order, SOON + 5 * HOUR)]
    others = [await tenant.book(), await tenant.book(order, SOON - 30 * DAY)]
    before = [await tenant.settled(booking) for booking in others]
    await tenant.update(order, **IN_CHICAGO)
    assert [await tenant.tile(booking) for booking in own + others] == [CLEARED, CLEARED, *before]
    assert [(await tenant.settled(booking))["wwz_status"] for booking in own] == ["stop", "stop"]


@pytest.mark.parametrize(
    ("lookup", "table", "prefix", "words"),
    [
        ("msdyn_functionallocation", "msdyn_functionallocation", "msdyn", "by the functional location"),
        ("msdyn_serviceaccount", "account", "address1", "by the service account"),
    ],
)
async def test_related_rows_locate_a_work_order(tenant, lookup, table, prefix, words):
    by_pair = await tenant.create(
        table, **{f"{prefix}_latitude": DETROIT[0], f"{prefix}_longitude": DETROIT[1]}
    )
    order = await tenant.order(None, **{lookup: by_pair})
    booking = await tenant.book(order)
    assert words in (await tenant.settled(booking))["wwz_summary"]
    await tenant.update(order, **{lookup: await tenant.create(table, **{f"{prefix}_postalcode": "48226"})})
    assert "by postal code 48226" in (await tenant.settled(booking))["wwz_summary"]


@pytest.mark.parametrize("column", ["msdyn_address1", "msdyn_city"])
async def test_a_head_office_gives_no_go_to_a_job_with_an_address_of_its_own(tenant, column):
    account = await tenant.create("account", address1_latitude=DETROIT[0], address1_longitude=DETROIT[1])
    order = await tenant.order(None, msdyn_serviceaccount=account, **{column: "Chicago"})
    tile = await tenant.settled(await tenant.book(order))
    assert tile["wwz_status"] == "unknown"
    assert "add coordinates or a postal code" in tile["wwz_summary"]


async def test_a_go_does_not_replace_a_stop_that_the_service_wrote_since_the_edit(tenant):
    booking = await tenant.book()
    await tenant.update(booking, **A_STOP)
    assert await tenant.settled(booking) == A_STOP


async def test_a_bookings_own_position_gives_no_go(tenant):
    booking = await tenant.book(
        await tenant.order(None), msdyn_latitude=DETROIT[0], msdyn_longitude=DETROIT[1]
    )
    assert "may be the technician’s" in (await tenant.settled(booking))["wwz_summary"]


async def test_statuses_are_read_by_number(tenant):
    travelling = await tenant.create("bookingstatus", status=2, msdyn_fieldservicestatus=690970001)
    completed = await tenant.create("bookingstatus", status=2, msdyn_fieldservicestatus=690970004)
    booking = await tenant.book(start=SOON - 8 * HOUR, bookingstatus=travelling)
    assert (await tenant.settled(booking))["wwz_status"] == "go"  # though its window is past
    await tenant.update(booking, bookingstatus=completed)
    assert await tenant.settled(booking) == {}


async def test_french_is_configured_per_step(tenant):
    await tenant.configure(language="fr")
    booking = await tenant.book(await tenant.order(MONTREAL))
    assert (await tenant.tile(booking))["wwz_summary"].startswith("Non vérifié : ")
    assert "Feu vert" in (await tenant.settled(booking))["wwz_summary"]


async def test_a_write_back_or_an_unchanged_column_starts_nothing(tenant):
    order = await tenant.order()
    booking = await tenant.book(order)
    await tenant.settled(booking)
    await tenant.update(booking, **A_STOP, starttime=SOON, msdyn_workorder=order, name="Renamed")
    await tenant.update(order, msdyn_latitude=DETROIT[0], msdyn_name="00421")
    assert [await tenant.tell("next-job") for _ in range(2)] == [{"calls": "0"}] * 2
    assert (await tenant.settled(booking)).items() >= A_STOP.items()


@pytest.mark.parametrize("edit", ["booking", "work order", "write-back", "name"])
async def test_an_edit_at_any_point_of_a_check_never_leaves_a_stale_go(tenant, edit):
    await tenant.book()
    calls = int((await tenant.tell("next-job"))["calls"])
    assert calls > 2
    for call in range(2, calls + 1):  # from just after the booking is read to just before it is written
        await tenant.tell("all-jobs")
        order = await tenant.order()
        booking = await tenant.book(order)
        row, columns, then, finally_ = {
            "booking": (booking, TOMORROW, {"unknown"}, "stop"),
            "work order": (order, IN_CHICAGO, {"unknown", "stop"}, "stop"),
            "write-back": (booking, A_STOP, {"stop"}, "stop"),
            "name": (booking, {"name": "Renamed"}, {"go"}, "go"),
        }[edit]
        await tenant.update(row, before_call=call, **columns)
        await tenant.tell("next-job")
        assert (await tenant.tile(booking))["wwz_status"] in then
        assert (await tenant.settled(booking))["wwz_status"] == finally_


async def not_checked(tenant):
    tile = await tenant.settled(await tenant.book())
    assert (tile["wwz_status"], tile.get("wwz_validuntil")) == ("unknown", None)
    assert tenant.traces
    assert KEY not in str([tile, tenant.traces])
    return tile["wwz_summary"]


async def test_a_wrong_key_is_named(tenant):
    await tenant.configure(key=KEY + "x")
    assert await not_checked(tenant) == "Not checked: WeatherWyze refused the plug-in's key."


async def test_a_bad_configuration_is_named_and_never_quoted(tenant):
    for secure in ("", KEY, json.dumps({"key": KEY}), json.dumps({"url": tenant.url, "key": KEY + "\nx"})):
        await tenant.tell("configure", "", secure)
        assert "secure configuration" in await not_checked(tenant)


async def test_a_service_that_is_down_is_named_and_leaves_a_newer_stop_alone(tenant):
    def hang_up(request):
        raise httpx.ConnectError("down")

    with loopback(hang_up) as server:
        await tenant.configure(server.url)
        assert await not_checked(tenant) == "Not checked: WeatherWyze is not answering."
        booking = await tenant.book()
        await tenant.update(booking, **A_STOP)
        assert await tenant.settled(booking) == A_STOP


async def test_no_other_reply_reads_as_a_go(tenant):
    replies = [
        httpx.Response(200, html="<h1>Sign in</h1>"),
        httpx.Response(200, text=""),
        httpx.Response(200, text=json.dumps(A_GO)[:30]),
        httpx.Response(200, json={}),
        httpx.Response(200, json=A_GO | {"status": "fine"}),
        httpx.Response(200, json=A_GO | {"valid_until": None}),
        httpx.Response(200, json=A_GO | {"tile": "x" * 401}),
        httpx.Response(503, json=A_GO),
        httpx.Response(307, headers={"Location": tenant.url + "/api/v1/bookings/preview"}),
    ]
    connections = []

    def answer(request):
        connections.append(request.headers["Connection"])
        return replies[len(connections) - 1]

    with loopback(answer) as server:
        await tenant.configure(server.url)
        said = [(await not_checked(tenant)).split()[-1] for _ in replies]
    assert said == ["unreadable."] * 7 + ["503.", "307."]
    assert set(connections) == {"close"}


async def test_an_unreadable_related_row_leaves_the_booking_not_checked(tenant):
    order = await tenant.order()
    await tenant.update(order, msdyn_serviceaccount=order._replace(table="account"))
    assert await tenant.settled(await tenant.book(order)) == CLEARED


async def test_a_step_inside_a_save_does_not_carry_on_after_a_failed_call(tenant):
    order = await tenant.order()
    await tenant.book(order, locked="yes")
    assert await tenant.update(order, **IN_CHICAGO) == {
        "error": "WeatherWyze could not read or clear a booking's weather status. It is locked."
    }


async def test_an_account_brings_its_limits_to_an_order_that_is_not_synced_yet(tenant, harness):
    own = {"Harbour Works": {"limits": {"wind_gust": {"stop_above": "10 mph"}}}}
    checker = harness.service.checker
    checker.policy = validate_policy(policy_values(checker.policy) | {"customer": own})
    account = await tenant.create("account", name="Harbour Works")
    tile = await tenant.settled(await tenant.book(await tenant.order(msdyn_serviceaccount=account)))
    assert tile["wwz_status"] == "stop"
    assert "Harbour Works" in tile["wwz_summary"]


async def test_the_service_knows_a_readdressed_order_from_the_plugins_question(tenant, harness):
    order = await tenant.order(msdyn_city="Chicago")
    known = WorkOrder(order.id, city="Detroit", latitude=DETROIT[0], longitude=DETROIT[1], synced=True)
    await harness.service.database.write(put_work_orders, [known], SOON)
    tile = await tenant.settled(await tenant.book(order))
    assert tile["wwz_status"] == "unknown"
    assert "the address has moved" in tile["wwz_summary"]
