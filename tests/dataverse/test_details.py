"""What the tenant knows of crews, customers and machines, beside what is typed here."""

from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import select

from tests.dataverse.test_commands import run
from tests.dataverse.test_preview import TIMES
from tests.support.fake_dataverse.tables import ORDER
from tests.support.harness import DAY, DETROIT, HOUR, NOW, SOON
from tests.support.odata import ORDERS, patch
from tests.support.pages import signed_in, text_of
from weatherwyze.dataverse.crew_sync import keep_crews, sync_crews
from weatherwyze.demo.weather import Conditions
from weatherwyze.evidence.record import Record
from weatherwyze.evidence.tables import history
from weatherwyze.people.crews import Crew, all_crews, put_crews
from weatherwyze.policy.export import policy_values
from weatherwyze.policy.load import validate_policy
from weatherwyze.sheets import read_sheet
from weatherwyze.sheets.checks import Turns, check_rows

pytestmark = pytest.mark.anyio

LEADER = {
    "supervisor_name": "North lead",
    "supervisor_phone": "+13135550101",
    "supervisor_email": "lead@example.com",
}


def staff(tenant):
    """A crew whose leader is a user and whose member is a contact. Returns the user."""
    user = tenant.put("systemuser", mobilephone="(313) 555-0101", internalemailaddress="lead@example.com")
    tenant.put("usersettings", user, systemuserid=user, uilanguageid=1036)
    contact = tenant.put("contact", mobilephone="313-555-0102 x4", emailaddress1="hand@example.com")
    crew, lead, hand = (
        tenant.put("bookableresource", name=name, resourcetype=kind, statecode=0, **link)
        for name, kind, link in (
            ("North crew", 6, {}),
            ("North lead", 3, {"_userid_value": user}),
            ("North hand", 2, {"_contactid_value": contact}),
        )
    )
    north = tenant.put("territory", name="North")
    tenant.put(
        "msdyn_resourceterritory", statecode=0, _msdyn_resource_value=crew, _msdyn_territory_value=north
    )
    for parent, child, kind, until in (
        (crew, hand, 0, NOW),
        (crew, lead, 0, NOW + DAY),
        (hand, crew, 1, NOW + DAY),
    ):
        sides = {"_parentresource_value": parent, "_childresource_value": child}
        dates = {"fromdate": NOW - 900 * DAY, "todate": until}
        tenant.put(
            "bookableresourcegroup", statecode=0, msdyn_crewmembertype=192350000 + kind, **sides, **dates
        )
    return user


async def crews(link):
    await sync_crews(link.sync.dataverse, link.sync.database, link.clock)
    return {crew.name: crew for crew in await link.sync.database.read(all_crews)}


async def test_resources_become_crews_and_a_crew_is_reached_through_its_leader(link, tenant):
    staff(tenant)
    assert list((await crews(link)).values()) == [
        Crew("North crew", "+13135550101", "lead@example.com", "fr", territory="North"),
        Crew("North hand", None, "hand@example.com", **LEADER),
        Crew("North lead", "+13135550101", "lead@example.com", "fr"),
    ]


async def test_typed_details_stay_and_the_rest_follow_the_tenant(link, tenant):
    user = staff(tenant)
    found = await crews(link)
    typed = [
        found["North lead"]._replace(email="own@example.com", units="us"),
        found["North hand"]._replace(supervisor_name="North supervisor"),
    ]
    await link.sync.database.write(put_crews, typed)
    tenant.put("systemuser", user, mobilephone="313-555-0199", internalemailaddress="new@example.com")
    found = await crews(link)
    assert found["North lead"] == Crew("North lead", "+13135550199", "own@example.com", "fr", "us")
    assert found["North hand"] == Crew(
        "North hand", None, "hand@example.com", supervisor_name="North supervisor"
    )


@pytest.mark.parametrize(
    "table", ["systemuser", "usersettings", "territory", "bookableresourcegroup", "bookableresource"]
)
async def test_a_refused_table_wipes_nothing(link, tenant, table):
    staff(tenant)
    before = await crews(link)
    del tenant.privileges[f"prvRead{table}"]
    assert await crews(link) == before


async def test_namesakes_get_neither_ones_number(link, tenant):
    staff(tenant)
    await crews(link)
    tenant.put("bookableresource", name="NORTH  LEAD", resourcetype=3, statecode=0)
    assert (await crews(link))["North lead"] == Crew("North lead")


def test_the_test_command_says_what_it_found(tenant):
    staff(tenant)
    tenant.columns["bookableresourcegroup"].remove("msdyn_crewmembertype")
    tenant.columns[ORDER].remove("_msdyn_customerasset_value")
    code, output = run("test")
    assert code == 0
    assert (
        "Crews: resources: 3; with a phone: 1, an e-mail address: 2, a language: 1, a territory: 1" in output
    )
    assert "bookableresourcegroups cannot be read" in output
    assert "details that cannot be used: 'North hand' (phone)" in output
    assert "warning Customers and machines: Dataverse answered 400" in output


@pytest.fixture
def policy(link):
    def gusts(most):
        return {"limits": {"wind_gust": {"stop_above": f"{most} km/h"}}}

    checker = link.harness.service.checker
    own = {
        "equipment": {"Small lift": gusts(20) | {"aliases": ["SL-20"]}, "Crane": gusts(50)},
        "customer": {"Harbour Works": gusts(22), "Mill": gusts(50), "Northern Mills": gusts(50)},
    }
    checker.policy = validate_policy(policy_values(checker.policy) | own)
    return checker.policy


async def test_an_orders_account_and_asset_keep_their_limits_through_a_renaming_or_a_refusal(
    link, tenant, policy
):
    async def synced():
        await link.poll()
        return link.stored(key).order.account_name, link.stored(key).order.asset_name

    key = tenant.book(DETROIT, SOON)
    account, asset = (
        tenant.put("account", name="Harbour Works"),
        tenant.put("msdyn_customerasset", msdyn_name="SL-20"),
    )
    order = tenant.put(
        ORDER, tenant.order_of(key), _msdyn_serviceaccount_value=account, _msdyn_customerasset_value=asset
    )
    assert await synced() == ("Harbour Works", "SL-20")
    tenant.put("account", account, name="Harbour Works Ltd")
    tenant.put("msdyn_customerasset", asset, msdyn_name="Lift 7")
    assert await synced() == ("Harbour Works", "SL-20")
    tenant.put("account", account, name="Northern Hills")  # which looks like a slip for a laxer customer
    assert await synced() == ("Harbour Works", "SL-20")
    privilege = tenant.privileges.pop("prvReadmsdyn_customerasset")
    tenant.edit(key, name="Renamed")
    assert (await synced(), link.stored(key).booking.name) == (("Harbour Works", "SL-20"), "Renamed")
    tenant.privileges["prvReadmsdyn_customerasset"] = privilege
    tenant.put(
        ORDER, order, _msdyn_customerasset_value=tenant.put("msdyn_customerasset", msdyn_name="Boiler")
    )
    assert await synced() == ("Harbour Works", "Boiler")
    assert await link.check(key) == ["go"]
    assert "Boiler" not in link.stored(key).stored_verdict.summary  # it is what is serviced

    client = link.harness.client()
    tenant.delete(key)
    await link.poll()
    assert (await client.get(f"{ORDERS}({order})")).status_code == 404  # nothing on it was typed


async def test_a_new_leader_whose_number_is_unreadable_does_not_inherit_the_old_ones(link, tenant):
    staff(tenant)
    await crews(link)
    for group in tenant.rows["bookableresourcegroup"].values():  # the contact now leads the user
        group["msdyn_crewmembertype"] = 192350000 + (group["msdyn_crewmembertype"] == 192350000)
    del tenant.privileges["prvReadcontact"]
    found = await crews(link)
    assert found["North crew"] == Crew("North crew", territory="North")
    for details in (LEADER, {"supervisor_name": "South lead"}):
        await link.sync.database.write(keep_crews, {"South hand": details})
    assert (await crews(link))["South hand"] == Crew("South hand", supervisor_name="South lead")


async def test_a_customers_name_voids_a_verdict_only_when_it_brings_limits(link, tenant, policy):
    key, account = tenant.book(DETROIT, SOON), tenant.put("account")
    tenant.put(ORDER, tenant.order_of(key), _msdyn_serviceaccount_value=account)
    await link.poll()  # with no customer, as 0.2.0 stored it
    assert await link.check(key) == ["go"]
    for name, shown in (("Corner shop", "go"), ("Corner shop Ltd", "go"), ("Harbour Works", "unknown")):
        tenant.put("account", account, name=name)
        await link.poll()
        assert (link.stored(key).order.account_name, link.shown(key)) == (name, shown)


def name_in_the_tenant(tenant, order, kind, name):
    """Returns what the plug-in would send of it."""
    if kind == "asset":
        row = tenant.put("msdyn_customerasset", msdyn_name=name)
        tenant.put(ORDER, order, _msdyn_customerasset_value=row)
    else:
        row = tenant.put("account", name=name)
        tenant.put(ORDER, order, _msdyn_serviceaccount_value=row)
    return {f"{kind}_id": row, f"{kind}_name": name}


@pytest.mark.parametrize(
    ("column", "typed", "kind", "tenants", "owner"),
    [
        ("wwz_equipment", "Crane", "asset", "SL-20", "Small lift"),
        ("wwz_equipment", "SL-20", "asset", "Crane", "Small lift"),
        ("wwz_customer", "Mill", "account", "Harbour Works", "Harbour Works"),
        ("wwz_customer", "Harbour Works", "account", "Mill", "Harbour Works"),
    ],
)
async def test_the_stricter_of_a_typed_name_and_the_tenants_stops_the_job(
    link, tenant, policy, column, typed, kind, tenants, owner
):
    link.harness.world.weather = lambda *_: Conditions(gust_kmh=25)
    key, client = tenant.book(DETROIT, SOON), link.harness.client()
    order = tenant.order_of(key)
    sent = name_in_the_tenant(tenant, order, kind, tenants)
    await link.poll()
    await patch(client, ORDERS, order, {column: typed})
    for _ in range(2):  # at once, and after the next poll
        assert await link.check(key, again=True) == ["stop"]
        verdict = link.stored(key).stored_verdict.last_verdict()
        assert [(each.value, each.owner.en) for each in verdict.breaches] == [(25, owner)]
        await link.poll()
    assert link.state().last_error is None
    reply = await client.post("/api/v1/bookings/preview", json=TIMES | sent | {"work_order_id": order})
    assert [each["owner"] for each in reply.json()["breaches"]] == [owner]
    with link.harness.service.database.reading() as connection:
        record = Record.unpack(connection.scalar(select(history.c.packed)))
    assert record.judged_again(policy) == record.verdict


@pytest.mark.parametrize(
    ("kind", "name", "owner"),
    [("asset", "SL-20", "Small lift"), ("account", "Harbour Works", "Harbour Works")],
)
async def test_an_uploaded_row_of_a_synced_booking_has_the_tenants_limits(
    link, tenant, policy, kind, name, owner
):
    link.harness.world.weather = lambda *_: Conditions(gust_kmh=25)
    key, service = tenant.book(DETROIT, SOON), link.harness.service
    name_in_the_tenant(tenant, tenant.order_of(key), kind, name)
    await link.poll()
    cells = (SOON.isoformat(), (SOON + HOUR).isoformat(), *map(str, DETROIT), "roofing")
    content = "Start,End,Latitude,Longitude,Work\n" + ",".join(cells)
    rows = read_sheet(content.encode(), time_zone=ZoneInfo("UTC")).rows
    (row,) = await check_rows(service.checker, Turns(service.settings), rows, stored={2: link.stored(key)})
    assert (row.status, [each.owner.en for each in row.verdict.breaches]) == ("stop", [owner])


async def test_a_bookings_page_names_its_account_and_asset(link, tenant):
    key = tenant.book(DETROIT, SOON)
    name_in_the_tenant(tenant, tenant.order_of(key), "account", "Mill")
    name_in_the_tenant(tenant, tenant.order_of(key), "asset", "SL-20")
    await link.poll()
    async with signed_in(link.harness) as client:
        assert "From Dynamics 365: Mill, SL-20." in text_of(await client.get(f"/bookings/{key}"))


async def test_a_policy_that_gains_an_asset_applies_before_the_next_poll(link, tenant, request):
    link.harness.world.weather = lambda *_: Conditions(gust_kmh=25)
    key = tenant.book(DETROIT, SOON)
    name_in_the_tenant(tenant, tenant.order_of(key), "asset", "SL-20")
    await link.poll()
    assert await link.check(key) == ["go"]
    request.getfixturevalue("policy")
    assert await link.check(key) == ["stop"]
