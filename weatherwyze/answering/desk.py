"""Opens, changes and closes calls, and queues their messages, all in the caller's transaction."""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import Connection

from weatherwyze.answering import queue
from weatherwyze.answering.calls import Call, Heard, add_calls, save_calls
from weatherwyze.answering.gateways import Medium, media_in_use
from weatherwyze.answering.steps import Step
from weatherwyze.bookings.acts import add_acts
from weatherwyze.domain.acts import Act, Kind
from weatherwyze.domain.policy import folded
from weatherwyze.people.crews import Crew
from weatherwyze.settings import Settings
from weatherwyze.text.crew_messages import Purpose
from weatherwyze.text.notices import BookingNotice


@dataclass
class Desk:
    """It gathers the changes, so that a storm over hundreds of crews takes a few statements to `save`."""

    settings: Settings
    now: datetime
    _changed: dict[str, Call] = field(default_factory=dict)  # by token
    _superseded: set[int] = field(default_factory=set)
    _messages: list[tuple[Call, Purpose, Medium, str, int]] = field(default_factory=list)
    _acts: list[tuple[Call, Act]] = field(default_factory=list)

    @property
    def patience(self) -> timedelta:
        return timedelta(seconds=self.settings.escalate_after)

    def take(
        self, step: Step, call: Call | None, notice: BookingNotice, crew: Crew | None, entry_id: int | None
    ) -> None:
        if step.what == "ask" or call is None or (step.what == "override" and not call.is_stopping):
            if call:
                self.close(call)
            call = self._open(notice, step.heard, crew, entry_id, is_stop=step.what != "warn")
        self.keep(call)
        if step.what == "ask":
            self._ask(call, notice, crew)
        elif step.what == "close" or (step.what == "ease" and call.crew != notice.crew):
            self.close(call)
        elif step.what == "note":
            call.tell(step.heard)
        elif step.what == "adopt":
            call.is_stop, call.eased, call.confirmed = True, None, None
            call.answer(notice.verdict.rulings.stops[-1].by, self.now)
            call.tell(step.heard, notice)
            self.withdraw_messages(call)
        elif step.what == "warn":
            # An unanswered Stop's facts stay, for the supervisor and the board.
            if not (call.is_stop and not call.answered):
                call.tell(step.heard, notice)
                self.send(call, "warn", notice)
        elif step.what == "ease":
            call.eased = self.now
            call.tell(Heard())
            if not (notice.out or call.escalations):
                call.is_stop, call.escalate_at = False, None  # the crew was never out under it
            self.send(call, "ease", notice)
        else:
            call.tell(step.heard, notice)
            if override := notice.verdict.rulings.override:
                call.answer(override.by, self.now)
            self.send(call, step.what, notice)

    def ask_again(self, call: Call, crew_name: str | None, crew: Crew | None) -> None:
        """Puts the same Stop to another crew, or to a corrected number. The old link stops working."""
        self.close(call)
        notice = replace(call.facts, crew=crew_name, phone=crew.phone if crew else None)
        self._ask(self._open(notice, call.has_heard, crew, call.entry_id, is_stop=True), notice, crew)

    def close(self, call: Call) -> None:
        call.closed, call.escalate_at = self.now, None
        self.withdraw_messages(call)

    def withdraw_messages(self, call: Call) -> None:
        self.keep(call)
        self._superseded.add(call.id)

    def send(self, call: Call, purpose: Purpose, notice: BookingNotice) -> None:
        if purpose != "remind":
            self.withdraw_messages(call)  # an older message that is still being retried would now mislead
        self._queue(call, purpose, notice, self._addresses(call.phone, call.email))

    def tell_supervisor(self, call: Call, notice: BookingNotice, crew: Crew | None) -> bool:
        """False when there is none who can be reached."""
        addresses = self._supervisor_at(crew)
        self._queue(call, "supervisor", notice, addresses)
        return bool(addresses)

    def record(self, call: Call, kind: Kind, **details: str) -> None:
        self.keep(call)
        self._acts.append((call, Act.model_validate({"time": self.now, "kind": kind, **details})))

    def keep(self, call: Call) -> None:
        self._changed[call.token] = call

    def save(self, connection: Connection) -> None:
        save_calls(connection, [call for call in self._changed.values() if call.id])
        add_calls(connection, [call for call in self._changed.values() if not call.id])
        queue.withdraw(connection, self._superseded)
        queue.add(connection, [(call.id, *rest) for call, *rest in self._messages], self.now)  # type: ignore[misc]
        add_acts(connection, list(self._numbered_acts()))

    def _numbered_acts(self) -> Iterator[tuple[UUID, Act]]:
        return ((call.booking_id, act.model_copy(update={"call": call.id})) for call, act in self._acts)

    def _open(
        self, notice: BookingNotice, heard: Heard, crew: Crew | None, entry_id: int | None, *, is_stop: bool
    ) -> Call:
        call = Call(
            0, notice.booking_id, secrets.token_hex(16), self.now, "", "", is_stop, entry_id, notice.crew
        )
        call.crew_key = folded(notice.crew) if notice.crew else None
        reachable = dict(self._addresses(crew.phone, crew.email)) if crew else {}
        call.phone, call.email = reachable.get("sms"), reachable.get("email")
        call.tell(heard, notice)
        self.keep(call)
        return call

    def _ask(self, call: Call, notice: BookingNotice, crew: Crew | None) -> None:
        only_the_supervisor = not (call.phone or call.email) and self._supervisor_at(crew)
        call.escalate_at = self.now if only_the_supervisor else self.now + self.patience
        self.record(call, "asked", to=call.crew or "")
        self.send(call, "ask", notice)

    def _queue(
        self, call: Call, purpose: Purpose, notice: BookingNotice, addresses: Iterable[tuple[Medium, str]]
    ) -> None:
        self._messages += [(call, purpose, *each, queue.urgency(purpose, notice)) for each in addresses]

    def _supervisor_at(self, crew: Crew | None) -> list[tuple[Medium, str]]:
        return self._addresses(crew.supervisor_phone, crew.supervisor_email) if crew else []

    def _addresses(self, phone: str | None, email: str | None) -> list[tuple[Medium, str]]:
        given: dict[Medium, str | None] = {"sms": phone, "email": email}
        return [(medium, address) for medium in media_in_use(self.settings) if (address := given[medium])]
