"""Opens, changes and closes calls, and queues their messages, all in the caller's transaction."""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import Connection

from weatherwyze.answering import queue
from weatherwyze.answering.calls import CALLED_OFF, Call, Heard, add_calls, save_calls
from weatherwyze.answering.gateways import Medium, media_in_use
from weatherwyze.answering.heard_stops import heard_when_asked_again, may_still_stand
from weatherwyze.answering.steps import Step
from weatherwyze.bookings.acts import add_acts
from weatherwyze.domain.acts import Act, Kind
from weatherwyze.domain.words import folded
from weatherwyze.notifying.outbox import NewNotice, add_notices
from weatherwyze.people.crews import Crew, crews_named
from weatherwyze.settings import Settings
from weatherwyze.text.crew_messages import Purpose
from weatherwyze.text.notices import BookingNotice, CallOff


@dataclass
class Desk:
    """It gathers the changes, so that a storm over hundreds of crews takes a few statements to `save`."""

    settings: Settings
    now: datetime
    _changed: dict[str, Call] = field(default_factory=dict)  # by token
    _superseded: set[int] = field(default_factory=set)
    _superseded_for_supervisors: set[int] = field(default_factory=set)
    _left_silent: list[tuple[Call, CallOff]] = field(default_factory=list)
    _for_dispatch: list[NewNotice] = field(default_factory=list)
    _messages: list[tuple[Call, queue.New]] = field(default_factory=list)
    _acts: list[tuple[Call, Act]] = field(default_factory=list)

    @property
    def patience(self) -> timedelta:
        return timedelta(seconds=self.settings.escalate_after)

    def take(
        self, step: Step, call: Call | None, notice: BookingNotice, crew: Crew | None, entry_id: int | None
    ) -> None:
        if step.what == "ask":
            self._ask(call, notice, step.heard, crew, entry_id)
            return
        if call and step.what == "release":
            self._release(call, is_put_off=self.now < notice.start)
            return
        if step.what in ("close", "release") or (call and call.crew != notice.crew):
            if call and (not call.is_stopping or step.what in ("close", "ease")):
                self.hand_over(call, notice.crew)
            return  # `escalation` puts a Stop to the new crew
        if call is None or (step.what == "override" and not call.is_stopping):
            call = self._open(call, notice, step.heard, crew, entry_id, is_stop=step.what == "override")
        self.keep(call)
        # A Stop's facts stay through a warning or an easing, for the supervisor and the board.
        call.tell(step.heard, notice if step.lead and not (step.what == "warn" and call.is_stop) else None)
        if step.what == "note":
            return
        if step.what == "adopt":
            call.is_stop, call.eased, call.confirmed = True, None, None
            call.answer(notice.verdict.rulings.stops[-1].by, self.now)
            self.withdraw_messages(call)
            return
        if step.what == "ease":
            call.eased = self.now
            if not (notice.out or call.escalations):
                call.is_stop, call.escalate_at = False, None  # the crew was never out under it
        elif step.what == "override" and (override := notice.verdict.rulings.override):
            call.answer(override.by, self.now)
        self._address(call, crew)
        self.send(
            call, "warn" if step.what == "warn" else "ease" if step.what == "ease" else "override", notice
        )

    def ask_again(self, call: Call, crew_name: str | None, crew: Crew | None) -> None:
        """Puts the same Stop to another crew, or to a corrected number. The old link stops working."""
        notice = replace(call.facts, crew=crew_name, phone=crew.phone if crew else None)
        call.escalate_at = None  # they have had no chance to answer
        self._ask(call, notice, heard_when_asked_again(call.has_heard, self.now), crew, call.entry_id)

    def hand_over(self, call: Call, crew_name: str | None) -> None:
        """Ends a call. If its job is now another crew's, the first may still be on site."""
        if call.crew_key and call.crew_key != folded(crew_name or ""):
            self.call_off(call, "reassigned")
        else:
            self.close(call)

    def call_off(self, call: Call, how: CallOff) -> None:
        """A job is often taken from a crew for the storm that is over it, and that brings nobody indoors."""
        self.close(call)
        if is_under_it := call.is_stopping and call.begun:
            self.send(call, "last_stop", call.facts)
        # A Stop that has eased is still `is_stop` only if the crew was out under it.
        if (is_under_it or (call.is_stop and call.eased)) and not call.answered:
            self._left_silent.append((call, how))

    def close(self, call: Call) -> None:
        call.closed, call.escalate_at = self.now, None
        self.withdraw_messages(call)

    def withdraw_messages(self, call: Call) -> None:
        self.keep(call)
        self._superseded.add(call.id)
        if call.answered:
            self._superseded_for_supervisors.add(call.id)

    def send(self, call: Call, purpose: Purpose, notice: BookingNotice) -> None:
        if purpose not in ("remind", "warn"):
            self.withdraw_messages(call)  # an older message that is still being retried would now mislead
        self._queue(call, purpose, notice, self._addresses(call.phone, call.email))

    def tell_supervisor(self, call: Call, notice: BookingNotice, crew: Crew | None) -> bool:
        """False when there is none who can be reached."""
        addresses = self._supervisor_at(crew)
        self._queue(call, "supervisor", notice, addresses)
        if addresses:
            self.record(call, "escalated_to_supervisor", to=(crew and crew.supervisor_name) or "")
        return bool(addresses)

    def tell_dispatch(self, call: Call, notice: BookingNotice, crew: Crew | None) -> None:
        self.record(call, "escalated_to_dispatch")
        silence = replace(notice, unanswered_since=call.made)
        self._for_dispatch.append(NewNotice(silence, call.entry_id, crew and crew.territory))

    def record(self, call: Call, kind: Kind, **details: str) -> None:
        self.keep(call)
        self._acts.append((call, Act.model_validate({"time": self.now, "kind": kind, **details})))

    def keep(self, call: Call) -> None:
        self._changed[call.token] = call

    def save(self, connection: Connection) -> None:
        self._escalate_call_offs(connection)
        save_calls(connection, [call for call in self._changed.values() if call.id])
        add_calls(connection, [call for call in self._changed.values() if not call.id])
        queue.withdraw(connection, self._superseded, of_supervisors=False)
        queue.withdraw(connection, self._superseded_for_supervisors, of_supervisors=True)
        queue.add(connection, [(call.id, message) for call, message in self._messages], self.now)
        add_acts(connection, list(self._numbered_acts()))
        add_notices(connection, self._for_dispatch, self.now)

    def _escalate_call_offs(self, connection: Connection) -> None:
        """The link ends with the job, so no answer can come. Whoever was told before expects our word."""
        crews = crews_named(connection, [call.crew for call, _ in self._left_silent])
        for call, how in self._left_silent:
            crew = crews.get(call.crew or "")
            notice = replace(call.facts, out=True, phone=crew.phone if crew else None, since_asked=how)
            call.tell(call.has_heard, notice)
            call.escalations = CALLED_OFF
            self._superseded_for_supervisors.add(call.id)
            self.tell_supervisor(call, notice, crew)
            self.tell_dispatch(call, notice, crew)

    def _release(self, call: Call, *, is_put_off: bool) -> None:
        """The crew was told to wait for our word, and none will come."""
        if is_put_off and (call.eased or may_still_stand(call, self.now)):
            self.call_off(call, "put_off")
        else:
            self.close(call)
            self.send(call, "release", call.facts)
            if call.begun and not call.answered:  # it has been escalated, and must stay on the board
                how: CallOff = "put_off" if is_put_off else "hours_over"
                call.tell(call.has_heard, replace(call.facts, since_asked=how))
                call.escalations = CALLED_OFF

    def _numbered_acts(self) -> Iterator[tuple[UUID, Act]]:
        return ((call.booking_id, act.model_copy(update={"call": call.id})) for call, act in self._acts)

    def _open(
        self,
        old: Call | None,
        notice: BookingNotice,
        heard: Heard,
        crew: Crew | None,
        entry_id: int | None,
        *,
        is_stop: bool,
    ) -> Call:
        if old:
            self.hand_over(old, notice.crew)
        call = Call(
            0, notice.booking_id, secrets.token_hex(16), self.now, "", "", is_stop, entry_id, notice.crew
        )
        call.crew_key = folded(notice.crew) if notice.crew else None
        call.tell(heard, notice)
        self._address(call, crew)
        return call

    def _address(self, call: Call, crew: Crew | None) -> None:
        reachable = dict(self._addresses(crew.phone, crew.email)) if crew else {}
        call.phone, call.email = reachable.get("sms"), reachable.get("email")

    def _ask(
        self, old: Call | None, notice: BookingNotice, heard: Heard, crew: Crew | None, entry_id: int | None
    ) -> None:
        # A worse hazard must not give a silent crew more time.
        silence = (
            (old.escalations, old.escalate_at)
            if old and old.escalate_at and old.crew == notice.crew
            else None
        )
        call = self._open(old, notice, heard, crew, entry_id, is_stop=True)
        only_the_supervisor = not (call.phone or call.email) and self._supervisor_at(crew)
        afresh = 0, self.now if only_the_supervisor else self.now + self.patience
        call.escalations, call.escalate_at = silence or afresh
        self.record(call, "asked", to=call.crew or "")
        self.send(call, "ask", notice)
        was_silent = old and old.crew == notice.crew and old.escalations and not old.answered
        if old and was_silent and old.eased and heard.begun:
            # The supervisor's last word, sent or still queued, may be that the Stop has eased.
            self._superseded_for_supervisors.add(old.id)
            if call.escalations or not only_the_supervisor:  # otherwise the escalation tells them at once
                self.tell_supervisor(call, notice, crew)

    def _queue(
        self, call: Call, purpose: Purpose, notice: BookingNotice, addresses: Iterable[tuple[Medium, str]]
    ) -> None:
        self._messages += [
            (call, queue.New(purpose, medium, address, notice)) for medium, address in addresses
        ]

    def _supervisor_at(self, crew: Crew | None) -> list[tuple[Medium, str]]:
        return self._addresses(crew.supervisor_phone, crew.supervisor_email) if crew else []

    def _addresses(self, phone: str | None, email: str | None) -> list[tuple[Medium, str]]:
        given: dict[Medium, str | None] = {"sms": phone, "email": email}
        return [(medium, address) for medium in media_in_use(self.settings) if (address := given[medium])]
