"""The job is booked from 10 am to 2 pm in Detroit, and the clock starts at 8:10 am."""

import pytest
from sqlalchemy import update

from tests.reports.support import TODAY, at, check, edit, gale, rows, totals, warning, workbook
from tests.support.harness import DAY, HOUR, MINUTE, NOW, SOON
from tests.support.pages import signed_in, text_of
from weatherwyze.bookings.edits import delete_bookings
from weatherwyze.bookings.tables import work_orders
from weatherwyze.checking.rulings import lift_stop, override_stop, stop_work
from weatherwyze.evidence.tables import history
from weatherwyze.people.callers import Caller

pytestmark = pytest.mark.anyio

SUPERVISOR = Caller("North supervisor", "supervisor", "digest")


async def test_an_hour_counts_once_under_two_hazards_and_two_entries(harness_on_each_database):
    harness = harness_on_each_database
    job = harness.book(name="=1+1", crew="Ash")
    with harness.service.database.writing() as connection:
        connection.execute(update(work_orders).values(customer="@Acme"))
    gale(harness, 10, 12)
    await check(harness, NOW, job)
    warning(harness, 11, 13)
    await check(harness, at(10.5), job)
    await harness.service.database.write(delete_bookings, [job.id])

    book = await workbook(harness)
    assert totals(book) == (1, 3, 0)
    assert rows(book, "By hazard") == [("High Wind Warning", 1, 2, 2), ("Gusts", 1, 1, 2)]
    assert (rows(book, "By crew"), rows(book, "By customer")) == ([("Ash", 1, 3)], [("@Acme", 1, 3)])
    ((name, *_, state, address),) = rows(book, "Jobs")
    assert (name, state, address) == ("=1+1", "Deleted", f"http://127.0.0.1/bookings/{job.id}/evidence")
    assert [row[3:6] for row in rows(book, "Evidence")] == [
        ("2027-03-02 10:00 EST", "2027-03-02 10:30 EST", 0.5),
        ("2027-03-02 10:30 EST", "2027-03-02 13:00 EST", 2.5),
    ]
    assert not [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    async with signed_in(harness) as client:
        assert (await client.get(address)).status_code == 200

    unlabelled = update(history).values(status=None, start=None, end=None)  # as release 0.2.0 left them
    with harness.service.database.writing() as connection:
        connection.execute(unlabelled)
    assert totals(await workbook(harness)) == (1, 3, 0)


async def test_a_stop_counts_only_for_the_hours_that_came_while_it_stood(harness):
    jobs = {name: harness.book(name=name) for name in ("Withdrawn", "Done early", "Moved", "Cancelled")}
    gale(harness, 12, 14)
    await check(harness, NOW, *jobs.values())
    await edit(harness, at(11), jobs["Done early"], progress="completed")
    await edit(harness, at(12.5), jobs["Moved"], start=SOON + 30 * DAY, end=at(14) + 30 * DAY)
    await edit(harness, at(9), jobs["Cancelled"], progress="cancelled")
    gale(harness, 0, 0)
    await check(harness, at(11.5), jobs["Withdrawn"])

    assert totals(await workbook(harness, moment=at(13))) == (2, 1.5, 0)
    hours = {row[0]: row[6] for row in rows(await workbook(harness), "Jobs")}
    assert hours == {"Moved": 0.5, "Cancelled": 2}
    assert totals(await workbook(harness, {"first": "2027-03-01", "last": "2027-03-01"})) == (0, 0, 0)


async def test_a_persons_stop_counts_and_overridden_hours_are_apart(harness):
    checks, job = harness.service.bookings, harness.book(crew="Ash")
    gale(harness, 12, 14)
    harness.clock.now = at(10.5)
    stop = await stop_work(checks, job.id, SUPERVISOR, "Loose sheeting")
    harness.clock.now = at(11)
    await lift_stop(checks, job.id, SUPERVISOR, stop.id)
    await override_stop(checks, job.id, SUPERVISOR, "Closing the roof", "Tied off", at(13))
    await check(harness, at(13) + MINUTE, job)

    book = await workbook(harness)
    assert totals(book) == (1, 1.5, 1)
    assert rows(book, "By hazard") == [("Gusts", 1, 1, 1), ("Stopped by a person", 1, 0.5, 0.5)]


async def test_hours_go_to_the_crew_that_had_the_job_and_keep_to_its_daily_hours(harness):
    job = harness.book(hours=28, crew="Ash", daily_hours="10:00-14:00")
    gale(harness, 13, 36)
    await check(harness, NOW, job)
    await edit(harness, at(20), job, crew="Birch")
    await check(harness, at(20), job)
    book = await workbook(harness, {**TODAY, "last": "2027-03-03"}, at(40))
    assert rows(book, "By crew") == [("Birch", 1, 2), ("Ash", 1, 1)]


@pytest.mark.parametrize(
    ("first", "last"),
    [("2027-03-02", "2027-03-01"), ("2026-01-01", "2027-03-01"), ("2027-03-09", "2027-03-09")],
)
async def test_a_range_that_is_backwards_long_or_still_to_come_is_refused(harness, first, last):
    async with signed_in(harness) as client:
        reply = await client.get("/reports/weather-days.xlsx", params={"first": first, "last": last})
    assert (reply.status_code, "Choose 1 to 366 days" in text_of(reply)) == (400, True)


async def test_a_period_with_too_many_entries_is_refused(harness, monkeypatch):
    monkeypatch.setattr("weatherwyze.reports.entries.MOST_ENTRIES", 1)
    gale(harness, 10, 12)
    await check(harness, at(11), harness.book(), harness.book())
    harness.clock.advance(HOUR)
    async with signed_in(harness) as client:
        assert "Choose a shorter one" in text_of(await client.get("/reports/weather-days.xlsx", params=TODAY))


async def test_the_handover(harness_on_each_database):
    harness = harness_on_each_database
    jobs = [
        harness.book(name="Roof", crew="Ash", progress="on_site"),
        harness.book(name="Gutter", crew="Birch"),
        harness.book(name="Mystery", work="unheard of", place=(41.88, -87.63)),
        harness.book(name="Calm", place=(41.88, -87.63)),
        harness.book(name="Next week", start=SOON + 5 * DAY),
    ]
    await check(harness, NOW, *jobs)
    warning(harness, 11, 200)
    await check(harness, at(11), *jobs)
    await override_stop(harness.service.bookings, jobs[1].id, SUPERVISOR, "Making safe", "Tied off", at(13))
    harness.clock.now = at(11) + 6 * MINUTE

    async with signed_in(harness, harness.service.keys.add("Wall screen", "reader")) as client:
        page = text_of(await client.get("/reports"))
        harness.clock.now = at(23.5)
        next_shift = text_of(await client.get("/reports?hours=8"))
    assert "no answer yet Ash" in page
    assert "in force Gutter Birch Stop, overridden by North supervisor until 6 pm UTC: Making safe" in page
    assert "add it as an alias 1 1.1 All causes 1 1.1" in page
    assert ("Changes of status: 3" in page, page.count("Go → Stop")) == (True, 2)
    assert "Calm" not in page and "Next week" not in page
    assert "Changes of status: 0" in next_shift and "overridden" not in next_shift
    assert "No booked hour of this shift" in next_shift
