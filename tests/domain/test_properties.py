"""For every shipped kind of work: no Go without its data, and no milder verdict for worse weather."""

from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.harness import HOUR, MINUTE, SOON
from tests.support.judging import SITE, alert, forecast, hours, verdict
from weatherwyze.domain import standing
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.limits import Limit, Threshold
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Question
from weatherwyze.domain.spans import Span, merged
from weatherwyze.domain.verdict import WORST_FIRST
from weatherwyze.policy.load import load_policy

POLICY = load_policy(None)
WORKS = tuple(map(POLICY.work_for, POLICY.works))
HOURS = 6
FALLS = ("precipitation", "freezing_rain", "falling_snow")
FAIR = {
    "wind_speed": (0, 20),
    "wind_gust": (20, 28),
    "precipitation": (0, 14),
    "temperature": (-8, 20),
    "dew_point": (-20, -10),
    "thunder": (0, 14),
    "freezing_rain": (0, 14),
    "rain": (0, 0),
    "snow": (0, 0),
    "visibility": (5000, 16000),
}
SHOWERY = FAIR | {"rain": (0, 3)}
ANY = FAIR | {
    "wind_speed": (0, 60),
    "wind_gust": (0, 90),
    "precipitation": (0, 100),
    "temperature": (-45, 45),
    "dew_point": (-20, 28),
    "thunder": (0, 60),
    "freezing_rain": (0, 40),
    "rain": (0, 4),
    "snow": (0, 20),
    "visibility": (100, 3000),
}


def weather(ranges):
    lists = {
        name: st.lists(st.integers(*ends), min_size=HOURS, max_size=HOURS) for name, ends in ranges.items()
    }
    return st.fixed_dictionaries(lists)


@st.composite
def questions(draw, works=WORKS):
    start = draw(st.integers(0, HOURS * 60 - 1))
    end = draw(st.integers(start + 1, HOURS * 60))
    return Question(
        SITE, Span(SOON + start * MINUTE, SOON + end * MINUTE), draw(st.sampled_from(works)), POLICY
    )


OUTDOORS = questions(tuple(work for work in WORKS if work.exposure != "indoor"))


@given(OUTDOORS, weather(FAIR))
@pytest.mark.slow
def test_removing_any_required_hour_from_a_go_never_leaves_a_go(asked, values):
    assert verdict(forecast(**values), asked=asked).status == "go"
    assert verdict(forecast(**values), asked=asked, answer=AlertAnswer()).status == "unknown"
    required = [
        limit.measure for limit in asked.work.limits if not limit.optional and limit.measure in values
    ]
    assert len(required) >= 4
    for measure in required:
        for hour in (hour for hour in range(HOURS) if hours(hour, hour + 1).overlaps(asked.window)):
            holed = values | {
                measure: [None if at == hour else value for at, value in enumerate(values[measure])]
            }
            assert verdict(forecast(**holed), asked=asked).status == "unknown"


@given(questions(), weather(FAIR) | weather(ANY), st.integers(0, HOURS - 1), st.integers(1, 40))
@pytest.mark.slow
def test_worse_weather_never_gives_a_milder_verdict(asked, values, hour, step):
    before = WORST_FIRST.index(verdict(forecast(**values), asked=asked).status)
    worse = {
        name: values[name][hour] + step
        for name in ("wind_speed", "wind_gust", "thunder", "freezing_rain", "rain", "snow")
    }
    worse["visibility"] = values["visibility"][hour] / (1 + step)
    temperature = values["temperature"][hour]
    worse["temperature"] = temperature - step / 2 if temperature < 15 else temperature + step / 4
    for name, value in worse.items():
        changed = values | {name: [value if at == hour else old for at, old in enumerate(values[name])]}
        assert WORST_FIRST.index(verdict(forecast(**changed), asked=asked).status) <= before, name


@given(questions(), weather(FAIR) | weather(ANY), st.sampled_from(sorted(POLICY.alerts)))
def test_an_alert_never_gives_a_milder_verdict(asked, values, event):
    before, after = (
        verdict(forecast(**values), asked=asked, alerts=alerts) for alerts in ([], [alert(event.title())])
    )
    assert WORST_FIRST.index(after.status) <= WORST_FIRST.index(before.status)


@given(questions(), weather(FAIR) | weather(ANY))
def test_the_worst_hour_of_the_strip_is_the_verdict(asked, values):
    found = verdict(forecast(**values), asked=asked)
    assert min((status for _, status in found.hours()), key=WORST_FIRST.index) == found.status


@given(questions(), weather(SHOWERY), st.integers(0, 3), st.booleans())
def test_a_begun_job_stays_a_go_for_as_long_as_it_is_steady(asked, values, lookback, under_way):
    limit = Limit(Measure.RAIN, (Threshold("stop", "above", 5.0, 5.0, "mm"),), lookback=lookback * HOUR)
    work = replace(asked.work, limits=(*asked.work.limits, limit))
    asked, now = replace(asked, work=work, under_way=under_way), asked.window.start
    showers = forecast(confirmed=now, **values)
    first = verdict(showers, asked=asked, answer=AlertAnswer((), now), now=now)
    if (last := standing.steady_until(first, [showers], []) - timedelta(seconds=1)) > now:
        later = verdict(showers, asked=asked, answer=AlertAnswer((), now), now=last)
        assert (later.status, later.window.end) == ("go", first.window.end)


@given(questions(), weather(FAIR) | weather(ANY), st.sampled_from(sorted(FAIR)), st.integers(0, HOURS))
def test_the_shortcut_for_quiet_limits_changes_no_verdict(asked, values, holed, hour):
    values[holed] = [None if at == hour else value for at, value in enumerate(values[holed])]
    with patch("weatherwyze.domain.rules.are_quiet", return_value=False):
        in_full = verdict(forecast(**values), asked=asked)
    assert verdict(forecast(**values), asked=asked) == in_full


@given(OUTDOORS, st.integers(0, 30), st.integers(1, 30), st.integers(-5, 8), st.sampled_from(FALLS))
def test_the_shortcut_for_clear_surfaces_changes_no_verdict(asked, seen, fell, degrees, kind):
    values = {name: [0] * (seen + HOURS) for name in FALLS} | {"temperature": [degrees] * (seen + HOURS)}
    values[kind] = [90 if at == -fell else 0 for at in range(-seen, HOURS)]
    with patch("weatherwyze.domain.rules.are_quiet", return_value=False):
        in_full = verdict(forecast(first=-seen, **values), asked=asked)
    assert verdict(forecast(first=-seen, **values), asked=asked) == in_full


SPANS = st.tuples(st.integers(0, 20), st.integers(1, 6)).map(lambda pair: hours(pair[0], sum(pair)))


@given(SPANS, st.lists(SPANS, max_size=6))
def test_span_arithmetic_agrees_with_sets_of_hours(span, holes):
    def members(spans):
        return {hour for hour in range(30) if any(one.overlaps(hours(hour, hour + 1)) for one in spans)}

    runs = merged(holes)
    assert members(runs) == members(holes)
    assert all(one.end < other.start for one, other in pairwise(runs))
    assert members(span.without(sorted(holes))) == members([span]) - members(holes)
    assert all(part.start < part.end for part in span.without(runs))
