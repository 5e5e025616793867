import pytest

from tests.support.harness import MONTREAL
from weatherwyze.app.readiness import readiness
from weatherwyze.app.watch import Watcher
from weatherwyze.store.bookings import bookings_by_id

pytestmark = pytest.mark.anyio


async def test_a_cycle_checks_both_countries(harness_on_each_database):
    h = harness_on_each_database
    ids = [h.book().id, h.book(MONTREAL).id]
    await Watcher(h.service).cycle()
    found = await h.service.database.read(bookings_by_id, ids)
    assert [found[key].held.status for key in ids] == ["go", "go"]
    assert (await readiness(h.service)).loop_alive
