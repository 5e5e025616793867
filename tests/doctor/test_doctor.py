"""The command, with every address on loopback."""

import os
import re
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from urllib.parse import parse_qsl

import httpx
import pytest
from alembic import command
from sqlalchemy import create_engine, inspect
from typer.testing import CliRunner

from tests.support.fake_dataverse.entra import SECRET
from tests.support.fake_dataverse.tenant import FakeTenant, serving
from tests.support.harness import empty_postgresql
from tests.support.loopback import loopback
from weatherwyze.cli.main import app
from weatherwyze.db.database import Database, migration_config
from weatherwyze.demo.places import TOWNS, US_PLACES
from weatherwyze.demo.services import InventedServices, classify, urls_under
from weatherwyze.demo.weather import World
from weatherwyze.doctor.database import examine_database
from weatherwyze.doctor.environment import KINDS, examine_environment, usable
from weatherwyze.doctor.examination import findings_of
from weatherwyze.domain.spans import system_clock
from weatherwyze.feeds.registry import FEEDS
from weatherwyze.people.crews import Crew, put_crews
from weatherwyze.settings import FromEnvironment, Settings

HIDDEN = "hunter2hunter2"


@pytest.fixture
def set_up(monkeypatch):
    def set_up(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"WEATHERWYZE_{name.upper()}", str(value))

    return set_up


@pytest.fixture(autouse=True)
def weather(set_up):
    """The default addresses are the real services', so no test goes without this."""
    services = InventedServices(World(system_clock, towns=list(TOWNS), us_places=list(US_PLACES)))
    with loopback(services.handle) as server:
        set_up(**urls_under(server.url), requests_per_second=1000)
        yield services


@pytest.fixture
def no_feeds(monkeypatch):
    monkeypatch.setattr("weatherwyze.doctor.feeds.SOURCES", [])


@pytest.fixture
def closed():
    """A loopback address that refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def receiver():
    """It is dispatch's channel, the gateways, the service's public face and an OpenID provider."""

    def handle(request):
        path, root = request.url.path, server.url
        if path == "/healthz":
            return httpx.Response(200, json={"status": "ok"})
        if path == "/.well-known/openid-configuration":
            endpoints = {"authorization_endpoint": f"{root}/authorize", "token_endpoint": f"{root}/token"}
            return httpx.Response(200, json={"issuer": root, **endpoints})
        if path == "/token":
            assert dict(parse_qsl(request.content.decode()))["grant_type"] == "authorization_code"
            knows = request.headers["Authorization"] == httpx.BasicAuth("board", HIDDEN)._auth_header
            return httpx.Response(400, json={"error": "invalid_grant" if knows else "invalid_client"})
        server.messages.append(path)
        return httpx.Response(403 if "refusing" in path else 200)

    with loopback(handle) as server:
        server.messages, server.apprise = [], server.url.replace("http", "json")
        yield server


class Report:
    def __init__(self, code, text):
        self.code, self.text = code, text
        self.lines = re.findall(r"^(ok|warning|failed|not set up) +(.+?): (.*)", text, re.MULTILINE)
        assert HIDDEN not in text and "Traceback" not in text

    def __getitem__(self, subject):
        return [outcome for outcome, about, _ in self.lines if about.startswith(subject)]

    @property
    def feeds(self):
        """Those that are not ok."""
        assert len(self["Feed"]) == len(FEEDS)
        return {name: self[f"Feed {name}"][0] for name in FEEDS if self[f"Feed {name}"] != ["ok"]}


def doctor(*options):
    result = CliRunner().invoke(app, ["doctor", *options], catch_exceptions=False)
    return Report(result.exit_code, result.output)


def database_findings():
    return list(findings_of([examine_database(Settings.load())]))


def test_a_first_run_reads_every_feed_warns_that_a_stop_reaches_nobody_and_creates_nothing(tmp_path):
    report = doctor()
    assert (report.code, report.feeds) == (0, {})
    for subject in ("Database", "Channels", "Gateways", "Public address"):
        assert report[subject] == ["warning"]
    assert report["Sign-in"] == report["Tenant"] == ["not set up"]
    assert list(tmp_path.iterdir()) == []


def test_a_whole_set_up_is_tried_and_nothing_is_sent_or_changed(
    no_feeds, set_up, receiver, tmp_path, monkeypatch
):
    with closing(Database(os.environ["WEATHERWYZE_DATABASE_URL"])) as database, database.writing() as writing:
        put_crews(writing, [Crew("Alder", "+13135550101"), Crew("Birch")])
    stored = (tmp_path / "weatherwyze.db").read_bytes()
    set_up(contact="ops@example.com", api_key=HIDDEN * 2, public_url=receiver.url, dataverse_write_back=True)
    set_up(notify_urls=f"{receiver.apprise}/{HIDDEN}", sms_url=f"{receiver.apprise}/{{to}}")
    set_up(oidc_issuer=receiver.url, oidc_client_id="board", oidc_client_secret=HIDDEN)
    with serving(FakeTenant(system_clock), tmp_path, monkeypatch) as tenant:
        tenant.add_tile_columns()
        report = doctor()
    assert report.code == 0 and SECRET not in report.text
    for subject in ("Settings", "Policy", "Database", "Keys", "Sign-in", "Tenant, write privilege"):
        assert report[subject] == ["ok"]
    assert report["Channel"] == report["SMS gateway"] == ["warning"]
    assert report.text.count("nothing was sent") == 2
    assert "a Stop would not reach 1: Birch" in report.text
    assert "answers, but no phone can reach it" in report.text
    assert (receiver.messages, tenant.writes) == ([], [])
    assert (tmp_path / "weatherwyze.db").read_bytes() == stored


def test_messages_are_sent_when_asked_for(no_feeds, set_up, receiver):
    set_up(
        notify_urls=f"nothing://here,{receiver.apprise}/taking,{receiver.apprise}/refusing",
        territory_urls="{",
    )
    set_up(sms_url=f"{receiver.apprise}/{{to}}", email_url=f"{receiver.apprise}/no-recipient")
    report = doctor("--send", "--to", "(313) 555-0101")
    assert (report.code, report["Channel"]) == (1, ["failed", "ok", "failed"])
    assert (report["SMS gateway"], report["E-mail gateway"]) == (["ok"], ["failed"])
    assert sorted(receiver.messages) == ["/+13135550101", "/refusing", "/taking"]


def test_every_mistake_is_reported_in_one_run(set_up, receiver, closed, tmp_path, monkeypatch):
    set_up(language="de", api_key=HIDDEN, map_tiles="nowhere", notify_url=HIDDEN, policy=tmp_path / "none")
    set_up(database_url=f"postgresql://app:x@{HIDDEN}@{closed}/weather", notify_urls=f"nothing://{HIDDEN}")
    set_up(oidc_issuer=receiver.url, oidc_client_id="board", oidc_client_secret="expired")
    set_up(public_url=receiver.url, dataverse_client_secret=HIDDEN, lightning=False)
    monkeypatch.setenv("WEATHERWISE_UNITS", "us")
    report = doctor()
    assert (report.code, report["Settings"].count("failed")) == (1, 3)
    assert "Did you mean WEATHERWYZE_NOTIFY_URLS?" in report.text
    assert "Did you mean WEATHERWYZE_UNITS?" in report.text
    for subject in ("Policy", "Database", "Channels", "Sign-in", "Tenant"):
        assert report[subject] == ["failed"]
    assert "refuses this client" in report.text
    assert report.feeds == {"glm_east": "not set up", "glm_west": "not set up"}


def test_the_default_is_not_asked_in_place_of_an_invalid_address(set_up, weather, monkeypatch):
    default = Settings.load().nws_url
    monkeypatch.setattr(Settings.model_fields["nws_url"], "default", default)
    set_up(nws_url="not an address", lightning=False)
    assert usable(Settings).nws_url.host == "127.0.0.1"
    report = doctor()
    assert report["Feed nws"] == ["failed", "failed"]
    assert "nws" not in {source for source, _ in weather.requests}


def test_a_reply_that_arrives_is_not_enough(weather):
    def tamper(request, response):
        match classify(request):
            case ("eccc", "alerts"):
                return httpx.Response(200, json=response.json() | {"numberMatched": 5})
            case ("nws", "grid"):
                grid = response.json()
                grid["properties"]["updateTime"] = (system_clock() - timedelta(days=2)).isoformat()
                return httpx.Response(200, json=grid)
            case ("metar", _) | ("geomet", "value"):
                return httpx.Response(200, text="<html>Sign in to the proxy")
            case ("glm", "file") if "west" in request.url.path:
                return httpx.Response(200, content=b"damaged")
        return response

    weather.tamper = tamper
    failed = ("nws_forecasts", "eccc_alerts", "eccc_models", "glm_west", "metar")
    assert doctor().feeds == dict.fromkeys(failed, "failed")


def test_each_feed_that_is_down_names_its_setting(set_up, closed):
    set_up(**(urls := urls_under(f"http://{closed}")))
    report = doctor()
    assert (report.code, report.feeds) == (1, dict.fromkeys(FEEDS, "failed"))
    assert all(f"Check WEATHERWYZE_{name.upper()}," in report.text for name in urls)
    assert "Check its address" not in report.text


@pytest.mark.slow
def test_it_ends_though_a_channel_never_answers(set_up):
    script = (
        "from weatherwyze.doctor import examination, feeds; examination.SECONDS = 3; feeds.SOURCES = [];"
        "from weatherwyze.notifying import channels; channels.TIMEOUT_SECONDS = 3600;"
        "from weatherwyze.cli.main import main; main()"
    )
    with socket.create_server(("127.0.0.1", 0)) as silent:
        set_up(notify_urls=f"json://127.0.0.1:{silent.getsockname()[1]}")
        words = [sys.executable, "-c", script, "doctor", "--send"]
        ended = subprocess.run(words, capture_output=True, text=True, timeout=120)
    report = Report(ended.returncode, ended.stdout + ended.stderr)
    assert (report.code, report["Channel"], report["Tenant"]) == (1, ["failed"], ["not set up"])
    assert "no answer within 3 s" in report.text


@pytest.mark.unmigrated
def test_an_old_database_is_left_for_the_next_start_to_migrate(database_url, set_up):
    set_up(database_url=database_url)
    engine = create_engine(database_url.replace("postgresql:", "postgresql+psycopg:"))
    config = migration_config()
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "9")
    [finding] = database_findings()
    assert finding.outcome == "warning" and "The next start will migrate it" in finding.advice
    assert not inspect(engine).has_table("crews")
    engine.dispose()
    Database(database_url).close()
    assert database_findings()[0].outcome == "ok"


def test_a_newer_database_fails(tmp_path):
    with closing(sqlite3.connect(tmp_path / "weatherwyze.db")) as newer:
        newer.executescript("CREATE TABLE alembic_version AS SELECT '999' AS version_num")
    [finding] = database_findings()
    assert finding.outcome == "failed" and "a newer WeatherWyze" in finding.detail


def test_a_read_only_server_fails(set_up, monkeypatch):
    with empty_postgresql() as url, monkeypatch.context() as patch:
        set_up(database_url=url)
        patch.setenv("PGOPTIONS", "-c default_transaction_read_only=on")
        [finding] = database_findings()
    assert (finding.outcome, finding.detail) == ("failed", "PostgreSQL does not let this user write")


def test_every_kind_of_setting_is_known():
    assert set(KINDS) == set(FromEnvironment.__subclasses__())


def test_settings_that_are_only_wrong_together_are_not_ok(monkeypatch):
    monkeypatch.setenv("WEATHERWYZE_CONTACT", "ops@example.com")
    monkeypatch.setenv("WEATHERWYZE_OIDC_CLIENT_ID", "weatherwyze")
    (finding,) = findings_of([examine_environment(Settings.load())])
    assert finding.outcome == "failed" and "also needs WEATHERWYZE_OIDC_ISSUER" in finding.detail
