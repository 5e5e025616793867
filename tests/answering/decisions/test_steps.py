"""What a verdict means for a crew, given what it has heard."""

from dataclasses import replace

import pytest

from tests.answering.decisions.given import (
    NOTICE,
    OVERRIDDEN,
    OVERRIDE,
    VERDICT,
    call,
    heard,
    minute,
    stopped_by,
)
from tests.support.harness import NOW
from tests.support.judging import CALM, SITE, alert, verdict
from weatherwyze.answering.calls import Heard, HeardStop
from weatherwyze.answering.heard_stops import heard_when_asked_again
from weatherwyze.answering.steps import Situation, Step, next_step, reviews_of, step_while_away
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import Breach, Gap, Sighting
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import Span
from weatherwyze.notifying.rules import NEVER, Hazard, Present, called_stop_name

WIND, RAIN, STORM, LIGHTNING = ("wind", 1), ("rain", 1), ("storm", 2), ("lightning", 3)
PAST = (Gap("wind_gust", Cause.PAST, VERDICT.window),)
OUTAGE = (Gap("wind_gust", Cause.UNAVAILABLE, VERDICT.window),)
OWN = stopped_by("call 7")
CALLED = (called_stop_name(OWN), 2)


def stop(hazard, start=0, end=None):
    name, gravity = hazard
    return Present(Hazard("stop", name, minute(start), end=minute(end)), None, gravity)


def warning(name, start=0, status="caution", finding=None):
    return Present(Hazard(status, name, minute(start)), finding, 2)


def at(*near, out=True, job_start=-60, lately=(), **verdict):
    return Situation(replace(VERDICT, **verdict), near, out, minute(job_start), frozenset(lately))


def unsure(hazard, gone, until=NEVER, beside=()):
    return heard()._replace(stops=heard(*beside).stops | {HeardStop(*hazard, minute(gone), until)})


def what(*given):
    step = next_step(*given)
    return step and step.what


def test_only_some_steps_send_a_message():
    steps = ("ask", "adopt", "override", "ease", "release", "warn", "note", "close")
    assert [each for each in steps if not Step(each).sends] == ["adopt", "note", "close"]


def test_the_first_run_joins_the_stops_that_touch():
    assert at(stop(WIND, 5, 30), stop(RAIN, 30, 50), stop(STORM, 90)).first_run == Span(minute(5), minute(50))
    assert at(stop(WIND, 5)).first_run == Span(minute(5), NEVER)


def test_fair_weather_is_no_news():
    assert next_step(None, at()) is None


def test_a_crew_that_is_out_is_asked_about_the_stops_within_15_minutes_gravest_first():
    wind, storm = stop(WIND), stop(STORM, 15)
    assert next_step(None, at(wind, storm, stop(LIGHTNING, 16))) == Step("ask", heard(WIND, STORM), storm)


@pytest.mark.parametrize(("out", "start"), [(True, 16), (False, 0)])
def test_until_a_stop_applies_a_crew_is_asked_about_the_first_to_come(out, start):
    wind = stop(WIND, start)
    found = next_step(None, at(stop(RAIN, start + 15), wind, stop(STORM, start + 16), out=out))
    assert found == Step("ask", heard(WIND, RAIN, begun=False, start=start), wind)


@pytest.mark.parametrize(
    ("before", "now", "told"), [(WIND, RAIN, "ask"), (WIND, STORM, "ask"), (STORM, WIND, "note")]
)
def test_a_new_stop_is_told_unless_a_graver_one_holds(before, now, told):
    old, new = stop(before), stop(now, 5)
    found = next_step(call(heard(before)), at(old, new))
    assert found == Step(told, heard(before, now), new if told == "ask" else old)


def test_a_stop_that_had_gone_can_lead_the_next_message():
    wind = stop(WIND)
    assert next_step(call(heard((*WIND, -1))), at(stop(RAIN, 5), wind)).lead == wind


def test_thunder_leads_other_limits_and_not_an_alert():
    thunder, storm = stop(("thunder", 1), 5), stop(STORM, 10)
    assert next_step(None, at(stop(RAIN), thunder)).lead == thunder
    assert next_step(None, at(thunder, storm)).lead == storm


def test_the_same_stop_is_not_told_twice():
    assert next_step(call(heard(WIND)), at(stop(WIND))) is None


def test_a_stop_eases_after_15_minutes_away():
    assert next_step(call(heard(WIND)), at()) == Step("note", heard((*WIND, 0)))
    assert next_step(call(heard((*WIND, -14))), at()) is None
    warned = heard((*WIND, -15), warnings=frozenset({"watch"}))
    assert next_step(call(warned), at(stop(RAIN, 60))) == Step("ease", Heard(warnings=warned.warnings))


def test_an_outage_eases_nothing():
    assert next_step(call(unsure(WIND, -60)), at(gaps=OUTAGE)) is None


def test_lightning_has_had_its_wait():
    assert what(call(heard(LIGHTNING)), at()) == "ease"


@pytest.mark.parametrize(
    ("hazard", "gone", "told"), [(LIGHTNING, -1, "note"), (LIGHTNING, -2, "ask"), (STORM, -14, "note")]
)
def test_a_threat_to_life_that_returns_after_two_minutes_is_told_again(hazard, gone, told):
    assert next_step(call(heard((*hazard, gone))), at(stop(hazard))) == Step(
        told, heard(hazard), stop(hazard)
    )


@pytest.mark.parametrize(
    ("start", "told"), [(10, "ask"), (-60, "note"), (-75, "note"), (-76, "ask"), (None, "note")]
)
def test_a_crew_is_told_again_when_the_stop_arrives_unless_it_was_told_not_to_begin(start, told):
    found = next_step(call(heard(WIND, begun=False, start=start)), at(stop(WIND)))
    assert found == Step(told, heard(WIND), stop(WIND))


@pytest.mark.parametrize(
    ("was", "is_now", "told"),
    [
        (60, 45, None),
        (60, 44, "ask"),
        (16, 120, None),
        (15, 31, "ask"),
        (15, 30, None),
        (-30, 15, None),
        (-30, 16, "ask"),
    ],
)
def test_an_earlier_start_is_told_at_once_and_a_later_one_when_the_old_is_due(was, is_now, told):
    assert what(call(heard(WIND, begun=False, start=was)), at(stop(WIND, is_now), out=False)) == told


def test_the_start_of_a_stop_that_has_begun_is_no_news():
    assert what(call(heard(WIND, start=-60)), at(stop(WIND, 30))) == "note"


@pytest.mark.parametrize(
    ("position", "told"), [(Position(43, -83.07), "ask"), (Position(42.361, -83.07), None), (None, None)]
)
def test_a_stop_at_another_place_is_told_again(position, told):
    assert what(call(heard(WIND)), at(stop(WIND), site=SITE._replace(position=position))) == told


def test_an_override_is_told_once_and_its_end_asks_again():
    wind, warnings = stop(WIND), frozenset({"watch"})
    overridden = heard(WIND, override_made=OVERRIDE.made, warnings=warnings)
    found = next_step(call(heard(WIND, warnings=warnings)), at(wind, rulings=OVERRIDDEN))
    assert found == Step("override", overridden, wind)
    assert next_step(call(overridden), at(wind, rulings=OVERRIDDEN, lately={"watch"})) is None
    assert next_step(call(overridden), at(wind)) == Step("ask", heard(WIND, warnings=warnings), wind)
    assert next_step(None, at(rulings=OVERRIDDEN)) is None


def test_a_crew_is_not_asked_about_its_own_stop():
    own, warned = Rulings((OWN,)), call(Heard(), is_stop=False)
    assert next_step(warned, at(stop(CALLED), rulings=own)) == Step("adopt", heard(CALLED), stop(CALLED))
    assert what(call(heard(WIND)), at(stop(WIND), stop(CALLED), rulings=own)) == "note"
    assert what(warned, at(stop(CALLED), stop(WIND), rulings=own)) == "ask"
    assert what(warned, at(stop(CALLED), rulings=Rulings((stopped_by("dispatcher"),)))) == "ask"
    assert what(warned, at(stop(WIND, 60))) == "ask"


@pytest.mark.parametrize(
    ("confirmed", "out", "start", "told"),
    [(None, True, 60, None), (NOW, True, 60, "ask"), (None, False, 60, "ask"), (None, True, 0, "ask")],
)
def test_a_later_stop_waits_only_for_a_crew_that_is_confirming_conditions(confirmed, out, start, told):
    assert what(call(Heard(), eased=NOW, confirmed=confirmed), at(stop(WIND, start), out=out)) == told


@pytest.mark.parametrize(
    ("open_call", "start", "told"),
    [
        (call(heard(WIND)), 1441, "release"),
        (call(heard(WIND), eased=NOW), 1441, "release"),
        (call(heard(WIND), eased=NOW, answered=NOW), 1441, "close"),
        (call(heard(WIND, begun=False)), 1441, "close"),
        (call(heard(WIND)), 1440, None),
        (call(heard(WIND), escalate_at=minute(5)), 1441, None),
    ],
)
def test_a_job_that_is_put_off_for_over_a_day_ends_its_call(open_call, start, told):
    assert what(open_call, at(stop(WIND), window=Span(minute(start), minute(2000)))) == told


@pytest.mark.parametrize(
    ("hazard", "until", "escalate_at", "job_start", "told"),
    [
        (WIND, 5, None, -60, "release"),
        (STORM, 5, None, -60, None),
        (STORM, 0, None, -60, "release"),
        (STORM, None, None, -60, "release"),
        (WIND, None, 5, 0, None),
        (WIND, None, 5, 1, None),
    ],
)
def test_a_crew_is_not_released_while_it_is_silent_or_sheltering(hazard, until, escalate_at, job_start, told):
    open_call = call(heard(hazard), replace(NOTICE, until=minute(until)), escalate_at=minute(escalate_at))
    assert what(open_call, at(out=False, job_start=job_start)) == told


@pytest.mark.parametrize("begun", [True, False])
@pytest.mark.parametrize("hazard", [WIND, (*STORM, -15), LIGHTNING])
def test_past_the_jobs_end_a_stop_is_released_and_never_eased(hazard, begun):
    assert what(call(heard(hazard, begun=begun)), at(gaps=PAST)) == "release"


@pytest.mark.parametrize(
    ("left", "begun", "told"),
    [(None, True, None), (-14, True, None), (-15, True, "release"), (None, False, "release")],
)
def test_past_the_jobs_end_a_warning_must_stay_away_before_the_release(left, begun, told):
    assert what(call(heard(STORM, begun=begun, left=minute(left))), at(gaps=PAST)) == told


@pytest.mark.parametrize(
    ("known", "until"), [(heard(STORM), 15), (heard((*STORM, -1)), 14), (unsure(STORM, -5, minute(12)), 12)]
)
def test_a_warning_that_has_just_ended_outlasts_a_stop_that_is_lifted_at_once(known, until):
    asked = next_step(call(known), at(stop(CALLED)))
    assert (asked.what, asked.heard) == ("ask", unsure(STORM, -15, minute(until), beside=[CALLED]))
    assert what(call(asked.heard), at(checked_at=minute(until - 1))) == "note"
    assert what(call(asked.heard), at(checked_at=minute(until))) == "ease"


@pytest.mark.parametrize(
    ("known", "out", "told"),
    [
        (heard(STORM, left=minute(-15)), True, "release"),
        (unsure(STORM, -15, minute(1), beside=[WIND]), True, None),
        (unsure(STORM, -15, NOW, beside=[WIND]), True, "release"),
        (unsure(STORM, -15, beside=[WIND]), True, "release"),
        (unsure(STORM, -15, beside=[WIND]), False, None),  # an outage hid it, so nobody saw it end
        (heard((*STORM, -14), WIND), False, None),
        (heard((*STORM, -15), WIND), False, "release"),
        (heard((*STORM, -15), left=NOW), True, "release"),
    ],
)
def test_a_release_waits_for_the_hold_of_a_warning_that_has_gone_and_not_for_its_stated_end(known, out, told):
    assert what(call(known, replace(NOTICE, until=minute(480))), at(gaps=PAST, out=out)) == told


def test_lightning_that_ended_with_the_satellite_lost_keeps_its_hold_through_a_new_stop():
    lost = (Gap("lightning", Cause.UNAVAILABLE, VERDICT.window, blocking=False),)
    asked = next_step(call(heard(LIGHTNING)), at(stop(WIND), gaps=lost))
    assert (asked.what, asked.heard) == ("ask", unsure(LIGHTNING, -15, minute(15), beside=[WIND]))


def test_past_the_jobs_end_a_new_stop_is_still_told():
    assert what(call(heard(WIND)), at(stop(STORM), gaps=PAST)) == "ask"


def test_a_warning_is_told_once_with_an_outage_first_and_then_the_soonest():
    late, soon, outage = warning("late", 30), warning("soon", 5), warning("outage", 60, "unknown")
    assert next_step(None, at(late, soon)) == Step("warn", Heard(warnings={"late", "soon"}), soon)
    warned = call(Heard(warnings=frozenset({"late"})), is_stop=False)
    assert next_step(warned, at(late, soon, outage)) == Step(
        "warn", Heard(warnings={"late", "soon", "outage"}), outage
    )
    assert next_step(warned, at(late)) is None
    assert next_step(warned, at(lately={"late"})) is None
    assert next_step(warned, at()) == Step("note", Heard())


@pytest.mark.parametrize(("sighting", "told"), [(Sighting(NOW, 20), "warn"), (None, None)])
def test_a_caution_is_a_warning_only_when_it_was_seen(sighting, told):
    breach = Breach(Measure.WIND_GUST, "caution", None, 45, VERDICT.window, sighting=sighting)
    assert what(None, at(warning("wind", finding=breach))) == told


def test_a_new_sighting_brings_the_facts_up_to_date():
    breach = Breach(Measure.WIND_GUST, "stop", None, 70, VERDICT.window, sighting=Sighting(NOW, 20))
    seen = stop(WIND)._replace(finding=breach)
    assert next_step(call(heard(WIND)), at(seen)) == Step("note", heard(WIND), seen)


def test_only_a_crew_that_may_be_working_is_warned():
    watch = warning("watch")
    assert what(None, at(watch, out=False)) is None
    assert what(call(heard(WIND)), at(stop(WIND), watch)) is None
    assert what(call(heard(WIND), eased=NOW), at(watch)) == "warn"
    assert what(call(heard(WIND, begun=False, start=60)), at(stop(WIND, 60), watch)) == "warn"
    overridden = call(heard(WIND, override_made=OVERRIDE.made))
    assert what(overridden, at(stop(WIND), watch, rulings=OVERRIDDEN)) == "warn"


@pytest.mark.parametrize(
    ("told", "out", "reviews"),
    [
        (heard((*WIND, -5), (*RAIN, -15), STORM), True, [10]),
        (heard(WIND), False, [1]),
        (heard(WIND, begun=False, start=60), False, [45]),
        (Heard(), True, []),
    ],
)
def test_the_clock_alone_calls_for_another_look(told, out, reviews):
    assert reviews_of(told, at(out=out)) == [minute(each) for each in reviews]


def test_past_the_jobs_end_a_stop_is_looked_at_each_minute():
    assert reviews_of(heard(WIND), at(gaps=PAST)) == [minute(1)]
    assert reviews_of(Heard(), at(gaps=PAST)) == []


def test_a_crew_that_has_left_under_a_stop_is_noted_once():
    away, left = at(stop(WIND), out=False), heard(WIND)._replace(left=NOW)
    assert step_while_away(call(heard(WIND)), away) == Step("note", left)
    assert step_while_away(call(heard(WIND)), at(gaps=PAST)) == Step("note", left)
    assert step_while_away(call(left), away) is None
    assert step_while_away(call(heard(WIND, begun=False)), away) is None
    assert step_while_away(call(heard(WIND)), at(stop(WIND))) is None
    assert step_while_away(None, away) is None


def test_a_crew_that_comes_back_is_asked_about_any_stop_and_hears_of_no_easing_before_the_hold():
    left = heard(STORM)._replace(left=minute(-60))
    assert next_step(call(left), at(stop(STORM))) == Step("ask", heard(STORM), stop(STORM))
    assert what(call(left), at(stop(WIND))) == "ask"
    assert next_step(call(left), at()) == Step("note", heard((*STORM, 0))._replace(left=minute(-60)))


@pytest.mark.parametrize(
    ("known", "gone", "told"),
    [(WIND, -14, "note"), (WIND, -15, "ask"), (STORM, -1, "ask"), (STORM, -15, "ask")],
)
def test_a_stop_that_has_gone_hides_only_its_own_quick_return_even_in_an_outage(known, gone, told):
    assert what(call(heard((*known, gone))), at(stop(WIND), gaps=OUTAGE)) == told


def test_a_coming_stop_is_new_if_the_last_one_eased_while_the_crew_was_left_alone():
    told = heard((*WIND, -15), begun=False, start=60)
    assert what(call(told), at(stop(WIND, 60), out=False)) == "ask"


@pytest.mark.parametrize("known", [STORM, LIGHTNING])
def test_a_stop_that_ends_in_an_outage_is_kept_and_begins_to_age(known):
    assert next_step(call(heard(known)), at(gaps=OUTAGE)) == Step("note", unsure(known, 0))


def test_the_hold_begins_when_an_outage_ends():
    assert next_step(call(unsure(STORM, -60)), at()) == Step("note", unsure(STORM, -60, minute(15)))
    assert reviews_of(unsure(STORM, -60, minute(1)), at()) == [minute(1)]
    assert reviews_of(unsure(STORM, -60), at()) == []
    assert next_step(call(unsure(STORM, -60, minute(1))), at()) is None
    assert what(call(unsure(STORM, -60, NOW)), at()) == "ease"


def test_a_stop_that_an_outage_keeps_outlasts_the_message_of_another():
    asked = next_step(call(unsure(STORM, -20)), at(stop(WIND), gaps=OUTAGE))
    assert (asked.what, asked.heard.stops) == ("ask", heard(WIND).stops | unsure(STORM, -20).stops)


@pytest.mark.parametrize(("new", "told"), [(None, None), (RAIN, "ask"), (LIGHTNING, "ask")])
def test_lightning_that_only_an_outage_keeps_hides_nothing_beside_a_lasting_stop(new, told):
    near = [stop(each) for each in (WIND, new) if each]
    assert what(call(unsure(LIGHTNING, -60, beside=[WIND])), at(*near, gaps=OUTAGE)) == told


def test_a_stop_that_a_new_message_leaves_out_keeps_the_call_open_and_hides_nothing():
    tornado, wind = ("tornado", 4), stop(WIND)
    came_back = next_step(call(heard(tornado, left=minute(-1))), at(wind, gaps=OUTAGE)).heard
    took_over = heard_when_asked_again(unsure(tornado, -1, beside=[WIND]), NOW)
    for told in (came_back, took_over):
        assert told == unsure(tornado, -15, beside=[WIND])
        assert what(call(told), at(wind, stop(LIGHTNING), gaps=OUTAGE)) == "ask"


@pytest.mark.parametrize(
    ("checked", "event", "lasts", "stops", "told"),
    [
        (-15, "Tornado Warning", (-20, 0), (), "ask"),
        (-14, "Tornado Warning", (-20, 0), (), None),
        (-15, "Tornado Warning", (-20, 0), (OWN,), None),
        (-15, "Tornado Warning", (-20, 1), (), None),
        (-15, "Tornado Warning", (14, 60), (), None),
        (-15, "Tornado Warning", (15, 60), (), "ask"),
        (-15, "Tornado Watch", (-20, 60), (), "ask"),
    ],
)
def test_a_stop_is_new_if_those_known_ran_out_while_nothing_was_checked(checked, event, lasts, stops, told):
    (finding,) = verdict(CALM, alerts=[alert(event)]).alerts
    alerts = (finding._replace(span=Span(*map(minute, lasts))),)
    last = replace(VERDICT, checked_at=minute(checked), alerts=alerts, breaches=(), rulings=Rulings(stops))
    assert what(call(heard(STORM)), at(stop(STORM))._replace(earlier=last)) == told


def test_a_call_with_no_stop_can_be_asked_again():
    assert heard_when_asked_again(heard(), NOW) == heard()
