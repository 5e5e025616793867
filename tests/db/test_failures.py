"""What callers get from a database that is locked, read-only or gone."""

import asyncio
import threading

import pytest
from sqlalchemy.exc import OperationalError

from tests.support.broken_database import gone, locked, refusing_writes
from tests.support.harness import DETROIT, HOUR, SOON
from tests.support.odata import BOOKINGS, ORDERS
from tests.support.pages import signed_in, text_of
from weatherwyze.people.key_store import all_keys

pytestmark = pytest.mark.anyio

UNAVAILABLE = "the database is unavailable; try again shortly"
CHECK = {
    "latitude": DETROIT[0],
    "longitude": DETROIT[1],
    "start": SOON.isoformat(),
    "end": (SOON + HOUR).isoformat(),
    "work": "roofing",
}


@pytest.fixture
def harness(harness_on_each_database):
    return harness_on_each_database


async def test_reads_pass_any_number_of_waiting_writes(harness):
    database = harness.service.database
    harness.book()
    with locked(database):
        writes = [asyncio.create_task(database.write(all_keys)) for _ in range(50)]
        assert len((await harness.client().get(BOOKINGS)).json()["value"]) == 1
        assert not any(write.done() for write in writes)
    assert await asyncio.gather(*writes) == [[]] * 50


async def test_writes_give_up_on_a_lock_that_lasts(harness, monkeypatch):
    with locked(harness.service.database), monkeypatch.context() as impatient:
        impatient.setattr("weatherwyze.db.database.TURN_SECONDS", 0.05)
        replies = await asyncio.gather(*(harness.client().post(ORDERS, json={}) for _ in range(8)))
    assert [reply.status_code for reply in replies] == [503] * 8
    assert (await harness.client().post(ORDERS, json={})).status_code == 204


async def test_a_frozen_database_is_a_failure(harness, monkeypatch):
    monkeypatch.setattr("weatherwyze.db.database.ANSWER_SECONDS", 0.01)
    thaw = threading.Event()
    with pytest.raises(OperationalError, match="did not answer"):
        await harness.service.database.read(lambda _: thaw.wait(30))
    thaw.set()


async def test_a_refused_write_is_a_503_in_dataverses_shape(harness):
    with refusing_writes(harness.service.database):
        reply = await harness.client().post(ORDERS, json={})
    assert (reply.status_code, reply.json()) == (503, {"error": {"code": "", "message": UNAVAILABLE}})


async def test_with_no_database_each_door_answers_in_its_own_shape(harness):
    booking = harness.book()
    async with signed_in(harness) as browser:
        with gone(harness.service.database):
            rest = await harness.client().get(f"/api/v1/bookings/{booking.id}/verdict")
            odata, page = await harness.client().get(BOOKINGS), await browser.get("/")
    assert (rest.status_code, rest.json(), rest.headers["Retry-After"]) == (503, {"detail": UNAVAILABLE}, "5")
    assert (odata.status_code, odata.json()["error"]["message"]) == (503, UNAVAILABLE)
    assert (page.status_code, "The database is not answering" in text_of(page)) == (503, True)


async def test_with_no_database_a_known_key_still_gets_a_check(harness, monkeypatch):
    monkeypatch.setattr("weatherwyze.people.keys.REREAD_SECONDS", 0)
    keys = harness.service.keys
    known, revoked = keys.add("desk", "reader"), keys.add("former", "reader")
    keys.revoke("former")
    with gone(harness.service.database):
        assert (await harness.client(key=known).post("/api/v1/checks", json=CHECK)).json()["status"] == "go"
        for key in (revoked, "never-issued"):
            reply = await harness.client(key=key).post("/api/v1/checks", json=CHECK)
            assert (reply.status_code, reply.json()) == (503, {"detail": UNAVAILABLE})
