"""Signing in through a real OpenID provider on loopback."""

import os
import socket
import subprocess
from pathlib import Path

import httpx
import pytest
from authlib.integrations.starlette_client import StarletteOAuth2App
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc.jwk import RSAKey
from typer.testing import CliRunner

from tests.support.harness import HOUR, KEY, running
from tests.support.pages import signed_in, text_of
from weatherwyze.cli.main import app as command
from weatherwyze.web.app import create_web
from weatherwyze.web.visit import SESSION_COOKIE

pytestmark = pytest.mark.anyio

PUBLIC = "https://weather.example.com"
SUPERVISOR = {"name": "North supervisor", "tid": "t1", "oid": "o1", "roles": ["Reader", "Supervisor"]}


@pytest.fixture(scope="module")
def provider():
    environment = os.environ.get("WEATHERWYZE_TEST_OIDC")
    if not environment:
        pytest.skip("run .ci/oidc, then set WEATHERWYZE_TEST_OIDC=.venv-oidc")
    words = [Path(environment) / "bin" / "python", "-B", Path(__file__).with_name("provider.py")]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = server.stdout.readline().strip()
            assert port.isdigit(), "the provider did not start; its errors are in the captured output"
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
                yield client
        finally:
            server.kill()


def set_up(monkeypatch, **settings):
    for name, value in settings.items():
        monkeypatch.setenv(f"WEATHERWYZE_{name.upper()}", value)


@pytest.fixture
def registered(provider, monkeypatch):
    client = provider.post("/oauth2/clients", json={"redirect_uris": [f"{PUBLIC}/sign-in/callback"]}).json()
    set_up(
        monkeypatch,
        oidc_issuer=str(provider.base_url),
        oidc_client_id=client["client_id"],
        oidc_client_secret=client["client_secret"],
        public_url=PUBLIC,
    )
    return provider


def browser(harness):
    return httpx.AsyncClient(transport=httpx.ASGITransport(create_web(harness.service)), base_url=PUBLIC)


async def way_back(client, provider, claims=SUPERVISOR, wanted="/", answer=None, **changed):
    """Signs in at the provider, and gives the address that it sends the browser back to."""
    provider.put("/users/someone", json=claims)
    leaving = httpx.URL((await client.get("/sign-in/provider", params={"next": wanted})).headers["location"])
    returning = provider.post(leaving.copy_merge_params(changed), data=answer or {"sub": "someone"})
    return returning.headers["location"]


async def test_a_person_begins_on_one_replica_and_finishes_on_another(registered, database_url):
    async with running(database_url=database_url) as one, running(database_url=database_url) as two:
        first, second = browser(one), browser(two)
        assert (
            f'href="{PUBLIC}/sign-in/provider?next=%2Fcheck"'
            in (await first.get("/sign-in?next=/check")).text
        )
        back = await way_back(first, registered, wanted="/?status=stop&crew=A%20b")
        second.cookies.update(first.cookies)
        entered = await second.get(back)
        assert entered.headers["location"] == "/?status=stop&crew=A%20b"
        assert "Secure" in entered.headers.get_list("set-cookie")[0]
        token = second.cookies[SESSION_COOKIE]
        assert (await one.service.sessions.caller(token))[:2] == ("North supervisor", "supervisor")
        assert (await first.get(back)).status_code == 401  # a code works once
        one.clock.advance(16 * HOUR)
        assert await one.service.sessions.caller(token) is None


async def test_the_provider_is_given_the_verifier_of_its_challenge(registered, harness, monkeypatch):
    """This provider ignores PKCE, so the pair is compared here."""
    sent, client = {}, browser(harness)

    async def note(self, redirect_uri, **fields):
        sent.update(fields)
        return {}

    monkeypatch.setattr(StarletteOAuth2App, "fetch_access_token", note)
    asked = httpx.URL((await client.get("/sign-in/provider")).headers["location"]).params
    without_id_token = await client.get("/sign-in/callback", params={"state": asked["state"], "code": "c"})
    assert without_id_token.status_code == 401
    assert asked["code_challenge"] == create_s256_code_challenge(sent["code_verifier"])
    assert (asked["code_challenge_method"], sent["code_verifier"] in str(asked)) == ("S256", False)


async def test_no_role_is_no_entry_and_ends_the_persons_other_sessions(registered, harness):
    desk, phone = browser(harness), browser(harness)
    await desk.get(await way_back(desk, registered))
    assert (await desk.get("/check")).status_code == 200
    refused = await phone.get(await way_back(phone, registered, SUPERVISOR | {"roles": ["Owner"]}))
    assert (refused.status_code, "has no role" in text_of(refused)) == (403, True)
    assert [(await each.get("/check")).status_code for each in (desk, phone)] == [303, 303]


async def test_a_command_ends_the_sessions_of_people_and_not_of_keys(registered, harness):
    person = browser(harness)
    await person.get(await way_back(person, registered))
    async with signed_in(harness) as wall:
        assert CliRunner().invoke(command, ["keys", "end-sessions"]).stdout == "Sessions ended: 1.\n"
        assert [(await each.get("/check")).status_code for each in (person, wall)] == [303, 200]


async def test_only_the_browser_that_began_can_finish(registered, harness):
    ours, other = browser(harness), browser(harness)
    back = await way_back(ours, registered)
    assert (await other.get(back)).status_code == 400
    await other.get("/sign-in/provider")
    assert (await other.get(back)).status_code == 400
    assert (await ours.get(back)).status_code == 303


@pytest.mark.parametrize("fault", ["nonce", "issuer", "audience", "signature", "secret", "denied"])
async def test_an_answer_that_fails_a_check_is_refused(registered, harness, monkeypatch, capsys, fault):
    if fault == "secret":
        set_up(monkeypatch, oidc_client_secret="an-expired-secret")
    if fault == "signature":
        (real,) = registered.get("/jwks").json()["keys"]
        other = RSAKey.generate_key(2048, {"kid": real["kid"]}).as_dict(private=False)

        async def other_keys(self, force=False):
            return {"keys": [other]}

        monkeypatch.setattr(StarletteOAuth2App, "fetch_jwk_set", other_keys)
    claims = {"issuer": {"iss": "https://other.example.com"}, "audience": {"aud": "another-app"}}
    changes = {"nonce": {"nonce": "another"}, "denied": {"answer": {"action": "deny"}}}
    client = browser(harness)
    back = await way_back(client, registered, SUPERVISOR | claims.get(fault, {}), **changes.get(fault, {}))
    refused = await client.get(back)
    assert (refused.status_code, SESSION_COOKIE in client.cookies) == (401, False)
    logged = capsys.readouterr().out
    cause = {"signature": "bad_signature", "secret": "invalid_client", "denied": "access_denied"}
    assert cause.get(fault, "invalid_claim") in logged
    assert os.environ["WEATHERWYZE_OIDC_CLIENT_SECRET"] not in logged and "eyJ" not in logged


@pytest.mark.slow
async def test_keys_work_while_the_provider_is_silent(harness, monkeypatch):
    monkeypatch.setattr("weatherwyze.people.provider.ANSWER_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        issuer = f"http://127.0.0.1:{silent.getsockname()[1]}"
        set_up(monkeypatch, oidc_issuer=issuer, oidc_client_id="a", oidc_client_secret="b", public_url=PUBLIC)
        client = browser(harness)
        page = await client.get("/sign-in/provider")
    assert (page.status_code, "sign-in service is not answering" in text_of(page)) == (503, True)
    assert (await client.post("/sign-in", data={"key": KEY})).status_code == 303
