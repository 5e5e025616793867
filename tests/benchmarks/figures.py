"""Times a piece of work, and prints a figure beside its target."""

import statistics
import time


def show(work, ours, theirs, unit, bound=None, *, at_least=False):
    ratio = ours / theirs
    met = "met" if bound and (ratio >= bound if at_least else ratio <= bound) else "MISSED"
    target = f"at {'least' if at_least else 'most'} {bound}: {met}" if bound else "no target"
    print(f"{work:<50}{ours:>9.2f} /{theirs:>9.2f} {unit:<4}= {ratio:6.3f}   {target}", flush=True)


def show_amount(work, amount, unit, most):
    met = "met" if amount <= most else "MISSED"
    print(f"{work:<50}{amount:>9.4g} {unit:<26}at most {most}: {met}", flush=True)


def medians(rounds):
    return map(statistics.median, zip(*rounds, strict=True))


def timed(work, times=1):
    began = time.perf_counter()
    for _ in range(times):
        work()
    return time.perf_counter() - began
