"""What a Canadian page says is falling and when, and what it remembers of earlier pages."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.faults import always, breached, editing
from tests.support.harness import DAY, HOUR, NOW, SOON, TORONTO
from weatherwyze.domain.measures import Measure
from weatherwyze.feeds.eccc.conditions import stated_chances
from weatherwyze.feeds.eccc.hourly import hourly_values
from weatherwyze.feeds.eccc.outlook import outlook_values

ZONE = ZoneInfo("America/Regina")
TUESDAY = datetime(2027, 1, 5, tzinfo=ZONE)


@pytest.mark.parametrize(
    ("text", "icon", "probability", "stated"),
    [
        ("Snow", 17, 80, {"precipitation": 80, "falling_snow": 80}),
        ("Snow squalls", 18, 90, {"precipitation": 90, "falling_snow": 90, "heavy_precipitation": 90}),
        ("Rain at times heavy", 13, 100, {"precipitation": 100, "heavy_precipitation": 100}),
        ("Freezing rain or ice pellets", 14, 80, {"precipitation": 80, "freezing_rain": 80, "sleet": 80}),
        ("Chance of showers. Risk of thunderstorms", 19, 30, {"precipitation": 30, "thunder": 30}),
        ("Showers. Risk of thunderstorms", 19, 80, {"precipitation": 80, "thunder": 40}),
        ("Chance of thunderstorms", 19, 0, {"precipitation": 70, "thunder": 70}),
        ("Hail", 27, None, {"precipitation": 100, "hail": 100}),
        ("Cloudy", 27, 60, {"precipitation": 60, "sleet": 60}),
        ("Blowing snow", 40, 0, {"falling_snow": 100}),
        ("Local blowing snow", 40, 0, {"falling_snow": 40}),
        ("Drifting snow", 25, 0, {}),
        ("Ice fog", 24, 0, {"freezing_fog": 100}),
        ("Fog", 24, 0, {}),
    ],
)
def test_an_hours_words_icon_and_probability(text, icon, probability, stated):
    assert stated_chances(text, icon, probability) == stated


@pytest.mark.parametrize(
    ("lop", "expected"), [(None, [(0, 30)]), (0, [(0, 0)]), (20, [(20, 20)]), ("some", [])]
)
def test_unworded_precipitation_is_the_rows_own_number(lop, expected):
    row = {"timestamp": TUESDAY.isoformat(), "condition": {"en": "Cloudy"}}
    row |= {} if lop is None else {"lop": {"value": {"en": lop}, "units": {"en": "%"}}}
    assert [reading[1:] for reading in hourly_values([row])[Measure.PRECIPITATION].rows()] == expected


def test_fog_below_freezing_is_freezing_fog():
    assert stated_chances("Fog", freezing=True) == {"freezing_fog": 100}


def placed(period, text, measure):
    raw = {"period": {"value": {"en": period}}, "textSummary": {"en": text}}
    series = outlook_values([raw], TUESDAY, ZONE, after=TUESDAY)[Measure(measure)]
    return [((start - TUESDAY) / HOUR, (end - TUESDAY) / HOUR, low) for (start, end), low, _ in series.rows()]


@pytest.mark.parametrize(
    ("text", "measure", "expected"),
    [
        ("Freezing rain beginning near noon.", "freezing_rain", [(6, 10, 25), (10, 18, 100)]),
        ("Thunderstorms early in the morning then sunny.", "thunder", [(6, 10, 100), (10, 18, 25)]),
        ("Snow ending in the morning. Snowfall amount 5 cm.", "falling_snow", [(6, 13, 100)]),
        ("Rain beginning late in the morning and ending near noon.", "precipitation", [(8, 14, 100)]),
        ("Freezing rain changing to rain near noon.", "freezing_rain", [(6, 14, 100), (14, 18, 25)]),
        ("Cloudy then freezing rain near noon.", "freezing_rain", [(6, 10, 25), (10, 18, 100)]),
        ("Snow at times heavy in the afternoon.", "falling_snow", [(6, 18, 100)]),
        ("Snow at times heavy in the afternoon.", "heavy_precipitation", [(6, 11, 25), (11, 18, 100)]),
        ("30 percent chance of showers with risk of a thunderstorm.", "thunder", [(6, 18, 30)]),
        ("Showers beginning near noon with risk of a thunderstorm.", "thunder", [(6, 10, 25), (10, 18, 40)]),
        ("Freezing rain beginning in the evening.", "freezing_rain", [(6, 17, 25), (17, 24, 100)]),
        ("Freezing rain easing in the afternoon.", "freezing_rain", [(6, 18, 100)]),
        ("Freezing rain with fog patches in the morning.", "freezing_rain", [(6, 18, 100)]),
        ("Thunderstorms in the morning and at dusk.", "thunder", [(6, 18, 100)]),
        ("Thunderstorms except in the morning.", "thunder", [(6, 18, 100)]),
        ("Snow and blowing snow in the afternoon.", "falling_snow", [(6, 18, 100)]),
        ("Risk of a severe thunderstorm with hail.", "hail", [(6, 18, 40)]),
        ("Becoming cloudy near noon then periods of ice pellets.", "sleet", [(6, 10, 25), (10, 18, 100)]),
        ("Wind gusting to 70 in thunderstorms.", "thunder", [(6, 18, 100)]),
    ],
)
def test_a_days_text_is_placed_in_its_hours(text, measure, expected):
    assert placed("Tuesday", text, measure) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Freezing rain ending this evening.", [(18, 25, 100), (25, 30, 25)]),
        ("Snow changing to freezing rain after midnight.", [(18, 23, 25), (23, 30, 100)]),
        ("Freezing rain mixed with snow beginning near midnight.", [(18, 22, 25), (22, 30, 100)]),
        ("Risk of freezing drizzle before morning.", [(18, 26, 25), (26, 30, 40)]),
        ("Snow changing to rain with freezing rain this evening.", [(18, 30, 100)]),
        ("Freezing rain ending in the morning.", [(18, 30, 100)]),
    ],
)
def test_a_nights_text_is_placed_in_its_hours(text, expected):
    assert placed("Tuesday night", text, "freezing_rain") == expected


@pytest.mark.anyio
async def test_ice_is_remembered_for_days_in_one_forecast(harness):
    def weather(latitude, longitude, hour):
        return always(temperature_c=-5, freezing_rain_percent=90 * (SOON <= hour < SOON + 3 * HOUR))()

    harness.world.weather = weather
    for _ in range(6):
        await harness.verdict(TORONTO, harness.clock() + 2 * HOUR)
        harness.clock.advance(12 * HOUR)
    checked = await harness.service.checker.check(harness.question(TORONTO, NOW + 3 * DAY + 2 * HOUR))
    assert breached(checked.verdict) == {("icy_surface", "stop", 90)}
    hourly = [part for part in checked.weather.forecasts.parts if part.origin.kind == "forecaster"]
    assert len(hourly) == 3  # the past, this hour, and the hours to come
    assert hourly[0].origin.confirmed == harness.clock()


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("condition", "age", "stops"),
    [
        ("Freezing Rain", 0, True),
        ("Freezing Rain", 2, False),
        ("Recent Freezing Rain", 0, False),
        ("Thunderstorm with rain", 1.25, True),
        ("Hail", 1.25, True),
        ("Heavy Snow", 1.25, True),
        ("Light Snow", 1.25, False),
    ],
)
async def test_a_fresh_report_from_the_station_stops_a_job_that_is_starting(harness, condition, age, stops):
    report = {"timestamp": {"en": (NOW - age * HOUR).isoformat()}, "condition": {"en": condition}}
    harness.upstream.tamper = editing(
        "eccc", "page", lambda body: body["properties"].update(currentConditions=report)
    )
    assert (await harness.verdict(TORONTO, NOW)).status == ("stop" if stops else "go")


@pytest.mark.anyio
async def test_freezing_rain_that_only_the_station_reported_is_still_on_the_roof(harness):
    report = {"timestamp": {"en": NOW.isoformat()}, "condition": {"en": "Freezing Rain"}}
    harness.world.weather = always(temperature_c=-4, dew_point_c=-8)
    harness.upstream.tamper = editing(
        "eccc", "page", lambda body: body["properties"].update(currentConditions=report)
    )
    for _ in range(2):
        found = await harness.verdict(TORONTO, NOW + 10 * HOUR)
        assert breached(found) == {("icy_surface", "stop", 100)}
        assert found.breaches[0].source.shown_kind == "station"
        harness.clock.advance(3 * HOUR)
