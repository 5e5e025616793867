"""What each step does to a call, and who is sent what."""

from dataclasses import replace

import pytest

from tests.answering.decisions.given import NOTICE, OVERRIDDEN, VERDICT, call, heard, minute, stopped_by
from tests.answering.decisions.office import ALDER, BIRCH, EMAIL, PHONE, SETTINGS, SUPERVISOR
from tests.support.harness import NOW
from weatherwyze.answering.calls import CALLED_OFF
from weatherwyze.answering.desk import Desk
from weatherwyze.answering.steps import Step
from weatherwyze.domain.rulings import Rulings
from weatherwyze.notifying.rules import Hazard, Present

WIND, STORM = heard(("wind", 1)), heard(("storm", 2))
LEAD = Present(Hazard("stop", "storm", NOW), None, 2)
NEWER = replace(NOTICE, until=minute(90))
TO_SUPERVISOR = ("supervisor", SUPERVISOR)


def take(office, what, old=None, notice=NEWER, crew=ALDER, lead=LEAD):
    desk = Desk(SETTINGS, NOW)
    desk.take(Step(what, STORM, lead), old, notice, crew, 4)
    desk.save(office.connection)
    return office.calls


def unsent(office, **fields):
    """A call whose messages to the crew and the supervisor are still waiting."""
    old = office.add(call(WIND, **{"phone": PHONE, "escalations": 1, "escalate_at": minute(2)} | fields))
    desk = Desk(SETTINGS, NOW)
    desk.send(old, "remind", NOTICE)
    desk.tell_supervisor(old, NOTICE, ALDER)
    desk.save(office.connection)
    return old


def test_a_stop_goes_to_each_of_the_crews_addresses_and_waits_five_minutes(office):
    (new,) = take(office, "ask", crew=ALDER._replace(email=EMAIL))
    assert (office.messages, office.facts_sent) == ([("ask", PHONE), ("ask", EMAIL)], [NEWER, NEWER])
    assert office.acts == [("asked", "Alder", 1)]
    expected = call(STORM, NEWER, id=1, made=NOW, entry_id=4, phone=PHONE, email=EMAIL, escalate_at=minute(5))
    assert (replace(new, token="token"), len(new.token)) == (expected, 32)


@pytest.mark.parametrize(
    ("crew", "wait"),
    [
        (ALDER._replace(phone=None), 0),
        (BIRCH._replace(phone=None, supervisor_email=EMAIL), 0),
        (ALDER._replace(phone=None, email=EMAIL), 5),
        (None, 5),
    ],
)
def test_the_supervisor_of_a_crew_with_no_address_is_told_at_once(office, crew, wait):
    assert take(office, "ask", crew=crew)[0].escalate_at == minute(wait)


@pytest.mark.parametrize(
    ("state", "escalations", "wait", "kept"),
    [
        ({}, 1, 2, [TO_SUPERVISOR]),
        ({"crew": "Birch"}, 0, 5, [TO_SUPERVISOR]),
        ({"answered": NOW, "escalate_at": None}, 0, 5, []),
    ],
)
def test_a_new_stop_gives_the_same_silent_crew_no_more_time(office, state, escalations, wait, kept):
    old, new = take(office, "ask", unsent(office, **state))
    assert (old.closed, old.escalate_at, new.escalations, new.escalate_at) == (
        NOW,
        None,
        escalations,
        minute(wait),
    )
    assert office.messages == [*kept, ("ask", PHONE)]


@pytest.mark.parametrize(("what", "sent"), [("release", [("release", PHONE)]), ("close", [])])
def test_a_call_ends_with_or_without_a_word(office, what, sent):
    assert take(office, what) == []
    (old,) = take(office, what, unsent(office))
    assert (old.closed, office.messages) == (NOW, [TO_SUPERVISOR, *sent])


@pytest.mark.parametrize(
    ("what", "is_stop", "closed"), [("note", True, None), ("ease", True, NOW), ("warn", False, NOW)]
)
def test_another_crews_stop_stays_open_to_be_passed_on(office, what, is_stop, closed):
    (old,) = take(office, what, office.add(call(WIND, crew="Birch", is_stop=is_stop)))
    assert (old.closed, old.has_heard, office.messages) == (closed, WIND, [])


@pytest.mark.parametrize("what", ["ask", "ease"])
def test_a_verdict_that_is_first_to_see_a_new_crew_does_not_drop_the_old_one(office, what):
    office.book(ALDER)
    take(office, what, unsent(office), replace(NEWER, crew="Birch"), BIRCH._replace(phone=None))
    assert office.messages == [("last_stop", PHONE), TO_SUPERVISOR]
    assert (office.facts_sent[1].since_asked, office.for_dispatch[0][0].crew) == ("reassigned", "Alder")


@pytest.mark.parametrize(
    ("start", "until", "sent", "how"),
    [
        (1, 1, "last_stop", "put_off"),
        (1, None, "last_stop", "put_off"),
        (1, 0, "release", "put_off"),
        (0, 1, "release", "hours_over"),
    ],
)
def test_a_job_that_is_put_off_repeats_a_stop_that_has_not_ended(office, start, until, sent, how):
    old = office.add(call(WIND, replace(NOTICE, until=minute(until)), phone=PHONE))
    (old,) = take(office, "release", old, replace(NEWER, start=minute(start)))
    assert (office.messages, old.closed, old.facts.since_asked) == ([(sent, PHONE)], NOW, how)


@pytest.mark.parametrize(
    ("begun", "answered", "escalations"), [(True, None, CALLED_OFF), (True, NOW, 0), (False, None, 0)]
)
def test_only_a_silent_crew_that_was_under_its_stop_outlasts_its_release(
    office, begun, answered, escalations
):
    (old,) = take(office, "release", office.add(call(WIND._replace(begun=begun), answered=answered)))
    assert (old.escalations, old.has_heard, office.for_dispatch) == (
        escalations,
        WIND._replace(begun=begun),
        [],
    )


def test_a_new_crew_takes_over_the_hold_of_a_stop_that_has_gone(office):
    desk, known = Desk(SETTINGS, NOW), heard(("wind", 1), ("storm", 2, -1, 14))
    desk.ask_again(office.add(call(known)), "Birch", BIRCH)
    desk.save(office.connection)
    assert office.calls[-1].has_heard == heard(("wind", 1), ("storm", 2, -15, 14))


def test_a_warning_needs_no_answer(office):
    (new,) = take(office, "warn")
    assert (new.is_stop, new.escalate_at, new.entry_id, new.facts) == (False, None, 4, NEWER)
    assert office.messages == [("warn", PHONE)]
    assert take(office, "warn", new, NOTICE)[0].facts == NOTICE


def test_a_warning_leaves_a_stop_as_it_was(office):
    (old,) = take(
        office, "warn", unsent(office), replace(NEWER, verdict=replace(VERDICT, rulings=OVERRIDDEN))
    )
    assert (old.facts, old.has_heard, old.escalate_at) == (NOTICE, STORM, minute(2))
    assert office.messages == [("remind", PHONE), TO_SUPERVISOR, ("warn", PHONE)]


def test_a_note_changes_only_the_facts(office):
    (old,) = take(office, "note", unsent(office))
    assert (old.facts, old.has_heard, old.escalate_at) == (NEWER, STORM, minute(2))
    assert office.messages == [("remind", PHONE), TO_SUPERVISOR]


@pytest.mark.parametrize(
    ("out", "escalations", "still_open"), [(True, 0, True), (False, 1, True), (False, 0, False)]
)
def test_an_easing_still_needs_an_answer_from_a_crew_that_was_out(office, out, escalations, still_open):
    old = unsent(office, escalations=escalations)
    (old,) = take(office, "ease", old, replace(NEWER, out=out), ALDER._replace(phone=BIRCH.phone), lead=None)
    assert (old.eased, old.facts) == (NOW, NOTICE)
    assert (old.is_stop, old.escalate_at) == (still_open, minute(2) if still_open else None)
    assert office.messages == [TO_SUPERVISOR, ("ease", BIRCH.phone)]


def test_a_crews_own_stop_is_its_answer(office):
    stops = Rulings(tuple(stopped_by("call 1", number) for number in (1, 2, 3)))
    old = unsent(office, is_stop=False, eased=NOW, confirmed=NOW)
    (old,) = take(office, "adopt", old, replace(NEWER, verdict=replace(VERDICT, rulings=stops)))
    assert (old.is_stopping, old.confirmed, old.answered, old.answered_by) == (True, None, NOW, "Person 3")
    assert office.messages == []


@pytest.mark.parametrize(("is_stop", "closed"), [(True, [None]), (False, [NOW, None])])
def test_an_override_answers_for_the_crew_and_is_told_to_it(office, is_stop, closed):
    old = office.add(call(WIND, is_stop=is_stop))
    calls = take(office, "override", old, replace(NEWER, verdict=replace(VERDICT, rulings=OVERRIDDEN)))
    assert [each.closed for each in calls] == closed
    assert (calls[-1].is_stopping, calls[-1].answered, calls[-1].answered_by) == (True, NOW, "Safety")
    assert office.messages == [("override", PHONE)]


@pytest.mark.parametrize(
    ("state", "begun", "facts"),
    [
        ({"eased": NOW}, True, [NEWER]),
        ({"eased": NOW, "escalations": 2, "escalate_at": None}, True, [NEWER]),
        ({"eased": NOW}, False, [NOTICE]),
        ({"eased": NOW, "escalations": 0}, True, [NOTICE]),
        ({"eased": NOW, "answered": NOW}, True, []),
        ({}, True, [NOTICE]),
    ],
)
def test_a_supervisor_hears_that_a_silent_crews_stop_is_back(office, state, begun, facts):
    desk = Desk(SETTINGS, NOW)
    desk.take(Step("ask", STORM._replace(begun=begun), LEAD), unsent(office, **state), NEWER, ALDER, 4)
    desk.save(office.connection)
    sent = zip(office.messages, office.facts_sent, strict=True)
    assert [told for message, told in sent if message == TO_SUPERVISOR] == facts


def test_the_supervisor_of_a_crew_with_no_number_is_left_to_the_escalation(office):
    old = unsent(office, eased=NOW, escalations=2, escalate_at=None)
    _, new = take(office, "ask", old, crew=ALDER._replace(phone=None))
    assert (office.messages, new.escalate_at) == ([], NOW)


@pytest.mark.parametrize("wind", [("wind", 1), ("wind", 1, -3)])
def test_another_crew_has_not_heard_of_a_stop_that_went_before_the_one_it_is_told(office, wind):
    old, desk = office.add(call(heard(wind, ("storm", 2, -5)))), Desk(SETTINGS, NOW)
    desk.ask_again(old, "Birch", BIRCH)
    desk.save(office.connection)
    assert office.calls[-1].has_heard == heard(wind)
