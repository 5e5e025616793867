"""What is announced, and what is not."""

from dataclasses import replace

import httpx
import pytest

from tests.support.dispatch import SECOND, Dispatch
from tests.support.faults import at_hours
from tests.support.harness import CHICAGO, DAY, HOUR, MINUTE, MONTREAL, NOW, SOON, running
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.demo.weather import Conditions
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.notifying import note_outages

pytestmark = pytest.mark.anyio

STOP, CAUTION, EASED = "Stop: 1 booking", "Caution: 1 booking", "Eased: 1 booking"


def titles(messages):
    return [title for title, _ in messages]


def gusts_from(start):
    return lambda _, __, hour: Conditions(gust_kmh=70) if hour >= start else Conditions()


@pytest.mark.slow
async def test_a_storm_through_its_life(dispatch_on_each_database):
    dispatch = dispatch_on_each_database
    world, noon = dispatch.world, SOON + 2 * HOUR
    booking = dispatch.book(name="Roof 17", crew="Crew 4", progress="on_site")
    who = "Crew 4, Roof 17 (on site): "
    assert await dispatch.minutes() == []

    world.alerts = [dispatch.alert("watch", "Severe Thunderstorm Watch", end=noon)]
    ((title, text),) = await dispatch.minutes()
    assert title == CAUTION
    assert text.startswith(who + "Caution, until 12 pm: Severe Thunderstorm Watch.")

    warning = dispatch.alert("warning", "Severe Thunderstorm Warning", end=noon)
    world.alerts = [warning]
    said = (
        "Stop, until 12 pm: Severe Thunderstorm Warning. Shelter in a sturdy building now, away from windows."
    )
    assert await dispatch.minutes() == [(STOP, who + said)]

    reissue = dispatch.alert("reissue", warning.event, end=noon, text="Still here.", references=("warning",))
    world.alerts = [replace(reissue, message_type="Update", vtec_action="CON")]
    assert await dispatch.minutes(2) == []

    tornado = dispatch.alert("tornado", "Tornado Warning", end=noon)
    ended = replace(reissue, id="upgraded", references=("warning", "reissue"), vtec_action="UPG")
    world.alerts = [ended, tornado]
    shelter = "Shelter in a sturdy building now, on the lowest floor and away from windows."
    assert await dispatch.minutes() == [(STOP, f"{who}Stop, until 12 pm: Tornado Warning. {shelter}")]

    for missing in (2, 13):  # within the hold on a vanished alert, and then beyond it
        world.alerts = [ended]
        assert await dispatch.minutes(missing) == []
        world.alerts = [ended, tornado]
        assert await dispatch.minutes() == []

    cancel = dispatch.alert("cancel", tornado.event, references=("tornado",), message_type="Cancel")
    world.alerts = [replace(cancel, vtec_action="CAN")]
    assert await dispatch.minutes(15) == []
    assert await dispatch.minutes() == [
        (
            EASED,
            f"Not an all-clear: confirm on site. {who}was Stop. The latest check finds no limit exceeded. "
            "A forecast cannot give a lightning all-clear, and the satellite misses some flashes: "
            "the crew shelters until 30 minutes after the last thunder.",
        )
    ]
    assert await dispatch.minutes(4, each=5) == []
    assert [(entry.status, len(entry.told)) for entry in await dispatch.history(booking)] == [
        ("go", 0),
        ("caution", 1),
        ("stop", 1),
        ("stop", 1),
        ("go", 0),
        ("stop", 0),
        ("go", 1),
    ]


async def test_a_canadian_warning_that_turns_red_is_announced_again(dispatch):
    dispatch.book(MONTREAL)
    yellow = dispatch.alert("ice", "freezing rain warning", MONTREAL, "CA")
    announced = []
    for number, colour in enumerate(["yellow", "yellow", "red", "yellow"]):
        dispatch.world.alerts = [replace(yellow, colour=colour, text=f"Bulletin {number}")]
        announced.append(titles(await dispatch.minutes()))
    assert announced == [[STOP], [], [STOP], []]


async def test_a_stop_that_now_begins_sooner_is_announced_again(dispatch):
    dispatch.book()
    announced = []
    for hours in (2, 3, 2, 0):
        dispatch.world.weather = gusts_from(SOON + hours * HOUR)
        announced.append(titles(await dispatch.minutes(each=31)))
    assert announced == [[STOP], [], [], [STOP]]


@pytest.mark.parametrize("progress", ["scheduled", "on_site"])
async def test_a_stop_that_outlasts_its_announced_end_is_announced_again_before_then(dispatch, progress):
    dispatch.book(progress=progress)
    warning = dispatch.alert("a", "High Wind Warning", end=SOON + 10 * MINUTE)
    dispatch.world.alerts = [warning]
    ((_, text),) = await dispatch.minutes()
    assert "10:10 am" in text
    dispatch.world.alerts = [replace(warning, end=SOON + 2 * HOUR)]
    assert await dispatch.minutes(each=102) + await dispatch.minutes() == []
    ((title, text),) = await dispatch.minutes()  # 9:55 am
    assert (title, "12 pm: High Wind Warning" in text) == (STOP, True)
    assert await dispatch.minutes(3, each=10) == []


async def test_a_stop_that_moves_to_later_hours_is_announced_again(dispatch):
    dispatch.book()
    announced = []
    for hour in (SOON, SOON + 3 * HOUR, SOON + 3 * HOUR):
        dispatch.world.weather = at_hours({hour: {"gust_kmh": 70}})
        announced.append(titles(await dispatch.minutes(each=31)))
    assert announced == [[STOP], [STOP], []]


async def test_a_stop_that_follows_the_clock_is_announced_once(dispatch):
    dispatch.book(start=NOW - 4 * HOUR, progress="on_site")
    dispatch.world.alerts = [dispatch.alert("a", "Tornado Warning", end=None)]
    dispatch.world.weather = gusts_from(NOW - HOUR)
    assert titles(await dispatch.minutes(8, each=20)) == [STOP]


async def test_a_stopped_booking_that_loses_its_site_has_not_eased(dispatch):
    booking = dispatch.book()
    dispatch.world.alerts = [dispatch.alert("a", "Tornado Warning")]
    assert titles(await dispatch.minutes()) == [STOP]
    dispatch.edit(booking, work_order_id=None)
    assert titles(await dispatch.minutes(3, each=9)) == ["Not checked: 1 booking"]


@pytest.mark.slow
async def test_one_storm_kept_in_several_transactions_is_one_message(dispatch):
    ids = [dispatch.book(name=f"Job {number}").id for number in range(198)]
    ids.append(dispatch.book(name="Driving", progress="travelling").id)
    ids.append(dispatch.book(name="Aloft", progress="on_site").id)
    dispatch.world.alerts = [dispatch.alert("a", "Tornado Warning")]
    for first in range(0, 200, 50):
        await dispatch.service.bookings.current(ids[first : first + 50])
        arrived = await dispatch.deliver(after=3 * SECOND)
        assert bool(arrived) == (first == 150)
    ((title, text),) = arrived
    lines = text.splitlines()
    assert (title, len(lines)) == ("Stop: 200 bookings", 200)
    assert [line.split(":")[0] for line in lines[:2]] == ["Aloft (on site)", "Driving (travelling)"]
    assert await dispatch.minutes() == []


async def test_a_far_off_stop_is_announced_once_it_is_a_day_away(dispatch):
    booking = dispatch.book(start=SOON + DAY)
    dispatch.world.weather = gusts_from(NOW)
    assert await dispatch.minutes(each=108) == []
    assert await dispatch.minutes() == []
    assert await dispatch.statuses(booking) == ["stop"]
    assert titles(await dispatch.minutes()) == [STOP]
    assert await dispatch.minutes(2) == []


async def test_a_far_off_stop_that_goes_away_is_never_mentioned(dispatch):
    booking = dispatch.book(start=SOON + 3 * DAY)
    dispatch.world.weather = gusts_from(NOW)
    assert await dispatch.minutes() == []
    dispatch.world.weather = gusts_from(NOW + 9 * DAY)
    assert await dispatch.minutes(3, each=31) == []
    assert await dispatch.statuses(booking) == ["stop", "go"]


async def test_a_booking_moved_out_of_the_storm_or_cancelled_pages_nobody(dispatch):
    moved, cancelled = dispatch.book(), dispatch.book(progress="cancelled")
    dispatch.world.alerts = [dispatch.alert("a", "Tornado Warning")]
    await dispatch.service.bookings.current([cancelled.id])
    assert titles(await dispatch.minutes()) == [STOP]
    dispatch.edit(moved, start=SOON + 3 * DAY, end=SOON + 3 * DAY + HOUR)
    assert await dispatch.minutes(3, each=9) == []


async def test_a_booking_that_cannot_be_located_is_announced(dispatch):
    dispatch.book((0, 0))
    ((title, text),) = await dispatch.minutes(2)
    assert title == "Not checked: 1 booking"
    assert "location" in text


@pytest.mark.slow
async def test_an_outage_neither_pages_for_each_booking_nor_eases_a_stop(dispatch):
    stopped, fair = dispatch.book(progress="on_site"), dispatch.book(CHICAGO)
    dispatch.world.alerts = [dispatch.alert("a", "Tornado Warning", end=NOW + 5 * MINUTE)]
    assert titles(await dispatch.minutes()) == [STOP]
    dispatch.harness.upstream.tamper = lambda *_: httpx.Response(503)
    assert [title for title in titles(await dispatch.minutes(8, each=5)) if "booking" in title] == []
    assert (await dispatch.statuses(stopped))[-1] == (await dispatch.statuses(fair))[-1] == "unknown"
    dispatch.harness.upstream.tamper = None
    assert [title for title in titles(await dispatch.minutes(5, each=5)) if "booking" in title] == [EASED]


async def test_losing_a_source_is_one_message_and_so_is_its_return(dispatch_on_each_database):
    dispatch = dispatch_on_each_database

    async def at(minute, since):
        dispatch.clock.now = NOW + minute * MINUTE
        failing = {"nws_alerts": since, "dataverse_sync": since, "eccc_alerts": None}
        await dispatch.service.database.write(note_outages, failing, dispatch.clock())
        return await dispatch.deliver()

    assert await at(9, NOW) == []
    assert await at(10, NOW) == [
        (
            "WeatherWyze has lost a source",
            "US alerts: failing since Tue Mar 2 1:10 pm UTC.\n"
            "The Dynamics sync: failing since Tue Mar 2 1:10 pm UTC.\n"
            "Bookings that need it become Not checked. Known Stops stay.",
        )
    ]
    assert await at(11, None) == []  # a new watcher, which has seen no failure yet
    assert await at(12, NOW + 12 * MINUTE) + await at(30, NOW + 12 * MINUTE) + await at(31, None) == []
    assert titles(await at(33, None)) == ["WeatherWyze has a source back"]
    assert await at(34, None) == []


async def test_a_slow_old_check_changes_no_verdict_history_or_message(dispatch_on_each_database):
    dispatch = dispatch_on_each_database
    booking, checks = dispatch.book(), dispatch.service.bookings
    stored = (await checks.current([booking.id]))[booking.id]
    slow = await checks.check(stored, Deadline())
    dispatch.world.alerts = [dispatch.alert("a", "Tornado Warning")]
    assert titles(await dispatch.minutes()) == [STOP]
    await checks.keep([slow])
    assert (await checks.database.read(bookings_by_id, [booking.id]))[
        booking.id
    ].stored_verdict.status == "stop"
    assert await dispatch.statuses(booking) == ["go", "stop"]
    assert await dispatch.deliver(after=HOUR) == []


async def test_language_and_units_come_from_the_settings(receiver):
    async with running(language="fr", units="metric") as harness:
        dispatch = Dispatch(harness, receiver)
        dispatch.book(name="Toit 17", progress="on_site")
        dispatch.world.weather = gusts_from(NOW - HOUR)
        ((title, text),) = await dispatch.minutes()
    assert title == "Arrêt : 1 réservation"
    assert " ".join(text.split()).startswith(
        "Toit 17 (sur place) : Arrêt, jusqu’à mar. 9 mars 16 h ou plus tard : rafales de 70 km/h"
    )
