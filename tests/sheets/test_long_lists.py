"""A list that is too long for one transaction is saved and undone in parts."""

import asyncio
from dataclasses import replace
from uuid import uuid4

import pytest

from tests.sheets.test_import import DESK, PLAIN, board, kinds, line, origin, planned, saved, stored
from tests.support.pages import signed_in, text_of
from tests.web.test_uploads import save, upload
from weatherwyze.bookings.edits import put_bookings
from weatherwyze.sheets import saving, undoing
from weatherwyze.sheets.lists import recent_imports
from weatherwyze.sheets.saving import Consent, OutOfDate, save_in_parts
from weatherwyze.sheets.undoing import plan_undo, undo_at_any_length

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def parts_of_two(monkeypatch):
    monkeypatch.setattr("weatherwyze.db.batches._BATCH", 2)
    for name in ("uploads", "undoing"):
        monkeypatch.setattr(f"weatherwyze.sheets.{name}.MAX_ROWS_AT_ONCE", 2)


def five_jobs(hour=10):
    return PLAIN + "".join(line(name, hour) for name in "ABCDE")


def hours(harness):
    return [int(each.split()[1]) for each in board(harness)]


def latest(harness):
    with harness.service.database.reading() as connection:
        return recent_imports(connection, harness.clock())[0]


async def saved_in_parts(harness, rows, key=None, digest=None):
    consent = Consent(DESK.name, digest or planned(harness, rows).digest)
    await save_in_parts(
        harness.service.database, key or uuid4(), rows, origin(harness), consent, harness.clock
    )


async def undone_in_parts(harness):
    database, key = harness.service.database, latest(harness).id
    seen = await database.read(plan_undo, key, harness.clock())
    await undo_at_any_length(database, key, seen.digest, DESK.name, harness.clock)


def in_the_second_part(monkeypatch, module, happening):
    """Runs `happening` inside that part's transaction, once its bookings are written."""
    add_acts, calls = module.add_acts, []

    def counted(connection, acts):
        calls.append(acts)
        if len(calls) == 2:
            happening(connection)
        add_acts(connection, acts)

    monkeypatch.setattr(module, "add_acts", counted)


def crash(_):
    raise OSError("No space left on device")


async def test_a_long_list_is_saved_from_its_preview_and_undone(harness_on_each_database):
    harness = harness_on_each_database
    async with signed_in(harness) as client:
        assert "Saved: 5 added." in text_of(await save(client, await upload(client, five_jobs())))
    assert hours(harness) == [10] * 5
    await undone_in_parts(harness)
    assert (hours(harness), latest(harness).undone_by) == ([], DESK.name)


async def test_a_double_click_saves_once_and_an_old_preview_nothing(harness, read):
    rows, key = read(five_jobs()), uuid4()
    digest = planned(harness, rows).digest
    await asyncio.gather(*(saved_in_parts(harness, rows, key, digest) for _ in range(2)))
    with pytest.raises(OutOfDate):
        await saved_in_parts(harness, rows, digest=digest)
    assert (latest(harness).id, latest(harness).counts) == (key, {"new": 5})


@pytest.mark.parametrize("then", ["finished", "undone"])
async def test_an_import_that_is_cut_short_can_be(harness, read, monkeypatch, then):
    rows = read(five_jobs())
    in_the_second_part(monkeypatch, saving, crash)
    with pytest.raises(OSError, match="No space"):
        await saved_in_parts(harness, rows)
    first = latest(harness)
    assert (board(harness), first.counts) == (["A 10", "B 10"], {"new": 2, "unsaved": 3})
    if then == "finished":
        assert kinds(planned(harness, rows)) == ["unchanged"] * 2 + ["new"] * 3
        await saved_in_parts(harness, rows)
        assert (hours(harness), latest(harness).list_id) == ([10] * 5, first.list_id)
    else:
        await undone_in_parts(harness)
        assert hours(harness) == []


async def test_a_booking_that_is_changed_meanwhile_is_left_alone(harness, read, monkeypatch):
    saved(harness, read(five_jobs()))
    setting_out = replace(stored(harness)[-1].booking, progress="travelling")
    in_the_second_part(
        monkeypatch, saving, lambda connection: put_bookings(connection, [setting_out], harness.clock())
    )
    await saved_in_parts(harness, read(five_jobs(12)))
    assert board(harness) == ["A 12", "B 12", "C 12", "D 12", "E 10 travelling"]
    assert latest(harness).counts == {"changed": 4, "unsaved": 1}


async def test_an_undo_that_is_cut_short_can_be_finished(harness, read, monkeypatch):
    for hour in (10, 12):
        await saved_in_parts(harness, read(five_jobs(hour)))
    second = latest(harness).id
    in_the_second_part(monkeypatch, undoing, crash)
    with pytest.raises(OSError, match="No space"):
        await undone_in_parts(harness)
    assert (sorted(hours(harness)), latest(harness).undone_at) == ([10, 10, 12, 12, 12], None)
    await undone_in_parts(harness)
    assert (hours(harness), latest(harness).id, latest(harness).undone_by) == ([10] * 5, second, DESK.name)
