"""`make bench`: each piece of work beside its yardstick, in one run, on loopback."""

import argparse
import asyncio
import itertools
import json
import logging
import statistics
import time
import traceback
from datetime import timedelta
from functools import partial

from pynws.forecast import DetailedForecast

from tests.benchmarks import boards, load, scene, storms
from tests.benchmarks.figures import medians, show, show_amount, timed
from tests.benchmarks.installation import installed
from tests.support.harness import HOUR, MINUTE
from tests.support.judging import SITE
from weatherwyze.cli.logs import configure_logs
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

ROUNDS = 5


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


def new_list(installation, client, change):
    """Changes the national list, and gives the work of bringing every booking up to date with it."""
    installation.upstream.clock.now += timedelta(seconds=61)
    change()
    return partial(installation.cycle, client)


def pynws_on_the_grids_of(grid, count):
    """In seconds. Every cell has the same grid, so it is timed on a twentieth of them."""
    cells = min(scene.CELLS, count // scene.SITES_PER_CELL)
    sample = max(1, cells // 20)
    return timed(lambda: pynws_parse(grid), sample) * cells / sample


def show_new_lists(name, grid, installation, client, change, bound=None):
    results = [
        new_list(installation, client, change)() | {"pynws": pynws_on_the_grids_of(grid, installation.count)}
        for _ in range(ROUNDS)
    ]
    median = {key: statistics.median(result[key] for result in results) for key in results[0]}
    show(name, median["seconds"], median["pynws"], "s", bound)
    print(f"  {median['changed']} verdicts changed; {median['cpu']:.2f} s of CPU")
    return results[-1]["megabytes"]


def new_alert_lists(grid, count):
    with installed(grid, count) as installation, installation.serving() as client:
        installation.recheck(client)  # as in steady running, where this process has judged them all
        installation.cycle(client)
        some, every = installation.upstream.replace_some_alerts, installation.upstream.replace_every_alert
        name = f"A new list for {count:,} / pynws on their grids"
        show_amount("Peak memory", show_new_lists(name, grid, installation, client, some, 0.1), "MB", 500)
        rounds = [
            [
                asyncio.run(p99_while(client, grid, work))
                for work in (new_list(installation, client, some), partial(time.sleep, 2))
            ]
            for _ in range(ROUNDS)
        ]
        show("p99 of checks meanwhile / idle", *medians(rounds), "ms", 20)
        megabytes = show_new_lists(
            "A list with every alert new / the same", grid, installation, client, every
        )
        print(f"  peak memory {megabytes:.0f} MB, with every alert of the earlier lists still remembered")


def restart(grid, count):
    with installed(grid, count) as installation:
        upstream = installation.upstream
        installation.age_the_grids(29 * MINUTE)
        upstream.clock.now += 15 * MINUTE
        upstream.replace_some_alerts()
        upstream.clock.run()
        began = time.perf_counter()
        with installation.serving() as client:
            seconds = installation.wait_for_verdicts(client, began)
    show_amount(f"{count:,} verdicts back after 15 minutes down", seconds, "s", 30)
    show_amount("Fetched before it was due", upstream.early.total(), "requests", 0)
    print(f"  in all: {dict(upstream.requests)}")


def second_replica(grid, _):
    """For longer than an alert list lasts, both replicas answer checks at every booked site."""

    async def check_at(clients, until):
        ports, carry_on = [client.base_url.port for client in clients], lambda: time.perf_counter() < until
        await asyncio.gather(*(load.latencies(port, checks(grid, 200), carry_on, 0.05) for port in ports))

    with installed(grid, 200) as installation:
        upstream = installation.upstream
        upstream.clock.run()
        with installation.serving() as first, installation.serving() as second:
            asyncio.run(check_at((first, second), time.perf_counter() + 40))
    show_amount("Two replicas: fetched before it was due", upstream.early.total(), "requests", 0)
    print(f"  in all: {dict(upstream.requests)}")


def policy_preview(grid, count):
    with installed(grid, count) as installation, installation.serving() as client:
        installation.recheck(client)  # so that neither is the first to read the grids
        preview, recheck = (
            client.post("/bench/preview").raise_for_status().json(),
            installation.recheck(client),
        )
    show(f"A policy's preview of {count:,} / their re-check", preview["seconds"], recheck, "s", 1)
    print(f"  {preview['affected']:,} have other limits, and {preview['changed']:,} another verdict")


PARTS = {
    "grid": bytes_to_verdict,
    "warm": warm_checks,
    "alerts": new_alert_lists,
    "restart": restart,
    "replica": second_replica,
    "crews": storms.warning_to_crews,
    "lightning": storms.lightning,
    "preview": policy_preview,
    "board": boards.refreshes,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument(
        "--bookings", type=int, default=10_000, help="for all parts but grid, warm and replica"
    )
    arguments, grid = parser.parse_args(), scene.load_grid()
    configure_logs(logging.ERROR)
    print(f"Using {grid.name}, {len(grid.content) // 1000} kB.")
    failed = []
    for name in arguments.only:
        try:
            PARTS[name](grid, arguments.bookings)
        except Exception:  # the other parts are still worth their figures
            traceback.print_exc()
            failed.append(name)
    if failed:
        raise SystemExit(f"These parts did not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
