"""`make bench`: each piece of work beside its yardstick, in one run, on loopback."""

import argparse
import asyncio
import itertools
import json
import os
import socket
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from math import inf
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx
from pynws.forecast import DetailedForecast

from tests.benchmarks import load, scene
from tests.support.harness import HOUR, KEY, MINUTE
from tests.support.judging import SITE
from tests.support.loopback import loopback
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.forecast import Forecast, Forecasts, Origin
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.question import Question
from weatherwyze.domain.spans import Span
from weatherwyze.feeds.fetch import Reply
from weatherwyze.feeds.nws.grid import parse_grid
from weatherwyze.policy.load import load_policy
from weatherwyze.text.report import report
from weatherwyze.text.speaker import speaker_for

ROUNDS, BATCH = 5, 100


def show(work, ours, theirs, unit, bound=None, *, at_least=False):
    ratio = ours / theirs
    met = "met" if bound and (ratio >= bound if at_least else ratio <= bound) else "MISSED"
    target = f"at {'least' if at_least else 'most'} {bound}: {met}" if bound else "no target"
    print(f"{work:<46}{ours:>9.2f} /{theirs:>9.2f} {unit:<4}= {ratio:6.3f}   {target}", flush=True)


def show_amount(work, amount, unit, most):
    met = "met" if amount <= most else "MISSED"
    print(f"{work:<46}{amount:>9.4g} {unit:<26}at most {most}: {met}", flush=True)


def medians(rounds):
    return map(statistics.median, zip(*rounds, strict=True))


def timed(work, times):
    began = time.perf_counter()
    for _ in range(times):
        work()
    return time.perf_counter() - began


def pynws_parse(grid):
    return DetailedForecast(json.loads(grid.content)["properties"])


def bytes_to_verdict(grid, _):
    policy, start = load_policy(None), grid.now + 24 * HOUR
    question = Question(SITE, Span(start, start + 4 * HOUR), policy.work_for("roofing"), policy)

    def ours():
        parsed = parse_grid(Reply("", grid.content, timedelta()), grid.now)
        forecast = Forecast(Origin("NWS", "forecaster", "", parsed.issued, parsed.confirmed), parsed.values)
        weather = Weather(Forecasts((forecast,)), AlertAnswer((), grid.now))
        assert report(speaker_for(judge(question, weather, grid.now)))["status"] != "unknown"

    def theirs():
        list(pynws_parse(grid).get_details_by_hour(start, 4))

    ours()
    rounds = [(timed(ours, 20) * 50, timed(theirs, 20) * 50) for _ in range(15)]
    show("Grid bytes to a verdict / pynws", *medians(rounds), "ms", 0.5)


class Installation(NamedTuple):
    """One database and one invented NWS, for any number of servers."""

    upstream: scene.Upstream
    settings: dict

    @contextmanager
    def serving(self, **settings):
        """Gives a client. The server watches by itself if the clock is running."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        behind = [str(self.upstream.clock.behind.total_seconds())] if self.upstream.clock.behind else []
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("WEATHERWYZE_")}
        process = subprocess.Popen(
            [sys.executable, "-m", "tests.benchmarks.server", str(port), *behind],
            env=inherited
            | {f"WEATHERWYZE_{name}": value for name, value in (self.settings | settings).items()},
        )
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=3600) as client:
                while process.poll() is None and not answers(client):
                    time.sleep(0.1)
                yield client
        finally:
            process.kill()
            process.wait()

    @contextmanager
    def booked(self, count, over=timedelta()):
        """A server that has stored and checked `count` bookings, evenly `over` so long by its clock."""
        clock = self.upstream.clock
        with self.serving(REQUESTS_PER_SECOND="100000") as client:
            for first in range(0, count, BATCH):
                clock.now += over * BATCH / count
                batch = {"first": first, "last": min(first + BATCH, count), "now": clock().isoformat()}
                client.post("/bench/book", params=batch).raise_for_status()
            clock.now += timedelta(seconds=31)  # so that the cycle reads a new list
            self.cycle(client, count)
            yield client

    def cycle(self, client, count):
        now = self.upstream.clock().isoformat()
        result = client.post("/bench/cycle", params={"now": now}).raise_for_status().json()
        assert (result["current"], result["unknown"]) == (count, 0), result
        return result


@contextmanager
def installed(grid):
    upstream = scene.Upstream(grid)
    with TemporaryDirectory() as folder, loopback(upstream.handle) as source:
        urls = dict.fromkeys(("NWS_URL", "ECCC_URL", "GEOMET_URL"), source.url)
        yield Installation(upstream, urls | {"API_KEY": KEY, "DATABASE_URL": f"sqlite:///{folder}/bench.db"})


def answers(client):
    try:
        return client.get("/healthz").is_success
    except httpx.ConnectError:
        return False


def checks(grid, sites=1):
    """Roofing at the first few booked sites. No two have the same window."""
    for number in itertools.count():
        latitude, longitude = scene.site(number % sites)
        start = grid.now + timedelta(seconds=number * 7919 % 500_009)
        window = {"start": start.isoformat(), "end": (start + 4 * HOUR).isoformat()}
        yield load.request(
            "/api/v1/checks", {"latitude": latitude, "longitude": longitude, "work": "roofing"} | window
        )


def warm_checks(grid, _):
    ours = iter(list(itertools.islice(checks(grid), 300_000)))
    empty = itertools.repeat(load.request("/bench/empty"))
    with installed(grid) as installation:
        installation.upstream.clock.run()
        with installation.serving() as client:
            port = client.base_url.port
            asyncio.run(load.rate(port, ours, 1))
            # Short turns, so that both meet the same changes in a shared machine's speed.
            rounds = [[asyncio.run(load.rate(port, each, 0.5)) for each in (ours, empty)] for _ in range(20)]
    show("Warm checks / an empty route", *medians(rounds), "a s", 0.2, at_least=True)


async def p99_while(client, grid, work):
    """Of checks made 5 ms apart for as long as `work` takes, in ms."""
    busy = asyncio.ensure_future(asyncio.to_thread(work))
    taken = await load.latencies(client.base_url.port, checks(grid), lambda: not busy.done(), pause=0.005)
    await busy
    return statistics.quantiles(taken, n=100, method="inclusive")[-1] * 1000


def new_list(installation, client, count, change):
    """Changes the national list, and has the watch read it and bring every booking up to date."""
    installation.upstream.clock.now += timedelta(seconds=61)
    change()
    return partial(installation.cycle, client, count)


def show_new_lists(name, installation, client, count, change, yardstick, bound=None):
    results = [new_list(installation, client, count, change)() for _ in range(ROUNDS)]
    median = {key: statistics.median(result[key] for result in results) for key in results[0]}
    show(name, median["seconds"], yardstick, "s", bound)
    print(f"  {median['changed']} verdicts changed; {median['cpu']:.2f} s of CPU")
    return results[-1]["megabytes"]


def pynws_on_the_grids_of(grid, count):
    return timed(lambda: pynws_parse(grid), min(scene.CELLS, count // scene.SITES_PER_CELL))


def new_alert_lists(grid, count):
    with installed(grid) as installation, installation.booked(count) as client:
        upstream, scope = installation.upstream, (installation, client, count)
        some, every, theirs = (
            upstream.replace_some_alerts,
            upstream.replace_every_alert,
            pynws_on_the_grids_of(grid, count),
        )
        name = f"A new list for {count:,} / pynws on their grids"
        show_amount("Peak memory", show_new_lists(name, *scope, some, theirs, 0.1), "MB", 500)
        rounds = [
            [
                asyncio.run(p99_while(client, grid, work))
                for work in (new_list(*scope, some), partial(time.sleep, 2))
            ]
            for _ in range(ROUNDS)
        ]
        show("p99 of checks meanwhile / idle", *medians(rounds), "ms", 20)
        megabytes = show_new_lists("A list with every alert new / the same", *scope, every, theirs)
        print(f"  peak memory {megabytes:.0f} MB, with every alert of the earlier lists still remembered")


def restart(grid, count):
    with installed(grid) as installation:
        upstream = installation.upstream
        with installation.booked(count, over=29 * MINUTE):  # as in steady running, the grids are of every age
            upstream.clock.now += 15 * MINUTE
        upstream.replace_some_alerts()
        upstream.requests.clear()
        upstream.early.clear()
        upstream.clock.run()
        began = time.perf_counter()
        with installation.serving() as client:
            while (back := client.get("/bench/checked").json()) < count and time.perf_counter() < began + 120:
                time.sleep(0.5)
            seconds = time.perf_counter() - began if back == count else inf
    show_amount(f"{count:,} verdicts back after 15 minutes down", seconds, "s", 30)
    show_amount("Fetched before it was due", upstream.early.total(), "requests", 0)
    print(f"  in all: {dict(upstream.requests)}")


def second_replica(grid, _):
    """For longer than an alert list lasts, both replicas answer checks at every booked site."""

    async def check_at(clients, until):
        ports, carry_on = [client.base_url.port for client in clients], lambda: time.perf_counter() < until
        await asyncio.gather(*(load.latencies(port, checks(grid, 200), carry_on, 0.05) for port in ports))

    with installed(grid) as installation:
        upstream = installation.upstream
        with installation.booked(200):
            upstream.requests.clear()
        upstream.clock.run()
        with installation.serving() as first, installation.serving() as second:
            asyncio.run(check_at((first, second), time.perf_counter() + 40))
    show_amount("Two replicas: fetched before it was due", upstream.early.total(), "requests", 0)
    print(f"  in all: {dict(upstream.requests)}")


PARTS = {
    "grid": bytes_to_verdict,
    "warm": warm_checks,
    "alerts": new_alert_lists,
    "restart": restart,
    "replica": second_replica,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--bookings", type=int, default=10_000, help="for the parts alerts and restart")
    arguments, grid = parser.parse_args(), scene.load_grid()
    print(f"Using {grid.name}, {len(grid.content) // 1000} kB.")
    for name in arguments.only:
        PARTS[name](grid, arguments.bookings)


if __name__ == "__main__":
    main()
