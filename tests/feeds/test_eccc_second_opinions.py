"""A weaker or older forecast must not lift what a better one has called."""

import re
from datetime import datetime

import httpx
import pytest

from tests.support.faults import NO_MATCH, always, at_hours, breached, canadian_alert, editing, unchecked
from tests.support.harness import DAY, HOUR, MINUTE, NOW, REMOTE, SOON, TORONTO, running
from weatherwyze.demo.services import classify
from weatherwyze.demo.weather import zulu
from weatherwyze.domain.question import Position
from weatherwyze.feeds.eccc.cities import City, CityList

pytestmark = pytest.mark.anyio


def model_winds(metres_a_second):
    def edit(body):
        for feature in body.get("features", ()):
            if "m/s" in feature["properties"]["title_en"]:
                feature["properties"]["value"] = metres_a_second

    return editing("geomet", "value", edit)


def gale_in(name, start):
    """In the models' answers to requests whose parameter `name` begins with `start`."""
    return lambda request, response: (
        model_winds(25.0)(request, response)
        if request.url.params.get(name, "").startswith(start)
        else response
    )


def calm_models_and_page(change):
    return lambda request, response: (
        change(response) if classify(request) == ("eccc", "page") else model_winds(3.0)(request, response)
    )


async def test_a_run_that_goes_backwards_lifts_no_stop(harness):
    harness.upstream.tamper = gale_in("DIM_REFERENCE_TIME", "2027-03-02T06")
    assert (await harness.verdict(REMOTE)).status == "stop"
    harness.clock.advance(31 * MINUTE)
    harness.world.forecast_age = 6 * HOUR
    assert (await harness.verdict(REMOTE)).status == "stop"


@pytest.mark.parametrize(("later", "hours"), [(2 * HOUR, 4), (31 * MINUTE, 3)])
async def test_a_coarser_model_lifts_no_stop_while_the_new_run_is_unreadable(harness, later, hours):
    harness.clock.advance(4 * HOUR + 30 * MINUTE)
    harness.upstream.tamper = gale_in("LAYERS", "HRDPS")
    assert (await harness.verdict(REMOTE, SOON + DAY)).status == "stop"
    harness.upstream.tamper = lambda request, response: (
        httpx.Response(200, text=NO_MATCH) if "HRDPS" in request.url.params.get("LAYERS", "") else response
    )
    harness.clock.advance(later)
    assert (await harness.verdict(REMOTE, SOON + DAY, hours)).status == "stop"


async def test_a_request_that_is_saved_lifts_no_stop(harness, monkeypatch):
    harness.upstream.tamper = gale_in("LAYERS", "RDPS")
    assert (await harness.verdict(REMOTE, SOON + 2 * DAY)).status == "stop"
    monkeypatch.setattr("weatherwyze.feeds.geomet.service.SPARE_SHARE", 0)
    harness.clock.advance(3 * HOUR)
    assert (await harness.verdict(REMOTE, SOON + 2 * DAY)).status == "stop"


async def test_the_forecasters_wind_disputes_a_calm_model_in_the_current_hour_too(harness):
    harness.world.weather, harness.upstream.tamper = always(wind_kmh=47, gust_kmh=50), model_winds(3.0)
    for later in (0, 55):
        harness.clock.advance(later * MINUTE)
        assert (await harness.verdict(TORONTO, NOW + 50 * MINUTE, 1, "outdoor")).status == "unknown"


async def test_models_do_not_clear_a_page_whose_wind_is_unreadable(harness):
    harness.world.weather = always(wind_kmh=60, gust_kmh=95)
    harness.upstream.tamper = calm_models_and_page(
        lambda page: httpx.Response(200, text=page.text.replace("km/h", "kn"))
    )
    assert (await harness.verdict(TORONTO)).status == "unknown"


@pytest.mark.parametrize(
    ("change", "status"), [(lambda page: page, "stop"), (lambda _: httpx.Response(503), "unknown")]
)
async def test_models_do_not_clear_a_gale_that_the_page_words_for_tomorrow(harness, change, status):
    harness.world.weather = always(wind_kmh=60, gust_kmh=95)
    harness.upstream.tamper = calm_models_and_page(change)
    assert (await harness.verdict(TORONTO, SOON + 27 * HOUR)).status == status


async def test_models_do_not_clear_a_gale_in_the_rows_that_a_short_page_has_lost(harness):
    def cut_short(body):
        del body["properties"]["hourlyForecastGroup"]["hourlyForecasts"][3:]

    harness.world.weather = always(gust_kmh=95)
    assert (await harness.verdict(TORONTO, SOON + 6 * HOUR)).status == "stop"
    harness.clock.advance(31 * MINUTE)
    harness.world.weather, harness.upstream.tamper = always(), editing("eccc", "page", cut_short)
    assert (await harness.verdict(TORONTO, SOON + 6 * HOUR)).status == "stop"


def test_a_site_near_a_border_may_be_in_either_province():
    places = {
        "on-1": (45.40, -75.70),
        "qc-1": (45.48, -75.70),
        "on-2": (43.65, -79.38),
        "mb-1": (49.9, -97.1),
    }
    cities = CityList([City(key, key, Position(*place)) for key, place in places.items()])
    assert sorted(cities.provinces_around(Position(45.43, -75.72))) == ["ON", "QC"]
    assert cities.provinces_around(Position(43.7, -79.4)) == ["ON"]


async def test_a_coarser_model_lifts_no_wind_chill_while_the_new_run_is_unreadable(harness):
    harness.clock.advance(4 * HOUR + 30 * MINUTE)
    harness.world.weather = always(temperature_c=-35, dew_point_c=-40, wind_kmh=30, gust_kmh=30)
    assert (await harness.verdict(REMOTE, SOON + DAY, 4, "outdoor")).status == "stop"
    harness.world.weather = always()
    harness.upstream.tamper = lambda request, response: (
        httpx.Response(200, text=NO_MATCH) if "HRDPS" in request.url.params.get("LAYERS", "") else response
    )
    harness.clock.advance(31 * MINUTE)
    assert breached(await harness.verdict(REMOTE, SOON + DAY, 3, "outdoor")) == {
        ("wind_chill", "stop", -52.1),
        ("temperature", "caution", -35),
    }


async def test_models_do_not_clear_a_gale_in_rows_whose_times_are_unreadable(harness):
    def spoil_times(page):
        body = page.json()
        for row in body["properties"]["hourlyForecastGroup"]["hourlyForecasts"][3:15]:
            row["timestamp"] = "soon"
        return httpx.Response(200, json=body)

    harness.world.weather = always(wind_kmh=60, gust_kmh=95)
    harness.upstream.tamper = calm_models_and_page(spoil_times)
    assert ("wind_gust", "unreadable") in unchecked(await harness.verdict(TORONTO, SOON + 7 * HOUR, 2))


async def test_an_older_copy_of_an_alert_does_not_replace_the_newer(harness):
    harness.world.alerts[:] = [canadian_alert("frost advisory", around=REMOTE, colour="red")]
    assert (await harness.verdict(REMOTE)).status == "stop"
    harness.world.alerts[:] = [canadian_alert("frost advisory", around=REMOTE)]
    harness.upstream.tamper = lambda _, reply: httpx.Response(
        200, content=reply.content, headers={"Age": "300"}
    )
    harness.clock.advance(2 * MINUTE)
    assert (await harness.verdict(REMOTE)).status == "stop"


async def test_a_finer_models_stop_outlasts_runs_that_were_not_read(harness, monkeypatch):
    start = SOON + 68 * HOUR
    harness.upstream.tamper = gale_in("LAYERS", "RDPS")
    assert (await harness.verdict(REMOTE, start)).status == "stop"
    monkeypatch.setattr("weatherwyze.feeds.geomet.service.SPARE_SHARE", 0)
    harness.upstream.tamper = lambda _, response: response
    for _ in range(4):
        harness.clock.advance(6 * HOUR)
        assert (await harness.verdict(REMOTE, start)).status == "stop"
    harness.clock.advance(DAY)  # near enough for the finer models to be asked again
    assert (await harness.verdict(REMOTE, start)).status == "go"


def listing_only_six_hours(prefix):
    """New runs of these layers list only their first six hours, as if the rest had not arrived."""

    def shorten(found):
        return f"{found[1]}/{zulu(datetime.fromisoformat(found[1]) + 5 * HOUR)}/PT1H"

    return lambda request, response: (
        httpx.Response(200, text=re.sub(r"([\dT:-]+Z)/[\dT:-]+Z/PT1H", shorten, response.text))
        if request.url.params.get("LAYER", "").startswith(prefix)
        else response
    )


async def test_a_run_that_lists_only_some_hours_lifts_no_stop_in_the_others(harness):
    harness.upstream.tamper = gale_in("LAYERS", "HRDPS")
    assert (await harness.verdict(REMOTE, SOON + DAY)).status == "stop"
    harness.upstream.tamper = listing_only_six_hours("HRDPS")
    for _ in range(2):
        harness.clock.advance(6 * HOUR)
        assert (await harness.verdict(REMOTE, SOON + DAY)).status == "stop"
    harness.upstream.tamper = lambda _, response: response
    harness.clock.advance(HOUR)
    assert (await harness.verdict(REMOTE, SOON + DAY)).status == "go"


@pytest.fixture
async def digging(tmp_path):
    policy = '[work.dig.limits]\nrain = { stop_above = "10 mm", lookback = "12 h" }'
    (tmp_path / "policy.toml").write_text(policy)
    async with running(policy=tmp_path / "policy.toml") as harness:
        yield harness


@pytest.mark.parametrize(("coarse_rain", "total"), [(0, 18), (3, 18), (4, 24)])
async def test_blocks_that_a_new_run_dropped_count_once(digging, coarse_rain, total):
    digging.world.weather = always(rain_mm=3)
    assert breached(await digging.verdict(REMOTE, SOON + DAY, 6, "dig")) == {("rain", "stop", 18)}
    digging.world.weather, digging.upstream.tamper = (
        always(rain_mm=coarse_rain),
        listing_only_six_hours("RDPS"),
    )
    digging.clock.advance(12 * HOUR)
    assert breached(await digging.verdict(REMOTE, SOON + DAY, 6, "dig")) == {("rain", "stop", total)}


async def test_rain_that_has_fallen_is_remembered_when_no_run_has_its_hours(digging):
    digging.world.weather = at_hours({SOON: {"rain_mm": 15}})
    await digging.verdict(REMOTE, SOON, 2, "dig")
    digging.world.weather = always()
    digging.clock.advance(12 * HOUR)
    digging.upstream.tamper = lambda request, response: (  # only the newest run is listed
        httpx.Response(200, text=re.sub(r">[\dT:-]+Z/([\dT:-]+Z)/PT(6|12)H<", r">\1<", response.text))
        if classify(request) == ("geomet", "capabilities")
        else response
    )
    assert breached(await digging.verdict(REMOTE, SOON + 11 * HOUR, 2, "dig")) == {("rain", "caution", 15)}
