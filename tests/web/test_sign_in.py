import asyncio
import re
from collections import Counter
from uuid import uuid4

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from tests.support.harness import DAY, KEY, MINUTE, running
from tests.support.pages import signed_in, submit, text_of
from weatherwyze.answering.sender import CREW_PAGE
from weatherwyze.web.app import create_web

pytestmark = pytest.mark.anyio

OPEN_TO_ALL = {("GET", "/sign-in"), ("POST", "/sign-in"), ("GET", "/prefer")}


def stranger(harness, root="http://127.0.0.1", address="127.0.0.1"):
    transport = httpx.ASGITransport(create_web(harness.service), client=(address, 1))
    return httpx.AsyncClient(transport=transport, base_url=root)


def every_route(harness):
    routes = {
        (method, re.sub(r"{\w+}", str(uuid4()), route.path))
        for route in iter_route_contexts(create_web(harness.service).routes)
        for method in route.methods or ()
        if not route.path.startswith(CREW_PAGE)  # its link is its secret
    }
    assert len(routes) > 15
    return routes - OPEN_TO_ALL


async def test_no_route_answers_a_stranger(harness):
    async with stranger(harness) as client:
        for method, path in every_route(harness):
            answer = await client.request(method, path, headers={"Authorization": f"Bearer {KEY}"})
            assert (answer.status_code, answer.headers["location"][:8]) == (303, "/sign-in"), path


async def test_no_route_lets_a_reader_change_anything(harness):
    async with signed_in(harness, harness.service.keys.add("Wall screen", "reader")) as client:
        for method, path in every_route(harness) - {("POST", "/sign-out")}:
            if method != "GET":
                answer = await submit(client, path)
                assert answer.status_code == 403, path
                assert "This needs the dispatcher role" in text_of(answer)
        checked = await client.get("/check", params={"place": "48226", "work": "roofing"})
        assert "Go, until" in text_of(checked)
        assert "Save as a booking" not in checked.text
        assert "/uploads" not in checked.text
        assert (await submit(client, "/sign-out")).url.path == "/sign-in"


async def test_no_route_takes_a_form_without_the_sessions_own_token(harness):
    async with signed_in(harness) as client, signed_in(harness) as other:
        others_token = re.search(r'name="form_token" value="(\w+)"', (await other.get("/")).text)[1]
        for method, path in every_route(harness):
            if method != "GET":
                for token in ("", "é", others_token):
                    assert (await client.post(path, data={"form_token": token})).status_code == 403, path


async def test_another_site_cannot_sign_a_browser_in(harness):
    async with stranger(harness) as client:
        answer = await client.post("/sign-in", data={"key": KEY}, headers={"Sec-Fetch-Site": "cross-site"})
    assert answer.status_code == 403
    assert "set-cookie" not in answer.headers


@pytest.mark.parametrize(
    ("root", "headers", "secure"),
    [
        ("http://127.0.0.1", {}, False),
        ("http://127.0.0.1", {"Origin": "https://weather.example.com"}, True),
        ("https://localhost", {}, True),
        ("http://weather.example.com", {}, True),
    ],
)
async def test_the_cookie_is_secure_except_on_plain_loopback(harness, root, headers, secure):
    async with stranger(harness, root) as client:
        cookie = (await client.post("/sign-in", data={"key": KEY}, headers=headers)).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and KEY not in cookie
    assert ("Secure" in cookie) == secure


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/?status=stop", "/?status=stop"),
        *(
            (other, "/")
            for other in ("//example.com", "/\\example.com", "/\t/example.com", "https://example.com")
        ),
    ],
)
async def test_redirects_stay_on_this_site(harness, wanted, reached):
    async with stranger(harness) as client:
        assert (await client.post("/sign-in", data={"key": KEY, "next": wanted})).headers[
            "location"
        ] == reached
        preferred = await client.get("/prefer?language=fr", headers={"Referer": wanted})
        assert preferred.headers["location"] == reached


async def test_wrong_keys_are_limited_by_address_and_for_a_time(harness_on_each_database):
    harness = harness_on_each_database

    async def attempt(key, address="192.0.2.1"):
        async with stranger(harness, address=address) as client:
            return (await client.post("/sign-in", data={"key": key})).status_code

    assert [await attempt(KEY) for _ in range(2)] == [303, 303]
    assert [await attempt("wrong") for _ in range(11)] == [401] * 10 + [429]
    assert await attempt(KEY) == 429
    assert await attempt(KEY, "192.0.2.2") == 303
    harness.clock.advance(5 * MINUTE)
    assert await attempt(KEY) == 303


async def test_a_session_works_on_another_replica_until_it_is_signed_out(database_url):
    async with (
        running(database_url=database_url) as one,
        running(database_url=database_url) as two,
        signed_in(one) as first,
        stranger(two) as second,
    ):
        second.cookies.update(first.cookies)
        assert (await second.get("/")).status_code == 200
        await submit(first, "/sign-out")
        assert (await second.get("/")).status_code == 303


async def test_a_session_ends_with_its_key_or_after_a_week(harness):
    key = harness.service.keys.add("Night desk", "dispatcher")
    async with signed_in(harness, key) as revoked, signed_in(harness) as aged:
        harness.service.keys.revoke("Night desk")
        refresh = await revoked.get("/", headers={"HX-Request": "true"})
        assert (refresh.status_code, refresh.headers["hx-refresh"]) == (401, "true")
        assert (await aged.get("/")).status_code == 200
        harness.clock.advance(7 * DAY)
        assert (await aged.get("/")).status_code == 303


async def test_only_the_demo_takes_a_key_in_the_address(harness):
    async with stranger(harness) as client:
        assert (await client.get("/demo", params={"key": KEY})).status_code == 404


async def test_a_large_form_is_refused(harness):
    async def endless():
        while True:
            yield b"key=" + b"x" * 4000

    async with stranger(harness) as client:
        assert (await client.post("/sign-in", data={"key": "x" * 20_000})).status_code == 413
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        assert (await client.post("/sign-in", content=endless(), headers=form)).status_code == 413


@pytest.mark.parametrize(("key", "statuses"), [(KEY, {303: 20}), ("wrong", {401: 10, 429: 10})])
async def test_of_twenty_keys_sent_together_from_one_office_only_wrong_ones_count(harness, key, statuses):
    async with stranger(harness) as client:
        replies = await asyncio.gather(*(client.post("/sign-in", data={"key": key}) for _ in range(20)))
    assert Counter(reply.status_code for reply in replies) == statuses
