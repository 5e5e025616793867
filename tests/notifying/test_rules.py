"""What a verdict means for dispatch, given what it has been told."""

import pytest

from tests.support.harness import HOUR, MINUTE, NOW
from tests.support.judging import alert, forecast, question, verdict
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.forecast import Forecasts
from weatherwyze.domain.judge import Weather
from weatherwyze.domain.spans import Span
from weatherwyze.notifying.rules import HOLD, Hazard, decide


def test_a_stop_that_comes_back_too_far_ahead_to_tell_is_still_owed_its_easing():
    asked = question(window=Span(NOW, NOW + 50 * HOUR))
    found = verdict(forecast(first=-8, wind_gust=[10] * 48 + [90] * 12), asked=asked)
    told = Hazard("stop", "wind_gust", NOW - HOUR, end=NOW - HOLD, gone=NOW - HOLD)
    decision = decide([told], Checked(found, asked, Weather(Forecasts(), AlertAnswer()), None, ()))
    assert (decision.told, decision.news) == ([told], None)


@pytest.mark.parametrize(
    ("absent_for", "alerts", "is_told"),
    [(HOLD, [], True), (HOLD - MINUTE, [], False), (HOLD, [alert("Tornado Warning")], False)],
)
def test_a_later_stop_follows_an_observed_one_once_none_applies_or_is_held(absent_for, alerts, is_told):
    asked = question(window=Span(NOW, NOW + 8 * HOUR))
    found = verdict(forecast(first=-8, wind_gust=[10] * 14 + [90] * 12), alerts=alerts, asked=asked)
    told = [Hazard("stop", "wind_gust", NOW - HOUR, absent_since=NOW - absent_for)]
    told += [Hazard("stop", "tornado warning", NOW - HOUR) for _ in alerts]
    decision = decide(told, Checked(found, asked, Weather(Forecasts(), AlertAnswer()), None, ()))
    assert (decision.news is not None) == is_told
