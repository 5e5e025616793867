"""Sends one gateway its messages, many at once, so that no recipient waits for another."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import structlog
from sqlalchemy import Connection, or_

from weatherwyze.answering import queue
from weatherwyze.answering.calls import CALLED_OFF, IS_OPEN, Call, calls_where
from weatherwyze.answering.desk import Desk
from weatherwyze.answering.gateways import Gateway
from weatherwyze.answering.tables import calls
from weatherwyze.db.database import Database
from weatherwyze.domain.memory import SAME_PLACE_KM
from weatherwyze.domain.spans import Clock
from weatherwyze.notifying.delivery import LEASE, backoff
from weatherwyze.people.crews import Crew, crews_named
from weatherwyze.settings import Settings
from weatherwyze.text.crew_messages import crew_message, with_link
from weatherwyze.text.notices import BOOKING_NOTICE_JSON, BookingNotice
from weatherwyze.text.speaker import Speaker, speaker_for

CREW_PAGE = "/c/"
MOST_ATTEMPTS = 12  # about nine minutes, by when the Stop has been escalated twice
_FAREWELLS = ("release", "last_stop")  # these say that we no longer check
_PAUSE_SECONDS = 0.05  # lets several sends end, to be recorded in one transaction

log = structlog.get_logger(__name__)


class _Claimed(NamedTuple):
    message: queue.Queued
    call: Call
    crew: Crew | None


class _Result(NamedTuple):
    claimed: _Claimed
    taken: bool
    text: str


@dataclass
class Sender:
    """Every replica has one for each gateway."""

    database: Database
    clock: Clock
    settings: Settings
    gateway: Gateway
    # A send stays here until it is recorded, so a failure of the database repeats no message.
    _sending: dict[asyncio.Task[_Result], _Claimed] = field(default_factory=dict, init=False)

    async def drain(self) -> None:
        """Returns once nothing is due or in flight."""
        while True:
            ended = [task for task in self._sending if task.done()]
            busy = [claimed for task, claimed in self._sending.items() if task not in ended]
            due = await self.database.read(self._next, busy) if not ended else []
            if ended or due:
                claims = await self.database.write(self._exchange, [task.result() for task in ended], busy)
                for task in ended:
                    del self._sending[task]
                self._sending |= {asyncio.create_task(self._send(each)): each for each in claims}
            if not self._sending:
                return
            await asyncio.wait(self._sending, timeout=1, return_when=asyncio.FIRST_COMPLETED)
            await asyncio.wait(self._sending, timeout=_PAUSE_SECONDS)

    def _next(self, connection: Connection, busy: Sequence[_Claimed]) -> list[queue.Queued]:
        """Cautions and retries may fill only half of the gateway, so that a Stop always finds room."""
        width = self.gateway.width
        due = queue.due(connection, self.gateway.medium, self.clock(), width - len(busy))
        spare = max(0, width // 2 - sum(each.message.can_wait for each in busy))
        return [each for each in due if not each.can_wait] + [each for each in due if each.can_wait][:spare]

    def _exchange(
        self, connection: Connection, results: Sequence[_Result], busy: Sequence[_Claimed]
    ) -> list[_Claimed]:
        self._record(connection, results)
        messages = self._next(connection, busy)
        found = _calls_by_id(connection, messages)
        if dropped := [each.id for each in messages if _would_mislead(connection, each, found[each.call_id])]:
            queue.remove(connection, dropped)
            messages = [each for each in messages if each.id not in dropped]
        queue.lease(connection, [each.id for each in messages], self.clock() + LEASE)
        crews = crews_named(connection, [call.crew for call in found.values()])
        return [_Claimed(each, call := found[each.call_id], crews.get(call.crew or "")) for each in messages]

    def _record(self, connection: Connection, results: Sequence[_Result]) -> None:
        desk, done = Desk(self.settings, self.clock()), []
        current = _calls_by_id(connection, [each.claimed.message for each in results])
        for (message, _, crew), taken, text in results:
            # A crew's Stop is never given up. An answer, an easing or the call's end withdraws it.
            if taken or (message.purpose != "ask" and message.attempts + 1 >= MOST_ATTEMPTS):
                done.append(message.id)
            else:
                queue.retry_at(connection, message.id, desk.now + backoff(message.attempts + 1))
            if (call := current.get(message.call_id)) and (taken or not message.attempts):
                name = (crew and crew.supervisor_name) if message.purpose == "supervisor" else call.crew
                desk.record(
                    call, "sent" if taken else "not_sent", to=name or "", address=message.address, text=text
                )
                _note_outcome(call, message, taken, desk)
                if taken and call.closed and message.purpose not in ("ask", "remind", "supervisor"):
                    _have_the_last_word(connection, message, call, desk)
        queue.remove(connection, done)
        desk.save(connection)

    async def _send(self, claimed: _Claimed) -> _Result:
        try:
            return await self._word_and_send(claimed)
        except Exception:
            log.exception("crew_message_failed", booking=str(claimed.call.booking_id))
            return _Result(claimed, False, "")

    async def _word_and_send(self, claimed: _Claimed) -> _Result:
        (queued, call, crew), settings = claimed, self.settings
        facts = BOOKING_NOTICE_JSON.validate_json(queued.notice)
        speaker = speaker_to(crew, facts, settings)
        # The supervisor's link needs a sign-in. With the crew's, they could answer in the crew's name.
        # A job that was called off may have no page, or another crew's, so that link is to the board.
        signed_in = "/" if call.escalations == CALLED_OFF else f"/bookings/{call.booking_id}"
        path = signed_in if queued.purpose == "supervisor" else CREW_PAGE + call.token
        link = "" if queued.purpose in _FAREWELLS else settings.link(path)
        worded = crew_message(speaker, facts, queued.purpose)
        message = with_link(worded, link, as_sms=self.gateway.medium == "sms")
        taken = await self.gateway.send(queued.address, message)
        if not taken:
            log.warning("crew_message_not_taken", booking=str(call.booking_id), medium=self.gateway.medium)
        return _Result(claimed, taken, "\n".join(message.lines).replace(link or "\0", "…"))


def speaker_to(crew: Crew | None, notice: BookingNotice, settings: Settings) -> Speaker:
    language, units = (crew.language, crew.units) if crew else (None, None)
    speaker = speaker_for(notice.verdict, language or settings.language, units or settings.units)
    speaker.is_read_later = True
    return speaker


def _calls_by_id(connection: Connection, messages: Sequence[queue.Queued]) -> dict[int, Call]:
    return {call.id: call for call in calls_where(connection, calls.c.id.in_({m.call_id for m in messages}))}


def _open_stops_to(connection: Connection, address: str) -> list[Call]:
    found = calls_where(connection, IS_OPEN, or_(calls.c.phone == address, calls.c.email == address))
    return [call for call in found if call.is_stopping]


def _stops_in_place_of(connection: Connection, ended: Call, address: str) -> list[Call]:
    """The open Stops to that address for the same job, or the same site: a job made again has a new id."""
    was = ended.has_heard.position
    return [
        call
        for call in _open_stops_to(connection, address)
        if call.booking_id == ended.booking_id
        or (was and (here := call.has_heard.position) and here.km_to(was) <= SAME_PLACE_KM)
    ]


def _would_mislead(connection: Connection, message: queue.Queued, call: Call) -> bool:
    """We do still check. A Stop that is yet to begin does not count: it tells nobody to take cover now."""
    # A crew that shelters on any job would take a release for the word that it awaits.
    if message.purpose == "release" and any(
        other.begun and other.crew_key == call.crew_key
        for other in _open_stops_to(connection, message.address)
    ):
        return True
    return message.purpose in _FAREWELLS and any(
        newer.begun for newer in _stops_in_place_of(connection, call, message.address)
    )


def _have_the_last_word(connection: Connection, message: queue.Queued, replaced: Call, desk: Desk) -> None:
    """A milder message that was slow may have arrived after the Stop that replaced it."""
    for newer in _stops_in_place_of(connection, replaced, message.address):
        # A crew that has answered must still learn that our word will come after all.
        is_misled = message.purpose in _FAREWELLS and newer.begun and not newer.has_heard.override_made
        if (is_misled or not newer.answered) and not queue.is_waiting(connection, newer.id):
            desk.send(newer, "remind", newer.facts)


def _note_outcome(call: Call, message: queue.Queued, taken: bool, desk: Desk) -> None:
    """A crew on a roof reads no e-mail, so its phone is what counts when it has one."""
    for_crew = message.purpose != "supervisor"
    if for_crew and message.address != (call.phone or call.email):
        return
    if for_crew:
        call.failed = not taken
    if not taken and call.escalate_at and call.escalations == (0 if for_crew else 1):
        call.escalate_at = desk.now
