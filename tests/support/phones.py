"""A watched service whose crews have phones: a json:// gateway on loopback, stepped by hand."""

import json
import re
from contextlib import asynccontextmanager
from urllib.parse import unquote

import httpx

from tests.support.dispatch import SECOND, Dispatch
from tests.support.harness import MINUTE, NOW, running
from tests.support.loopback import loopback
from weatherwyze.answering.answers import unanswered
from weatherwyze.answering.gateways import load_gateways
from weatherwyze.answering.switchboard import Switchboard
from weatherwyze.bookings.acts import acts_of
from weatherwyze.people.crews import Crew, put_crews

PUBLIC = "https://weather.example.com"
CREW, SUPERVISOR = "+13135550101", "+13135550151"


class Phones:
    def __init__(self):
        self.messages, self.bad = [], set()

    def __call__(self, request):
        number = unquote(request.url.path).removeprefix("/")
        if number in self.bad:
            return httpx.Response(400)
        self.messages.append((number, json.loads(request.content)["message"]))
        return httpx.Response(200)


def link_in(text):
    return re.search(rf"{PUBLIC}(\S+)", text)[1]


def switchboard_of(service):
    return Switchboard(service.database, service.clock, service.settings, load_gateways(service.settings))


class Field(Dispatch):
    def __init__(self, harness, receiver, phones):
        super().__init__(harness, receiver)
        self.phones, self.switchboard = phones, switchboard_of(harness.service)

    def crew(self, name="Alder", **fields):
        given = {"phone": CREW, "supervisor_name": "Lead", "supervisor_phone": SUPERVISOR} | fields
        with self.service.database.writing() as connection:
            put_crews(connection, [Crew(name, **given)])

    def on_site(self, name="Alder", *, place=None, booking=None, **fields):
        self.crew(name, **fields)
        given = {"start": NOW - 10 * MINUTE, "name": "Roof 17", "crew": name, "progress": "on_site"}
        return self.book(*[place] if place else [], **given | (booking or {}))

    async def texts(self, after=SECOND):
        """What has reached the phones, without a new look at the weather."""
        self.clock.advance(after)
        await self.switchboard.tick()
        await self.switchboard.tick()  # the first can call for an escalation
        arrived, self.phones.messages = self.phones.messages, []
        return arrived

    async def weather(self, after=MINUTE):
        await self.watch(after)
        return await self.texts(0 * SECOND)

    async def phone(self, method, link, **form):
        async with self.harness.client(self.harness.web, key=None) as client:
            return await client.request(method, link, data=form or None)

    async def silent(self):
        return [each.call.crew for each in await self.service.database.read(unanswered, self.clock())]

    async def acts(self, booking):
        """Oldest first."""
        return (await self.service.database.read(acts_of, booking.id))[::-1]


@asynccontextmanager
async def in_the_field(receiver, **settings):
    with loopback(phones := Phones()) as gateway:
        sms_url = gateway.url.replace("http", "json") + "/{to}"
        async with running(**{"sms_url": sms_url, "public_url": PUBLIC} | settings) as harness:
            yield Field(harness, receiver, phones)
