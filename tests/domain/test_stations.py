"""For which hours a station's report counts, and what it leaves behind. Times are minutes from now."""

from math import inf

import pytest

from tests.domain.test_ageing import minute, span
from tests.domain.test_observed import LOST, reports, station
from tests.support.harness import DAY, NOW
from tests.support.judging import GUST_LIMIT
from tests.support.replayed import FAIR, ICE_LIMIT, job, judged
from weatherwyze.domain import stations
from weatherwyze.domain.findings import Sighting
from weatherwyze.domain.forecast import Origin
from weatherwyze.domain.measures import Measure

FREEZING_RAIN = 'freezing_rain = { stop_above = "30 %" }'
SNOW_LIMIT = f'{GUST_LIMIT}\nsnowy_surface = {{ stop_above = "54 %", optional = true }}'


def elsewhere(report):
    return report._replace(station="KFAR")


def found(*made, country="US", **asking):
    return stations.breaches(made, job(**asking).work, country, span(0, 60), NOW)


@pytest.mark.parametrize(
    ("made", "measure", "rows"),
    [
        ([station(sleet=100)], "sleet", [(span(-10, 50), 100, 100)]),
        ([station(ice=0.1)], "ice", [(span(-10, 50), 0.1, inf)]),
        ([station(ended=20, sleet=100)], "sleet", [(span(-21, -20), 100, 100)]),
        ([station(40, sleet=100), station(10)], "sleet", [(span(-40, -10), 100, 100)]),
        ([station(100, sleet=100), station(10)], "sleet", [(span(-100, -40), 100, 100)]),
        ([station(40, sleet=100), elsewhere(station(10))], "sleet", [(span(-40, 20), 100, 100)]),
        ([station(temperature=2, sleet=100)], "temperature", [(span(-10, -9), 2, 2)]),
        ([station(wind_gust=70, sleet=100)], "temperature", []),
        ([station(wind_gust=70, sleet=100)], "wind_gust", []),
    ],
)
def test_a_fall_lasts_until_its_stations_next_report_and_an_hour_at_most(made, measure, rows):
    [(origin, values)] = stations.fallen(made)
    assert list(values[Measure(measure)].rows()) == rows
    assert origin == Origin("NWS", "station", "", made[-1].made, made[-1].made)


def test_a_dry_report_leaves_nothing():
    assert stations.fallen([station(temperature=-5, wind_gust=70)]) == []


@pytest.mark.parametrize(
    ("made", "hours"),
    [
        ([station(freezing_rain=100)], span(-10, 80)),
        ([station(89, freezing_rain=100)], span(-89, 1)),
        ([station(40, freezing_rain=100), station(10)], span(-40, 20)),
        ([station(70, freezing_rain=100), station(-5)], span(-70, 5)),
        ([station(85, freezing_rain=100), station(-10)], span(-85, 5)),
        ([station(40, freezing_rain=100), elsewhere(station(10))], span(-40, 50)),
        ([station(ended=30, wind_gust=70)], span(-30, 60)),
        ([station(thunder=100)], span(-10, 80)),
        ([station(ended=20, thunder=100)], span(-20, 10)),
        ([station(40, thunder=100), station(10, wind_gust=5)], span(-40, 20)),
        ([station(40, thunder=100), station(10, ended=25, thunder=100)], span(-40, 5)),
        ([station(80, thunder=100), station(5)], span(-80, 10)),
        ([station(20, thunder=100), station(10, ended=25, thunder=100)], span(-25, 10)),
    ],
)
def test_the_hours_for_which_a_report_stops_work(made, hours):
    [breach] = found(*made, limits=f"{GUST_LIMIT}\n{FREEZING_RAIN}")
    assert (breach.level, breach.hazard) == ("stop", hours)


def test_unanswered_thunder_holds_for_a_wait_that_is_longer_than_its_report():
    [breach] = found(station(119, thunder=100), more='[lightning]\nwait = "2 h"')
    assert breach.hazard == span(-119, 1)


@pytest.mark.parametrize(
    ("made", "hours"),
    [
        (station(ended=20, freezing_rain=100), span(-21, -20)),
        (station(200, freezing_rain=100), span(-120, -110)),
    ],
)
def test_freezing_rain_that_has_ended_counts_through_its_lookback(made, hours):
    [breach] = found(made, limits='freezing_rain = { stop_above = "30 %", lookback = "2 h" }')
    assert (breach.level, breach.before_window, breach.span) == ("caution", True, hours)


@pytest.mark.parametrize(
    ("exposure", "limits", "levels"),
    [
        ("ground", GUST_LIMIT, ["stop"]),
        ("ground", GUST_LIMIT + '\nthunder = { caution_above = "14 %" }', ["stop"]),
        ("driving", GUST_LIMIT, []),
        ("driving", GUST_LIMIT + '\nthunder = { caution_above = "14 %" }', ["caution"]),
        ("driving", 'thunder = { stop_above = "30 %" }', ["stop"]),
    ],
)
def test_thunder_stops_outdoor_work_whatever_its_limits(exposure, limits, levels):
    assert [b.level for b in found(station(thunder=100), exposure=exposure, limits=limits)] == levels


def test_thunder_is_held_against_the_works_own_stop_where_it_has_one():
    [breach] = found(station(thunder=100), limits='thunder = { stop_above = "30 %" }')
    assert breach.threshold.value == 30


@pytest.mark.parametrize(("country", "count"), [("CA", 1), ("US", 0)])
def test_a_report_meets_the_limits_of_the_sites_country(country, count):
    limits = GUST_LIMIT + '\ntemperature = { stop_below = "0 degC", country = "CA" }'
    assert len(found(station(temperature=-5), country=country, limits=limits)) == count


@pytest.mark.parametrize(
    ("made", "sighting"),
    [
        ([station(40, wind_gust=90), station(10, wind_gust=70)], Sighting(minute(-40), 5, 0, "KINV", 40)),
        ([station(40, wind_gust=70), station(0, wind_gust=70)], Sighting(NOW, 5, 0, "KINV", 1)),
        ([station(10, ended=25, wind_gust=70)], Sighting(minute(-25), 5, 0, "KINV", 25)),
        (
            [station(km=9, wind_gust=70), elsewhere(station(km=2, wind_gust=70))],
            Sighting(minute(-10), 2, 0, "KFAR", 10),
        ),
    ],
)
def test_a_breach_names_the_latest_and_nearest_report_of_its_value(made, sighting):
    [breach] = found(*made)
    assert breach.sighting == sighting
    assert breach.source == Origin("NWS", "station", sighting.station, sighting.at, sighting.at, sighting.km)


@pytest.mark.parametrize(
    ("where", "speaks"),
    [
        ({"km": 16}, True),
        ({"elevation": 400}, True),
        ({"elevation": 0}, True),
        ({"elevation": None}, True),
        ({"elevation": 401}, False),
        ({"elevation": -1}, False),
    ],
)
def test_a_station_speaks_up_to_16_km_away_and_200_m_apart(where, speaks):
    [report] = stations.speaking([station(wind_gust=70, **where)], [FAIR])
    assert bool(report.values) is speaks


def test_every_report_speaks_oldest_first():
    made = [station(40, wind_gust=70), elsewhere(station(10, wind_gust=5)), station(10, wind_gust=60)]
    assert stations.speaking(made[::-1], []) == made


@pytest.mark.parametrize(
    ("limits", "fell"), [(ICE_LIMIT, "freezing_rain"), (ICE_LIMIT, "sleet"), (SNOW_LIMIT, "falling_snow")]
)
def test_what_lies_names_its_last_report_and_outlasts_the_feed(limits, fell):
    first, last = station(400, **{fell: 100}), elsewhere(station(300, km=7, **{fell: 100}))
    stop = judged(reports(first, last, station(200, temperature=-5)), job(limits=limits))
    assert [b.sighting for b in stop.breaches] == [Sighting(last.made, 7, station="KFAR")]
    assert [each.reports for each in stop.hazards] == [(first, last)]
    assert judged(LOST, job(limits=limits), 5, stop).status == "stop"


def test_only_the_stations_behind_a_breach_are_remembered():
    gusty = station(wind_gust=70)
    assert list(stations.behind(found(gusty), [elsewhere(station(sleet=100)), gusty])) == [gusty]


@pytest.mark.parametrize(
    ("age", "kept"),
    [(119, ["wind_gust", "sleet"]), (120, ["sleet"]), (7 * 24 * 60 - 1, ["sleet"]), (7 * 24 * 60, [])],
)
def test_a_report_is_kept_for_two_hours_and_its_ice_for_a_week(age, kept):
    left = stations.unended([station(age, wind_gust=70, sleet=100)], [], NOW)
    assert [value.measure for report in left for value in report.values] == kept
    assert stations.forgotten_at(station(0)) == (minute(120), NOW + 7 * DAY)
