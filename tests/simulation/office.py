"""The dispatchers: they make, move and close bookings, and keep their own record of each."""

import random
from typing import NamedTuple
from uuid import UUID

from tests.simulation.crews import BY_NAME, CREWS, Crew
from tests.simulation.limits import KINDS, TIGHT_GROUND, UNMAPPED_WORK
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
    is_called: bool = False  # a person has stopped it
    is_tight: bool = False  # of the policy

    @property
    def work(self):
        """The strictest of its kinds. A known second kind does not make up for an unmapped first."""
        known = self.kinds if self.kinds[0] in KINDS else ()
        kind = next((kind for kind in KINDS if kind in known), UNMAPPED_WORK)
        return TIGHT_GROUND if kind == "ground" and self.is_tight else kind

    @property
    def name(self):
        return f"Job {self.id.int}"

    def is_out(self, at):
        return self.under_way or self.start <= at < self.end


def job_of(stored, terms):
    """What a check was asked about, which the office may have changed since."""
    booking, order = stored.booking, stored.order
    place, start, end = _BY_LATITUDE[order.latitude], seconds_at(booking.start), seconds_at(booking.end)
    kinds = tuple(filter(None, (order.work, order.incident_type)))
    state = booking.progress == "on_site", bool(stored.rulings.stops), terms.is_tight
    return Job(booking.id, BY_NAME[booking.crew], place, kinds, start, end, *state)


class Office:
    def __init__(self, seed, truth, database, jobs, counts):
        self._dice, self._database, self._counts = random.Random(f"office {seed}"), database, counts
        self._truth, self.jobs, self._made = truth, jobs, 0
        self.is_tight = False
        with database.writing() as connection:
            listed = [crews.Crew(c.name, c.phone, supervisor_phone=c.supervisor_phone) for c in CREWS]
            crews.put_crews(connection, listed)

    def book(self, place, work, crew, start, end):
        self._made += 1
        self._save(job := Job(UUID(int=self._made), crew, place, (work,), start, end, is_tight=self.is_tight))
        return job.id

    def book_any(self):
        number, place = self._made + 1, self._dice.choice(_SITES)
        start, end = self._window(place)
        # A quarter are booked into fog, so that many Stops depend on the optional layer.
        if number % 4 == 0 and (fogs := self._truth.fogs_ahead(now())):
            place, fog = self._dice.choice(fogs)
            start, end = fog, fog + end - start
        # Another quarter are out from the start, where flashes and reports count and silence is escalated.
        elif number % 3 == 0:
            place, begun = PLACES[number // 3 % len(PLACES)], now() // MINUTE * MINUTE
            start, end = begun, begun + end - start
        self.book(place, self._kind(), CREWS[number // 3 % len(CREWS)], start, end)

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

    def edit(self, job, kind, to=None):
        """Whether anything changed. The new site or crew is `to`, or is left to chance."""
        dice = self._dice
        if kind == "window":
            start, end = self._window(job.place)
            self._save(job._replace(start=start, end=end, under_way=False))
        elif kind == "site":
            near = job.end < now() + max(_LEADS["CA"]) * HOUR
            self._save(
                job._replace(place=to or dice.choice([p for p in _SITES if near or p.country == "US"]))
            )
        elif kind == "crew":
            self._save(job._replace(crew=to or dice.choice(CREWS)))
        elif kind == "work":
            self._save(job._replace(kinds=(self._kind(),)))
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
            self._save(job._replace(kinds=(job.kinds[0], next(k for k in KINDS if k != job.kinds[0]))))
        elif kind == "nudged":
            self._save(job._replace(place=NUDGED.get(job.place, home_of(job.place))))
        else:
            self._close(job, kind)
        changed = self.jobs.get(job.id) != job
        self._counts["edits"][kind] += changed
        return changed

    def _close(self, job, how):
        del self.jobs[job.id]
        with self._database.writing() as connection:
            if how == "deleted":
                delete_booking(connection, job.id, Expected(), moment(now()))
            else:
                save_booking(connection, job.id, {"progress": how}, Expected(), moment(now()))
        self.book_any()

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

    def _kind(self):
        return UNMAPPED_WORK if self._dice.random() < 0.02 else self._dice.choice(KINDS)

    def _window(self, place):
        dice, quarter = self._dice, 15 * MINUTE
        start = (now() + dice.uniform(0, dice.choice(_LEADS[place.country]) * HOUR)) // quarter * quarter
        return start, start + dice.randint(2, 24) * quarter
