"""Replicas of the real service, with all of its background work, on one database."""

import asyncio
import sys
from contextlib import ExitStack, aclosing, closing, contextmanager
from dataclasses import dataclass, fields, replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from sqlalchemy import delete
from sqlalchemy.exc import OperationalError
from structlog import DropEvent
from structlog.testing import capture_logs

from tests.simulation.ledger import Ledger
from tests.simulation.oracle import TO_REACT, TO_TAKE_OVER, Oracle
from tests.simulation.virtual_time import MINUTE, moment, now
from tests.support.broken_database import refusing_writes
from weatherwyze.bootstrap import open_checker, open_service
from weatherwyze.checking.booking_checks import BookingChecks
from weatherwyze.db.columns import metadata
from weatherwyze.db.database import Database
from weatherwyze.watching import Watcher, lease
from weatherwyze.watching.background import background_work
from weatherwyze.watching.sweep import Sweeper

TICK = 15  # seconds; at the service's own 1, idle polling would be most of the work
_LISTS = timedelta(seconds=25)  # between listings of a bucket, which has a file for each minute here
_PACE = {
    "watching.shielded": {"TICK": TICK, "_TICKS_AFTER_A_FAULT": 1},
    "watching.leadership": {"RENEW_SECONDS": 9},  # the most that leaves a slow thread within the term
    "watching.lookout": {"TICK": TICK, "_SURE_AFTER": timedelta(seconds=TICK)},
    "watching.background": {"_POLICY_SECONDS": 2 * TICK},
    "notifying.delivery": {"POLL_SECONDS": TICK},
    "answering.switchboard": {"_ATTEND_SECONDS": TICK, "_SEND_SECONDS": TICK},
    "feeds.glm.satellite": {"WATCH_LISTS_EVERY": _LISTS, "CHECKS_LIST_EVERY": _LISTS},
}
_MEMORY = Path("/dev/shm")  # where a commit waits for no disk


@contextmanager
def scratch_database():
    """It serves every run and replica, since a new engine spends a second on compiling its statements."""
    with (
        TemporaryDirectory(dir=_MEMORY if _MEMORY.is_dir() else None) as folder,
        closing(Database(f"sqlite:///{folder}/simulation.db")) as database,
    ):
        yield database


def empty(database):
    with database.writing() as connection:
        for table in reversed(metadata.sorted_tables):
            connection.execute(delete(table))


class Replica:
    def __init__(self, truth):
        self.ledger = Ledger(truth)  # of its own fetches; snapshots are stored, so it outlasts a restart
        self.oracle = Oracle(truth, self.ledger)
        self.transport = self.service = self.task = None


@dataclass(frozen=True)
class _WitnessedChecks(BookingChecks):
    witness: object

    async def check(self, stored, deadline):
        return await self.witness(partial(super().check, stored, deadline), stored, deadline.left > 0)

    async def judge(self, stored):
        return await self.witness(partial(super().judge, stored), stored, may_wait=False)


class _WitnessedSweeper(Sweeper):
    """Most of a sweep's verdicts are renewed, and a renewed Go must be earned like a judged one."""

    def __init__(self, witness, *parts):
        super().__init__(*parts)
        self._witness, self._as_read = witness, {}

    def _locate(self, stored):
        self._as_read[stored.booking.id] = stored
        return super()._locate(stored)

    async def _renewal(self, row, *others):
        if renewal := await super()._renewal(row, *others):
            self._witness(self._service, self._as_read[row.id], renewal.status)
        return renewal


class Fleet:
    """It starts and kills replicas, and tells the audit what it has done."""

    def __init__(self, database, audit, ledger, witness, witness_renewal, counts):
        self._database, self._audit, self._ledger = database, audit, ledger
        self._witness, self._witness_renewal = witness, witness_renewal
        self._counts, self.replicas, self.settings = counts, [], None
        self.leader = None  # the last to lead, if it still runs
        self.is_refusing, self._refused_until = False, 0
        self._is_crashing, self._handing_over = False, None
        # A kill, an outage and a person's call take turns: the oracle cannot know what half of one has left.
        self.turn = asyncio.Lock()

    @property
    def running(self):
        return [replica for replica in self.replicas if replica.service]

    @contextmanager
    def wired(self, channel, phones):
        stand_ins = {
            "bootstrap": {"Database": lambda _: self._database},
            "watching.background": {"Watcher": self._watcher, "tenant_jobs": lambda _: []},
            "watching.watcher": {"Sweeper": partial(_WitnessedSweeper, self._renewed)},
            "watching.leadership": {"release_lease": self._release_lease},
            "watching.messengers": {
                "load_channels": lambda: [channel],
                "load_gateways": lambda *_, **__: [phones],
            },
            "answering.direct": {"load_gateways": lambda *_, **__: [phones]},
        }
        with capture_logs(processors=[self._note_log]), ExitStack() as patches:
            for module, values in (*_PACE.items(), *stand_ins.items()):
                patches.enter_context(patch.multiple(f"weatherwyze.{module}", **values))
            yield

    def start(self, replica, *, at_once=False):
        """`at_once` is for a database on which no lease has been left."""
        checker = open_checker(self.settings, lambda: moment(now()), replica.transport)
        plain = open_service(self.settings, checker)
        parts = {field.name: getattr(plain.bookings, field.name) for field in fields(BookingChecks)}
        checks = _WitnessedChecks(**parts, witness=partial(self._witness, replica))
        replica.service = replace(plain, bookings=checks)
        replica.task = asyncio.create_task(self._serve(replica, replica.service))
        if len(self.running) == 1:
            self._hand_over(0 if at_once else TO_TAKE_OVER)

    async def kill(self, replica, *, crash=True):
        """A crash leaves its lease behind. Either way, what it has fetched is stored."""
        replica.service, self._is_crashing = None, crash
        self._audit.roll_call.failed("gateway", "channel")  # it may have been sending
        if self.leader in (replica, None):
            self.leader = None
            self._hand_over()
        replica.task.cancel()
        await asyncio.wait([replica.task])
        if not replica.task.cancelled():
            replica.task.result()

    async def refuse_writes(self, seconds):
        async with self.turn:
            try:
                with refusing_writes(self._database):
                    self.is_refusing = True
                    self._hand_over()
                    await asyncio.sleep(seconds)
            finally:
                self.is_refusing, self._refused_until = False, now()
                self._hand_over()
            self._counts["spells of refused writes"][f"of {seconds / MINUTE:g} min"] += 1
            await asyncio.sleep(TICK)  # in which the replicas store what they have fetched meanwhile

    async def _serve(self, replica, service):
        async with aclosing(service.checker.sources):
            try:
                async with background_work(service):
                    await asyncio.Future()
            finally:
                for ledger in (self._ledger, replica.ledger):
                    ledger.sightings.killed()

    def _hand_over(self, seconds=TO_TAKE_OVER):
        """The audit expects a watch after so long, whether or not any replica has taken the lease."""
        self._audit.unwatched(is_running=bool(self.running), is_refusing=self.is_refusing)
        if self._handing_over:
            self._handing_over.cancel()
        if self.running and not self.is_refusing:
            self._handing_over = asyncio.get_running_loop().call_later(seconds, self._audit.watched)

    def _watcher(self, service):
        leader = self._replica_of(service)
        self._counts["terms"]["of the same leader" if leader is self.leader else "of a new leader"] += 1
        self.leader = leader
        return Watcher(service)

    def _renewed(self, service, stored, status):
        if replica := self._replica_of(service):
            self._witness_renewal(replica, stored, status)

    def _replica_of(self, service):
        """None once it is being killed."""
        return next((replica for replica in self.replicas if replica.service is service), None)

    def _release_lease(self, connection, holder):
        if not self._is_crashing:
            lease.release_lease(connection, holder)

    def _note_log(self, _, level, entry):
        if level in ("error", "exception") and not self._is_expected(entry["event"]):
            detail = f"{entry.get('booking') or entry.get('step', '')} {sys.exception()!r}"
            self._audit.violated("error logged", entry["event"], detail)
        raise DropEvent

    def _is_expected(self, event):
        if event == "watch_has_stopped":
            since = self._audit.watched_since
            return since is None or now() < since + TO_REACT
        was_refusing = self.is_refusing or now() < self._refused_until + TICK
        return was_refusing and isinstance(sys.exception(), OperationalError)
