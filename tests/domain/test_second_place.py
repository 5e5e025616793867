"""Where coordinates and postal code disagree, the worse of the two places counts."""

from dataclasses import replace

import pytest

from tests.domain.test_observed import flashes
from tests.support.harness import MINUTE, NOW
from tests.support.judging import CALM, SITE, alert, forecast, question
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import Forecasts
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.question import Position

THERE = SITE._replace(position=Position(44.3, -85.4), postal_code="49601")
VAGUE = THERE._replace(doubt=Cause.VAGUE_POSTAL_CODE)


def weather(*parts, alerts=(), listed=NOW, **more):
    return Weather(Forecasts(parts), AlertAnswer(alerts, listed), **more)


def at_both(here, there, place=THERE, earlier=None):
    asked = question(site=SITE._replace(second_place=place))
    return judge(asked, replace(here, second_place=there), NOW, earlier)


@pytest.mark.parametrize(
    ("here", "there", "found"),
    [
        ([60], [10], [(60, False)]),
        ([10], [60], [(60, True)]),
        ([60], [60], [(60, False)]),
        ([60], [45], [(60, False), (45, True)]),
        ([45], [60], [(60, True), (45, False)]),
    ],
)
def test_each_places_breaches_are_listed_once_and_remembered(here, there, found):
    stop = at_both(weather(forecast(wind_gust=here)), weather(forecast("model", wind_gust=there)))
    assert [(breach.value, breach.at_second_place) for breach in stop.breaches] == found
    assert len(stop.hazards) == [here, there].count([60])
    assert at_both(weather(), weather(), earlier=stop).status == "stop"


@pytest.mark.parametrize("place", [THERE, VAGUE])
def test_a_forecast_at_the_second_place_lifts_its_stop_for_good(place):
    found = at_both(weather(CALM), weather(forecast(wind_gust=[60])), place)
    assert found.status == "stop"
    assert at_both(weather(CALM), weather(CALM), place, found).hazards == ()


@pytest.mark.parametrize(
    ("here", "there", "levels"),
    [
        ({}, {}, ["caution"]),
        ({}, {"red": True}, ["stop", "caution"]),
        ({"red": True}, {}, ["stop", "caution"]),
    ],
)
def test_one_alert_at_two_levels_is_listed_at_both(here, there, levels):
    found = at_both(*(weather(CALM, alerts=(alert("Tornado Watch", **each),)) for each in (here, there)))
    assert [each.level for each in found.alerts] == levels


@pytest.mark.parametrize(
    ("there", "place", "unchecked"),
    [
        (weather(), THERE, ["wind_gust"]),
        (weather(CALM, listed=None), THERE, ["alerts"]),
        (None, THERE, ["wind_gust", "alerts"]),
        (None, VAGUE, []),
    ],
)
def test_a_gap_at_the_second_place_blocks_unless_its_code_is_vague(there, place, unchecked):
    found = at_both(weather(CALM), there, place)
    assert [gap.subject for gap in found.gaps if gap.blocking] == unchecked
    assert found.gaps[-1] == ("location", Cause.PLACES_DISAGREE, found.window, False, "49601")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "old",
    [
        weather(CALM, listed=NOW - 7 * MINUTE),
        weather(CALM._replace(origin=CALM.origin._replace(confirmed=NOW - 117 * MINUTE))),
    ],
)
def test_a_go_expires_with_the_oldest_input_of_either_place(old, order):
    assert at_both(*[old, weather(CALM)][::order]).valid_until == NOW + 3 * MINUTE


def test_no_lightning_is_claimed_unless_both_places_were_watched():
    asked = question(site=SITE._replace(second_place=THERE), under_way=True)
    watched = weather(CALM, observations=flashes())
    claims = [judge(asked, replace(watched, second_place=there), NOW) for there in (watched, weather(CALM))]
    assert [round(each.none_detected_km) for each in claims] == [32, 0]
