"""Tells people when the watch's heartbeat stops, of each Stop meanwhile, and when it is back.

Every replica runs one. It needs no lease and no write, since a full disk allows neither.
"""

import asyncio
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial

import structlog
from sqlalchemy.exc import OperationalError

from weatherwyze.answering.direct import DirectToCrews
from weatherwyze.bookings.heartbeat import heartbeat_until
from weatherwyze.db.lock import ReplicaLock
from weatherwyze.domain.spans import MINUTE
from weatherwyze.domain.standing import HEARTBEAT_LIFE
from weatherwyze.domain.words import folded
from weatherwyze.loops import repeat
from weatherwyze.notifying.channels import Channel
from weatherwyze.notifying.delivery import reader_of
from weatherwyze.notifying.direct import DirectLine, Wording
from weatherwyze.service import Service
from weatherwyze.text.messages import watch_message
from weatherwyze.text.notices import BookingNotice, in_order
from weatherwyze.watching.stand_in import StandIn

TICK = 1.0  # seconds
PASS_EVERY = timedelta(seconds=30)
# A machine that wakes from sleep finds the heartbeat stopped, until the watch's next tick.
_SURE_AFTER = timedelta(seconds=2)
# Longer than a heartbeat lasts, so that a disk which takes a write now and then is one outage.
BACK_AFTER = MINUTE

log = structlog.get_logger()


class Lookout:
    def __init__(self, service: Service, channels: Sequence[Channel]) -> None:
        self._service, self._clock = service, service.clock
        self._lines = [DirectLine(channel, service.clock) for channel in channels]
        self._crews = DirectToCrews(service.settings, invented=service.invented)
        self._lock, self._stand_in = ReplicaLock(service.database), StandIn(service)
        self._until: datetime | None = None  # the heartbeat's end, as last read
        # A process that has just started must have time to take the lease.
        self._quiet_until = self._clock() + HEARTBEAT_LIFE
        self._stopped_seen: datetime | None = None
        self._back_since: datetime | None = None
        self._last_pass: datetime | None = None
        self._speaking = False  # this replica has told of an outage, and not yet of its end

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                sends = (self._crews.send_due, *(line.send_due for line in self._lines))
                for step in (self._look, self._stand_in_if_due, *sends):
                    tasks.create_task(repeat("lookout", step, TICK))
        finally:
            await self.aclose()

    async def aclose(self) -> None:
        await self._lock.release()

    async def tick(self) -> None:
        """The same steps, once and in turn."""
        await self._look()
        await self._stand_in_if_due()
        await asyncio.gather(self._crews.send_due(), *(line.send_due() for line in self._lines))

    async def _look(self) -> None:
        readable = await self._read_heartbeat()
        now, until = self._clock(), self._until
        if until is None:
            return
        if self._speaking and readable:
            await self._lock.hold()  # keeps the other replicas quiet
        if now < until:
            self._stopped_seen, self._back_since = None, self._back_since or now
            if self._speaking and now >= self._back_since + BACK_AFTER:
                log.info("watch_is_back")
                self._tell(partial(watch_message, False, self._back_since, self._service.settings.language))
                self._speaking = False
                self._stand_in.forget()
                await self._lock.release()
            return
        self._stopped_seen, self._back_since = self._stopped_seen or now, None
        if not self._speaking and await self._is_chosen(now, self._stopped_seen, readable=readable):
            log.error("watch_has_stopped")
            self._tell(partial(watch_message, True, until - HEARTBEAT_LIFE, self._service.settings.language))
            self._speaking, self._last_pass = True, None

    async def _read_heartbeat(self) -> bool:
        try:
            self._until = await self._service.database.read(heartbeat_until)
        except OperationalError:
            if not self._led_last():  # when the database is back, the leader gets time to beat again
                self._quiet_until = self._clock() + HEARTBEAT_LIFE
            return False
        return True

    def _led_last(self) -> bool:
        beat = self._service.heartbeat.last_beat
        return bool(beat and self._until and beat + HEARTBEAT_LIFE >= self._until)

    async def _is_chosen(self, now: datetime, stopped_seen: datetime, *, readable: bool) -> bool:
        """The last leader if it is alive, and otherwise whichever replica gets the lock."""
        if now < self._quiet_until or now < stopped_seen + _SURE_AFTER * (1 if self._led_last() else 3):
            return False
        # With no database there is no lock. If every replica spoke, a dead leader would silence
        # nobody, but each outage would bring a copy of every message from each of them.
        return await self._lock.hold() if readable else self._led_last()

    async def _stand_in_if_due(self) -> None:
        now, needed = self._clock(), self._speaking and self._stopped_seen is not None
        if self._last_pass and self._last_pass <= now < self._last_pass + (PASS_EVERY if needed else MINUTE):
            return
        # The leader reads them in good times too, for the day when the database cannot be read.
        if needed or ((self._lines or self._crews.gateways) and self._led_last()):
            self._last_pass = now
            await self._stand_in.read_bookings()
        if needed and (found := await self._stand_in.unsaved_stops()):
            notices = [found[place] for place in in_order(dict(enumerate(found)))]
            log.warning("stops_sent_directly", bookings=[str(notice.booking_id) for notice in notices])
            self._tell_of_stops(notices, now)

    def _tell_of_stops(self, notices: Sequence[BookingNotice], now: datetime) -> None:
        territories = {}
        for notice in notices:
            if crew := self._stand_in.crew_of(notice):
                self._crews.add(notice, crew)
                territories[notice.booking_id] = folded(crew.territory or "")
        for line in self._lines:
            own = [n for n in notices if line.territory in (None, territories.get(n.booking_id))]
            line.add_list(own, now, reader_of(self._service.settings))

    def _tell(self, wording: Wording) -> None:
        for line in self._lines:
            line.add(wording)
