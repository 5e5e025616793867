import json
import re
import tomllib
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

import pytest

from tests.support.captures import CAPTURES
from weatherwyze.domain.alerts import Alert, AlertAnswer, level_of
from weatherwyze.domain.forecast import Forecast, Forecasts, Origin, Series, Values
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Position, Question, Site
from weatherwyze.domain.spans import DAY, HOUR, Span
from weatherwyze.domain.words import Phrase, folded
from weatherwyze.policy.load import load_policy, parse_policy

ROOT = Path(__file__).parents[2]
NWS_NAMES = CAPTURES / "nws/alerts/types.json"
POLICY = load_policy(None)
ALOFT = ["roofing", "scaffold", "aerial_lift", "crane", "crane_basket", "tower", "overhead_line", "tree"]
OUTDOORS = [*ALOFT, "outdoor", "excavation", "driving"]
NOW = datetime(2027, 1, 5, 12, tzinfo=UTC)
# As Environment Canada's city page gives it: pairs are the bounds that its silence sets.
FAIR = {
    "wind_speed": 15,
    "wind_gust": (15, 35),
    "precipitation": (0, 30),
    "freezing_fog": (0, 30),
    "temperature": -5,
    "thunder": (0, 30),
    "freezing_rain": (0, 30),
}


def verdict(work, country="CA", also=None, **changes):
    day = Span(NOW - DAY, NOW + DAY)
    series = {
        Measure(name): Series.of([(day, *(value if isinstance(value, tuple) else (value, value)))])
        for name, value in (FAIR | changes).items()
    }
    forecast = Forecast(Origin("ECCC", "forecaster", "Montréal", NOW, NOW), Values(series))
    site = Site(Position(45.5, -73.6), country, "America/Toronto", "coordinates")
    question = Question(site, Span(NOW + HOUR, NOW + 5 * HOUR), POLICY.work_for(work, also), POLICY)
    return judge(question, Weather(Forecasts((forecast,)), AlertAnswer(confirmed=NOW)), NOW)


def level(name, work):
    assert folded(name) in POLICY.alerts
    alert = Alert("1", "NWS", Phrase(name), Phrase(), "other", None, None)
    return level_of(alert, POLICY.works[work], POLICY)


def test_the_kinds_of_work():
    assert set(POLICY.works) == {*OUTDOORS, "indoor"}
    assert {name for name, work in POLICY.works.items() if work.exposure == "aloft"} == set(ALOFT)
    assert POLICY.default_work is None
    assert all(POLICY.find(name.replace("_", " ")).name == name for name in POLICY.works)


@pytest.mark.parametrize("work", OUTDOORS)
def test_outdoor_work_requires_only_what_both_countries_forecast(work):
    required = {limit.measure for limit in POLICY.works[work].limits if not limit.optional}
    aloft = {"precipitation"} if work in ALOFT else set()
    assert required - {"wind_speed", "wind_chill"} == {
        "wind_gust",
        "temperature",
        "thunder",
        "freezing_rain",
        *aloft,
    }


@pytest.mark.parametrize("work", OUTDOORS)
def test_every_limit_has_a_basis_a_source_and_advice_in_both_languages(work):
    for limit in POLICY.works[work].limits:
        assert limit.basis not in (None, "law")
        assert limit.source
        assert all(limit.advice) or {threshold.level for threshold in limit.thresholds} == {"stop"}
        assert limit.basis != "default" or "our own" in limit.source.lower()


@pytest.mark.parametrize("work", POLICY.works)
@pytest.mark.parametrize(
    "day",
    [{}, {"wind_gust": 25, "temperature": 0}, {"temperature": -15}, {"temperature": 29, "humidity": 50}],
)
def test_an_ordinary_day_is_a_go(work, day):
    found = verdict(work, **day)
    assert found.status == "go"
    assert {gap.subject for gap in found.gaps} <= {"rain", "snow", "visibility"}


@pytest.mark.parametrize("work", sorted(set(POLICY.works) - {"crane_basket"}))
def test_canadas_silence_on_gusts_at_20_km_h_is_a_go(work):
    assert verdict(work, wind_speed=20, wind_gust=(20, 40)).status == "go"


def test_a_tower_is_held_against_the_wind_at_100_feet():
    [breach] = verdict("tower", wind_speed=35.405568, wind_gust=35.5).breaches  # 22 mph
    assert (breach.measure, breach.level, breach.height) == ("wind_speed", "stop", 30.48)
    assert breach.value / 1.609344 == pytest.approx(24.74, abs=0.01)


def test_a_line_job_in_a_bucket_truck_keeps_the_lifts_limit():
    assert verdict("overhead_line", wind_gust=53).status == "caution"
    for names in (("overhead_line", "Bucket truck"), ("Bucket truck", "overhead_line")):
        [breach] = verdict(names[0], also=names[1], wind_gust=53).breaches
        assert (breach.level, breach.threshold.written, breach.owner.en) == ("stop", 28, "aerial lift")


def test_the_drives_limits_apply_indoors_and_are_named():
    [breach] = verdict("indoor", wind_gust=113).breaches
    assert (breach.level, breach.threshold.written, breach.owner.en) == ("stop", 60, "driving")


@pytest.mark.parametrize("work", [*ALOFT, "outdoor", "excavation"])
def test_heat_stops_work_outdoors(work):
    mild = {"temperature": 30}
    assert [verdict(work, "US", heat_index=index, **mild).status for index in (46.1, 46.2)] == [
        "caution",
        "stop",
    ]
    assert [verdict(work, humidex=index, heat_index=40, **mild).status for index in (44, 45)] == [
        "caution",
        "stop",
    ]
    assert verdict(work, "US", humidex=47, heat_index=40, **mild).status == "caution"


@pytest.mark.parametrize(
    ("work", "weather", "status"),
    [
        ("roofing", {"wind_gust": 56.32704}, "caution"),
        ("roofing", {"wind_gust": 57}, "stop"),
        ("aerial_lift", {"wind_gust": 46}, "stop"),
        ("overhead_line", {"wind_gust": 46}, "go"),
        ("indoor", {"freezing_rain": 100}, "stop"),
        ("crane_basket", {"wind_gust": 30}, "caution"),
        ("crane_basket", {"wind_gust": 37}, "stop"),
        ("outdoor", {"precipitation": 70, "temperature": 10}, "go"),
        ("outdoor", {"hail": 100}, "stop"),
        ("tower", {"snow": 240}, "stop"),
        ("indoor", {"ice": 20}, "caution"),
        *((work, {"precipitation": 70, "temperature": 10}, "caution") for work in ALOFT),
        *((work, {"falling_snow": 30}, "caution") for work in ALOFT),
        *(
            (work, {hazard: 80}, "stop")
            for work in ALOFT
            for hazard in ("heavy_precipitation", "sleet", "hail", "freezing_fog")
        ),
        ("roofing", {"temperature": -29}, "stop"),
        ("outdoor", {"temperature": -22}, "caution"),
        ("outdoor", {"temperature": -35, "wind_speed": 20}, "stop"),
        ("outdoor", {"temperature": 32, "humidex": 42}, "caution"),
        ("outdoor", {"thunder": 40}, "caution"),
        ("outdoor", {"thunder": 74}, "stop"),
        ("excavation", {"rain": 10}, "caution"),
        ("driving", {"freezing_rain": 70}, "stop"),
        *((work, {hazard: 24}, "caution") for work in ALOFT for hazard in ("thunder", "freezing_rain")),
        *((work, {hazard: 40}, "stop") for work in ALOFT for hazard in ("thunder", "freezing_rain")),
    ],
)
def test_known_weather(work, weather, status):
    assert verdict(work, **weather).status == status


@pytest.mark.parametrize(
    ("name", "roofing", "outdoor", "indoor"),
    [
        ("Tornado Warning", "stop", "stop", "stop"),
        ("Evacuation Immediate", "stop", "stop", "stop"),
        ("Severe Thunderstorm Warning", "stop", "stop", "stop"),
        ("Flash Flood Warning", "stop", "stop", "stop"),
        ("Blizzard Warning", "stop", "stop", "stop"),
        ("freezing rain warning", "stop", "stop", "stop"),
        ("Snow Squall Warning", "stop", "stop", "stop"),
        ("High Wind Warning", "stop", "caution", "caution"),
        ("Wind Advisory", "stop", "caution", "caution"),
        ("les suêtes wind warning", "stop", "caution", "caution"),
        ("wreckhouse wind warning", "stop", "caution", "caution"),
        ("freezing drizzle advisory", "stop", "caution", "caution"),
        ("Tornado Watch", "caution", "caution", "caution"),
        ("snowfall warning", "caution", "caution", "caution"),
        ("Coastal Flood Warning", "caution", "caution", "caution"),
        ("Tsunami Advisory", "caution", "caution", "caution"),
        ("Excessive Heat Warning", "caution", "caution", "caution"),
        ("cold warning", "caution", "caution", "caution"),
        ("arctic outflow warning", "caution", "caution", "caution"),
        ("Red Flag Warning", "caution", "caution", "note"),
        ("special weather statement", "caution", "caution", "note"),
        ("special air quality statement", "caution", "caution", "note"),
        ("frost advisory", "note", "note", "note"),
        ("Rip Current Statement", "hide", "hide", "hide"),
        ("Small Craft Advisory", "hide", "hide", "hide"),
        ("Child Abduction Emergency", "hide", "hide", "hide"),
        ("Test Message", "hide", "hide", "hide"),
    ],
)
def test_alert_levels_with_the_drive_included(name, roofing, outdoor, indoor):
    assert [level(name, work) for work in ("roofing", "outdoor", "indoor")] == [roofing, outdoor, indoor]


@pytest.mark.parametrize(
    ("name", "work"),
    [
        ("Dense Fog Advisory", "crane"),
        ("fog advisory", "crane"),
        ("Flood Warning", "excavation"),
        ("rainfall warning", "excavation"),
    ],
)
def test_some_alerts_stop_only_one_kind_of_work(name, work):
    assert (level(name, work), level(name, "roofing")) == ("stop", "caution")


def test_every_alert_that_can_be_shown_is_in_french_too_and_each_caution_says_what_to_do():
    for name, rule in POLICY.alerts.items():
        assert rule.french_name or set(rule.levels.values()) == {"hide"}, name
        assert all(rule.advice) or rule.levels["aloft"] != "caution", name


def test_no_alert_is_in_two_groups():
    text = files("weatherwyze.policy").joinpath("shipped/alerts.toml").read_text(encoding="utf-8")
    assert sum(len(group["names"]) for group in tomllib.loads(text).values()) == len(POLICY.alerts)


@pytest.mark.skipif(not NWS_NAMES.exists(), reason="the captured list of NWS event names is not here")
def test_every_nws_name_is_listed():
    names = json.loads(NWS_NAMES.read_bytes())["eventTypes"]
    assert len(names) == 111
    assert [name for name in names if folded(name) not in POLICY.alerts] == []


def test_the_examples_in_the_manual_load():
    examples = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/policy.md").read_text(encoding="utf-8"))
    assert set(parse_policy("\n".join(examples)).works) == {"roofing", "crane_basket"}
