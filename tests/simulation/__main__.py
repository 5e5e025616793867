"""The long run: python -m tests.simulation --verdicts 10000000 --seed 1

Ctrl-C or SIGTERM ends it early, with its totals.
To see one violation again, give its seed, a few more --hours than it names, and --verdicts 1.
"""

import argparse
import os
import signal
import sys
from collections import Counter, defaultdict
from time import process_time

from tests.simulation.chance import Chance
from tests.simulation.episode import simulate
from tests.simulation.replicas import scratch_database
from tests.simulation.virtual_time import HOUR, LONGEST_RUN


class LongRun:
    def __init__(self):
        self.totals, self.violations = defaultdict(Counter), Counter()
        self._scene, self._is_stopped = None, False

    def stop(self, *_):
        self._is_stopped = True
        if self._scene:
            self._scene.is_cut_short = True

    def run(self, database, given):
        seed = given.seed
        while self.totals["verdicts"].total() < given.verdicts and not self._is_stopped:
            # Every fourth seed is a small installation: one process, with a policy file.
            installation = {"replicas": 1, "signed": False} if seed % 4 == 0 else {}
            self._scene = Chance(given.hours, given.bookings, **installation)
            counts, violations = simulate(database, self._scene, seed)
            for name, tally in counts.items():
                self.totals[name] += tally
            self.violations.update(violation.kind for violation in violations)
            so_far = f"{self.totals['verdicts'].total():,} verdicts and {self.violations.total()} violations"
            print(
                f"seed {seed}: {so_far} after {process_time():.0f} s of CPU",
                *violations,
                sep="\n  ",
                flush=True,
            )
            seed += 1

    def report(self):
        totals = self.totals
        minutes, stops = totals.pop("simulated", Counter())["minutes"], totals.pop("stops", Counter())
        print(f"\n{minutes / 60:.1f} simulated hours in {process_time():.0f} s of CPU")
        for name, counts in [*sorted(totals.items()), ("violations", self.violations)]:
            parts = ", ".join(f"{kind} {count:,}" for kind, count in counts.most_common())
            print(f"{name}: {counts.total():,}" + (f" ({parts})" if parts else ""))
        print(f"Stops due: {stops['due']:,}; announced: {stops['announced']:,}")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("--verdicts", type=int, default=10_000_000, help="seeds run until there are so many")
    parser.add_argument("--seed", type=int, default=1, help="the first; each later one is the next number")
    parser.add_argument("--hours", type=float, default=4, help="simulated for each seed")
    parser.add_argument("--bookings", type=int, default=400, help="open at any time")
    given = parser.parse_args()
    if not 0 < given.hours * HOUR <= LONGEST_RUN or given.bookings < 1:
        parser.error(f"it needs a booking, and --hours above 0 and up to {LONGEST_RUN // HOUR}")
    long_run = LongRun()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, long_run.stop)
    try:
        with scratch_database() as database:
            long_run.run(database, given)
    finally:
        long_run.report()
    return 1 if long_run.violations else 0


if __name__ == "__main__":
    # The order of a set of strings differs between processes, and that sends a long run another way.
    if "PYTHONHASHSEED" not in os.environ:
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONHASHSEED": "0"})
    sys.exit(main())
