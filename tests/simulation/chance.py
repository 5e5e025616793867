"""The scene that is left to chance: busy dispatchers, supervisors, crashes and a database that fails."""

import asyncio
import random
from dataclasses import dataclass
from itertools import cycle

from tests.simulation.memory import DROPPED_LAYER, FAILED_SOURCE, LOST_SKY
from tests.simulation.virtual_time import BEGINS, HOUR, MINUTE, now

EDITED_SHARE = {True: 0.02, False: 0.0005}  # of checks that may wait for a source, and of a sweep's
# Made in turn to bookings whose Stop no current data shows.
TRYING_EDITS = ("set out", "lengthened", "put off", "second kind", "nudged", "policy", "site")
_SETTLED = 3 * MINUTE  # until a first heartbeat, nobody has been promised a watch


@dataclass
class Chance:
    """A shorter run is the start of a longer one."""

    hours: float
    bookings: int
    replicas: int = 2
    signed: bool = True  # else the policy is a file, and changes across a restart
    is_cut_short: bool = False

    async def __call__(self, episode):
        self._episode, self._fleet, self._audit = episode, episode.fleet, episode.audit
        self._jobs, self._office = episode.jobs, episode.office
        self._edit_dice, self._signers = self._dice("edits"), self._dice("signers")
        episode.during_a_check = self._edit_during_a_check
        for _ in range(self.bookings):
            self._office.book_any()
        episode.start(self.replicas, signed=self.signed)
        works = [
            *map(self._crash_and_restart, range(self.replicas)),
            *map(self._edit_stops_that_rest_on, (DROPPED_LAYER, FAILED_SOURCE, LOST_SKY)),
            *(self._ask(), self._dispatch(), self._relieve_crews(), self._call_stops(), self._override()),
            *(self._revise(), self._refuse_writes(), episode.phones.call_the_unanswered(self._jobs)),
        ]
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(work) for work in works]
            while not self._is_over():  # noqa: ASYNC110
                await asyncio.sleep(10)
            for task in tasks:
                task.cancel()

    def _is_over(self):
        return self.is_cut_short or (now() >= BEGINS + self.hours * HOUR and not self._audit.is_owed_messages)

    def _dice(self, purpose):
        return random.Random(f"{purpose} {self._episode.seed}")

    def _edit_during_a_check(self, job, may_wait):
        # A person's call is one step for the oracle, so nothing may come between its parts.
        if self._edit_dice.random() < EDITED_SHARE[may_wait] and not self._fleet.turn.locked():
            changed = self._episode.edit(job.id, self._office.any_edit())
            which = "that may fetch" if may_wait else "in a sweep"
            self._episode.counts["edits during a check"][which] += changed

    async def _crash_and_restart(self, number):
        dice, fleet = self._dice(f"restarts {number}"), self._fleet
        mean_life, replica = dice.choice((1, 3, 12)) * HOUR, fleet.replicas[number]
        while True:
            await asyncio.sleep(_SETTLED + dice.expovariate(1 / mean_life))
            await self.restart(replica, dice.choice((1, 20, 3 * MINUTE, 15 * MINUTE)), dice.random() < 0.7)

    async def restart(self, replica, seconds, crash):
        fleet = self._fleet
        async with fleet.turn:
            if not replica.service:
                return
            who = "the leader" if replica is fleet.leader else "another replica"
            self._episode.counts["restarts"][f"of {who}"] += 1
            await fleet.kill(replica, crash=crash)
        await asyncio.sleep(seconds)
        async with fleet.turn:
            fleet.start(replica)

    async def _refuse_writes(self):
        dice = self._dice("outages")
        while True:
            await asyncio.sleep(_SETTLED + dice.expovariate(1 / (2.5 * HOUR)))
            await self._fleet.refuse_writes(dice.choice((0.5, 2, 7, 15)) * MINUTE)

    async def _ask(self):
        dice, fleet = self._dice("requests"), self._fleet
        while True:
            await asyncio.sleep(dice.uniform(0, 6 * MINUTE))
            key, again = self._office.any_job().id, dice.random() < 0.5
            # What another replica fetched now could not be shared, and the oracle expects that it is.
            if fleet.is_refusing and fleet.leader:
                await self._episode.ask(fleet.leader, key, again=again)
                continue
            async with fleet.turn:
                if fleet.running:
                    await self._episode.ask(dice.choice(fleet.running), key, again=again)

    async def _dispatch(self):
        dice = self._dice("dispatch")
        while True:
            await asyncio.sleep(dice.uniform(0, 8 * MINUTE))
            if not self._fleet.is_refusing:
                self._office.move_crews()
                self._episode.edit(self._office.any_job().id, self._office.any_edit())

    def _out_under_a_stop(self):
        return [job for job in self._jobs.values() if job.is_out(now()) and self._audit.is_stopped(job)]

    async def _relieve_crews(self):
        """Chance alone would seldom change a crew that is out under a Stop."""
        dice = self._dice("reliefs")
        while True:
            await asyncio.sleep(dice.uniform(3, 9) * MINUTE)
            if found := self._out_under_a_stop():
                changed = self._episode.edit(dice.choice(found).id, "crew")
                self._episode.counts["crews changed while out"]["under a Stop"] += changed

    async def _call_stops(self):
        """Most are of a crew that is out. Each outlasts an edit, and is then lifted."""
        dice, fleet, jobs = self._dice("people's Stops"), self._fleet, self._jobs
        while True:
            await asyncio.sleep(dice.uniform(1, 6) * MINUTE)
            async with fleet.turn:
                if not (fleet.running and (free := [job for job in jobs.values() if not job.is_called])):
                    continue
                out = [job for job in free if job.is_out(now())]
                key = dice.choice(out if out and dice.random() < 0.7 else free).id
                stop_id = await self._episode.stop_work(dice.choice(fleet.running), key)
            await asyncio.sleep(dice.uniform(0, 8) * MINUTE)
            self._episode.edit(key, self._office.any_edit())
            await asyncio.sleep(dice.uniform(0, 16) * MINUTE)
            async with fleet.turn:
                if fleet.running and key in jobs:
                    await self._episode.lift_stop(dice.choice(fleet.running), key, stop_id)

    async def _override(self):
        dice, fleet = self._dice("overrides"), self._fleet
        while True:
            await asyncio.sleep(dice.uniform(2, 10) * MINUTE)
            async with fleet.turn:
                if fleet.running and (found := self._out_under_a_stop()):
                    replica, key = dice.choice(fleet.running), dice.choice(found).id
                    await self._episode.override(replica, key, dice.choice((3, 10, 30, 120)))

    async def _revise(self):
        dice = self._dice("revisions")
        while self.signed:
            await asyncio.sleep(_SETTLED + dice.expovariate(1 / HOUR))
            await self.change_policy(lambda terms: terms._replace(is_tight=not terms.is_tight))

    async def change_policy(self, change):
        async with self._fleet.turn:
            if running := self._fleet.running:
                await self._episode.change_policy(self._signers.choice(running), change(self._episode.terms))

    async def _edit_stops_that_rest_on(self, basis):
        """Chance alone would seldom edit a booking while its Stop rests on memory."""
        dice = self._dice(f"trying edits {basis}")
        for kind in cycle(TRYING_EDITS):
            done = False
            while not done:
                await asyncio.sleep(dice.uniform(20, 100))
                done = self._audit.can_write and await self._try_edit(kind, basis, dice)

    async def _try_edit(self, kind, basis, dice):
        episode, jobs, rests_on = self._episode, self._jobs, self._audit.rests_on
        if not (found := [job for job in jobs.values() if rests_on(job) == basis]):
            return False
        if kind == "policy":
            # Ever more seldom, or changes of policy would take up a long run.
            if dice.random() * episode.terms.unrelated_kinds < 1:
                await self.change_policy(lambda old: old._replace(unrelated_kinds=old.unrelated_kinds + 1))
                for job in jobs.values():
                    episode.count_edit(kind, rests_on(job))
            return True
        key = dice.choice([job for job in found if not job.under_way] or found).id
        if not episode.edit(key, kind):
            return False
        if kind == "put off":
            away = jobs[key]
            await asyncio.sleep(dice.uniform(1, 3) * MINUTE)
            if jobs.get(key) == away and episode.edit(key, "brought back"):
                episode.count_edit("brought back", rests_on(jobs[key]))
        return True
