from dataclasses import replace
from uuid import UUID, uuid4

import pytest

from tests.support.harness import MINUTE, NOW
from weatherwyze.bookings.acts import acts_of
from weatherwyze.bookings.edits import delete_bookings, put_bookings, put_work_orders
from weatherwyze.bookings.queries import fetch_bookings, select_bookings
from weatherwyze.checking.rulings import stop_work
from weatherwyze.domain.spans import DAY, HOUR
from weatherwyze.people.callers import Caller
from weatherwyze.sheets import saving
from weatherwyze.sheets.jobs import booking_of, key_of
from weatherwyze.sheets.lists import recent_imports
from weatherwyze.sheets.matching import Origin
from weatherwyze.sheets.plan import plan_import
from weatherwyze.sheets.saving import Consent, OutOfDate, save_import
from weatherwyze.sheets.undoing import plan_undo, undo_import

pytestmark = pytest.mark.anyio

PLAIN = "Name,Start,End,Latitude,Longitude,Work,Booking Status,Booking ID\n"
EXPORT = PLAIN.replace("Booking ID", "(Do Not Modify) Booking").replace("itude", "itude (Work Order)")
DESK = Caller("Day desk", "dispatcher", "day")


def line(name, hour=10, day=3, latitude=None, status="", key=""):
    latitude = latitude or 42 + ord(name[0]) / 1000
    return f"{name},2027-03-0{day} {hour}:00,2027-03-0{day} 17:00,{latitude},-83.07,roofing,{status},{key}\n"


A, B, C = map(line, "ABC")


def origin(harness, owner="day", file_name="jobs.csv", **chosen):
    return Origin(file_name, owner, harness.clock(), **chosen)


def planned(harness, rows, **whose):
    with harness.service.database.reading() as connection:
        return plan_import(connection, rows, origin(harness, **whose), harness.clock())


def saved(harness, rows, plan=None, ticked=(), all_gone=False, **whose):
    plan = plan or planned(harness, rows, **whose)
    consent = Consent(DESK.name, plan.digest, ticked, all_gone)
    with harness.service.database.writing() as connection:
        save_import(connection, uuid4(), rows, origin(harness, **whose), consent, harness.clock())
    return plan


def undone(harness, seen=None, latest=0):
    with harness.service.database.writing() as connection:
        key = recent_imports(connection, harness.clock())[latest].id
        undo = plan_undo(connection, key, harness.clock())
        undo_import(connection, key, undo.digest if seen is None else seen, DESK.name, harness.clock())
    return {each.before.name: each.action for each in undo.reversals}


def kinds(plan):
    return [" ".join((change.kind, *change.doubts)) for change in plan.changes]


def stored(harness):
    with harness.service.database.reading() as connection:
        found = fetch_bookings(connection, select_bookings())
    return sorted(found, key=lambda each: (each.booking.name, each.booking.start))


def board(harness):
    """Names, with hours in Toronto and any progress."""
    bookings = (each.booking for each in stored(harness))
    return [f"{b.name} {b.start.hour - 5} {b.progress}".removesuffix(" scheduled") for b in bookings]


def edit(harness, name, **changes):
    [booking] = [each.booking for each in stored(harness) if each.booking.name == name]
    with harness.service.database.writing() as connection:
        put_bookings(connection, [replace(booking, **changes)], harness.clock())
    return booking


async def test_an_edited_list_with_no_ids_changes_its_jobs_and_can_be_undone(harness_on_each_database, read):
    harness = harness_on_each_database
    saved(harness, read(PLAIN + A + B + C))
    await harness.service.bookings.current([each.booking.id for each in stored(harness)])
    before, edited = stored(harness), read(PLAIN + line("A", 12) + B + line("D\0"))
    assert kinds(saved(harness, edited, all_gone=True)) == ["changed", "unchanged", "new", "gone"]
    assert board(harness) == ["A 12", "B 10", "C 10 cancelled", "D 10"]
    assert stored(harness)[1] == before[1] and stored(harness)[0].stored_verdict.status is None
    assert kinds(planned(harness, edited)) == ["unchanged"] * 3

    assert undone(harness) == {"A": "restore", "C": "restore", "D": "remove"}
    assert [each.booking for each in stored(harness)] == [each.booking for each in before]
    acts = await harness.service.database.read(acts_of, before[2].booking.id)
    assert [(act.by, act.edits[0].new) for act in acts] == [
        ("Day desk", "scheduled"),
        ("Day desk", "cancelled"),
    ]
    assert kinds(planned(harness, edited)) == ["changed", "unchanged", "new", "gone"]


@pytest.mark.parametrize(
    ("rows", "whose", "expected"),
    [
        (line("A", day=4) + line("B", day=4), {}, "new, new"),  # tomorrow's, with the same names
        (A + line("D", day=4) + line("E", day=4), {}, "unchanged, new, new"),
        (A + line("D"), {"owner": "night"}, "unchanged, new"),
        (A + line("B", 12), {"owner": "night", "file_name": "copy.csv"}, "unchanged, changed, gone"),
        (A + B + line("C", day=4), {}, "unchanged, unchanged, changed"),
        (A + B + line("C", latitude=43), {}, "unchanged, unchanged, changed"),
        (A + B + C.replace("C", "Z"), {}, "unchanged, unchanged, changed"),
        (A + B + C + line("C", 14), {}, "unchanged, unchanged, unchanged, new"),  # a second visit
        (A + B + line("C", 12) + line("C", 14), {}, "unchanged, unchanged, new, new, gone"),
        (A + B + line("C", 25), {}, "unchanged, unchanged, left_out"),  # unreadable, and so not gone
        (A + B + line("C", status="Annulée"), {}, "unchanged, unchanged, closed"),
        (A + B + line("C", status="Canceled") + C, {}, "unchanged, unchanged, left_out, unchanged"),
        (A + B + line("C", status="Cancel requested"), {}, "unchanged, unchanged, unchanged"),
        (A + B + C + line("D", status="Completed"), {}, "unchanged, unchanged, unchanged, left_out"),
        (A + B + line("C", key="B-3"), {}, "unchanged, unchanged, unchanged"),
        (A + line("B", 12), {"list_choice": "new"}, "unchanged, new"),
    ],
)
async def test_what_a_second_file_would_do(harness, read, rows, whose, expected):
    saved(harness, read(PLAIN + A + B + C))
    assert ", ".join(kinds(planned(harness, read(PLAIN + rows), **whose))) == expected


async def test_the_dispatcher_can_name_the_list_that_a_file_replaces(harness, read):
    saved(harness, read(PLAIN + A))
    list_id = planned(harness, read(PLAIN + A)).edition_of.list_id
    assert kinds(planned(harness, read(PLAIN + line("A", day=4)), list_choice=list_id)) == ["changed"]


async def test_a_job_that_recurs_is_not_moved_to_another_day(harness, read):
    saved(harness, read(PLAIN + line("A", day=3) + line("A", day=4)))
    plan = planned(harness, read(PLAIN + line("A", day=4) + line("A", day=5)))
    assert kinds(plan) == ["unchanged", "new", "gone"]


@pytest.mark.parametrize(("header", "key"), [(EXPORT, uuid4()), (PLAIN, "B-17")], ids=["export", "plain"])
async def test_a_row_with_an_id_is_updated_and_then_closed(harness, read, header, key):
    saved(harness, read(header + line("A", key=key)))
    assert kinds(saved(harness, read(header + line("A", 12, day=4, key=key)))) == ["changed"]
    assert kinds(saved(harness, read(header + line("A", 25, status="Terminé", key=key)))) == ["closed"]
    assert board(harness) == ["A 12 completed"]


async def test_an_id_that_is_used_again_overwrites_nothing(harness, read):
    saved(harness, read(PLAIN + line("A", key=1)))
    other = read(PLAIN + line("Z", key=1))
    assert "Another job, “A”" in saved(harness, other).changes[0].note.text("en")
    assert (board(harness), kinds(planned(harness, other))) == (["A 10", "Z 10"], ["unchanged"])


async def test_another_lists_job_at_the_same_place_needs_a_tick_to_overwrite(harness, read):
    saved(harness, read(PLAIN + line("A", key=1)))
    rows = read(PLAIN + line("Antenna", 12, key=1))
    assert kinds(saved(harness, rows, owner="night")) == ["changed other_list"]
    assert board(harness) == ["A 10"]


async def test_a_job_that_is_gone_is_watched_until_it_is_ticked(harness, read):
    saved(harness, read(PLAIN + A + B + C + line("D")))
    edit(harness, "C", progress="on_site")
    shorter = read(PLAIN + A + B)
    assert kinds(saved(harness, shorter))[2:] in (["gone crew_out", "gone"], ["gone", "gone crew_out"])
    assert board(harness)[2:] == ["C 10 on_site", "D 10"]
    saved(harness, shorter, all_gone=True)
    assert board(harness)[2:] == ["C 10 on_site", "D 10 cancelled"]
    saved(harness, shorter, ticked={2})
    assert board(harness)[2] == "C 10 cancelled"
    saved(harness, read(PLAIN + A + B + C))
    assert board(harness)[2] == "C 10"


async def test_what_a_person_did_here_outlasts_the_same_file(harness, read):
    rows = read(PLAIN + A + B + C + line("D"))
    saved(harness, rows)
    edit(harness, "A", start=rows[0].start + HOUR)
    edit(harness, "B", progress="cancelled")
    await harness.service.database.write(delete_bookings, [edit(harness, "C").id])
    edit(harness, "D", progress="on_site")
    assert kinds(saved(harness, rows)) == ["changed edited_here", "left_out", "new removed_here", "unchanged"]
    assert board(harness) == ["A 11", "B 10 cancelled", "D 10 on_site"]
    saved(harness, read(PLAIN + A + line("B", 12) + C + line("D", status="Completed")), ticked={0, 2})
    assert board(harness) == ["A 10", "B 10 cancelled", "B 12", "C 10", "D 10 on_site"]


@pytest.mark.parametrize("since", [{"progress": "on_site"}, {"end": NOW + 2 * DAY}])
async def test_nothing_is_saved_if_the_preview_no_longer_holds(harness, read, since):
    saved(harness, read(PLAIN + A + B))
    rows = read(PLAIN + line("A", status="Cancelled") + B + C)
    plan = planned(harness, rows)
    edit(harness, "A", **since)
    with pytest.raises(OutOfDate):
        saved(harness, rows, plan)
    assert len(stored(harness)) == 2


async def test_an_undo_leaves_what_people_have_touched_since(harness, read):
    rows = read(PLAIN + A + B + C + line("D"))
    saved(harness, rows)
    edit(harness, "A", start=rows[0].start + HOUR)
    edit(harness, "B", progress="on_site")
    await stop_work(harness.service.bookings, edit(harness, "C").id, DESK, "Ice")
    with pytest.raises(OutOfDate):
        undone(harness, seen="another plan")
    assert undone(harness) == {"A": "keep", "B": "keep", "C": "keep", "D": "remove"}
    assert board(harness) == ["A 11", "B 10 on_site", "C 10"]


async def test_editions_are_undone_latest_first(harness, read):
    for hour in (10, 12):
        saved(harness, read(PLAIN + line("A", hour)))
        harness.clock.advance(MINUTE)
    with pytest.raises(OutOfDate):
        undone(harness, latest=1)
    assert [undone(harness), undone(harness, latest=1)] == [{"A": "restore"}, {"A": "remove"}]


async def test_bookings_that_release_0_2_0_imported_join_a_list(harness, read):
    rows = read(PLAIN + A + B + C)
    assert key_of(rows[0]) == UUID("41a3f078-c6cc-5bed-82b3-45323b460d04")
    with harness.service.database.writing() as connection:
        put_work_orders(connection, [booking_of(row).order for row in rows], NOW)
        put_bookings(connection, [booking_of(row).booking for row in rows], NOW)
    assert kinds(saved(harness, read(PLAIN + A + line("B", 12)), ticked={1})) == [
        "unchanged",
        "changed other_list",
    ]
    assert board(harness) == ["A 10", "B 12", "C 10"]
    assert kinds(planned(harness, read(PLAIN + A))) == ["unchanged", "gone"]


async def test_rows_that_are_not_saved_are_each_reported(harness, read):
    synced, other = harness.book(confirmed=NOW), uuid4()
    rows = line("A", key=synced.id) + line("B", key=other) * 2 + line("B", 13, key=other)
    plan = saved(harness, read(EXPORT + rows))
    assert [change.note and change.note.text("en")[:26] for change in plan.changes] == [
        "This booking is synced fro",
        None,
        "It repeats row 3, so it wa",
        "It has the same booking ID",
    ]
    assert stored(harness)[1].booking == synced


async def test_a_failure_part_way_saves_nothing(harness, read, monkeypatch):
    def fail(*_):
        raise OSError("disk full")

    monkeypatch.setattr(saving, "prune_imports", fail)
    with pytest.raises(OSError, match="disk full"):
        saved(harness, read(PLAIN + A))
    assert stored(harness) == []
