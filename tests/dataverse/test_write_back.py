import re
from dataclasses import replace
from pathlib import Path

import httpx
import pytest

from tests.support.fake_dataverse.tables import BOOKING
from tests.support.fake_dataverse.web_api import USER_ID
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, NOW, SOON
from weatherwyze.dataverse import tiles
from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.dataverse.write_back import BATCH_SIZE
from weatherwyze.demo.weather import Conditions
from weatherwyze.watching.readiness import readiness

pytestmark = pytest.mark.anyio


async def checked(link, *keys, after=0 * MINUTE):
    await link.poll(after)
    return await link.check(*keys, again=True)


@pytest.fixture
async def key(link, tenant):
    """A booking with a Go on its tile."""
    key = tenant.book(DETROIT, SOON)
    await checked(link, key)
    assert await link.write() == [(key, "go")]
    return key


async def test_a_booking_goes_from_the_tenant_through_a_warning_to_a_stop_on_its_tile(link, tenant, key):
    assert tenant.tile(key) == (
        "go",
        "Expires Tue Mar 2, 8:20 am EST. Go, Tue Mar 2 10 am-2 pm: "
        "within the roofing limits, and no alert affects the work.",
        "2027-03-02T13:20:00Z",
    )
    link.warn()
    assert await checked(link, key, after=2 * MINUTE) == ["stop"]
    await link.write()
    assert tenant.tile(key) == (
        "stop",
        "Stop, Tue Mar 2 10 am-8:10 pm: High Wind Warning. "
        "Come down, lower booms and loads, and keep clear of trees and lines.",
        "2027-03-03T01:10:00Z",
    )


async def test_neither_our_webhook_nor_our_poll_brings_another_write(link, key):
    for _ in range(3):
        await link.webhook(BOOKING, key, None, user=USER_ID)
        await checked(link, key, after=MINUTE)
        assert await link.write() == []


async def test_a_go_is_renewed_before_it_expires_and_no_more_often(link, tenant, key):
    link.clock.advance(MINUTE / 1000)  # the tenant keeps no fraction of a second
    for _ in range(30):
        await checked(link, key, after=MINUTE)
        await link.write()
        assert tenant.tile(key)[2] > f"{link.clock() + 2 * MINUTE:%Y-%m-%dT%H:%M:%SZ}"
    assert [values["wwz_status"] for _, values in tenant.writes] == ["go"] * 4  # minutes 0, 7, 15, 23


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
    assert await link.write() == [(key, "go")]


@pytest.mark.parametrize(
    "edit", [{"starttime": SOON + HOUR}, {"status": "canceled"}, {"msdyn_worklocation": 690970001}]
)
async def test_a_voided_go_is_withdrawn(link, tenant, key, edit):
    tenant.edit(key, **edit)
    await link.poll()
    assert await link.write() == [(key, "unknown")]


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
    assert await link.write() == [(still, "go")]
    assert deleted not in tenant.rows[BOOKING]
    assert link.stored(deleted) is None
    assert (link.stored(moved).booking.start, link.shown(moved)) == (SOON + HOUR, "unknown")
    assert await link.write() == []


async def test_a_cleared_status_is_written_again(link, tenant, key):
    tenant.edit(key, wwz_status=None, wwz_summary=None)
    await link.webhook(BOOKING, key, ["wwz_status", "wwz_summary"])
    await link.sync.refetch()
    assert await link.write() == [(key, "go")]


async def test_a_tenant_that_undoes_each_write_is_not_chased(link, tenant):
    key = tenant.book(DETROIT, SOON)
    await checked(link, key)
    await link.write_back.write()
    tenant.edit(key, wwz_status=None)
    await link.sync.refetch()
    assert await link.write() == []
    link.clock.advance(MINUTE)
    assert await link.write() == [(key, "go")]


async def test_stops_go_ahead_of_a_backlog(link, tenant):
    fair = [tenant.book(DETROIT, SOON) for _ in range(BATCH_SIZE + 5)]
    stopped = tenant.book(CHICAGO, SOON + 2 * DAY)
    link.warn(CHICAGO, hours=72)
    await checked(link, stopped, *fair)
    tenant.requests.clear()
    first = await link.write()
    assert (first[0], len(first), len(tenant.requests)) == ((stopped, "stop"), BATCH_SIZE, 2)
    assert len(await link.write()) == 6


async def test_only_the_bookings_nearest_their_start_are_live(link, tenant):
    begun, near, later = (tenant.book(DETROIT, SOON + n * HOUR, hours=9) for n in (-8, 0, 1))
    far = tenant.book(DETROIT, SOON + 2 * DAY)
    await checked(link, begun, near, later, far)
    link.keep_live(1)
    assert dict(await link.write()) == {near: "go", begun: "outlook", later: "outlook", far: "outlook"}
    _, text, valid_until = tenant.tile(far)
    assert text.startswith("Not live, as of Tue Mar 2, 8:10 am EST. Go, Thu Mar 4 10 am-2 pm:")
    assert valid_until is None

    link.keep_live(2000)
    assert dict(await link.write()) == {begun: "go", later: "go"}


async def test_an_outlook_is_written_again_only_for_news(link, tenant):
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
    link.keep_live(0)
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


async def test_far_tiles_are_looked_at_in_turn_and_urgent_ones_every_time(link, tenant, monkeypatch):
    monkeypatch.setattr(tiles, "SLICE", 2)
    far = sorted(tenant.book(DETROIT, SOON + 2 * DAY) for _ in range(5))
    last = "ffffffff-0000-4000-8000-00000000000"
    near, stopped = (
        tenant.book(DETROIT, SOON, key=f"{last}1"),
        tenant.book(CHICAGO, SOON + DAY, key=f"{last}2"),
    )
    cancelled = tenant.book(DETROIT, SOON + DAY, status="canceled", key=f"{last}3", wwz_status="go")
    link.warn(CHICAGO, hours=72)
    await checked(link, near, stopped, *far)
    urgent = {stopped: "stop", cancelled: "unknown", near: "go"}
    assert dict(await link.write()) == urgent | dict.fromkeys(far[:2], "outlook")
    assert [sorted(dict(await link.write())) for _ in range(4)] == [far[2:4], far[4:], [], []]
    tenant.edit(far[0], wwz_status=None)
    await link.poll()
    assert [dict(await link.write()) for _ in range(5)].count({far[0]: "outlook"}) == 1


@pytest.mark.parametrize("method", ["POST", "PATCH"], ids=["of the batch", "within it"])
async def test_after_a_429_the_batch_is_chosen_afresh(link, tenant, method):
    key = tenant.book(DETROIT, SOON)
    await checked(link, key)
    tenant.intercept = lambda request: tenant.throttle(700) if request.method == method else None
    assert await link.write() == []
    tenant.intercept = lambda request: None
    assert await link.write() == []  # the Go lapsed during the wait
    assert link.slept == [700]
    await checked(link, key)
    assert await link.write() == [(key, "go")]


async def test_a_refused_row_waits_and_holds_up_no_other(link, tenant):
    locked, other = (tenant.book(DETROIT, SOON + n * MINUTE) for n in range(2))
    await checked(link, locked, other)
    tenant.intercept = lambda request: httpx.Response(400) if locked in request.url.path else None
    assert await link.write() == [(other, "go")]
    tenant.intercept = lambda request: None
    await link.poll()
    assert await link.write() == []
    link.clock.advance(2 * MINUTE)
    assert await link.write() == [(locked, "go")]


async def test_an_html_200_is_no_write(link, tenant):
    key = tenant.book(DETROIT, SOON)
    await checked(link, key)
    tenant.intercept = lambda request: httpx.Response(200, html="<p>Sign in</p>")
    with pytest.raises(DataverseError, match="not from the Dataverse"):
        await link.write()
    tenant.intercept = lambda request: None
    assert await link.write() == [(key, "go")]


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
    tenant.intercept = lambda request: refusal if request.method == "PATCH" else None
    for minute in range(5):  # neither a good poll nor a step with nothing to try hides it
        await checked(link, key, after=MINUTE if minute else 0 * MINUTE)
        await link.write()
        assert await failing_since(link) == NOW
    assert link.state().last_error == "write-back: Dataverse answered 403: Accès refusé."
    tenant.intercept = lambda request: None
    await checked(link, key, after=3 * MINUTE)
    assert await link.write() == [(key, "go")]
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
        (tried.append(request) or httpx.Response(400)) if request.method == "PATCH" else None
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
    template = (Path(__file__).parents[2] / "dynamics/tile.html").read_text()
    colours = dict(re.findall(r"--(\w+): (#\w+)", template))
    assert colours.keys() == {"stop", "unknown", "caution", tiles.OUTLOOKS["caution"]}
    assert colours[tiles.OUTLOOKS["caution"]] == colours["caution"]
