"""Hours when WeatherWyze was down. The job is booked from 10 am to 2 pm."""

import asyncio

import pytest
from sqlalchemy import update

from tests.reports.support import at, check, edit, gale, totals, warning, workbook
from tests.support.harness import CHICAGO, DAY, DETROIT, MINUTE, NOW
from tests.support.pages import signed_in, text_of
from weatherwyze.bookings.edits import delete_bookings
from weatherwyze.bookings.heartbeat import heartbeat, lapses_in
from weatherwyze.demo.weather import InventedFlash
from weatherwyze.domain.spans import Span
from weatherwyze.domain.standing import HEARTBEAT_LIFE
from weatherwyze.evidence.entries import prune
from weatherwyze.reports.unchecked import read_unchecked
from weatherwyze.watching.watcher import Watcher

pytestmark = pytest.mark.anyio


async def beat(harness, moment):
    harness.clock.now = moment
    await harness.service.heartbeat.during(lambda: asyncio.sleep(0))


async def watched(harness, start, end):
    """The heartbeat begins or comes back at `start`, and lapses at `end`."""
    await beat(harness, start)
    with harness.service.database.writing() as connection:  # in place of a beat every few seconds
        connection.execute(update(heartbeat).values(until=end))


def unchecked(harness, now):
    """Jobs and hours, by cause."""
    found = read_unchecked(harness.service.database, Span(at(6), now))
    assert found.total.hours == sum(tally.hours for _, tally in found.by_cause)
    return {cause: (tally.jobs, tally.hours) for cause, tally in found.by_cause}


async def lapses(harness):
    return await harness.service.database.read(lapses_in, Span(NOW - DAY, harness.clock()))


async def test_the_handover_counts_a_lapse_while_it_lasts_and_after_it(harness_on_each_database):
    harness = harness_on_each_database
    job = harness.book()
    await check(harness, NOW, job)
    assert unchecked(harness, at(14)) == {}  # no watch has ever run, so none was promised
    await watched(harness, NOW, at(10.5))
    assert (unchecked(harness, at(10.5)), unchecked(harness, at(12))) == ({}, {"lapse": (1, 1.5)})

    await check(harness, at(13.5), job)
    await watched(harness, at(13.5), at(24))
    harness.clock.now = at(15)
    async with signed_in(harness) as client:
        page, next_shift = [text_of(await client.get("/reports", params={"hours": n})) for n in (12, 1)]
    assert "WeatherWyze was down, or its watch had stopped 1 3 All causes 1 3" in page
    assert "No booked hour of this shift" in next_shift


async def test_a_lapse_counts_the_hours_that_were_booked_when_it_came(harness_on_each_database):
    harness = harness_on_each_database
    moved, cancelled, done, deleted = jobs = [harness.book() for _ in range(4)]
    await check(harness, NOW, *jobs, harness.book(start=at(15)))
    await watched(harness, NOW, at(11))
    await edit(harness, at(9), cancelled, progress="cancelled")
    await harness.service.database.write(delete_bookings, [deleted.id])
    await edit(harness, at(11.5), done, progress="completed")
    await watched(harness, at(13), at(24))
    await edit(harness, at(13.5), moved, start=at(34), end=at(38))
    await check(harness, at(13.5), moved)
    assert unchecked(harness, at(18)) == {"lapse": (2, 2 + 0.5)}


async def test_a_job_that_was_never_judged_counts_for_its_daily_hours(harness):
    await watched(harness, NOW, at(11))
    harness.clock.now = at(11.5)
    harness.book(start=at(12), hours=28, daily_hours="09:00-13:00")
    assert unchecked(harness, at(18)) == {"lapse": (1, 1)}


async def test_an_hour_in_a_lapse_has_no_second_cause(harness):
    await check(harness, NOW, harness.book(work="unheard of", place=CHICAGO))
    await watched(harness, NOW, at(11))
    assert unchecked(harness, at(18)) == {"lapse": (1, 3), "unmapped_work": (1, 1)}


@pytest.mark.parametrize("hazard", [gale, warning])
async def test_a_stop_with_known_hours_counts_through_a_lapse(harness, hazard):
    hazard(harness, 10, 12)
    await check(harness, NOW, harness.book())
    await watched(harness, NOW, at(11))
    assert unchecked(harness, at(18)) == {"lapse": (1, 2)}
    assert totals(await workbook(harness)) == (1, 2, 0)


async def test_an_alert_with_no_end_counts_only_while_it_was_watched(harness):
    warning(harness, 8, None)
    await check(harness, NOW, harness.book())
    await watched(harness, NOW, at(10.5))
    await watched(harness, at(13.5), at(24))
    assert unchecked(harness, at(18)) == {"lapse": (1, 3)}
    assert totals(await workbook(harness)) == (1, 1, 0)


async def test_lightning_counts_for_its_own_wait_and_no_further_into_a_lapse(harness):
    harness.book()
    harness.world.flashes.append(InventedFlash(at(10.5), *DETROIT))
    harness.clock.now = at(10.5) + 3 * MINUTE
    await Watcher(harness.service).cycle()
    await watched(harness, harness.clock(), at(10.75))
    assert unchecked(harness, at(18)) == {"lapse": (1, 3)}
    assert totals(await workbook(harness)) == (1, 0.45, 0)


async def test_a_lapse_runs_from_the_heartbeats_end_until_it_is_back_and_is_pruned(harness_on_each_database):
    harness = harness_on_each_database
    for moment in (NOW, NOW + HEARTBEAT_LIFE, at(10), at(12)):
        await beat(harness, moment)
    first, second = Span(NOW + 2 * HEARTBEAT_LIFE, at(10)), Span(at(10) + HEARTBEAT_LIFE, at(12))
    assert await lapses(harness) == [first, second]
    prune(harness.service.database, at(11))
    assert await lapses(harness) == [second]


async def test_a_clock_that_jumped_ahead_leaves_no_lapse_over_the_hours_to_come(harness):
    await beat(harness, NOW)
    await beat(harness, NOW + 30 * DAY)
    await watched(harness, NOW + MINUTE, at(24))
    harness.clock.now = at(18)
    assert await lapses(harness) == [Span(NOW + HEARTBEAT_LIFE, NOW + MINUTE)]
