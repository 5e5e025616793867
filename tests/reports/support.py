"""The job is booked from 10 am to 2 pm in Detroit, and the clock starts at 8:10 am."""

import io
from dataclasses import replace

import openpyxl

from tests.support.harness import DETROIT, HOUR, SOON
from tests.support.pages import signed_in
from weatherwyze.bookings.edits import put_bookings
from weatherwyze.demo.weather import Box, Conditions, InventedAlert

TODAY = {"first": "2027-03-02", "last": "2027-03-02"}


def at(hour):
    return SOON + (hour - 10) * HOUR


def gale(harness, start, end, kmh=80):
    harness.world.weather = lambda _, __, hour: Conditions(
        gust_kmh=kmh if at(start) <= hour < at(end) else 18
    )


def warning(harness, start, end):
    area = Box.around(*DETROIT)
    harness.world.alerts.append(
        InventedAlert("a", "US", "High Wind Warning", area, at(start), end and at(end))
    )


async def check(harness, moment, *jobs):
    harness.clock.now = moment
    for _ in range(2):  # a forecast that is due is used once more while it is fetched
        await harness.service.bookings.current([job.id for job in jobs], again=True)


async def edit(harness, moment, job, **changes):
    await harness.service.database.write(put_bookings, [replace(job, **changes)], moment)


async def workbook(harness, days=TODAY, moment=at(18)):  # noqa: B008
    harness.clock.now = moment
    async with signed_in(harness) as client:
        reply = await client.get("/reports/weather-days.xlsx", params=days)
    return openpyxl.load_workbook(io.BytesIO(reply.content))


def rows(book, sheet):
    return list(book[sheet].iter_rows(min_row=2, values_only=True))


def totals(book):
    """Jobs stopped, hours stopped and hours overridden."""
    return tuple(row[1] for row in rows(book, "Summary")[2:5])
