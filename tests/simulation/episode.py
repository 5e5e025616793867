"""One run: a world, the service in it, and all that a scene can do to either."""

import asyncio
import random
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import bindparam, select

from tests.simulation import virtual_time
from tests.simulation.audit import Audit, Violation
from tests.simulation.faults import Faults
from tests.simulation.ledger import Ledger
from tests.simulation.limits import CALLED, Terms, policy_file
from tests.simulation.office import Office, job_of
from tests.simulation.receivers import Channel, Phones
from tests.simulation.replicas import Fleet, Replica, empty
from tests.simulation.storms import Storms
from tests.simulation.truth import Truth
from tests.simulation.upstream import Upstream
from tests.simulation.virtual_time import BEGINS, MINUTE, at_once, moment, now
from weatherwyze.bookings import heartbeat
from weatherwyze.bookings.local_edits import NoSuchRow
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.bookings.tables import bookings
from weatherwyze.checking import rulings
from weatherwyze.domain import standing
from weatherwyze.people.callers import Caller
from weatherwyze.policy.drafts import Draft
from weatherwyze.policy.export import policy_values
from weatherwyze.policy.load import parse_policy
from weatherwyze.policy.revisions import add_revision
from weatherwyze.revising import signing
from weatherwyze.revising.editing import change_draft
from weatherwyze.settings import Settings

_ADMIN = Caller("Safety officer", "admin", "invented")
_SHOWN = select(
    *bookings.c["id", "status", "policy_digest", "checked_at", "shown_until"],
    heartbeat.SINCE.label("heartbeat_since"),
    heartbeat.UNTIL.label("heartbeat_until"),
).where(bookings.c.id.in_(bindparam("ids", expanding=True)))


class Result(NamedTuple):
    counts: dict[str, Counter]
    violations: list[Violation]


def simulate(database, scene, seed=None, *, until=None):
    """Plays a scene, which is a coroutine function of the episode. It repeats under one PYTHONHASHSEED.

    With no seed, the weather is fair and nothing fails unless the scene says so.
    It ends early at a violation that matches the pattern `until`.
    """
    empty(database)
    episode = Episode(database, seed)
    virtual_time.run(episode.play(scene, until), seed)
    return Result(episode.counts, list(episode.audit.violations.values()))


def matching(pattern, violations):
    return [each for each in violations if re.search(pattern, str(each))]


@cache
def _policy_of(terms):
    return parse_policy(policy_file(terms))


class Episode:
    def __init__(self, database, seed):
        self.seed, self._database, self.counts = seed, database, defaultdict(Counter)
        self.truth, self.storms, self.faults = Truth(seed), Storms(seed), Faults(seed)
        self._ledger = Ledger(self.truth)  # of every replica's fetches
        self.jobs = {}  # the office's own record, by id
        self.audit = Audit(seed, self.truth, self._ledger, self.jobs, self.counts)
        self.office = Office(seed, self.truth, database, self.jobs, self.counts)
        self.fleet = Fleet(
            database, self.audit, self._ledger, self._witness, self._witness_renewal, self.counts
        )
        self.fleet.settings = settings = Settings(
            policy=None,
            database_url=str(database.engine.url),
            requests_per_second=400,
            language="en",
            sms_url="invented://{to}",
            public_url="https://weather.example.com",
        )
        self.phones = Phones(seed, self.faults, self.audit, database, settings, self.counts)
        self.terms, self._terms_by_digest = Terms(), {}
        self.during_a_check = lambda job, may_wait: None

    async def play(self, scene, until):
        dice = random.Random(f"inspections {self.seed}")
        with self.fleet.wired(Channel(self.faults, self.audit, self.counts), self.phones):
            playing = asyncio.create_task(scene(self))
            while not playing.done():
                await asyncio.wait([playing], timeout=20 if self.seed is None else dice.uniform(10, 110))
                self.look_at(list(self.jobs))
                self.audit.call_in_debts()
                if until and matching(until, self.audit.violations.values()):
                    playing.cancel()
                    await asyncio.wait([playing])
            self.counts["simulated"]["minutes"] += round((now() - BEGINS) / MINUTE)
            for replica in self.fleet.running:
                await self.fleet.kill(replica)
            if not playing.cancelled():
                playing.result()

    def start(self, replicas=1, *, signed=True, lightning=True):
        """The policy is a signed revision, or else a file."""
        file = None if signed else Path(self._database.engine.url.database).with_name("policy.toml")
        self.fleet.settings = self.fleet.settings.model_copy(update={"policy": file, "lightning": lightning})
        if signed:
            with self._database.writing() as connection:
                add_revision(connection, _policy_of(self.terms), _ADMIN.name, "invented", moment(now()))
        self._adopt(self.terms)
        for number in range(replicas):
            self.fleet.replicas.append(replica := Replica(self.truth))
            world = self.truth, self.storms, self.faults, (self._ledger, replica.ledger)
            replica.transport = Upstream(f"{self.seed} {number}", *world, self.counts).transport
            self.fleet.start(replica, at_once=True)

    def look_at(self, ids):
        with self._database.reading() as connection:
            rows, at = connection.execute(_SHOWN, {"ids": ids}).all(), moment(now())
        policies = [each.service.policy for each in self.fleet.running] or [_policy_of(self.terms)]
        for row in rows:
            if job := self.jobs.get(row.id):
                statuses = [
                    row.status if standing.is_shown(row, p.digest, at) else "unknown" for p in policies
                ]
                self.audit.shown(job, statuses)

    def edit(self, key, kind, to=None):
        """Whether anything changed."""
        if not (job := self.jobs.get(key)) or self.fleet.is_refusing:
            return False
        self.look_at([key])
        basis = self.audit.rests_on(job)
        if changed := self.office.edit(job, kind, to):
            self.count_edit(kind, basis)
            self.audit.edited(job, self.jobs.get(key))
            self.look_at([key])
        return changed

    def count_edit(self, kind, basis):
        if basis:
            self.counts[f"edits of a Stop that rests on {basis}"][kind] += 1

    async def ask(self, replica, key, *, again):
        """What the API does for one booking."""
        await replica.service.bookings.current([key], again=again)
        self.look_at([key])

    async def stop_work(self, replica, key):
        """Returns the Stop's id."""
        with at_once():
            stop = await rulings.stop_work(replica.service.bookings, key, _ADMIN, CALLED)
        self._amend(key, is_called=True)
        self.counts["rulings"]["a person's Stop"] += 1
        self.look_at([key])
        return stop.id

    async def lift_stop(self, replica, key, stop_id):
        self._amend(key, is_called=False)
        with at_once():
            await rulings.lift_stop(replica.service.bookings, key, _ADMIN, stop_id)
        self.counts["rulings"]["a Stop lifted"] += 1
        self.look_at([key])

    async def override(self, replica, key, minutes):
        checks, job, until = replica.service.bookings, self.jobs[key], now() + minutes * MINUTE
        try:
            with at_once():
                await rulings.override_stop(checks, key, _ADMIN, "a repair", "two lines", moment(until))
        except (rulings.Refused, NoSuchRow):  # it may be deleted while its check waits
            self.counts["rulings"]["an override refused"] += 1
            return
        with self._database.reading() as connection:
            stored = bookings_by_id(connection, [key]).get(key)
        if self.jobs.get(key) == job and stored.rulings.override:  # its own check may have ended it
            self.counts["rulings"]["an override"] += 1
            self.audit.overridden(job, until, stored.stored_verdict.summary)
        self.look_at([key])

    async def change_policy(self, replica, terms):
        await (self._restart_with(terms) if self.fleet.settings.policy else self._sign(replica, terms))

    async def _sign(self, replica, terms):
        service, values = replica.service, policy_values(_policy_of(terms))
        with at_once():
            await change_draft(service, _ADMIN, lambda draft: Draft(draft.base, values))
            seen = (await signing.review(service, _ADMIN)).seen
            try:
                await signing.sign(service, _ADMIN, "invented", seen)
            except signing.OutOfDate:
                self.counts["revisions"]["refused as out of date"] += 1
                return
        change = ("looser", "unrelated", "stricter")[1 + terms.is_tight - self.terms.is_tight]
        self.counts["revisions"][change] += 1
        self._adopt(terms)
        self.look_at(list(self.jobs))

    async def _restart_with(self, terms):
        for replica in (running := self.fleet.running):
            await self.fleet.kill(replica, crash=False)
        self._adopt(terms)
        self.counts["restarts"]["for a new policy file"] += 1
        for replica in running:
            self.fleet.start(replica)

    def _adopt(self, terms):
        if file := self.fleet.settings.policy:
            file.write_text(policy_file(terms))
        self.terms = self._terms_by_digest[_policy_of(terms).digest] = terms
        self.office.is_tight = terms.is_tight
        for key in [job.id for job in self.jobs.values() if job.is_tight != terms.is_tight]:
            self._amend(key, is_tight=terms.is_tight)

    def _amend(self, key, **changes):
        job = self.jobs[key]
        self.jobs[key] = job._replace(**changes)
        self.audit.edited(job, self.jobs[key])

    async def _witness(self, replica, check, stored, may_wait):
        if not (service := replica.service):  # it is being killed, and saves nothing more
            return await check()
        job = job_of(stored, self._terms_by_digest[service.policy.digest])
        dangers = self.audit.dangers(job, replica.oracle) if may_wait else None
        self.during_a_check(job, may_wait)
        outcome = await check()
        status = outcome.checked.verdict.status
        self.audit.issued(job, status, "judged", replica.oracle, dangers, leads=replica is self.fleet.leader)
        return outcome

    def _witness_renewal(self, replica, stored, status):
        job = job_of(stored, self._terms_by_digest[replica.service.policy.digest])
        self.audit.issued(job, status, "renewed", replica.oracle, None, leads=replica is self.fleet.leader)
