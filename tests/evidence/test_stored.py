"""Whatever a release stored opens whole in every later one."""

import sqlite3
from contextlib import closing

import pytest

from tests.evidence.make_stored import ICE, ROOF, STOPPED, STORED
from tests.support.dispatch import Dispatch, receiving
from tests.support.harness import MINUTE, NOW, SettableClock, running
from weatherwyze import __version__
from weatherwyze.answering.answers import unanswered
from weatherwyze.bookings.acts import acts_of
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.evidence.replay import replay

# The drive's limits now apply to a roofer too, so the visibility that these files lack is named.
CHANGED_SINCE = {"0.1.0": ["gaps"]}

each_release = pytest.mark.parametrize("folder", sorted(STORED.glob("*/")), ids=lambda folder: folder.name)


def test_this_version_has_its_fixtures():
    assert (STORED / __version__).is_dir(), "run python -m tests.evidence.make_stored"


@each_release
def test_its_export_replays(folder):
    replayed = replay(folder / "evidence.zip")
    assert [each.entry.record.verdict.status for each in replayed] == ["go", "caution", "stop"]
    changed = CHANGED_SINCE.get(folder.name, [])
    assert [[text.split(":")[0] for text in each.differences] for each in replayed] == [[], changed, changed]


@each_release
@pytest.mark.anyio
async def test_its_database_opens_replays_and_sends_what_it_owed(folder, tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "weatherwyze.db")) as connection:
        connection.executescript((folder / "database.sql").read_text(encoding="utf-8"))
    with receiving() as receiver:
        monkeypatch.setenv("WEATHERWYZE_NOTIFY_URLS", receiver.url)
        async with running(SettableClock(NOW + 34 * MINUTE)) as harness:
            dispatch = Dispatch(harness, receiver)
            stored = await harness.service.database.read(bookings_by_id, [ROOF, ICE])
            assert stored[ROOF].stored_verdict.last_verdict().alerts[0].event.en == "High Wind Warning"
            go, stop, *_ = await dispatch.history(stored[ICE].booking)
            assert (go.status, stop.status, stop.told[0].named) == ("go", "stop", True)
            await dispatch.assert_everything_replays(tmp_path, but=CHANGED_SINCE.get(folder.name, ()))
            assert [title for title, _ in await dispatch.deliver()] == ["Stop: 1 booking"]

            dispatch.world.alerts = [dispatch.alert("wind", "High Wind Warning")]
            assert await dispatch.minutes() == []  # it remembers that this was announced

            if folder.name not in ("0.1.0", "0.2.0"):
                read = harness.service.database.read
                first, *_ = (
                    each
                    for each in await read(unanswered, harness.clock())
                    if each.call.booking_id == STOPPED
                )
                assert (first.stored.rulings.stops[0].reason, first.crew.language) == ("Loose boards", "fr")
                assert [act.kind for act in await read(acts_of, STOPPED)] == ["asked", "stopped"]
