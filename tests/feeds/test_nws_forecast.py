"""The US forecast, with each kind of fault that others have reported against api.weather.gov."""

import httpx
import pytest

from tests.support.faults import always, answering, breached, causes, editing, unchecked
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, NOW, SOON
from weatherwyze.demo.services import classify
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Position
from weatherwyze.feeds.nws.points import point_path

pytestmark = pytest.mark.anyio
ALL_DAY = "2027-03-02T06:00:00+00:00/P1D"


def layer(value, uom=None, time=ALL_DAY):
    return {"values": [{"validTime": time, "value": value}]} | ({"uom": uom} if uom else {})


def words(*items):
    return layer([{"coverage": coverage, "weather": weather} for coverage, weather in items])


def with_layers(harness, **layers):
    harness.upstream.tamper = editing("nws", "grid", lambda body: body["properties"].update(layers))


async def readings(harness, measure):
    checked = await harness.service.checker.check(harness.question())
    series = checked.weather.forecasts.parts[0].values[measure]
    return [(low, high) for _, low, high in series.touching(checked.verdict.window)]


async def test_a_fair_day_is_a_go_and_a_warm_check_makes_no_request(harness):
    verdict = await harness.verdict()
    assert (verdict.status, verdict.gaps, verdict.sources[0].origin.name) == ("go", (), "Detroit, MI")
    await harness.verdict(start=SOON + DAY, work="crane")
    assert harness.upstream.requests == {("nws", "point"): 1, ("nws", "grid"): 1, ("nws", "alerts"): 1}


def test_coordinates_are_written_as_nws_wants_them():
    assert point_path(Position(42.40001, -80.0)) == "/points/42.4,-80"


@pytest.mark.parametrize(
    ("uom", "value"), [("unit:m_s-1", 20), ("wmoUnit:km_h-1", 72), ("wmoUnit:kt", 38.877)]
)
async def test_units_are_read_and_never_assumed(harness, uom, value):
    with_layers(harness, windGust=layer(value, uom))
    assert breached(await harness.verdict()) == {("wind_gust", "stop", 72)}


async def test_zero_is_converted_like_any_other_value(harness):
    with_layers(harness, temperature=layer(0, "wmoUnit:degF"))
    assert await readings(harness, Measure.TEMPERATURE) == [pytest.approx((-17.778, -17.778), abs=0.001)]


@pytest.mark.parametrize(
    ("gusts", "cause"),
    [
        (None, "not_forecast"),
        ({"values": []}, "not_forecast"),
        (layer(None, "wmoUnit:km_h-1"), "not_forecast"),
        (layer(10, "wmoUnit:km_h-1", "2027-03-02T06:00:00+00:00/PT12H"), "not_forecast"),
        *((layer(10, uom), "unreadable") for uom in (None, "wmoUnit:furlong", "wmoUnit:degC")),
        *((layer(value, "wmoUnit:km_h-1"), "unreadable") for value in (-9999, 9999, "10", True, [10])),
        *(
            (layer(10, "wmoUnit:km_h-1", time), "unreadable")
            for time in (7, "soon", "2027-03-02T06:00:00/P1D")
        ),
        ({"values": "none"}, "unreadable"),
    ],
)
async def test_a_bad_layer_is_a_gap_in_that_measure_alone(harness, gusts, cause):
    with_layers(harness, windGust=gusts)
    assert unchecked(await harness.verdict()) == {("wind_gust", cause)}


async def test_values_are_picked_by_time_and_not_by_position(harness):
    harness.world.weather = lambda lat, lon, hour: always(gust_kmh=90 if hour == SOON + HOUR else 10)()
    harness.upstream.tamper = editing(
        "nws", "grid", lambda body: body["properties"]["windGust"]["values"].reverse()
    )
    assert [breach.span for breach in (await harness.verdict()).breaches] == [(SOON + HOUR, SOON + 2 * HOUR)]


async def test_an_amount_is_not_repeated_for_each_hour(harness):
    with_layers(harness, quantitativePrecipitation=layer(8, "wmoUnit:mm", f"{SOON.isoformat()}/PT6H"))
    assert breached(await harness.verdict(work="excavation")) == {("rain", "caution", 8)}


@pytest.mark.parametrize(
    ("coverage", "number", "expected"),
    [
        (None, None, (0, 15)),
        (None, 5, (5, 5)),
        (None, 40, (40, 40)),
        ("chance", None, (54, 54)),
        ("chance", 27, (27, 27)),
        ("chance", 0, (54, 54)),
        ("chance", 70, (70, 70)),
        ("slight_chance", None, (24, 24)),
        ("numerous", None, (74, 74)),
        ("unheard_of", None, (100, 100)),
        ("chance", 250, (54, float("inf"))),
    ],
)
async def test_thunder_comes_from_words_and_numbers_together(harness, coverage, number, expected):
    items = [("likely", "rain"), (coverage, "thunderstorms")] if coverage else [(None, None)]
    with_layers(harness, weather=words(*items), probabilityOfThunder=layer(number))
    assert await readings(harness, Measure.THUNDER) == [expected]


@pytest.mark.parametrize(
    "weather", [None, layer([]), layer(None), layer([{}]), words(("chance", "thundersnow"))]
)
async def test_missing_or_unknown_words_are_not_silence(harness, weather):
    with_layers(harness, weather=weather, probabilityOfThunder={"values": []})
    assert {measure for measure, _ in unchecked(await harness.verdict())} == {"thunder", "freezing_rain"}


async def test_an_impossible_thunder_number_is_not_cleared_by_silence(harness):
    with_layers(harness, probabilityOfThunder=layer(250))
    assert unchecked(await harness.verdict()) == {("thunder", "unreadable")}


@pytest.mark.parametrize("word", ["freezing_rain", "freezing_drizzle"])
async def test_freezing_rain_is_read_from_words_when_the_ice_layer_is_empty(harness, word):
    with_layers(
        harness, weather=words(("definite", "snow"), ("chance", word)), iceAccumulation={"values": []}
    )
    assert ("freezing_rain", "stop", 54) in breached(await harness.verdict())


async def test_ice_that_no_word_explains_clears_nothing(harness):
    with_layers(harness, iceAccumulation=layer(2.5, "wmoUnit:mm"))
    assert {measure for measure, _ in unchecked(await harness.verdict())} == {"freezing_rain"}


@pytest.mark.parametrize(("hours", "cause"), [(-89, "stale"), (5, "unreadable")])
async def test_age_is_the_bodys_own(harness, hours, cause):
    with_layers(harness, updateTime=(NOW + hours * HOUR).isoformat())
    assert causes(await harness.verdict()) == {cause}


async def test_an_older_copy_never_replaces_a_newer_one(harness):
    harness.world.weather = always(gust_kmh=90)
    await harness.verdict()
    harness.clock.advance(31 * MINUTE)
    harness.world.weather, harness.world.forecast_age = always(), 5 * HOUR
    assert (await harness.verdict()).status == "stop"


async def test_a_forecast_outlasts_an_outage_for_two_hours(harness):
    await harness.verdict()
    harness.upstream.tamper = answering("nws", "grid")
    harness.clock.advance(119 * MINUTE)
    assert (await harness.verdict()).status == "go"
    harness.clock.advance(MINUTE)
    assert causes(await harness.verdict()) == {"stale"}


async def test_a_cell_that_keeps_failing_harms_no_other(harness):
    harness.upstream.tamper = answering("nws", "grid", 500)
    assert causes(await harness.verdict()) == {"source_unavailable"}
    assert harness.upstream.requests["nws", "grid"] == 3
    harness.upstream.tamper = None
    assert (await harness.verdict(CHICAGO)).status == "go"


async def test_a_point_is_refreshed_daily_and_trusted_no_longer(harness):
    await harness.verdict()
    harness.upstream.tamper = answering("nws", "point")
    harness.clock.advance(DAY)
    assert unchecked(await harness.verdict(start=SOON + DAY)) == {("alerts", "zones_unknown")}


@pytest.mark.parametrize("old_cell", ["gone", "elsewhere"])
async def test_a_reassigned_cell_is_looked_up_again(harness, old_cell):
    cells = {}

    def remember(request, response):
        if classify(request) == ("nws", "point"):
            cells[request.url.path] = response.json()["properties"]["forecastGridData"]
        return response

    harness.upstream.tamper = remember
    await harness.verdict(CHICAGO)
    (chicago,) = cells.values()
    stale_link = editing("nws", "point", lambda body: body["properties"].update(forecastGridData=chicago))

    def gone(request, response):
        return httpx.Response(404) if str(request.url) == chicago else stale_link(request, response)

    harness.clock.advance(31 * MINUTE)
    harness.upstream.tamper = gone if old_cell == "gone" else stale_link
    assert (await harness.verdict(DETROIT)).status == "unknown"
    harness.upstream.tamper = None
    harness.clock.advance(MINUTE)
    assert (await harness.verdict(DETROIT)).status == "go"


async def test_a_link_cannot_lead_to_another_origin(harness):
    hosts = set()

    def elsewhere(body):
        link = httpx.URL(body["properties"]["forecastGridData"])
        body["properties"]["forecastGridData"] = str(link.copy_with(host="elsewhere.invalid"))

    def tamper(request, response):
        hosts.add(request.url.host)
        return editing("nws", "point", elsewhere)(request, response)

    harness.upstream.tamper = tamper
    assert ((await harness.verdict()).status, hosts) == ("go", {"api.weather.gov", "aviationweather.gov"})


@pytest.mark.parametrize("link", ["forecastGridData", "forecastZone", "county", "fireWeatherZone"])
async def test_a_null_link_is_a_gap_and_is_soon_asked_for_again(harness, link):
    harness.upstream.tamper = editing("nws", "point", lambda body: body["properties"].update({link: None}))
    assert (await harness.verdict()).status == "unknown"
    harness.upstream.tamper = None
    harness.clock.advance(6 * MINUTE)
    assert (await harness.verdict()).status == "go"
