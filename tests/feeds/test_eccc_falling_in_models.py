"""What the models are asked about precipitation, heat and the hours before a job, and what that costs."""

import httpx
import pytest

from tests.support.faults import NO_MATCH, always, at_hours, breached
from tests.support.harness import DAY, HOUR, MINUTE, REMOTE, SOON, TORONTO, running
from weatherwyze.demo.model_layers import LAYERS
from weatherwyze.demo.services import classify

pytestmark = pytest.mark.anyio
FROST = {"temperature_c": -5, "dew_point_c": -10}


def watch_requests(harness):
    """A growing list of the last word of each layer whose value is asked for, with the hour in UTC."""
    asked = []

    def note(request, response):
        if classify(request) == ("geomet", "value"):
            asked.append((request.url.params["LAYERS"].rpartition("_")[2], request.url.params["TIME"][11:13]))
        return response

    harness.upstream.tamper = note
    return asked


def layer_gives(word, value):
    def tamper(request, response):
        if word not in request.url.params.get("LAYERS", ""):
            return response
        body = response.json()
        body["features"][0]["properties"]["value"] = value
        return httpx.Response(200, json=body)

    return tamper


@pytest.mark.parametrize("days", [1, 2, 4])
@pytest.mark.parametrize(
    ("weather", "expected"),
    [
        ({"rain_mm": 1}, ("precipitation", "caution", 70)),
        ({"rain_mm": 9}, ("heavy_precipitation", "stop", 70)),
        ({"snow_mm": 10, **FROST}, ("falling_snow", "caution", 70)),
        ({"visibility_m": 300, **FROST}, ("freezing_fog", "caution", 50)),
    ],
)
async def test_each_model_says_what_is_falling(harness, days, weather, expected):
    harness.world.weather = always(**weather)
    verdict = await harness.verdict(REMOTE, SOON + days * DAY)
    assert expected in breached(verdict)
    assert verdict.status == expected[1]


async def test_ice_pellets_stop_a_roof(harness):
    harness.world.weather, harness.upstream.tamper = always(rain_mm=1), layer_gives("IcePellets", 60)
    assert ("sleet", "stop", 60) in breached(await harness.verdict(REMOTE))


async def test_an_intensity_off_its_scale_is_a_gap(harness):
    harness.world.weather, harness.upstream.tamper = always(rain_mm=1), layer_gives("Intensity", 7)
    gaps = (await harness.verdict(REMOTE)).gaps
    assert [gap.cause.value for gap in gaps if gap.subject == "heavy_precipitation"] == ["unreadable"]


async def test_kinds_are_asked_for_only_around_a_wet_model_time(harness):
    harness.world.weather, asked = at_hours({SOON + 3 * HOUR: {"rain_mm": 1}}), watch_requests(harness)
    await harness.verdict(REMOTE)
    for kind in ("Snow-Prob", "IcePellets-Prob", "TotalPrecipIntensityIndex"):
        assert sorted(hour for layer, hour in asked if layer == kind) == ["17", "18", "19"]


async def test_the_last_hours_with_chances_are_still_a_go(harness):
    run = SOON.replace(hour=0)
    assert (await harness.verdict(REMOTE, run + 140 * HOUR)).status == "go"


@pytest.mark.parametrize(("place", "days"), [(TORONTO, 2), (REMOTE, 0)])
async def test_a_humidex_of_47_stops_work_beyond_the_page(harness, place, days):
    start = SOON + days * DAY
    harness.world.weather = at_hours({start + HOUR: {"temperature_c": 34, "dew_point_c": 25.3}})
    assert ("humidex", "stop", 46.7) in breached(await harness.verdict(place, start, work="outdoor"))


@pytest.mark.parametrize(("temperature", "dew_points"), [(25, 0), (26, 5)])
async def test_the_dew_point_is_asked_for_only_if_saturated_air_would_pass_a_limit(
    harness, temperature, dew_points
):
    """Saturated air has a humidex of 37.3 at 25 °C and of 39.5 at 26 °C. The caution is above 37.5."""
    harness.world.weather, asked = always(temperature_c=temperature), watch_requests(harness)
    await harness.verdict(REMOTE)
    assert sum(layer == "DewPointTemp" for layer, _ in asked) == dew_points


def ice_storm(ends, **afterwards):
    storm = {"freezing_rain_percent": 90, **FROST}
    return at_hours({ends - hour * HOUR: storm for hour in range(4)}, **afterwards)


@pytest.mark.parametrize("days", [0, 1, 4])
@pytest.mark.parametrize(("afterwards", "status"), [(FROST, "stop"), ({"temperature_c": 9}, "go")])
async def test_a_remote_roof_is_stopped_nine_hours_after_an_ice_storm_unless_it_thawed(
    harness, days, afterwards, status
):
    start = SOON + days * DAY
    harness.world.weather = ice_storm(start - 9 * HOUR, **afterwards)
    verdict = await harness.verdict(REMOTE, start)
    assert verdict.status == status
    assert breached(verdict) == ({("icy_surface", "stop", 90)} if status == "stop" else set())


@pytest.mark.parametrize("hour", [0, 1, 2])
@pytest.mark.parametrize(
    ("work", "hours_before", "level"),
    [("roofing", 6, "stop"), ("roofing", 36, "stop"), ("outdoor", 6, "caution")],
)
async def test_one_hour_of_freezing_rain_is_found_whichever_it_is(harness, work, hours_before, level, hour):
    start = SOON + 2 * DAY
    burst = {start - (hours_before + hour) * HOUR: {"freezing_rain_percent": 90, **FROST}}
    harness.world.weather = at_hours(burst, **FROST)
    assert breached(await harness.verdict(REMOTE, start, work=work)) == {("icy_surface", level, 90)}


@pytest.mark.parametrize("hours_before", [5, 6, 7])
async def test_an_hour_of_ice_at_dawn_is_found_before_a_cool_morning(harness, hours_before):
    start = SOON + DAY
    night = {start - hour * HOUR: FROST for hour in range(1, 12)}
    burst = {start - hours_before * HOUR: {"freezing_rain_percent": 90, **FROST}}
    harness.world.weather = at_hours(night | burst, temperature_c=9)
    assert breached(await harness.verdict(REMOTE, start)) == {("icy_surface", "stop", 90)}


@pytest.mark.parametrize("hours_before", [6, 7, 8])
async def test_one_hour_of_sleet_stops_a_roof_whichever_it_is(harness, hours_before):
    harness.world.weather = at_hours({SOON + DAY - hours_before * HOUR: {"sleet_percent": 90}}, **FROST)
    assert breached(await harness.verdict(REMOTE, SOON + DAY)) == {("icy_surface", "stop", 90)}


async def test_an_earlier_ice_storm_stops_a_roof_that_is_just_above_freezing(harness):
    start = SOON + 2 * DAY
    frost = {start - hour * HOUR: FROST for hour in range(1, 26)}
    storm = {start - hour * HOUR: {"freezing_rain_percent": 90, **FROST} for hour in range(26, 30)}
    harness.world.weather = at_hours(frost | storm, temperature_c=1, dew_point_c=-5)
    assert breached(await harness.verdict(REMOTE, start)) == {("icy_surface", "stop", 90)}


@pytest.mark.parametrize(
    ("layer", "hours_before"), [("FreezingPrecip", 30), ("IcePellets", 12), ("_Precip", 12)]
)
async def test_a_cold_roof_is_no_go_when_the_hours_that_iced_it_could_not_be_read(
    harness, layer, hours_before
):
    def refuse(request, response):
        asked = request.url.params
        is_lost = layer in asked.get("LAYERS", "") and asked.get("TIME", "Z") < f"{start - 8 * HOUR:%FT%H}"
        return httpx.Response(200, text=NO_MATCH) if is_lost else response

    start, fall = SOON + 2 * DAY, "freezing_rain_percent" if layer == "FreezingPrecip" else "sleet_percent"
    harness.world.weather = at_hours({start - hours_before * HOUR: {fall: 90}}, **FROST)
    harness.upstream.tamper = refuse
    verdict = await harness.verdict(REMOTE, start)
    assert verdict.status == "unknown"
    assert [gap.subject for gap in verdict.gaps if gap.blocking] == ["icy_surface"]


async def test_last_nights_snow_lies_on_a_remote_roof(harness):
    harness.world.weather = at_hours({SOON - h * HOUR: {"snow_mm": 30} for h in range(9, 17)}, **FROST)
    assert breached(await harness.verdict(REMOTE, SOON)) == {("snowy_surface", "caution", 70)}


async def test_ice_that_was_read_days_ago_still_lies(harness):
    harness.world.weather = ice_storm(SOON + 3 * HOUR, **FROST)
    await harness.verdict(REMOTE)
    harness.clock.advance(3 * DAY)
    assert breached(await harness.verdict(REMOTE, SOON + 3 * DAY)) == {("icy_surface", "stop", 90)}


async def test_memory_of_the_newest_runs_past_hours_does_not_grey_tomorrow(harness):
    harness.world.weather = always(**FROST)
    await harness.verdict(REMOTE)
    assert (await harness.verdict(REMOTE, SOON + DAY)).status == "go"


async def test_the_models_show_the_thaw_after_ice_in_the_pages_words(harness):
    harness.world.weather = ice_storm(SOON + 36 * HOUR, temperature_c=8)
    assert (await harness.verdict(TORONTO, SOON + 3 * DAY)).status == "go"


@pytest.mark.parametrize(
    ("place", "weather", "tomorrow", "day_four"),
    [
        (TORONTO, {}, 39, 50),
        (TORONTO, FROST, 46, 56),
        (REMOTE, {}, 43, 50),
        (REMOTE, {"temperature_c": 10}, 59, 66),
        (REMOTE, FROST, 92, 147),
        (REMOTE, {"snow_mm": 10, **FROST}, 147, 205),
    ],
)
async def test_the_values_that_a_four_hour_roof_costs(tmp_path, place, weather, tomorrow, day_four):
    spent = []
    for days in (1, 3):
        # In one database, the second check would find the first one's values.
        async with running(database_url=f"sqlite:///{tmp_path}/{days}.db") as harness:
            harness.world.weather = always(**weather)
            await harness.verdict(place, SOON + days * DAY)
            spent.append(harness.upstream.requests["geomet", "value"])
    assert spent == [tomorrow, day_four]


async def test_a_remote_roof_is_still_stopped_on_the_second_day_of_frost(harness):
    harness.world.weather = ice_storm(SOON + 18 * HOUR, **FROST)
    assert breached(await harness.verdict(REMOTE, SOON + 2 * DAY)) == {("icy_surface", "stop", 90)}


async def test_a_failed_new_run_does_not_grey_a_cold_roof_for_hours_that_nobody_asked_about(harness):
    """GDPS gives every third hour by then, and the day before this job begins between two of them."""
    harness.world.weather, start = always(**FROST), SOON + 5 * DAY + HOUR
    model = LAYERS["GDPS-WEonG_15km_Precip-Prob"].model
    first = model.runs(harness.world)[-1]
    while model.runs(harness.world)[-1] == first:
        harness.clock.advance(10 * MINUTE)
    harness.clock.advance(-20 * MINUTE)
    assert (await harness.verdict(REMOTE, start)).status == "go"
    harness.clock.advance(35 * MINUTE)
    harness.upstream.tamper = lambda request, response: (
        httpx.Response(200, text=NO_MATCH) if classify(request) == ("geomet", "value") else response
    )
    assert (await harness.verdict(REMOTE, start)).status == "go"
