"""Has the sky observed over the jobs of the coming hour, and finds those that something new concerns."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.checking.booking_checks import question_of
from weatherwyze.checking.checker import watched_hours
from weatherwyze.checking.inputs import places_of
from weatherwyze.db.batches import batches
from weatherwyze.domain.observations import Observations
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.question import Country, Question
from weatherwyze.feeds.source import SOON, Need, Observer
from weatherwyze.service import Service
from weatherwyze.watching.watched import starting_by


class _Job(NamedTuple):
    version: int  # of its question
    question: Question
    needs: list[tuple[Country, Need]]  # none between its shifts
    until: datetime | None = None  # when its daily hours next change that

    def holds(self, version: int | None, policy: Policy, now: datetime) -> bool:
        is_same = self.version == version and self.question.policy is policy
        return is_same and (self.until is None or now < self.until)


class _Asked(NamedTuple):
    """What one observer is asked about, with the booking of each need."""

    ids: list[UUID]
    needs: list[Need]


class NearJobs:
    """Those that are under way or start soon."""

    def __init__(self, service: Service) -> None:
        self._service, self._checker = service, service.checker
        self._jobs: dict[UUID, _Job] = {}
        self._asked = {observer: _Asked([], []) for observer in self._checker.sources.observers}
        self._last_seen: dict[UUID, list[Observations]] = {}

    async def find(self) -> None:
        read, now = self._service.database.read, self._service.clock()
        versions = await read(starting_by, now + SOON, now)
        policy = self._checker.policy
        jobs = {key: job for key, job in self._jobs.items() if job.holds(versions.get(key), policy, now)}
        for ids in batches([key for key in versions if key not in jobs]):
            for key, stored in (await read(bookings_by_id, ids)).items():
                with suppress(Exception):  # its check fails in the same way, and logs why
                    jobs[key] = self._job(stored)
        if jobs == self._jobs:
            return  # an observer keeps its index of the sites for as long as it gets the same list
        self._jobs = {key: jobs[key] for key in versions if key in jobs}
        self._last_seen = {key: seen for key, seen in self._last_seen.items() if key in jobs}
        for observer in self._asked:
            asked = self._asked[observer] = _Asked([], [])
            for key, job in self._jobs.items():
                for country, need in job.needs:
                    if country in observer.countries:
                        asked.ids.append(key)
                        asked.needs.append(need)

    def _job(self, stored: StoredBooking) -> _Job:
        question = question_of(stored.booking, stored.order, self._checker.policy, stored.rulings)
        hours = watched_hours(question, now := self._service.clock())
        if hours and now < hours.start:
            return _Job(stored.question_version, question, [], hours.start)
        needs = self._checker.needs(question)
        return _Job(stored.question_version, question, needs, hours.end if hours else None)

    async def observe(self, observer: Observer) -> list[UUID]:
        """The bookings to judge now. Any that is missed waits for the next sweep, which compares them all."""
        jobs, (ids, needs) = self._jobs, self._asked[observer]
        changed = []
        for key in dict.fromkeys(ids[place] for place in sorted(await observer.observe(needs))):
            weather = (await self._checker.read(jobs[key].question)).weather
            seen = [place.observations for place in places_of(weather)]
            if seen != self._last_seen.get(key):
                self._last_seen[key] = seen
                changed.append(key)
        return changed
