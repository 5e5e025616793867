import json

import pytest

from tests.support.captures import CAPTURES
from tests.support.fake_dataverse.tables import BOOKING, ORDER
from tests.support.fake_dataverse.tenant import DISPATCHER_ID, webhook_payload
from tests.support.fake_dataverse.web_api import USER_ID
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, SOON, running
from weatherwyze.dataverse.webhook import Event

pytestmark = pytest.mark.anyio

WEBHOOK = "/api/v1/dynamics/webhook"
PAYLOADS = sorted((CAPTURES / "dynamics").glob("webhook_*.json"))


@pytest.fixture
async def key(link, tenant):
    """A synced booking with a Go."""
    key = tenant.book(DETROIT, SOON)
    await link.poll()
    assert await link.check(key) == ["go"]
    tenant.requests.clear()
    return key


@pytest.mark.parametrize("columns", [["starttime"], None], ids=["whole", "size exceeded"])
async def test_a_move_gets_no_go_until_it_has_been_read(link, tenant, key, columns):
    tenant.edit(key, starttime=SOON + HOUR)
    await link.webhook(BOOKING, key, columns)
    assert link.shown(key) == "unknown"
    assert await link.check(key) == ["unknown"]
    assert tenant.requests == []

    await link.sync.refetch()
    assert link.stored(key).booking.start == SOON + HOUR
    assert await link.check(key) == ["go"]


async def test_a_rename_is_read_and_voids_nothing(link, tenant, key):
    tenant.edit(key, name="Gutters")
    await link.webhook(BOOKING, key, ["name"])
    await link.webhook(ORDER, tenant.order_of(key), ["msdyn_systemstatus"])
    await link.sync.refetch()
    assert (link.stored(key).booking.name, link.shown(key)) == ("Gutters", "go")


async def test_a_work_orders_move_voids_its_bookings(link, tenant, key):
    link.warn(CHICAGO)
    link.clock.advance(HOUR / 30)
    tenant.put(ORDER, tenant.order_of(key), msdyn_latitude=CHICAGO[0], msdyn_longitude=CHICAGO[1])
    await link.webhook(ORDER, tenant.order_of(key), ["msdyn_latitude", "msdyn_longitude"])
    assert link.shown(key) == "unknown"
    await link.sync.refetch()
    assert await link.check(key) == ["stop"]


async def test_a_deletion_is_believed_only_once_the_tenant_confirms_it(link, tenant, key):
    await link.webhook(BOOKING, key, message="Delete")  # and then the save was rolled back
    await link.sync.refetch()
    assert await link.check(key) == ["go"]
    tenant.delete(key)
    await link.webhook(BOOKING, key, message="Delete")
    await link.sync.refetch()
    assert link.stored(key) is None


async def test_a_burst_on_another_replica_is_one_request(link, tenant, key, database_url):
    new, far = tenant.book(DETROIT, SOON), tenant.book(DETROIT, SOON + 30 * DAY)
    async with running(link.clock, database_url=database_url) as replica, replica.client() as client:
        for each in (key, new, far) * 5:
            await client.post(WEBHOOK, json=webhook_payload(BOOKING, each, message="Create"))
    await link.sync.refetch()
    await link.sync.refetch()
    assert len(tenant.requests) == 1
    assert link.stored(new)
    assert link.stored(far) is None


@pytest.mark.parametrize("columns", [["wwz_status", "duration"], None])
async def test_our_own_write_is_ignored(link, tenant, key, columns):
    await link.webhook(BOOKING, key, columns, user=USER_ID)
    await link.sync.refetch()
    assert (link.shown(key), tenant.requests) == ("go", [])


async def test_a_local_booking_is_untouched(link, key):
    local = str(link.harness.book().id)
    await link.webhook(BOOKING, local, message="Delete")
    await link.sync.refetch()
    assert await link.check(local) == ["go"]


async def test_it_needs_a_dispatchers_key_and_a_payload(harness):
    payload = webhook_payload(BOOKING, DISPATCHER_ID)
    async with harness.client(key=harness.service.keys.add("board", "reader")) as reader:
        assert (await reader.post(WEBHOOK, json=payload)).status_code == 403
    async with harness.client() as client:
        assert (await client.post(WEBHOOK, json=payload)).status_code == 204
        assert (await client.post(WEBHOOK, content="<html>")).status_code == 422
        refused = await client.post(WEBHOOK, json=payload | {"PrimaryEntityId": "7"})
    assert refused.json()["detail"].startswith("PrimaryEntityId: ")


@pytest.mark.skipif(not PAYLOADS, reason="no captured webhooks beside this checkout")
async def test_captured_payloads_are_accepted(link, tenant, key):
    async with link.harness.client() as client:
        for capture in PAYLOADS:
            assert (await client.post(WEBHOOK, content=capture.read_bytes())).status_code == 204
            assert "modifiedon" in Event.model_validate_json(capture.read_bytes()).columns()
            ours = json.loads(capture.read_bytes()) | {"PrimaryEntityName": BOOKING, "PrimaryEntityId": key}
            assert (await client.post(WEBHOOK, json=ours)).status_code == 204
            await link.sync.refetch()
    assert len(tenant.requests) == len(PAYLOADS)
