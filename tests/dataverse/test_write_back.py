import re
from dataclasses import replace

import httpx
import pytest

from tests.support.fake_dataverse.tables import BOOKING, ORDER
from tests.support.fake_dataverse.web_api import USER_ID
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, NOW, SOON
from weatherwyze.answering.calls import calls_where
from weatherwyze.dataverse import tiles
from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.dataverse.setup.solution import SHIPPED
from weatherwyze.dataverse.write_back import BATCH_SIZE
from weatherwyze.demo.weather import Conditions, InventedFlash
from weatherwyze.watching.readiness import readiness

pytestmark = pytest.mark.anyio

SECOND = MINUTE / 60


async def checked(link, *keys, after=0 * MINUTE):
    await link.poll(after)
    return await link.check(*keys, again=True)


@pytest.fixture
async def key(link, tenant):
    """A booking with a Go on its tile."""
    key = tenant.book(DETROIT, SOON)
    await checked(link, key)
    assert await link.write() == [(key, "live_go")]
    return key


async def test_a_booking_goes_from_the_tenant_through_a_warning_to_a_stop_on_its_tile(link, tenant, key):
    assert tenant.tile(key) == (
        "live_go",
        "Go (check the expiry), Tue Mar 2 10 am-2 pm: "
        "within the roofing limits, and no alert affects the work.",
        None,
    )
    link.warn()
    assert await checked(link, key, after=2 * MINUTE) == ["stop"]
    await link.write()
    assert tenant.tile(key) == (
        "stop",
        "Stop (not answered), Tue Mar 2 10 am-8:10 pm: High Wind Warning. "
        "Come down, lower booms and loads, and keep clear of trees and lines.",
        "2200-01-01T00:00:00Z",
    )


async def test_neither_our_webhook_nor_our_poll_brings_another_write(link, key):
    for _ in range(3):
        await link.webhook(BOOKING, key, None, user=USER_ID)
        await checked(link, key, after=MINUTE)
        assert await link.write() == []


async def test_an_answer_is_written_at_once(link, tenant):
    key = tenant.book(DETROIT, SOON)
    link.warn()
    await checked(link, key)
    await link.write()
    (call,) = await link.sync.database.read(calls_where)
    reply = await link.harness.client().post(f"/api/v1/bookings/{key}/told-by-phone", json={"call": call.id})
    assert reply.is_success, reply.text
    assert await link.write() == [(key, "stop")]
    assert tenant.tile(key)[1].startswith("Stop, Tue Mar 2")


async def test_a_stop_is_written_again_for_a_new_hazard_and_not_for_the_clock(link, tenant):
    key = tenant.book(DETROIT, NOW - HOUR, status="in progress")
    link.warn()
    await checked(link, key)
    await link.write()
    for _ in range(3):
        await checked(link, key, after=HOUR)
        assert await link.write() == []
    link.harness.world.weather = lambda *_: Conditions(gust_kmh=90)
    await checked(link, key, after=2 * HOUR)
    assert await link.write() == [(key, "stop")]


async def test_further_flashes_cost_no_update_and_the_tile_promises_no_end(link, tenant):
    key = tenant.book(DETROIT, NOW - HOUR, status="in progress")
    for _ in range(4):
        link.harness.world.flashes.append(InventedFlash(link.clock() + 4 * MINUTE, *DETROIT))
        assert await checked(link, key, after=6 * MINUTE) == ["stop"]
        await link.write()
    assert len(tenant.writes) == 1
    assert " or later: lightning" in tenant.tile(key)[1]


async def test_a_go_is_withdrawn_when_the_watch_falls_silent(link, key):
    await link.harness.service.heartbeat.during(link.write)
    link.clock.advance(MINUTE / 2)
    assert await link.write() == [(key, "unknown")]


async def test_a_lapsed_go_is_withdrawn_once(link, tenant, key):
    link.clock.advance(10 * MINUTE)
    assert await link.write() == [(key, "unknown")]
    assert tenant.tile(key) == ("unknown", "Not checked: there is no current check of this booking.", None)
    assert await link.write() == []
    await link.check(key)
    assert await link.write() == [(key, "live_go")]


@pytest.mark.parametrize(
    "edit", [{"starttime": SOON + HOUR}, {"status": "canceled"}, {"msdyn_worklocation": 690970001}]
)
async def test_a_voided_go_is_withdrawn(link, tenant, key, edit):
    tenant.edit(key, **edit)
    await link.poll()
    assert await link.write() == [(key, "unknown")]


@pytest.mark.parametrize("status", ["go", "stop"])
async def test_a_crews_progress_costs_no_update(link, tenant, status):
    key = tenant.book(DETROIT, NOW + 5 * MINUTE)
    if status == "stop":
        link.warn()
    await checked(link, key)
    await link.write()
    for progress in ("traveling", "in progress"):
        await checked(link, key, after=6 * MINUTE)
        await link.write()
        before = len(tenant.writes)
        tenant.edit(key, status=progress, msdyn_latitude=42.3, msdyn_longitude=-83.1)
        await link.poll()
        assert link.shown(key) == "unknown"
        await link.write()
        assert await link.check(key) == [status]
        await link.write()
        assert tenant.writes[before:] == []


async def test_a_go_waits_ten_seconds_for_the_check_of_a_crew_that_sets_out(link, tenant, key):
    tenant.edit(key, status="traveling")
    await link.poll()
    link.clock.advance(9 * SECOND)
    assert await link.write() == []
    link.clock.advance(SECOND)
    assert await link.write() == [(key, "unknown")]


@pytest.mark.parametrize("edited", ["window", "place"])
async def test_a_go_does_not_wait_when_more_than_the_progress_has_changed(link, tenant, key, edited):
    tenant.edit(key, status="traveling", **({"endtime": SOON + 9 * HOUR} if edited == "window" else {}))
    if edited == "place":
        tenant.put(ORDER, tenant.order_of(key), msdyn_latitude=CHICAGO[0], msdyn_longitude=CHICAGO[1])
    await link.poll()
    assert await link.write() == [(key, "unknown")]


async def test_a_new_policy_updates_only_a_booking_that_is_not_checked_again_in_time(link, tenant, key):
    late = tenant.book(DETROIT, SOON)
    await checked(link, key, late)
    await link.write()
    checker = link.harness.service.checker
    checker.policy = replace(checker.policy, digest="another")
    assert await link.write() == []
    assert await link.check(key) == ["go"]
    link.clock.advance(15 * SECOND)
    assert (await link.write(), tenant.live()) == ([], set())  # the heartbeat has ended the old policy's Go
    link.clock.advance(105 * SECOND)
    assert (await link.write(), tenant.live()) == ([(late, "unknown")], {key})


async def test_a_stop_outlasts_an_outage_and_not_a_move(link, tenant):
    key = tenant.book(DETROIT, SOON)
    link.warn()
    await checked(link, key)
    await link.write()
    link.clock.advance(HOUR)
    assert await link.write() == []
    tenant.edit(key, starttime=SOON + 30 * DAY, endtime=SOON + 31 * DAY)
    await link.poll()
    assert await link.write() == [(key, "unknown")]


async def test_a_go_lands_on_no_booking_that_has_moved_or_gone(link, tenant):
    moved, deleted, still = keys = [tenant.book(DETROIT, SOON + n * MINUTE) for n in range(3)]
    await checked(link, *keys)
    tenant.edit(moved, starttime=SOON + HOUR)
    tenant.delete(deleted)
    assert await link.write() == [(still, "live_go")]
    assert deleted not in tenant.rows[BOOKING]
    assert link.stored(deleted) is None
    assert (link.stored(moved).booking.start, link.shown(moved)) == (SOON + HOUR, "unknown")
    assert await link.write() == []


async def test_a_cleared_status_is_written_again(link, tenant, key):
    tenant.edit(key, wwz_status=None, wwz_summary=None)
    await link.webhook(BOOKING, key, ["wwz_status", "wwz_summary"])
    await link.sync.refetch()
    assert await link.write() == [(key, "live_go")]


async def test_a_tenant_that_undoes_each_write_is_not_chased(link, tenant):
    key = tenant.book(DETROIT, SOON)
    await checked(link, key)
    await link.write_back.write()
    tenant.edit(key, wwz_status=None)
    await link.sync.refetch()
    assert await link.write() == []
    link.clock.advance(MINUTE)
    assert await link.write() == [(key, "live_go")]


async def test_stops_go_ahead_of_a_backlog(link, tenant):
    fair = [tenant.book(DETROIT, SOON) for _ in range(BATCH_SIZE + 5)]
    stopped = tenant.book(CHICAGO, SOON + 2 * DAY)
    link.warn(CHICAGO, hours=72)
    await checked(link, stopped, *fair)
    first = await link.write()
    assert (first[0], len(first)) == ((stopped, "stop"), BATCH_SIZE)
    assert len(await link.write()) == 6


async def test_an_outlook_is_written_again_only_for_news(link, tenant):
    link.stop_the_heartbeat()
    key = tenant.book(DETROIT, SOON + 2 * DAY)
    await checked(link, key)
    await link.write()
    link.clock.advance(HOUR)
    assert await link.check(key) == ["unknown"]
    assert await link.write() == []
    await checked(link, key)
    assert await link.write() == []

    link.harness.world.weather = lambda *_: Conditions(wind_kmh=30, gust_kmh=32)
    assert await checked(link, key, after=3 * HOUR) == ["caution"]
    assert await link.write() == [(key, "outlook_caution")]
    assert "Caution" in tenant.tile(key)[1]
    assert tenant.tile(key)[2] is None


@pytest.mark.parametrize("rechecked", [True, False], ids=["a gap", "no verdict"])
async def test_an_outlook_does_not_hide_that_todays_booking_cannot_be_checked(link, tenant, rechecked):
    key = tenant.book(DETROIT, SOON)
    link.stop_the_heartbeat()
    await checked(link, key)
    assert await link.write() == [(key, "outlook")]
    link.clock.advance(HOUR)
    if rechecked:
        assert await link.check(key) == ["unknown"]
    assert await link.write() == [(key, "unknown")]


async def test_an_outlook_copied_from_another_booking_is_withdrawn(link, tenant):
    key = tenant.book(DETROIT, SOON + 2 * DAY, wwz_status="outlook", wwz_summary="Not live. Go.")
    await link.poll()
    assert await link.write() == [(key, "unknown")]


@pytest.mark.parametrize("method", ["POST", "PATCH"], ids=["of the batch", "within it"])
async def test_after_a_429_the_batch_is_chosen_afresh(link, tenant, method):
    await link.write()
    key = tenant.book(DETROIT, SOON)
    await checked(link, key)
    tenant.intercept = lambda request: tenant.throttle(700) if request.method == method else None
    assert await link.write() == []
    tenant.intercept = lambda request: None
    assert await link.write() == []  # the Go lapsed during the wait
    assert link.slept == [700]
    await checked(link, key)
    assert await link.write() == [(key, "live_go")]


async def test_a_refused_row_waits_and_holds_up_no_other(link, tenant):
    locked, other = (tenant.book(DETROIT, SOON + n * MINUTE) for n in range(2))
    await checked(link, locked, other)
    tenant.intercept = lambda request: httpx.Response(400) if locked in request.url.path else None
    assert await link.write() == [(other, "live_go")]
    tenant.intercept = lambda request: None
    await link.poll()
    assert await link.write() == []
    link.clock.advance(2 * MINUTE)
    assert await link.write() == [(locked, "live_go")]


async def test_an_html_200_is_no_write(link, tenant):
    await link.write()
    key = tenant.book(DETROIT, SOON)
    await checked(link, key)
    tenant.intercept = lambda request: httpx.Response(200, html="<p>Sign in</p>")
    with pytest.raises(DataverseError, match="not from the Dataverse"):
        await link.write()
    tenant.intercept = lambda request: None
    assert await link.write() == [(key, "live_go")]


async def test_a_missing_privilege_fails_the_whole_step(link, tenant):
    await checked(link, *(tenant.book(DETROIT, SOON) for _ in range(BATCH_SIZE)))
    del tenant.privileges["prvWriteBookableResourceBooking"]
    with pytest.raises(DataverseError, match="403: Principal user is missing prvWrite"):
        await link.write()


async def failing_since(link):
    return (await readiness(link.harness.service)).sources["dataverse_sync"].failing_since


async def test_a_refused_tile_shows_in_readiness_until_it_is_written(link, tenant):
    key = tenant.book(DETROIT, SOON)
    refusal = httpx.Response(403, json={"error": {"code": "", "message": "Accès refusé."}})
    tenant.intercept = lambda request: refusal if key in request.url.path else None
    for minute in range(5):  # neither a good poll nor a step with nothing to try hides it
        await checked(link, key, after=MINUTE if minute else 0 * MINUTE)
        await link.write()
        assert await failing_since(link) == NOW
    assert link.state().last_error == "write-back: Dataverse answered 403: Accès refusé."
    tenant.intercept = lambda request: None
    await checked(link, key, after=3 * MINUTE)
    assert await link.write() == [(key, "live_go")]
    assert await failing_since(link) is None


async def test_a_failed_batch_shows_in_readiness_until_write_back_is_turned_off(link, tenant):
    await checked(link, tenant.book(DETROIT, SOON))
    tenant.intercept = lambda request: httpx.Response(500) if request.method == "POST" else None
    with pytest.raises(DataverseError):
        await link.write()
    await link.poll()
    assert await failing_since(link) == NOW
    await replace(link.sync, tiles=False).poll()
    assert await failing_since(link) is None


async def test_a_locked_closed_booking_is_no_outage_and_is_left_until_it_is_edited(link, tenant, key):
    tenant.edit(key, status="completed")
    tried = []
    tenant.intercept = lambda request: (
        (tried.append(request) or httpx.Response(400)) if key in request.url.path else None
    )
    for _ in range(3):
        await link.poll(after=5 * MINUTE)
        await link.write()
    assert (len(tried), await failing_since(link)) == (1, None)
    tenant.intercept = lambda request: None
    tenant.edit(key, status="scheduled")
    link.warn()
    await checked(link, key)
    assert await link.write() == [(key, "stop")]


def test_the_template_colours_every_status_but_a_go():
    template = (SHIPPED / "tile.html").read_text()
    colours = dict(re.findall(r"--(\w+): (#\w+)", template))
    assert colours.keys() == {"stop", "unknown", "caution", tiles.LIVE["caution"], tiles.OUTLOOKS["caution"]}
    assert colours[tiles.OUTLOOKS["caution"]] == colours[tiles.LIVE["caution"]] == colours["caution"]
    assert not set(re.findall(r"--expiry-(\w+): none", template)) & set(tiles.LIVE.values())
