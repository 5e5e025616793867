"""Dispatch's channel and the SMS gateway, in place of apprise, and the people who answer what they send."""

import asyncio
import random

from tests.simulation.crews import BAD, BY_PHONE
from tests.simulation.roll_call import link_in
from tests.simulation.virtual_time import MINUTE, moment, now
from weatherwyze.answering import answers
from weatherwyze.answering.desk import Desk
from weatherwyze.text.messages import hazard_of
from weatherwyze.text.speaker import speaker_for

ROUTES = {"channel": ("channel", "send"), "gateway": ("gateway", "send")}
_SECONDS_TO_ANSWER = (15, 40, 90, 200, 420)  # the last is after the supervisor has been told


class _Route:
    def __init__(self, name, faults, audit, counts):
        self._name, self._faults, self._audit, self._counts = name, faults, audit, counts

    async def carries(self):
        if fault := self._faults.striking(ROUTES[self._name], now()):
            self._counts["faults"][f"{self._name} {fault.kind}"] += 1
            await asyncio.sleep(30 if fault.kind == "stall" else 0)
            self._audit.roll_call.failed(self._name)
            return False
        await asyncio.sleep(0.3)
        return True


class Channel(_Route):
    label, room, territory = "invented", 1_000_000, None

    def __init__(self, faults, audit, counts):
        super().__init__("channel", faults, audit, counts)

    async def send(self, message):
        if taken := await self.carries():
            self._audit.delivered(message.lines)
        return taken


class Phones(_Route):
    """A gateway, with the crews at its far end."""

    medium, width = "sms", 64

    def __init__(self, seed, faults, audit, database, settings, counts):
        super().__init__("gateway", faults, audit, counts)
        self._dice, self._database, self._settings = random.Random(f"crews {seed}"), database, settings

    async def send(self, address, message):
        if address.startswith(BAD):
            self._counts["faults"]["bad number"] += 1
            return False
        if taken := await self.carries():
            (text,), crew = message.lines, BY_PHONE.get(address)
            self._counts["messages"]["to a crew" if crew else "to a supervisor"] += 1
            self._audit.roll_call.texted(address, text)
            if crew and crew.habit == "answers" and (link := link_in(text)):
                asyncio.get_running_loop().call_later(self._dice.choice(_SECONDS_TO_ANSWER), self._tap, link)
        return taken

    async def call_the_unanswered(self, jobs):
        """A dispatcher works down the board's list now and then."""
        while True:
            await asyncio.sleep(self._dice.uniform(2, 12) * MINUTE)
            if not self._audit.can_write:
                continue
            with self._database.writing() as connection:
                for each in answers.unanswered(connection, moment(now())):
                    job = None if each.call.closed else jobs[each.call.booking_id]
                    if job and each.out and job.crew.habit == "phoned":
                        answers.told_by_phone(connection, job.id, each.call.id, "Dispatcher", self._desk())
                        on_the_board = hazard_of(speaker_for(each.facts.verdict), each.facts)
                        self._audit.roll_call.phoned(job, on_the_board)

    def _tap(self, link):
        if self._audit.can_write:
            with self._database.writing() as connection:
                answers.acknowledge(connection, link, self._desk())
            self._audit.roll_call.tapped(link)

    def _desk(self):
        return Desk(self._settings, moment(now()))
