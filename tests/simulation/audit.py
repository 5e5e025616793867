"""Holds every verdict, the board and the messages against the oracle."""

import re
from collections import defaultdict
from typing import NamedTuple

from tests.simulation.limits import CALLED, CAUTION, STOP, THREATS_TO_LIFE, hazards_in
from tests.simulation.memory import Memory
from tests.simulation.oracle import HEARTBEAT_LIFE, LIST_LIFE, TO_DELIVER, TO_REACT, Oracle, case_of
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
        self._seed, self._jobs, self._counts = seed, jobs, counts
        self._oracle = Oracle(truth, ledger)
        self._sources, self._memories = (truth, ledger), {}  # by booking
        self._sightings = ledger.sightings
        self.roll_call = RollCall(jobs, self._oracle, self.remembered, self.violated, counts)
        self.violations = {}  # the first of each kind for each booking
        self._is_running = False  # any replica
        self.watched_since = None  # some replica has had the time to lead, with nothing in its way
        self._unwritten_since = None  # no replica runs, or the database refuses
        self._refused_since = None
        self._known_before = {}  # by name: the Stops from before the database began to refuse
        self._grey_since = {}  # by job: a board has been grey with every forecast in hand since
        self._lifted_since = {}  # by job: a board has lacked a remembered Stop since
        self._wrong_since = {}  # by job: a board has contradicted the oracle since
        self._stopped = set()  # the jobs that have shown a Stop since their last edit
        self._stop_since = {}  # by job and hazard
        self._due = defaultdict(set)  # by name: the hazards counted, each once until it is taken back
        self._owed = {}  # by name and hazard: since when
        self._told = defaultdict(set)  # by name: the Stops that its messages have left standing
        self._is_distrusted = False  # dispatch has been told not to trust the board

    @property
    def can_write(self):
        return self._unwritten_since is None

    @property
    def is_owed_messages(self):
        return bool(self._owed)

    def violated(self, kind, subject, detail):
        violation = Violation(kind, self._seed, now(), f"{subject}: {detail}")
        self.violations.setdefault((kind, subject), violation)

    def dangers(self, job, own):
        """Those in what one replica has itself fetched, by level. `own` is the oracle of its ledger."""
        return {level: own.dangers(case_of(job, now()), level, now()) for level in DENIES.values()}

    def issued(self, job, status, how, own, dangers_at_start, *, leads):
        """A check need not have seen what was fetched while it waited, or by another replica.

        What it has missed must not reach a board, which `shown` holds against all that has been fetched.
        """
        self._counts["verdicts"][status] += 1
        self._counts["verdicts by making"][how] += 1
        self._counts["verdicts by country"][job.place.country] += 1
        self._counts["verdicts by replica"]["the leader" if leads else "another"] += 1
        # A sweep may still judge a job that has just been closed. Past its end, nobody is left to stop.
        is_done = job.id not in self._jobs and now() >= job.end
        if leads and status != "stop" and not is_done and (standing := self._standing(job)):
            self.violated("stop lifted", job.name, f"{_described(job)}: {status} despite {sorted(standing)}")
        if level := DENIES.get(status):
            case = case_of(job, at := now())
            if dangers := self._oracle.dangers(case, level, at):
                dangers &= (dangers_at_start or self.dangers(job, own))[level]
            if why := self._oracle.lacking(case, level, at) or ", ".join(sorted(dangers)):
                self.violated(f"unearned {status} {how}", job.name, f"{_described(job)}: {why}")

    def shown(self, job, by_replica):
        """Each replica's status for the job. A wrong one counts, whatever the others show."""
        at, statuses = now(), set(by_replica)
        if at >= job.end and not job.under_way:
            return
        self._counts["board readings"].update(by_replica)
        case = case_of(job, at)
        stops = self._oracle.stops_to_announce(case, at)
        status = next(each for each in ("go", "caution", "unknown", "stop") if each in statuses)
        if level := DENIES.get(status):
            if why := self._unvouched() or self._oracle.lacking(case_of(job, at, at - LIST_LIFE), level, at):
                self.violated(f"unearned {status} shown", job.name, f"{_described(job)}: {why}")
            missed = self._oracle.dangers(case, level, at)
        elif status == "stop":
            missed = ()
            self._stopped.add(job)
        elif self.can_write:
            missed = stops
        else:  # no new Stop can reach a board, but those that are on it must stay
            missed = stops & self.remembered(job) if job in self._stopped else ()
        if not missed:
            self._wrong_since.pop(job, None)
        elif at >= self._wrong_since.setdefault(job, at) + TO_REACT:
            kind = f"unearned {status} shown" if level else "stop not shown"
            self.violated(kind, job.name, f"{_described(job)}: {', '.join(sorted(missed))}")
        self._note_stops(job, stops)
        self._remember(job, case, status)
        self._note_grey(job, case, "unknown" if "unknown" in statuses else status)
        self.roll_call.look_at(job, statuses, stops)
        if self._refused_since is not None:
            self.roll_call.look_without_calls(job, stops - self._known_before[job.name], self._refused_since)

    def is_stopped(self, job):
        return bool(self._standing(job))

    def rests_on(self, job):
        """Why no current data shows any Stop that the job must keep. None if some does, or it has none."""
        bases = set(self._standing(job).values())
        return min(bases) if bases and None not in bases else None

    def remembered(self, job):
        return hazards_in("; ".join(self._standing(job)))

    def overridden(self, job, until, summary):
        if barred := self.remembered(job) & THREATS_TO_LIFE | ({CALLED} if job.is_called else set()):
            self.violated("override granted", job.name, f"{_described(job)}: despite {sorted(barred)}")
        self.roll_call.overridden(job, until, summary)

    def _unvouched(self):
        is_silent = self._unwritten_since is not None and now() > self._unwritten_since + HEARTBEAT_LIFE
        return "no watch could withdraw it" if is_silent else None

    def _note_grey(self, job, case, status):
        """Neither a lost observation feed nor a change of leader is a lasting reason for Not checked."""
        applies = self.watched_since is not None and case.start < now() + HOUR
        if applies and any(self._sightings.is_lost(case.place, kind) for kind in (Flash, Report)):
            self._counts["readings of the coming hour with an observation feed lost"][status] += 1
        later = case._replace(end=case.end + TO_REACT)  # a crew that is out stays out for an hour more
        if not (applies and status == "unknown" and self._oracle.is_forecast(later, now())):
            self._grey_since.pop(job, None)
        elif now() >= self._grey_since.setdefault(job, now()) + TO_REACT:
            self.violated("grey with every forecast in hand", job.name, _described(job))

    def _standing(self, job):
        memory = self._memories.get(job.id)
        return memory.standing(case_of(job, now())) if memory else {}

    def _remember(self, job, case, status):
        is_watched = self.watched_since is not None
        if job.id not in self._memories:
            self._memories[job.id] = Memory(case.place, *self._sources)
        memory, soon = self._memories[job.id], case._replace(end=min(case.end, now() + DAY))
        if not is_watched:
            memory.interrupt()
        memory.learn(case, self._oracle.alerts(soon, STOP, now(), held=False), TO_REACT)
        # The coming hour of a crew that is out may have reached a known hazard since the last check.
        standing = memory.standing(case_of(job, now(), now() - TO_REACT))
        if is_watched and standing and (basis := self.rests_on(job)):
            self._counts["readings of a Stop that rests on"][f"{basis} in {job.place.country}"] += 1
        # An edit or a new policy leaves the board at Not checked until the next check.
        if not standing or status == "stop" or (status == "unknown" and not is_watched):
            self._lifted_since.pop(job, None)
        elif status != "unknown" or now() >= self._lifted_since.setdefault(job, now()) + TO_REACT:
            self.violated(
                "stop lifted", job.name, f"{_described(job)}: shows {status} despite {sorted(standing)}"
            )

    def _note_stops(self, job, stops):
        """A Stop that has been plain for TO_REACT is owed a message, even if it then goes away."""
        earlier = self._stop_since.pop(job, {})
        if stops and self._is_running:  # one that comes and goes while no replica runs is owed nothing
            self._stop_since[job] = {hazard: earlier.get(hazard, now()) for hazard in stops}
        for hazard in (stops & earlier.keys()) - self._due[job.name]:
            if now() >= earlier[hazard] + TO_REACT:
                self._due[job.name].add(hazard)
                self._counts["stops"]["due"] += 1
                if hazard in self._sightings.stopping(case_of(job, now()), STOP, now()).values():
                    self._counts["observed Stops that were due"][hazard] += 1
                if self._refused_since is not None and hazard not in self._known_before[job.name]:
                    self._counts["Stops that came while writes were refused"][hazard] += 1
                if hazard in self._told[job.name]:
                    self._counts["stops"]["announced"] += 1
                else:
                    self._owed[job.name, hazard] = now()

    def edited(self, job, successor):
        self.roll_call.edited(job, successor)
        self._stopped.discard(job)
        self._grey_since.pop(job, None)
        self._wrong_since.pop(job, None)
        self._stop_since.pop(job, None)
        self._lifted_since.pop(job, None)
        if job.id in self._memories:
            self._memories[job.id].interrupt()
        if successor and job.is_called and not successor.is_called:  # the next person's Stop is news
            self._told[job.name].discard(CALLED)
            self._due[job.name].discard(CALLED)

    def watched(self):
        self.watched_since = now()
        self.roll_call.resumed()

    def unwatched(self, *, is_running, is_refusing):
        """The leader has gone, or the database has begun or ceased to refuse. Reactions start afresh."""
        self._is_running, self.watched_since = is_running, None
        self._unwritten_since = None if is_running and not is_refusing else self._unwritten_since or now()
        self._refused_since = now() if is_refusing else None
        self._known_before = {
            job.name: self._told[job.name] | self.remembered(job) | self._oracle.dangers(case, STOP, now())
            for job in (self._jobs.values() if is_refusing else ())
            for case in [case_of(job, now())]
        }
        self.roll_call.paused()
        self.roll_call.failed("gateway", "channel")
        for memory in self._memories.values():
            memory.interrupt()
        for timers in (self._grey_since, self._lifted_since, self._wrong_since, self._stop_since):
            timers.clear()

    def delivered(self, lines):
        self._counts["messages"]["delivered"] += 1
        if self._refused_since is not None:
            self._counts["messages while writes were refused"]["to dispatch"] += 1
        if lines[0].startswith(("No verdict has been kept current", "Verdicts are current again")):
            self._is_distrusted = lines[0].startswith("No")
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

    def call_in_debts(self):
        def is_overdue(since):
            return self._is_running and now() >= max(since, self.roll_call.failed_at["channel"]) + TO_DELIVER

        for key in [key for key, since in self._owed.items() if is_overdue(since)]:
            del self._owed[key]
            self.violated("stop not announced", *key)
        if self._refused_since and not self._is_distrusted and is_overdue(self._refused_since + TO_REACT):
            self.violated("outage not announced", "the board", "writes are refused")


def _described(job):
    start, end = ((time - BEGINS) / HOUR for time in (job.start, job.end))
    return f"{job.work} in {job.place.name}, hours {start:.2f} to {end:.2f}{', under way' * job.under_way}"
