"""The setting, the test command, and what fits through each kind of channel."""

import json
from dataclasses import replace
from urllib.parse import urlencode
from uuid import uuid4

import httpx
import pytest
from apprise import Apprise
from typer.testing import CliRunner

from tests.support.dispatch import Dispatch, receiving
from tests.support.fake_dataverse.entra import self_signed
from tests.support.harness import NOW
from tests.support.loopback import loopback
from weatherwyze.cli.main import app
from weatherwyze.notifying import load_channels
from weatherwyze.notifying.channels import kind_of
from weatherwyze.settings import SettingsError
from weatherwyze.text.messages import Reader, compose, trial_message
from weatherwyze.text.notices import WordedNotice, in_order

URLS = "WEATHERWYZE_NOTIFY_URLS"
STOP = WordedNotice(uuid4(), "stop", False, "scheduled", NOW, "UTC", "Job: Stop, " + "x" * 70, "y" * 300)


SMS = f"twilio://AC{'a' * 32}:{'b' * 32}@15555550100/15555550101"
MAIL = "mailto://user:s3cret@example.com?to=a@example.com,b@example.com"
TEAMS_PATH = "/powerautomate/automations/direct/workflows/0a1b2c/triggers/manual/paths/invoke"
TEAMS_QUERY = {"api-version": "1", "sp": "/triggers/manual/run", "sv": "1.0", "sig": "s3cret"}
TEAMS_HOST = "invented.00.environment.api.powerplatform.com"
TEAMS = f"https://{TEAMS_HOST}{TEAMS_PATH}?{urlencode(TEAMS_QUERY)}"


def labels(monkeypatch, *urls):
    monkeypatch.setenv(URLS, " ".join(urls))
    return [channel.label for channel in load_channels()]


def test_channels_know_their_kind_and_room_and_a_repeated_address_is_one(monkeypatch):
    monkeypatch.setenv(URLS, f"{SMS} {TEAMS},{MAIL}, {SMS}")
    assert [(kind_of(channel.label), channel.room) for channel in load_channels()] == [
        ("twilio", 160),
        ("workflows", 1000),
        ("email", 32768),
    ]


def test_each_address_has_its_own_label_in_any_order(monkeypatch):
    urls = [SMS, SMS[:-1] + "2", MAIL, MAIL.replace("b@", "c@"), MAIL.replace("s3cret", "other"), TEAMS]
    forwards = labels(monkeypatch, *urls)
    assert len(set(forwards)) == len(urls)
    assert labels(monkeypatch, *reversed(urls)) == forwards[::-1]


def test_a_label_says_nothing_of_a_password(monkeypatch):
    assert labels(monkeypatch, MAIL) == labels(monkeypatch, MAIL.replace("s3cret", "another"))


@pytest.mark.anyio
async def test_a_slow_service_is_waited_for(monkeypatch):
    monkeypatch.setattr("apprise.url.URLBase.socket_read_timeout", 0.01)  # in place of its 4 seconds
    with loopback(lambda _: httpx.Response(200), latency=0.2) as server:
        monkeypatch.setenv(URLS, server.url.replace("http", "json"))
        assert await load_channels()[0].send(trial_message("en"))


@pytest.mark.anyio
async def test_a_pasted_teams_url_is_posted_to_as_it_stands(monkeypatch, tmp_path):
    received = []

    def take(request):
        received.append(request)
        return httpx.Response(202)

    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    with loopback(take, tls=self_signed(tmp_path / "ca.pem")) as server:
        # apprise knows a pasted URL by its host, so the host is swapped once it has been read.
        local = Apprise.instantiate(TEAMS).url().replace(TEAMS_HOST, server.url.removeprefix("https://"))
        assert local.startswith("workflow://127.0.0.1:")
        monkeypatch.setenv(URLS, local)
        assert await load_channels()[0].send(trial_message("en"))
    (request,) = received
    assert (request.method, request.url.path, dict(request.url.params)) == ("POST", TEAMS_PATH, TEAMS_QUERY)
    (card,) = json.loads(request.content)["attachments"]
    assert card["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert "This is a test" in card["content"]["body"][-1]["text"]


@pytest.mark.parametrize(
    "url", ["nosuch://s3cret", "s3cret", "slack://s3cret", "json://127.0.0.1 nosuch://s3cret"]
)
def test_a_bad_address_is_refused_without_being_quoted(monkeypatch, url):
    monkeypatch.setenv(URLS, url)
    with pytest.raises(SettingsError, match=URLS) as refusal:
        load_channels()
    assert "s3cret" not in str(refusal.value)


def test_the_test_command_reports_each_channel(monkeypatch):
    with receiving() as good, receiving() as bad:
        bad.down = True
        monkeypatch.setenv(URLS, f"{good.url} {bad.url}")
        result = CliRunner().invoke(app, ["notify", "test"])
    assert result.exit_code == 1
    first, second = (channel.label for channel in load_channels())
    assert result.output == f"{first}: sent\n{second}: FAILED: it refused the message or did not answer\n"
    assert good.messages == [("WeatherWyze", "This is a test. Weather changes will arrive here.")]


def test_the_test_command_needs_a_channel():
    result = CliRunner().invoke(app, ["notify", "test"])
    assert (result.exit_code, f"{URLS} is not set" in result.output) == (2, True)


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("room", [160, 1000, 2000])
@pytest.mark.parametrize("true_at", [None, NOW])
@pytest.mark.parametrize("eased", [False, True])
def test_a_message_fits_its_channel_and_counts_the_rest(language, room, true_at, eased):
    message = compose([replace(STOP, eased=eased)] * 200, Reader(language), room, true_at)
    text = "\r\n".join([message.title, *message.lines])
    assert len(text) <= room
    assert "Job" in text
    assert message.lines[-1].split()[1] == str(200 - message.named)
    assert ("all-clear" in text or "Pas une fin" in text) == eased


def test_the_worst_comes_first_and_only_a_bookings_newest_notice_is_said():
    def other(**fields):
        return replace(STOP, booking_id=uuid4(), **fields)

    notices = {
        1: replace(STOP, eased=True),
        2: other(eased=True, progress="on_site"),
        3: other(status="caution", progress="on_site"),
        4: STOP,
        5: other(progress="on_site"),
    }
    assert in_order(notices) == [5, 4, 3, 2]


@pytest.mark.anyio
@pytest.mark.parametrize("markup", ["text", "markdown", "html"])
async def test_names_stay_text(harness, receiver, monkeypatch, markup):
    received = []

    def take(request):
        received.append(json.loads(request.content)["message"])
        return httpx.Response(200)

    with loopback(take) as server:
        monkeypatch.setenv(URLS, f"{server.url.replace('http', 'json')}?format={markup}")
        dispatch = Dispatch(harness, receiver)
        dispatch.book(name="<at>Boss</at> @everyone [a](b)\nGo: *all* & clear", crew="<!channel>")
        dispatch.world.alerts = [dispatch.alert("a", "Tornado Warning")]
        await dispatch.minutes()
    (text,) = received
    assert not set(text) & set("<>[]@\n")
    assert {"text": "Go: *all* & clear", "markdown": r"\*all\*", "html": "&amp;"}[markup] in text
