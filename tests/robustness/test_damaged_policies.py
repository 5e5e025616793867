"""A damaged policy is refused with a PolicyError, or loads with its guarantees whole."""

import json
import tomllib
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from tests.robustness.damage import damaged
from tests.support.judging import SITE, alert, hours, verdict
from weatherwyze.domain.question import Question
from weatherwyze.policy.export import export_policy
from weatherwyze.policy.load import PolicyError, parse_policy

POLICY = """
default_work = "roof"
[work.roof]
exposure = "aloft"
aliases = ["Reroof"]
alerts."Tornado Warning" = "stop"
limits.wind_gust = { caution_above = "26 mph", stop_above = "35 mph", basis = "practice" }
limits.snow = { stop_above = "2 cm", optional = true, lookback = "30 min", advice = "Sweep." }
[work.slate]
limits_from = "roof"
[alerts."Tornado Warning"]
aloft = "stop"
driving = "stop"
"""
SCRAPS = [
    *"[]{}=.,#\"'\n\\-0 \0é",
    "\\u0000",
    "\\n",
    "nan",
    "inf",
    "9" * 400,
    "1e9",
    "1979-05-27",
    "hide",
    "true",
]


def as_toml(value):
    if isinstance(value, dict):
        pairs = (f"{json.dumps(key)} = {as_toml(each)}" for key, each in value.items())
        return f"{{ {', '.join(pairs)} }}"
    return (
        f"[{', '.join(map(as_toml, value))}]"
        if isinstance(value, list)
        else json.dumps(0 if value is None else value)
    )


def assert_sound(policy):
    assert parse_policy(export_policy(policy)).digest == policy.digest
    for work in policy.works.values():
        asked = Question(SITE, hours(0, 4), work, policy)
        assert verdict(asked=asked).status == "unknown"  # there is no forecast
        assert verdict(asked=asked, alerts=[alert("Tornado Warning")]).status == "stop"


def test_damage_to_each_value():
    loaded = set()
    for where, how, content in damaged(json.dumps(tomllib.loads(POLICY)).encode()):
        if where:
            text = "\n".join(f"{key} = {as_toml(value)}" for key, value in json.loads(content).items())
            with suppress(PolicyError):
                policy = parse_policy(text)
                loaded.add((how, where))
            if (how, where) in loaded:
                assert_sound(policy)
    # Leaving a threshold out is the author's choice. One that is there and spoiled never loads.
    assert {how for how, where in loaded if where.endswith("_above")} == {"delete"}


@given(
    st.lists(st.tuples(st.integers(0, len(POLICY)), st.integers(0, 4), st.sampled_from(SCRAPS)), max_size=2)
)
def test_slips_of_the_keyboard(edits):
    text = POLICY
    for at, removed, inserted in edits:
        text = text[:at] + inserted + text[at + removed :]
    try:
        policy = parse_policy(text)
    except PolicyError:
        return
    assert_sound(policy)
