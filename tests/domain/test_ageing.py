"""How long a verdict is shown, when it may be renewed, and which of two stands. Times are in minutes."""

from dataclasses import replace
from types import SimpleNamespace
from uuid import UUID

import pytest

from tests.support.harness import NOW
from tests.support.judging import CALM, SITE, alert, forecast, question, verdict
from weatherwyze.domain import standing
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import Fall, Gap, Sighting
from weatherwyze.domain.forecast import Forecast, Series, Values
from weatherwyze.domain.hazards import Hazards, SeenAlert, SeenReading
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.observations import Flash, StationReport
from weatherwyze.domain.rulings import ManualCheck, Rulings, WorkStop
from weatherwyze.domain.spans import DAY, MINUTE, Span
from weatherwyze.domain.verdict import Contribution


def minute(number):
    return None if number is None else NOW + number * MINUTE


def span(first, last):
    return Span(minute(first), minute(last))


# The job is from minute 110 to 350. Both are valid for the 10 minutes of their alert list.
GO, STOP = verdict(CALM), verdict(forecast(wind_gust=[90] * 4))
(GUST,) = STOP.breaches


def stored(status="go", digest="policy", **times):
    usual = {
        "checked_at": -1,
        "valid_until": 5,
        "shown_until": 9,
        "heartbeat_since": -5,
        "heartbeat_until": 20,
    }
    columns = {name: minute(number) for name, number in (usual | times).items()}
    return SimpleNamespace(status=status, policy_digest=digest, **columns)


@pytest.mark.parametrize(
    ("row", "shown", "valid"),
    [
        (stored(), True, True),
        (stored(None), False, False),
        (stored(digest="older"), False, False),
        (stored(shown_until=0), False, False),
        (stored(shown_until=None), False, False),
        (stored("stop", valid_until=0), True, False),
        (stored("stop", valid_until=None), True, False),
        (stored(heartbeat_until=0), False, False),
    ],
)
def test_a_stored_verdict_counts_under_its_own_policy_and_until_its_own_times(row, shown, valid):
    assert (standing.is_shown(row, "policy", NOW), standing.is_valid(row, "policy", NOW)) == (shown, valid)


@pytest.mark.parametrize(
    ("row", "vouched"),
    [
        (stored("go", heartbeat_until=0), False),
        (stored("caution", heartbeat_until=0), False),
        (stored("stop", heartbeat_until=0), True),
        (stored(heartbeat_since=-1), True),
        (stored(heartbeat_since=-0.5), False),
        (stored(heartbeat_until=0, checked_at=-24 / 60), True),
        (stored(heartbeat_until=0, checked_at=-25 / 60), False),
        (stored(heartbeat_since=None, heartbeat_until=None), True),
    ],
)
def test_a_go_needs_an_unbroken_heartbeat_from_25_seconds_after_its_check(row, vouched):
    assert standing.is_vouched_for(row, NOW) is vouched


def test_a_persons_stop_does_not_lapse():
    stopped = verdict(CALM, rulings=Rulings((WorkStop(UUID(int=1), "Lead", "id", "Hail", NOW),)))
    assert standing.status_at(stopped, NOW + 365 * DAY) == "stop"


@pytest.mark.parametrize(
    ("found", "lists", "booking", "valid", "shown"),
    [
        (GO, [4], None, 14, 14),
        (GO, [4, 2], None, 12, 12),
        (GO, [4], -4, 6, 6),
        (replace(GO, valid_until=minute(99)), [4], None, 14, 14),
        (STOP, [4], None, 14, 350),
    ],
)
def test_a_renewal_lasts_as_long_as_its_oldest_input(found, lists, booking, valid, shown):
    answers = [AlertAnswer((), minute(each)) for each in lists]
    stamps = standing.renewed(
        standing.FixedTimes.of(found), question(confirmed=minute(booking)), answers, minute(5)
    )
    assert stamps == (minute(5), minute(4), minute(valid), minute(shown))


@pytest.mark.parametrize(("lists", "booking"), [([-10], None), ([0, -10], None), ([None], None), ([0], -10)])
def test_nothing_is_renewed_on_an_input_that_is_ten_minutes_old(lists, booking):
    answers = [AlertAnswer((), minute(each)) for each in lists]
    assert (
        standing.renewed(standing.FixedTimes.of(GO), question(confirmed=minute(booking)), answers, NOW)
        is None
    )


WARNING = alert("Tornado Warning")
LATER = span(3000, 3240)
WEEK = 168 * 60


def remembering(**hazards):
    return {"hazards": (Hazards(SITE.position, **hazards),)}


def reading_until(end):
    return remembering(readings=(SeenReading(Measure.WIND_GUST, span(end - 60, end), 90),))


@pytest.mark.parametrize(
    ("change", "until"),
    [
        ({}, 2940),
        ({"window": span(0, 240)}, 5),
        ({"window": span(-3, 240)}, 2),
        ({"window": span(0, 62)}, 2),
        ({"window": span(0, 60)}, 0),
        ({"window": span(0, 240), "status": "caution"}, 0),
        ({"window": span(0, 240), "shifts": (span(0, 100),)}, 0),
        ({"window": span(0, 240)} | reading_until(-30), 0),
        ({"window": span(30, 240)}, 30),
        ({"window": span(6000, 6240)}, 6240 - 72 * 60),
        ({"shifts": (span(3100, 3240),)}, 3000),
        ({"rulings": Rulings(manual_check=ManualCheck("Lead", "Clear", NOW, minute(60)))}, 0),
        ({"gaps": (Gap("alerts", Cause.STALE, LATER),)}, 0),
        ({"gaps": (Gap("alerts", Cause.STALE, LATER, blocking=False),)}, 2940),
        ({"breaches": (GUST,)}, 2940),
        ({"breaches": (GUST._replace(sighting=Sighting(NOW, 5)),)}, 0),
        ({"breaches": (GUST._replace(sighting=Sighting(NOW, 5), fall=Fall(Measure.ICE, NOW, True)),)}, 2940),
        (remembering(flashes=(Flash(NOW, 5, 0),)), 0),
        (remembering(alerts=(SeenAlert(WARNING, minute(40)),)), 40),
        (remembering(alerts=(SeenAlert(WARNING, minute(40), vanished=NOW),)), 0),
        (reading_until(20), 20),
        (reading_until(0), 2940),
        (reading_until(20 - WEEK), 20),
        (remembering(reports=(StationReport("KINV", 5, 200, minute(20 - WEEK), ()),)), 20),
    ],
)
def test_a_verdict_is_steady_until_the_clock_could_change_it(change, until):
    assert standing.steady_until(replace(GO, **{"window": LATER} | change), [], []) == minute(until)


@pytest.mark.parametrize(
    ("forecasts", "alerts", "until"),
    [
        ([CALM], [WARNING], 120),
        ([forecast(confirmed=minute(5))], [], 4),
        ([], [WARNING._replace(start=None)], 0),
        ([], [WARNING._replace(end=None)], 0),
        ([], [WARNING._replace(vanished=minute(-3))], 7),
    ],
)
def test_a_verdict_is_steady_no_longer_than_its_inputs(forecasts, alerts, until):
    held = remembering(alerts=tuple(SeenAlert(each, minute(500), each.vanished) for each in alerts))
    assert standing.steady_until(replace(GO, window=LATER, **held), forecasts, alerts) == minute(until)


@pytest.mark.parametrize(("begins", "mm", "until"), [(-60, 2, 5), (0, 2, 0), (3, 0.5, 3), (3, 0, 5)])
def test_a_begun_job_is_steady_until_more_rain_begins(begins, mm, until):
    """The rain before a job is a total of its own, which grows as the job's start moves on."""
    rain = Forecast(CALM.origin, Values({Measure.RAIN: Series.of([(span(begins, 60), mm, mm)])}))
    assert standing.steady_until(replace(GO, window=span(0, 240)), [rain], []) == minute(until)


@pytest.mark.parametrize(("last", "loses"), [(-1, False), (0, False), (1, True), (2, False)])
def test_a_slow_check_loses_to_a_later_one_unless_that_clock_ran_ahead(last, loses):
    assert standing.is_out_of_order(NOW, minute(last), NOW) is loses


def on(found, alerts=0, forecasts=(0,), name="Detroit, MI", **change):
    """The same verdict, on data that was confirmed at these times."""
    origins = (CALM.origin._replace(confirmed=minute(each), name=name) for each in forecasts)
    sources = tuple(Contribution(origin, found.window) for origin in origins)
    return replace(found, alerts_confirmed=minute(alerts), sources=sources, **change)


@pytest.mark.parametrize(
    ("milder", "worse", "worse_stands"),
    [
        (on(GO), on(STOP), False),
        (on(GO, alerts=-1), on(STOP), True),
        (on(GO), on(STOP, alerts=-1), False),
        (on(GO), on(STOP, alerts=2), False),
        (on(GO, alerts=None), on(STOP), False),
        (on(GO), on(STOP, alerts=None), False),
        (on(GO, forecasts=[-1]), on(STOP), True),
        (on(GO, forecasts=[-1]), on(STOP, forecasts=[0, -2]), True),
        (on(GO, forecasts=[-1], name="Elsewhere"), on(STOP), False),
        (on(STOP, alerts=-1), on(STOP), False),
    ],
)
def test_the_worse_of_two_verdicts_stands_when_its_data_is_newer(milder, worse, worse_stands):
    assert standing.worsens_on_newer_data(worse, milder, NOW) is worse_stands
    assert standing.relaxes_on_older_data(milder, worse, NOW) is worse_stands


def test_a_forecasts_age_goes_by_its_last_confirmation_and_not_by_its_issue():
    origins = (CALM.origin, CALM.origin._replace(issued=minute(-5), confirmed=minute(-2)))
    stop = replace(STOP, sources=tuple(Contribution(origin, STOP.window) for origin in origins))
    assert standing.relaxes_on_older_data(on(GO, forecasts=[-1]), stop, NOW)


@pytest.mark.parametrize(
    ("alerts", "last"),
    [
        (-1, on(GO, status="unknown")),
        (-1, on(STOP, checked_at=minute(2))),
        (0, on(STOP, breaches=(GUST._replace(level="caution"),))),
        (0, on(STOP, breaches=(GUST._replace(span=span(0, 110)),))),
    ],
)
def test_older_data_may_end_a_gap_or_a_stop_that_did_not_rest_on_it(alerts, last):
    assert not standing.relaxes_on_older_data(on(GO, alerts, [-1]), last, NOW)


def seen(station="", measure=Measure.WIND_GUST, **change):
    sighting = Sighting(NOW, 5, station=station)
    return GUST._replace(**{"measure": measure, "span": span(0, 80), "sighting": sighting} | change)


@pytest.mark.parametrize(
    ("breaches", "forecasts", "holds_for"),
    [
        ([seen()], [0], 80),
        ([seen("KINV")], [0], 60),
        ([seen("KINV", span=span(0, 20))], [0], 20),
        ([seen("KINV", Measure.THUNDER)], [0], 30),
        ([GUST, seen()], [0], 80),
        ([seen("KINV"), seen()], [], 80),
        ([seen("KINV")], [], 0),
        ([seen(level="caution")], [0], 0),
        ([seen(before_window=True)], [0], 0),
    ],
)
def test_what_was_seen_holds_against_a_verdict_that_has_not_seen_it(breaches, forecasts, holds_for):
    stop, go = on(STOP, 0, forecasts, breaches=tuple(breaches)), on(GO, window=span(-60, 240))
    for rule, pair in (
        (standing.worsens_on_newer_data, (stop, go)),
        (standing.relaxes_on_older_data, (go, stop)),
    ):
        assert [rule(*pair, minute(holds_for + each)) for each in (-1, 0)] == [holds_for > 0, False]
