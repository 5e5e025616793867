"""What is remembered of a Stop, and for how long."""

from dataclasses import replace
from math import inf

import pytest

from tests.domain.test_observed import station
from tests.support.harness import DAY, HOUR, MINUTE, NOW, SOON
from tests.support.judging import CALM, GUST_LIMIT, SITE, alert, forecast, hours, question, verdict
from weatherwyze.domain import memory
from weatherwyze.domain.alerts import AlertAnswer, Beginning
from weatherwyze.domain.hazards import Hazards, SeenAlert, SeenReading
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.observations import Flash
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import Span

RAIN_LIMIT = 'rain = { stop_above = "3 mm" }'
ICE_LIMIT = 'icy_surface = { stop_above = "54 %" }'
GUST = SeenReading(Measure.WIND_GUST, hours(0, 1), 90, limit=50)
TORNADO = alert("Tornado Warning", issued=NOW - HOUR)
FAR = Position(44.3, -85.4)


def remembered(found):
    return [(r.span, r.value, r.or_worse, r.limit) for place in found.hazards for r in place.readings]


@pytest.mark.parametrize(
    ("limits", "values", "kept"),
    [
        (GUST_LIMIT, {"wind_gust": [45, 60, 10, 10]}, [(hours(1, 2), 60, False, 50)]),
        (GUST_LIMIT, {"wind_gust": [(60.25, inf)]}, [(hours(0, 1), 60.25, True, 50)]),
        (
            GUST_LIMIT,
            {"wind_gust": [10, 10, 10, 60, 70, 10, 80]},
            [(hours(3, 4), 60, False, 50), (hours(4, 5), 70, False, 50)],
        ),
        (
            GUST_LIMIT + '\ntemperature = { stop_below = "-10 degC" }',
            {"wind_gust": [10], "temperature": [-20]},
            [(hours(0, 1), -20, False, -10)],
        ),
        (
            RAIN_LIMIT,
            {"rain": [0.5, 0, (3, inf), 0, 0, 9]},
            [(hours(0, 1), 0.5, False, 0), (hours(2, 3), 3, True, 0)],
        ),
        (ICE_LIMIT, {"freezing_rain": [90]}, [(hours(0, 1), 90, False, 0)]),
        (
            ICE_LIMIT,
            {"freezing_rain": [90, 0, 0, 0, 0, 0, 80], "temperature": [-1, 20, 20, 20, 20, 20, -1]},
            [(hours(0, 1), 90, False, 0)],
        ),
    ],
)
def test_the_readings_behind_a_stop_are_kept_for_its_whole_hazard(limits, values, kept):
    made = forecast(**values)
    found = verdict(made, limits=limits)
    assert remembered(found) == kept
    assert {(r.kind, r.origin) for r in found.hazards[0].readings} == {("forecaster", made.origin)}
    assert verdict(earlier=found, limits=limits).status == "stop"


def test_a_wind_is_remembered_as_it_was_near_the_ground():
    asked = question()
    asked = replace(asked, work=asked.policy.work_for("roofing", height=60))
    [(_, value, _, edge)] = remembered(verdict(forecast(wind_gust=[45]), asked=asked))
    assert (value, round(edge)) == (45, 41)


def test_a_stop_on_a_surface_hides_no_later_stop():
    limits = f'{ICE_LIMIT}\n{GUST_LIMIT}\n{RAIN_LIMIT}\nvisibility = {{ stop_below = "400 m" }}'
    earlier = verdict(forecast(freezing_rain=[90], wind_gust=[60], rain=[4], visibility=[9]), limits=limits)
    held = {breach.measure for breach in verdict(earlier=earlier, limits=limits).breaches}
    assert held == {"icy_surface", "wind_gust", "rain", "visibility"}


def test_a_verdict_of_the_first_format_gives_its_stops_as_hazards():
    found = verdict(forecast(wind_gust=[(90, inf), 10, 45]), alerts=[TORNADO, alert("Tornado Watch")])
    assert memory.hazards_of(replace(found, hazards=())) == (
        Hazards(
            SITE.position,
            (GUST._replace(or_worse=True),),
            (SeenAlert(TORNADO._replace(red=True, issued=None, event=found.alerts[0].event), TORNADO.end),),
        ),
    )


@pytest.mark.parametrize(
    ("hazard", "lasts"),
    [
        ({"readings": (GUST,)}, SOON + HOUR),
        ({"readings": (GUST._replace(measure=Measure.SLEET),)}, SOON + HOUR + 7 * DAY),
        ({"alerts": (SeenAlert(TORNADO, SOON),)}, SOON),
        ({"flashes": (Flash(NOW, 3, 0),)}, NOW + 2 * HOUR),
        ({"reports": (station(0, wind_gust=70),)}, NOW + 2 * HOUR),
    ],
)
def test_a_hazard_waits_at_the_place_that_the_job_has_left(hazard, lasts):
    left = Hazards(FAR, **hazard)
    earlier = replace(verdict(CALM), hazards=(Hazards(SITE.position, (GUST,)), left))
    waiting = [list(memory.seen_elsewhere([SITE.position], earlier, at)) for at in (lasts - MINUTE, lasts)]
    assert waiting == [[left], []]
    assert memory.seen_at(FAR, earlier) == left


def test_a_reading_that_has_ended_hides_no_later_one():
    ended = GUST._replace(span=Span(NOW - HOUR, NOW))
    assert memory.unrefuted([ended, GUST], [], [], NOW) == [GUST]


@pytest.mark.parametrize(
    ("kind", "newer", "holds"),
    [
        ("forecaster", forecast(rain=[0]), False),
        ("forecaster", forecast(rain=[0], confirmed=NOW - DAY), True),
        ("forecaster", forecast(rain=[5], confirmed=NOW - DAY), False),
        ("forecaster", forecast("model", rain=[0]), True),
        ("model", forecast("model", rain=[0]), False),
        ("outlook", forecast("outlook", temperature=[5]), False),
        ("outlook", forecast("outlook", temperature=[5], confirmed=NOW - DAY), True),
        ("outlook", forecast(precipitation=[0]), False),
        ("outlook", forecast(precipitation=[(0, 60)]), True),
        ("outlook", forecast(precipitation=[0], confirmed=NOW - DAY), True),
    ],
)
def test_which_word_replaces_a_total(kind, newer, holds):
    seen = SeenReading(Measure.RAIN, hours(0, 1), 20, kind=kind)
    assert memory.unrefuted([seen], [newer], [], NOW) == ([seen] if holds else [])


def test_a_total_that_is_split_by_a_newer_word_is_counted_once():
    seen = SeenReading(Measure.RAIN, hours(0, 3), 20)
    left = memory.unrefuted([seen], [forecast(first=1, rain=[0])], [], NOW)
    assert left == [seen._replace(span=hours(0, 1))]


def test_a_range_that_leaves_room_for_the_stop_does_not_lift_it():
    assert memory.unrefuted([GUST], [forecast(wind_gust=[(30, 60)])], question().work.limits, NOW) == [GUST]


@pytest.mark.parametrize(
    ("seen", "newer", "confirmed"),
    [
        (GUST, [60, 70], [(60, False)]),
        (GUST, [50], []),
        (GUST._replace(measure=Measure.VISIBILITY, value=10), [(-inf, 40)], [(40, True)]),
        (GUST._replace(measure=Measure.VISIBILITY, value=10), [50], []),
    ],
)
def test_a_newer_reading_past_the_same_limit_confirms_a_hazard(seen, newer, confirmed):
    other = SeenReading(Measure.TEMPERATURE, hours(1, 2), -30, limit=-20)
    found = memory.confirming([other, seen], [forecast(**{seen.measure: newer})], NOW)
    assert [(each.value, each.or_worse) for each in found] == confirmed


def test_copies_of_a_reading_are_one_with_the_newest_origin():
    old, new = (forecast(confirmed=at).origin for at in (NOW - HOUR, NOW))
    copies = [GUST._replace(origin=each) for each in (new, new._replace(held=True), old, None)]
    later = GUST._replace(span=hours(1, 2))
    assert memory.distinct([later, *copies, GUST._replace(limit=40)]) == (copies[0], later)


def test_a_restart_does_not_begin_a_vanished_warnings_hold_again():
    held = SeenAlert(TORNADO, TORNADO.end, NOW - 9 * MINUTE)
    answer = AlertAnswer((), NOW, beginning=Beginning(NOW, frozenset()))
    assert [list(memory.missed([held], answer, at)) for at in (NOW, NOW + MINUTE)] == [[held], []]


def test_a_warning_that_left_before_a_restart_still_stops_work_and_is_marked_as_held():
    found = verdict(CALM, alerts=[TORNADO])
    answer = AlertAnswer((alert("Tornado Watch"),), NOW, beginning=Beginning(NOW, frozenset()))
    for _ in range(2):
        found = verdict(CALM, answer=answer, earlier=found)
        assert [(a.level, a.held, a.issued) for a in found.alerts] == [
            ("stop", True, TORNADO.issued),
            ("caution", False, None),
        ]
    later = NOW + 10 * MINUTE
    assert (
        verdict(CALM, answer=replace(answer, confirmed=later), earlier=found, now=later).status == "caution"
    )
