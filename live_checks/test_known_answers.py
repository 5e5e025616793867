"""Questions whose answers do not depend on the weather."""

import pytest

from live_checks.outcomes import fail_on
from live_checks.places import CANADA, FAR_FROM_ANY_TOWN, US
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.spans import HOUR, Span

FEWEST_TOWNS = 800  # 844 in February 2026


def answered_by(survey, position, hours_ahead):
    """The forecasts behind a check of one hour of outdoor work, which must leave nothing unchecked."""
    start = survey.began.replace(minute=0, second=0, microsecond=0) + hours_ahead * HOUR
    verdict = survey.check(position, Span(start, start + HOUR), "outdoor").verdict
    # Weather close to a limit that the wording cannot settle is no fault of the service.
    gaps = [gap for gap in verdict.gaps if gap.blocking and gap.cause is not Cause.BELOW_MENTION]
    fail_on(f"{gap.subject} is not checked ({gap.cause.value})" for gap in gaps)
    return [part.origin for part in verdict.sources]


def described(origins):
    return ", ".join(dict.fromkeys(f"{origin.agency} {origin.name}" for origin in origins))


def test_the_city_list_is_whole(survey, saw):
    listing = survey.city_listing()
    counts = f"{listing.matched} matched, {len(listing.features)} returned"
    assert len(listing.features) == listing.matched, counts
    assert listing.matched >= FEWEST_TOWNS, f"{counts}: Canada has over {FEWEST_TOWNS} forecast sites"
    saw(counts)


def test_downtown_montreal_is_montreal(survey, saw):
    city, distance = survey.city_list().nearest(CANADA["Montréal"])
    nearest = f"the nearest town is {city.name} ({city.id}), {distance:.1f} km away"
    assert city.name == "Montréal", nearest
    saw(nearest)


@pytest.mark.parametrize("place", ["Detroit", "Anchorage", "Honolulu", "San Juan", "Guam"])
def test_nws_answers_for(survey, saw, place):
    origins = answered_by(survey, US[place], hours_ahead=4)
    assert {origin.agency for origin in origins} == {"NWS"}, f"answered by {described(origins)}"
    saw(described(origins))


@pytest.mark.parametrize("place", ["Windsor", "Iqaluit"])
def test_eccc_answers_for(survey, saw, place):
    # Late in the page's 24 hours, so that few requests go on the models for the day before the job.
    origins = answered_by(survey, CANADA[place], hours_ahead=18)
    towns = {(origin.agency, origin.name) for origin in origins if origin.kind != "model"}
    assert towns == {("ECCC", place)}, f"answered by {described(origins)}"
    saw(described(origins))


def test_models_answer_far_from_any_town(survey, saw):
    origins = answered_by(survey, FAR_FROM_ANY_TOWN, hours_ahead=30)
    assert {origin.kind for origin in origins} == {"model"}, f"answered by {described(origins)}"
    saw(described(origins))
