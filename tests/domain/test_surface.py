"""Wet dries. Ice and snow stay until it has been warm enough for long enough."""

import pytest

from tests.support import replayed
from tests.support.harness import HOUR, SOON
from tests.support.judging import forecast, hours, question, verdict
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import ELSEWHERE_IN_PERIOD, Series, Shortfall
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.observations import Observations
from weatherwyze.text.speaker import speaker_for
from weatherwyze.text.summary import summary

LIMITS = """
temperature = { stop_below = "-40 degC" }
icy_surface = { caution_above = "14 %", stop_above = "54 %", optional = true }
snowy_surface = { caution_above = "54 %", optional = true }
wet_surface = { caution_above = "54 %", optional = true }
"""
FIRST, HOURS = -24, 96


def day(temperature, **falls):
    """From a day before the job. A fall is (value, first hour, last hour)."""
    by_hour = temperature if callable(temperature) else lambda _: temperature
    span = range(FIRST, FIRST + HOURS)
    measures = {"temperature": [by_hour(hour) for hour in span]}
    for name, (value, first, last) in (
        {"freezing_rain": (0, 0, 0), "precipitation": (0, 0, 0)} | falls
    ).items():
        measures[name] = [value if first <= hour < last else 0 for hour in span]
    return forecast(first=FIRST, **measures)


def judged(*forecasts, window=(0, 4), **more):
    return verdict(*forecasts, limits=LIMITS, window=hours(*window), **more)


def lying(found):
    return [(breach.measure, breach.level, (breach.hazard.end - SOON) // HOUR) for breach in found.breaches]


ICE_STORM = {"freezing_rain": (100, -13, -7), "ice": (1, -13, -7)}


def test_last_nights_ice_stops_the_roof_and_says_why():
    found = judged(day(-4, **ICE_STORM))
    assert summary(speaker_for(found)).startswith(
        "Stop, 10 am to Fri 10 am or later: chance of ice on surfaces 100 % (freezing rain ended at 3 am, "
        "and it has stayed below freezing), above the 54 % roofing limit. Keep off until the ice is gone."
    )


def test_ice_that_outlasts_the_data_is_still_there():
    assert judged(day(-4, **ICE_STORM), window=(100, 104)).status == "stop"


@pytest.mark.parametrize(("degrees", "gone"), [(12, -4), (4, 2), (1, 29)])
def test_6_mm_of_ice_take_36_degree_hours(degrees, gone):
    found = judged(day(lambda hour: -2 if hour < -7 else degrees, **ICE_STORM))
    assert lying(found) == ([("icy_surface", "stop", gone)] if gone > 0 else [])


def test_an_unknown_hour_melts_nothing():
    assert judged(day(lambda hour: None if hour < 0 else 4, **ICE_STORM)).status == "stop"


def test_a_slight_chance_leaves_a_caution_and_does_not_prolong_a_stop():
    assert lying(judged(day(-4, freezing_rain=(20, -13, -7)))) == [("icy_surface", "caution", 72)]
    drizzle = forecast(first=-7, freezing_rain=[20] * 12)
    found = judged(day(lambda hour: -2 if hour < -7 else 12, **ICE_STORM), drizzle)
    assert [level for _, level, _ in lying(found)] == ["caution"]


def test_an_amount_counts_without_words_and_a_deep_one_whatever_its_chance():
    assert judged(day(-4, ice=(1, -13, -7))).status == "stop"
    block = forecast(snow=Series.of([(hours(-12, -6), 30, 30)]))
    assert judged(day(-4, falling_snow=(30, -12, -6)), block).status == "caution"
    assert judged(day(-4, falling_snow=(30, -12, -6), snow=(1, -12, -6))).status == "go"


def test_ten_inches_of_snow_outlast_a_dusting():
    thaw = lambda hour: -6 if hour < -7 else 5  # noqa: E731
    deep = judged(day(thaw, falling_snow=(100, -13, -7), snow=(42, -13, -7)))
    assert lying(deep) == [("snowy_surface", "caution", 15)]  # 6 + 0.4 * 252 degree-hours, at 5 an hour
    assert judged(day(thaw, falling_snow=(100, -13, -7), snow=(1, -13, -7))).status == "go"


def test_precipitation_of_no_named_kind_is_snow_below_freezing():
    assert lying(judged(day(-4, precipitation=(80, -13, -7)))) == [("snowy_surface", "caution", 72)]


def test_rain_dries_in_two_hours_unless_it_freezes_first():
    assert lying(judged(day(10, precipitation=(80, -5, -1)))) == [("wet_surface", "caution", 1)]
    assert judged(day(10, precipitation=(80, -5, -2))).status == "go"
    frost, rain = (lambda hour: 2 if hour < -6 else -3), {"precipitation": (80, -13, -7)}
    assert judged(day(frost, **rain)).status == "caution"
    assert judged(day(frost, **rain, rain=(3, -13, -7))).status == "stop"
    assert judged(day(lambda hour: 2 if hour < -2 else -3, **rain, rain=(3, -13, -7))).status == "caution"
    assert judged(day(lambda hour: 2 if hour < -1 else -3, **rain)).status == "go"


def test_a_nights_text_of_rain_and_frost_leaves_a_caution():
    night = forecast(
        kind="outlook", first=-16, precipitation=[(100, float("inf"))] * 12, temperature=[-10] * 12
    )
    job = forecast(temperature=[-8] * 4, freezing_rain=[0] * 4, precipitation=[0] * 4)
    assert [(b.measure, b.level) for b in judged(night, job).breaches] == [("icy_surface", "caution")]


def test_a_days_high_melts_at_half_its_value():
    ice = forecast(first=-13, freezing_rain=[100] * 6, ice=[1] * 6)
    outlook = forecast(kind="outlook", first=-7, temperature=[8] * 40)
    assert lying(judged(ice, outlook)) == [("icy_surface", "stop", 2)]


def test_the_rest_of_a_period_leaves_no_ice():
    outlook = forecast(kind="outlook", first=-12, freezing_rain=[(ELSEWHERE_IN_PERIOD, float("inf"))] * 6)
    assert judged(day(-4), outlook).status == "go"


def test_ice_is_remembered_when_a_new_forecast_begins_after_it():
    earlier = judged(day(-4, **ICE_STORM))
    later = {"first": -2, "freezing_rain": [0] * 30, "precipitation": [0] * 30}
    assert judged(forecast(temperature=[-4] * 30, **later), earlier=earlier).status == "stop"
    assert judged(forecast(temperature=[20] * 30, **later), earlier=earlier).status == "go"
    assert judged(day(-4), earlier=earlier).status == "go"  # a newer word on those hours


@pytest.mark.parametrize(("degrees", "named"), [(-4, {"icy_surface", "snowy_surface"}), (15, set())])
def test_an_unseen_night_is_named_on_a_cold_day(degrees, named):
    found = judged(forecast(temperature=[degrees] * 4, freezing_rain=[0] * 4, precipitation=[0] * 4))
    assert (found.status, {gap.subject for gap in found.gaps}) == ("go", named)


def test_rain_at_the_freezing_point_is_ice_when_the_forecast_has_no_snow():
    rain = {"precipitation": (100, -13, -7), "rain": (3, -13, -7), "snow": (0, 0, 0)}
    assert lying(judged(day(lambda hour: 0 if hour < -7 else -8, **rain))) == [("icy_surface", "stop", 72)]


@pytest.mark.parametrize("trace", [{"freezing_fog": (100, -13, -12)}, {"ice": (0.25, -13, -12)}])
def test_a_trace_of_ice_is_a_caution(trace):
    assert judged(day(-4, **trace)).status == "caution"


@pytest.mark.parametrize(
    ("degrees", "failed", "status"), [(-4, (2, 5), "unknown"), (15, (2, 5), "go"), (-4, (-9, -1), "go")]
)
def test_a_coming_night_that_could_not_be_read_blocks_a_cold_job(degrees, failed, status):
    job = forecast(first=10, temperature=[degrees] * 4, freezing_rain=[0] * 4, precipitation=[0] * 4)
    refused = Shortfall(Cause.BUDGET_SPENT, hours(*failed), Measure.FREEZING_RAIN)
    assert judged(job, window=(10, 14), shortfalls=(refused,)).status == status


@pytest.mark.parametrize("measure", ["freezing_rain", "sleet", "precipitation"])
@pytest.mark.parametrize(
    ("failed", "answered", "status"),
    [((9, 11), 0, "unknown"), ((9, 11), 1, "unknown"), ((9, 11), 2, "go"), ((6, 8), 0, "go")],
)
def test_three_unread_days_block_a_cold_job_unless_another_model_answers(measure, failed, answered, status):
    job = forecast(first=80, temperature=[4] * 4, freezing_rain=[0] * 4, precipitation=[0] * 4)
    other = forecast(first=9, **{measure: [0] * answered})
    refused = Shortfall(Cause.UNAVAILABLE, hours(*failed), Measure(measure))
    assert judged(job, other, window=(80, 84), shortfalls=(refused,)).status == status


@pytest.mark.parametrize(("night", "status"), [(4, "unknown"), (5, "go")])
def test_an_unread_night_blocks_a_mild_job_only_if_it_was_cold(night, status):
    job = forecast(first=10, temperature=[5] * 4, freezing_rain=[0] * 4, precipitation=[0] * 4)
    refused = Shortfall(Cause.UNAVAILABLE, hours(2, 5), Measure.FREEZING_RAIN)
    found = judged(job, forecast(temperature=[night] * 10), window=(10, 14), shortfalls=(refused,))
    assert found.status == status


def test_a_night_whose_temperature_is_unread_too_may_have_been_cold():
    job = forecast(first=10, temperature=[5] * 4, freezing_rain=[0] * 4, precipitation=[0] * 4)
    rain, temperature = (
        Shortfall(Cause.UNAVAILABLE, hours(2, 10), measure)
        for measure in (Measure.FREEZING_RAIN, Measure.TEMPERATURE)
    )
    assert judged(job, window=(10, 14), shortfalls=(rain, temperature)).status == "unknown"
    assert judged(job, window=(10, 14), shortfalls=(temperature,)).status == "go"


def test_a_lone_forecast_of_a_dry_day_before_does_not_hide_an_unread_earlier_one():
    sky = forecast(first=20, freezing_rain=[0] * 34, precipitation=[0] * 34, temperature=[-5] * 34)
    refused = Shortfall(Cause.UNAVAILABLE, hours(2, 4), Measure.FREEZING_RAIN)
    assert judged(sky, window=(50, 54), shortfalls=(refused,)).status == "unknown"


def test_evidence_keeps_the_earlier_hours_for_which_another_model_answered():
    fell, thawed = [90] + [0] * 53, [-5] + [10] * 8 + [-5] * 45
    sky = forecast(freezing_rain=fell, precipitation=fell, temperature=thawed, wind_gust=[10] * 54)
    refused = Shortfall(Cause.UNAVAILABLE, hours(2, 4), Measure.FREEZING_RAIN)
    asked = question(limits=replayed.ICE_LIMIT, window=hours(50, 54))
    assert replayed.judged(Observations(), asked, sky=sky, shortfalls=(refused,)).status == "go"
