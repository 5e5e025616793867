"""When each feed misbehaves, and how."""

import random
from bisect import bisect_right
from typing import NamedTuple

from tests.simulation.virtual_time import BEGINS, HOUR, LONGEST_RUN, MINUTE

# "truncate" cuts the bytes, and "shorten" leaves good JSON with rows missing. "reorder" shuffles rows,
# between pages too. "stale" serves the past; when only some replies do, editions arrive out of order.
_BROKEN = ("fail", "disconnect", "stall", "truncate")
_BRIEF, _LONG = (2, 5, 12, 25), (5, 40, 140, 200)
# Each feed's kinds of fault, their lengths in minutes, and the mean hours between them.
FEEDS = {
    ("nws", "alerts"): ((*_BROKEN, "shorten", "reorder", "stale", "stale"), _BRIEF, 1.2),
    ("nws", "point"): ((*_BROKEN, "shorten"), _BRIEF, 0.7),
    ("nws", "grid"): ((*_BROKEN, "shorten", "shorten", "reorder", "stale", "stale"), _LONG, 1.5),
    # Nothing in Canada's alert list shows its age, so no reader could tell a stale one.
    ("eccc", "alerts"): ((*_BROKEN, "shorten", "reorder"), _BRIEF, 1.2),
    ("eccc", "towns"): ((*_BROKEN, "shorten", "reorder"), _BRIEF, 0.7),
    ("eccc", "page"): ((*_BROKEN, "shorten", "reorder", "stale", "stale"), _LONG, 2),
    ("geomet", "capabilities"): ((*_BROKEN, "stale", "stale"), _LONG, 3),
    # Brief, since every missing value is asked for again each minute, which would be most of the run.
    ("geomet", "value"): (_BROKEN, (1, 2, 3, 6), 3),
    ("glm", "listing"): ((*_BROKEN, "shorten", "stale"), _BRIEF, 1),
    ("glm", "file"): (_BROKEN, _BRIEF, 1),
    ("metar", "reports"): ((*_BROKEN, "shorten", "stale"), (5, 12, 40, 140), 1),
    ("channel", "send"): (("fail", "stall"), _BRIEF, 2),
    ("gateway", "send"): (("fail", "stall"), _BRIEF, 1),
}


class Fault(NamedTuple):
    start: float
    end: float
    kind: str
    share: float  # of the requests
    severity: float  # from 0 to 1: how stale, or how short


class Faults:
    def __init__(self, seed):
        """With no seed, nothing fails but by a script."""
        self._dice = random.Random(f"faults {seed}")
        self._by_feed = {
            feed: [] if seed is None else list(self._plan(*plan)) for feed, plan in FEEDS.items()
        }

    def follow(self, script):
        """It replaces chance for the feeds that it names, with (from minute, to minute, kind)."""
        for feed, rows in script.items():
            self._by_feed[feed] = [
                Fault(BEGINS + start * MINUTE, BEGINS + end * MINUTE, kind, 1, 0.5)
                for start, end, kind in rows
            ]

    def striking(self, feed, at):
        """The fault, if any, that one request meets."""
        faults = self._by_feed[feed]
        fault = faults[index - 1] if (index := bisect_right(faults, (at,))) else None
        return fault if fault and at < fault.end and self._dice.random() < fault.share else None

    def _plan(self, kinds, minutes, hours_between):
        dice, end = self._dice, BEGINS - HOUR
        while (start := end + dice.expovariate(1 / (hours_between * HOUR))) < BEGINS + LONGEST_RUN:
            end = start + dice.choice(minutes) * MINUTE
            yield Fault(start, end, dice.choice(kinds), dice.choice((0.5, 1, 1)), dice.random())
