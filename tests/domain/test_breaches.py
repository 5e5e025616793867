"""Several limits on one measure, and the edges of a window, held straight against forecasts."""

from dataclasses import replace
from math import inf

import pytest

from tests.support.harness import HOUR, MINUTE
from tests.support.judging import forecast, hours
from weatherwyze.domain.forecast import Series
from weatherwyze.domain.limits import Limit, Step, Threshold
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.rules import are_quiet, breaches
from weatherwyze.domain.words import Phrase

WINDOW = hours(0, 4)


def edge(value, level="caution", direction="above"):
    return Threshold(level, direction, value, value, "")


GUST = Limit(Measure.WIND_GUST, (edge(50, "stop"), edge(40)))
RAIN = Limit(Measure.RAIN, (edge(5), edge(10, "stop")), lookback=6 * HOUR)
ICE = Limit(Measure.ICY_SURFACE, (edge(54, "stop"),))


def found(*forecasts, limits, window=WINDOW):
    return [(each.level, each.value, each.span, each.whole) for each in breaches(forecasts, limits, window)]


@pytest.mark.parametrize(("other", "quiet"), [(edge(30), False), (edge(60), True)])
def test_a_forecast_is_quiet_only_for_every_limit_at_once(other, quiet):
    limits = [GUST, replace(GUST, thresholds=(other,))]
    for order in (1, -1):
        assert are_quiet(forecast(wind_gust=[35] * 4), limits[::order], WINDOW) is quiet


@pytest.mark.parametrize(("first", "count", "quiet"), [(-1, 5, True), (0, 4, False), (-1, 4, False)])
def test_a_quiet_forecast_covers_the_window_and_its_lookback(first, count, quiet):
    assert (
        are_quiet(forecast(first=first, wind_gust=[10] * count), [replace(GUST, lookback=HOUR)], WINDOW)
        is quiet
    )


@pytest.mark.parametrize(
    ("ice_at", "first", "quiet"), [(None, -24, True), (None, -23, False), (-40, -48, False)]
)
def test_a_quiet_surface_has_no_old_ice_and_was_seen_for_a_day(ice_at, first, quiet):
    span = range(first, 8)
    cold = forecast(
        first=first,
        temperature=[-5 for _ in span],
        precipitation=[0 for _ in span],
        freezing_rain=[100 * (hour == ice_at) for hour in span],
    )
    assert are_quiet(cold, [ICE], WINDOW) is quiet


def test_wind_is_estimated_at_the_height_of_the_work():
    high = replace(GUST, height=100)  # 1.274 times the wind at 10 m
    (breach,) = breaches([forecast(wind_gust=[40])], [high], WINDOW)
    assert (breach.level, round(breach.value), breach.or_worse, breach.height) == ("stop", 51, False, 100)
    assert not are_quiet(forecast(wind_gust=[(0, 40)] * 4), [high], WINDOW)


def test_a_total_takes_the_worst_level_whatever_the_order_of_its_thresholds():
    for order in (1, -1):
        limit = replace(RAIN, thresholds=RAIN.thresholds[::order])
        assert found(forecast(rain=[11]), limits=[limit]) == [("stop", 11, hours(0, 1), hours(0, 1))]


def test_a_total_lasts_as_long_as_its_run_of_wet_hours():
    rain = forecast(first=3, rain=[11, 0.5, 0, 9])
    assert found(rain, limits=[RAIN]) == [("stop", 11, hours(3, 4), hours(3, 5))]


def test_a_total_before_the_job_is_that_of_the_worst_forecast_and_names_it():
    little, much = forecast("model", first=-2, rain=[1]), forecast(first=-4, rain=[20])
    forecasts = [little, much, forecast("outlook", first=-1, rain=[6])]
    assert found(*forecasts, limits=[RAIN]) == [("caution", 21, hours(-4, -1), hours(-4, -1))]
    assert breaches(forecasts, [RAIN], WINDOW)[0].source == much.origin


def test_a_run_is_held_against_the_limit_that_it_passes_by_most_with_the_longest_lookback():
    strict = Limit(Measure.WIND_GUST, (edge(45, "stop"),), owner=Phrase("Crane"))
    calm, windy = forecast(wind_gust=[10] * 4), forecast("model", first=-1, wind_gust=[99, 60])
    (breach,) = breaches([calm, windy], [replace(GUST, lookback=HOUR), strict], WINDOW)
    assert (breach.value, breach.whole, breach.source) == (60, hours(-1, 1), windy.origin)
    assert (breach.owner, breach.lookback, breach.open_ended) == (strict.owner, HOUR, False)


def test_each_limit_looks_back_for_its_own_time():
    strict = Limit(Measure.WIND_GUST, (edge(20, "stop"),))
    limits = [replace(GUST, lookback=2 * HOUR), strict]
    assert found(forecast(first=-3, wind_gust=[99, 60]), limits=limits) == [
        ("caution", 60, hours(-2, -1), hours(-2, -1))
    ]


@pytest.mark.parametrize(("temperature", "end", "open_ended"), [([-5], 4, True), ([1] * 20, 17, False)])
def test_ice_that_the_data_does_not_melt_has_no_known_end(temperature, end, open_ended):
    ice = forecast(temperature=temperature, ice=[1])
    (breach,) = breaches([ice], [ICE], WINDOW)
    assert (breach.span, breach.whole, breach.open_ended) == (WINDOW, hours(0, end), open_ended)
    assert (breach.or_worse, breach.source) == (False, ice.origin)


@pytest.mark.parametrize(("sign", "direction"), [(1, "above"), (-1, "below")])
@pytest.mark.parametrize(("value", "step"), [(20, None), (20.5, 0), (26, 1), (31, 2), (41, None)])
def test_a_caution_takes_the_step_with_the_most_rest_and_then_the_furthest(sign, direction, value, step):
    def at(number, level="caution"):
        return edge(sign * number, level, direction)

    steps = (
        Step(at(20), Phrase("Rest."), 15 * MINUTE),
        Step(at(25), rest=15 * MINUTE),
        Step(at(30), Phrase("Rest more."), 30 * MINUTE),
        Step(at(30.5), Phrase("Drink.")),
    )
    limit = Limit(Measure.TEMPERATURE, (at(10), at(40, "stop")), advice=Phrase("Take care."), steps=steps)
    (breach,) = breaches([forecast(temperature=[sign * value])], [limit], WINDOW)
    advice = {0: "Rest.", 2: "Rest more."}.get(step, "Take care.")
    assert (breach.step, breach.advice.en) == (None if step is None else steps[step], advice)


def test_a_bound_in_one_block_makes_the_total_a_bound():
    rain = forecast(rain=Series.of([(hours(-2, 1), 6, inf), (hours(1, 9), 6, 6)]))
    (breach,) = breaches([rain], [RAIN], WINDOW)
    assert (breach.value, breach.or_worse, breach.span) == (12, True, WINDOW)


@pytest.mark.parametrize("order", [1, -1])
def test_a_threshold_that_is_not_passed_hides_no_other(order):
    limit = Limit(Measure.TEMPERATURE, (edge(35), edge(-20, "stop", "below"))[::order])
    assert found(forecast(temperature=[-25]), limits=[limit]) == [("stop", -25, hours(0, 1), hours(0, 1))]


@pytest.mark.parametrize(("gust", "passed"), [(35, False), (36, True)])
def test_a_step_is_held_against_the_wind_at_the_height_of_the_work(gust, passed):
    high = replace(GUST, height=100, steps=(Step(edge(45)),))
    (breach,) = breaches([forecast(wind_gust=[gust])], [high], WINDOW)
    assert (breach.level, breach.step is not None) == ("caution", passed)
