"""US alerts, with each kind of fault that others have reported against api.weather.gov."""

from dataclasses import replace

import httpx
import pytest

from tests.support.faults import alerted, answering, editing, unchecked, us_alert
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, NOW, SOON
from weatherwyze.demo.weather import Box
from weatherwyze.domain.question import Position
from weatherwyze.geo.sites import find_site

pytestmark = pytest.mark.anyio
TORNADO = us_alert("Tornado Warning")


def with_fields(harness, alert=TORNADO, **fields):
    harness.world.alerts = [alert]
    harness.upstream.tamper = editing(
        "nws", "alerts", lambda body: body["features"][0]["properties"].update(fields)
    )


async def a_minute_later(harness, *alerts, minutes=1):
    harness.clock.advance(minutes * MINUTE)
    harness.world.alerts = list(alerts)
    return await harness.verdict()


@pytest.mark.parametrize("sent_as", ["polygon", "forecast", "county", "fire"])
@pytest.mark.parametrize("message_type", ["Alert", "Update"])
async def test_an_alert_is_found_however_it_is_sent(harness, sent_as, message_type):
    harness.world.alerts = [replace(TORNADO, sent_as=sent_as, message_type=message_type)]
    assert alerted(await harness.verdict()) == [("Tornado Warning", "stop")]
    assert (await harness.verdict(CHICAGO)).status == "go"
    assert harness.upstream.requests["nws", "alerts"] == 1


async def test_a_polygon_decides_over_its_counties_and_reaches_10_km_for_a_postal_code(harness):
    async def statuses(km_north):
        site = find_site(None, None, "48226")
        south = site.position.latitude + km_north / 111.2
        harness.world.alerts = [
            replace(TORNADO, sent_as="polygon", area=Box(south, -83.2, south + 0.02, -82.9))
        ]
        harness.clock.advance(MINUTE)
        checker = harness.service.checker
        by_code = await checker.check(checker.question(site, SOON, SOON + HOUR, "roofing"))
        return by_code.verdict.status, (await harness.verdict(Position(*site.position))).status

    assert await statuses(10.5) == ("go", "go")
    assert await statuses(9.5) == ("stop", "go")


@pytest.mark.parametrize(
    "reply",
    [
        {"status": 400, "json": {"title": "Bad Request"}},
        {"status": 200, "json": {}},
        {"status": 200, "json": {"features": None}},
        {"status": 200, "text": "<html>"},
        {"status": 200, "json": {"features": [], "pagination": {"next": "/alerts?cursor=2"}}},
        {"status": 200, "json": {"features": [{"renamed": number} for number in range(4)]}},
        {"status": 200, "json": {"features": []}, "headers": {"Age": "600"}},
    ],
)
async def test_only_a_whole_fresh_list_can_mean_no_alerts(harness, reply):
    harness.upstream.tamper = answering("nws", "alerts", **reply)
    assert {measure for measure, _ in unchecked(await harness.verdict())} == {"alerts"}


async def test_the_hazard_outlasts_its_bulletin(harness):
    harness.world.alerts = [us_alert("High Wind Warning", SOON, SOON + 9 * HOUR, expires=NOW - HOUR)]
    (found,) = (await harness.verdict(start=SOON + 6 * HOUR)).alerts
    assert found.hazard == (SOON, SOON + 9 * HOUR)


async def test_a_listed_statement_is_not_over_because_it_expired(harness):
    harness.world.alerts = [us_alert("Special Weather Statement", NOW - 2 * HOUR, None, expires=NOW - HOUR)]
    assert (await harness.verdict(start=NOW)).status == "caution"


async def test_an_unlisted_name_is_no_all_clear(harness):
    harness.world.alerts = [us_alert("Ash Devil Advisory", severity="Minor")]
    assert alerted(await harness.verdict()) == [("Ash Devil Advisory", "caution")]


@pytest.mark.parametrize(
    "fields",
    [
        {"status": "Test"},
        {"messageType": "Cancel"},
        {"urgency": "Past", "parameters": {"VTEC": ["/O.UPG.KDTX.TO.W.0001.270302T1310Z-270303T1310Z/"]}},
    ],
)
async def test_tests_cancellations_and_upgraded_alerts_are_not_live(harness, fields):
    with_fields(harness, **fields)
    assert (await harness.verdict()).status == "go"


async def test_one_absence_is_no_cancellation(harness):
    await a_minute_later(harness, TORNADO)
    assert (await a_minute_later(harness)).status == "stop"
    assert (await a_minute_later(harness, minutes=9)).status == "stop"
    assert (await a_minute_later(harness)).status == "go"


async def test_a_cancellation_ends_it_at_once(harness):
    await a_minute_later(harness, TORNADO)
    cancel = replace(TORNADO, id="cancel", message_type="Cancel", vtec_action="CAN", references=(TORNADO.id,))
    assert (await a_minute_later(harness, cancel)).status == "go"
    assert (await a_minute_later(harness)).status == "go"


async def test_a_cancellation_for_other_zones_ends_nothing_here(harness):
    cancel = replace(
        TORNADO, id="cancel", message_type="Cancel", references=(TORNADO.id,), area=Box.around(*CHICAGO)
    )
    assert (await a_minute_later(harness, TORNADO, cancel)).status == "stop"


async def test_an_update_replaces_what_it_refers_to(harness):
    await a_minute_later(harness, TORNADO)
    shorter = replace(TORNADO, id="update", message_type="Update", references=(TORNADO.id,), end=SOON)
    assert (await a_minute_later(harness, shorter)).status == "go"


async def test_a_known_warning_holds_through_an_outage(harness):
    await a_minute_later(harness, TORNADO)
    harness.upstream.tamper = answering("nws", "alerts")
    verdict = await a_minute_later(harness, minutes=60)
    assert (verdict.status, unchecked(verdict)) == ("stop", {("alerts", "source_unavailable")})


async def test_a_polygon_warning_is_heard_when_the_point_is_down(harness):
    harness.world.alerts = [replace(TORNADO, sent_as="polygon")]
    harness.upstream.tamper = answering("nws", "point")
    assert (await harness.verdict()).status == "stop"


@pytest.mark.parametrize(
    "fields",
    [
        {"onset": "soon", "ends": "later"},
        {"onset": None, "effective": None},
        {"event": None},
        {"affectedZones": []},
        {"onset": "2027-03-09T00:00:00Z"},
    ],
)
async def test_a_damaged_warning_still_stops_its_own_place_alone(harness, fields):
    with_fields(harness, **fields)
    assert [(await harness.verdict(place)).status for place in (DETROIT, CHICAGO)] == ["stop", "go"]


@pytest.mark.parametrize(
    ("clue", "status"),
    [
        ({"geocode": {"SAME": ["026163"]}}, "stop"),
        ({"geocode": {"SAME": ["026000"]}}, "stop"),
        ({"geocode": {"SAME": ["026001"]}}, "go"),
        ({"geocode": {}, "senderName": "NWS Detroit/Pontiac MI"}, "unknown"),
    ],
)
async def test_a_warning_with_no_zones_is_placed_by_county_code_or_else_by_office(harness, clue, status):
    county = "https://api.weather.gov/zones/county/MIC163"
    harness.upstream.tamper = editing("nws", "point", lambda body: body["properties"].update(county=county))
    await harness.verdict()
    harness.clock.advance(MINUTE)
    with_fields(harness, affectedZones=None, **clue)
    assert [(await harness.verdict(place)).status for place in (DETROIT, CHICAGO)] == [status, "go"]


async def test_an_alert_that_names_no_place_is_mentioned_and_greys_nothing(harness):
    with_fields(
        harness, us_alert("Civil Emergency Message"), affectedZones=[], geocode={}, senderName="County"
    )
    reply = await harness.report(CHICAGO)
    assert reply["status"] == "go" and "an alert’s place or time is unreadable" in reply["summary"]


async def test_a_broken_polygon_falls_back_to_zones(harness):
    harness.world.alerts = [replace(TORNADO, sent_as="polygon")]
    broken = {"type": "Polygon", "coordinates": [[[1, 2]]]}
    harness.upstream.tamper = editing(
        "nws", "alerts", lambda body: body["features"][0].update(geometry=broken)
    )
    assert (await harness.verdict()).status == "stop"


async def test_the_official_text_is_passed_on_unaltered(harness):
    text = "* WHAT...<b>Invented</b> winds {of} 60 mph.\n\nStay inside."
    with_fields(harness, headline=None, description=text, instruction=None)
    assert (await harness.report())["alerts"][0]["text"] == text


async def test_the_request_filters_on_status_alone(harness):
    queries = []
    harness.upstream.tamper = lambda request, response: queries.append(request.url) or response
    await harness.verdict()
    assert httpx.URL("https://api.weather.gov/alerts/active?status=actual") in queries


async def test_a_partial_cancellation_leaves_the_polygon_that_it_carries_warned(harness):
    warning = replace(TORNADO, sent_as="polygon")
    cancel = replace(warning, id="cancel", message_type="Cancel", vtec_action="CAN", references=(warning.id,))
    other_county = ["https://api.weather.gov/zones/county/MIC001"]
    harness.upstream.tamper = editing(
        "nws", "alerts", lambda body: body["features"][-1]["properties"].update(affectedZones=other_county)
    )
    assert (await a_minute_later(harness, warning, cancel)).status == "stop"
    assert (await a_minute_later(harness, cancel)).status == "stop"


async def test_a_polygon_with_nothing_readable_about_it_clears_nothing_inside(harness):
    harness.world.alerts = [replace(TORNADO, sent_as="polygon")]
    harness.upstream.tamper = editing(
        "nws", "alerts", lambda body: body["features"][0].update(properties=None)
    )
    assert [(await harness.verdict(place)).status for place in (DETROIT, CHICAGO)] == ["stop", "go"]


async def test_an_older_copy_of_the_list_ends_no_alert(harness):
    assert (await a_minute_later(harness, us_alert("Dense Fog Advisory"))).status == "caution"
    harness.upstream.tamper = lambda _, reply: httpx.Response(
        200, content=reply.content, headers={"Age": "300"}
    )
    assert (await a_minute_later(harness, minutes=2)).status == "caution"


async def test_a_warning_that_was_listed_beside_a_vanished_one_does_not_end_its_hold(harness):
    tomorrows = replace(TORNADO, id="another", start=SOON + 20 * HOUR, end=SOON + 21 * HOUR)

    def one_thread(body):
        for feature in body["features"]:
            feature["properties"]["parameters"] = body["features"][-1]["properties"]["parameters"]

    harness.upstream.tamper = editing("nws", "alerts", one_thread)
    assert (await a_minute_later(harness, TORNADO, tomorrows)).status == "stop"
    assert (await a_minute_later(harness, tomorrows)).status == "stop"
    assert (await a_minute_later(harness, tomorrows, minutes=10)).status == "go"


STATEMENT = us_alert("Special Weather Statement", NOW, None, expires=SOON + HOUR)


@pytest.mark.parametrize(
    ("parameters", "description", "level"),
    [
        ({"maxWindGust": ["50 MPH"]}, "A shower.", "stop"),
        ({"maxWindGust": ["20 MPH"]}, "A shower, moving east at 50 mph.", "caution"),
        ({"maxWindGust": ["strong"]}, "Gusts up to 50 mph.", "stop"),
        ({"eventMotionDescription": ["storm"]}, "A thunderstorm may drop hail.", "stop"),
        ({}, "Fog in the valleys.", "caution"),
    ],
)
async def test_a_statements_gust_or_thunderstorm_stops_work(harness, parameters, description, level):
    with_fields(harness, STATEMENT, parameters=parameters, description=description)
    assert alerted(await harness.verdict()) == [("Special Weather Statement", level)]
    assert (await harness.verdict(start=SOON + HOUR)).status == "go"


async def test_a_statement_lasts_through_the_last_day_that_it_names(harness):
    with_fields(harness, STATEMENT, parameters={}, description="Fog today, and again tomorrow.")
    assert [(await harness.verdict(start=SOON + days * DAY)).status for days in (1, 2)] == ["caution", "go"]


@pytest.mark.parametrize(
    ("banner", "statuses"),
    [("IN EFFECT UNTIL 5 PM EST THURSDAY", ["caution", "go"]), ("FOR SMOKE", ["caution", "caution"])],
)
async def test_an_air_quality_alert_lasts_as_long_as_its_headline_says(harness, banner, statuses):
    with_fields(harness, STATEMENT, event="Air Quality Alert", parameters={"NWSheadline": [banner]})
    assert [(await harness.verdict(start=SOON + days * DAY)).status for days in (2, 3)] == statuses


@pytest.mark.parametrize(
    ("event", "counties", "status"),
    [
        ("Special Weather Statement", [], "caution"),
        ("Special Weather Statement", ["026163"], "caution"),
        ("Special Weather Statement", ["026001"], "go"),
        ("Winter Storm Warning", ["026163"], "go"),
    ],
)
async def test_a_fire_zone_linked_as_a_forecast_zone(harness, event, counties, status):
    zones = "https://api.weather.gov/zones"
    links = {"county": f"{zones}/county/MIC163", "fireWeatherZone": f"{zones}/fire/MIZ910"}
    harness.upstream.tamper = editing("nws", "point", lambda body: body["properties"].update(links))
    await harness.verdict()
    harness.clock.advance(MINUTE)
    with_fields(
        harness, us_alert(event), affectedZones=[f"{zones}/forecast/MIZ910"], geocode={"SAME": counties}
    )
    assert (await harness.verdict()).status == status


async def test_a_slow_list_does_not_shorten_the_hold(harness):
    def slowly(_, reply):
        harness.clock.advance(MINUTE / 6)
        return reply

    await a_minute_later(harness, TORNADO)
    harness.upstream.tamper = slowly
    await a_minute_later(harness)
    harness.upstream.tamper = None
    assert (await a_minute_later(harness, minutes=9.9)).status == "stop"
    assert (await a_minute_later(harness)).status == "go"
