"""One seed's run: the real watcher and notifier, a faulty world, busy dispatchers, and restarts."""

import asyncio
import random
import re
from collections import Counter, defaultdict
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass, fields, replace
from datetime import timedelta
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from structlog.testing import capture_logs

from tests.simulation import virtual_time
from tests.simulation.audit import Audit, Violation
from tests.simulation.faults import Faults
from tests.simulation.ledger import Ledger
from tests.simulation.limits import policy_file
from tests.simulation.memory import DROPPED_LAYER, FAILED_SOURCE, LOST_SKY
from tests.simulation.office import Office, job_of
from tests.simulation.receivers import ROUTES, Channel, Phones
from tests.simulation.storms import Storms
from tests.simulation.truth import Truth
from tests.simulation.upstream import Upstream
from tests.simulation.virtual_time import BEGINS, HOUR, MINUTE, moment, now
from tests.support.dispatch import courier_of
from weatherwyze.answering.switchboard import Switchboard
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.bootstrap import open_checker, open_service
from weatherwyze.checking.booking_checks import BookingChecks
from weatherwyze.db.database import Database
from weatherwyze.policy.load import load_policy
from weatherwyze.settings import Settings
from weatherwyze.watching import Watcher

TICK = 15  # seconds; at the service's own 1, idle polling would be most of the work
_LISTS = timedelta(seconds=25)  # between listings of a bucket, which has a file for each minute here
EDITED_SHARE = {True: 0.02, False: 0.0005}  # of checks that may wait for a source, and of a sweep's
# Made in turn to bookings whose Stop no current data shows.
TRYING_EDITS = ("set out", "lengthened", "put off", "second kind", "nudged", "policy", "site")
_MEMORY = Path("/dev/shm")  # where a commit waits for no disk


class Result(NamedTuple):
    counts: dict[str, Counter]
    violations: list[Violation]


def simulate(seed, hours, bookings, *, script=None, strikes=(), until=()):
    """The same arguments give the same run, and a shorter run is the start of a longer one.

    It ends early once each pattern in `until` is found in some violation.
    """
    with (
        TemporaryDirectory(dir=_MEMORY if _MEMORY.is_dir() else None) as folder,
        capture_logs() as logs,
        patch("weatherwyze.watching.shielded.TICK", TICK),
        patch.multiple("weatherwyze.answering.switchboard", _ATTEND_SECONDS=TICK, _SEND_SECONDS=TICK),
        patch.multiple("weatherwyze.feeds.glm.satellite", WATCH_LISTS_EVERY=_LISTS, CHECKS_LIST_EVERY=_LISTS),
    ):
        episode = Episode(
            seed, Faults(seed, script), Storms(seed, strikes), BEGINS + hours * HOUR, Path(folder), logs
        )
        virtual_time.run(episode.run(bookings, until), seed)
    return Result(episode.counts, list(episode.audit.violations.values()))


def unmatched(patterns, violations):
    return [pattern for pattern in patterns if not any(re.search(pattern, str(each)) for each in violations)]


@dataclass(frozen=True)
class _WitnessedChecks(BookingChecks):
    episode: "Episode"

    async def check(self, stored, deadline):
        return await self.episode.witness(partial(super().check, stored, deadline), stored, deadline.left > 0)

    async def judge(self, stored):
        return await self.episode.witness(partial(super().judge, stored), stored, may_wait=False)


class Episode:
    def __init__(self, seed, faults, storms, ends, folder, logs):
        self._seed, self._ends, self._logs = seed, ends, logs
        self._dice, self.counts = random.Random(f"episode {seed}"), defaultdict(Counter)
        truth, self._faults = Truth(seed), faults
        self._truth = truth
        ledger = Ledger(truth)  # snapshots are stored, so it outlasts a restart
        self._jobs = {}  # the office's own record, by id
        self.audit = Audit(seed, truth, ledger, self._jobs, self.counts)
        self._upstream = Upstream(seed, truth, storms, self._faults, ledger, self.counts)
        policy, self._url = folder / "policy.toml", f"sqlite:///{folder}/simulation.db"
        self._settings = Settings(
            policy=policy,
            database_url=self._url,
            requests_per_second=400,
            language="en",
            sms_url="invented://{to}",
            public_url="https://weather.example.com",
        )
        self._service, self._life, self._unrelated_kinds = None, None, 0
        self._write_policy()

    def _write_policy(self):
        self._settings.policy.write_text(policy_file(self._unrelated_kinds))
        self._digest = load_policy(self._settings.policy).digest

    async def run(self, bookings, until):
        with closing(Database(self._url)) as self._database:
            self._office = Office(self._seed, self._truth, self._database, self._jobs, bookings, self.counts)
            self._phones = Phones(
                self._seed, self._faults, self.audit, self._database, self._settings, self.counts
            )
            async with asyncio.TaskGroup() as group:
                trying = map(self._edit_stops_that_rest_on, (DROPPED_LAYER, FAILED_SOURCE, LOST_SKY))
                works = (self._crash_and_restart(), self._dispatch(), self._relieve_crews(), *trying)
                tasks = [group.create_task(work) for work in works]
                while now() < self._ends or self.audit.is_owed_messages:
                    await asyncio.sleep(self._dice.uniform(10, 110))
                    self._inspect()
                    if until and not unmatched(until, self.audit.violations.values()):
                        break
                for task in tasks:
                    task.cancel()
        self.counts["simulated"]["minutes"] += round((now() - BEGINS) / MINUTE)

    async def witness(self, check, stored, may_wait):
        job = job_of(stored)
        dangers = self.audit.dangers(job) if may_wait else None
        if self._dice.random() < EDITED_SHARE[may_wait] and job.id in self._jobs:
            changed = self._edit(self._jobs[job.id])
            self.counts["edits during a check"]["that may fetch" if may_wait else "in a sweep"] += changed
        outcome = await check()
        self.audit.computed(job, outcome.checked.verdict.status, dangers)
        return outcome

    async def _crash_and_restart(self):
        dice = random.Random(f"restarts {self._seed}")
        mean_life = dice.choice((1, 3, 12)) * HOUR
        while True:
            kinds = self._unrelated_kinds
            with suppress(TimeoutError):
                async with asyncio.timeout(dice.expovariate(1 / mean_life)) as self._life:
                    await self._serve()
            self._write_policy()
            self.counts["restarts"]["from stored snapshots"] += 1
            on_purpose = self._unrelated_kinds > kinds
            await asyncio.sleep(1 if on_purpose else dice.choice((1, 20, 3 * MINUTE, 15 * MINUTE)))

    async def _serve(self):
        checker = open_checker(self._settings, lambda: moment(now()), self._upstream.transport)
        async with aclosing(open_service(self._settings, checker)) as plain:
            parts = {field.name: getattr(plain.bookings, field.name) for field in fields(BookingChecks)}
            self._service = replace(plain, bookings=_WitnessedChecks(**parts, episode=self))
            self.audit.started()
            switchboard = Switchboard(plain.database, plain.clock, self._settings, [self._phones])
            try:
                async with asyncio.TaskGroup() as group:
                    group.create_task(Watcher(self._service).run())
                    group.create_task(self._deliver(self._service))
                    group.create_task(switchboard.run())
                    group.create_task(self._phones.call_the_unanswered(self._jobs))
                    group.create_task(self._ask(self._service))
            finally:
                self._service = None
                self.audit.killed()

    async def _deliver(self, service):
        courier = courier_of(service, [Channel(self._faults, self.audit, self.counts)])
        while True:
            await courier.deliver_due()
            await asyncio.sleep(TICK)

    async def _ask(self, service):
        """What the API does for one booking, beside the watcher."""
        while True:
            await asyncio.sleep(self._dice.uniform(0, 6 * MINUTE))
            job = self._office.any_job()
            await service.bookings.current([job.id], again=self._dice.random() < 0.5)
            self._look_at([job.id])

    async def _dispatch(self):
        while True:
            await asyncio.sleep(self._dice.uniform(0, 8 * MINUTE))
            self._office.move_crews()
            self._edit(self._office.any_job())

    async def _relieve_crews(self):
        """Chance alone would seldom change a crew that is out under a Stop."""
        dice = random.Random(f"reliefs {self._seed}")
        while True:
            await asyncio.sleep(dice.uniform(3, 9) * MINUTE)
            if found := [j for j in self._jobs.values() if j.is_out(now()) and self.audit.is_stopped(j)]:
                self.counts["crews changed while out"]["under a Stop"] += self._edit(
                    dice.choice(found), "crew"
                )

    async def _edit_stops_that_rest_on(self, basis):
        """Chance alone would seldom edit a booking while its Stop rests on memory."""
        dice = random.Random(f"trying edits {self._seed} {basis}")
        for kind in cycle(TRYING_EDITS):
            done = False
            while not done:
                await asyncio.sleep(dice.uniform(20, 100))
                done = self._service and await self._try_edit(kind, basis, dice)

    async def _try_edit(self, kind, basis, dice):
        jobs = self._jobs
        self._look_at([job.id for job in jobs.values() if self.audit.rests_on(job)])
        if not (found := [job for job in jobs.values() if self.audit.rests_on(job) == basis]):
            return False
        if kind == "policy":
            # Ever more seldom, or restarts would take up a long run.
            if not self._life.expired() and dice.random() * self._unrelated_kinds < 1:
                self._unrelated_kinds += 1
                self._life.reschedule(now())
                for job in jobs.values():
                    self._count_edit(kind, self.audit.rests_on(job))
            return True
        job = dice.choice(found)
        self._edit(job, kind)
        if kind == "put off":
            away = jobs[job.id]
            await asyncio.sleep(dice.uniform(1, 3) * MINUTE)
            if jobs.get(job.id) == away:
                self._edit(away, "brought back")
                self._count_edit("brought back", self.audit.rests_on(jobs[job.id]))
        return True

    def _count_edit(self, kind, basis):
        if basis:
            self.counts[f"edits of a Stop that rests on {basis}"][kind] += 1

    def _edit(self, job, kind=None):
        self._look_at([job.id])
        kind, basis = kind or self._office.any_edit(), self.audit.rests_on(job)
        if changed := self._office.edit(job, kind):
            self._count_edit(kind, basis)
            self.audit.edited(job, self._jobs.get(job.id))
            self._look_at([job.id])
        return changed

    def _look_at(self, ids):
        with self._database.reading() as connection:
            found, at = bookings_by_id(connection, ids), moment(now())
        for key, stored in found.items():
            if job := self._jobs.get(key):
                self.audit.shown(job, stored.stored_verdict.shown_status(self._digest, at))

    def _inspect(self):
        self._look_at(list(self._jobs))
        self.audit.call_in_debts(
            can_deliver=self._service and not self._faults.during(ROUTES["channel"], now())
        )
        for entry in self._logs:
            if entry["log_level"] in ("error", "exception"):
                self.audit.violated("error logged", entry["event"], entry.get("booking", ""))
        self._logs.clear()
