"""The requests that real gateways would get, taken on loopback."""

import asyncio
import json
import socket
import threading
from email import message_from_bytes, policy
from urllib.parse import parse_qs

import httpx
import pytest
from aiosmtpd.controller import Controller
from apprise.plugins.slack import NotifySlack
from apprise.plugins.twilio import NotifyTwilio
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from tests.support.loopback import loopback
from tests.support.phones import CREW, PUBLIC, in_the_field, link_in
from weatherwyze.answering.gateways import Gateway, load_gateways
from weatherwyze.cli.main import app
from weatherwyze.notifying import load_channels
from weatherwyze.settings import Settings, SettingsError
from weatherwyze.text.crew_messages import CrewMessage, with_link
from weatherwyze.text.messages import Message

pytestmark = pytest.mark.anyio

TWILIO = f"twilio://AC{'a' * 32}:{'b' * 32}@15555550100/{{to}}"
LONG = Message("", ["x" * 250 + " https://weather.example.com/c/0123"], "stop")


@pytest.fixture
def twilio(monkeypatch):
    received = []

    def take(request):
        received.append(parse_qs(request.content.decode()))
        return httpx.Response(201, json={})

    with loopback(take) as server:
        monkeypatch.setattr(NotifyTwilio, "notify_sms_url", server.url + "/{sid}/Messages.json")
        yield received


async def test_no_send_waits_for_another_until_the_gateway_is_full():
    def take(_):
        all_arrived.wait(20)
        return httpx.Response(200)

    with loopback(take) as server:
        gateway = Gateway("sms", server.url.replace("http", "json") + "/{to}")
        all_arrived = threading.Barrier(gateway.width)
        assert await asyncio.gather(*(gateway.send(CREW, LONG) for _ in range(64))) == [True] * 64


async def test_a_send_that_never_ends_is_given_up(monkeypatch):
    monkeypatch.setattr("weatherwyze.notifying.channels.TIMEOUT_SECONDS", 0.01)
    monkeypatch.setattr("weatherwyze.answering.gateways.notify", lambda *_: ended.wait(20))
    ended = threading.Event()
    assert not await Gateway("sms", TWILIO).send(CREW, LONG)
    ended.set()


@pytest.mark.parametrize("options", ["", "?overflow=truncate", "?overflow=split"])
async def test_twilio_gets_one_whole_message_for_one_number(twilio, options):
    assert await Gateway("sms", TWILIO + options).send(CREW, LONG)
    assert twilio == [{"Body": LONG.lines, "From": ["+15555550100"], "To": [CREW]}]


async def test_a_number_that_apprise_drops_is_a_failure_and_not_a_message_to_the_sender(twilio):
    assert (await Gateway("sms", TWILIO).send("+1313", LONG), twilio) == (False, [])


async def test_slack_gets_text_that_mentions_nobody(monkeypatch):
    received = []

    def take(request):
        received.append(json.loads(request.content))
        return httpx.Response(200, text="ok")

    with loopback(take) as server:
        monkeypatch.setattr(NotifySlack, "webhook_url", server.url)
        monkeypatch.setenv(
            "WEATHERWYZE_NOTIFY_URLS", "slack://T0INVENTED/B0INVENTED/invented0123456789abcdef"
        )
        assert await load_channels()[0].send(
            Message("Stop: 1 booking", ["A & <!here>", PUBLIC + "/"], "stop")
        )
    (sent,) = received[0]["attachments"]
    assert (sent["title"], sent["text"].split("\n")[0]) == ("Stop: 1 booking", "A &amp; &lt;!here&gt;")
    assert PUBLIC + "/" in sent["text"]


class Mailbox:
    def __init__(self):
        self.mail = []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mail.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"


async def test_mail_goes_through_a_real_smtp_server_and_a_bad_address_fails_alone(receiver):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(
        mailbox := Mailbox(), "127.0.0.1", port, server_hostname="localhost", ready_timeout=30
    )
    server.start()
    try:
        url = f"mailto://127.0.0.1:{port}?from=weather@example.com&to={{to}}"
        async with in_the_field(receiver, sms_url=None, email_url=url) as field:
            field.on_site(email="alder+roof@example.com", language="fr")
            field.on_site("Birch", email="nobody@example.com", supervisor_email="lead@example.com")
            field.world.alerts = [field.alert("a", "Tornado Warning")]
            await field.weather()
            (to_crew, mail), (to_supervisor, _) = mailbox.mail
            page = await field.phone("POST", link_in(mail.get_body(("plain",)).get_content()))
            assert (page.status_code, await field.silent()) == (303, ["Birch"])
    finally:
        server.stop()
    assert (to_crew, to_supervisor) == (["alder+roof@example.com"], ["lead@example.com"])
    assert mail["subject"].startswith("Abritez-vous tout de suite")


@pytest.mark.parametrize(
    "url", ["json://127.0.0.1/s3cret", "nonsense://s3cret/{to}", "twilio://s3cret@1/{to}"]
)
def test_a_gateway_that_cannot_work_is_refused_without_being_quoted(url):
    with pytest.raises(SettingsError, match="WEATHERWYZE_SMS_URL") as refusal:
        load_gateways(Settings(sms_url=url))
    assert "s3cret" not in str(refusal.value)


@given(
    parts=st.tuples(*[st.text("é😀 a", max_size=most) for most in (600, 110, 95, 70)]),
    host=st.integers(5, 90),
)
def test_an_sms_fits_and_keeps_its_link(parts, host):
    link = f"https://{'h' * host}/bookings/{'0' * 36}"
    (text,) = with_link(CrewMessage(*parts, "Répondez :", "", True), link, as_sms=True).lines
    assert text.endswith(link)
    assert len(text.encode("utf-16-le")) <= 2 * 320


def test_the_test_command_tries_a_gateway(twilio, monkeypatch):
    monkeypatch.setenv("WEATHERWYZE_SMS_URL", TWILIO)
    result = CliRunner().invoke(app, ["notify", "test", "--to", "(313) 555-0101"])
    assert (result.output, twilio[0]["To"]) == ("sms: sent\n", [CREW])
    assert (
        "WEATHERWYZE_EMAIL_URL is not set"
        in CliRunner().invoke(app, ["notify", "test", "--to", "a@example.com"]).output
    )
