"""The invented services say what their world holds, in the real shapes, and refuse bad requests."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import httpx
import pytest

from tests.support.loopback import loopback
from weatherwyze.demo import indices
from weatherwyze.demo.model_layers import LAYERS
from weatherwyze.demo.places import TOWNS, US_PLACES
from weatherwyze.demo.scenario import CHICAGO, DEMO_PLACES, DENVER, DETROIT, FARGO, WINDSOR, demo_world
from weatherwyze.demo.services import InventedServices
from weatherwyze.demo.weather import HOUR, Box, Conditions, InventedAlert, World

NOON = datetime(2027, 1, 5, 12, tzinfo=UTC)  # a Tuesday
NOW = NOON + timedelta(minutes=20)
CITIES, CA_ALERTS = "/collections/citypageweather-realtime/items", "/collections/weather-alerts/items"
WIND = InventedAlert("wind", "US", "High Wind Warning", Box.around(42.33, -83.05, 0.1), NOON, NOON + 9 * HOUR)
ICE = InventedAlert("ice", "CA", "freezing rain warning", Box.around(45.5, -73.57), NOON, NOON + 9 * HOUR)


@pytest.fixture
def world():
    return World(lambda: NOW, towns=list(TOWNS), us_places=list(US_PLACES))


@pytest.fixture
def services(world):
    return InventedServices(world)


@pytest.fixture
def get(services):
    with httpx.Client(transport=services.transport, base_url="http://weather.example") as client:
        yield lambda url, **query: client.get(url, params=query or None)


def at_two_pm(**values):
    return lambda latitude, longitude, hour: Conditions(**values) if hour == NOON + 2 * HOUR else Conditions()


def grid(get):
    return get(get("/points/42.33,-83.05").json()["properties"]["forecastGridData"]).json()["properties"]


def runs(layer):
    return [(entry["validTime"].replace(":00:00+00:00", ""), entry["value"]) for entry in layer["values"]]


def model(get, layer, time="2027-01-05T14:00:00Z", box="52.69,-76.09,52.71,-76.07", **more):
    fixed = {
        "VERSION": "1.3.0",
        "CRS": "EPSG:4326",
        "INFO_FORMAT": "application/json",
        "WIDTH": 3,
        "HEIGHT": 3,
    }
    return get(
        "/geomet",
        REQUEST="GetFeatureInfo",
        QUERY_LAYERS=layer,
        TIME=time,
        BBOX=box,
        I=1,
        J=1,
        **fixed,
        **more,
    )


def reading(response):
    return response.json()["features"][0]["properties"]


def test_indices_match_the_published_charts():
    assert round(indices.wind_chill(Conditions(-20, wind_kmh=30), up_to_c=0)) == -33
    assert round(indices.humidex(Conditions(30, 15))) == 34
    assert round(indices.heat_index(Conditions(32.22, 23.5)) * 1.8 + 32) == 100  # 90 °F at 60 %


def test_a_point_names_the_nearest_place_and_links_to_the_host_that_was_asked(get):
    point = get("/points/46.9,-96.8").json()["properties"]
    assert point["relativeLocation"]["properties"] == {"city": "Fargo", "state": "ND"}
    assert point["forecastGridData"] == "http://weather.example/gridpoints/INV/3328,5476"


@pytest.mark.parametrize("untidy", ["42.3300,-83.05", "42.330001,-83.05"])
def test_untidy_coordinates_are_redirected(get, untidy):
    response = get(f"/points/{untidy}")
    assert (response.status_code, response.headers["Location"]) == (301, "/points/42.33,-83.05")


def test_a_grid_merges_equal_hours_and_totals_amounts_by_six(world, get):
    world.weather = at_two_pm(gust_kmh=70, rain_mm=4)
    layers = grid(get)
    assert runs(layers["windGust"]) == [
        ("2027-01-05T06/PT8H", 18),
        ("2027-01-05T14/PT1H", 70),
        ("2027-01-05T15/P7DT5H", 18),
    ]
    assert runs(layers["quantitativePrecipitation"])[:2] == [
        ("2027-01-05T06/PT6H", 0),
        ("2027-01-05T12/PT6H", 4),
    ]
    assert runs(layers["heatIndex"]) == runs(layers["windChill"]) == [("2027-01-05T06/P7DT14H", None)]


def test_a_lacking_value_is_a_hole_or_an_empty_layer(world, get):
    world.weather = at_two_pm(gust_kmh=None)
    assert [time for time, _ in runs(grid(get)["windGust"])] == ["2027-01-05T06/PT8H", "2027-01-05T15/P7DT5H"]
    world.weather = lambda *_: Conditions(gust_kmh=None)
    assert grid(get)["windGust"] == {"values": []}


@pytest.mark.parametrize(
    ("percent", "coverage"), [(14, None), (15, "slight_chance"), (54, "chance"), (55, "likely")]
)
def test_us_words_begin_at_fifteen_percent(world, get, percent, coverage):
    world.weather = lambda *_: Conditions(thunder_percent=percent)
    assert [phrase["coverage"] for phrase in grid(get)["weather"]["values"][0]["value"]] == [coverage]


def test_forecast_age_makes_every_source_stale(world, get):
    world.forecast_age = 24 * HOUR
    assert grid(get)["updateTime"] == "2027-01-04T12:00:00+00:00"
    assert get(f"{CITIES}/qc-147").json()["properties"]["lastUpdated"] == "2027-01-04T12:00:00Z"
    assert reading(model(get, "HRDPS-WEonG_2.5km_AirTemp"))["dim_reference_time"] == "2027-01-04T06:00:00Z"


@pytest.mark.parametrize(
    ("sent_as", "key"), [("forecast", "forecastZone"), ("county", "county"), ("fire", "fireWeatherZone")]
)
def test_a_zone_alert_lists_the_zone_of_a_point_inside_it(world, get, sent_as, key):
    world.alerts = [replace(WIND, sent_as=sent_as)]
    (alert,) = get("/alerts/active").json()["features"]
    assert alert["geometry"] is None
    assert get("/points/42.33,-83.05").json()["properties"][key] in alert["properties"]["affectedZones"]
    assert get("/points/41.65,-83.54").json()["properties"][key] not in alert["properties"]["affectedZones"]


def test_us_alerts_are_filtered_as_asked_and_listed_only_in_their_time(world, get):
    world.alerts = [
        WIND,
        ICE,
        replace(WIND, id="test", status="Test"),
        replace(WIND, id="over", end=NOW),
        replace(WIND, id="unissued", issued=NOW + HOUR),
    ]
    (alert,) = get("/alerts/active", status="actual").json()["features"]
    assert alert["properties"]["expires"] < alert["properties"]["ends"] == "2027-01-05T21:00:00+00:00"
    assert len(get("/alerts/active", point="42.33,-83.05").json()["features"]) == 2
    assert get("/alerts/active", point="46.88,-96.79").json()["features"] == []
    assert (
        get("/alerts/active", limit=5).status_code
        == get("/alerts/active", status="Actual").status_code
        == 400
    )


def test_the_town_list_is_paged_at_the_cap(world, get):
    world.page_cap = 10
    first = get(CITIES, f="json", limit=1000, properties="identifier,name.en").json()
    last = get(first["links"][-1]["href"]).json()
    assert (first["numberMatched"], first["numberReturned"], last["numberReturned"]) == (15, 10, 5)
    assert [link["rel"] for link in last["links"]] == ["self"]
    assert first["features"][0]["properties"] == {
        "identifier": "on-94",
        "name": {"en": "Windsor", "fr": "Windsor"},
    }


def test_swapped_axes_or_a_wrong_filter_quietly_match_nothing(world, get):
    world.alerts = [ICE]
    assert get(CA_ALERTS, bbox="-73.6,45.4,-73.5,45.6", unknown="ignored").json()["numberMatched"] == 1
    assert get(CA_ALERTS, bbox="45.4,-73.6,45.6,-73.5").json()["numberMatched"] == 0
    assert get(CA_ALERTS, status_en="active").json()["numberMatched"] == 0
    assert get(CA_ALERTS, bbox="north").status_code == 400


def test_a_page_has_24_rows_from_the_next_hour_and_periods_from_its_issue(world, get):
    world.alerts = [ICE]
    page = get(f"{CITIES}/qc-147").json()["properties"]
    times = [row["timestamp"] for row in page["hourlyForecastGroup"]["hourlyForecasts"]]
    assert (len(times), times[0]) == (24, "2027-01-05T13:00:00Z")
    assert page["forecastGroup"]["timestamp"]["en"] == "2027-01-05T10:00:00Z"
    periods = page["forecastGroup"]["forecasts"]
    assert [period["period"]["value"]["en"] for period in periods[:3]] == [
        "Tuesday",
        "Tuesday night",
        "Wednesday",
    ]
    assert [warning["description"]["en"] for warning in page["warnings"]] == [
        "YELLOW WARNING - FREEZING RAIN"
    ]
    assert get(f"{CITIES}/on-94").json()["properties"]["warnings"] == []


@pytest.mark.parametrize(
    ("values", "condition", "gust"),
    [
        ({"thunder_percent": 29, "gust_kmh": 29}, "Partly cloudy", None),
        ({"thunder_percent": 30, "gust_kmh": 30}, "Risk of thunderstorms", 30),
        ({"freezing_rain_percent": 80}, "Freezing rain", None),
        ({"thunder_percent": None}, "Not available", None),
    ],
)
def test_a_page_is_silent_below_its_thresholds(world, get, values, condition, gust):
    world.weather = at_two_pm(**values)
    row = get(f"{CITIES}/qc-147").json()["properties"]["hourlyForecastGroup"]["hourlyForecasts"][1]
    assert (row["condition"]["en"], row["wind"].get("gust", {}).get("value", {}).get("en")) == (
        condition,
        gust,
    )


@pytest.mark.parametrize(
    ("layer", "ending"),
    [
        ("HRDPS-WEonG_2.5km_WindGust", "2027-01-05T07:00:00Z/2027-01-07T06:00:00Z/PT1H"),
        ("GDPS_15km_Precip-Accum3h", "2027-01-05T03:00:00Z/2027-01-15T00:00:00Z/PT3H"),
        ("GDPS-WEonG_15km_WindGust", ",2027-01-10T21:00:00Z,2027-01-11T00:00:00Z"),
    ],
)
def test_capabilities_give_a_range_or_a_list_of_times(get, layer, ending):
    document = ElementTree.fromstring(get("/geomet", request="GetCapabilities", layer=layer).content)
    assert document.findtext(".//{http://www.opengis.net/wms}Dimension[@name='time']").endswith(ending)


def test_model_values_come_in_the_unit_of_their_title(world, get):
    world.weather = at_two_pm(gust_kmh=72, rain_mm=2, snow_mm=10)
    gust = reading(model(get, "RDPS-WEonG_10km_WindGust"))
    assert (gust["value"], gust["title_en"]) == (20, "RDPS-WEonG - Gust [m/s] [experimental]")
    assert reading(model(get, "GDPS_15km_Precip-Accum3h", "2027-01-05T15:00:00Z"))["value"] == 3
    assert reading(model(get, "RDPS_10km_Snow-Accum1h", "2027-01-05T15:00:00Z"))["value"] == 1


def test_a_fair_day_leaves_only_thunder_and_amounts_empty(get):
    empty = {name for name in LAYERS if model(get, name, "2027-01-05T15:00:00Z").json() == {}}
    assert empty == {name for name in LAYERS if "Thunder" in name or "Accum" in name}
    assert model(get, "HRDPS-WEonG_2.5km_AirTemp", box="-76.09,52.69,-76.07,52.71").json() == {}


def test_model_errors_are_xml_with_status_200(get):
    layer = "HRDPS-WEonG_2.5km_AirTemp"
    for response, code in (
        (model(get, "GDPS.ETA_TT"), "InvalidLayersParameter"),
        (model(get, layer, "2027-01-05T14:30:00Z"), "NoMatch"),
        (model(get, layer, DIM_REFERENCE_TIME="2027-01-01T00:00:00Z"), "NoMatch"),
        (model(get, layer, box="here"), "InvalidParameterValue"),
    ):
        assert (response.status_code, ElementTree.fromstring(response.content)[0].get("code")) == (200, code)


def test_requests_are_counted_and_can_be_tampered_with(services, get):
    services.tamper = lambda request, response: (
        httpx.Response(503) if "alerts" in request.url.path else response
    )
    assert [get(url).status_code for url in ("/points/42,-83", "/points/43,-83", CA_ALERTS)] == [
        200,
        200,
        503,
    ]
    assert services.requests == {("nws", "point"): 2, ("eccc", "alerts"): 1}


@pytest.mark.parametrize("began", [NOW, datetime(2027, 7, 20, 3, 59, tzinfo=UTC)])
@pytest.mark.parametrize("hours_later", [0, 1, 9, 20])
def test_the_demo_still_tells_its_stories_hours_later(began, hours_later):
    world = demo_world(lambda: began)
    now = began + hours_later * HOUR
    world.clock = lambda: now
    sky = {place: world.weather(place.latitude, place.longitude, now) for place in DEMO_PLACES}
    assert sky[DETROIT].gust_kmh < 25 < 42 < sky[WINDSOR].gust_kmh
    assert sky[FARGO].gust_kmh > 65 and sky[FARGO].temperature_c < -28.9
    assert sky[DENVER].gust_kmh is None
    assert (sky[CHICAGO].gust_kmh > 57) == (hours_later < 6)
    alerts = world.listed_alerts("US") + world.listed_alerts("CA")
    assert {alert.event for alert in alerts if alert.start <= now} == {
        "Severe Thunderstorm Warning",
        "Extreme Cold Warning",
        "freezing rain warning",
    }
    assert all("invented" in alert.text and "inventé" in alert.french_text for alert in alerts)


def test_loopback_passes_method_headers_and_body():
    def echo(request):
        return httpx.Response(
            201, json=[request.method, str(request.url), request.headers["X-Crew"], request.content.decode()]
        )

    with loopback(echo) as server, httpx.Client(headers={"X-Crew": "4"}, trust_env=False) as client:
        for content in (b"body", iter([b"bo", b"dy"])):
            response = client.patch(f"{server.url}/a?b=c", content=content)
            assert (response.status_code, response.json()) == (
                201,
                ["PATCH", f"{server.url}/a?b=c", "4", "body"],
            )


def test_loopback_drops_the_connection_on_a_planted_transport_error(services):
    def hang_up(request, response):
        raise httpx.ReadError("planted")

    with loopback(services.handle) as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        assert client.get("/points/42,-83").json()["properties"]["forecastGridData"].startswith(server.url)
        services.tamper = hang_up
        with pytest.raises(httpx.RemoteProtocolError):
            client.get("/points/42,-83")
