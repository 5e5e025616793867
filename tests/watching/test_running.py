"""The watch as `serve` runs it, with its lanes side by side. The clock moves only when a test moves it."""

from dataclasses import replace

import pytest
from sqlalchemy.exc import OperationalError

from tests.support.harness import CHICAGO, DETROIT, MINUTE, MONTREAL, SOON, running
from tests.watching.support import another_process, held, in_background, shown, until, warning
from weatherwyze.bookings.edits import put_work_orders
from weatherwyze.bookings.queries import orders_by_id
from weatherwyze.watching import Watcher, sweep, watcher
from weatherwyze.watching.lane import FetchLane, lane_width
from weatherwyze.watching.watch_state import load_watch_state

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("quick_ticks")]

# Well under the time after which a hanging request is given up, so nothing can have waited for one.
PROMPTLY = 7


def state(harness):
    with harness.service.database.reading() as connection:
        return load_watch_state(connection)


async def test_a_warning_does_not_wait_for_cold_and_hanging_forecasts(harness):
    for n in range(150):
        harness.book((40 + n / 100, -90.0), start=SOON - MINUTE)
    last = harness.book()
    async with (
        another_process(harness, hangs=lambda _, kind: kind != "alerts") as cold,
        in_background(Watcher(cold.service).run()),
    ):
        await until(lambda: state(harness).waiting)
        harness.world.alerts.append(warning(sent_as="polygon"))
        harness.clock.advance(MINUTE)
        await until(lambda: shown(harness, last) == "stop", PROMPTLY)


async def test_a_restart_judges_from_the_snapshots_while_forecasts_hang(harness):
    calm, stormy = harness.book(CHICAGO), harness.book(start=SOON + MINUTE)
    await Watcher(harness.service).cycle()
    harness.world.alerts.append(warning(sent_as="polygon"))
    harness.clock.advance(MINUTE)
    async with (
        another_process(harness, hangs=lambda _, kind: kind != "alerts") as restarted,
        in_background(Watcher(restarted.service).run()),
    ):
        await until(lambda: shown(harness, stormy) == "stop", PROMPTLY)
        await until(lambda: held(harness, calm).checked_at == harness.clock(), PROMPTLY)  # renewals come last
    assert shown(harness, calm) == "go"


@pytest.mark.parametrize(
    ("slow", "slow_place", "place", "alert"),
    [
        ("eccc", MONTREAL, DETROIT, warning()),
        ("nws", DETROIT, MONTREAL, warning(MONTREAL, event="wind warning", country="CA")),
    ],
)
async def test_one_country_does_not_wait_for_the_other(harness, slow, slow_place, place, alert):
    harness.book(slow_place, start=SOON - MINUTE)
    booking = harness.book(place)
    async with (
        another_process(harness, hangs=lambda source, _: source == slow) as other,
        in_background(Watcher(other.service).run()),
    ):
        await until(lambda: shown(harness, booking) == "go", PROMPTLY)
        harness.world.alerts.append(alert)
        harness.clock.advance(MINUTE)
        await until(lambda: shown(harness, booking) == "stop", PROMPTLY)


async def test_a_new_booking_does_not_wait_for_the_next_list(harness_on_each_database):
    h = harness_on_each_database
    async with in_background(Watcher(h.service).run()):
        await until(lambda: state(h).swept)
        assert not h.upstream.requests
        booking = h.book()
        await until(lambda: shown(h, booking) == "go")
    assert {source for source, _ in h.upstream.requests} == {"nws"}


async def test_a_moved_work_order_is_noticed_without_a_sweep(harness_on_each_database):
    h = harness_on_each_database
    h.world.alerts.append(warning(CHICAGO))
    booking, database = h.book(), h.service.database
    h.clock.advance(5 * MINUTE)
    async with in_background(Watcher(h.service).run()):
        await until(lambda: shown(h, booking) == "go")
        [stored] = (await database.read(orders_by_id, [booking.work_order_id])).values()
        moved = replace(stored.order, latitude=CHICAGO[0], longitude=CHICAGO[1])
        await database.write(put_work_orders, [moved], h.clock())
        await until(lambda: shown(h, booking) == "stop")


async def test_an_import_too_large_for_the_edit_lane_is_swept(harness, monkeypatch):
    monkeypatch.setattr(watcher, "MOST_EDITS", 2)
    async with in_background(Watcher(harness.service).run()):
        await until(lambda: state(harness).swept)
        bookings = [harness.book() for _ in range(7)]
        await until(lambda: {shown(harness, booking) for booking in bookings} == {"go"})


async def test_it_carries_on_after_the_database_fails(harness, monkeypatch):
    booking, faults, page = (
        harness.book(),
        [OperationalError("", None, Exception())] * 2,
        sweep.watched_page,
    )

    def failing_twice(*args, **kwargs):
        if faults:
            raise faults.pop()
        return page(*args, **kwargs)

    monkeypatch.setattr(sweep, "watched_page", failing_twice)
    async with in_background(Watcher(harness.service).run()):
        await until(lambda: state(harness).swept and shown(harness, booking) == "go")


async def fetch_order(h, lane):
    latitudes = []

    def note(request, response):
        if request.url.path.startswith("/points/"):
            latitudes.append(float(request.url.path.removeprefix("/points/").split(",")[0]))
        return response

    h.upstream.tamper = note
    await lane.drain()
    return latitudes


async def test_an_edit_goes_ahead_of_the_backlog(harness):
    lane = FetchLane(harness.service, width=1)
    edited = harness.book((41, -90), start=SOON + 5000 * MINUTE)
    for booking in (harness.book((40, -90)), edited):
        lane.add(booking)
    lane.add(edited, first=True)
    assert await fetch_order(harness, lane) == [41, 40]


async def test_a_far_booking_is_not_starved_by_sooner_ones(harness):
    lane = FetchLane(harness.service, width=1)
    lane.add(harness.book((41, -90), start=SOON + 9000 * MINUTE))
    harness.clock.advance(30 * MINUTE)
    lane.add(harness.book((40, -90), progress="on_site"))
    assert await fetch_order(harness, lane) == [41, 40]


async def test_many_cold_cells_do_not_time_out_in_our_own_queue(monkeypatch):
    # All at once, the last of these 240 requests would wait 2.4 s for its turn.
    monkeypatch.setattr("weatherwyze.feeds.fetch.PATIENCE", 2)
    monkeypatch.setattr("weatherwyze.watching.lane._WIDEST", 10)
    async with running(requests_per_second=100) as h:
        bookings = [h.book((40 + n / 40, -90.0)) for n in range(120)]
        await Watcher(h.service).cycle()
        assert {shown(h, booking) for booking in bookings} == {"go"}


def test_lanes_are_as_wide_as_the_rate_allows():
    assert [lane_width("US", rate) for rate in (None, 0.5, 1e6)] == [10, 1, 64]
    assert [lane_width("CA", rate) for rate in (None, 5, 100)] == [2, 1, 10]
