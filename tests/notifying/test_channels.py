"""The setting, the test command, and what fits through each kind of channel."""

import json
from dataclasses import replace
from uuid import uuid4

import httpx
import pytest
from typer.testing import CliRunner

from tests.support.dispatch import Dispatch, receiving
from tests.support.harness import NOW
from tests.support.loopback import loopback
from weatherwyze.cli.main import app
from weatherwyze.notifying import load_channels
from weatherwyze.settings import SettingsError
from weatherwyze.text.messages import BookingNotice, compose, in_order

URLS = "WEATHERWYZE_NOTIFY_URLS"
STOP = BookingNotice(uuid4(), "stop", False, "scheduled", NOW, "UTC", "Job: Stop, " + "x" * 70, "y" * 300)


def test_channels_are_labelled_by_kind_and_know_their_room(monkeypatch):
    sms = f"twilio://AC{'a' * 32}:{'b' * 32}@15555550100/15555550101"
    mail = "mailto://user:s3cret@example.com?to=a@example.com,b@example.com"
    monkeypatch.setenv(URLS, f"{sms} workflows://example.com/flow/signature,{mail}, {sms}")
    assert [(channel.label, channel.room) for channel in load_channels()] == [
        ("twilio", 160),
        ("workflows", 1000),
        ("email", 32768),
        ("twilio-2", 160),
    ]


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
    assert result.output == "json: sent\njson-2: FAILED: it refused the message or did not answer\n"
    assert good.messages == [("WeatherWyze", "This is a test. Weather changes will arrive here.")]


def test_the_test_command_needs_a_channel():
    result = CliRunner().invoke(app, ["notify", "test"])
    assert (result.exit_code, f"{URLS} is not set" in result.output) == (2, True)


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("room", [160, 1000, 2000])
@pytest.mark.parametrize("true_at", [None, NOW])
@pytest.mark.parametrize("eased", [False, True])
def test_a_message_fits_its_channel_and_counts_the_rest(language, room, true_at, eased):
    message = compose([replace(STOP, eased=eased)] * 200, language, room, true_at)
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
