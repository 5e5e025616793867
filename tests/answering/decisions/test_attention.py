"""Which calls are looked at. Every replica asks twice a second, so the rest must cost no write."""

from uuid import UUID

import pytest
from sqlalchemy import update

from tests.answering.decisions.given import NOTICE, call, heard, minute
from tests.answering.decisions.office import ALDER, BIRCH, PHONE, SETTINGS
from tests.support.harness import NOW
from weatherwyze.answering.desk import Desk
from weatherwyze.answering.tables import calls

WIND = heard(("wind", 1))
NO_CREW = {"crew": None, "crew_key": None, "phone": None}


def asked(**fields):
    return call(WIND, **{"phone": PHONE, "escalate_at": minute(1)} | fields)


@pytest.mark.parametrize(
    ("state", "booking", "is_looked_at"),
    [
        ({}, {}, False),
        ({"escalate_at": NOW}, {}, True),
        ({"escalate_at": NOW, "closed": NOW}, {}, False),
        ({"escalate_at": NOW}, {"progress": "scheduled", "start": minute(60)}, True),
        ({"escalate_at": NOW, "begun": False}, {"progress": "scheduled", "start": minute(60)}, False),
        ({"phone": None}, {}, True),
        ({"phone": None, "answered": NOW}, {}, False),
        ({"phone": None, "eased": NOW}, {}, False),
        (NO_CREW, {"crew": None}, False),
        (NO_CREW, {}, True),
        (NO_CREW, {"id": UUID(int=2)}, True),
    ],
)
def test_a_call_is_looked_at_only_when_something_is_due(office, state, booking, is_looked_at):
    office.book(ALDER, BIRCH, **booking)
    office.add(asked(**state))
    office.attend()
    assert office.batches == ([[1]] if is_looked_at else [])


def test_each_call_is_looked_at_once_in_batches_and_in_order(office, monkeypatch):
    monkeypatch.setattr("weatherwyze.answering.escalation._AT_ONCE", 2)
    for number in (9, 8, 7):
        office.book(ALDER, id=UUID(int=number))
        office.add(asked(booking_id=UUID(int=number), token=str(number), escalate_at=NOW))
    office.attend()
    assert office.batches == [[1, 2], [3]]


@pytest.mark.parametrize(
    "done", [{"closed": NOW}, {"escalations": 1, "escalate_at": minute(5)}, {"escalate_at": None}]
)
def test_what_another_replica_has_just_done_is_not_done_again(office, done):
    office.book(ALDER)
    office.add(asked(escalate_at=NOW))
    office.meanwhile = lambda: office.connection.execute(update(calls).values(done))
    office.attend()
    assert (office.batches, office.messages, office.for_dispatch) == ([[1]], [], [])


def test_a_reminder_leaves_the_first_message_waiting(office):
    office.book(ALDER)
    desk = Desk(SETTINGS, NOW)
    desk.send(office.add(asked(escalate_at=NOW)), "ask", NOTICE)
    desk.save(office.connection)
    office.attend()
    assert [purpose for purpose, _ in office.messages] == ["ask", "remind", "supervisor"]


def test_a_call_that_stays_due_holds_up_no_other(office, monkeypatch):
    monkeypatch.setattr("weatherwyze.answering.escalation._AT_ONCE", 1)
    monkeypatch.setattr("weatherwyze.answering.escalation._attend", lambda *_: None)
    for token in ("one", "two"):
        office.add(asked(token=token))
    office.attend()
    assert office.batches == [[1], [2]]
