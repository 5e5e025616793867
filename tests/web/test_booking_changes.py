import html
import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.support.harness import CHICAGO, DAY, HOUR, NOW, SOON
from tests.support.pages import mixed_weather, signed_in, submit, text_of
from weatherwyze.board import past
from weatherwyze.bookings.edits import put_bookings
from weatherwyze.bookings.queries import bookings_by_id

pytestmark = pytest.mark.anyio

SLOTS = "/slots?day_start=07:00&day_end=18:00"


def form_of(page, action):
    """What a browser would send for the first such form."""
    form = re.search(rf'<form[^>]* action="[^"]*/{action}".*?</form>', page.text, re.S)[0]
    fields = re.findall(r'<input[^>]* name="(\w+)" value="([^"]*)"', form)
    fields += re.findall(r'<select name="(\w+)".*?value="([^"]*)" selected', form, re.S)
    return {name: html.unescape(value) for name, value in fields}


async def correct(client, booking, **changes):
    address = f"/bookings/{booking.id}"
    return await submit(
        client, f"{address}/correct", **form_of(await client.get(address), "correct") | changes
    )


async def stored(harness, booking):
    return (await harness.service.database.read(bookings_by_id, [booking.id]))[booking.id].booking


async def test_a_correction_is_judged_again_and_recorded_and_keeps_the_clock_times_in_a_new_zone(harness):
    harness.world.weather, booking = mixed_weather, harness.book()
    async with signed_in(harness) as client:
        page = await correct(client, booking, coordinates=f"{CHICAGO[0]} N, {-CHICAGO[1]} W", crew="B")
    assert "10 am – 2 pm CST" in text_of(page) and "gusts of 41 mph" in text_of(page)
    assert "changed the booking: Start 9 am → 10 am · End 1 pm → 2 pm · Crew – → B · Coord" in text_of(page)
    assert (await stored(harness, booking)).start == SOON + HOUR


async def test_an_untouched_time_in_a_repeated_hour_stays_as_it_is(harness):
    booking = harness.book(start=datetime(2027, 11, 7, 6, 30, 15, tzinfo=UTC))
    async with signed_in(harness) as client:
        await correct(client, booking, progress="cancelled")
    assert await stored(harness, booking) == replace(booking, progress="cancelled")


async def test_a_bad_correction_names_its_field_and_keeps_what_was_typed(harness):
    booking = harness.book()
    async with signed_in(harness) as client:
        for field, text, words in (
            ("start", "2027-03-14T02:30", "a clock change skips"),
            ("end", "2027-03-01T08:00", "The end must be after the start"),
            ("coordinates", "42.33 N, 83.05", "This place was not found"),
            ("coordinates", "", "This place was not found"),
            ("work", "juggling", "Choose a kind of work"),
            ("progress", "lost", "Choose the progress"),
            ("crew", "x" * 251, "250 characters"),
        ):
            page = await correct(client, booking, name="Typed", **{field: text})
            assert (page.status_code, form_of(page, "correct")["name"]) == (400, "Typed")
            assert words in text_of(page) and re.search(f'name="{field}"[^>]* aria-invalid', page.text)
    assert await stored(harness, booking) == booking


async def test_a_newer_edit_is_never_overwritten(harness):
    booking = harness.book()
    address, theirs = f"/bookings/{booking.id}", replace(booking, end=booking.end + HOUR)
    async with signed_in(harness) as client:
        form = form_of(await client.get(address), "correct") | {"crew": "Mine"}
        slot = form_of(await client.get(address + SLOTS), "move")
        await harness.service.database.write(put_bookings, [theirs], NOW)
        assert (await submit(client, f"{address}/move", **slot)).status_code == 409
        refused = await submit(client, f"{address}/correct", **form)
        assert (refused.status_code, await stored(harness, booking)) == (409, theirs)
        for _ in range(2):  # a double click
            page = await submit(client, f"{address}/correct", **form_of(refused, "correct"))
            assert (page.status_code, text_of(page).count("changed the booking")) == (200, 1)
    assert await stored(harness, booking) == replace(theirs, crew="Mine")


async def test_a_slot_is_judged_again_when_taken_and_refused_once_it_has_begun(harness):
    booking = harness.book(CHICAGO)
    address = f"/bookings/{booking.id}"
    async with signed_in(harness) as client:
        slot = form_of(await client.get(address + SLOTS), "move")
        begun = slot | {"start": (NOW - HOUR).isoformat()}
        assert (await submit(client, f"{address}/move", **begun)).status_code == 409
        beyond = slot | {"start": (NOW + 6.9 * DAY).isoformat(), "end": (NOW + 7.2 * DAY).isoformat()}
        page = await submit(client, f"{address}/move", **beyond)
    assert page.status_code == 200 and 'class="card verdict" data-status="go"' not in page.text


async def test_a_synced_booking_links_to_its_record_and_is_not_changed_here(harness, monkeypatch):
    monkeypatch.setenv("WEATHERWYZE_DATAVERSE_URL", "https://example.invalid/main.aspx?appid=1")
    booking = harness.book(confirmed=NOW)
    address = f"/bookings/{booking.id}"
    record = (
        f"https://example.invalid/main.aspx?pagetype=entityrecord&etn=bookableresourcebooking&id={booking.id}"
    )
    async with signed_in(harness) as client:
        for page in (await client.get(address), await client.get(address + SLOTS)):
            assert html.escape(record) in page.text and not re.search('/(move|correct)"', page.text)
        assert (await submit(client, f"{address}/correct", crew="B")).status_code == 409


async def test_a_quick_check_saved_again_undoes_no_move(harness):
    fields = {"place": "48226", "start": SOON.isoformat(), "hours": "2", "work": "roofing", "name": "Porch"}
    async with signed_in(harness) as client:
        page = await submit(client, "/check", **fields)
        moved = form_of(page, "correct") | {"start": "2027-03-02T11:00"}
        await submit(client, f"{page.url.path}/correct", **moved)
        again = text_of(await submit(client, "/check", **fields))
    assert "11 am – 12 pm EST" in again and "Nothing was undone" in again


async def test_bookings_that_left_the_board_are_found_and_a_removed_one_keeps_its_record(
    harness, monkeypatch
):
    harness.book(name="Open")
    harness.book(name="Toit de l’école", crew="Nord", progress="cancelled")
    harness.book(name="Old", start=SOON - 3 * DAY)
    removed = harness.book(name="Mistake", crew="Nord")
    address = f"/bookings/{removed.id}"
    async with signed_in(harness) as client, harness.client() as api:

        async def found(**query):
            page = await client.get("/bookings", params=query)
            return re.findall(r'<th scope="row"><a[^>]*>([^<]*)', page.text)

        await client.get(address)
        assert (await api.delete(f"/api/data/v9.2/bookableresourcebookings({removed.id})")).status_code == 204
        assert (await api.get(f"/api/data/v9.2/bookableresourcebookings({removed.id})")).status_code == 404
        page = await client.get(address)
        assert "Mistake Removed" in text_of(page) and "data-status" not in page.text
        assert (await client.get(f"{address}/evidence")).status_code == 200
        assert (await client.get(address, headers={"HX-Request": "true"})).status_code == 404
        assert await found(q="", day="") == ["Toit de l’école", "Old", "Mistake"]
        assert await found(q="NORD l'ecole") == ["Toit de l’école"]
        assert await found(day="2027-03-01") == ["Old"]
        assert (await client.get("/bookings?day=9999-12-31")).status_code == 400
        monkeypatch.setattr(past, "MOST_SEARCHED", 1)
        assert "closed=1" in (await client.get("/bookings?q=old")).text
        assert await found(q="old", closed=1) == ["Old"]
