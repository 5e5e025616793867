from uuid import UUID

import httpx
import pytest

from tests.support.fake_dataverse.tables import ORDER
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, NOW, SOON
from weatherwyze.bookings.queries import orders_by_id
from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.dataverse.queries import BOOKINGS, bookings_in
from weatherwyze.dataverse.rows import readings
from weatherwyze.dataverse.sync import rolling_week
from weatherwyze.dataverse.synced import keep_readings

pytestmark = pytest.mark.anyio


def on_later_pages(reply):
    return lambda request: reply if "$skiptoken" in request.url.params else None


async def test_a_booking_arrives_with_its_site_work_and_crew(link, tenant):
    key = tenant.book((0, 0), SOON)
    location = tenant.put("msdyn_functionallocation", msdyn_latitude=42.36, msdyn_longitude=-83.07)
    account = tenant.put("account", address1_postalcode="60601")
    tenant.put(
        ORDER,
        tenant.order_of(key),
        _msdyn_functionallocation_value=location,
        _msdyn_serviceaccount_value=account,
    )
    assert link.state() is None
    await link.poll(after=MINUTE)

    booking, order = link.stored(key).booking, link.stored(key).order
    assert (booking.start, booking.end, booking.crew) == (SOON, SOON + 4 * HOUR, "Crew 4")
    assert (order.incident_type, order.account_postal_code, order.synced) == ("Roof repair", "60601", True)
    assert await link.check(key) == ["go"]
    assert link.stored(key).stored_verdict.last_verdict().site.located_by == "functional_location"
    assert link.state() == (NOW + MINUTE, None, None)


async def test_statuses_are_read_by_number(link, tenant):
    keys = {meaning: tenant.book(DETROIT, SOON, status=meaning) for meaning in tenant.statuses}
    keys["inactive"] = tenant.book(DETROIT, SOON, statecode=1)
    await link.poll()
    assert {meaning: link.stored(key).booking.progress for meaning, key in keys.items()} == {
        "scheduled": "scheduled",
        "traveling": "travelling",
        "on break": "on_site",
        "in progress": "on_site",
        "completed": "completed",
        "canceled": "cancelled",
        "proposed": "scheduled",
        "called off": "cancelled",
        "inactive": "cancelled",
    }


async def test_the_poll_takes_the_week_and_late_crews_to_the_last_page(link, tenant):
    tenant.page_size = 2
    wanted = [tenant.book(DETROIT, SOON + day * DAY) for day in range(7)]
    wanted.append(tenant.book(DETROIT, SOON - 2 * DAY, status="in progress"))
    unwanted = [tenant.book(DETROIT, SOON - 2 * DAY), tenant.book(DETROIT, SOON + 8 * DAY)]
    await link.poll()
    assert all(map(link.stored, wanted))
    assert not any(map(link.stored, unwanted))


async def test_bookings_that_send_no_crew_are_left_out(link, tenant):
    facility = tenant.book(DETROIT, SOON, msdyn_worklocation=690970001)
    call = tenant.book(DETROIT, SOON, msdyn_worklocation=690970002, _msdyn_workorder_value=None)
    addressed = tenant.book(DETROIT, SOON, msdyn_worklocation=690970002)
    bare = tenant.book(DETROIT, SOON, _msdyn_workorder_value=None)
    await link.poll()
    assert (link.stored(facility), link.stored(call)) == (None, None)
    assert await link.check(addressed, bare) == ["go", "unknown"]


async def test_deleted_moved_and_past_bookings_are_told_apart(link, tenant):
    deleted, moved, cancelled = (tenant.book(DETROIT, SOON + DAY) for _ in range(3))
    past, finished = tenant.book(DETROIT, SOON), tenant.book(DETROIT, SOON, status="in progress")
    order, local = UUID(tenant.order_of(deleted)), link.harness.book(start=SOON + DAY)
    await link.poll()
    tenant.delete(deleted)
    tenant.edit(moved, starttime=SOON + 30 * DAY, endtime=SOON + 31 * DAY)
    tenant.edit(cancelled, status="canceled")
    tenant.edit(finished, status="completed", endtime=SOON)
    await link.poll(after=12 * HOUR)

    assert link.stored(deleted) is None
    assert await link.harness.service.database.read(orders_by_id, [order]) == {}
    assert link.stored(moved).booking.start == SOON + 30 * DAY
    assert link.stored(cancelled).booking.progress == "cancelled"
    assert link.stored(finished).booking.progress == "completed"
    await link.poll(after=3 * DAY)
    assert link.stored(past)
    assert link.stored(str(local.id)).order

    tenant.delete(past)
    await link.webhook("bookableresourcebooking", past, message="Delete")
    await link.sync.refetch()
    assert link.stored(past) is None
    tenant.delete(moved)
    await link.poll(after=25 * DAY)
    assert link.stored(moved) is None


async def test_a_changed_address_voids_the_verdict_and_an_idle_poll_does_not(link, tenant):
    key = tenant.book(DETROIT, SOON)
    link.warn(CHICAGO)
    await link.poll()
    await link.check(key)
    await link.poll()
    assert link.shown(key) == "go"
    tenant.put(ORDER, tenant.order_of(key), msdyn_latitude=CHICAGO[0], msdyn_longitude=CHICAGO[1])
    await link.poll()
    assert link.shown(key) == "unknown"
    assert await link.check(key) == ["stop"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (httpx.Response(200, html="<p>Sign in</p>"), r"\(text/html.*not from the Dataverse"),
        (httpx.Response(200, json={}), "no list of rows"),
        (httpx.Response(200, json={"value": [{"name": "Job"}]}), "a row is not from the Dataverse"),
        (httpx.Response(503), "503: Service Unavailable"),
        (httpx.Response(302, headers={"Location": "/login"}), "302"),
        (httpx.Response(429, headers={"Retry-After": "1"}), "429"),
    ],
)
async def test_a_partial_poll_deletes_nothing_and_confirms_only_what_it_saw(link, tenant, reply, cause):
    tenant.page_size = 1
    seen, unseen = sorted(tenant.book(DETROIT, SOON) for _ in range(2))
    await link.poll(after=MINUTE)
    tenant.intercept = on_later_pages(reply)
    for _ in range(2):
        with pytest.raises(DataverseError, match=cause):
            await link.poll(after=5 * MINUTE)
    assert await link.check(seen, unseen) == ["go", "unknown"]
    assert link.state().last_success == NOW + MINUTE
    assert NOW + 6 * MINUTE <= link.state().failing_since < NOW + 7 * MINUTE

    tenant.intercept = lambda request: None
    await link.poll()
    assert await link.check(unseen) == ["go"]
    assert link.state()[1:] == (None, None)


async def test_a_link_is_followed_only_within_the_web_api_and_only_once(link, tenant):
    for address, cause in (
        (f"{tenant.url}/elsewhere", "leads away"),
        (f"{tenant.url}/api/data/v9.2/{BOOKINGS}?again", "leads back"),
    ):
        page = httpx.Response(200, json={"value": [], "@odata.nextLink": address})
        tenant.intercept = lambda request, page=page: page if BOOKINGS in request.url.path else None
        with pytest.raises(DataverseError, match=cause):
            await link.poll()


async def test_a_429_is_waited_out_and_the_booking_dates_from_before_it(link, tenant):
    key = tenant.book(DETROIT, SOON)
    tenant.throttle(100)
    await link.sync.poll()
    assert link.slept == [100]
    assert len(tenant.requests) == 3  # refused once, then the user, then the page
    assert link.stored(key).booking.confirmed == NOW


async def test_a_token_is_kept_until_it_expires(link, tenant):
    await link.poll()
    await link.poll(after=30 * MINUTE)
    assert len(tenant.entra.expiries) == 1
    await link.poll(after=HOUR)
    assert len(tenant.entra.expiries) == 2


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ({"endtime": "soon"}, "endtime: "),
        ({"starttime": SOON + DAY}, "ends before it starts"),
        ({"name": "a\x00b"}, "name: "),
        ({"_bookingstatus_value": None}, "BookingStatus: "),
    ],
)
async def test_an_unreadable_row_loses_its_go_and_halts_nothing(link, tenant, damage, problem):
    damaged, sound = sorted(tenant.book(DETROIT, SOON) for _ in range(2))
    await link.poll()
    await link.check(damaged, sound)
    tenant.edit(damaged, **damage)
    await link.poll()
    assert await link.check(damaged, sound) == ["unknown", "go"]
    assert link.state().failing_since is None
    assert damaged in link.state().last_error
    assert problem in link.state().last_error


async def test_a_hidden_incident_type_is_not_replaced_by_the_work_order_type(link, tenant):
    key = tenant.book(DETROIT, SOON)
    kind = tenant.put("msdyn_workordertype", msdyn_name="roofing")
    tenant.put(ORDER, tenant.order_of(key), _msdyn_workordertype_value=kind)
    await link.poll()
    tenant.hidden.update(tenant.rows["msdyn_incidenttype"])
    await link.poll()
    assert await link.check(key) == ["unknown"]


async def test_an_older_read_undoes_no_edit_deletion_or_prompt(link, tenant):
    moved, deleted, prompted = (tenant.book(DETROIT, SOON) for _ in range(3))
    sibling = tenant.book(DETROIT, SOON, _msdyn_workorder_value=tenant.order_of(moved))
    await link.poll()
    began = link.clock()
    query = bookings_in(rolling_week(began), tiles=True)
    (slow_page,) = [rows async for rows in link.sync.dataverse.pages(BOOKINGS, query)]

    link.clock.advance(MINUTE)
    tenant.edit(moved, starttime=SOON + HOUR)
    tenant.put(ORDER, tenant.order_of(moved), msdyn_city="Dearborn")
    tenant.delete(deleted)
    for key in (moved, deleted):
        await link.webhook("bookableresourcebooking", key, None)
    await link.sync.refetch()
    await link.webhook("bookableresourcebooking", prompted, ["starttime"])
    await link.harness.service.database.write(
        keep_readings,
        readings(slow_page, began),
        link.harness.service.policy,
        rolling_week(began),
        began,
        link.clock(),
    )

    assert link.stored(moved).booking.start == SOON + HOUR
    assert link.stored(sibling).order.city == "Dearborn"
    assert link.stored(deleted) is None
    assert await link.check(prompted) == ["unknown"]


async def test_a_booking_that_a_narrowed_role_hides_is_not_taken_for_deleted(link, tenant):
    key = tenant.book(DETROIT, SOON)
    link.warn()
    await link.poll()
    await link.check(key)
    tenant.privileges["prvReadBookableResourceBooking"] = "Local"
    tenant.hidden.add(key)
    with pytest.raises(DataverseError, match="does not hold prvReadBookableResourceBooking"):
        await link.poll()
    assert link.shown(key) == "stop"
    assert link.state().failing_since


async def test_a_local_booking_cannot_borrow_a_synced_work_order(link, tenant):
    order, local = tenant.order_of(tenant.book(DETROIT, SOON)), link.harness.book()
    await link.poll()
    async with link.harness.client() as client:
        reply = await client.patch(
            f"/api/data/v9.2/{BOOKINGS}({local.id})",
            json={"msdyn_workorder@odata.bind": f"/msdyn_workorders({order})"},
        )
    assert reply.status_code == 403
    assert "book it there" in reply.json()["error"]["message"]
    assert link.stored(str(local.id)).booking == local
