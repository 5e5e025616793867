"""Canada's city list and pages, with each kind of fault that others have reported. GeoMet is down."""

import httpx
import pytest

from tests.support.faults import always, answering, breached, causes, editing, unchecked
from tests.support.harness import DAY, HOUR, MINUTE, MONTREAL, NOW, REMOTE, SOON, TORONTO
from weatherwyze.demo.services import classify
from weatherwyze.demo.weather import Town
from weatherwyze.domain.measures import Measure
from weatherwyze.feeds.eccc.conditions import stated_chances

pytestmark = pytest.mark.anyio


def tamper_with(harness, tamper=lambda request, response: response):
    harness.upstream.tamper = lambda request, response: (
        httpx.Response(404) if classify(request)[0] == "geomet" else tamper(request, response)
    )


def edit_page(harness, edit):
    tamper_with(harness, editing("eccc", "page", lambda body: edit(body["properties"])))


def edit_rows(harness, edit):
    edit_page(harness, lambda page: [edit(row) for row in page["hourlyForecastGroup"]["hourlyForecasts"]])


def measures(verdict):
    return {measure for measure, _ in unchecked(verdict)}


@pytest.fixture(autouse=True)
async def without_models(harness):
    tamper_with(harness)


async def test_a_fair_day_is_a_go_for_every_kind_of_work(harness):
    harness.world.weather = always(temperature_c=16, wind_kmh=5, gust_kmh=10)
    assert {(await harness.verdict(TORONTO, work=work)).status for work in harness.service.policy.works} == {
        "go"
    }


async def test_the_verdict_names_the_town_its_distance_and_the_credit(harness):
    harness.world.towns = [Town("qc-147", "Montréal", MONTREAL[0] + 3 / 111.2, MONTREAL[1])]
    reply = await harness.report(MONTREAL)
    assert reply["forecast_place"] == "Montréal (3 km)" and "Montréal, 3 km away" in reply["summary"]
    assert reply["credit"].startswith("Data Source: Environment and Climate Change Canada (https://")


@pytest.mark.parametrize(("km", "status"), [(24.5, "go"), (25.5, "unknown")])
async def test_a_town_speaks_only_within_25_km(harness, km, status):
    harness.world.towns = [Town("qc-1", "Camp", REMOTE[0] + km / 111.2, REMOTE[1])]
    assert (await harness.verdict(REMOTE)).status == status


def montreal_last_of_70(harness):
    neighbours = [Town(f"qc-{number}", f"Town {number}", 45.6 + number / 1000, -73.6) for number in range(69)]
    harness.world.towns = [*neighbours, Town("qc-147", "Montréal", *MONTREAL)]


@pytest.mark.parametrize(("page_cap", "requests"), [(10_000, 1), (50, 2), (7, 10)])
async def test_the_list_is_read_to_its_end(harness, page_cap, requests):
    montreal_last_of_70(harness)
    harness.world.page_cap = page_cap
    assert (await harness.verdict(MONTREAL)).sources[0].origin.name == "Montréal"
    assert harness.upstream.requests["eccc", "towns"] == requests


@pytest.mark.parametrize(
    "edit",
    [
        lambda body: body["features"].pop(),
        lambda body: body["features"].__setitem__(-1, body["features"][0]),
        lambda body: body.pop("numberMatched"),
        lambda body: body.update(features=[], numberMatched=0),
        lambda body: body["features"][-1].update(geometry=None),
    ],
)
async def test_nothing_is_chosen_from_a_partial_list_and_no_model_stands_in(harness, edit):
    montreal_last_of_70(harness)
    harness.upstream.tamper = editing("eccc", "towns", edit)
    verdict = await harness.verdict(MONTREAL)
    assert (verdict.status, verdict.sources) == ("unknown", ())


async def test_one_damaged_city_greys_no_other_province(harness):
    def damage(body):
        places = {feature["id"]: feature["geometry"]["coordinates"] for feature in body["features"]}
        places["on-143"][0] *= -1
        places["qc-147"].clear()

    tamper_with(harness, editing("eccc", "towns", damage))
    assert [(await harness.verdict(place)).status for place in (TORONTO, MONTREAL)] == ["go", "unknown"]


async def test_the_last_complete_list_is_kept(harness):
    await harness.verdict(TORONTO)
    harness.clock.advance(2 * DAY)
    tamper_with(harness, answering("eccc", "towns", 404))
    assert (await harness.verdict(TORONTO, SOON + 2 * DAY)).status == "go"


async def test_a_missing_page_is_a_gap_and_the_operator_is_told(harness):
    tamper_with(harness, answering("eccc", "page", 404))
    assert causes(await harness.verdict(TORONTO)) == {"source_unavailable"}
    assert "answered 404" in harness.service.checker.sources.health["eccc_cities"].last_error


async def test_another_citys_page_is_refused(harness):
    edit_page(harness, lambda page: page.update(identifier="bc-74"))
    assert causes(await harness.verdict(TORONTO)) == {"unreadable"}


@pytest.mark.parametrize(
    ("speed", "status"),
    [("Calm", "go"), ("calme", "go"), ("N/A", "unknown"), (None, "unknown"), (-5, "unknown")],
)
async def test_calm_is_a_speed_and_other_words_are_not(harness, speed, status):
    edit_rows(harness, lambda row: row["wind"]["speed"]["value"].update(en=speed))
    assert (await harness.verdict(TORONTO)).status == status


@pytest.mark.parametrize(
    ("edit", "lost"),
    [
        (lambda row: row["wind"]["speed"]["units"].update(en="furlongs"), {"wind_speed", "wind_gust"}),
        (lambda row: row["wind"].update(gust={"value": {"en": "lots"}}), {"wind_gust"}),
        (lambda row: row.pop("temperature"), {"temperature", "wind_chill"}),
        (lambda row: row.pop("condition"), {"thunder", "freezing_rain"}),
        (lambda row: row["iconCode"].update(value=29), {"thunder", "freezing_rain"}),
    ],
)
async def test_a_damaged_leaf_is_a_gap_in_its_own_measures(harness, edit, lost):
    edit_rows(harness, edit)
    assert measures(await harness.verdict(TORONTO)) == lost


@pytest.mark.parametrize(("wind", "open_measures"), [(22, set()), (23, {"wind_gust"})])
async def test_an_unstated_gust_is_bounded_by_the_wind_plus_20(harness, wind, open_measures):
    harness.world.weather = always(wind_kmh=wind, gust_kmh=wind)
    assert measures(await harness.verdict(TORONTO, work="aerial_lift")) == open_measures


async def test_each_section_is_judged_on_its_own(harness):
    edit_page(
        harness, lambda page: (page.update(currentConditions={}), page["forecastGroup"].pop("forecasts"))
    )
    assert (await harness.verdict(TORONTO)).status == "go"


async def test_rows_that_come_twice_make_one_breach(harness):
    harness.world.weather = always(gust_kmh=90)
    edit_page(harness, lambda page: page["hourlyForecastGroup"]["hourlyForecasts"].__imul__(2))
    assert len((await harness.verdict(TORONTO)).breaches) == 1


@pytest.mark.parametrize(
    "edit",
    [
        lambda page: page.update(lastUpdated="2027-03-01T00:00:00Z"),
        lambda page: page["forecastGroup"]["timestamp"].update(en="2027-03-01T00:00:00Z"),
    ],
)
async def test_either_old_timestamp_makes_a_page_stale(harness, edit):
    edit_page(harness, edit)
    assert causes(await harness.verdict(TORONTO)) == {"stale"}


async def test_earlier_rows_cover_the_current_hour(harness):
    assert (await harness.verdict(TORONTO, NOW)).status == "unknown"
    for _ in range(6):
        harness.clock.advance(31 * MINUTE)
        verdict = await harness.verdict(TORONTO, NOW, hours=8)
    assert (verdict.status, {source.origin.kind for source in verdict.sources}) == ("go", {"forecaster"})


async def test_day_and_night_text_warns_beyond_the_rows_and_never_clears(harness):
    def storm_on_friday(page):
        friday = next(p for p in page["forecastGroup"]["forecasts"] if p["period"]["value"]["en"] == "Friday")
        friday["textSummary"]["en"] = (
            "Showers with risk of a thunderstorm. Wind chill minus 20 then minus 50."
        )

    edit_page(harness, storm_on_friday)
    friday = await harness.verdict(TORONTO, SOON + 3 * DAY)
    assert breached(friday) == {
        ("thunder", "stop", 40),
        ("wind_chill", "stop", -50),
        ("precipitation", "caution", 100),
    }
    assert measures(friday) >= {"wind_gust", "thunder", "temperature"}
    assert (await harness.verdict(TORONTO, SOON + 3 * DAY + 9 * HOUR)).status == "unknown"


async def test_day_and_night_text_does_not_overrule_the_rows(harness):
    edit_page(
        harness, lambda page: page["forecastGroup"]["forecasts"][0]["textSummary"].update(en="Thunderstorms.")
    )
    assert (await harness.verdict(TORONTO)).status == "go"


@pytest.mark.parametrize(
    ("measure", "text", "icon", "chance"),
    [
        (Measure.FREEZING_RAIN, "Chance of flurries. Risk of freezing drizzle", 16, 40),
        (Measure.FREEZING_RAIN, "Freezing rain mixed with ice pellets", 14, 100),
        (Measure.FREEZING_RAIN, "Chance of flurries or freezing drizzle", None, 70),
        (Measure.FREEZING_RAIN, "Periods of rain", 14, 70),
        (Measure.FREEZING_RAIN, "Freezing fog. Rain", 24, None),
        (Measure.THUNDER, "60 percent chance of showers or thundershowers", None, 60),
        (Measure.THUNDER, "60 percent chance of showers with risk of a thunderstorm", None, 40),
        (Measure.THUNDER, "Chance of showers. Thunderstorms later", None, 100),
        (Measure.THUNDER, "Showers", 19, 70),
        (Measure.THUNDER, "Sunny", 0, None),
    ],
)
async def test_words_count_at_the_top_of_their_range(measure, text, icon, chance):
    assert stated_chances(text, icon).get(measure) == chance


@pytest.mark.parametrize(("dew_point", "status"), [(24, "caution"), (0, "go")])
async def test_heat_is_read_from_the_humidex_and_named_when_there_is_none(harness, dew_point, status):
    harness.world.weather = always(temperature_c=31, dew_point_c=dew_point)
    verdict = await harness.verdict(TORONTO)
    assert verdict.status == status
    assert ("heat_index" in {gap.subject for gap in verdict.gaps}) == (status == "go")
