import tomllib
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weatherwyze.domain.limits import Threshold
from weatherwyze.domain.words import Phrase
from weatherwyze.policy.export import export_policy
from weatherwyze.policy.load import load_policy, parse_policy, validate_policy
from weatherwyze.policy.problems import quoted

POLICY = """
default_work = "reroof"

[work.roof]
label = "roofing"
label_fr = "toiture"
aliases = ["Reroof", "Réparation"]

[work.roof.limits]
wind_gust = { caution_above = "10 m/s", stop_above = "35 mph", basis = "practice", source = "Crew book" }
thunder = { stop_above = "30 %", lookback = "30 min", advice = "Come down.", advice_fr = "Descendez." }
visibility = { stop_below = "400 m", optional = true }

[work.roof.alerts]
"dense  FOG advisory" = "stop"

[work.shop]
exposure = "indoor"

[alerts."Wind Advisory"]
aloft = "caution"

[alerts."Hail Warning"]
aloft = "stop"
ground = "stop"
driving = "caution"
indoor = "note"
name_fr = "Avertissement de grêle"
"""


def test_a_file_replaces_the_shipped_work_and_reads_as_written():
    policy = parse_policy(POLICY)
    assert list(policy.works) == ["roof", "shop"]
    assert policy.default_work == "roof"
    roof = policy.find(" RÉPARATION ")
    assert (roof.exposure, roof.label) == ("aloft", Phrase("roofing", "toiture"))
    assert roof.alerts == {"dense fog advisory": "stop"}
    gust, thunder, visibility = roof.limits
    assert gust.thresholds == (
        Threshold("caution", "above", 36.0, 10.0, "m/s"),
        Threshold("stop", "above", 56.32704, 35.0, "mph"),
    )
    assert (gust.basis, gust.source, gust.optional) == ("practice", "Crew book", False)
    assert (thunder.lookback, thunder.advice) == (timedelta(minutes=30), Phrase("Come down.", "Descendez."))
    assert visibility.optional
    assert policy.works["shop"].label == Phrase("shop", "shop")


def test_a_file_changes_only_the_alert_cells_that_it_names():
    alerts = parse_policy(POLICY).alerts
    wind = alerts["wind advisory"]
    assert wind.levels == {"aloft": "caution", "ground": "caution", "driving": "caution", "indoor": "note"}
    assert wind.french_name == "Avis de vent"
    assert alerts["hail warning"].french_name == "Avertissement de grêle"
    assert alerts["blizzard warning"].levels["aloft"] == "stop"
    assert load_policy(None).alerts["wind advisory"].levels["aloft"] == "stop"


def test_new_english_advice_is_not_paired_with_the_shipped_french():
    policy = parse_policy(POLICY + '[alerts."Heat Advisory"]\nadvice = "Start at dawn."')
    assert policy.alerts["heat advisory"].advice.say("fr") == "Start at dawn."


def test_borrowed_limits_are_replaced_whole():
    policy = parse_policy(
        POLICY + '[work.slate]\nlimits_from = "roof"\nlimits.wind_gust = { stop_above = "30 mph" }'
    )
    slate, roof = policy.works["slate"], policy.works["roof"]
    assert [threshold.written for threshold in slate.limits[0].thresholds] == [30]
    assert slate.limits[1:] == roof.limits[1:]


@pytest.mark.parametrize(
    ("measure", "key", "text", "value", "unit"),
    [
        ("temperature", "stop_below", "32 °F", 0, "degF"),
        ("temperature", "stop_below", "−40°F", -40, "degF"),
        ("temperature", "stop_below", "-5 C", -5, "degC"),
        ("humidex", "stop_above", "45 degC", 45, "degC"),
        ("wind_gust", "stop_above", "50KPH", 50, "km/h"),
        ("wind_gust", "stop_above", "20 kt", 37.04, "knots"),
        ("wind_speed", "stop_above", " 12.5\u00a0m/s ", 45, "m/s"),
        ("thunder", "stop_above", "30%", 30, "%"),
        ("thunder", "caution_above", "0 %", 0, "%"),
        ("rain", "stop_above", ".5 inch", 12.7, "in"),
        ("snow", "stop_above", "15 cm", 150, "cm"),
        ("visibility", "stop_below", "0.25 miles", 402.336, "mi"),
    ],
)
def test_spellings_of_quantities(measure, key, text, value, unit):
    [limit] = parse_policy(f'work.x.limits.{measure}.{key} = "{text}"').works["x"].limits
    assert (limit.thresholds[0].value, limit.thresholds[0].unit) == (value, unit)


def test_the_digest_ignores_comments_spelling_and_the_way_a_file_was_saved(tmp_path):
    path = tmp_path / "policy.toml"
    text = "# Adopted in May\n" + POLICY.replace("35 mph", "35.0MPH").replace("30 min", "0.5 h")
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_policy(path).digest == parse_policy(POLICY).digest


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("35 mph", "35.0000001 mph"),
        ("30 min", "31 min"),
        ("optional = true", "optional = false"),
        ('"Réparation"', '"Repair"'),
        ('default_work = "reroof"', ""),
        ('aloft = "caution"', 'aloft = "note"'),
        ('advisory" = "stop"', 'advisory" = "caution"'),
        ('label = "roofing"', 'label = "roofing"\nexposure = "ground"'),
        ("Descendez", "Attendez"),
        ("Crew book", "Site rules"),
    ],
)
def test_the_digest_follows_every_change_in_effect(old, new):
    assert parse_policy(POLICY.replace(old, new)).digest != parse_policy(POLICY).digest


def test_an_export_loads_back_the_same():
    for policy in (load_policy(None), parse_policy(POLICY)):
        again = parse_policy(export_policy(policy))
        assert (again.digest, again.alerts) == (policy.digest, policy.alerts)
        assert all(again.works[name].limits == work.limits for name, work in policy.works.items())


def test_a_dict_reads_as_its_file_does():
    assert validate_policy(tomllib.loads(POLICY)) == parse_policy(POLICY)


@pytest.mark.parametrize(
    ("given", "metres", "exported"),
    [("60 feet", 18.288, "60 ft"), ("30m", 30, "30 m"), ("40.5 ft", 12.3444, "12.3444 m")],
)
def test_height_and_country_survive_an_export(given, metres, exported):
    policy = parse_policy(
        f'[work.x]\nheight = "{given}"\nlimits.precipitation.stop_above = "54 %"\n'
        'limits.humidex = { stop_above = "45 C", country = "ca" }'
    )
    work, text = policy.works["x"], export_policy(policy)
    assert (work.height, [limit.country for limit in work.limits]) == (metres, ["CA", None])
    assert f'height = "{exported}"' in text
    assert parse_policy(text) == policy


def test_an_export_of_the_first_release_loads_with_its_own_crane_basket():
    policy = parse_policy("""
        [work.crane]
        exposure = "aloft"
        label = "crane"
        label_fr = "grue"
        aliases = ["Crane lift"]
        [work.crane.limits.thunder]
        stop_above = "30 %"
        lookback = "30 min"
        basis = "default"
        [work.crane.alerts]
        "Fog Warning" = "stop"
        [alerts."Storm Surge Warning"]
        aloft = "stop"
        ground = "stop"
        driving = "stop"
        indoor = "stop"
        name_fr = "Onde de tempête"
        advice = "Leave."
        advice_fr = "Partez."
        [work.crane_basket]
        limits_from = "crane"
        limits.wind_gust = { caution_above = "20 mph", stop_above = "24 mph" }
    """)
    gust, thunder = policy.work_for("crane_basket").limits
    assert ([each.written for each in gust.thresholds], gust.height) == ([20, 24], 0)
    assert thunder.lookback == timedelta(minutes=30)
    surge = policy.alerts["storm surge warning"]
    assert surge.advice == Phrase("Leave.", "Partez.")
    assert surge.stop_advice == load_policy(None).alerts["storm surge warning"].stop_advice


@given(
    st.text(st.characters(exclude_categories=("Cc", "Cs")), min_size=1, max_size=20).filter(str.strip),
    st.decimals(0, 99, places=9),
)
@pytest.mark.slow
def test_any_name_and_figure_survives_an_export(name, number):
    policy = parse_policy(
        f'[work.{quoted(name)}.limits.rain]\nstop_above = "{number:f} mm"\nsource = {quoted(name)}'
    )
    assert parse_policy(export_policy(policy)).works == policy.works
