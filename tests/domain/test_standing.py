"""Only its end, a newer word on the same measure, a looser limit or a move lifts a Stop."""

from dataclasses import replace

import pytest

from tests.support.faults import alerted
from tests.support.harness import HOUR, NOW, SOON
from tests.support.judging import CALM, GUST_LIMIT, SITE, alert, forecast, hours, question, verdict
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.forecast import Forecasts
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.question import Position
from weatherwyze.domain.standing import shown_until
from weatherwyze.text.speaker import speaker_for
from weatherwyze.text.summary import summary

LIMITS = GUST_LIMIT + '\nthunder = { stop_above = "30 %", optional = true }'


def stops(found):
    return {(breach.measure, breach.span) for breach in found.breaches if breach.level == "stop"}


def test_a_stop_that_has_ended_does_not_release_a_later_one():
    earlier = verdict(forecast(wind_gust=[90, 10, 10, 90]))
    assert stops(verdict(earlier=earlier, now=SOON + HOUR)) == {("wind_gust", hours(3, 4))}


def test_every_earlier_stop_is_held():
    earlier = verdict(forecast(wind_gust=[90, 10, 10, 90], thunder=[0, 90, 0, 0]), limits=LIMITS)
    assert len(stops(earlier)) == 3
    assert stops(verdict(earlier=earlier, limits=LIMITS)) == stops(earlier)


def test_a_stop_on_an_optional_limit_is_held_when_that_limit_alone_goes_unseen():
    earlier = verdict(CALM, forecast(thunder=[90] * 4), limits=LIMITS)
    assert stops(verdict(CALM, earlier=earlier, limits=LIMITS)) == {("thunder", hours(0, 4))}


def test_a_new_stop_on_another_measure_releases_nothing():
    earlier = verdict(forecast(wind_gust=[90] * 4), limits=LIMITS)
    found = verdict(forecast(thunder=[90] * 4), earlier=earlier, limits=LIMITS)
    assert stops(found) == {("wind_gust", hours(0, 4)), ("thunder", hours(0, 4))}


def test_newer_values_replace_only_their_own_hours():
    earlier = verdict(forecast(wind_gust=[90] * 4))
    found = verdict(forecast(wind_gust=[60, 45]), earlier=earlier)
    assert [(b.level, b.value, b.span) for b in found.breaches] == [
        ("stop", 60, hours(0, 1)),
        ("stop", 90, hours(2, 4)),
        ("caution", 45, hours(1, 2)),
    ]


def test_another_warning_releases_nothing():
    earlier = verdict(CALM, alerts=[alert("Tornado Warning")])
    found = verdict(CALM, answer=AlertAnswer((alert("Blizzard Warning", NOW),)), earlier=earlier)
    assert alerted(found) == [("Blizzard Warning", "stop"), ("Tornado Warning", "stop")]


FOG_LIMITS = GUST_LIMIT + '\nvisibility = { stop_below = "400 m", optional = true }'
FOG = forecast(first=-2, visibility=[100] * 8 + [9000] * 4)  # until 4 pm


def foggy():
    return verdict(CALM, FOG, limits=FOG_LIMITS)


@pytest.mark.parametrize(
    "change",
    [
        {"under_way": True},
        {"window": hours(0, 5)},
        {"window": hours(5, 7)},
        {"more": '[work.desk]\nexposure = "indoor"'},
        {"limits": FOG_LIMITS.replace("400", "300")},
        {"site": SITE._replace(position=Position(42.361, -83.071))},
    ],
)
def test_an_edit_does_not_lift_a_stop_whose_layer_was_dropped(change):
    found = foggy()
    for _ in range(3):
        found = verdict(CALM, earlier=found, **{"limits": FOG_LIMITS} | change)
        assert found.status == "stop"


@pytest.mark.parametrize(
    "change",
    [
        {"window": hours(6, 8)},
        {"limits": FOG_LIMITS.replace("400", "50")},
        {"site": SITE._replace(position=Position(42.6, -83.07))},
    ],
)
def test_its_end_a_looser_limit_or_a_move_lifts_it(change):
    assert verdict(CALM, earlier=foggy(), **{"limits": FOG_LIMITS} | change).status == "go"


def test_a_newer_word_lifts_it_for_good():
    clear = verdict(CALM, forecast(first=-2, visibility=[9000] * 12), earlier=foggy(), limits=FOG_LIMITS)
    assert (clear.status, clear.hazards) == ("go", ())


@pytest.mark.parametrize(
    "away",
    [{"window": hours(24, 28)}, {"limits": GUST_LIMIT}, {"site": SITE._replace(position=None, country="")}],
)
def test_a_stop_is_there_again_when_an_edit_is_undone(away):
    edited = verdict(CALM, earlier=foggy(), **{"limits": FOG_LIMITS} | away)
    assert edited.status != "stop"
    assert verdict(CALM, earlier=edited, limits=FOG_LIMITS).status == "stop"


def test_a_stop_stored_without_its_hazards_holds_too():
    assert (
        verdict(CALM, earlier=replace(foggy(), hazards=()), limits=FOG_LIMITS, under_way=True).status
        == "stop"
    )


def test_a_warning_is_judged_again_for_new_hours_while_the_list_is_down():
    earlier = verdict(CALM, alerts=[alert("Tornado Warning", NOW, SOON + 6 * HOUR)])
    statuses = [
        verdict(CALM, answer=AlertAnswer(), earlier=earlier, window=window).status
        for window in (hours(5, 7), hours(6, 8))
    ]
    assert statuses == ["stop", "unknown"]


def test_a_remembered_total_is_not_counted_twice():
    limits = GUST_LIMIT + '\nrain = { stop_above = "10 mm", optional = true }'
    old = forecast(confirmed=NOW - 3 * HOUR, rain=[4] * 4)
    earlier = verdict(CALM, old, limits=limits)
    for now_known in ([old], [], [forecast(rain=[4, 4])]):
        assert [b.value for b in verdict(CALM, *now_known, earlier=earlier, limits=limits).breaches] == [16]


def test_a_revised_outlook_lifts_its_own_stop():
    limits = GUST_LIMIT + '\nrain = { stop_above = "10 mm", optional = true }'
    earlier = verdict(CALM, forecast(kind="outlook", rain=[(20, float("inf"))]), limits=limits)
    revised = forecast(kind="outlook", temperature=[10] * 4)
    assert (earlier.status, verdict(CALM, revised, earlier=earlier, limits=limits).status) == ("stop", "go")


def test_a_stop_gives_the_hazards_own_end_and_is_shown_until_then():
    on_site = verdict(CALM, FOG, limits=FOG_LIMITS, window=hours(-4, -2), under_way=True)
    assert summary(speaker_for(on_site)).startswith("Stop, until 4 pm: visibility")
    assert shown_until(on_site) == SOON + 6 * HOUR
    warned = verdict(CALM, alerts=[alert("Severe Thunderstorm Warning", NOW, SOON + 6 * HOUR)])
    assert summary(speaker_for(warned)).startswith("Stop, 10 am-4 pm: Severe Thunderstorm Warning. Shelter")
    assert shown_until(warned) == SOON + 6 * HOUR


def test_a_hazard_that_lasts_as_long_as_the_data_is_given_no_end():
    assert summary(speaker_for(verdict(forecast(wind_gust=[90] * 4)))).startswith(
        "Stop, 10 am-2 pm or later: "
    )


POSTAL = SITE._replace(position=Position(44.3, -85.4), located_by="postal_code", postal_code="49601")
GALE = forecast(wind_gust=[90] * 4)


@pytest.mark.parametrize(
    ("here", "there", "vague", "status"),
    [
        ([CALM], [CALM], False, "go"),
        ([CALM], [GALE], False, "stop"),
        ([GALE], [CALM], False, "stop"),
        ([CALM], [], False, "unknown"),
        ([CALM], [], True, "go"),
        ([CALM], [GALE], True, "stop"),
    ],
)
def test_the_worse_of_two_places_counts_and_the_sentence_says_so(here, there, vague, status):
    second = POSTAL._replace(doubt="vague_postal_code" if vague else None)
    first, other = (Weather(Forecasts(tuple(parts)), AlertAnswer((), NOW)) for parts in (here, there))
    found = judge(question(site=SITE._replace(second_place=second)), replace(first, second_place=other), NOW)
    assert found.status == status
    assert "The coordinates and the postal code (49601) disagree" in summary(speaker_for(found))


@pytest.mark.parametrize(
    "away",
    [
        {"window": hours(24, 28)},
        {"limits": GUST_LIMIT},
        {"site": SITE._replace(position=Position(42.6, -83.07))},
    ],
)
def test_a_forecast_that_confirms_a_hazard_does_not_erase_it(away):
    thicker = forecast(first=-2, visibility=[50] * 8 + [9000] * 4)
    edited = verdict(
        CALM, *([] if "site" in away else [thicker]), earlier=foggy(), **{"limits": FOG_LIMITS} | away
    )
    assert (edited.status, verdict(CALM, earlier=edited, limits=FOG_LIMITS).status) == ("go", "stop")


def test_a_model_does_not_take_back_a_forecasters_stop():
    calm_model = forecast(kind="model", wind_gust=[10] * 4)
    assert verdict(calm_model, earlier=verdict(GALE)).status == "stop"
    assert verdict(calm_model, earlier=verdict(forecast(kind="model", wind_gust=[90] * 4))).status == "go"
