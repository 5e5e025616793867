"""Jobs and hours, added up."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from weatherwyze.domain.spans import HOUR


@dataclass(slots=True)
class Tally:
    jobs: int = 0
    time: timedelta = timedelta()
    _last_job: UUID | None = None

    def add(self, job: UUID, time: timedelta) -> None:
        """A job's additions come one after another, so no list of jobs is needed."""
        self.jobs += job != self._last_job
        self.time += time
        self._last_job = job

    @property
    def hours(self) -> float:
        return hours_in(self.time)


def hours_in(time: timedelta) -> float:
    return round(time / HOUR, 2)
