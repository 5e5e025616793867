"""What must outlast a lost feed, a restart or a second place, and what no override covers."""

from dataclasses import replace
from math import inf

import pytest

from tests.domain.test_observed import reports, station
from tests.support.harness import HOUR, MINUTE, NOW, SOON
from tests.support.judging import CALM, GUST_LIMIT, SITE, alert, forecast, hours, question, verdict
from tests.support.replayed import job, judged
from weatherwyze.domain import memory, stations
from weatherwyze.domain.alerts import AlertAnswer, Beginning
from weatherwyze.domain.forecast import Forecasts
from weatherwyze.domain.hazards import SeenAlert, SeenReading
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.rulings import threats_to_life
from weatherwyze.domain.spans import DAY, Span

TORNADO = alert("Tornado Warning", issued=NOW - HOUR)
HELD = SeenAlert(TORNADO, TORNADO.end)


@pytest.mark.parametrize(
    ("heard_of", "ended", "minutes", "holds"),
    [
        ((), (), 9, True),
        ((), (), 10, False),
        ((TORNADO.id,), (), 0, False),
        ((), (TORNADO,), 0, False),
        ((), (TORNADO._replace(issued=None),), 0, False),
        ((), (TORNADO._replace(issued=NOW - 2 * HOUR),), 0, True),
        ((), (alert("Flood Warning"),), 0, True),
    ],
)
def test_a_warning_that_left_before_a_restart_holds_unless_it_was_ended(heard_of, ended, minutes, holds):
    answer = AlertAnswer((), NOW, beginning=Beginning(NOW, frozenset(heard_of), ended))
    found = list(memory.missed([HELD], answer, NOW + minutes * MINUTE))
    assert found == ([HELD._replace(vanished=NOW)] if holds else [])


@pytest.mark.parametrize(
    ("change", "held"), [({}, []), ({"vanished": NOW}, [HELD]), ({"area_unreadable": True}, [HELD])]
)
def test_a_warning_is_remembered_unless_the_list_truly_has_it(change, held):
    assert memory.unlisted([HELD], AlertAnswer((TORNADO._replace(**change),)), NOW) == held


@pytest.mark.parametrize("end", [None, SOON + HOUR])
def test_a_warning_that_stopped_other_work_is_still_remembered(end):
    listed = TORNADO._replace(end=end)
    found = memory.alerts_behind([], AlertAnswer((listed._replace(vanished=NOW),), NOW), [HELD])
    assert list(found) == [SeenAlert(listed, end or HELD.until, NOW)]


@pytest.mark.parametrize(
    ("measure", "or_worse", "bounds"),
    [
        (Measure.WIND_GUST, True, (90, inf)),
        (Measure.WIND_GUST, False, (90, 90)),
        (Measure.VISIBILITY, True, (-inf, 90)),
        (Measure.TEMPERATURE, True, (90, 90)),
    ],
)
def test_a_remembered_bound_stays_open_on_its_worse_side(measure, or_worse, bounds):
    (held,) = memory.as_forecasts([SeenReading(measure, hours(0, 1), 90, or_worse)])
    assert list(held.values[measure].rows()) == [(hours(0, 1), *bounds)]


def test_a_newer_word_on_the_middle_of_a_stop_leaves_both_ends():
    seen = SeenReading(Measure.WIND_GUST, hours(0, 3), 90)
    left = memory.unrefuted([seen], [forecast(first=1, wind_gust=[10])], question().work.limits, NOW)
    assert [each.span for each in left] == [hours(0, 1), hours(2, 3)]


@pytest.mark.parametrize(
    ("kind", "newer"),
    [
        ("forecaster", forecast("outlook", temperature=[10] * 4)),
        ("outlook", forecast("model", temperature=[10] * 4)),
        ("forecaster", forecast("outlook", rain=[1] * 4)),
        ("forecaster", forecast("model", precipitation=[0] * 4)),
    ],
)
def test_another_kind_of_forecast_does_not_replace_a_total(kind, newer):
    seen = SeenReading(Measure.RAIN, hours(0, 4), 20, kind=kind)
    assert memory.unrefuted([seen], [newer], [], NOW) == [seen]


def test_a_forecast_that_confirms_a_gust_is_remembered_by_its_low_end():
    seen, newer = SeenReading(Measure.WIND_GUST, hours(0, 1), 90, limit=50), forecast(wind_gust=[(70, inf)])
    assert list(memory.confirming([seen], [newer], NOW)) == [
        SeenReading(Measure.WIND_GUST, hours(0, 1), 70, True, "forecaster", 50, newer.origin)
    ]


def test_a_stop_made_of_small_amounts_outlasts_its_forecast():
    limits = GUST_LIMIT + '\nrain = { stop_above = "3 mm", optional = true }'
    earlier = verdict(CALM, forecast(rain=[1, 1, 1, 2]), limits=limits)
    assert verdict(CALM, earlier=earlier, limits=limits).status == "stop"


def test_ice_and_snow_are_both_remembered():
    surfaces = ["icy_surface", "snowy_surface"]
    limits = GUST_LIMIT + "".join(
        f'\n{each} = {{ stop_above = "54 %", optional = true }}' for each in surfaces
    )
    earlier = verdict(forecast(first=-1, ice=[2], snow=[30]), limits=limits)
    assert [each.measure for each in verdict(earlier=earlier, limits=limits).breaches] == surfaces


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("parts", "alerts", "status"), [((CALM,), (TORNADO,), "stop"), ((), (), "unknown")])
def test_a_warning_or_a_gap_counts_at_either_of_two_places(order, parts, alerts, status):
    asked = question(site=SITE._replace(second_place=SITE._replace(position=Position(44.3, -85.4))))
    troubled = Weather(Forecasts(parts), AlertAnswer(alerts, NOW))
    here, there = [troubled, Weather(Forecasts((CALM,)), AlertAnswer((), NOW))][::order]
    found = judge(asked, replace(here, second_place=there), NOW)
    assert (found.status, judge(asked, Weather(), NOW, found).status) == (status, status)


@pytest.mark.parametrize(
    ("warning", "threatens"),
    [
        (TORNADO._replace(yellow=True), True),
        (alert("High Wind Warning"), False),
        (alert("High Wind Warning", red=True), True),
        (alert("Storm Surge Warning"), True),
        (alert("Storm Surge Warning", yellow=True), False),
        (alert("Tornado Watch"), False),
    ],
)
def test_which_alerts_threaten_life(warning, threatens):
    assert bool(threats_to_life(verdict(CALM, alerts=[warning]))) is threatens


def test_yellow_lowers_only_a_storm_surge():
    assert verdict(CALM, alerts=[TORNADO._replace(yellow=True)], exposure="indoor").status == "stop"


@pytest.mark.parametrize(("exposure", "status"), [("aloft", "stop"), ("ground", "caution"), ("indoor", "go")])
def test_a_reported_squall_stops_work_aloft(exposure, status):
    assert judged(reports(station(squall=100)), job(exposure=exposure)).status == status


@pytest.mark.parametrize(("wait", "minutes"), [(30, 20), (60, 50)])
def test_thunder_that_has_ended_holds_for_the_policys_wait(wait, minutes):
    asked = job(more=f'[lightning]\nwait = "{wait} min"')
    (breach,) = judged(reports(station(ago=5, ended=10, thunder=100)), asked).breaches
    assert (breach.level, breach.span) == ("stop", Span(NOW, NOW + minutes * MINUTE))


def test_the_wait_after_thunder_runs_from_the_first_report_without_it():
    (breach,) = judged(reports(station(ago=40, thunder=100), station(ago=10))).breaches
    assert breach.span == Span(NOW, NOW + 20 * MINUTE)


def test_a_copy_of_a_report_that_lacks_a_value_takes_nothing_away():
    gusty = station(wind_gust=70)
    assert stations.speaking([gusty, station()], []) == [gusty]


def test_reported_snow_is_remembered_for_as_long_as_it_stops_work():
    limits = GUST_LIMIT + '\nsnowy_surface = { stop_above = "54 %", optional = true }'
    snow = station(falling_snow=100)
    found = judged(reports(snow), job(limits=limits)).breaches
    assert [stations.unended([snow], each, NOW + DAY) for each in (found, [])] == [(snow,), ()]
