import asyncio

import httpx
import pytest

from tests.support.faults import always, answering, at_hours, breached, causes, editing, unchecked
from tests.support.harness import DAY, HOUR, MINUTE, NOW, REMOTE, SOON, TORONTO, running
from weatherwyze.demo.services import classify
from weatherwyze.feeds.connect import POLITE_GEOMET_RATE
from weatherwyze.feeds.deadline import PATIENCE

pytestmark = pytest.mark.anyio
EXCEPTION = '<ogc:ServiceExceptionReport><ogc:ServiceException code="NoMatch"/></ogc:ServiceExceptionReport>'


def values_read(harness):
    return harness.upstream.requests["geomet", "value"]


def spoken_by(verdict):
    return [
        (s.origin.name, (s.span.start - SOON) / HOUR, (s.span.end - SOON) / HOUR) for s in verdict.sources
    ]


def for_layers(word, **reply):
    return lambda request, response: (
        httpx.Response(200, **reply) if word in request.url.params.get("LAYERS", "") else response
    )


def retired(prefix):
    return lambda request, response: (
        httpx.Response(200, text=EXCEPTION) if prefix in str(request.url) else response
    )


@pytest.mark.parametrize(("days", "model"), [(0, "HRDPS"), (2, "RDPS"), (4, "GDPS")])
async def test_the_best_model_that_reaches_speaks_for_a_remote_site(harness, days, model):
    verdict = await harness.verdict(REMOTE, SOON + days * DAY)
    assert (verdict.status, spoken_by(verdict)) == ("go", [(model, 24 * days, 24 * days + 4)])


async def test_the_verdict_says_which_hours_came_from_a_model(harness):
    reply = await harness.report(TORONTO, SOON + 21 * HOUR)
    assert [(s["kind"], s["start"][11:16], s["end"][11:16]) for s in reply["sources"]] == [
        ("forecaster", "07:00", "09:00"),
        ("model", "09:00", "11:00"),
    ]
    assert "Model forecast Wed 9-11 am." in reply["summary"]


async def test_a_crew_on_site_is_checked_for_the_current_hour(harness):
    assert (await harness.verdict(TORONTO, NOW - HOUR)).status == "go"


async def test_requests_are_spent_only_on_open_hours_and_only_once(harness):
    await harness.verdict(TORONTO, SOON + 6 * HOUR)
    assert values_read(harness) == 0
    await harness.verdict(REMOTE)
    # 5 times of wind, two gusts and temperature; thunder looks back 1 more, precipitation 2, freezing rain 4.
    assert values_read(harness) == 5 * 4 + 6 + 7 + 9 + 1  # one more temperature vouches for empty thunder
    before = values_read(harness)
    harness.clock.advance(31 * MINUTE)
    await harness.verdict((REMOTE[0] + 0.001, REMOTE[1]), SOON + HOUR, 2)
    assert values_read(harness) == before


async def test_a_cold_8_hour_booking_fits_the_deadline_at_the_default_rate(harness):
    for start in (SOON + 30 * MINUTE, SOON + 28 * HOUR + 30 * MINUTE):
        before = harness.upstream.requests.total()
        assert (await harness.verdict(REMOTE, start, 8)).status == "go"
        round_trips = 7  # the city list, then for two models: runs, values and witnesses
        assert (
            harness.upstream.requests.total() - before
        ) / POLITE_GEOMET_RATE + round_trips * 0.3 < PATIENCE


@pytest.mark.parametrize(
    ("peak", "expected"),
    [({"gust_kmh": 72}, ("wind_gust", "stop", 72)), ({"temperature_c": -30}, ("temperature", "stop", -30))],
)
async def test_between_two_model_times_the_worse_counts(harness, peak, expected):
    harness.world.weather = at_hours({SOON + HOUR: peak, SOON + 4 * DAY + 3 * HOUR: peak})
    for start in (SOON, SOON + HOUR + MINUTE, SOON + 4 * DAY + HOUR):
        assert expected in breached(await harness.verdict(REMOTE, start, 0.5))


async def test_the_larger_of_the_two_gust_layers_counts(harness):
    harness.world.weather = always(gust_kmh=72)

    def becalm(request, response):
        calm = editing("geomet", "value", lambda body: body["features"][0]["properties"].update(value=1.0))
        return (
            calm(request, response)
            if request.url.params.get("LAYERS", "").endswith("km_WindGust")
            else response
        )

    harness.upstream.tamper = becalm
    assert breached(await harness.verdict(REMOTE)) == {("wind_gust", "stop", 72)}


@pytest.mark.parametrize(
    "edit",
    [
        lambda feature: feature["properties"].update(time="2027-03-01T00:00:00Z"),
        lambda feature: feature["properties"].update(dim_reference_time="2027-03-01T00:00:00Z"),
        lambda feature: feature["properties"].update(title_en="Gust [knots]"),
        lambda feature: feature["properties"].update(value=-9999),
        lambda feature: feature["properties"].update(value="1"),
        lambda feature: feature["geometry"].update(coordinates=[-72.9, 52.6]),
    ],
)
async def test_an_answer_to_another_question_is_a_gap(harness, edit):
    harness.upstream.tamper = editing(
        "geomet", "value", lambda body: [edit(f) for f in body.get("features", ())]
    )
    assert causes(await harness.verdict(REMOTE)) == {"unreadable"}


@pytest.mark.parametrize(
    "reply", [{"text": EXCEPTION}, {"json": {}}, {"json": {"features": []}}, {"text": "<html>"}]
)
async def test_an_error_or_nothing_with_status_200_is_a_gap(harness, reply):
    harness.upstream.tamper = for_layers("Temp", **reply)
    verdict = await harness.verdict(REMOTE)
    # With no temperature to vouch for it, empty thunder is not nil.
    assert {measure for measure, _ in unchecked(verdict)} >= {"temperature", "thunder"}


async def test_a_retired_layer_falls_to_the_next_model(harness):
    harness.upstream.tamper = retired("HRDPS")
    verdict = await harness.verdict(REMOTE)
    assert (verdict.status, spoken_by(verdict)) == ("go", [("RDPS", 0, 4)])


async def test_a_run_over_30_hours_old_clears_nothing(harness):
    harness.world.forecast_age = 30 * HOUR
    assert causes(await harness.verdict(REMOTE)) == {"stale"}


async def test_a_run_must_be_confirmed_current_every_two_hours(harness):
    await harness.verdict(REMOTE, SOON + 6 * HOUR)
    harness.upstream.tamper = answering("geomet", "capabilities")
    harness.clock.advance(2 * HOUR)
    assert causes(await harness.verdict(REMOTE, SOON + 6 * HOUR)) == {"source_unavailable"}


@pytest.mark.parametrize(("model_gust", "open_measures"), [(10.0, set()), (4.0, {"wind_gust"})])
async def test_a_model_narrows_the_forecasters_gust_only_if_it_has_the_same_wind(
    harness, model_gust, open_measures
):
    harness.world.weather = always(wind_kmh=30, gust_kmh=36)

    def tamper(request, response):
        gust = editing(
            "geomet", "value", lambda body: body["features"][0]["properties"].update(value=model_gust)
        )
        layer = request.url.params.get("LAYERS", "")
        return gust(request, response) if "Gust" in layer or "WGE" in layer else response

    harness.upstream.tamper = tamper
    assert {
        measure for measure, _ in unchecked(await harness.verdict(TORONTO, work="aerial_lift"))
    } == open_measures


AMOUNTS = """
[work.dig.limits]
rain = { stop_above = "10 mm" }
[work.plough.limits]
snow = { stop_above = "2 cm" }
visibility = { stop_below = "400 m" }
"""


@pytest.mark.parametrize(
    ("work", "weather", "status"),
    [
        ("dig", {"rain_mm": 2}, "go"),
        ("dig", {"rain_mm": 3}, "stop"),
        ("dig", {}, "go"),
        ("plough", {}, "unknown"),
        ("plough", {"snow_mm": 100}, "stop"),
        ("plough", {"visibility_m": 100}, "stop"),
    ],
)
async def test_rain_is_totalled_and_melted_snow_and_fog_only_warn(tmp_path, work, weather, status):
    (tmp_path / "policy.toml").write_text(AMOUNTS)
    async with running(policy=tmp_path / "policy.toml") as harness:
        harness.world.weather = always(**weather)
        assert (await harness.verdict(REMOTE, work=work)).status == status


async def test_every_value_is_pinned_to_a_time_and_a_run(harness):
    asked = []
    harness.upstream.tamper = lambda request, response: asked.append(request) or response
    await harness.verdict(REMOTE)
    values = [request.url.params for request in asked if classify(request) == ("geomet", "value")]
    assert {query["DIM_REFERENCE_TIME"] for query in values} == {"2027-03-02T06:00:00Z"}
    assert all("TIME" in query and query["BBOX"].startswith("52.") for query in values)


@pytest.mark.parametrize("work", ["driving", "roofing"])
async def test_one_missing_model_time_opens_both_steps_beside_it_as_one_gap(harness, work):
    harness.world.weather = at_hours({SOON + 2 * HOUR: {"temperature_c": None}})
    gaps = (await harness.verdict(REMOTE, work=work)).gaps
    assert [(gap.span, gap.blocking) for gap in gaps if gap.subject == "temperature"] == [
        ((SOON + HOUR, SOON + 3 * HOUR), True)
    ]


async def test_a_long_check_does_not_fill_the_queue_ahead_of_others(harness):
    waiting, most = set(), 0

    async def count_waiting(request):
        nonlocal most
        if classify(request) == ("geomet", "value"):
            waiting.add(request)
            await asyncio.sleep(0.002)
            most = max(most, len(waiting))
            waiting.remove(request)
        return harness.upstream.handle(request)

    harness.upstream.transport.handler = count_waiting
    assert (await harness.verdict(REMOTE, hours=24)).status == "go"
    assert 1 < most <= 12


@pytest.mark.slow
async def test_the_last_run_speaks_until_it_expires_while_a_new_one_cannot_be_read(harness):
    tomorrow = SOON + DAY
    harness.clock.advance(4 * HOUR + 30 * MINUTE)  # 20 minutes before the next run arrives
    await harness.verdict(REMOTE, tomorrow)
    harness.upstream.tamper = answering("geomet", "value")
    harness.clock.advance(2 * HOUR - MINUTE)
    assert (await harness.verdict(REMOTE, tomorrow)).status == "go"
    assert harness.service.checker.sources.health["eccc_models"].failures
    harness.clock.advance(MINUTE)
    assert causes(await harness.verdict(REMOTE, tomorrow)) == {"source_unavailable"}
