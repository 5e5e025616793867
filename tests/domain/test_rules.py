from datetime import timedelta
from math import inf

import pytest

from tests.support.faults import breached, unchecked
from tests.support.harness import HOUR, NOW, SOON
from tests.support.judging import forecast, hours, question, series, verdict
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import Series, Shortfall, Values
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.rules import scan
from weatherwyze.domain.spans import Span
from weatherwyze.domain.units import RESOLUTION

THUNDER = 'thunder = { caution_above = "14 %", stop_above = "30 %", lookback = "2 h" }'
RAIN = 'rain = { caution_above = "5 mm", stop_above = "10 mm", lookback = "6 h" }'


def runs(found):
    return [(breach.level, breach.value, breach.span) for breach in found.breaches]


def gaps(found):
    return [(gap.cause.value, gap.span, gap.blocking) for gap in found.gaps]


def blocks(*rows):
    return Series.of((hours(first, last), amount, amount) for first, last, amount in rows)


def test_one_breach_per_unbroken_run_at_one_level_with_its_worst_value():
    found = verdict(forecast(wind_gust=[45, 55, 60, 42, 10, 70]), window=hours(0, 6))
    assert runs(found) == [
        ("stop", 60, hours(1, 3)),
        ("stop", 70, hours(5, 6)),
        ("caution", 45, hours(0, 1)),
        ("caution", 42, hours(3, 4)),
    ]
    assert [status for _, status in found.hours()] == ["caution", "stop", "stop", "caution", "go", "stop"]


def test_only_the_window_is_judged_and_a_minute_of_overlap_counts():
    gusty = forecast(first=-1, wind_gust=[99, 10, 10, 60, 99])
    assert verdict(gusty, window=hours(0, 2)).status == "go"
    assert runs(verdict(gusty, window=hours(0, 2.02))) == [("stop", 60, hours(2, 2.02))]


@pytest.mark.parametrize(
    ("gust", "status"), [(40, "go"), (40.01, "caution"), (50, "caution"), (50.01, "stop")]
)
def test_a_value_at_its_limit_is_no_breach(gust, status):
    assert verdict(forecast(wind_gust=[gust] * 4)).status == status


def test_a_limit_with_both_ends_reports_both():
    limits = 'temperature = { stop_below = "32 degF", caution_below = "5 degC", stop_above = "30 degC" }'
    found = verdict(forecast(temperature=[-2, -5, 0, 31]), limits=limits)
    assert runs(found) == [("stop", -5, hours(0, 2)), ("stop", 31, hours(3, 4)), ("caution", 0, hours(2, 3))]


def test_a_hole_is_a_gap_for_its_own_hours():
    found = verdict(forecast(wind_gust=[45, None, 10]))
    assert gaps(found) == [("not_forecast", hours(1, 2), True), ("not_forecast", hours(3, 4), True)]
    assert found.status == "unknown"
    assert [status for _, status in found.hours()] == ["caution", "unknown", "go", "unknown"]


def test_sustained_wind_is_a_floor_for_gusts_and_clears_nothing():
    found = verdict(forecast(wind_speed=[60, 10, 10, 60], wind_gust=[None, None, 10, 10]))
    assert runs(found) == [("stop", 60, hours(0, 1)), ("stop", 60, hours(3, 4))]
    assert [breach.or_worse for breach in found.breaches] == [True, True]
    assert gaps(found) == [("not_forecast", hours(0, 2), True)]


@pytest.mark.parametrize(("bound", "status"), [(15, "go"), (30, "go"), (31, "unknown"), (inf, "unknown")])
def test_silence_clears_only_a_stop_at_or_above_its_bound(bound, status):
    assert verdict(forecast(first=-2, thunder=[(0, bound)] * 6), limits=THUNDER).status == status


def test_a_bound_can_be_a_caution_and_a_gap_at_once():
    found = verdict(forecast(wind_gust=[(45, 65)] * 4))
    assert (runs(found), gaps(found)) == (
        [("caution", 45, hours(0, 4))],
        [("below_mention", hours(0, 4), True)],
    )


def test_a_bound_below_works_as_one_above():
    limits = 'visibility = { caution_below = "800 m", stop_below = "400 m" }'
    found = verdict(forecast(visibility=[(-inf, 300), (-inf, 9000), (100, 9000), (500, 9000)]), limits=limits)
    assert runs(found) == [("stop", 300, hours(0, 1))]
    assert gaps(found) == [("below_mention", hours(2, 3), True), ("not_forecast", hours(0, 2), True)]


@pytest.mark.parametrize(
    ("before", "status"), [([90, 0, 0], "go"), ([0, 90, 0], "caution"), ([0, 0, 20], "caution")]
)
def test_a_breach_that_ended_within_the_lookback_is_a_caution(before, status):
    found = verdict(forecast(first=-3, thunder=[*before, 0, 0, 0, 0]), limits=THUNDER)
    assert found.status == status
    assert {status for _, status in found.hours()} == {status}


def test_a_run_that_carries_on_into_the_window_is_reported_once():
    found = verdict(forecast(first=-2, thunder=[90, 90, 40, 0, 0, 0]), limits=THUNDER)
    assert runs(found) == [("stop", 40, hours(0, 1))]


def test_an_unseen_lookback_is_named_and_does_not_block():
    found = verdict(forecast(thunder=[0] * 4), limits=THUNDER)
    assert (found.status, gaps(found)) == ("go", [("before_window", hours(-2, 0), False)])
    assert found.gaps[0].subject == "thunder"


def test_a_total_counts_each_touching_block_once_and_whole():
    rainy = forecast(rain=blocks((-11, -5, 0), (-5, 1, 4), (1, 7, 4), (7, 13, 50)))
    assert runs(verdict(rainy, limits=RAIN)) == [("caution", 8, hours(0, 4))]
    assert runs(verdict(rainy, limits=RAIN, window=hours(2, 8))) == [("stop", 54, hours(2, 8))]


def test_a_total_at_its_limit_is_no_breach():
    assert verdict(forecast(rain=blocks((-6, 0, 0), (0, 6, 5))), limits=RAIN).status == "go"


def test_rain_before_the_job_is_a_caution():
    found = verdict(forecast(rain=blocks((-12, -6, 99), (-6, 0, 20), (0, 6, 0))), limits=RAIN)
    assert (runs(found), found.breaches[0].before_window) == ([("caution", 20, hours(-6, 0))], True)


def test_models_add_up_and_an_outlook_is_not_added_to_them():
    one, two = (forecast("model", rain=blocks(block)) for block in ((0, 2, 3), (2, 4, 3)))
    assert breached(verdict(one, two, forecast("outlook", rain=blocks((0, 12, 5.5))), limits=RAIN)) == {
        ("rain", "caution", 6)
    }
    assert breached(verdict(one, forecast("outlook", rain=blocks((0, 12, 30))), limits=RAIN)) == {
        ("rain", "stop", 30)
    }


def test_an_outlook_warns_and_never_clears():
    assert verdict(forecast("outlook", wind_gust=[10] * 4)).status == "unknown"
    assert verdict(forecast("outlook", wind_gust=[90] * 4)).status == "stop"


def test_two_forecasts_cover_a_window_together():
    found = verdict(forecast(wind_gust=[10, 10]), forecast("model", first=2, wind_gust=[10, 10]))
    assert found.status == "go"
    assert [(s.origin.kind, s.span) for s in found.sources] == [
        ("forecaster", hours(0, 2)),
        ("model", hours(2, 4)),
    ]


def test_each_open_hour_gets_the_cause_that_explains_it():
    old = forecast(first=1, issued=NOW - 19 * HOUR, wind_gust=[10])
    shortfalls = (
        Shortfall(Cause.BUDGET_SPENT, hours(0, 1), Measure.WIND_GUST),
        Shortfall(Cause.TIMED_OUT, None, Measure.RAIN),
    )
    assert gaps(verdict(old, shortfalls=shortfalls)) == [
        ("budget_spent", hours(0, 1), True),
        ("stale", hours(1, 2), True),
        ("not_forecast", hours(2, 4), True),
    ]


@pytest.mark.parametrize(
    ("measure", "given", "value"),
    [
        ("wind_chill", {"temperature": -20, "wind_speed": 30}, -33),
        ("wind_chill", {"temperature": -20, "wind_speed": 30, "wind_chill": -31}, -31),
        ("wind_chill", {"temperature": -35}, -35),
        ("heat_index", {"temperature": 32.22, "humidity": 60, "dew_point": 0}, 38),
        ("heat_index", {"temperature": 30, "dew_point": 24}, 35),
        ("heat_index", {"temperature": 30, "humidex": 41}, 35),
        ("heat_index", {"temperature": 45}, 39),
        ("humidex", {"temperature": 30, "dew_point": 21, "humidity": 5}, 38),
        ("humidex", {"temperature": 30, "humidity": 70}, 41),
        ("humidex", {"temperature": 36}, 36),
    ],
)
def test_indices_are_derived_where_absent(measure, given, value):
    edge = 'stop_below = "-30 degC"' if measure == "wind_chill" else 'stop_above = "33 degC"'
    found = verdict(
        forecast(**{name: [one] * 4 for name, one in given.items()}), limits=f"{measure} = {{ {edge} }}"
    )
    assert [(breach.measure, round(breach.value)) for breach in found.breaches] == [(measure, value)]


@pytest.mark.parametrize(
    ("temperature", "open_measures"), [(15, set()), (5, {"wind_chill"}), (25, {"heat_index", "humidex"})]
)
def test_an_index_needs_its_other_ingredient_only_within_its_range(temperature, open_measures):
    limits = """wind_chill = { stop_below = "-30 degC" }
        heat_index = { stop_above = "40 degC" }
        humidex = { stop_above = "45 degC" }"""
    found = verdict(forecast(temperature=[temperature] * 4), limits=limits)
    assert {measure for measure, _ in unchecked(found)} == open_measures


def test_an_index_is_open_only_for_the_hours_that_lack_an_ingredient():
    cold = forecast(
        temperature=blocks((0, 4, -5)), wind_speed=series([10, None, None, 10]), wind_chill=[None, -9]
    )
    found = verdict(cold, limits='wind_chill = { stop_below = "-30 degC" }')
    assert gaps(found) == [("not_forecast", hours(2, 3), True)]


def test_the_least_rain_counts_and_dry_blocks_are_no_part_of_the_breach():
    drizzle = forecast(rain=[0, 0.6, 0.6, 0])
    found = verdict(drizzle, limits='rain = { stop_above = "1 mm" }')
    assert (runs(found), found.breaches[0].or_worse) == ([("stop", 1.2, hours(1, 3))], False)


def test_the_worse_of_a_total_and_an_outlook_counts_whichever_ends_later():
    found = verdict(forecast(rain=[20, 0, 0, 0]), forecast("outlook", rain=[0, 0, 0, (6, inf)]), limits=RAIN)
    assert runs(found) == [("stop", 20, hours(0, 1))]
    assert verdict(forecast("outlook", rain=[(6, inf)]), limits=RAIN).breaches[0].or_worse


def test_a_total_counts_no_block_that_only_touches_the_window():
    assert (
        verdict(forecast(first=-1, rain=[9, 0, 0, 0, 0, 9]), limits='rain.stop_above = "5 mm"').status == "go"
    )


def test_a_breach_names_its_limit_its_advice_and_its_worst_stated_value():
    limits = 'wind_gust = { stop_above = "50 km/h", advice = "Come down." }'
    [breach] = verdict(forecast(wind_gust=[(70, inf), 70, (70, inf), 60]), limits=limits).breaches
    assert (breach.value, breach.or_worse) == (70, False)
    assert (breach.threshold.written, breach.advice.en) == (50, "Come down.")


def test_a_lookback_reports_each_ended_run_with_its_worst_value_inside_the_lookback():
    limits = THUNDER.replace("2 h", "4 h")
    storms = Series.of(
        (hours(a, b), p, p) for a, b, p in [(-5, -3, 90), (-3, -2, 20), (-1, 0, 40), (0, 4, 0)]
    )
    found = verdict(forecast(thunder=storms), limits=limits)
    assert runs(found) == [("caution", 90, hours(-4, -2)), ("caution", 40, hours(-1, 0))]
    assert [(b.threshold.level, b.before_window) for b in found.breaches] == [("stop", True)] * 2


def test_an_ended_run_does_not_hide_a_stop_in_the_window():
    found = verdict(forecast(first=-2, thunder=[90, 0, 0, 90, 0, 0]), limits=THUNDER)
    assert runs(found) == [("stop", 90, hours(1, 2)), ("caution", 90, hours(-2, -1))]


@pytest.mark.parametrize(("chance", "status"), [((0, 1), "unknown"), ((0, 0.5), "go"), (0.6, "stop")])
def test_a_limit_near_zero(chance, status):
    assert verdict(forecast(thunder=[chance] * 4), limits='thunder.stop_above = "0.5 %"').status == status


def test_silence_is_held_against_both_ends_of_a_limit():
    limits = 'temperature = { stop_below = "0 degC", stop_above = "30 degC" }'
    found = verdict(forecast(temperature=[(-1, 5), 10, (25, 31), 10]), limits=limits)
    assert gaps(found) == [("below_mention", hours(0, 1), True), ("below_mention", hours(2, 3), True)]


def test_each_limit_on_one_forecast_is_judged_apart():
    shared = forecast(wind_gust=[45] * 4)
    statuses = [verdict(shared, limits=f'wind_gust.stop_above = "{edge} km/h"').status for edge in (50, 40)]
    assert statuses == ["go", "stop"]


def test_a_gap_names_damage_or_a_failed_ingredient_and_never_an_outlook():
    calm = forecast(wind_gust=[10] * 3)
    damaged = calm._replace(values=Values(calm.values.series, frozenset({Measure.WIND_GUST})))
    assert gaps(verdict(damaged)) == [("unreadable", hours(3, 4), True)]
    assert gaps(verdict(forecast("outlook", wind_gust=[10] * 4))) == [("not_forecast", hours(0, 4), True)]
    no_wind = (Shortfall(Cause.TIMED_OUT, None, Measure.WIND_SPEED),)
    found = verdict(shortfalls=no_wind, limits='wind_chill.stop_below = "-30 degC"')
    assert gaps(found) == [("source_timed_out", hours(0, 4), True)]


def test_an_unseen_lookback_never_hides_a_gap_in_the_window():
    found = verdict(forecast(first=1, thunder=[0] * 3), limits=THUNDER)
    assert gaps(found) == [("not_forecast", hours(0, 1), True)]


def test_the_strip_follows_the_clock_hours():
    window = Span(SOON + timedelta(minutes=30, seconds=5, microseconds=5), SOON + 2 * HOUR)
    assert verdict(forecast(wind_gust=[10, 90]), window=window).hours() == [
        (Span(window.start, SOON + HOUR), "go"),
        (hours(1, 2), "stop"),
    ]


@pytest.mark.parametrize(("high", "status"), [(50 + RESOLUTION, "go"), (60, "unknown")])
def test_a_value_that_rounds_to_its_limit_is_no_breach_and_clears_no_higher_bound(high, status):
    gusts = forecast(wind_gust=[(50 + RESOLUTION, high)] * 4)
    assert verdict(gusts, limits='wind_gust.stop_above = "50 km/h"').status == status


def test_a_minimum_tells_a_stated_value_from_a_bound():
    cold = forecast(temperature=[-5, 10, (-inf, -5), -RESOLUTION])
    found = verdict(cold, limits='temperature.stop_below = "0 degC"')
    assert [(b.span, b.or_worse) for b in found.breaches] == [(hours(0, 1), False), (hours(2, 3), True)]
    assert gaps(found) == [("not_forecast", hours(2, 3), True)]


def test_a_forecast_is_scanned_once_for_each_limit():
    values, [limit] = forecast(wind_gust=[45]).values, question().work.limits
    assert scan(values, limit) is scan(values, limit)


def test_a_quiet_forecast_hides_no_breach_in_a_second_one():
    calm, windy = forecast(wind_gust=[10] * 4), forecast("model", wind_gust=[10, 120, 10, 10])
    assert (verdict(calm, windy).status, verdict(windy, calm).status) == ("stop", "stop")


def test_the_hours_within_a_breachs_lookback_are_cautions_on_the_strip():
    found = verdict(forecast(first=-2, thunder=[0, 0, 60, 0, 0, 0]), limits=THUNDER)
    assert [status for _, status in found.hours()] == ["stop", "caution", "caution", "go"]
