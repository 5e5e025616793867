"""Each breach says where its figure comes from, and whether it is held from an earlier check."""

from dataclasses import replace
from math import inf

import pytest

from tests.domain.test_observed import flashes, reports, station
from tests.support.harness import HOUR, MINUTE, NOW
from tests.support.judging import CALM, alert, forecast, verdict
from tests.support.replayed import ICE_LIMIT, job, judged, said, steady
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.observations import Observations
from weatherwyze.text.speaker import speaker_for

QUIET = Observations()


def sources(found):
    return [(breach["source"], breach["held"]) for breach in said(found)["breaches"]]


def clock(found, moment):
    return speaker_for(found).times.moment(moment)


def test_a_figure_from_the_days_text_is_not_credited_to_a_model():
    found = verdict(forecast("model", wind_gust=[10] * 4), forecast("outlook", wind_gust=[(70, inf)] * 4))
    text = said(found)["summary"]
    assert sources(found) == [("outlook", False)]
    assert "gusts of 43 mph or more in the forecaster’s text, above" in text
    assert "Other figures are from a model" in text and "Model forecast" not in text


def test_each_run_has_the_source_of_its_worst_value():
    found = verdict(forecast("model", wind_gust=[60, 10, 90, 10]), forecast(wind_gust=[70, 10, 60, 10]))
    assert sources(found) == [("forecaster", False), ("model", False)]


def test_a_total_has_the_source_of_most_of_it():
    found = verdict(
        forecast(rain=[2, 0]),
        forecast("model", first=2, rain=[9, 0]),
        limits='rain = { stop_above = "10 mm" }',
    )
    assert sources(found) == [("model", False)]


def test_what_is_observed_names_the_satellite_or_its_station():
    assert sources(judged(flashes((5, 3)))) == [("satellite", False)]
    assert sources(judged(reports(station(wind_gust=70)))) == [("station", False)]
    assert sources(judged(reports(station(freezing_rain=100)), job(600, limits=ICE_LIMIT))) == [
        ("station", False)
    ]


def test_a_canadian_towns_station_is_not_called_an_outlook():
    falling = forecast("outlook", freezing_rain=[(100, inf)])
    falling = falling._replace(origin=falling.origin._replace(reported=True))
    found = verdict(falling, limits='freezing_rain = { stop_above = "30 %" }')
    assert sources(found) == [("station", False)]
    assert "freezing rain reported by the town’s station, a stop for roofing" in said(found)["summary"]


@pytest.mark.parametrize(
    ("sky", "subject"), [(steady(wind_gust=90), "gusts"), (steady(freezing_rain=90), "ice on surfaces")]
)
def test_a_held_stop_gives_its_source_and_time_at_every_later_check(sky, subject):
    asked = job(limits=ICE_LIMIT)
    found = judged(QUIET, asked, sky=sky)
    assert sources(found) == [("forecaster", False)] and "Held" not in said(found)["summary"]
    for later in (1, 2):
        found = judged(QUIET, asked, later, found, sky=None)
        source = f"NWS forecaster, Detroit, MI, issued {clock(found, NOW - HOUR)}"
        held = f"Held from an earlier check: {subject} ({source})."
        assert sources(found) == [("forecaster", True)]
        assert held in said(found)["summary"] and held in said(found)["breaches"][0]["text"]
    assert sources(judged(QUIET, asked, 3, found, sky=sky)) == [("forecaster", False)]


def test_a_stop_from_an_earlier_release_is_held_with_no_invented_source():
    found = replace(verdict(forecast(wind_gust=[90] * 4)), hazards=())
    for _ in range(2):
        found = verdict(earlier=found)
        assert "Held from an earlier check: gusts." in said(found)["summary"]


def test_a_warning_that_is_not_in_the_list_is_said_to_be_held():
    warning = alert("Tornado Warning", issued=NOW - 5 * MINUTE)
    listed = verdict(CALM, alerts=[warning])
    held = f"Held from an earlier check: Tornado Warning (NWS, issued {clock(listed, warning.issued)})."
    assert "Held" not in said(listed)["summary"]
    assert held in said(verdict(CALM, answer=AlertAnswer(), earlier=listed))["summary"]
    assert held in said(verdict(CALM, alerts=[warning._replace(vanished=NOW)]))["summary"]


@pytest.mark.parametrize(
    ("seen", "limits", "minutes"),
    [
        (reports(station(freezing_rain=100)), 'freezing_rain = { stop_above = "30 %" }', 80),
        (reports(station(wind_gust=70)), ICE_LIMIT, 80),
        (flashes((5, 3)), ICE_LIMIT, 25),
    ],
)
def test_the_expiry_of_what_was_seen_is_not_given_as_its_end(seen, limits, minutes):
    found = judged(seen, job(limits=limits))
    assert said(found)["summary"].startswith(f"Stop, until {clock(found, NOW + minutes * MINUTE)} or later: ")


def test_a_towns_report_of_freezing_rain_is_no_forecast_of_its_end():
    falling = forecast("outlook", freezing_rain=[(100, inf)])
    falling = falling._replace(origin=falling.origin._replace(reported=True))
    limits = ICE_LIMIT + '\nfreezing_rain = { stop_above = "30 %" }'
    text = said(verdict(steady(), falling, limits=limits))["summary"]
    assert "10-11 am or later: freezing rain reported by the town’s station" in text
    assert "(freezing rain reported by the town’s station)" in text
