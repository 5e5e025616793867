"""An event loop that skips ahead instead of waiting, so that timeouts and stalls cost nothing and repeat."""

import asyncio
import gc
import os
import random
import selectors
import sys
import time
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from unittest.mock import patch

# Times in the simulation are seconds since EPOCH. A run begins at BEGINS, so that stale data has a past.
EPOCH = datetime(2027, 3, 10, tzinfo=UTC)  # North America's clocks go forward on the 14th
MINUTE, HOUR, DAY = 60, 3600, 86_400
# The scenes need the morning. A long run from hour 25 goes through the night, and the change of the clocks.
BEGINS = 3 * DAY + int(os.environ.get("WEATHERWYZE_TEST_FIRST_HOUR", "13")) * HOUR + 10 * MINUTE
LONGEST_RUN = 4 * DAY

_HURRIED = ContextVar("hurried", default=None)  # a task whose threads take no time


@lru_cache(maxsize=256)  # a check reads the clock many times in one instant
def moment(seconds):
    return EPOCH + timedelta(seconds=seconds)


def seconds_at(when):
    return (when - EPOCH).total_seconds()


def now():
    return _Skipping.now


@contextmanager
def at_once():
    """This task's threads take no time, so the oracle learns of a commit in the instant that it is made."""
    token = _HURRIED.set(asyncio.current_task())
    try:
        yield
    finally:
        _HURRIED.reset(token)


class _Skipping(selectors.SelectSelector):
    now = float(BEGINS)  # of the one loop that runs

    def select(self, timeout=None):
        _Skipping.now += timeout
        return []


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self, seed):
        _Skipping.now, self._dice = float(BEGINS), random.Random(f"threads {seed}")
        super().__init__(_Skipping())

    def time(self):
        return _Skipping.now

    def run_in_executor(self, executor, work, *args):
        """A thread's work happens at one instant, some while after it is asked for and before it is seen."""
        future = self.create_future()
        if (hurried := _HURRIED.get()) and hurried is asyncio.current_task():
            future.set_result(work(*args))
            return future

        def settle(how, outcome):
            if not future.cancelled():
                how(outcome)

        def perform():
            if future.cancelled():
                return
            try:
                how, outcome = future.set_result, work(*args)
            except Exception as error:
                how, outcome = future.set_exception, error
            self.call_later(self._delay(), settle, how, outcome)

        self.call_later(self._delay(), perform)
        return future

    def _delay(self):
        return self._dice.uniform(0, 2 if self._dice.random() < 0.02 else 0.01)


def run(main, seed):
    """Runs a coroutine. The product's deadlines and pacing follow the loop's time."""
    with asyncio.Runner(loop_factory=lambda: _Loop(seed)) as runner, ExitStack() as patches:
        for name, module in list(sys.modules.items()):
            if name.startswith("weatherwyze.") and getattr(module, "monotonic", None) is time.monotonic:
                patches.enter_context(patch.object(module, "monotonic", runner.get_loop().time))
        patches.enter_context(patch("weatherwyze.feeds.fetch.random", random.Random(f"jitter {seed}")))
        # Full collections would keep walking the heap of everything that is imported.
        patches.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(50_000, 20, 20)
        return runner.run(main)
