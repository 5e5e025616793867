from dataclasses import replace
from uuid import uuid4

import pytest

from tests.support.harness import NOW
from weatherwyze.bookings.edits import put_bookings
from weatherwyze.bookings.queries import fetch_bookings, select_bookings
from weatherwyze.sheets import saving as sheet_import
from weatherwyze.sheets.saving import import_rows

pytestmark = pytest.mark.anyio

PLAIN = "Name,Work Order,Start,End,Latitude,Longitude,Work\n"
EXPORT = "(Do Not Modify) Booking,Work Order,Start,End,Latitude (Work Order),Longitude (Work Order),Work\n"
NUMBERED = PLAIN.replace("Name", "Booking ID")


def line(first="Roof", hour=10, latitude=42.36):
    return f"{first},00420,2027-03-02 {hour}:00,2027-03-02 17:00,{latitude},-83.07,roofing\n"


def stored(harness):
    with harness.service.database.reading() as connection:
        return sorted(fetch_bookings(connection, select_bookings()), key=lambda each: each.booking.start)


async def test_importing_twice_changes_nothing(harness_on_each_database, read):
    harness = harness_on_each_database
    first = await import_rows(harness.service, read(PLAIN + line("Ro\0of") + line(hour=12)))
    checked = await harness.service.bookings.current(first.added)
    again = await import_rows(harness.service, read(PLAIN + line(hour=12) + line()))
    assert (again.added, again.updated, set(again.unchanged)) == ([], [], set(first.added))
    assert stored(harness) == [checked[key] for key in first.added]
    assert [each.stored_verdict.status for each in stored(harness)] == ["go", "go"]


async def test_rows_that_share_a_name_and_work_order_stay_apart(harness, read):
    await import_rows(harness.service, read(PLAIN + line() + line(latitude=42.5)))
    await import_rows(harness.service, read(PLAIN + line(hour=12)))
    assert sorted(each.order.latitude for each in stored(harness)) == [42.36, 42.36, 42.5]


@pytest.mark.parametrize(
    ("header", "identity"), [(EXPORT, uuid4()), (NUMBERED, "B-17")], ids=["export", "plain"]
)
async def test_a_row_with_an_id_is_updated_and_keeps_its_progress(harness, read, header, identity):
    [key] = (await import_rows(harness.service, read(header + line(identity)))).added
    await harness.service.database.write(
        put_bookings, [replace(stored(harness)[0].booking, progress="on_site")], NOW
    )
    await harness.service.bookings.current([key])
    assert (await import_rows(harness.service, read(header + line(identity, hour=12)))).updated == [key]
    [moved] = stored(harness)
    assert (moved.booking.start.hour, moved.booking.progress, moved.stored_verdict.status) == (
        17,
        "on_site",
        None,
    )


async def test_a_closed_booking_is_reported_and_reopens_when_a_file_gives_it_a_new_time(harness, read):
    [key] = (await import_rows(harness.service, read(NUMBERED + line("B-17")))).added
    closed = replace(stored(harness)[0].booking, progress="cancelled")
    await harness.service.database.write(put_bookings, [closed], NOW)
    same = await import_rows(harness.service, read(NUMBERED + line("B-17")))
    assert "is not watched" in same.not_saved[2].text("en")
    assert (await import_rows(harness.service, read(NUMBERED + line("B-17", hour=12)))).updated == [key]
    assert stored(harness)[0].booking.progress == "scheduled"


async def test_rows_that_are_not_saved_are_each_reported(harness, read):
    synced, other = harness.book(confirmed=NOW), uuid4()
    rows = line(synced.id) + line(other, 12) + line(other, 12) + line(other, 13) + line(uuid4(), 25)
    imported = await import_rows(harness.service, read(EXPORT + rows))
    assert imported.added == [other]
    assert [message.text("en")[:34] for message in imported.not_saved.values()] == [
        "Row 2: This booking is synced from",
        "Row 4: It repeats row 3, so it was",
        "Row 5: It has the same booking ID ",
        'Row 6: "Start" holds "2027-03-02 2',
    ]
    assert stored(harness)[0].booking == synced


async def test_a_failure_part_way_saves_nothing(harness, read, monkeypatch):
    def fail_on_the_last(connection, bookings, now):
        if bookings[-1].name == "Last":
            raise OSError("disk full")
        put_bookings(connection, bookings, now)

    monkeypatch.setattr(sheet_import, "put_bookings", fail_on_the_last)
    with pytest.raises(OSError, match="disk full"):
        await import_rows(harness.service, read(PLAIN + "".join(map(line, [*range(1000), "Last"]))))
    assert stored(harness) == []
