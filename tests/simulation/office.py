"""The dispatchers: they make, move and close bookings, and keep their own record of each."""

import random
from typing import NamedTuple
from uuid import UUID

from tests.simulation.crews import BY_NAME, CREWS, Crew
from tests.simulation.limits import LIMITS, UNMAPPED_WORK
from tests.simulation.truth import NUDGED, PLACES, Place, home_of
from tests.simulation.virtual_time import HOUR, MINUTE, moment, now, seconds_at
from weatherwyze.bookings.local_edits import Expected, delete_booking, save_booking, save_work_order
from weatherwyze.people import crews

# Hours ahead. Canada's stop where its models still have hourly steps, which the oracle counts on.
_LEADS = {"US": (1, 3, 6, 12, 24, 30, 72, 180), "CA": (1, 3, 6, 12, 24, 30, 44)}
_SITES = [*PLACES, *(place for place in PLACES if place.country == "US")]  # a fifth are Canadian
_BY_LATITUDE = {place.latitude: place for place in (*PLACES, *NUDGED.values())}
_EDITS = (
    "window",
    "window",
    "site",
    "site",
    "work",
    "left early",
    "cancelled",
    "deleted",
    "nudged",
    "second kind",
    "crew",
)


class Job(NamedTuple):
    id: UUID
    crew: Crew
    place: Place
    kinds: tuple[str, ...]
    start: float
    end: float
    under_way: bool = False

    @property
    def work(self):
        """The strictest of its kinds."""
        return next((kind for kind in LIMITS if kind in self.kinds), UNMAPPED_WORK)

    @property
    def name(self):
        return f"Job {self.id.int}"

    def is_out(self, at):
        return self.under_way or self.start <= at < self.end


def job_of(stored):
    """What a check was asked about, which the office may have changed since."""
    booking, order = stored.booking, stored.order
    place, start, end = _BY_LATITUDE[order.latitude], seconds_at(booking.start), seconds_at(booking.end)
    kinds = tuple(filter(None, (order.work, order.incident_type)))
    return Job(booking.id, BY_NAME[booking.crew], place, kinds, start, end, booking.progress == "on_site")


class Office:
    def __init__(self, seed, truth, database, jobs, size, counts):
        self._dice, self._database, self._counts = random.Random(f"office {seed}"), database, counts
        self._truth, self.jobs, self._made = truth, jobs, 0
        with database.writing() as connection:
            listed = [crews.Crew(c.name, c.phone, supervisor_phone=c.supervisor_phone) for c in CREWS]
            crews.put_crews(connection, listed)
        for _ in range(size):
            self._open()

    def any_job(self):
        return self._dice.choice(list(self.jobs.values()))

    def any_edit(self):
        return self._dice.choice(_EDITS)

    def move_crews(self):
        """Half of the crews report that they have arrived, and those run an hour late."""
        for job in list(self.jobs.values()):
            if now() >= job.end + HOUR * job.under_way:
                self._close(job, "completed")
            elif now() >= job.start and not job.under_way and job.id.int % 2:
                self._save(job._replace(under_way=True))

    def edit(self, job, kind):
        """Whether anything changed."""
        dice = self._dice
        if kind == "window":
            self._save(Job(job.id, job.crew, job.place, job.kinds, *self._window(job.place)))
        elif kind == "site":
            near = job.end < now() + max(_LEADS["CA"]) * HOUR
            self._save(job._replace(place=dice.choice([p for p in _SITES if near or p.country == "US"])))
        elif kind == "crew":
            self._save(job._replace(crew=dice.choice(CREWS)))
        elif kind == "work":
            self._save(job._replace(kinds=self._kinds()))
        elif kind == "left early":
            self._save(job._replace(under_way=job.under_way or job.start < now() + 6 * HOUR))
        elif kind == "set out":
            self._save(job._replace(under_way=True))
        elif kind == "lengthened":
            self._save(job._replace(end=job.end + HOUR))
        elif kind in ("put off", "brought back"):
            shift = 8 * HOUR if kind == "put off" else -8 * HOUR
            self._save(job._replace(start=job.start + shift, end=job.end + shift, under_way=False))
        elif kind == "second kind":
            self._save(job._replace(kinds=(job.kinds[0], next(k for k in LIMITS if k != job.kinds[0]))))
        elif kind == "nudged":
            self._save(job._replace(place=NUDGED.get(job.place, home_of(job.place))))
        else:
            self._close(job, kind)
        changed = self.jobs.get(job.id) != job
        self._counts["edits"][kind] += changed
        return changed

    def _open(self):
        self._made += 1
        place = self._dice.choice(_SITES)
        start, end = self._window(place)
        crew = CREWS[self._made // 3 % len(CREWS)]
        # A quarter are booked into fog, so that many Stops depend on the optional layer.
        if self._made % 4 == 0 and (fogs := self._truth.fogs_ahead(now())):
            place, fog = self._dice.choice(fogs)
            start, end = fog, fog + end - start
        # Another quarter are out from the start, where flashes and reports count and silence is escalated.
        elif self._made % 3 == 0:
            place, begun = PLACES[self._made // 3 % len(PLACES)], now() // MINUTE * MINUTE
            start, end = begun, begun + end - start
        self._save(Job(UUID(int=self._made), crew, place, self._kinds(), start, end))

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
        order = {"latitude": job.place.latitude, "longitude": job.place.longitude}
        order["work"], order["incident_type"] = (*job.kinds, None)[:2]
        booking = {
            "name": job.name,
            "crew": job.crew.name,
            "start": moment(job.start),
            "end": moment(job.end),
            "work_order_id": job.id,
            "progress": "on_site" if job.under_way else "scheduled",
        }
        with self._database.writing() as connection:
            save_work_order(connection, job.id, order, Expected(), moment(now()))
            save_booking(connection, job.id, booking, Expected(), moment(now()))

    def _kinds(self):
        return (UNMAPPED_WORK if self._dice.random() < 0.02 else self._dice.choice(list(LIMITS)),)

    def _window(self, place):
        dice, quarter = self._dice, 15 * MINUTE
        start = (now() + dice.uniform(0, dice.choice(_LEADS[place.country]) * HOUR)) // quarter * quarter
        return start, start + dice.randint(2, 24) * quarter
