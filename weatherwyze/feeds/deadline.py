"""How long a check may still wait for its sources."""

from time import monotonic

# A check answers within 10 s. The rest is for judging, wording and a busy machine.
PATIENCE = 9.0
# A fetch goes on for this long, whoever has stopped waiting for it.
BACKGROUND_SECONDS = 60.0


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
