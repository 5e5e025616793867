"""No tile reads as a live Go once the service has died, has withdrawn it, or has let it expire."""

from dataclasses import replace
from datetime import timedelta

import httpx
import pytest

from tests.dataverse.test_write_back import checked, failing_since
from tests.support.fake_dataverse.tables import BOOKING
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, SOON
from weatherwyze.bookings.tables import bookings
from weatherwyze.dataverse import tile_writes, tiles
from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.dataverse.jobs import write_back_for
from weatherwyze.dataverse.settings import required_tenant

pytestmark = pytest.mark.anyio

GRACE = timedelta(seconds=15)


@pytest.fixture
async def keys(link, tenant):
    """Today's job in Detroit, and one in Chicago in three days."""
    keys = tenant.book(DETROIT, SOON), tenant.book(CHICAGO, SOON + 3 * DAY)
    await checked(link, *keys)
    await link.write()
    assert tenant.live() == set(keys)
    return keys


@pytest.fixture(params=["true", "false"])
def lightning(request, monkeypatch):
    monkeypatch.setenv("WEATHERWYZE_LIGHTNING", request.param)


@pytest.mark.slow
async def test_the_same_verdicts_update_no_booking_and_a_death_ends_them(lightning, link, tenant, keys):
    tenant.edit(keys[0], name="Renamed")
    for _ in range(50):  # through the start of the first job
        await checked(link, *keys, after=3 * MINUTE)
        assert tenant.live() == set(keys)
        assert await link.write() == []
    link.clock.advance(7 * MINUTE)
    assert tenant.live() == set()


async def test_the_expiry_names_each_zone_and_skips_closed_statuses(link, tenant, keys):
    assert tenant.expiry("scheduled") == (
        "2027-03-02T13:17:00Z",
        "Expiry Tue Mar 2, 7:17 am CST / Tue Mar 2, 8:17 am EST, for a live Go or Caution only.",
    )
    assert tenant.expiry("completed") == tenant.expiry("called off") == (None, None)


async def test_the_expiry_never_passes_the_first_real_one(link, tenant, keys):
    for _ in range(9):
        await checked(link, keys[0], after=MINUTE)
        await link.write()
    assert tenant.expiry("scheduled")[0] == "2027-03-02T13:20:00Z"
    link.clock.advance(MINUTE)
    assert await link.write() == [(keys[1], "unknown")]
    assert tenant.live() == {keys[0]}


async def test_a_shortened_go_pulls_the_expiry_in_and_a_short_new_one_waits(link, tenant, keys):
    new = tenant.book(DETROIT, SOON)
    await checked(link, new)
    shorten = bookings.update().values(shown_until=link.clock() + 2 * MINUTE)
    await link.harness.service.database.write(lambda connection: connection.execute(shorten))
    assert await link.write() == [(new, "outlook")]
    assert tenant.expiry("scheduled")[0] == "2027-03-02T13:12:00Z"


async def test_a_stop_that_cannot_be_written_ends_every_go_until_it_is(link, tenant, keys):
    link.warn()
    await checked(link, *keys, after=2 * MINUTE)
    tenant.intercept = lambda request: httpx.Response(400) if keys[0] in request.url.path else None
    await link.write()
    assert tenant.live() == set()
    assert f"the Go on booking {keys[0]} cannot be withdrawn" in link.state().last_error
    tenant.edit(keys[0], status="traveling")
    await checked(link, *keys, after=MINUTE)
    link.write_back = write_back_for(
        link.harness.service, required_tenant(), link.sync.dataverse
    )  # a restart
    await link.write()
    assert tenant.live() == set()
    tenant.intercept = lambda request: None
    await checked(link, *keys, after=2 * MINUTE)
    assert await link.write() == [(keys[0], "stop")]
    assert tenant.live() == {keys[1]}


async def test_a_locked_closed_booking_holds_nothing_back(link, tenant, keys):
    tenant.edit(keys[0], status="completed")
    tenant.intercept = lambda request: httpx.Response(400) if keys[0] in request.url.path else None
    for _ in range(4):
        await checked(link, keys[1], after=3 * MINUTE)
        await link.write()
        assert (tenant.live(), await failing_since(link)) == ({keys[1]}, None)


async def test_a_go_copied_to_a_booking_that_no_poll_lists_is_found_and_withdrawn(link, tenant, keys):
    copy = tenant.book(DETROIT, SOON + 30 * DAY, wwz_status="live_go", wwz_summary="Go.")
    await checked(link, *keys, after=5 * MINUTE)
    await link.write()
    assert tenant.expiry("scheduled")[0] == "2027-03-02T13:17:00Z"
    link.clock.advance(GRACE)
    assert await link.write() == [(copy, "unknown")]
    assert tenant.expiry("scheduled")[0] == "2027-03-02T13:22:00Z"


async def test_a_go_whose_write_was_applied_and_not_answered_is_not_renewed(link, tenant, keys):
    lost = tenant.book(DETROIT, SOON)
    await checked(link, lost)

    def apply_then_fail(request):
        if lost.encode() in request.content:
            tenant.put(BOOKING, lost, wwz_status="live_go", wwz_summary="Go.")
            return httpx.Response(504)
        return None

    tenant.intercept = apply_then_fail
    for _ in range(3):
        with pytest.raises(DataverseError):
            await link.write()
        await checked(link, lost, *keys, after=3 * MINUTE)
    assert tenant.live() == set()


async def test_an_outage_costs_a_far_booking_no_update(link, tenant, keys):
    await link.harness.service.heartbeat.during(link.write)
    link.clock.advance(MINUTE / 2)  # the watch has fallen silent
    assert await link.write() == [(keys[0], "unknown")]
    link.clock.advance(GRACE)
    await link.write()
    assert tenant.live() == set()
    await checked(link, *keys, after=HOUR)
    assert await link.write() == [(keys[0], "live_go")]
    assert tenant.live() == set(keys)


async def test_a_role_that_hides_bookings_gets_no_heartbeat(link, tenant, keys):
    await checked(link, *keys, after=7 * MINUTE)
    tenant.privileges["prvReadBookableResourceBooking"] = "Basic"
    await link.write()
    assert tenant.live() == set()


@pytest.mark.parametrize("heartbeat", [False, True], ids=["by default", "turned on too early"])
async def test_a_tenant_with_only_the_three_booking_columns_gets_outlooks_and_stops(link, tenant, heartbeat):
    tenant.columns["bookingstatus"] -= {"wwz_liveuntil", "wwz_expiry"}
    if not heartbeat:
        link.write_back = replace(link.write_back, heartbeat=None)
    fair = tenant.book(DETROIT, SOON, wwz_status="go", wwz_summary="Expires…", wwz_validuntil=SOON)
    stopped = tenant.book(CHICAGO, SOON)
    link.warn(CHICAGO)
    await checked(link, fair, stopped)
    assert await link.write() == [(stopped, "stop"), (fair, "outlook")]
    _, text, valid_until = tenant.tile(fair)
    assert text.startswith("Outlook as of Tue Mar 2, 8:10 am EST, not live. Go, Tue Mar 2 10 am-2 pm:")
    assert valid_until is None
    assert bool(await failing_since(link)) == heartbeat


def test_the_heartbeat_is_off_until_it_is_asked_for(tenant):
    assert not required_tenant().heartbeat


async def test_a_role_that_loses_the_bookings_still_ends_a_stopped_go_at_once(link, tenant, keys):
    link.warn()
    await checked(link, *keys, after=2 * MINUTE)
    tenant.privileges["prvReadBookableResourceBooking"] = "Basic"
    tenant.intercept = lambda request: httpx.Response(400) if keys[0] in request.url.path else None
    await link.write_back.write()
    assert tenant.live() == set()


async def test_a_full_disk_does_not_keep_the_expiry_from_being_pulled_back(link, tenant, keys, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    await link.harness.service.heartbeat.during(link.write)
    monkeypatch.setattr(tile_writes, "record_written", full)
    monkeypatch.setattr(tiles, "record_changed", full)
    for wait in (MINUTE / 2, GRACE):  # the watch has fallen silent
        link.clock.advance(wait)
        with pytest.raises(OSError, match="No space"):
            await link.write_back.write()
    assert tenant.live() == set()
