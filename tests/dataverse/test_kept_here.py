"""What Dynamics does not hold: a synced job's tailoring, and people's rulings on its tile."""

import pytest

from tests.dataverse.test_write_back import checked
from tests.support.harness import DAY, DETROIT, MINUTE, NOW, SOON
from tests.support.odata import BOOKINGS, ORDERS, book, gale, patch, zulu
from weatherwyze.checking.tailoring import Tailoring

pytestmark = pytest.mark.anyio

GIVEN = {"wwz_height": "200 ft", "wwz_equipment": "Small lift", "wwz_customer": "Harbour Works"}


def tailoring(link, key):
    stored = link.stored(key)
    return list(Tailoring.of(stored.booking, stored.order).written().values())


async def test_a_synced_job_is_tailored_here_and_no_poll_undoes_it(link, tenant):
    key, client = tenant.book(DETROIT, SOON), link.harness.client()
    await link.poll()
    order = link.stored(key).order.id
    assert (await client.patch(f"{ORDERS}({order})", json=GIVEN | {"msdyn_name": "x"})).status_code == 403
    await patch(client, ORDERS, order, GIVEN)
    await patch(client, BOOKINGS, key, {"wwz_dailyhours": "07:00-18:00"})
    before = link.stored(key).question_version
    await link.poll()
    assert tailoring(link, key) == [*GIVEN.values(), "07:00-18:00"]
    assert link.stored(key).question_version == before

    tenant.delete(key)
    await link.poll()
    assert link.stored(key) is None
    assert (await client.get(f"{ORDERS}({order})")).json()["wwz_height"] == "200 ft"


async def test_a_booking_that_was_here_before_the_sync_keeps_its_tailoring(link, tenant):
    key, client = tenant.book(DETROIT, SOON), link.harness.client()
    _, order = await book(client, GIVEN)
    times = {"starttime": zulu(SOON), "endtime": zulu(SOON + DAY)}
    await patch(client, BOOKINGS, key, times | {"msdyn_workorder@odata.bind": f"/msdyn_workorders({order})"})
    await link.poll()
    assert link.stored(key).order.synced and tailoring(link, key) == [*GIVEN.values(), ""]


async def test_an_override_is_written_at_once_and_so_is_its_end(link, tenant):
    link.harness.world.weather = gale
    key = tenant.book(DETROIT, NOW)
    await checked(link, key)
    await link.write()
    override = {"reason": "Ground work", "controls": "Nobody aloft", "until": zulu(link.clock() + 2 * MINUTE)}
    reply = await link.harness.client().post(f"/api/v1/bookings/{key}/overrides", json=override)
    assert reply.status_code == 201, reply.text
    await link.check(key)
    assert await link.write() == [(key, "stop")]
    assert tenant.tile(key)[1].startswith("Stop, overridden by")
    assert await link.write() == []

    link.clock.advance(2 * MINUTE)  # with no check since, as when the watch is down
    assert await link.write() == [(key, "stop")]
    assert "overridden" not in tenant.tile(key)[1]
    assert await link.write() == []
