"""A wrong request gets a well-formed answer, so each is held against a second view of the same facts."""

from itertools import islice
from math import ceil

import pytest
import shapely

from live_checks.outcomes import fail_on, nothing_to_look_at
from live_checks.survey import Survey, json_of
from weatherwyze.domain.alerts import LIST_LIFE, level_of
from weatherwyze.domain.question import HORIZON, Position
from weatherwyze.domain.spans import HOUR, MINUTE, Span
from weatherwyze.feeds.alert_list import AlertList, area_of
from weatherwyze.feeds.eccc.alerts import lacking
from weatherwyze.feeds.eccc.cities import TOWN_REACH_KM
from weatherwyze.feeds.nws import alerts as nws_alerts
from weatherwyze.geo.countries import country_at

WORK = "indoor"  # it has no limits, so its check costs no forecast
MOST_ZONES_TRIED = 4
SMALL_PAGES = 3
COUNTRY_OF = {"NWS": "US", "ECCC": "CA"}


def lasting(survey, agency):
    """The alerts that a verdict would show and that will outlast this run, each with a window in it."""
    for message in survey.live_alerts(agency):
        alert = message.alert
        start = max(alert.start or survey.began, survey.began)
        window, end = Span(start, start + 10 * MINUTE), alert.end or alert.expires
        shown = level_of(alert, survey.policy.works[WORK], survey.policy) != "hide"
        if shown and end and window.end < min(end, survey.began + HORIZON - HOUR):
            yield message, window


def deep_inside(area):
    largest = max(shapely.get_parts(shapely.get_parts(area)), key=lambda part: part.area)
    longitude, latitude = shapely.maximum_inscribed_circle(largest).coords[0]
    return Position(round(latitude, 4), round((longitude + 180) % 360 - 180, 4))


def find_again(survey, agency, candidates, what):
    for message, window, area in candidates:
        position = deep_inside(area)
        if country_at(*position) == COUNTRY_OF[agency]:
            checked, event = survey.check(position, window, WORK), message.alert.event.en
            where = f"{event} at {position.latitude}, {position.longitude}"
            # By name, since an update changes the id.
            named = {finding.event.en for finding in checked.verdict.alerts}
            assert event in named, f"a full check missed the {where}"
            used = {body.url for body in checked.bodies}
            assert message.body.url in used, f"a full check found the {where} only on a city page"
            return f"found the {where}"
    return nothing_to_look_at(f"no lasting {agency} alert on land has {what}")


@pytest.mark.parametrize("agency", COUNTRY_OF)
def test_an_alert_is_found_again_in_its_polygon(survey, saw, agency):
    drawn = ((m, window, m.area) for m, window in lasting(survey, agency) if m.area is not None)
    saw(find_again(survey, agency, drawn, "a polygon"))


@pytest.mark.parametrize("kind", ["forecast", "county", "fire"])
def test_an_nws_alert_is_found_again_in_its_zone(survey, saw, kind):
    def shape(zone):
        area = area_of(json_of(survey.contact.get("nws_forecasts", f"/zones/{zone}")).get("geometry"))
        assert area is not None, f"the zone {zone} has no shape"
        return area

    zoned = (
        (message, window, shape(min(zones)))
        for message, window in lasting(survey, "NWS")
        if message.area is None and (zones := [zone for zone in message.zones if zone.startswith(kind)])
    )
    saw(find_again(survey, "NWS", islice(zoned, MOST_ZONES_TRIED), f"only {kind} zones"))


def test_the_nws_alert_list_is_not_empty(survey, saw):
    live = survey.live_alerts("NWS")
    assert live, "no alert in the whole country and its waters, which is not plausible"
    saw(f"{len(live)} live alerts")


def test_our_nws_filter_drops_no_real_alert(survey, saw):
    ours = {message.alert.id for message in survey.alerts("NWS")}
    unfiltered, _ = nws_alerts.parse_alerts(survey.contact.get("nws_alerts", nws_alerts.PATH))
    settled = [m for m in unfiltered if m.live and m.issued and m.issued < survey.began - LIST_LIFE]
    if not settled:
        nothing_to_look_at("the unfiltered list has no alert old enough to be in both")
    if any(message.alert.id not in ours for message in settled):  # alerts flicker out of the list
        again, _ = nws_alerts.parse_alerts(
            survey.contact.get("nws_alerts", nws_alerts.PATH, nws_alerts.QUERY)
        )
        ours |= {message.alert.id for message in again}
    fail_on(f"our request lacks a {m.alert.event.en}" for m in settled if m.alert.id not in ours)
    saw(f"all {len(settled)} alerts of the unfiltered list")


def test_the_eccc_feed_has_the_warnings_of_city_pages(survey, saw):
    feed, now = AlertList(survey.alerts("ECCC"), survey.began), survey.began
    settled = [
        (page.city, alert)
        for page in survey.pages()
        for alert in page.parsed.warnings or ()
        if (alert.start is None or alert.start < now - LIST_LIFE)
        and (alert.expires is None or alert.expires > now)
    ]
    if not settled:
        nothing_to_look_at(f"{len(survey.pages())} city pages show no warning")
    fail_on(
        f"the feed lacks the {alert.event.en} of {city.name}"
        for city, alert in settled
        if lacking([alert], feed.at(city.position, TOWN_REACH_KM), now)
    )
    saw(f"all {len(settled)} warnings on {len(survey.pages())} pages")


@pytest.mark.parametrize(
    ("read", "id_field"),
    [(Survey.read_cities, "identifier"), (Survey.read_eccc_alerts, "id")],
    ids=["cities", "alerts"],
)
def test_small_pages_and_one_large_page_agree(survey, saw, read, id_field):
    for _ in range(2):  # the collection may change between two readings
        large = read(survey)
        if large.matched < 2:
            nothing_to_look_at(f"{large.matched} rows cannot fill two pages")
        size = ceil(large.matched / SMALL_PAGES)
        # Unsorted, the server's order changes between requests, and sound pages would skip rows.
        small = read(survey, size, sortby=id_field)
        at_once, paged = ({row["id"] for row in listing.features} for listing in (large, small))
        if at_once == paged and not large.error:
            saw(f"the same {len(paged)} ids, in pages of {size}")
            return
    pytest.fail(
        f"of {large.matched} matched, one page gave {len(at_once)} ids and pages of {size} gave {len(paged)}"
        f", of which {len(at_once & paged)} are shared"
    )
