"""Flashes and station reports stop work, and never clear it."""

from dataclasses import replace

import pytest

from tests.support.harness import HOUR, MINUTE, NOW
from tests.support.judging import SITE, alert
from tests.support.replayed import FAIR, ICE_LIMIT, job, judged, said, steady
from weatherwyze.domain import standing
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import Series
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.observations import Flash, Observations, Observed, StationReport, telling
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import Span
from weatherwyze.evidence.substance import differs
from weatherwyze.text.speaker import speaker_for

LOST = Observations(lightning_gap=Cause.UNAVAILABLE, reports_gap=Cause.STALE)


def flashes(*pairs):
    """Each is how many minutes ago, and how many km to the northeast."""
    return Observations(tuple(Flash(NOW - ago * MINUTE, km, 45) for ago, km in pairs), lightning_watched=True)


def station(ago=10, km=5.0, elevation=210.0, ended=None, **values):
    made = NOW - ago * MINUTE
    at = NOW - ended * MINUTE if ended else made
    return StationReport(
        "KINV", km, elevation, made, tuple(Observed(Measure(m), v, at) for m, v in values.items())
    )


def reports(*made):
    return Observations(reports=made)


@pytest.mark.parametrize(
    ("exposure", "km", "status"),
    [
        ("aloft", 16, "stop"),
        ("aloft", 16.2, "caution"),
        ("aloft", 32.3, "go"),
        ("ground", 16, "stop"),
        ("ground", 16.2, "go"),
        ("driving", 1, "go"),
        ("indoor", 1, "go"),
    ],
)
def test_the_rings_apply_to_a_policy_that_does_not_mention_them(exposure, km, status):
    assert judged(flashes((5, km)), job(exposure=exposure)).status == status


def test_the_sentence_gives_the_nearest_flash_the_last_and_the_end_of_the_wait():
    found = judged(flashes((20, 3.3), (4.5, 12), (1, 25)))
    [breach], reply = found.breaches, said(found)
    assert breach.span == Span(NOW, NOW + 26 * MINUTE)
    moment = speaker_for(found).times.moment
    assert reply["summary"] == (
        f"Stop, until {moment(NOW + 26 * MINUTE)} or later: lightning 2.1 mi to the northeast, "
        f"last flash at {moment(NOW - 5 * MINUTE)}, within the 10 mi limit for work outdoors. "
        "Stop work and take shelter."
    )
    assert reply["breaches"][0]["observed"] and "GOES" in reply["credit"] and reply["notice"]


def test_lightning_stops_only_the_hours_of_the_wait():
    assert [judged(flashes((5, 3)), job(start)).status for start in (24, 25)] == ["stop", "go"]
    longer = job(50, more='[lightning]\nwait = "1 h"\nstop_within = "25 mi"')
    assert judged(flashes((5, 38)), longer).status == "stop"


def test_none_detected_is_said_only_when_the_satellite_was_read_and_saw_none():
    assert "Lightning: none detected within 20 mi." in said(judged(flashes()))["summary"]
    for observations, asked in ((Observations(), job()), (flashes((20, 3)), job(30)), (flashes(), job(60))):
        assert "detected" not in said(judged(observations, asked))["summary"]


def test_a_lost_feed_is_named_in_the_coming_hour_and_blocks_nothing():
    found = judged(LOST, job(59))
    assert (found.status, [gap.subject for gap in found.gaps]) == ("go", ["lightning", "observations"])
    assert "Lightning: not watched just now (the weather service is not answering)." in said(found)["summary"]
    assert not judged(LOST, job(60)).gaps
    assert [gap.subject for gap in judged(LOST, job(exposure="indoor")).gaps] == ["observations"]


@pytest.mark.parametrize(("seen", "ends"), [(flashes((5, 3)), 25), (reports(station(wind_gust=70)), 80)])
def test_a_stop_outlasts_its_feed_and_an_edit_until_its_own_end(seen, ends):
    stop = judged(seen)
    moved = judged(LOST, job(300), 1, stop)
    far = judged(LOST, job(site=SITE._replace(position=Position(43.0, -84.0))), 2, moved)
    assert (moved.status, far.status) == ("go", "go")
    assert [judged(LOST, job(), later, far).status for later in (ends - 1, ends)] == ["stop", "go"]


@pytest.mark.parametrize("seen", [flashes((5, 3)), reports(station(wind_gust=70))])
def test_a_replica_that_has_not_seen_it_lifts_nothing(seen):
    stop, blind = judged(seen), judged(LOST, later=1)
    assert standing.relaxes_on_older_data(blind, stop, blind.checked_at)
    assert standing.worsens_on_newer_data(stop, blind, blind.checked_at)
    over = judged(LOST, later=80)
    assert not standing.relaxes_on_older_data(over, stop, over.checked_at)


def test_the_clock_alone_brings_a_job_into_the_coming_hour():
    assert standing.steady_until(judged(LOST, job(90)), [FAIR], []) == NOW + 30 * MINUTE
    assert standing.steady_until(judged(LOST, job(60)), [FAIR], []) == NOW
    assert standing.steady_until(judged(flashes((5, 3)), job(10)), [FAIR], []) == NOW


def test_a_storm_is_one_entry_of_the_history():
    first = judged(flashes((5, 12)))
    assert not differs(first, judged(flashes((5, 12), (-1, 2), (-2, 20)), later=2, earlier=first))
    assert differs(judged(flashes((5, 20))), first)
    gusty = reports(station(wind_gust=70))
    assert not differs(judged(gusty), judged(gusty, later=7))


def test_rain_that_is_still_falling_before_a_crews_hours_is_one_entry():
    asked = job(limits='rain = { stop_above = "10 mm", lookback = "12 h" }', under_way=True)
    blocks = [(Span(NOW - 2 * HOUR, NOW - HOUR), 9, 9), (Span(NOW - HOUR, NOW + 3 * HOUR), 2, 2)]
    sky = FAIR._replace(values=replace(FAIR.values, series={Measure.RAIN: Series.of(blocks)}))
    first, second = (judged(Observations(), asked, later, sky=sky) for later in (0, 1))
    assert first.breaches[0].before_window and not differs(first, second)


def test_only_the_flashes_that_tell_something_are_kept():
    kept = telling(flashes((9, 2), (8, 9), (7, 5), (1.5, 20), (1.2, 25)).flashes)
    assert [flash.km for flash in kept] == [20, 5, 2]


def test_a_reported_gust_is_estimated_at_height_and_names_its_station():
    asked = job()
    asked = replace(asked, work=asked.policy.work_for("roofing", height=60))
    reply = said(found := judged(reports(station(wind_gust=45)), asked))
    assert found.breaches[0].span == Span(NOW, NOW + HOUR)
    assert (
        "gusts of 34 mph estimated at 197 ft from 28 mph reported by KINV, 3 mi away, at " in reply["summary"]
    )
    assert "(10 min ago), above the 31 mph roofing limit" in reply["summary"]
    assert "Aviation Weather Center" in reply["credit"]


@pytest.mark.parametrize(
    ("made", "start", "sky", "status"),
    [
        (station(wind_gust=70), 59, FAIR, "stop"),
        (station(wind_gust=70), 60, FAIR, "go"),
        (station(ago=90, wind_gust=70), 0, FAIR, "go"),
        (station(km=16.1, wind_gust=70), 0, FAIR, "go"),
        (station(elevation=900, wind_gust=70), 0, FAIR, "go"),
        (station(elevation=900, thunder=100), 0, FAIR, "stop"),
        (station(elevation=900, wind_gust=70), 0, steady(elevation=None), "stop"),
        (station(wind_gust=5), 0, None, "unknown"),
        (station(wind_gust=5), 0, steady(wind_gust=70), "stop"),
    ],
)
def test_which_reports_speak(made, start, sky, status):
    assert judged(reports(made), job(start), sky=sky).status == status


def test_a_calm_report_takes_nothing_from_the_hour_of_the_one_before():
    stop = judged(reports(station(wind_gust=70)))
    calm = reports(station(ago=-5, wind_gust=5))
    assert [judged(calm, later=later, earlier=stop).status for later in (49, 50)] == ["stop", "go"]


def test_wind_chill_follows_from_a_report():
    asked = job(limits='wind_chill = { stop_below = "-30 degC" }')
    [breach] = judged(reports(station(temperature=-20, wind_speed=30)), asked, sky=None).breaches
    assert round(breach.value) == -33


def test_thunder_holds_for_30_minutes_after_it_ends_and_no_longer():
    asked = job(limits='thunder = { stop_above = "30 %", lookback = "30 min" }')
    both, sky = (
        reports(station(ago=25, thunder=100), station(ago=5, ended=12, thunder=100)),
        steady(thunder=0),
    )
    assert [judged(both, asked, later, sky=sky).status for later in (17, 18)] == ["stop", "go"]
    assert "thunder reported by KINV" in said(judged(both, asked, sky=sky))["summary"]


def test_reported_ice_lies_until_it_melts_though_the_feed_is_lost():
    glaze, tomorrow = reports(station(freezing_rain=100)), job(24 * 60, limits=ICE_LIMIT)
    stop = judged(glaze, tomorrow)
    assert stop.status == "stop" and "freezing rain reported by KINV" in said(stop)["summary"]
    assert judged(LOST, tomorrow, 200, judged(LOST, tomorrow, 150, stop)).breaches[0].observed
    assert judged(glaze, tomorrow, sky=steady(temperature=3)).status == "go"


def test_a_stations_own_thaw_melts_only_what_it_reported():
    fall, asked = station(ago=48 * 60, freezing_rain=100), job(limits=ICE_LIMIT)
    thaw = [station(ago=hour * 60, temperature=8) for hour in (40, 39)]
    assert [judged(reports(fall, *after), asked).status for after in ([], thaw)] == ["stop", "go"]
    called = Series.of([(Span(fall.made, fall.made + HOUR), 90, 90)])
    icy = FAIR._replace(
        values=replace(FAIR.values, series={**FAIR.values.series, Measure.FREEZING_RAIN: called})
    )
    assert judged(reports(fall, *thaw), asked, sky=icy).status == "stop"


def test_a_job_that_may_have_overrun_is_stopped_by_present_danger_alone():
    late, quiet = job(-180, may_overrun=True), Observations()
    warned = (alert("Tornado Warning", NOW - MINUTE, NOW + HOUR),)
    assert judged(flashes((5, 3)), late).status == judged(quiet, late, alerts=warned).status == "stop"
    assert judged(quiet, late, sky=steady(wind_gust=90)).status == judged(quiet, late).status == "unknown"
    assert judged(flashes((5, 3)), job(-180)).status == "unknown"
    assert judged(flashes((5, 3)), job(-360, may_overrun=True)).status == "unknown"


def test_an_overrun_jobs_evidence_holds_the_whole_of_a_gale_that_it_remembers():
    hourly = Series.of((Span(NOW + n * HOUR, NOW + (n + 1) * HOUR), 90, 90) for n in range(-3, 4))
    gale = FAIR._replace(values=replace(FAIR.values, series=FAIR.values.series | {Measure.WIND_GUST: hourly}))
    found = judged(flashes((5, 3)), job(-180, may_overrun=True), sky=gale)  # which also replays it
    assert (found.status, len(found.hazards[0].readings)) == ("stop", 7)


def test_a_stop_gives_way_when_the_job_ends_before_the_wait():
    ending = job(-115)
    stop, over = (judged(flashes((5, 3)), ending, later) for later in (0, 5))
    assert not standing.relaxes_on_older_data(over, stop, over.checked_at)


def test_a_funnel_cloud_leads_and_keeps_its_advice_under_a_lesser_warning():
    found = judged(reports(station(funnel_cloud=100)), alerts=(alert("High Wind Warning"),))
    text = said(found)["summary"]
    assert "funnel cloud" in text.split(". ")[0]
    assert "Take shelter now, on the lowest floor of a sturdy building. Come down, lower booms" in text


@pytest.mark.parametrize(
    ("seen", "first"),
    [
        (flashes((5, 3)), "stop"),
        (flashes((5, 25)), "caution"),
        (reports(station(ago=5, ended=10, thunder=100)), "stop"),
    ],
)
def test_the_strip_does_not_clear_the_two_hours_after_a_storms_wait(seen, first):
    found = judged(seen, job(hours=4))  # from 8:10, and the wait ends at about 8:30
    assert [status for _, status in found.hours()] == [first, "caution", "caution", "go", "go"]
    assert (found.status, judged(seen, job(30)).status) == (first, "go")
