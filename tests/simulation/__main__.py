"""The long run: python -m tests.simulation --verdicts 1000000 --seed 1

To see one violation again, give its seed, a few more --hours than it names, and --verdicts 1.
"""

import argparse
import sys
from collections import Counter, defaultdict
from time import process_time

from tests.simulation.episode import simulate
from tests.simulation.virtual_time import HOUR, LONGEST_RUN


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("--verdicts", type=int, default=1_000_000, help="seeds run until there are so many")
    parser.add_argument("--seed", type=int, default=1, help="the first; each later one is the next number")
    parser.add_argument("--hours", type=float, default=10, help="simulated for each seed")
    parser.add_argument("--bookings", type=int, default=400, help="open at any time")
    given = parser.parse_args()
    if not 0 < given.hours * HOUR <= LONGEST_RUN or given.bookings < 1:
        parser.error(f"it needs a booking, and --hours above 0 and up to {LONGEST_RUN // HOUR}")
    totals, violations, seed = defaultdict(Counter), Counter(), given.seed
    while totals["verdicts"].total() < given.verdicts:
        result = simulate(seed, given.hours, given.bookings)
        for name, counts in result.counts.items():
            totals[name] += counts
        violations.update(violation.kind for violation in result.violations)
        progress = f"seed {seed}: {totals['verdicts'].total():,} verdicts after {process_time():.0f} s of CPU"
        print(progress, *result.violations, sep="\n  ", flush=True)
        seed += 1
    days = totals.pop("simulated")["minutes"] / (24 * 60)
    print(f"\n{days:.1f} simulated days in {process_time():.0f} s of CPU")
    stops = totals.pop("stops")
    for name, counts in [*sorted(totals.items()), ("violations", violations)]:
        parts = ", ".join(f"{kind} {count:,}" for kind, count in counts.most_common())
        print(f"{name}: {counts.total():,}" + (f" ({parts})" if parts else ""))
    print(f"Stops due: {stops['due']:,}; announced: {stops['announced']:,}")
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
