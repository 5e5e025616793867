"""Walks every route, so that a new one is covered without being listed."""

import re

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import select

from tests.support.harness import KEY, NOW
from tests.support.odata import BOOKINGS, ORDERS, hours
from weatherwyze.api.app import is_api_path
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.people.key_store import api_keys

pytestmark = pytest.mark.anyio

OPEN = {"/healthz", "/readyz"}
# They are POSTs for the sake of their bodies. Any other call but a GET must refuse a reader.
QUESTIONS = {"/api/v1/checks", "/api/v1/slots", "/api/v1/bookings/checks", "/api/v1/bookings/preview"}


def every_call(api, key):
    calls = [
        (method, re.sub(r"\{\w+(:\w+)?\}", str(key), route.path))
        for route in iter_route_contexts(api.routes)
        for method in route.methods or ()
    ]
    assert ("PATCH", f"{BOOKINGS}({key})") in calls
    return calls


def everything_entered(harness):
    with harness.service.database.reading() as connection:
        queries = (select(bookings.c.id, bookings.c.version), select(work_orders), select(api_keys))
        return [connection.execute(query).all() for query in queries]


async def test_every_route_but_health_needs_a_key(harness):
    api, keys = harness.api, harness.service.keys
    revoked = keys.add("former", "admin")
    keys.revoke("former")
    calls = every_call(api, harness.book().id)
    assert [path for _, path in calls if not is_api_path(path)] == []
    for key in (None, KEY[:-1], revoked):
        client = harness.client(api, key)
        let_in = {path for method, path in calls if (await client.request(method, path)).status_code != 401}
        assert let_in == OPEN & {path for _, path in calls}


async def test_a_reader_can_change_nothing(harness):
    api, booking = harness.api, harness.book()
    reader = harness.client(api, harness.service.keys.add("wallboard", "reader"))
    before = everything_entered(harness)
    for method, path in every_call(api, booking.id) + every_call(api, booking.work_order_id):
        reply = await reader.request(method, path, json=hours(NOW))
        if method not in ("GET", "HEAD") and path not in QUESTIONS:
            assert reply.status_code == 403, (method, path)
    assert everything_entered(harness) == before
    assert (await reader.get(f"{BOOKINGS}({booking.id})")).json()["wwz_status"] == "go"


async def test_a_dispatcher_writes_until_the_key_is_revoked(harness_on_each_database):
    keys = harness_on_each_database.service.keys
    dispatcher = harness_on_each_database.client(key=keys.add("desk", "dispatcher"))
    assert (await dispatcher.post(ORDERS, json={})).status_code == 204
    keys.revoke("desk")
    reply = await dispatcher.post(ORDERS, json={})
    assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert "key" in reply.json()["error"]["message"]


async def test_a_browser_gives_the_key_as_a_password_to_the_docs_only(harness):
    browser = harness.client(key=None)
    assert (await browser.get("/openapi.json", auth=("", KEY))).status_code == 200
    assert (await browser.get(BOOKINGS, auth=("", KEY))).status_code == 401


async def test_a_body_with_no_stated_length_is_limited_too(harness):
    async def chunks():
        for _ in range(11):
            yield b" " * 100_000

    reply = await harness.client().post(ORDERS, content=chunks())
    assert (reply.status_code, "1 MB" in reply.json()["error"]["message"]) == (413, True)
