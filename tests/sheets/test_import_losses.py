"""What people entered here outlasts a later file."""

from dataclasses import replace

import pytest

from tests.sheets.test_import import DESK, PLAIN, A, B, board, kinds, line, planned, saved, stored, undone
from tests.support.harness import MINUTE
from tests.support.pages import rows_of, signed_in
from tests.web.test_uploads import finished, upload
from weatherwyze.bookings.edits import put_work_orders
from weatherwyze.checking.rulings import stop_work

pytestmark = pytest.mark.anyio


def enter(harness, **values):
    """On the first booking's work order."""
    order = stored(harness)[0].order
    with harness.service.database.writing() as connection:
        put_work_orders(connection, [replace(order, **values)], harness.clock())


def with_column(header, value, row=A):
    return PLAIN.replace("\n", f",{header}\n") + row.replace("\n", f",{value}\n")


def begin(harness):
    harness.clock.advance(stored(harness)[0].booking.start - harness.clock() + MINUTE)


async def test_a_job_that_is_cancelled_and_booked_again_keeps_its_height_and_machine(harness, read):
    saved(harness, read(PLAIN + A))
    enter(harness, height=60.0, equipment="Lift")
    plan = saved(harness, read(PLAIN + line("A", status="Cancelled") + line("A", day=4) + B))
    assert kinds(plan) == ["closed", "new", "new"]
    assert plan.changes[1].note.text("en").startswith("It takes the height")
    tailored = [(each.order.height, each.order.equipment) for each in stored(harness)]
    assert tailored == [(60, "Lift"), (60, "Lift"), (None, None)]


async def test_a_height_from_the_file_is_for_its_own_row_alone(harness, read):
    saved(harness, read(with_column("Height", "60 m")))
    saved(harness, read(PLAIN + A + line("A", day=4)))
    assert [each.order.height for each in stored(harness)] == [60, None]


async def test_a_height_entered_here_still_needs_a_tick_after_a_file_that_left_it_out(harness, read):
    saved(harness, read(PLAIN + A))
    enter(harness, height=60.0)
    assert kinds(saved(harness, read(PLAIN + A))) == ["unchanged"]
    assert kinds(planned(harness, read(with_column("Height", "5 m")))) == ["changed edited_here"]


async def test_a_stopped_job_that_has_begun_is_moved_with_its_stop(harness, read):
    saved(harness, read(PLAIN + A + B))
    begin(harness)
    await stop_work(harness.service.bookings, stored(harness)[0].booking.id, DESK, "Ice")
    plan = saved(harness, read(PLAIN + line("A", 12, day=4) + B), ticked={0})
    assert (kinds(plan), board(harness)) == (["changed crew_out", "unchanged"], ["A 12", "B 10"])
    assert stored(harness)[0].rulings.stops


async def test_a_crew_that_is_out_is_not_taken_off_its_job_without_a_tick(harness, read):
    saved(harness, read(with_column("Crew", "North")))
    assert kinds(planned(harness, read(PLAIN + A))) == ["changed"]
    begin(harness)
    assert kinds(planned(harness, read(PLAIN + A))) == ["changed crew_out"]


async def test_one_crews_cancelled_row_does_not_close_anothers_booking(harness, read):
    saved(harness, read(with_column("Crew", "North")))
    rows = read(with_column("Crew", "South", line("A", status="Cancelled")))
    assert kinds(planned(harness, rows)) == ["left_out", "gone"]


async def test_a_job_with_a_mistyped_id_is_not_gone(harness, read):
    saved(harness, read(PLAIN + line("A", key=1) + line("B", key=2)))
    rows = read(PLAIN + line("A", key=1) + line("B", key=1))
    assert kinds(planned(harness, rows)) == ["unchanged", "left_out"]


async def test_an_undo_leaves_a_booking_whose_address_was_entered_since(harness, read):
    saved(harness, read(PLAIN + A + B))
    enter(harness, address1="1 Depot Road")
    assert undone(harness) == {"A": "keep", "B": "remove"}


async def status_of_the_first(harness):
    key = stored(harness)[0].booking.id
    return (await harness.service.bookings.current([key]))[key].stored_verdict.status


async def test_an_undo_brings_old_coordinates_back_with_their_doubt(harness, read):
    saved(harness, read(PLAIN + line("A", key=1)))
    enter(harness, address1="1 Depot Road")
    enter(harness, address1="9 Other Street")
    assert kinds(saved(harness, read(PLAIN + line("A", key=1, latitude=42.5)))) == ["changed"]
    assert await status_of_the_first(harness) == "go"
    assert undone(harness) == {"A": "restore"}
    assert await status_of_the_first(harness) == "unknown"


async def test_an_undo_takes_back_a_doubt_that_the_import_raised(harness, read):
    for code in ("48226", "48201"):
        saved(harness, read(with_column("Postal code", code, line("A", key=1, latitude=42.33))))
    assert stored(harness)[0].order.readdressed
    undone(harness)
    assert (stored(harness)[0].order.postal_code, stored(harness)[0].order.readdressed) == ("48226", False)


async def test_a_repeated_row_shows_its_bookings_stop(harness, read):
    saved(harness, read(PLAIN + A))
    await stop_work(harness.service.bookings, stored(harness)[0].booking.id, DESK, "Ice")
    async with signed_in(harness) as client:
        assert rows_of(await upload(client, PLAIN + A + A)) == [("A", "stop"), ("A", "stop")]


async def test_a_preview_is_judged_again_when_its_booking_is_edited(harness_on_each_database, read):
    harness = harness_on_each_database
    saved(harness, read(PLAIN + A))
    async with signed_in(harness) as client:
        page = await upload(client, PLAIN + A)
        assert rows_of(page) == [("A", "go")]
        enter(harness, address1="1 Depot Road")
        enter(harness, address1="9 Other Street")  # so its coordinates are in doubt
        assert rows_of(await finished(client, await client.get(page.url))) == [("A", "unknown")]
