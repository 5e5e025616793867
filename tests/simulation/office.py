"""The dispatchers: they make, move and close bookings, and keep their own record of each."""

import random
from typing import NamedTuple
from uuid import UUID

from tests.simulation.limits import LIMITS, UNMAPPED_WORK
from tests.simulation.truth import PLACES, Place
from tests.simulation.virtual_time import HOUR, MINUTE, moment, now, seconds_at
from weatherwyze.bookings.local_edits import Expected, delete_booking, save_booking, save_work_order

# Hours ahead. Canada's stop where its models still have hourly steps, which the oracle counts on.
_LEADS = {"US": (1, 3, 6, 12, 24, 30, 72, 180), "CA": (1, 3, 6, 12, 24, 30, 44)}
_SITES = [*PLACES, *(place for place in PLACES if place.country == "US")]  # a fifth are Canadian
_BY_LATITUDE = {place.latitude: place for place in PLACES}


class Job(NamedTuple):
    id: UUID
    place: Place
    work: str
    start: float
    end: float
    under_way: bool = False

    @property
    def name(self):
        return f"Job {self.id.int}"


def job_of(stored):
    """What a check was asked about, which the office may have changed since."""
    booking, order = stored.booking, stored.order
    place, start, end = _BY_LATITUDE[order.latitude], seconds_at(booking.start), seconds_at(booking.end)
    return Job(booking.id, place, order.work, start, end, booking.progress == "on_site")


class Office:
    def __init__(self, seed, database, size, counts):
        self._dice, self._database, self._counts = random.Random(f"office {seed}"), database, counts
        self.jobs, self._made = {}, 0
        for _ in range(size):
            self._open()

    def any_job(self):
        return self._dice.choice(list(self.jobs.values()))

    def move_crews(self):
        """Half of the crews report that they have arrived, and those run an hour late."""
        for job in list(self.jobs.values()):
            if now() >= job.end + HOUR * job.under_way:
                self._close(job, "completed")
            elif now() >= job.start and not job.under_way and job.id.int % 2:
                self._save(job._replace(under_way=True))

    def edit(self, job):
        """Whether anything changed."""
        dice = self._dice
        kind = dice.choice(("window", "window", "site", "site", "work", "left early", "cancelled", "deleted"))
        if kind == "window":
            self._save(Job(job.id, job.place, job.work, *self._window(job.place)))
        elif kind == "site":
            near = job.end < now() + max(_LEADS["CA"]) * HOUR
            self._save(job._replace(place=dice.choice([p for p in _SITES if near or p.country == "US"])))
        elif kind == "work":
            self._save(job._replace(work=self._work()))
        elif kind == "left early":
            self._save(job._replace(under_way=job.under_way or job.start < now() + 6 * HOUR))
        else:
            self._close(job, kind)
        changed = self.jobs.get(job.id) != job
        self._counts["edits"][kind] += changed
        return changed

    def _open(self):
        self._made += 1
        place = self._dice.choice(_SITES)
        self._save(Job(UUID(int=self._made), place, self._work(), *self._window(place)))

    def _close(self, job, how):
        del self.jobs[job.id]
        with self._database.writing() as connection:
            if how == "deleted":
                delete_booking(connection, job.id, Expected(), moment(now()))
            else:
                save_booking(connection, job.id, {"progress": how}, Expected(), moment(now()))
        self._open()

    def _save(self, job):
        self.jobs[job.id] = job
        order = {"latitude": job.place.latitude, "longitude": job.place.longitude, "work": job.work}
        booking = {
            "name": job.name,
            "start": moment(job.start),
            "end": moment(job.end),
            "work_order_id": job.id,
            "progress": "on_site" if job.under_way else "scheduled",
        }
        with self._database.writing() as connection:
            save_work_order(connection, job.id, order, Expected(), moment(now()))
            save_booking(connection, job.id, booking, Expected(), moment(now()))

    def _work(self):
        return UNMAPPED_WORK if self._dice.random() < 0.02 else self._dice.choice(list(LIMITS))

    def _window(self, place):
        dice, quarter = self._dice, 15 * MINUTE
        start = (now() + dice.uniform(0, dice.choice(_LEADS[place.country]) * HOUR)) // quarter * quarter
        return start, start + dice.randint(2, 24) * quarter
