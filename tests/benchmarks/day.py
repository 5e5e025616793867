"""Counts a simulated day of watching, from a cold start: `python -m tests.benchmarks.day --help`."""

import argparse
from collections import Counter
from pathlib import Path
from time import process_time

from tests.benchmarks import fleet
from tests.benchmarks.watching import run, watching
from tests.support.harness import DAY, MINUTE, NOW
from weatherwyze.domain.body import Body

LEADS = ("today", "tomorrow", "later")


async def count(bookings, countries, days, step, real_grid):
    # The days after the first week come into view as it passes, so the number watched holds steady.
    async with watching(fleet.jobs(bookings, countries, NOW.date(), 8 + days), NOW) as service:
        print(f"Database with the bookings alone: {service.database_bytes() / 1e6:.1f} MB")
        step_taken = await take_step(service, step)
        for day in range(1, days + 1):
            size, grids = service.database_bytes(), service.stored_grids()
            # A day's requests are those of its passes. Its growth lies between its first and the next day's.
            steps = [step_taken] + [await take_step(service, step) for _ in range(DAY // step)]
            step_taken = steps.pop()
            requests, boards = zip(*steps, strict=True)
            print(f"\nDay {day}: {sum(map(Counter.total, boards)) / len(boards):,.0f} watched on average")
            show_requests(requests)
            show_boards(boards, countries)
            show_growth(service, size, grids, real_grid)


async def take_step(service, step):
    before, now = service.requests.copy(), service.clock()
    await service.cycle()
    board = service.board()
    await service.wait(step)
    requests = service.requests - before
    show_step(now, requests, board)
    return requests, board


def of(counts, *prefix):
    return sum(count for key, count in counts.items() if key[: len(prefix)] == prefix)


def show_step(now, requests, board):
    asked = " ".join(f"{source} {of(requests, source):5}" for source in ("nws", "eccc", "geomet"))
    grey = " ".join(f"{of(board, 'CA', lead, 'unknown')}/{of(board, 'CA', lead)}" for lead in LEADS)
    print(f"{now:%a %H:%MZ}  {asked}  not checked in Canada {grey}  CPU {process_time():.0f} s", flush=True)


def show_requests(steps):
    total = sum(steps, Counter())
    for key in (*sorted(total), ("nws",), ("eccc",), ("geomet",)):
        busiest = max(of(step, *key) for step in steps)
        print(f"{' '.join(key):20} {of(total, *key):8,} requests, {busiest:6,} in the busiest step")


def show_boards(boards, countries):
    total = sum(boards, Counter())
    for row in ((country, lead) for country in countries for lead in LEADS):
        seen = of(total, *row)
        worst = max(of(board, *row, "unknown") for board in boards)
        print(
            f"{' '.join(row)}: {seen / len(boards):,.0f} bookings on average, at most {worst:,} not checked"
        )
        for (*_, status, causes), times in sorted(item for item in total.items() if item[0][:2] == row):
            print(f"    {times / seen:7.2%} {status} {causes}")


def show_growth(service, size, grids, real_grid):
    grown = service.database_bytes() - size
    added = [length for digest, length in service.stored_grids().items() if digest not in grids]
    print(
        f"Database: {size / 1e6:.1f} MB after the day's first pass, and {grown / 1e6:.1f} MB more a day later"
    )
    print(f"    of which {sum(added) / 1e6:.1f} MB in {len(added):,} grids")
    if real_grid:
        real = len(Body.of("", real_grid.read_bytes()).packed)
        print(
            f"    {(grown - sum(added) + real * len(added)) / 1e6:.1f} MB with grids of {real / 1e3:.1f} kB"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bookings", type=int, default=10_000, help="open in a week, a fifth in Canada")
    parser.add_argument("--only", choices=("US", "CA"), help="leave out the other country's bookings")
    parser.add_argument("--days", type=int, default=1)
    parser.add_argument("--step", type=int, default=90, help="minutes between passes")
    parser.add_argument(
        "--real-grid", type=Path, help="an NWS grid, whose size stands for the invented ones'"
    )
    given = parser.parse_args()
    countries = [given.only] if given.only else ["US", "CA"]
    run(count(given.bookings, countries, given.days, given.step * MINUTE, given.real_grid))
