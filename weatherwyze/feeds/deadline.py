"""How long a check may still wait for its sources."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

# A check answers within 10 s. The rest is for judging, wording and a busy machine.
PATIENCE = 9.0
# A fetch goes on for this long, whoever has stopped waiting for it.
BACKGROUND_SECONDS = 60.0
# A source that blocks no Go is not waited for once it has been silent for this long.
SILENCE = 3.0


class Deadline:
    __slots__ = ("_at",)

    def __init__(self, seconds: float = PATIENCE) -> None:
        self._at = monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._at - monotonic())

    def share(self, fraction: float) -> "Deadline":
        """An earlier deadline, for a step that must leave time to the next."""
        return Deadline(self.left * fraction)


NO_FETCH = Deadline(0)  # for reading what is in memory: a cache begins no fetch that nobody could wait for


class Progress:
    """Lets checks wait for a source while it is getting somewhere. They share one spell of silence."""

    def __init__(self) -> None:
        self._expected_by = Deadline(0)
        self._moved = asyncio.Event()

    @property
    def is_expected(self) -> bool:
        return self._expected_by.left > 0

    def expect(self, seconds: float = SILENCE) -> None:
        """The next step should be done within this time."""
        self._expected_by = Deadline(seconds)

    def step_done(self, _: object = None) -> None:
        self._moved.set()
        self._moved = asyncio.Event()

    async def wait_while(self, is_busy: Callable[[], object], deadline: Deadline) -> None:
        while is_busy() and (left := min(deadline.left, self._expected_by.left)):
            with suppress(TimeoutError):
                async with asyncio.timeout(left):
                    await self._moved.wait()
