import io
import re
from dataclasses import replace
from uuid import uuid4
from zipfile import ZipFile

import pytest

from tests.support.harness import CHICAGO, DAY, HOUR, NOW, SOON
from tests.support.pages import mixed_weather, rows_of, signed_in, submit, text_of
from weatherwyze.bookings.edits import put_bookings
from weatherwyze.demo.weather import Conditions

pytestmark = pytest.mark.anyio


def chart(page, measure):
    return re.search(rf'<figure class="chart" data-measure="{measure}">.*?</figure>', page.text, re.S)[0]


def span_of(drawing, mark):
    left, width = re.search(rf'class="{mark}" x="([\d.]+)" y="[\d.]+" width="([\d.]+)"', drawing).groups()
    return float(left), float(left) + float(width)


async def test_the_page_checks_the_booking_and_shows_what_the_verdict_rests_on(harness):
    harness.world.weather = mixed_weather
    booking = harness.book(CHICAGO)
    async with signed_in(harness) as client:
        page = await client.get(f"/bookings/{booking.id}")
        evidence = await client.get(f"/bookings/{booking.id}/evidence")
        assert rows_of(await client.get("/")) == [("Job", "stop")]
    for words in (
        "Tue Mar 2 , 9 am – 1 pm CST",
        "gusts of 41 mph, above the 35 mph roofing limit",
        "Gusts above 26 mph above 35 mph Practice.",
        "Located by the work order",
        "NWS forecaster, Chicago, IL",
        "History Tue Mar 2 2027, 7:10 am CST Stop",
    ):
        assert words in text_of(page)
    assert "evidence.json" in ZipFile(io.BytesIO(evidence.content)).namelist()
    gusts = chart(page, "wind_gust")
    forecast = float(re.search(r'class="line" d="M[\d.]+ ([\d.]+)', gusts)[1])
    stop, caution = map(float, re.findall(r'class="rule" d="M[\d.]+ ([\d.]+)', gusts))
    assert (stop - forecast) / (caution - stop) == pytest.approx((41 - 35) / (35 - 26), abs=0.02)


async def test_a_gap_is_hatched_over_its_own_hours(harness):
    harness.world.weather = lambda _, __, hour: Conditions(gust_kmh=None if hour >= SOON + 2 * HOUR else 18)
    async with signed_in(harness) as client:
        page = await client.get(f"/bookings/{harness.book().id}")
    gusts = chart(page, "wind_gust")
    start, end = span_of(gusts, "window")
    assert span_of(gusts, "gap") == ((start + end) / 2, end)
    assert 'class="gap"' not in chart(page, "temperature")
    assert not re.search("inf|nan", gusts)


async def test_rain_is_drawn_as_the_total_that_its_limit_is_on(harness):
    harness.world.weather = lambda *_: Conditions(rain_mm=2.54)
    async with signed_in(harness) as client:
        page = await client.get(f"/bookings/{harness.book(hours=8).id}")
    total = re.search(r"([\d.]+) in of rain", text_of(page))[1]
    assert f"total {total} in" in chart(page, "rain")


async def test_language_and_units_are_chosen_apart(harness):
    harness.world.weather = mixed_weather
    address = f"/bookings/{harness.book(CHICAGO).id}"
    async with signed_in(harness) as client:
        await client.get("/prefer?language=fr")
        assert "rafales de 41 mi/h" in text_of(await client.get(address))
        await client.get("/prefer?units=metric")
        page = text_of(await client.get(address))
    assert "rafales de 66 km/h" in page and "9 h – 13 h HNC" in page and "35 mi/h" not in page


@pytest.mark.parametrize(
    ("booked", "words"),
    [
        ({"start": SOON - DAY}, "This booking is over"),
        ({"progress": "cancelled"}, "This booking is over"),
        ({"start": SOON + 9 * DAY}, "Too early to forecast. Checks begin Thu 10 am."),
        ({"hours": 24 * 3650}, "too early to forecast"),
        ({"place": (None, None)}, "the site has no location"),
        ({"work": "juggling"}, "(juggling) is missing or not in the policy"),
    ],
)
async def test_a_booking_that_cannot_be_cleared_says_why(harness, booked, words):
    async with signed_in(harness) as client:
        page = await client.get(f"/bookings/{harness.book(**booked).id}")
    assert words in text_of(page)
    whole_job = re.sub(r'<section class="card days">.*?</section>', "", page.text, flags=re.S)
    assert 'class="badge" data-status="go"' not in whole_job


async def test_a_booking_that_is_moved_during_its_check_shows_no_go(harness):
    booking = harness.book()

    def move(request, answer):
        with harness.service.database.writing() as connection:
            put_bookings(connection, [replace(booking, end=booking.end + HOUR)], NOW)
        return answer

    harness.upstream.tamper = move
    async with signed_in(harness) as client:
        page = await client.get(f"/bookings/{booking.id}")
    assert "no check has been made since the last change" in text_of(page)
    assert 'data-status="go"' not in page.text


async def test_an_unknown_booking_is_not_found(harness):
    async with signed_in(harness) as client:
        for part in ("", "/evidence", "/slots?day_start=07:00&day_end=18:00"):
            assert (await client.get(f"/bookings/{uuid4()}{part}")).status_code == 404


@pytest.mark.parametrize("place", ["42.36, -83.07", "42,36; -83,07", "42,36 −83,07", "42.36,-83.07", "48226"])
async def test_a_quick_check_reads_the_time_at_the_site_and_saves_nothing(harness, place):
    async with signed_in(harness) as client:
        page = await client.get(
            "/check", params={"place": place, "start": "2027-03-03T08:00", "work": "roofing"}
        )
        assert "Go, Wed 8 am-12 pm: within the roofing limits" in text_of(page)
        assert not rows_of(await client.get("/"))


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"place": "Main Street"}, "This place was not found"),
        ({"place": "142, -83"}, "This place was not found"),
        ({"start": "2027-03-14T02:30"}, "a clock change skips or repeats it"),
        *(({"hours": hours}, "The length must be") for hours in ("0", "nan", "inf", "337", "long")),
        ({"work": ""}, "Choose a kind of work"),
    ],
)
async def test_a_bad_quick_check_names_its_field(harness, typed, words):
    async with signed_in(harness) as client:
        page = await client.get("/check", params={"place": "48226", "work": "roofing", **typed})
    assert page.status_code == 400
    assert words in text_of(page)


async def test_a_quick_check_saved_twice_is_one_booking_still_located_by_its_postal_code(harness):
    fields = {"place": "48226", "start": SOON.isoformat(), "hours": "2", "work": "roofing", "name": "Porch"}
    async with signed_in(harness) as client:
        for _ in range(2):
            assert "Located by postal code 48226" in text_of(await submit(client, "/check", **fields))
        assert rows_of(await client.get("/")) == [("Porch", "go")]
