"""How each source has been answering, for readiness, metrics and banners."""

from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from datetime import datetime


@dataclass(slots=True)
class Health:
    """A feed has a part for each kind of request, and one that answers must not hide one that is down."""

    requests: int = 0  # sent, retries included
    failures: int = 0  # look-ups that gave nothing usable, after their retries
    dropped: int = 0  # reports or files that were left out as impossible or damaged
    last_success: datetime | None = None
    last_failure: datetime | None = None  # of a part that is down
    last_error: str = ""
    down_since: dict[Hashable, datetime] = field(default_factory=dict)  # by part
    probes: list[Callable[[], Awaitable[None]]] = field(default_factory=list)  # one for each part

    @property
    def failing_since(self) -> datetime | None:
        return min(self.down_since.values(), default=None)

    def succeeded(self, part: Hashable, now: datetime) -> None:
        since = self.down_since.pop(part, now)
        if all(since <= other for other in self.down_since.values()):
            self.last_success = now

    def failed(self, error: str) -> None:
        self.failures += 1
        self.last_error = error

    def found_down(self, part: Hashable, now: datetime) -> None:
        self.down_since.setdefault(part, now)
        self.last_failure = now
