"""For which hours a surface is covered, and by what. At 1 °C, each hour melts one degree-hour."""

from math import inf

import pytest

from tests.support.harness import HOUR, SOON
from tests.support.judging import forecast, hours
from weatherwyze.domain.findings import Fall
from weatherwyze.domain.forecast import ELSEWHERE_IN_PERIOD, Series
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.surface import covers, origin_of

ICY, SNOWY, WET = Measure.ICY_SURFACE, Measure.SNOWY_SURFACE, Measure.WET_SURFACE
THAW = [1] * 40


def covered(*forecasts, surface=ICY, above=14):
    """Each cover's first hour, end and chance."""
    return sorted(
        (*((moment - SOON) / HOUR for moment in cover.span), cover.chance)
        for cover in covers(forecasts, surface, above)
    )


def block(first, last, value):
    return Series.of([(hours(first, last), value, value)])


@pytest.mark.parametrize(
    ("falls", "expected"),
    [
        ({"freezing_rain": [80]}, [(0, 15, 80)]),
        ({"freezing_rain": [80], "ice": [0]}, [(0, 13, 80)]),
        ({"freezing_rain": [80], "ice": [(0, inf)]}, [(0, 15, 80)]),
        ({"sleet": [80], "ice": [0.25]}, [(0, 15, 80)]),
        ({"freezing_fog": [80]}, [(0, 13, 54)]),
        ({"ice": [0.25]}, [(0, 14, 54)]),
        ({"ice": [1]}, [(0, 17, 100)]),
        ({"ice": block(0, 2, 2)}, [(0, 21, 100)]),
        ({"ice": block(0, 4, 2), "freezing_rain": [0, 0, 0, 30]}, [(3, 24, 30)]),
        ({"ice": [2.5], "freezing_rain": [10]}, [(0, 23, 100)]),
        ({"freezing_rain": [14], "ice": [2]}, []),
        ({"freezing_rain": [20], "sleet": [80]}, [(0, 15, 80)]),
        ({"freezing_rain": [80], "sleet": [20]}, [(0, 15, 80)]),
        ({"freezing_rain": [80, *[0] * 19, 60]}, [(0, 15, 80), (20, 35, 60)]),
        ({"freezing_fog": [20, *[0] * 9, 40]}, [(0, 23, 40)]),
        ({"freezing_rain": block(0.5, 1.25, 80)}, [(0, 17, 80)]),
    ],
)
def test_ice_takes_12_degree_hours_and_4_more_for_each_mm(falls, expected):
    assert covered(forecast(temperature=THAW, **falls)) == expected


def test_the_least_chance_counts_against_a_limit_of_nothing():
    assert covered(forecast(temperature=THAW, freezing_rain=[0.5]), above=0) == [(0, 15, 0.5)]


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_forecasts_the_deeper_ice_and_the_colder_hour_count(order):
    both = [forecast(temperature=THAW, ice=[2]), forecast("model", temperature=[9] * 40, ice=[1])]
    assert covered(*both[::order]) == [(0, 21, 100)]


def test_a_second_forecast_is_not_hidden_by_what_was_worked_out_for_the_first():
    dry = forecast(temperature=THAW)
    assert covered(dry) == covered(dry, forecast("model")) == []
    assert covered(dry, forecast("model", ice=[1])) == [(0, 17, 100)]


@pytest.mark.parametrize(
    ("temperature", "end", "melts"),
    [([], 1, False), ([1] * 16, 16, False), ([1] * 17, 17, True), ([(9, inf)] * 40, 1, False)],
)
def test_only_a_stated_thaw_melts_ice(temperature, end, melts):
    (cover,) = covers([forecast(temperature=temperature, ice=[1])], ICY, 14)
    assert (cover.span, cover.melts) == (hours(0, end), melts)


def test_frost_adds_nothing_to_the_thaw_that_is_needed():
    assert covered(forecast(temperature=[-9] * 5 + THAW, ice=[1])) == [(0, 21, 100)]


def test_a_surface_is_wet_for_two_hours_after_each_run_of_rain():
    rain = forecast(precipitation=[80, 70, 0, 60])
    assert covered(rain, surface=WET) == [(2, 4, 70), (4, 6, 60)]
    assert min(covers([rain], WET, 14)).fall_before(SOON + 2 * HOUR).end == SOON + 2 * HOUR


@pytest.mark.parametrize("order", [1, -1])
def test_the_likelier_of_two_forecasts_of_rain_counts(order):
    both = [forecast(precipitation=block(0, 2, 90)), forecast("model", precipitation=[0, 60])]
    assert covered(*both[::order], surface=WET) == [(2, 4, 90)]


@pytest.mark.parametrize(
    ("degrees", "more", "expected"),
    [
        (0, {}, [(0, 9, 80)]),
        (0, {"snow": [(0, inf)]}, [(0, 9, 80)]),
        (0, {"snow": [0]}, []),
        (0.5, {}, []),
        (None, {}, []),
        (0, {"sleet": [54]}, [(0, 9, 80)]),
        (0, {"sleet": [55]}, []),
    ],
)
def test_likely_precipitation_of_no_named_kind_is_snow_from_freezing_down(degrees, more, expected):
    assert (
        covered(forecast(temperature=[degrees, *THAW], precipitation=[80], **more), surface=SNOWY) == expected
    )


@pytest.mark.parametrize(
    ("freezes", "mm", "chance"), [(0, 3, 80), (2, 3, 80), (2, 2.5, 54), (3, 3, 54), (6, 3, 54), (7, 3, None)]
)
def test_a_soaking_that_freezes_within_two_hours_is_ice_and_other_rain_may_be(freezes, mm, chance):
    rain = forecast(temperature=[0] * freezes + [-0.5, *THAW], precipitation=[80], rain=[mm], snow=[0])
    assert covered(rain) == ([(freezes, freezes + 13, chance)] if chance else [])
    assert covered(rain, surface=SNOWY) == []


def test_frost_that_only_an_outlook_gives_leaves_the_ice_in_doubt():
    rain, night = forecast(precipitation=[80], rain=[3]), forecast("outlook", first=1, temperature=[-5])
    assert covered(rain, night) == [(1, 2, 54)]
    assert covers([rain, night], ICY, 14)[0].fall_before(SOON + HOUR).end == SOON + HOUR


def test_only_an_outlooks_chance_can_be_for_another_part_of_its_period():
    assert covered(forecast(freezing_rain=[ELSEWHERE_IN_PERIOD])) == [(0, 1, 25)]
    assert covered(forecast("outlook", freezing_rain=[26])) == [(0, 1, 26)]
    assert covered(forecast("outlook", snow=[ELSEWHERE_IN_PERIOD]), surface=SNOWY) == [(0, 1, 100)]


def test_reported_ice_melts_by_the_forecast_and_by_the_station_where_there_is_none():
    report = forecast("station", freezing_rain=[100], temperature=[0, 4, 9, 9])
    assert covered(forecast(first=2, temperature=THAW), report) == [(0, 12, 100)]
    assert covered(report, above=100) == []


@pytest.mark.parametrize(
    ("hour", "measure", "end", "frozen_since"),
    [
        (-1, Measure.FREEZING_RAIN, 1, False),
        (2, Measure.FREEZING_RAIN, 1, True),
        (3, Measure.SLEET, 4, False),
        (5, Measure.SLEET, 4, True),
        (6, Measure.SLEET, 4, False),
    ],
)
def test_a_cover_names_the_latest_fall_and_whether_it_has_frozen_since(hour, measure, end, frozen_since):
    falls = forecast(freezing_rain=[80], sleet=[0, 0, 0, 80], temperature=[0] * 5 + [0.5])
    (cover,) = covers([falls], ICY, 14)
    assert cover.fall_before(SOON + hour * HOUR) == Fall(measure, SOON + end * HOUR, frozen_since)


def test_a_cover_names_the_forecast_that_gave_its_fall():
    fog, dry, wet = (
        forecast(freezing_fog=[20]),
        forecast("model"),
        forecast("model", freezing_rain=[(80, inf)]),
    )
    wet = wet._replace(origin=wet.origin._replace(name="Another"))
    (cover,) = covers([fog, dry, wet], ICY, 14)
    assert (origin_of(cover.falls[0], [fog, dry, wet]), cover.falls[0].or_worse) == (wet.origin, True)


def test_the_latest_fall_is_named_whatever_its_kind():
    (cover,) = covers([forecast(sleet=[80], freezing_rain=[0, 80])], ICY, 14)
    assert cover.reading_before(SOON + 3 * HOUR).measure is Measure.FREEZING_RAIN


def test_rain_freezes_in_the_frost_after_it_and_not_in_one_before():
    assert covered(forecast(temperature=[-1, 5, -1], precipitation=[0, 80], rain=[0, 3])) == [(2, 3, 80)]
