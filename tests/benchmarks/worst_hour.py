"""A line of storms crosses 500 crews while 20 boards are open, and the leader is killed in the middle.

Needs Caddy, and the PostgreSQL server that WEATHERWYZE_TEST_POSTGRESQL_URL names.
"""

import argparse
import json
import queue
import re
import statistics
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from math import inf

import httpx

from tests.benchmarks import scene
from tests.benchmarks.deployment import Deployment, copy_database
from tests.benchmarks.installation import installed
from tests.support.harness import HOUR, KEY, MINUTE, empty_postgresql
from tests.support.loopback import loopback
from weatherwyze.db.database import Database
from weatherwyze.demo.weather import Box, InventedAlert, InventedFlash
from weatherwyze.people.crews import put_crews

CREWS, BOARDS, WARNINGS, ONE_SILENT_IN, ANSWERING_AT_ONCE = 500, 20, 10, 10, 10
GATEWAY_SECONDS, REFRESH_SECONDS, ANSWER_SECONDS, DOWN_SECONDS = 0.3, 30, 20, 60
LAST_MESSAGE_SECONDS = 400  # after the last warning: time for its silent crews' supervisors to be told
WEST_EDGE, STRIP_DEGREES = -104.6, 1.25


def strip_of(crew_number):
    return int((scene.site(crew_number)[1] - WEST_EDGE) // STRIP_DEGREES)


def supervisor_of(phone):
    return phone.replace("+1313", "+1248")


class Phones:
    """The SMS gateway. Most crews answer each Stop from its link."""

    def __init__(self, silent):
        self.messages, self._silent, self._to_answer = defaultdict(list), silent, queue.SimpleQueue()
        self.answers = Counter()

    def __call__(self, request):
        phone, text, now = (
            request.url.path.strip("/"),
            json.loads(request.content)["message"],
            time.monotonic(),
        )
        self.messages[phone].append((now, text))
        if phone not in self._silent and (link := re.search(r"/c/\S+", text)):
            self._to_answer.put((now + ANSWER_SECONDS, link[0]))
        return httpx.Response(200)

    def first(self, phone, word):
        return min((at for at, text in self.messages[phone].copy() if word in text), default=inf)

    def answer(self, deployment, over):
        with deployment.browser() as browser:
            while not over.is_set():
                try:
                    due, link = self._to_answer.get(timeout=1)
                except queue.Empty:
                    continue
                over.wait(due - time.monotonic())
                browser.get(link)
                self.answers[browser.post(link).status_code] += 1


def watch_a_board(deployment, delay, over):
    """The seconds that each refresh took, which are infinite for one that failed."""
    taken = []
    with deployment.browser() as browser:
        assert browser.post("/sign-in", data={"key": KEY}).is_redirect
        while not over.wait(REFRESH_SECONDS if taken else delay):
            began = time.monotonic()
            reply = browser.get("/", headers={"HX-Request": "true"})
            taken.append(time.monotonic() - began if reply.is_success else inf)
            if not reply.is_success:
                print(f"A board got {reply.status_code}.", flush=True)
    return taken


def cross_the_crews(upstream, crews, phones, leader, seconds):
    """Issues one warning for each strip of crews, from west to east. Returns when each was issued."""
    issued, began = [], time.monotonic()
    for strip in range(WARNINGS):
        time.sleep(max(0, began + seconds * strip / (WARNINGS - 1) - time.monotonic()))
        now, west = upstream.clock(), WEST_EDGE + strip * STRIP_DEGREES
        area = Box(31.9, west, 32.4, west + STRIP_DEGREES)
        event = "Severe Thunderstorm Warning"
        upstream.add_alert(
            InventedAlert(f"line.{strip}", "US", event, area, now, now + HOUR, issued=now, sent_as="polygon")
        )
        issued.append(time.monotonic())
        under = [number for number in range(len(crews)) if strip_of(number) == strip]
        flashed = now + 2 * MINUTE
        upstream.world.flashes += [InventedFlash(flashed, *scene.site(number)) for number in under]
        if strip == WARNINGS // 2:
            # The worst moment: the first of this warning's messages has left, and the rest have not.
            while time.monotonic() < issued[-1] + 90 and all(
                phones.first(crews[number].phone, event) == inf for number in under
            ):
                time.sleep(0.02)
            leader.kill()
            restart = threading.Timer(DOWN_SECONDS, leader.start)
            restart.start()
    time.sleep(LAST_MESSAGE_SECONDS)
    return issued


def spread(seconds):
    ordered = sorted(seconds)
    p95 = ordered[int(0.95 * (len(ordered) - 1))]
    return f"median {statistics.median(ordered):.2f} s, p95 {p95:.2f} s, longest {ordered[-1]:.2f} s"


def report(crews, silent, phones, issued, refreshes, replicas):
    delays = [
        phones.first(crew.phone, "Severe Thunderstorm") - issued[strip_of(number)]
        for number, crew in enumerate(crews)
    ]
    copies = Counter((phone, text) for phone, got in phones.messages.items() for _, text in got)
    told = {crew.phone for crew in crews if phones.messages[supervisor_of(crew.phone)]}
    print(f"From a warning's issue to its crew's message: {spread(delays)}")
    print(f"Crews that never heard of their warning: {delays.count(inf)} of {len(crews)}")
    print(f"Messages: {copies.total()}, of which {copies.total() - len(copies)} were copies")
    print(
        f"Answers by status (303 is taken, and 410 a link that a newer one replaced): {dict(phones.answers)}"
    )
    print(f"Supervisors told: {len(told & silent)} of {len(silent)} due, and {len(told - silent)} others")
    print(f"Boards: {len(refreshes)} refreshes, {refreshes.count(inf)} failed; {spread(refreshes)}")
    print("Peak memory of each replica:", *(f"{replica.peak_megabytes:.0f} MB" for replica in replicas))


def main(count, minutes):
    with installed(scene.load_grid(), count) as installation, empty_postgresql() as database_url:
        upstream, prepared = installation.upstream, installation.settings["database_url"]
        installation.age_the_grids(30 * MINUTE)
        crews = installation.send_crews_out(CREWS)
        with closing(Database(prepared)) as database, database.writing() as connection:
            put_crews(
                connection, [crew._replace(supervisor_phone=supervisor_of(crew.phone)) for crew in crews]
            )
        copy_database(prepared, database_url)
        silent = {crew.phone for crew in crews[::ONE_SILENT_IN]}
        phones, over = Phones(silent), threading.Event()
        upstream.world.merges_quiet_files = False
        upstream.clock.run()
        with loopback(phones, latency=GATEWAY_SECONDS) as gateway:
            sms_url = f"json://127.0.0.1:{gateway.server_port}/{{to}}"
            deployment = Deployment(installation, database_url=database_url, sms_url=sms_url)
            with deployment.running(), ThreadPoolExecutor(BOARDS + ANSWERING_AT_ONCE) as people:
                answering = [people.submit(phones.answer, deployment, over) for _ in range(ANSWERING_AT_ONCE)]
                delays = (REFRESH_SECONDS * number / BOARDS for number in range(BOARDS))
                boards = [people.submit(watch_a_board, deployment, delay, over) for delay in delays]
                try:
                    storm_seconds = minutes * 60 - LAST_MESSAGE_SECONDS
                    issued = cross_the_crews(upstream, crews, phones, deployment.replicas[0], storm_seconds)
                finally:
                    over.set()
                for each in answering:
                    each.result()
        refreshes = [seconds for board in boards for seconds in board.result()]
        report(crews, silent, phones, issued, refreshes, deployment.replicas)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bookings", type=int, default=10_000)
    parser.add_argument("--minutes", type=float, default=60, help="at least 8")
    asked = parser.parse_args()
    main(asked.bookings, asked.minutes)
