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
from tempfile import TemporaryDirectory

import httpx
from pynws.forecast import DetailedForecast

from tests.benchmarks import load, scene
from tests.support.harness import HOUR, KEY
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

ROUNDS = 3


def show(work, ours, theirs, unit, bound, *, at_least=False):
    ratio = ours / theirs
    met = "met" if (ratio >= bound if at_least else ratio <= bound) else "MISSED"
    target = f"at {'least' if at_least else 'most'} {bound}"
    print(f"{work:<42}{ours:>9.2f} /{theirs:>9.2f} {unit:<6}= {ratio:5.2f}   {target:<14}{met}", flush=True)


def timed(work, times):
    began = time.perf_counter()
    for _ in range(times):
        work()
    return time.perf_counter() - began


def pynws_parse(grid):
    return DetailedForecast(json.loads(grid.content)["properties"])


def bytes_to_verdict(grid):
    policy, start = load_policy(None), grid.now + 24 * HOUR
    question = Question(SITE, Span(start, start + 4 * HOUR), policy.works["roofing"], policy)

    def ours():
        parsed = parse_grid(Reply("", grid.content, timedelta()), grid.now)
        forecast = Forecast(Origin("NWS", "forecaster", "", parsed.issued, parsed.confirmed), parsed.values)
        weather = Weather(Forecasts((forecast,)), AlertAnswer((), grid.now))
        assert report(speaker_for(judge(question, weather, grid.now)))["status"] != "unknown"

    def theirs():
        list(pynws_parse(grid).get_details_by_hour(start, 4))

    ours()
    rounds = [(timed(ours, 20) * 50, timed(theirs, 20) * 50) for _ in range(15)]
    show("Grid bytes to a verdict / pynws", *map(statistics.median, zip(*rounds, strict=True)), "ms", 0.5)


@contextmanager
def serving(upstream, watch, **settings):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory() as folder, loopback(upstream.handle) as source:
        urls = dict.fromkeys(("NWS_URL", "ECCC_URL", "GEOMET_URL"), source.url)
        settings |= urls | {"API_KEY": KEY, "DATABASE_URL": f"sqlite:///{folder}/bench.db"}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("WEATHERWYZE_")}
        process = subprocess.Popen(
            [sys.executable, "-m", "tests.benchmarks.server", str(port), watch],
            env=inherited | {f"WEATHERWYZE_{name}": value for name, value in settings.items()},
        )
        try:
            patient = httpx.HTTPTransport(retries=8)
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", transport=patient, timeout=3600) as client:
                client.get("/healthz")
                yield port, client
        finally:
            process.kill()
            process.wait()


def checks(grid):
    """Roofing at one site. No two have the same window."""
    latitude, longitude = scene.site(0)
    for number in itertools.count():
        start = grid.now + timedelta(seconds=number * 7919 % 500_009)
        window = {"start": start.isoformat(), "end": (start + 4 * HOUR).isoformat()}
        yield load.request(
            "/api/v1/checks", {"latitude": latitude, "longitude": longitude, "work": "roofing"} | window
        )


def warm_checks(grid):
    with serving(scene.Upstream(grid), "always") as (port, _):
        ours, empty = (
            iter(list(itertools.islice(checks(grid), 300_000))),
            itertools.repeat(load.request("/bench/empty")),
        )
        asyncio.run(load.rate(port, ours, 1))
        # Short turns, so that both meet the same changes in a shared machine's speed.
        rounds = [[asyncio.run(load.rate(port, each, 0.5)) for each in (ours, empty)] for _ in range(20)]
    show(
        "Warm checks / an empty route",
        *map(statistics.median, zip(*rounds, strict=True)),
        "a s",
        0.33,
        at_least=True,
    )


async def p99_while(port, grid, work):
    """Of checks made 5 ms apart for as long as `work` takes, in ms."""
    busy = asyncio.ensure_future(asyncio.to_thread(work))
    taken = await load.latencies(port, checks(grid), lambda: not busy.done(), pause=0.005)
    await busy
    return statistics.quantiles(taken, n=100)[-1] * 1000


@contextmanager
def booked(grid, count):
    """Gives a function that issues 600 new alerts and has every booking checked again."""
    upstream = scene.Upstream(grid)
    with serving(upstream, "on-request", REQUESTS_PER_SECOND="100000") as (port, client):

        def recheck():
            result = client.post("/bench/recheck").raise_for_status().json()
            assert (result["checked"], result["unknown"]) == (count, 0), result
            return result

        client.post(f"/bench/book/{count}").raise_for_status()
        yield port, upstream, recheck


def median_recheck(upstream, recheck):
    results = []
    for _ in range(ROUNDS):
        upstream.issue_new_alerts()
        results.append(recheck())
    seconds = statistics.median(result["seconds"] for result in results)
    return (
        seconds,
        f"  {results[-1]['changed']} verdicts changed; peak memory {results[-1]['megabytes']:.0f} MB",
    )


def rechecks(grid, sizes):
    with booked(grid, 10_000) as (port, upstream, recheck):
        seconds, details = median_recheck(upstream, recheck)
        show(
            "Re-check 10,000 / pynws on 2,000 grids",
            seconds,
            timed(lambda: pynws_parse(grid), scene.CELLS),
            "s",
            0.25,
        )
        print(details, "(at most 500)")
        idle, busy = [], []
        for _ in range(ROUNDS):
            idle.append(asyncio.run(p99_while(port, grid, lambda: time.sleep(3))))
            upstream.issue_new_alerts()
            busy.append(asyncio.run(p99_while(port, grid, recheck)))
        show(
            "p99 of checks in that re-check / idle",
            statistics.median(busy),
            statistics.median(idle),
            "ms",
            10,
        )
    if "large" in sizes:
        with booked(grid, 100_000) as (_, upstream, recheck):
            large, details = median_recheck(upstream, recheck)
        show("Re-check 100,000 / 10,000", large, seconds, "s", 12)
        print(details)


def main():
    parts = ["grid", "warm", "recheck", "large"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    wanted, grid = parser.parse_args().only, scene.load_grid()
    print(f"Using {grid.name}, {len(grid.content) // 1000} kB.")
    if "grid" in wanted:
        bytes_to_verdict(grid)
    if "warm" in wanted:
        warm_checks(grid)
    if {"recheck", "large"} & set(wanted):
        rechecks(grid, wanted)


if __name__ == "__main__":
    main()
