"""Holds every verdict, the board and the messages against the oracle."""

import re
from collections import defaultdict
from typing import NamedTuple

from tests.simulation.limits import CAUTION, STOP, hazards_in
from tests.simulation.memory import Memory
from tests.simulation.oracle import LIST_LIFE, TO_DELIVER, TO_REACT, Oracle, case_of
from tests.simulation.roll_call import RollCall
from tests.simulation.storms import Flash, Report
from tests.simulation.virtual_time import BEGINS, DAY, HOUR, now

# A Go says that nothing reaches a caution, and a Caution that nothing reaches a stop.
DENIES = {"go": CAUTION, "caution": STOP}

_LINE = re.compile(r"(Job \d+) \([^)]*\): (.*)")
_LESSER_PARTS = re.compile(r"\. (Not checked|Caution).*")


class Violation(NamedTuple):
    kind: str
    seed: int
    at: float
    detail: str

    def __str__(self):
        return f"{self.kind}: seed {self.seed}, hour {(self.at - BEGINS) / HOUR:.2f}: {self.detail}"


class Audit:
    def __init__(self, seed, truth, ledger, jobs, counts):
        self._seed, self._counts = seed, counts
        self._oracle = Oracle(truth, ledger)
        self._sources, self._memories = (truth, ledger), {}  # by booking
        self._sightings = ledger.sightings
        self.roll_call = RollCall(jobs, self._oracle, self._remembered, self.violated, counts)
        self._grey_since = {}  # by job: the board has been grey with every forecast in hand since
        self._lifted_since = {}  # by job: the board has lacked a remembered Stop since
        self.is_serving = False
        self.violations = {}  # the first of each kind for each booking
        self._wrong_since = {}  # by job: the board has contradicted the oracle since
        self._stop_since = {}  # by job and hazard
        self._due = defaultdict(set)  # by name: the hazards counted, each once until it is taken back
        self._owed = {}  # by name and hazard: since when a message could have been delivered
        self._told = defaultdict(set)  # by name: the Stops that its messages have left standing

    def violated(self, kind, subject, detail):
        violation = Violation(kind, self._seed, now(), f"{subject}: {detail}")
        self.violations.setdefault((kind, subject), violation)

    def dangers(self, job):
        return {level: self._oracle.dangers(case_of(job, now()), level, now()) for level in DENIES.values()}

    def computed(self, job, status, dangers_at_start):
        """A check that waited need not have seen what other checks fetched meanwhile."""
        self._counts["verdicts"][status] += 1
        self._counts["verdicts by country"][job.place.country] += 1
        if status != "stop" and (standing := self._standing(job)):
            self.violated("stop lifted", job.name, f"{_described(job)}: {status} despite {sorted(standing)}")
        if level := DENIES.get(status):
            at = now()
            case = case_of(job, at)
            dangers = self._oracle.dangers(case, level, at)
            if dangers_at_start:
                dangers &= dangers_at_start[level]
            if why := self._oracle.lacking(case, level, at) or ", ".join(sorted(dangers)):
                self.violated(f"unearned {status} computed", job.name, f"{_described(job)}: {why}")

    def shown(self, job, status):
        at = now()
        if at >= job.end and not job.under_way:
            return
        self._counts["board readings"][status] += 1
        case, level = case_of(job, at), DENIES.get(status)
        stops = self._oracle.stops_to_announce(case, at)
        if level and (why := self._oracle.lacking(case_of(job, at, at - LIST_LIFE), level, at)):
            self.violated(f"unearned {status} shown", job.name, f"{_described(job)}: {why}")
        missed = self._oracle.dangers(case, level, at) if level else stops if status != "stop" else ()
        if not missed:
            self._wrong_since.pop(job, None)
        elif at >= self._wrong_since.setdefault(job, at) + TO_REACT:
            kind = f"unearned {status} shown" if level else "stop not shown"
            self.violated(kind, job.name, f"{_described(job)}: {', '.join(sorted(missed))}")
        self._note_stops(job, stops)
        self._remember(job, case, status)
        self._note_grey(job, case, status)
        self.roll_call.look_at(job, status, stops)

    def is_stopped(self, job):
        return bool(self._standing(job))

    def rests_on(self, job):
        """Why no current data shows any Stop that the job must keep. None if some does, or it has none."""
        bases = set(self._standing(job).values())
        return min(bases) if bases and None not in bases else None

    def _remembered(self, job):
        return hazards_in("; ".join(self._standing(job)))

    def _note_grey(self, job, case, status):
        """Observations can clear nothing, so losing them is no reason for Not checked."""
        is_lost = any(self._sightings.is_lost(case.place, kind) for kind in (Flash, Report))
        applies = is_lost and self.is_serving and case.start < now() + HOUR
        if applies:
            self._counts["readings of the coming hour with an observation feed lost"][status] += 1
        later = case._replace(end=case.end + TO_REACT)  # a crew that is out stays out for an hour more
        if not (applies and status == "unknown" and self._oracle.is_forecast(later, now())):
            self._grey_since.pop(job, None)
        elif now() >= self._grey_since.setdefault(job, now()) + TO_REACT:
            self.violated("grey with a feed lost", job.name, _described(job))

    def _standing(self, job):
        memory = self._memories.get(job.id)
        return memory.standing(case_of(job, now())) if memory else {}

    def _remember(self, job, case, status):
        if job.id not in self._memories:
            self._memories[job.id] = Memory(case.place, *self._sources)
        memory, soon = self._memories[job.id], case._replace(end=min(case.end, now() + DAY))
        if not self.is_serving:
            memory.interrupt()
        memory.learn(case, self._oracle.alerts(soon, STOP, now(), held=False), TO_REACT)
        if self.is_serving and (basis := self.rests_on(job)):
            self._counts["readings of a Stop that rests on"][f"{basis} in {job.place.country}"] += 1
        standing = self._standing(job)
        # An edit or a new policy leaves the board at Not checked until the next check.
        if not standing or status == "stop" or (status == "unknown" and not self.is_serving):
            self._lifted_since.pop(job, None)
        elif status != "unknown" or now() >= self._lifted_since.setdefault(job, now()) + TO_REACT:
            self.violated(
                "stop lifted", job.name, f"{_described(job)}: shows {status} despite {sorted(standing)}"
            )

    def _note_stops(self, job, stops):
        """A Stop that has been plain for TO_REACT is owed a message, even if it then goes away."""
        earlier = self._stop_since.pop(job, {})
        if stops:
            self._stop_since[job] = {hazard: earlier.get(hazard, now()) for hazard in stops}
        for hazard in (stops & earlier.keys()) - self._due[job.name]:
            if now() >= earlier[hazard] + TO_REACT:
                self._due[job.name].add(hazard)
                self._counts["stops"]["due"] += 1
                if hazard in self._sightings.stopping(case_of(job, now()), STOP, now()).values():
                    self._counts["observed Stops that were due"][hazard] += 1
                if hazard in self._told[job.name]:
                    self._counts["stops"]["announced"] += 1
                else:
                    self._owed[job.name, hazard] = now()

    def edited(self, job, successor):
        self.roll_call.edited(job, successor)
        self._grey_since.pop(job, None)
        self._wrong_since.pop(job, None)
        self._stop_since.pop(job, None)
        self._lifted_since.pop(job, None)
        if job.id in self._memories:
            self._memories[job.id].interrupt()

    def started(self):
        self.is_serving = True
        self.roll_call.started()

    def killed(self):
        self.is_serving = False
        self.roll_call.killed()
        self._sightings.killed()
        self._grey_since.clear()
        for memory in self._memories.values():
            memory.interrupt()
        self._lifted_since.clear()
        self._wrong_since.clear()
        self._stop_since.clear()

    def delivered(self, lines):
        self._counts["messages"]["delivered"] += 1
        for match in filter(None, map(_LINE.search, lines)):
            name, text = match.groups()
            if text.startswith("Call them"):
                self.roll_call.escalated("dispatch", _LESSER_PARTS.sub("", match.string))
                continue
            stop = text.startswith("Stop")
            self._counts["messages"]["lines that say Stop" if stop else "other lines"] += 1
            if stop:
                self._told[name] |= hazards_in(_LESSER_PARTS.sub("", text))
            else:
                self._told[name] = set()
                self._due[name] = {hazard for hazard in self._due[name] if (name, hazard) in self._owed}
            for key in [key for key in self._owed if key[0] == name and key[1] in self._told[name]]:
                del self._owed[key]
                self._counts["stops"]["announced"] += 1

    def call_in_debts(self, *, can_deliver):
        for key, since in list(self._owed.items()):
            if not can_deliver:
                self._owed[key] = now()
            elif now() >= since + TO_DELIVER:
                del self._owed[key]
                self.violated("stop not announced", *key)

    @property
    def is_owed_messages(self):
        return bool(self._owed)


def _described(job):
    start, end = ((time - BEGINS) / HOUR for time in (job.start, job.end))
    return f"{job.work} in {job.place.name}, hours {start:.2f} to {end:.2f}{', under way' * job.under_way}"
