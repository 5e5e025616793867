import ast
from dataclasses import replace
from pathlib import Path

import pytest

import weatherwyze
from tests.support.faults import alerted, breached, unchecked
from tests.support.harness import DAY, HOUR, MINUTE, NOW, SOON
from tests.support.judging import CALM, GUST_LIMIT, SITE, alert, forecast, hours, question, verdict
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import Gap
from weatherwyze.domain.forecast import Forecasts
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.question import BadQuestion, Position, window_of
from weatherwyze.domain.spans import Span
from weatherwyze.domain.standing import status_at

GALE = forecast(wind_gust=[10, 90, 90, 10])


@pytest.mark.parametrize(
    ("gusts", "status"),
    [
        ([90, None, 45, 10], "stop"),
        ([10, None, 45, 10], "unknown"),
        ([10, 10, 45, 10], "caution"),
        ([10] * 4, "go"),
    ],
)
def test_the_first_status_that_fits_wins(gusts, status):
    assert verdict(forecast(wind_gust=gusts)).status == status


def test_only_judge_builds_a_verdict():
    builders = [
        path.name
        for path in Path(weatherwyze.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Verdict"
    ]
    assert builders == ["judge.py"]


def test_an_optional_gap_is_listed_and_does_not_block():
    found = verdict(CALM, limits=GUST_LIMIT + '\nvisibility = { stop_below = "400 m", optional = true }')
    assert (found.status, [(gap.subject, gap.blocking) for gap in found.gaps]) == (
        "go",
        [("visibility", False)],
    )


@pytest.mark.parametrize(
    ("kind", "issued_ago", "confirmed_ago", "lasts"),
    [
        ("forecaster", HOUR, MINUTE, 10 * MINUTE),
        ("forecaster", 18 * HOUR - MINUTE, MINUTE, MINUTE),
        ("model", 30 * HOUR - 2 * MINUTE, MINUTE, 2 * MINUTE),
        ("model", HOUR, 2 * HOUR - 3 * MINUTE, 3 * MINUTE),
    ],
)
def test_a_go_expires_with_its_first_input(kind, issued_ago, confirmed_ago, lasts):
    found = verdict(forecast(kind, NOW - issued_ago, NOW - confirmed_ago, wind_gust=[10] * 4))
    assert found.valid_until == NOW + lasts
    assert [status_at(found, NOW + lasts - MINUTE / 60), status_at(found, NOW + lasts)] == ["go", "unknown"]


@pytest.mark.parametrize(
    "age",
    [
        {"issued": NOW - 18 * HOUR},
        {"confirmed": NOW - 2 * HOUR},
        {"kind": "model", "issued": NOW - 30 * HOUR},
    ],
)
def test_old_data_holds_a_stop_and_earns_no_go(age):
    assert unchecked(verdict(forecast(**age, wind_gust=[10] * 4))) == {("wind_gust", "stale")}
    assert verdict(forecast(**age, wind_gust=[90] * 4)).status == "stop"


def test_a_stop_is_shown_until_its_hazard_ends():
    for found in (verdict(GALE), verdict(CALM, alerts=[alert("Tornado Warning", NOW, SOON + 3 * HOUR)])):
        assert [status_at(found, SOON + 3 * HOUR - MINUTE), status_at(found, SOON + 3 * HOUR)] == [
            "stop",
            "unknown",
        ]


def test_a_caution_expires_as_a_go_does():
    found = verdict(forecast(wind_gust=[45] * 4), alerts=[alert("Tornado Watch")])
    assert (status_at(found, NOW), status_at(found, NOW + 10 * MINUTE)) == ("caution", "unknown")


def test_a_synced_booking_is_trusted_for_ten_minutes():
    found = verdict(CALM, confirmed=NOW - 7 * MINUTE)
    assert (found.status, found.valid_until) == ("go", NOW + 3 * MINUTE)
    assert verdict(CALM, confirmed=NOW - 10 * MINUTE).valid_until == NOW + 10 * MINUTE
    assert unchecked(verdict(CALM, confirmed=NOW - 10 * MINUTE)) == {("booking", "booking_unconfirmed")}


def test_an_earlier_stop_holds_only_where_we_cannot_see():
    earlier = verdict(GALE)
    assert breached(verdict(earlier=earlier)) == {("wind_gust", "stop", 90)}
    assert verdict(CALM, earlier=earlier).status == "go"
    assert verdict(CALM, answer=AlertAnswer(), earlier=earlier).status == "unknown"
    assert verdict(forecast(wind_gust=[None, 10, 10, 10]), earlier=earlier).status == "unknown"
    assert verdict(earlier=earlier, now=SOON + 3 * HOUR).status == "unknown"
    assert verdict(earlier=earlier, window=hours(0, 5)).status == "stop"


def test_an_earlier_warning_holds_while_alerts_are_down_and_is_listed_once():
    warning = alert("Tornado Warning")
    earlier = verdict(CALM, alerts=[alert("Tornado Watch"), warning])
    for answer in (AlertAnswer(), AlertAnswer((warning,))):
        assert alerted(verdict(CALM, answer=answer, earlier=earlier)) == [("Tornado Warning", "stop")]
    assert (
        verdict(CALM, answer=AlertAnswer((), NOW, caveats=(Cause.TOWN_PAGE_MISSING,)), earlier=earlier).status
        == "go"
    )


def test_any_change_of_question_changes_the_fingerprint():
    asked = question()
    changed = [
        question(window=hours(0, 5)),
        question(window=hours(1, 4)),
        question(site=SITE._replace(position=Position(42.36, -83.0701))),
        question(site=SITE._replace(doubt=Cause.BOOKING_POSITION)),
        question(limits=GUST_LIMIT.replace("50", "51")),
        question(under_way=True),
        replace(asked, work=replace(asked.work, name="other")),
    ]
    assert len({one.fingerprint for one in (asked, question(), *changed)}) == len(changed) + 1


def test_only_the_part_still_to_come_is_judged():
    morning_gale = forecast(first=-4, wind_gust=[90, 90, *[10] * 6])
    found = verdict(morning_gale, window=hours(-4, 4))
    assert (found.status, found.window) == ("go", Span(NOW, SOON + 4 * HOUR))


def test_a_window_wholly_past_is_not_checked_even_indoors():
    assert unchecked(verdict(CALM, window=Span(NOW - HOUR, NOW), limits="", exposure="indoor")) == {
        ("alerts", "past")
    }


def test_a_crew_under_way_keeps_the_window_open():
    assert verdict(CALM, window=hours(-6, -3), under_way=True).window == Span(NOW, NOW + HOUR)
    assert verdict(CALM, under_way=True).window == Span(NOW, SOON + 4 * HOUR)


def test_beyond_168_hours_is_too_early_whatever_the_forecast_holds():
    horizon = NOW + 168 * HOUR
    assert verdict(CALM, window=Span(horizon - HOUR, horizon)).status == "go"
    found = verdict(CALM, window=Span(horizon - HOUR, horizon + HOUR))
    assert unchecked(found) == {("wind_gust", "too_early"), ("alerts", "too_early")}
    assert {gap.span for gap in found.gaps} == {Span(horizon, horizon + HOUR)}


def test_a_window_that_ends_over_72_hours_ahead_is_an_outlook():
    ends = (NOW + 3 * DAY, NOW + 3 * DAY + MINUTE)
    assert [verdict(CALM, window=Span(SOON, end)).outlook for end in ends] == [False, True]


def test_a_doubtful_site_can_stop_work_and_never_clear_it():
    rural = SITE._replace(doubt=Cause.VAGUE_POSTAL_CODE)
    assert unchecked(verdict(CALM, site=rural)) == {("location", "vague_postal_code")}
    assert verdict(GALE, site=rural).status == "stop"
    assert unchecked(verdict(CALM, site=SITE._replace(country=""))) == {("location", "outside_coverage")}


def test_unmapped_work_is_never_a_go_and_still_hears_warnings():
    asked = question()
    unmapped = replace(asked, work=asked.policy.work_for(None, " ", "Juggling"))
    assert unchecked(verdict(CALM, asked=unmapped)) == {("work", "unmapped_work")}
    assert verdict(CALM, asked=unmapped, alerts=[alert("High Wind Warning")]).status == "stop"
    assert asked.policy.work_for(None, "Juggling", " ROOFING ") is asked.work
    beside_a_known_one = replace(asked, work=asked.policy.work_for("Juggling", "roofing"))
    assert [(gap.blocking, gap.detail) for gap in verdict(CALM, asked=beside_a_known_one).gaps] == [
        (True, "Juggling")
    ]
    assert verdict(GALE, asked=beside_a_known_one).status == "stop"
    assert replace(asked.policy, default_work="roofing").work_for("Juggling") == asked.work


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [
        (SOON, SOON, "after start"),
        (SOON, SOON + 14 * DAY + MINUTE, "14 days"),
        (SOON.replace(tzinfo=None), SOON + HOUR, "offset"),
        (SOON, SOON.replace(tzinfo=None), "offset"),
        (SOON.replace(year=1), SOON, "years"),
        (SOON, SOON.replace(year=9999), "years"),
    ],
)
def test_a_bad_window_names_its_cause(start, end, cause):
    with pytest.raises(BadQuestion, match=cause):
        window_of(start, end)


def test_fourteen_days_is_allowed():
    assert window_of(SOON, SOON + 14 * DAY) == hours(0, 336)


def test_a_verdict_says_what_was_asked_and_what_it_rests_on():
    asked, listed = question(), NOW - MINUTE
    found = judge(asked, Weather(Forecasts((CALM,)), AlertAnswer((), listed), invented=True), NOW)
    assert (found.fingerprint, found.site, found.work) == (asked.fingerprint, SITE, "roofing")
    assert (found.work_label, found.checked_at, found.alerts_confirmed) == (asked.work.label, NOW, listed)
    assert (found.invented, found.thunder_judged) == (True, False)
    assert verdict(limits='thunder.stop_above = "30 %"').thunder_judged


def test_a_stop_on_one_limit_is_not_lost_to_the_next():
    limits = GUST_LIMIT + '\nthunder.stop_above = "30 %"'
    assert verdict(GALE, forecast(thunder=[0] * 4), limits=limits).status == "stop"


def test_gaps_of_every_kind_are_listed_together_with_blocking_ones_first():
    asked = question(
        'wind_speed = { stop_above = "50 km/h", optional = true }\n' + GUST_LIMIT,
        site=SITE._replace(doubt=Cause.VAGUE_POSTAL_CODE, postal_code="K0A"),
        confirmed=NOW - HOUR,
    )
    asked, whole = replace(asked, work=replace(asked.work, mapped=False)), hours(0, 4)
    assert verdict(asked=asked, answer=AlertAnswer()).gaps == (
        Gap("location", Cause.VAGUE_POSTAL_CODE, whole, detail="K0A"),
        Gap("work", Cause.UNMAPPED_WORK, whole, detail="roofing"),
        Gap("booking", Cause.BOOKING_UNCONFIRMED, whole),
        Gap("wind_gust", Cause.NOT_FORECAST, whole),
        Gap("alerts", Cause.UNAVAILABLE, whole),
        Gap("wind_speed", Cause.NOT_FORECAST, whole, blocking=False),
    )


@pytest.mark.parametrize(
    ("window", "cause"),
    [(hours(-9, -5), Cause.PAST), (Span(NOW + 7 * DAY, NOW + 8 * DAY), Cause.TOO_EARLY)],
)
def test_a_window_out_of_reach_lists_each_limit_once(window, cause):
    limits = GUST_LIMIT + '\nthunder = { stop_above = "30 %", optional = true, lookback = "1 h" }'
    rural = SITE._replace(doubt=Cause.VAGUE_POSTAL_CODE)
    assert verdict(window=window, limits=limits, site=rural, answer=AlertAnswer()).gaps == (
        Gap("location", Cause.VAGUE_POSTAL_CODE, window),
        Gap("wind_gust", cause, window),
        Gap("alerts", cause, window),
        Gap("thunder", cause, window, blocking=False),
    )


def test_an_old_forecast_is_named_only_when_it_may_be_behind_a_breach():
    old_calm, old_gale = (forecast(issued=NOW - DAY, wind_gust=[gust] * 4) for gust in (10, 90))
    assert [source.origin for source in verdict(CALM, old_calm).sources] == [CALM.origin]
    found = verdict(CALM, old_gale)
    assert [source.origin for source in found.sources] == [CALM.origin, old_gale.origin]
    assert found.valid_until == NOW + 10 * MINUTE


@pytest.mark.parametrize("confirmed", [None, NOW - 10 * MINUTE])
def test_with_no_alert_list_a_verdict_is_due_again_in_a_minute(confirmed):
    assert verdict(CALM, answer=AlertAnswer(confirmed=confirmed)).valid_until == NOW + MINUTE
