import pytest

from weatherwyze.policy.load import (
    MAX_BYTES,
    InvalidPolicy,
    PolicyError,
    load_policy,
    parse_policy,
    validate_policy,
)

ROOF = '[work.roof]\nlimits.wind_gust.stop_above = "35 mph"\n'


def problems(text):
    with pytest.raises(PolicyError) as caught:
        parse_policy(text)
    return str(caught.value).splitlines()


@pytest.mark.parametrize(
    ("measure", "body", "key", "words"),
    [
        ("wind_gust", "stop_above = 35", ".stop_above", "has no unit. Add mph, km/h, m/s or knots"),
        ("wind_gust", 'stop_above = "35"', ".stop_above", "has no unit"),
        ("wind_gust", 'stop_above = "35 degF"', ".stop_above", "is not a unit of wind_gust"),
        ("temperature", 'stop_below = "20 degrees"', ".stop_below", "Use degF or degC"),
        ("wind_gust", 'stop_above = "nan mph"', ".stop_above", "is not a number"),
        ("wind_gust", "stop_above = inf", ".stop_above", "is not a number"),
        ("wind_gust", "stop_above = true", ".stop_above", "must be text"),
        ("wind_gust", f'stop_above = "{"9" * 400} mph"', ".stop_above", "can never be breached"),
        ("visibility", 'stop_below = "1,000 m"', ".stop_below", "a point for decimals"),
        ("wind_gust", 'stop_above = "-5 mph"', ".stop_above", "is impossible"),
        ("thunder", 'stop_above = "100 %"', ".stop_above", "can never be breached"),
        ("visibility", 'stop_below = "0 m"', ".stop_below", "can never be breached"),
        ("temperature", 'stop_above = "95 degC"', ".stop_above", "between -75 and 62 degC"),
        ("wind_gust", 'basis = "law"', "", "has no threshold. Add caution_above or stop_above"),
        ("wind_gust", 'caution_above = "35 mph", stop_above = "50 km/h"', ".caution_above", "beyond"),
        ("wind_chill", 'caution_below = "-40 C", stop_below = "-30 C"', ".caution_below", "beyond"),
        ("temperature", 'stop_below = "35 C", stop_above = "-5 C"', ".stop_below", "no weather to work in"),
        ("wind_gust", 'stop_below = "35 mph"', ".stop_below", "Use stop_above"),
        ("visibility", 'stop_above = "400 m"', ".stop_above", "Use stop_below"),
        ("thunder", 'stop_above = "30 %", lookback = "-1 h"', ".lookback", "0 min to 24 h"),
        ("thunder", 'stop_above = "30 %", lookback = "25 h"', ".lookback", "0 min to 24 h"),
        ("thunder", 'stop_above = "30 %", lookback = 30', ".lookback", "has no unit"),
        ("thunder", 'stop_above = "30 %", lookback = "30 m"', ".lookback", "Use min or h"),
        ("thunder", 'stop_above = "30 %", optional = "false"', ".optional", "true or false"),
        ("thunder", 'stop_above = "30 %", basis = "OSHA"', ".basis", "law, standard"),
        ("thunder", 'stop_above = "30 %", source = "\\u001b[2J"', ".source", "control character"),
        ("thunder", 'stop_above = "30 %", stop_abov = "1 %"', ".stop_abov", 'Did you mean "stop_above"?'),
        ("thunder", 'stop_above = "30 %", country = "MX"', ".country", "Use one of: US, CA"),
        ("icy_surface", 'stop_above = "2 mm"', ".stop_above", "not a unit of icy_surface. Use %"),
        ("precipitation", 'stop_below = "30 %"', ".stop_below", "Use stop_above"),
        ("hail", 'stop_above = "100 %"', ".stop_above", "can never be breached"),
        ("hail", f'stop_above = "30 %", advice = "{"a" * 2001}"', ".advice", "2000 characters"),
    ],
    ids=lambda value: value[:50],
)
def test_a_bad_limit_is_refused_under_its_key(measure, body, key, words):
    [problem] = problems(f"[work.roof.limits]\n{measure} = {{ {body} }}")
    assert problem.startswith(f"work.roof.limits.{measure}{key}: ")
    assert words in problem


@pytest.mark.parametrize(
    ("text", "key", "words"),
    [
        (ROOF + "height = 60", "work.roof.height", "has no unit. Add ft or m"),
        (ROOF + 'height = "3 storeys"', "work.roof.height", "not a unit of height"),
        (ROOF + 'height = "-1 m"', "work.roof.height", "0 to 700 m"),
        (ROOF + 'height = "2300 ft"', "work.roof.height", "0 to 700 m"),
        (ROOF + 'hieght = "9 m"', "work.roof.hieght", '"height"?'),
        (ROOF + 'limits.ice.stop_above = "1 mm"', "work.roof.limits.ice", "unknown key"),
        (ROOF + 'limits.wind_gust.country = "CA"', "work.roof.limits", "both countries"),
        ("", "work", "no kind of work"),
        ("version = 2\n" + ROOF, "version", "unknown key. Use one of: default_work, lightning, work"),
        ('default_work = "rof"\n' + ROOF, "default_work", 'Did you mean "roof"?'),
        (ROOF + 'exposure = "high"', "work.roof.exposure", "aloft, ground, driving, indoor"),
        (ROOF + 'aliases = "Reroof"', "work.roof.aliases", "must be a list"),
        (ROOF + 'limits.wind_gusts.stop_above = "9 mph"', "work.roof.limits.wind_gusts", '"wind_gust"?'),
        (ROOF + 'limits.dew_point.stop_above = "9 C"', "work.roof.limits.dew_point", "unknown key"),
        (ROOF + 'limits.rain = "5 mm"', "work.roof.limits.rain", "must be a table"),
        (ROOF + 'limits_from = "roof"', "work.roof.limits_from", "higher up"),
        (ROOF + "limits.wind_gust.optional = true", "work.roof.limits", "needs a required limit"),
        ('[work.van]\nexposure = "driving"', "work.van.limits", "needs a required limit"),
        (ROOF + '[work.ROOF]\nexposure = "indoor"', "work.ROOF", "already belongs to work.roof"),
        (ROOF + '[work.b]\nexposure = "indoor"\naliases = [" Roof"]', "work.b.aliases", "already belongs"),
        (ROOF + '[work." "]\nexposure = "indoor"', 'work." "', "is not a name"),
        (ROOF + 'alerts."Dense Fog" = "stop"', 'work.roof.alerts."Dense Fog"', "dense fog advisory"),
        (ROOF + 'alerts."Test" = "go"', "work.roof.alerts.Test", "stop, caution, note, hide"),
        (
            ROOF + '[alerts."Wind Advisry"]\naloft = "note"',
            'alerts."Wind Advisry"',
            "ground, driving, indoor",
        ),
        (ROOF + '[alerts.Test]\nalof = "note"', "alerts.Test.alof", '"aloft"?'),
        (ROOF + "[alerts.Test]\n[alerts.TEST]", "alerts.TEST", "the same alert as alerts.Test"),
    ],
)
def test_a_bad_policy_is_refused_under_its_key(text, key, words):
    [problem] = problems(text)
    assert problem.startswith(f"{key}: ")
    assert words in problem


@pytest.mark.parametrize("level", ["caution", "note", "hide"])
@pytest.mark.parametrize(
    "name",
    [
        "Tornado Warning",
        " tornado   WARNING ",
        "TornadoWarning",
        "tornado\u00a0warning",
        "Hurricane Warning",
        "Hurricane Force Wind Warning",
        "Typhoon Warning",
        "Tsunami Warning",
        "extreme_wind warning",
        "Storm Surge Warning",
        "Evacuation Immediate",
    ],
)
def test_a_life_threatening_warning_cannot_be_lowered(name, level):
    stops = 'aloft = "stop"\nground = "stop"\ndriving = "stop"'
    for text in (f'[alerts."{name}"]\n{stops}\nindoor = "{level}"', f'alerts."{name}" = "{level}"'):
        assert any("cannot be lowered" in problem for problem in problems(ROOF + text))


def test_a_watch_can_be_lowered():
    policy = parse_policy(ROOF + '[alerts."Tornado Watch"]\nground = "note"')
    assert policy.alerts["tornado watch"].levels["ground"] == "note"


def test_every_problem_is_listed_at_once():
    found = problems('colour = 1\n[work.a]\nexposure = 3\nlimits.rain.stop_above = "3"\n[work.b]')
    assert [problem.split(":")[0] for problem in found] == [
        "colour",
        "work.a.exposure",
        "work.a.limits.rain.stop_above",
        "work.b.limits",
    ]


def test_a_dict_gives_each_problem_under_its_path_and_one_fault_hides_no_other():
    gust = {"caution_above": "40 mph", "stop_above": "30 mph", "basis": "ours"}
    work = {"limits": {"wind_gust": gust, "rain": {"stop_above": None}}, "limits_from": "x"}
    with pytest.raises(InvalidPolicy) as caught:
        validate_policy(
            {"work": {"a.b": work}, "alerts": {"Tornado Warning": {"aloft": "note", "ground": 1}}}
        )
    assert {path: message.split(".")[0] for path, [message] in caught.value.problems.items()} == {
        ("work", "a.b", "limits", "wind_gust", "basis"): '"ours" is not allowed',
        ("work", "a.b", "limits", "wind_gust", "caution_above"): "40 mph lies beyond stop_above (30 mph)",
        ("work", "a.b", "limits", "rain", "stop_above"): "must be text",
        ("work", "a.b", "limits_from"): "must name a kind of work higher up in this file",
        ("alerts", "Tornado Warning", "aloft"): "this warning stops all work and cannot be lowered",
        ("alerts", "Tornado Warning", "ground"): "must be text",
    }
    assert gust["basis"] == "ours"  # a form shows again what was typed


@pytest.mark.parametrize("key", [1, "\ud800"], ids=["number", "surrogate"])
def test_a_dict_whose_key_no_file_could_hold_is_refused(key):
    for values in ({key: 1}, {"work": {key: {"exposure": "indoor"}}}, {"work": {key: {"exposure": 1}}}):
        with pytest.raises(InvalidPolicy):
            validate_policy(values)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        pytest.param(b"[work.roof\n", "not valid TOML.*line 1", id="syntax"),
        pytest.param(ROOF.encode("utf-16"), "Save it as UTF-8", id="utf-16"),
        pytest.param(ROOF.encode() + b"#" * MAX_BYTES, "over 1 MB", id="large"),
        pytest.param(b"a = " + b"[" * 100_000, "nested too deeply", id="arrays"),
        pytest.param(b"a = " + b"{a = " * 100_000, "nested too deeply", id="tables"),
        pytest.param(b"a." * 400_000 + b"a = 1", "nested too deeply", id="dotted"),
        pytest.param(b"[" + b"\"a\" . 'b'." * 50_000 + b"a]", "nested too deeply", id="quoted"),
        pytest.param(b"a = " + b"9" * 10_000, "not valid TOML", id="digits"),
    ],
)
def test_an_unreadable_file_is_refused_by_name(tmp_path, content, words):
    path = tmp_path / "ours.toml"
    path.write_bytes(content)
    with pytest.raises(PolicyError, match=rf"(?s)ours\.toml.*{words}"):
        load_policy(path)


def test_a_missing_file_never_falls_back_to_the_shipped_policy(tmp_path):
    with pytest.raises(PolicyError, match="cannot be read"):
        load_policy(tmp_path / "absent.toml")
