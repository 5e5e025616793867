"""What the clock and people's edits do to an open call."""

from dataclasses import replace
from uuid import UUID

import pytest

from tests.answering.decisions.given import JOB, NOTICE, call, heard, minute
from tests.answering.decisions.office import ALDER, BIRCH, EMAIL, PHONE, SUPERVISOR
from tests.support.harness import NOW
from weatherwyze.answering.calls import CALLED_OFF
from weatherwyze.notifying.announced import Announced, announced_for, put_announced

WIND = heard(("wind", 1))
AHEAD = WIND._replace(begun=False)
TWO_DAYS = 2880


def asked(told=WIND, **fields):
    return call(told, **{"phone": PHONE, "escalate_at": NOW} | fields)


def test_silence_goes_to_the_supervisor_and_five_minutes_later_to_dispatch(office):
    office.book(ALDER)
    office.add(asked(notice=replace(NOTICE, out=False, progress="scheduled")))
    office.attend(-1)
    assert office.messages == []
    office.attend(0)
    office.attend(4)
    facts = replace(NOTICE, phone=PHONE)
    assert (office.messages, office.for_dispatch) == ([("remind", PHONE), ("supervisor", SUPERVISOR)], [])
    assert office.facts_sent == [facts, facts]
    assert [(each.escalations, each.facts, each.has_heard) for each in office.calls] == [(1, facts, WIND)]
    office.attend(5)
    office.attend(60)
    silent = replace(facts, unanswered_since=minute(-5))
    assert office.for_dispatch == [(silent, 3, None), (silent, 3, "north")]
    assert office.acts == [("escalated_to_supervisor", "Lead", 1), ("escalated_to_dispatch", "", 1)]
    assert (len(office.messages), office.calls[0].escalations) == (2, 2)


@pytest.mark.parametrize("crew", ["Alder", None])
def test_with_nobody_else_to_tell_dispatch_hears_at_once(office, crew):
    office.book(crew=crew)
    office.add(asked(crew=crew, phone=None))
    office.attend()
    assert [notice.unanswered_since for notice, *_ in office.for_dispatch] == [minute(-5)]


@pytest.mark.parametrize("state", [{"failed": True}, {"eased": NOW}])
def test_a_call_that_failed_or_has_eased_is_escalated_with_no_reminder(office, state):
    office.book(ALDER._replace(supervisor_name=None))
    office.add(asked(**state))
    office.attend()
    assert (office.messages, office.acts) == (
        [("supervisor", SUPERVISOR)],
        [("escalated_to_supervisor", "", 1)],
    )


def test_a_finished_job_holds_up_no_other(office):
    office.book(ALDER, progress="completed")
    office.add(asked())
    office.book(id=UUID(int=2))
    office.add(asked(booking_id=UUID(int=2), token="2"))
    office.attend()
    assert [(each.closed, each.escalations) for each in office.calls] == [(NOW, 0), (None, 1)]


@pytest.mark.parametrize(("age", "escalations"), [(5, [2]), (TWO_DAYS, [0, 0])])
def test_a_moved_job_with_no_crew_named_keeps_its_stop_open(office, age, escalations):
    office.book(crew=None, progress="scheduled", start=minute(60))
    office.add(asked(crew=None, crew_key=None, phone=None, made=minute(-age)))
    office.attend()
    assert ([each.escalations for each in office.calls], office.calls[-1].closed) == (escalations, None)


@pytest.mark.parametrize("at_once", [1, 500])
def test_every_silent_crew_is_escalated(office, monkeypatch, at_once):
    monkeypatch.setattr("weatherwyze.answering.escalation._AT_ONCE", at_once)
    office.add(asked())  # its booking is gone
    for number in (2, 3, 4):
        office.book(id=UUID(int=number))
        office.add(asked(booking_id=UUID(int=number), token=str(number), phone=None))
    office.attend()
    assert len(office.for_dispatch) == 4


@pytest.mark.parametrize(
    ("told", "hours", "escalations", "next_look"),
    [(AHEAD, "10:00-18:00", 0, 1), (AHEAD, "08:00-09:00", 1, 5), (WIND, "10:00-18:00", 1, 5)],
)
def test_outside_the_daily_hours_only_a_stop_that_began_is_escalated(
    office, told, hours, escalations, next_look
):
    office.book(ALDER, progress="scheduled", daily_hours=hours)
    office.add(asked(told))
    office.attend()
    assert [(each.escalations, each.escalate_at) for each in office.calls] == [
        (escalations, minute(next_look))
    ]


@pytest.mark.parametrize(("eased", "since_asked"), [(None, None), (NOW, "eased")])
def test_supervisor_and_dispatch_are_told_whether_the_stop_has_eased(office, eased, since_asked):
    office.book(ALDER)
    office.add(asked(eased=eased))
    office.attend()
    office.attend(5)
    assert (office.facts_sent[-1].since_asked, office.for_dispatch[0][0].since_asked) == (since_asked,) * 2


@pytest.mark.parametrize(("escalations", "escalate_at"), [(0, minute(3)), (1, minute(3)), (2, None)])
@pytest.mark.parametrize(
    ("booking", "how"),
    [
        ({"progress": "cancelled"}, "cancelled"),
        ({"id": UUID(int=2)}, "removed"),
        ({"crew": None}, "reassigned"),
        ({"crew": "Birch", "progress": "scheduled", "start": minute(60)}, "reassigned"),
    ],
)
def test_everyone_hears_when_a_silent_crews_job_is_taken(office, booking, how, escalations, escalate_at):
    office.book(ALDER, **booking)
    office.add(asked(notice=replace(NOTICE, out=False), escalations=escalations, escalate_at=escalate_at))
    office.attend()
    facts, old = replace(NOTICE, phone=PHONE, since_asked=how), office.calls[0]
    assert office.messages == [("last_stop", PHONE), ("supervisor", SUPERVISOR)]
    assert (office.facts_sent[1], old.facts, old.has_heard) == (facts, facts, WIND)
    assert (old.closed, old.escalations) == (NOW, CALLED_OFF)
    silent = replace(facts, unanswered_since=minute(-5))
    assert office.for_dispatch == [(silent, 3, None), (silent, 3, "north")]


@pytest.mark.parametrize(("was", "is_now"), [(None, "Alder"), ("Alder", "ALDER")])
def test_naming_the_crew_takes_the_job_from_nobody(office, was, is_now):
    office.book(ALDER, crew=is_now)
    office.add(asked(crew=was, crew_key=was and "alder"))
    office.attend()
    assert (office.messages, office.for_dispatch) == ([("ask", PHONE)], [])


@pytest.mark.parametrize(
    ("state", "messages"),
    [
        ({}, [("ask", BIRCH.phone)]),
        ({"begun": False}, []),
        ({"answered": NOW, "made": minute(-TWO_DAYS)}, []),
    ],
)
def test_a_silent_crew_is_asked_at_a_corrected_number_though_its_job_has_moved(office, state, messages):
    office.book(ALDER._replace(phone=BIRCH.phone), progress="scheduled", start=minute(60))
    office.add(asked(escalations=2, escalate_at=None, **state))
    office.attend()
    assert (office.messages, office.calls[0].closed) == (messages, NOW)


@pytest.mark.parametrize("booking", [None, {"progress": "completed"}])
def test_a_job_that_is_gone_or_over_closes_its_call(office, booking):
    if booking:
        office.book(ALDER, **booking)
    office.add(asked(escalate_at=minute(3), phone=PHONE if booking else None, answered=NOW))
    office.attend()
    office.attend(1)
    assert (office.messages, [each.closed for each in office.calls]) == ([], [NOW])


@pytest.mark.parametrize(
    ("crew", "told", "messages"),
    [
        (BIRCH, WIND, [("last_stop", PHONE), ("ask", BIRCH.phone), ("supervisor", SUPERVISOR)]),
        (BIRCH, AHEAD, [("ask", BIRCH.phone)]),
        (BIRCH._replace(phone=PHONE), AHEAD, [("ask", PHONE)]),
        (ALDER._replace(phone=BIRCH.phone), WIND, [("ask", BIRCH.phone)]),
        (ALDER._replace(email=EMAIL), WIND, [("ask", PHONE), ("ask", EMAIL)]),
    ],
)
def test_another_crew_or_address_is_asked_afresh(office, crew, told, messages):
    office.book(ALDER, crew, crew=crew.name)
    office.add(asked(told, escalations=1, escalate_at=minute(1)))
    office.attend()
    old, new = office.calls
    assert (office.messages, old.closed) == (messages, NOW)
    assert (new.crew, new.escalations, new.escalate_at, new.entry_id) == (crew.name, 0, minute(5), 3)
    assert (new.has_heard, new.facts) == (told, replace(NOTICE, crew=crew.name, phone=crew.phone))


def test_a_crew_that_is_taken_off_the_job_hears_its_stop_once_more(office):
    office.book(ALDER, crew=None)
    office.add(asked(answered=NOW, escalate_at=None))
    office.attend()
    assert (office.messages, office.acts) == ([("last_stop", PHONE)], [("asked", "", 2)])


@pytest.mark.parametrize("state", [{"answered": NOW}, {"eased": NOW}])
def test_a_new_number_does_not_reopen_a_call_or_put_off_its_escalation(office, state):
    office.book(ALDER._replace(phone=BIRCH.phone))
    office.add(asked(**state))
    office.attend()
    assert [(each.closed, each.escalations) for each in office.calls] == [(None, 1)]


@pytest.mark.parametrize(("age", "messages"), [(TWO_DAYS - 1, []), (TWO_DAYS, [("ask", PHONE)])])
def test_a_stop_that_outlasts_its_link_is_asked_again(office, age, messages):
    office.book(ALDER)
    office.add(asked(made=minute(-age), answered=NOW, escalate_at=None))
    office.attend()
    assert office.messages == messages


@pytest.mark.parametrize(
    ("old", "booking", "messages"),
    [
        (asked(is_stop=False), {}, []),
        (asked(WIND._replace(override_made=NOW), answered=NOW), {}, [("last_stop", PHONE)]),
        (asked(WIND._replace(begun=False)), {"progress": "scheduled", "start": minute(60)}, []),
    ],
)
def test_otherwise_a_new_crew_is_left_to_the_next_verdict_which_is_due_at_once(
    office, old, booking, messages
):
    office.book(ALDER, BIRCH, crew="Birch", **booking)
    put_announced(office.connection, {JOB: Announced("[]", None)})
    office.add(old)
    office.attend()
    assert (office.messages, [each.closed for each in office.calls]) == (messages, [NOW])
    assert announced_for(office.connection, [JOB])[JOB].review_at == NOW
