"""A job's height, machine, customer and daily hours, by API and command line, and in the search for slots."""

import json
from datetime import time
from zoneinfo import ZoneInfo

import pytest

from tests.checking.test_stored_booking_paths import TIMES, previewed, sheet_of, status
from tests.support.commands import Commands
from tests.support.harness import DAY, DETROIT, HOUR, NOW, SOON
from tests.support.odata import BOOKINGS, ORDERS, book, listed, patch, refusal, row, zulu
from tests.support.pages import rows_of, signed_in
from tests.web.test_uploads import upload
from weatherwyze.checking.openings import openings_for
from weatherwyze.checking.working_hours import WEEKDAYS, WorkingHours
from weatherwyze.demo.weather import Conditions
from weatherwyze.domain.daily_hours import daily_hours_of
from weatherwyze.domain.spans import Span

pytestmark = pytest.mark.anyio

ZONE = ZoneInfo("America/Detroit")
JOB = {"latitude": DETROIT[0], "longitude": DETROIT[1], "work": "roofing", **TIMES}


def breeze(latitude, longitude, hour):
    """25 mph: a Go for roofing near the ground, and 36 mph at 1,000 ft."""
    return Conditions(gust_kmh=40)


def windy_nights(latitude, longitude, hour):
    return Conditions(gust_kmh=90 if hour.astimezone(ZONE).hour == 2 else 15)


async def test_a_height_reaches_checks_slots_and_previews(harness):
    harness.world.weather, client = breeze, harness.client()
    booking, order = await book(client, {"wwz_height": "1000 ft"})
    await patch(client, ORDERS, order, {"msdyn_name": "Renamed"})
    assert await status(client, booking) == "stop"
    assert (await client.post("/api/v1/checks", json=JOB)).json()["status"] == "go"
    assert (await client.post("/api/v1/checks", json=JOB | {"height": "1000 ft"})).json()["status"] == "stop"
    for asked in (JOB | {"height": "1000 ft"}, {"booking_id": str(booking)}):
        assert (await client.post("/api/v1/slots", json=asked)).json()["slots"] == []
    assert await previewed(client, work_order_id=order) == "stop"
    assert await previewed(client, booking_id=booking, height=None) == "go"


@pytest.mark.parametrize("path", ["checks", "slots", "bookings/preview"])
async def test_a_height_with_no_unit_is_refused(harness, path):
    reply = await harness.client().post(f"/api/v1/{path}", json=JOB | {"height": "200"})
    assert reply.status_code == 422 and "no unit" in reply.text


async def test_heights_are_filtered_and_paged_by_their_size(harness_on_each_database):
    client = harness_on_each_database.client()
    for height in ("200 ft", "9 m", "100 m", None):
        booking, order = await book(client, {"wwz_height": height}, wwz_dailyhours="7:00 - 18:00")
    assert (await row(client, booking))["wwz_dailyhours"] == "07:00-18:00"
    assert len(await listed(client, filter="msdyn_workorder/wwz_height eq '60.96 m'")) == 1
    address, heights = f"{ORDERS}?$filter=wwz_height gt '20 ft'&$orderby=wwz_height", []
    while address:
        page = (await client.get(address, headers={"Prefer": "odata.maxpagesize=1"})).json()
        address, heights = (
            page.get("@odata.nextLink"),
            heights + [each["wwz_height"] for each in page["value"]],
        )
    assert heights == ["9 m", "200 ft", "100 m"]
    assert "its unit" in refusal(await client.get(ORDERS, params={"$filter": "wwz_height gt 20"}))
    assert "no unit" in refusal(await client.patch(f"{ORDERS}({order})", json={"wwz_height": "200"}))
    assert "07:00-18:00" in refusal(
        await client.patch(f"{BOOKINGS}({booking})", json={"wwz_dailyhours": "8"})
    )


async def test_a_job_of_several_days_finds_slots_once_its_nights_are_left_out(harness):
    harness.world.weather, client = windy_nights, harness.client()
    two_days = JOB | {"end": zulu(SOON + DAY + 4 * HOUR)}
    assert (await client.post("/api/v1/slots", json=two_days)).json()["ending"] == "too_long"
    found = (await client.post("/api/v1/slots", json=two_days | {"daily_hours": "07:00-18:00"})).json()
    assert [(slot["start"][:16], slot["end"][:16]) for slot in found["slots"]] == [
        ("2027-03-02T10:00", "2027-03-03T14:00"),
        ("2027-03-04T10:00", "2027-03-05T14:00"),
    ]
    assert "secure the site" in found["slots"][0]["notes"][0]


def openings(start, hours, daily, working, now=NOW):
    schedule = daily_hours_of(daily).at(ZONE)
    found = openings_for(Span(start, start + hours * HOUR), schedule, working, ZONE, now)
    return ["-".join(f"{moment.astimezone(ZONE):%a %H}" for moment in each.span) for each in found]


def test_a_short_job_stays_within_its_daily_hours_and_the_working_hours():
    assert openings(SOON + 13 * HOUR, 4, "22:00-06:00", WorkingHours(days=("wed",))) == ["Wed 22-Thu 06"]
    assert openings(SOON, 4, "09:00-17:00", WorkingHours(time(6), time(15), ("wed",))) == ["Wed 09-Wed 15"]


def test_a_long_job_keeps_its_clock_times_across_a_clock_change():
    assert "Sat 10-Sun 14" in openings(SOON, 28, "07:00-18:00", WorkingHours(days=WEEKDAYS), NOW + 7 * DAY)


async def test_slots_and_previews_keep_a_persons_stop(harness):
    client = harness.client()
    booking, order = await book(client)
    stopped = await client.post(f"/api/v1/bookings/{booking}/stops", json={"reason": "Loose sheeting"})
    assert (stopped.status_code, await status(client, booking)) == (201, "stop")
    found = (await client.post("/api/v1/slots", json={"booking_id": str(booking)})).json()
    assert (found["slots"], found["ending"]) == ([], "stopped")
    assert (
        await previewed(client, booking_id=booking) == await previewed(client, work_order_id=order) == "stop"
    )
    async with signed_in(harness) as pages:
        assert rows_of(await upload(pages, sheet_of(booking))) == [("Job", "stop")]


def test_the_command_line_takes_all_four_and_shows_each_day(monkeypatch):
    commands = Commands(monkeypatch)
    commands.world.weather = windy_nights
    place = ("--lat", DETROIT[0], "--lon", DETROIT[1], "--work", "roofing", "--start", "10:00", "--hours", 28)
    tailored = (
        "--height",
        "60 m",
        "--equipment",
        "Old lift",
        "--customer",
        "Anyone",
        "--daily-hours",
        "7:00-18:00",
    )
    assert commands.run("check", *place).exit_code == 11
    result = commands.run("check", *place, *tailored)
    shown = " ".join(result.stdout.split())
    assert result.exit_code == 0
    for words in ("GO Tue Mar 2", "GO Wed Mar 3", "secure the site", "estimated at 197 ft", "(Old lift)"):
        assert words in shown
    assert len(json.loads(commands.run("slots", *place, *tailored, "--json").stdout)["slots"]) == 2
