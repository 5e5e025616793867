"""The readings that follow from other measures, at the edges of each formula."""

from math import inf

import pytest

from tests.support.judging import forecast, hours
from weatherwyze.domain.derived import readings
from weatherwyze.domain.forecast import Series
from weatherwyze.domain.measures import Measure


def derived(measure, **given):
    rows = readings(forecast(**given).values, Measure(measure))
    return [(span, round(low, 1), round(high, 1)) for span, low, high in sorted(rows)]


@pytest.mark.parametrize(
    ("measure", "given", "low", "high"),
    [
        ("wind_chill", {"temperature": 10, "wind_speed": 30}, 6.6, 6.6),
        ("wind_chill", {"temperature": 10.1, "wind_speed": 30}, 10.1, 10.1),
        ("wind_chill", {"temperature": -20, "wind_speed": 4.8}, -24.1, -24.1),
        ("wind_chill", {"temperature": -20, "wind_speed": (10, 30)}, -32.6, -27.2),
        ("heat_index", {"temperature": 21.1, "humidity": 100}, 21.9, 21.9),
        ("humidex", {"temperature": 20, "dew_point": 20}, 27.6, 27.6),
        ("humidex", {"temperature": 30, "dew_point": (15, 25)}, 34.0, 42.3),
    ],
)
def test_an_index_applies_from_the_very_edge_of_its_range(measure, given, low, high):
    assert derived(measure, **{name: [one] for name, one in given.items()}) == [(hours(0, 1), low, high)]


@pytest.mark.parametrize(
    ("measure", "given", "low", "high"),
    [
        ("wind_chill", {"temperature": (-35, -31), "wind_speed": 30}, -inf, -31),
        ("wind_chill", {"temperature": -20, "wind_speed": (30, inf)}, -inf, -20),
        ("humidex", {"temperature": (36, 38), "dew_point": 20}, 36, inf),
        ("heat_index", {"temperature": (45, inf)}, 38.8, inf),
        ("heat_index", {"temperature": (-inf, 45)}, -inf, inf),
    ],
)
def test_partial_knowledge_of_an_ingredient_gives_only_a_bound(measure, given, low, high):
    assert derived(measure, **{name: [one] for name, one in given.items()}) == [(hours(0, 1), low, high)]


def test_hours_after_a_stated_index_are_still_derived():
    found = derived("wind_chill", temperature=[-5, -20], wind_speed=[30, 30], wind_chill=[-9])
    assert found == [(hours(0, 1), -9, -9), (hours(1, 2), -32.6, -32.6)]


def test_a_stated_index_replaces_the_derived_one_for_its_own_hours():
    cold, windy = (Series.of([(hours(0, 2), value, value)]) for value in (-20, 30))
    found = derived("wind_chill", temperature=cold, wind_speed=windy, wind_chill=[None, -25])
    assert found == [(hours(0, 1), -32.6, -32.6), (hours(1, 2), -25, -25)]
