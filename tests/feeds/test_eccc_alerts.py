"""Canada's alerts, with each kind of fault that others have reported."""

from dataclasses import replace

import httpx
import pytest

from tests.support.faults import alerted, answering, canadian_alert, editing, unchecked
from tests.support.harness import DAY, HOUR, MINUTE, MONTREAL, NOW, SOON, TORONTO
from weatherwyze.demo.weather import Box
from weatherwyze.feeds.eccc.alerts import event_name

pytestmark = pytest.mark.anyio
ICE = canadian_alert("freezing rain warning", french_event="avertissement de pluie verglaçante")


def with_fields(harness, alert=ICE, **fields):
    """The feed alone carries the alert."""
    harness.world.alerts, harness.world.towns = [alert], [t for t in harness.world.towns if t.id != "on-143"]
    harness.upstream.tamper = editing(
        "eccc", "alerts", lambda body: body["features"][0]["properties"].update(fields)
    )


def on_the_page_alone(harness, alert):
    harness.world.towns = [replace(town, page_warnings=(alert,)) for town in harness.world.towns]


@pytest.mark.parametrize(
    ("status", "expected"),
    [("issued", "stop"), ("continued", "stop"), ("new word", "stop"), (None, "stop"), ("ended", "go")],
)
async def test_only_ended_alerts_are_dropped(harness, status, expected):
    with_fields(harness, status_en=status)
    assert (await harness.verdict(TORONTO)).status == expected


@pytest.mark.parametrize(
    ("title", "kind", "name"),
    [
        ("YELLOW WARNING - COLD", "warning", "Cold warning"),
        ("ORANGE WATCH - SEVERE THUNDERSTORM", None, "Severe thunderstorm watch"),
        ("FREEZING RAIN WARNING  IN EFFECT", "warning", "Freezing rain warning"),
        ("special weather statement", "statement", "Special weather statement"),
        ("fog advisory", "warning", "Fog warning"),
        ("", None, "Unnamed warning"),
    ],
)
def test_hazard_type_and_colour_are_read_apart(title, kind, name):
    assert event_name(title, kind) == name


@pytest.mark.parametrize(
    ("event", "colour", "level"),
    [
        ("severe thunderstorm warning", "yellow", "stop"),
        ("heat warning", "red", "stop"),
        ("heat warning", "yellow", "caution"),
        ("special weather statement", None, "caution"),
        ("frost advisory", "yellow", "note"),
        ("moose warning", "yellow", "stop"),
        ("moose advisory", None, "caution"),
    ],
)
async def test_every_kind_of_alert_reaches_the_dispatcher_once(harness, event, colour, level):
    harness.world.alerts = [canadian_alert(event, colour=colour)]
    assert alerted(await harness.verdict(TORONTO)) == [(event.capitalize(), level)]
    assert alerted(await harness.verdict(MONTREAL)) == []


async def test_thirteen_copies_are_one_alert(harness):
    harness.world.alerts = [replace(ICE, id=str(number)) for number in range(13)]
    assert alerted(await harness.verdict(TORONTO)) == [("Freezing rain warning", "stop")]


@pytest.mark.parametrize("field", ["expiration_datetime", "event_end_datetime"])
async def test_the_later_of_the_two_ends_counts(harness, field):
    with_fields(harness, replace(ICE, end=SOON, expires=SOON), **{field: (SOON + HOUR).isoformat()})
    assert (await harness.verdict(TORONTO)).status == "stop"
    assert (await harness.verdict(TORONTO, SOON + HOUR)).status == "go"


async def test_french_readers_get_ecccs_own_french(harness):
    harness.world.alerts = [ICE]
    (found,) = (await harness.report(TORONTO, language="fr"))["alerts"]
    assert (found["event"], found["text"]) == ("Avertissement de pluie verglaçante", ICE.french_text)


async def test_a_warning_on_the_page_that_the_feed_lacks_counts(harness):
    on_the_page_alone(harness, replace(ICE, expires=NOW + HOUR))
    assert alerted(await harness.verdict(TORONTO, SOON + 6 * HOUR)) == [("Freezing rain warning", "stop")]


async def test_a_warning_on_the_page_counts_when_the_feed_is_down(harness):
    harness.world.alerts = [ICE]
    harness.upstream.tamper = answering("eccc", "alerts")
    verdict = await harness.verdict(TORONTO)
    assert (verdict.status, unchecked(verdict)) == ("stop", {("alerts", "source_unavailable")})


async def test_an_ended_entry_on_the_page_is_not_live(harness):
    on_the_page_alone(harness, replace(ICE, message_type="Cancel"))
    assert (await harness.verdict(TORONTO)).status == "go"


async def test_the_feeds_polygon_and_times_decide_where_it_has_the_warning(harness):
    town = next(town for town in harness.world.towns if town.id == "on-143")
    harness.world.alerts = [
        replace(ICE, area=Box.around(town.latitude, town.longitude, 0.02), end=SOON + 5 * HOUR)
    ]
    at_the_town, outside = (town.latitude, town.longitude), (town.latitude + 0.05, town.longitude)
    assert [(await harness.verdict(place)).status for place in (at_the_town, outside)] == ["stop", "go"]
    assert (await harness.verdict(at_the_town, SOON + 6 * HOUR)).status == "go"


async def test_a_partial_feed_can_stop_work_and_clears_none(harness):
    harness.world.alerts, harness.world.towns = [ICE, canadian_alert("fog advisory")], []
    harness.world.page_cap = 1
    harness.upstream.tamper = lambda request, response: (
        httpx.Response(500) if "offset" in request.url.params else response
    )
    assert (await harness.verdict(TORONTO)).status == "stop"
    assert ("alerts", "incomplete_list") in unchecked(await harness.verdict(MONTREAL, SOON + 2 * DAY))


async def test_a_warning_with_no_shape_blocks_its_province_alone(harness):
    harness.world.alerts = [canadian_alert("tornado warning", around=(48.0, -85.0))]

    def lose_the_shape(body):
        body["features"][0]["geometry"] = None
        body["features"][0]["properties"]["province"] = "ON"

    harness.upstream.tamper = editing("eccc", "alerts", lose_the_shape)
    assert [(await harness.verdict(place)).status for place in (TORONTO, MONTREAL)] == ["unknown", "go"]


async def test_a_warning_that_vanishes_holds_and_one_that_ends_does_not(harness):
    harness.world.towns = [town for town in harness.world.towns if town.id != "on-143"]
    statuses = []
    for alerts in ([ICE], [], [replace(ICE, message_type="Cancel")]):
        harness.world.alerts = alerts
        statuses.append((await harness.verdict(TORONTO)).status)
        harness.clock.advance(MINUTE)
    assert statuses == ["stop", "stop", "go"]


async def test_a_lagging_feed_does_not_hide_the_pages_longer_warning(harness):
    lagging = replace(ICE, issued=NOW - 14 * HOUR, end=NOW + HOUR)
    on_the_page_alone(harness, replace(ICE, id="new", issued=NOW - 10 * MINUTE, expires=NOW + 16 * HOUR))
    harness.world.alerts = [lagging]
    assert (await harness.verdict(TORONTO, SOON + 8 * HOUR)).status == "stop"


@pytest.mark.parametrize("event", ["severe thunderstorm warning", "tornado warning"])
async def test_a_storms_warning_on_the_page_does_not_stop_tomorrow(harness, event):
    on_the_page_alone(harness, canadian_alert(event, expires=NOW + HOUR))
    assert (await harness.verdict(TORONTO, NOW)).status == "stop"
    assert alerted(await harness.verdict(TORONTO, NOW + 18 * HOUR)) == []


@pytest.mark.parametrize("on_page", [False, True])
@pytest.mark.parametrize(
    ("colour", "level"), [("yellow", "caution"), ("orange", "stop"), ("red", "stop"), (None, "stop")]
)
async def test_only_a_yellow_storm_surge_warning_is_a_coastal_flood(harness, colour, level, on_page):
    surge = canadian_alert("storm surge warning", colour=colour)
    if on_page:
        on_the_page_alone(harness, surge)
    else:
        harness.world.alerts = [surge]
    assert alerted(await harness.verdict(TORONTO)) == [("Storm surge warning", level)]


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("Strong winds today.\n\nWhat:\nWesterly gusts of 70 to 80 km/h.", "stop"),
        ("A line of thunderstorms is crossing the lake.", "stop"),
        ("Thunderstorms are possible on Friday.", "caution"),
    ],
)
async def test_a_statements_text_can_stop_work(harness, text, level):
    with_fields(harness, canadian_alert("special weather statement", colour=None), alert_text_en=text)
    assert alerted(await harness.verdict(TORONTO)) == [("Special weather statement", level)]
