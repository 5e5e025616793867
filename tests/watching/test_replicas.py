"""Real `weatherwyze serve` processes on one database, in real time, against loopback servers."""

import json
import os
import re
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import pytest
from sqlalchemy import select

from tests.support.harness import CHICAGO, HOUR, KEY, running
from tests.support.loopback import loopback
from tests.watching.support import shown, until, warning
from weatherwyze.demo.services import classify, urls_under
from weatherwyze.domain.spans import system_clock
from weatherwyze.notifying.outbox import outbox_lag
from weatherwyze.watching.lease import lease

pytestmark = [pytest.mark.anyio, pytest.mark.unmigrated]

TOKEN = "webhook-token-0123456789"
PROMISED_SECONDS = 90


@dataclass
class Replica:
    process: subprocess.Popen
    output: Path

    def said(self, text):
        return text in self.output.read_text()

    @property
    def url(self):
        found = re.search(r"http://127\.0\.0\.1:\d+", self.output.read_text())
        return found and found[0]


@dataclass
class Receiver:
    messages: list = field(default_factory=list)
    may_answer: threading.Event = field(default_factory=threading.Event)

    def handle(self, request):
        self.messages.append(json.loads(request.content)["message"])
        self.may_answer.wait(30)
        return httpx.Response(200)


@contextmanager
def serving(output, environment):
    command = [Path(sys.executable).with_name("weatherwyze"), "serve", "--port", "0"]
    with (
        output.open("w") as sink,
        subprocess.Popen(command, env=os.environ | environment, stdout=sink, stderr=sink) as process,
    ):
        try:
            yield Replica(process, output)
        finally:
            process.kill()


@pytest.fixture
async def site(database_url, tmp_path):
    """A harness that only books and reads, a receiver, and a function that starts a replica."""
    receiver = Receiver()
    async with running(system_clock, database_url=database_url) as h:
        with ExitStack() as stack:
            weather = stack.enter_context(loopback(h.upstream.handle)).url
            webhook = stack.enter_context(loopback(receiver.handle)).url.replace("http://", "json://")
            environment = {
                "WEATHERWYZE_API_KEY": KEY,
                "WEATHERWYZE_DATABASE_URL": database_url,
                **{f"WEATHERWYZE_{name.upper()}": url for name, url in urls_under(weather).items()},
                "WEATHERWYZE_NOTIFY_URLS": f"{webhook}/{TOKEN}?rto=30",
            }
            yield h, receiver, lambda name: stack.enter_context(serving(tmp_path / name, environment))
            receiver.may_answer.set()


async def start_two(start):
    """The leader, then the other."""
    replicas = [start("a.log"), start("b.log")]
    await until(lambda: all(replica.url for replica in replicas), 60)
    await until(lambda: any(replica.said("lease_taken") for replica in replicas))
    return sorted(replicas, key=lambda replica: not replica.said("lease_taken"))


def unsent(h):
    with h.service.database.reading() as connection:
        return outbox_lag(connection, h.clock())


async def test_killing_the_leader_mid_cycle_loses_no_change_and_no_message(site):
    h, receiver, start = site
    receiver.may_answer.set()
    leader, follower = await start_two(start)
    now, killed = h.clock(), threading.Event()
    h.world.alerts += [warning(start=now), warning(CHICAGO, start=now)]

    def hold_chicago(request, response):
        if classify(request) == ("nws", "point") and "41.88" in request.url.path:
            killed.wait(30)
        return response

    h.upstream.tamper = hold_chicago
    committed = h.book(start=now + HOUR, name="Committed")
    in_hand = h.book(CHICAGO, start=now + HOUR, name="In hand")
    await until(lambda: shown(h, committed) == "stop" and h.upstream.requests.total() >= 4)
    leader.process.kill()
    killed.set()
    assert h.upstream.requests == {("nws", "alerts"): 1, ("nws", "point"): 2, ("nws", "grid"): 1}
    assert (shown(h, in_hand), receiver.messages) == ("unknown", [])
    assert not follower.said("lease_taken")

    await until(lambda: shown(h, in_hand) == "stop" and not unsent(h), PROMISED_SECONDS)
    told = "\n".join(receiver.messages)
    assert (told.count("Committed"), told.count("In hand")) == (1, 1)
    # The successor asks for the list again only if the leader died before storing it.
    assert h.upstream.requests["nws", "alerts"] in (1, 2)
    async with httpx.AsyncClient(trust_env=False) as client:
        assert (await client.get(f"{follower.url}/readyz")).status_code == 200


async def test_sigterm_frees_the_lease_and_lets_a_send_finish(site):
    h, receiver, start = site
    h.world.alerts.append(warning(start=h.clock()))
    h.book(start=h.clock() + HOUR)
    replica = start("a.log")
    await until(lambda: receiver.messages, 60)

    def leased():
        with h.service.database.reading() as connection:
            return connection.execute(select(lease)).first()

    assert leased()
    replica.process.terminate()
    await until(lambda: not leased())
    receiver.may_answer.set()
    await until(lambda: replica.process.poll() is not None)
    assert (replica.process.returncode, unsent(h), len(receiver.messages)) == (0, 0, 1)
    assert not any(map(replica.said, (TOKEN, KEY, "Traceback")))
    lines = [json.loads(line) for line in replica.output.read_text().splitlines() if line.startswith("{")]
    assert {"lease_taken", "swept", "message_delivered"} <= {line["event"] for line in lines}
