import re
from datetime import UTC, datetime
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.harness import DAY, HOUR, MINUTE, NOW, SOON
from tests.support.judging import CALM, GUST_LIMIT, SITE, alert, forecast, hours, verdict
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.measures import LIMITABLE
from weatherwyze.domain.question import Question
from weatherwyze.domain.spans import Span
from weatherwyze.domain.units import convert
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.policy.load import load_policy
from weatherwyze.text import phrases
from weatherwyze.text.report import report
from weatherwyze.text.speaker import speaker_for
from weatherwyze.text.times import Times

ROOFING = 'wind_gust = { stop_above = "35 mph" }\ntemperature = { stop_below = "20 degF" }'


def said(found, language="en", units=None):
    return report(speaker_for(found, language, units))


def mph(speed):
    return convert(speed, "mph", "km/h")


WINDY_AND_COLD = verdict(
    forecast(first=3, wind_gust=[mph(41)] * 2, temperature=[convert(-20, "degF", "degC")] * 2),
    limits=ROOFING,
    window=hours(3, 5),
)


def test_wind_and_cold_in_one_breath():
    assert said(WINDY_AND_COLD)["summary"] == (
        "Stop, 1-3 pm or later: gusts of 41 mph, above the 35 mph roofing limit. "
        "Temperature -20 °F, below the 20 °F minimum. Stop work and get out of the wind."
    )


def test_french_and_metric_change_the_words_and_not_the_figures():
    french, english = said(WINDY_AND_COLD, "fr", "metric"), said(WINDY_AND_COLD)
    assert french["summary"] == (
        "Arrêt, 13 h à 15 h ou plus tard : rafales de 66 km/h, au-dessus de la limite de 56 km/h (roofing). "
        "Température de -29 °C, sous le minimum de -7 °C. Cessez les travaux et mettez-vous à l’abri du vent."
    )
    for reply in (french, english):
        assert [(b["value"], b["limit"], b["unit"]) for b in reply["breaches"]] == [
            (41, 35, "mph"),
            (-20, 20, "degF"),
        ]


def test_worst_first_with_every_value():
    found = verdict(forecast(wind_gust=[45, 60, None, 70]), alerts=[alert("Tornado Watch", NOW, SOON + HOUR)])
    assert said(found, units="metric")["summary"] == (
        "Stop, 11 am-12 pm or later: gusts of 60 km/h, above the 50 km/h roofing limit. "
        "1-2 pm or later: gusts of 70 km/h. Stop work and get out of the wind. "
        "Not checked, 12-1 pm: gusts (not in the forecast). "
        "Caution, 10-11 am: Tornado Watch. Gusts of 45 km/h, above the 40 km/h caution level."
    )


def test_a_caution_says_what_to_do():
    limits = (
        'temperature = { caution_above = "30 degC", advice = "Drink water.", advice_fr = "Buvez de l’eau." }'
    )
    found = verdict(forecast(temperature=[33] * 4), limits=limits)
    assert said(found)["summary"].endswith("above the 86 °F caution level. Drink water.")
    assert said(found, "fr")["summary"].endswith("Buvez de l’eau.")


def test_a_go_names_what_was_optional_and_says_outlook():
    limits = GUST_LIMIT + '\nvisibility = { stop_below = "400 m", optional = true }'
    assert said(verdict(CALM, limits=limits, window=hours(96, 100)))["summary"] == (
        "Go, Sat 10 am-2 pm: within the roofing limits, and no alert affects the work. "
        "Optional and not checked: visibility. This is an outlook; check again nearer the day."
    )


def test_a_bound_is_not_read_as_a_value():
    assert (
        "gusts of 60 km/h or more"
        in said(verdict(forecast(wind_gust=[(60, inf)] * 4)), units="metric")["summary"]
    )


def test_a_postal_code_is_owned_up_to():
    site = SITE._replace(located_by="postal_code", postal_code="48226")
    assert said(verdict(CALM, site=site))["summary"].endswith("Located by postal code 48226.")


def test_gaps_are_said_once_per_cause():
    assert said(verdict(answer=AlertAnswer(), window=Span(NOW - 2 * HOUR, NOW - HOUR)))["summary"] == (
        "Not checked, 6:10-7:10 am: this time has passed."
    )


def test_the_lightning_notice_goes_with_a_thunder_limit():
    found = verdict(forecast(thunder=[0] * 4), limits='thunder = { stop_above = "30 %" }')
    assert "cannot give a lightning all-clear" in said(found)["notice"]
    assert said(verdict(CALM))["notice"] == ""


@given(
    st.floats(0.0001, 2),
    st.sampled_from(["us", "metric"]),
    st.sampled_from(["35 mph", "27.5 mph", "12.5 m/s", "45 km/h"]),
)
@pytest.mark.slow
def test_a_rounded_figure_never_reads_as_equal_to_its_limit(excess, units, limit):
    number, unit = limit.split()
    gust = convert(float(number), unit, "km/h") + excess
    (breach,) = said(
        verdict(forecast(wind_gust=[gust] * 4), limits=f'wind_gust = {{ stop_above = "{limit}" }}'),
        units=units,
    )["breaches"]
    value, edge = map(float, re.findall(r"([\d.]+) (?:mph|km/h)", breach["text"]))
    assert value > edge and breach["value"] > breach["limit"]


def test_every_cause_and_measure_has_words():
    assert (
        phrases.CAUSE.keys() == set(Cause)
        and phrases.READING.keys() == set(LIMITABLE) <= phrases.SUBJECT.keys()
    )


FALL_BACK = datetime(2027, 11, 7, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("span", "english", "french"),
    [
        (hours(0, 1.5), "10-11:30 am", "10 h à 11 h 30"),
        (Span(NOW - HOUR, SOON), "until 10 am", "jusqu’à 10 h"),
        (Span(NOW, SOON + DAY), "until Wed 10 am", "jusqu’à mer. 10 h"),
        (hours(12, 14), "10 pm-12 am", "22 h à 0 h"),
        (hours(12, 16), "10 pm to Wed 2 am", "22 h à mer. 2 h"),
        (hours(168, 169), "Tue Mar 9 10-11 am", "mar. 9 mars 10 h à 11 h"),
        (
            Span(FALL_BACK, FALL_BACK + 90 * MINUTE),
            "Sun Nov 7 1 am EDT-1:30 am EST",
            "dim. 7 nov. 1 h EDT à 1 h 30 EST",
        ),
    ],
)
def test_times_are_the_sites(span, english, french):
    zone = zone_named("America/Detroit")
    assert (Times(zone, NOW, "en").span(span), Times(zone, NOW, "fr").span(span)) == (english, french)


def test_a_chance_in_words_is_never_or_more():
    found = verdict(
        forecast(kind="outlook", thunder=[(100, float("inf"))] * 4),
        limits='thunder = { stop_above = "30 %" }',
    )
    assert "chance of thunder 100 % in the forecaster’s text, above" in said(found)["summary"]


def test_wind_at_height_is_called_an_estimate_and_the_drives_limit_is_named():
    policy = load_policy(None)
    gale = forecast(wind_gust=[72.42048] * 4 + [10])  # 45 mph
    tower, indoor = (
        said(verdict(gale, asked=Question(SITE, hours(0, 4), policy.work_for(name), policy)))["breaches"][0]
        for name in ("tower", "indoor")
    )
    assert tower["value"] == 50.6
    assert tower["text"].startswith(
        "10 am-2 pm: gusts of 51 mph estimated at 100 ft (45 mph forecast), above the 35 mph tower limit."
    )
    assert "gusts of 45 mph, above the 40 mph caution level for driving." in indoor["text"]


def test_a_warning_with_no_end_is_given_none():
    found = verdict(
        forecast(wind_gust=[10] * 9, first=-2), alerts=[alert("Blizzard Warning", end=None)], under_way=True
    )
    assert said(found)["summary"].startswith("Stop, until further notice: Blizzard Warning.")


def test_a_stop_gives_few_instructions_and_never_drops_shelter():
    limits = 'wind_gust = { stop_above = "50 km/h" }\nthunder = { stop_above = "30 %" }'
    storm = verdict(forecast(wind_gust=[90] * 4, thunder=[90] * 4), limits=limits)
    assert said(storm)["summary"].endswith("30 % roofing limit. Stop work and take shelter.")
    warned = verdict(forecast(wind_gust=[90] * 4), alerts=[alert("Severe Thunderstorm Warning")])
    assert said(warned)["summary"].endswith("limit. Shelter in a sturdy building now, away from windows.")


@pytest.mark.parametrize(
    ("language", "advice"),
    [
        ("en", "Shelter in a sturdy building now, on the lowest floor and away from windows."),
        (
            "fr",
            "Abritez-vous tout de suite dans un bâtiment solide, à l’étage le plus bas et loin des fenêtres.",
        ),
    ],
)
def test_a_threat_to_life_leads_and_its_shelter_is_said_once(language, advice):
    warnings = [alert("Severe Thunderstorm Warning"), alert("Tornado Warning")]
    found = verdict(forecast(thunder=[90] * 4), alerts=warnings, limits='thunder = { stop_above = "30 %" }')
    text = said(found, language)["summary"]
    assert "tornad" in text.split(". ")[0].lower()
    assert text.split(". ")[3:] == [advice]


def test_instructions_that_differ_are_all_given():
    found = verdict(CALM, alerts=[alert("Flash Flood Warning"), alert("Tornado Warning")])
    assert said(found)["summary"].endswith(
        "Tornado Warning. Flash Flood Warning. Shelter in a sturdy building now, on the lowest floor and "
        "away from windows. Leave trenches and low ground now, and never drive through water."
    )
