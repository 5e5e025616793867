"""What a US grid says is falling, and what it remembers of earlier grids."""

import json
from datetime import UTC, datetime, timedelta
from math import inf

import pytest

from weatherwyze.domain.forecast import MEMORY
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import HOUR
from weatherwyze.feeds.fetch import Reply
from weatherwyze.feeds.nws.grid import parse_grid

START = datetime(2027, 1, 5, tzinfo=UTC)
SILENT = (0, 15)
KINDS = ("thunder", "freezing_rain", "heavy_precipitation", "falling_snow", "sleet", "hail", "freezing_fog")


def layer(unit, *blocks):
    """Each block is its first hour, its length and its value."""
    values = [{"validTime": f"{(START + a * HOUR).isoformat()}/PT{n}H", "value": v} for a, n, v in blocks]
    return {"uom": f"wmoUnit:{unit}", "values": values}


def item(weather, coverage="definite", intensity=None, attributes=None):
    return {"weather": weather, "coverage": coverage, "intensity": intensity, "attributes": attributes}


def grid(hour=0, earlier=None, **layers):
    body = json.dumps({"properties": {"updateTime": START.isoformat(), **layers}}).encode()
    return parse_grid(Reply("", body, timedelta()), START + hour * HOUR, earlier)


def rows(parsed, measure):
    return [
        ((span.start - START) / HOUR, (span.end - START) / HOUR, low, high)
        for span, low, high in parsed.values[Measure(measure)].rows()
    ]


def worded(items, probability, degrees=5):
    return grid(
        weather=layer("", (0, 6, items)),
        probabilityOfPrecipitation=layer("percent", (0, 6, probability)),
        temperature=layer("degC", (0, 6, degrees)),
    )


@pytest.mark.parametrize(
    ("items", "probability", "stated"),
    [
        ([item(None, None)], 5, {}),
        ([item("rain", intensity="heavy")], 90, {"heavy_precipitation": 90}),
        ([item("snow_showers", "likely", "light")], 60, {"falling_snow": 60}),
        ([item("snow", "likely"), item("sleet", "chance")], 66, {"falling_snow": 66, "sleet": 54}),
        ([item("hail")], None, {"hail": 100}),
        (
            [item("thunderstorms", "scattered", None, ["heavy_rain", "large_hail", "gusty_wind"])],
            40,
            {"thunder": 40, "heavy_precipitation": 40, "hail": 40},
        ),
        ([item("thunderstorms", "chance")], 30, {"thunder": 30}),
        ([item("thunderstorms", "chance")], 10, {"thunder": 54}),
        ([item("thunderstorms", "chance")], 70, {"thunder": 70}),
        ([item("rain"), item("freezing_rain", "slight_chance")], 90, {"freezing_rain": 24}),
        ([item("blowing_snow", "areas"), item("rain", "chance")], 30, {"falling_snow": 54}),
        ([item("ice_fog", "areas")], 30, {"freezing_fog": 54}),
        ([item("fog", "areas", "heavy")], 0, {}),
    ],
)
def test_each_kind_has_its_chance_and_the_rest_are_silent(items, probability, stated):
    parsed = worded(items, probability)
    assert {kind: rows(parsed, kind) for kind in KINDS} == {
        kind: [(0, 6, *((stated[kind],) * 2 if kind in stated else SILENT))] for kind in KINDS
    }


@pytest.mark.parametrize(
    ("items", "probability", "expected"),
    [
        ([item(None, None)], None, SILENT),
        ([item(None, None)], 80, (80, 80)),
        ([item("drizzle", "areas")], 5, (54, 54)),
        ([item("thunderstorms", "likely")], None, (74, 74)),
        ([item("rain", "likely")], 60, (60, 60)),
        ([item("rain", "likely")], 900, (74, inf)),
        ([item("graupel")], 60, (60, 60)),
    ],
)
def test_precipitation_is_its_probability_and_its_words(items, probability, expected):
    assert rows(worded(items, probability), "precipitation") == [(0, 6, *expected)]


def test_fog_below_freezing_is_freezing_fog():
    assert rows(worded([item("fog", "patchy")], 0, degrees=-1), "freezing_fog") == [(0, 6, 24, 24)]


def test_past_hours_are_kept_as_one_reading_until_they_are_a_week_old():
    parsed = None
    for hour in range(0, 204, 6):
        parsed = grid(hour, parsed, temperature=layer("degC", (hour, 12, -4 if hour < 198 else 2)))
    assert rows(parsed, "temperature") == [(198 - MEMORY / HOUR, 198, -4, -4), (198, 210, 2, 2)]


def test_hours_to_come_are_never_filled_from_an_older_grid():
    older = grid(weather=layer("", (0, 24, [item(None, None)])))
    assert rows(grid(6, older), "freezing_rain") == [(0, 6, *SILENT)]


def test_a_block_that_is_cut_short_is_counted_once():
    parsed = grid(iceAccumulation=layer("mm", (0, 6, 6)))
    for hour in (2, 4, 4):
        parsed = grid(hour + 6, parsed, iceAccumulation=layer("mm", (hour, 6 - hour, 6 - hour)))
    assert rows(parsed, "ice") == [(0, 2, 2, 2), (2, 4, 2, 2), (4, 6, 2, 2)]


def test_a_dropped_block_warns_until_a_newer_grid_speaks_of_its_hours():
    older = grid(snowfallAmount=layer("mm", (0, 6, 30), (6, 6, 40), (12, 6, 0)))
    dropped = grid(7, older)
    assert rows(dropped, "snow") == [(0, 6, 30, 30), (6, 12, 40, inf)]
    revised = grid(8, dropped, snowfallAmount=layer("mm", (6, 6, 0)))
    assert rows(revised, "snow") == [(0, 6, 30, 30), (6, 12, 0, 0)]
