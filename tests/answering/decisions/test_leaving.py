"""How long a crew that leaves under a Stop is kept waiting, and whether it hears the Stop again."""

from dataclasses import replace

import pytest

from tests.answering.decisions.given import NOTICE, VERDICT, call, heard, minute, stopped_by
from tests.support.harness import NOW
from tests.support.judging import CALM, alert, verdict
from weatherwyze.answering.calls import HeardStop
from weatherwyze.answering.heard_stops import may_still_stand, shelter_until
from weatherwyze.answering.steps import Situation, Step, next_step
from weatherwyze.domain.findings import Breach
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import Span
from weatherwyze.notifying.rules import NEVER, Hazard, Present

WIND, STORM = ("wind", 1), ("storm", 2)
(WARNING,) = verdict(CALM, alerts=[alert("Tornado Warning")]).alerts


def warned(start, end, level="stop"):
    return replace(VERDICT, alerts=(WARNING._replace(hazard=Span(minute(start), minute(end)), level=level),))


def facts(until=None, shelter=None):
    return replace(NOTICE, until=minute(until), verdict=VERDICT if shelter is None else warned(-9, shelter))


@pytest.mark.parametrize(
    ("start", "level", "end"), [(15, "stop", 50), (16, "stop", None), (0, "caution", None)]
)
def test_only_a_warning_that_applies_now_is_sheltered_from(start, level, end):
    assert shelter_until(warned(start, 50, level)) == minute(end)


@pytest.mark.parametrize(
    ("measure", "end"), [(Measure.LIGHTNING, 90), (Measure.FUNNEL_CLOUD, 90), (Measure.WIND_GUST, 50)]
)
def test_a_sighted_threat_that_outlasts_a_warning_is_sheltered_from(measure, end):
    breach = Breach(measure, "stop", None, 1, Span(NOW, minute(90)))
    assert shelter_until(replace(warned(0, 50), breaches=(breach,))) == minute(end)


@pytest.mark.parametrize(("shelter", "step"), [(1, None), (0, Step("release"))])
def test_a_stop_with_no_end_keeps_a_crew_waiting_until_its_warning_ends(shelter, step):
    away = Situation(VERDICT, (), False, minute(-60), frozenset())
    assert next_step(call(heard(STORM), facts(shelter=shelter)), away) == step


@pytest.mark.parametrize(
    ("hazard", "end", "is_noted"), [(STORM, 50, True), (STORM, 10, False), (WIND, 50, True)]
)
def test_a_warnings_new_end_is_put_on_record(hazard, end, is_noted):
    present = Present(Hazard("stop", hazard[0], NOW), None, hazard[1])
    at = Situation(warned(-9, end), (present,), True, minute(-60), frozenset())
    step = next_step(call(heard(hazard), facts(shelter=10)), at)
    assert step == (Step("note", heard(hazard), present) if is_noted else None)


@pytest.mark.parametrize(
    ("left", "until", "shelter", "stands"),
    [
        (None, None, None, True),
        (-14, None, None, True),
        (-15, None, None, False),
        (-15, None, 1, True),
        (-15, None, 0, False),
        (-15, 1, None, True),
        (None, 0, None, False),
    ],
)
def test_a_stop_that_was_never_seen_to_end_stands_until_its_known_end(left, until, shelter, stands):
    assert may_still_stand(call(heard(STORM, left=minute(left)), facts(until, shelter)), NOW) is stands


@pytest.mark.parametrize(
    ("gone", "kept_until", "stands"),
    [(-15, None, False), (-14, None, True), (-15, NOW, False), (-15, minute(1), True), (-15, NEVER, True)],
)
def test_a_stop_that_has_gone_stands_through_its_hold(gone, kept_until, stands):
    told = heard()._replace(stops=frozenset({HeardStop(*STORM, minute(gone), kept_until)}))
    assert may_still_stand(call(told, facts(until=480)), NOW) is stands


def test_a_persons_stop_stands_however_long_ago_the_crew_left():
    stopped = replace(NOTICE, verdict=replace(VERDICT, rulings=Rulings(stops=(stopped_by("lead"),))))
    assert may_still_stand(call(heard(STORM, left=minute(-60)), stopped), NOW)
