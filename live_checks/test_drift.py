"""The services still send the shapes, units, names and reach that the adapters were written for."""

from math import inf

import pytest

from live_checks.outcomes import fail_on, nothing_to_look_at
from live_checks.places import CANADA, US
from live_checks.schemas import mismatches
from live_checks.survey import json_of
from weatherwyze.domain.forecast import LIFE_AFTER_ISSUE
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import HORIZON
from weatherwyze.domain.spans import HOUR, Span, merged
from weatherwyze.domain.words import folded
from weatherwyze.feeds.geomet.layers import MODELS
from weatherwyze.feeds.nws.hazards import wordings

ALWAYS_FORECAST = (
    Measure.WIND_SPEED,
    Measure.WIND_GUST,
    Measure.TEMPERATURE,
    Measure.THUNDER,
    Measure.FREEZING_RAIN,
)
NWS_GUST_REACH = 96 * HOUR  # one office has been seen to end its gusts at 97 h
PAGE_ROWS = 24


def model_temperature(survey):
    model = MODELS[0]
    return survey.value_reply(survey.ask_for(model, model.layers[Measure.TEMPERATURE][0], CANADA["Montréal"]))


def as_collection(listing):
    return {"numberMatched": listing.matched, "features": listing.features}


DOCUMENTS = {
    "nws-point": lambda survey: [json_of(survey.point_reply(place)) for place in US],
    "nws-grid": lambda survey: [json_of(survey.grid_reply(place)) for place in US],
    "nws-alerts": lambda survey: [json_of(survey.nws_alerts_reply())],
    "eccc-cities": lambda survey: [as_collection(survey.city_listing())],
    "eccc-city-page": lambda survey: [json_of(survey.page_reply(city)) for city in survey.named_towns()],
    "eccc-alerts": lambda survey: [as_collection(survey.eccc_alert_listing())],
    "geomet-value": lambda survey: [json_of(model_temperature(survey))],
}


@pytest.mark.parametrize("schema", DOCUMENTS)
def test_replies_match_the_schema(survey, saw, schema):
    documents = DOCUMENTS[schema](survey)
    fail_on(problem for document in documents for problem in mismatches(schema, document))
    rows = sum(len(document.get("features", [document])) for document in documents)
    if not rows:
        nothing_to_look_at("the list is empty")
    saw(f"{rows} checked")


def forecasts(survey, agency):
    """Each sampled place's name, issue time and values."""
    if agency == "NWS":
        return [(cell.place, cell.grid.issued, cell.grid.values) for cell in survey.cells()]
    pages = [survey.page(city) for city in survey.named_towns()]
    fail_on(f"{page.city.name} has no dated forecast" for page in pages if not page.parsed.current)
    return [(page.city.name, page.parsed.current.issued, page.values) for page in pages]


@pytest.mark.parametrize("agency", ["NWS", "ECCC"])
def test_units_and_values_are_known(survey, saw, agency):
    found = forecasts(survey, agency)
    fail_on(
        f"{place}: {measure} has an unknown unit or an unreadable value"
        for place, _, values in found
        for measure in sorted(values.damaged)
    )
    saw(f"every measure at {len(found)} places")


@pytest.mark.parametrize("agency", ["NWS", "ECCC"])
def test_forecasts_are_fresh(survey, saw, agency):
    ages = {place: survey.began - issued for place, issued, _ in forecasts(survey, agency)}
    fail_on(f"{place} is {age / HOUR:.0f} h old" for place, age in ages.items() if age >= LIFE_AFTER_ISSUE)
    saw(f"the oldest of {len(ages)} is {max(ages.values()) / HOUR:.1f} h old")


def unanswered(values, measure, span):
    return span.without(merged(part for part, _, high in values[measure].rows() if high < inf))


def test_nws_grids_reach_a_week(survey, saw):
    def assumed(issued, measure):
        return Span(survey.began, issued + (NWS_GUST_REACH if measure is Measure.WIND_GUST else HORIZON))

    found = forecasts(survey, "NWS")
    fail_on(
        f"{place}: no {measure} from {(holes[0].start - issued) / HOUR:.0f} h after its issue"
        for place, issued, values in found
        for measure in ALWAYS_FORECAST
        if (holes := unanswered(values, measure, assumed(issued, measure)))
    )
    saw(f"no hole in {len(found)} grids")


def test_city_pages_reach_a_day(survey, saw):
    # A page is rewritten each hour, so up to an hour of its rows may have passed.
    assumed = Span(survey.began + HOUR, survey.began + (PAGE_ROWS - 1) * HOUR)
    found = forecasts(survey, "ECCC")
    fail_on(
        f"{place}: no {measure} from {(holes[0].start - survey.began) / HOUR:.0f} h ahead"
        for place, _, values in found
        for measure in ALWAYS_FORECAST
        if (holes := unanswered(values, measure, assumed))
    )
    saw(f"no hole in {len(found)} pages")


def test_nws_weather_words_are_known(survey, saw):
    said = [(cell.place, wording) for cell in survey.cells() for wording in wordings(cell.layer("weather"))]
    assert said, "no grid has a weather layer"
    fail_on(
        f"{place} has an unknown word in its weather layer" for place, wording in said if not wording.whole
    )
    saw(", ".join(sorted({kind for _, wording in said for kind in wording.falling})) or "only fair weather")


@pytest.mark.parametrize("agency", ["NWS", "ECCC"])
def test_alert_names_are_in_our_table(survey, saw, agency):
    names = sorted({message.alert.event.en for message in survey.live_alerts(agency)})
    if not names:
        nothing_to_look_at("no live alert")
    fail_on(f"{name!r} is not in the table" for name in names if folded(name) not in survey.policy.alerts)
    saw(f"{len(names)} names")
