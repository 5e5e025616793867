"""The tables of calls, in memory, with no service around them."""

import asyncio
from dataclasses import replace

from sqlalchemy import select

from tests.answering.decisions.given import JOB, minute
from tests.support.harness import NOW
from weatherwyze.answering.calls import add_calls, calls_where
from weatherwyze.answering.escalation import attend_to_calls
from weatherwyze.answering.tables import call_messages
from weatherwyze.bookings.acts import acts_of
from weatherwyze.bookings.edits import put_bookings
from weatherwyze.domain.booking import Booking
from weatherwyze.notifying.tables import notices
from weatherwyze.people.crews import Crew, put_crews
from weatherwyze.settings import Settings
from weatherwyze.text.notices import BOOKING_NOTICE_JSON

PHONE, EMAIL, SUPERVISOR = "+13135550101", "alder@example.com", "+13135550151"
ALDER = Crew("Alder", PHONE, territory="North", supervisor_name="Lead", supervisor_phone=SUPERVISOR)
BIRCH = Crew("Birch", "+13135550102")
SETTINGS = Settings(sms_url="json://127.0.0.1/{to}", email_url="json://127.0.0.1/{to}", escalate_after=300)
ON_SITE = Booking(JOB, minute(-60), minute(240), crew="Alder", progress="on_site")


class Office:
    def __init__(self, connection):
        self.connection = connection
        self.batches = []  # the ids of the calls that each write attended to
        self.meanwhile = lambda: None  # what another replica does just before each

    async def read(self, work, *arguments):
        return work(self.connection, *arguments)

    async def write(self, work, ids, *arguments):
        self.batches.append(ids)
        assert len(self.batches) < 10, "the same calls keep coming back"
        self.meanwhile()
        return work(self.connection, ids, *arguments)

    def attend(self, after=0):
        asyncio.run(attend_to_calls(self, lambda: minute(after), SETTINGS))

    def book(self, *crews, **changes):
        put_crews(self.connection, crews)
        put_bookings(self.connection, [replace(ON_SITE, **changes)], NOW)

    def add(self, call):
        add_calls(self.connection, [call])
        return call

    @property
    def calls(self):
        return calls_where(self.connection)

    @property
    def messages(self):
        assert all(facts.booking_id == JOB for facts in self.facts_sent)
        return [(row.purpose, row.address) for row in self._rows(call_messages)]

    @property
    def facts_sent(self):
        return [BOOKING_NOTICE_JSON.validate_json(row.notice) for row in self._rows(call_messages)]

    @property
    def for_dispatch(self):
        return [
            (BOOKING_NOTICE_JSON.validate_json(row.content), row.entry_id, row.territory)
            for row in self._rows(notices)
        ]

    @property
    def acts(self):
        return [(act.kind, act.to, act.call) for act in reversed(acts_of(self.connection, JOB))]

    def _rows(self, table):
        return self.connection.execute(select(table).order_by(table.c.id))
