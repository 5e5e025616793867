from math import inf

import pytest

from tests.support.judging import forecast, question, verdict
from weatherwyze.text.speaker import speaker_for
from weatherwyze.web.charts import chart_of

MPH = 1.609344


def chart(limits, *forecasts, units="metric", earlier=None):
    asked = question(limits)
    speaker = speaker_for(verdict(*forecasts, asked=asked, earlier=earlier), "en", units)
    return chart_of(speaker, asked.limits[0], forecasts)


def height(path):
    return float(path.split()[1].split("H")[0])


def test_a_figure_from_the_days_text_is_drawn_and_named_beside_a_calm_model():
    model, text = forecast("model", wind_speed=[10] * 4), forecast("outlook", wind_speed=[(45, inf)] * 4)
    drawn = chart('wind_speed = { stop_above = "40 km/h" }', model, text)
    assert drawn.caption == "≥ 45 km/h"
    assert height(drawn.breaches[0][1]) == height(drawn.worded) < drawn.rules[0].y < height(drawn.line)
    assert "45 km/h or more" in drawn.notes[0].text and "outlook, Detroit, MI, issued" in drawn.notes[0].text


def test_a_held_stop_is_drawn_with_no_forecast_at_all():
    limits = 'wind_gust = { stop_above = "50 km/h" }'
    drawn = chart(limits, earlier=verdict(forecast(wind_gust=[70] * 4), limits=limits))
    assert height(drawn.breaches[0][1]) < drawn.rules[0].y
    assert "issued 7:10 am, held from an earlier check" in drawn.notes[0].text


def test_rain_before_the_job_is_drawn_and_totalled_apart():
    rain = forecast(first=-3, rain=[12, 24, 0, 0, 0, 0, 0])
    drawn = chart('rain = { stop_above = "1 in", lookback = "12 h" }', rain, units="us")
    assert (drawn.caption, drawn.before) == ("total 0 in", "before the job, 1.42 in")
    assert drawn.lookbacks[0].x + drawn.lookbacks[0].width == pytest.approx(drawn.worked[0].x)
    assert f"V{height(drawn.breaches[0][1])}" in drawn.line


@pytest.mark.parametrize(
    ("mph", "units", "caption", "limit"),
    [
        (35.1, "us", "35.1 mph", "35 mph"),
        (34.96, "us", "34.96 mph", "35 mph"),
        (35, "us", "35 mph", "35 mph"),
        (41.2, "us", "41 mph", "35 mph"),
        (35.05, "metric", "56.4 km/h", "56.3 km/h"),
        (34.9, "metric", "56.2 km/h", "56.3 km/h"),
    ],
)
def test_a_caption_stays_on_its_side_of_the_limit(mph, units, caption, limit):
    drawn = chart('wind_gust = { stop_above = "35 mph" }', forecast(wind_gust=[mph * MPH] * 4), units=units)
    assert (drawn.caption, drawn.rules[0].label) == (caption, limit)


def test_silence_is_called_that():
    limits = 'thunder = { caution_above = "14 %", stop_above = "30 %" }'
    assert chart(limits, forecast(thunder=[(0, 15)] * 4)).caption == "not forecast (0 to 15 %)"
