from dataclasses import replace

import pytest

from tests.support.faults import alerted, unchecked
from tests.support.harness import DAY, HOUR, MINUTE, NOW, SOON
from tests.support.judging import CALM, alert, hours, question, verdict
from weatherwyze.domain.alerts import AlertAnswer, level_of
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import AlertFinding
from weatherwyze.domain.spans import Span
from weatherwyze.domain.words import Phrase


def status(*alerts, **asking):
    return verdict(CALM, alerts=alerts, **asking).status


@pytest.mark.parametrize(
    ("event", "severe", "expected"),
    [
        ("Ash Devil Warning", False, "stop"),
        ("Ash Devil Advisory", True, "stop"),
        ("Ash Devil Advisory", False, "caution"),
        ("Ash Devil Watch", True, "caution"),
    ],
)
def test_an_unknown_name_is_never_a_go(event, severe, expected):
    assert status(alert(event, severe=severe), exposure="indoor") == expected


def test_levels_follow_the_exposure_and_the_drive():
    assert status(alert("High Wind Warning")) == "stop"
    assert status(alert("HIGH  wind Warning"), exposure="ground") == "caution"
    assert status(alert("Blizzard Warning"), exposure="indoor") == "stop"


def test_a_kind_of_work_can_change_its_own_column_and_not_the_drive():
    more = '[work.roofing.alerts]\n"Dense Fog Advisory" = "stop"\n"Blizzard Warning" = "note"'
    assert [status(alert(event), more=more) for event in ("Dense Fog Advisory", "Blizzard Warning")] == [
        "stop"
    ] * 2


def test_red_always_stops_and_hidden_alerts_hide_nothing_else():
    assert status(alert("Rip Current Statement", red=True)) == "stop"
    found = verdict(
        CALM, alerts=[alert("Rip Current Statement"), alert("Tornado Warning"), alert("Tornado Watch")]
    )
    assert alerted(found) == [("Tornado Warning", "stop"), ("Tornado Watch", "caution")]


def test_an_alert_counts_only_while_its_hazard_touches_the_window():
    assert status(alert("Tornado Warning", NOW, SOON)) == "go"
    assert status(alert("Tornado Warning", SOON + 4 * HOUR)) == "go"
    assert status(alert("Tornado Warning", NOW, SOON + MINUTE, expires=NOW - HOUR)) == "stop"


def test_a_warning_with_no_end_holds_for_a_day_and_is_a_caution_beyond():
    found = verdict(
        CALM, alerts=[alert("Hurricane Warning", NOW - DAY, None, expires=NOW)], window=hours(20, 30)
    )
    assert [(a.level, a.span) for a in found.alerts] == [
        ("stop", Span(SOON + 20 * HOUR, NOW + DAY)),
        ("caution", Span(NOW + DAY, SOON + 30 * HOUR)),
    ]


def test_the_day_of_a_warning_with_no_end_runs_from_its_onset():
    assert status(alert("Hurricane Warning", SOON + 2 * DAY, None), window=hours(60, 64)) == "stop"


def test_a_statement_with_no_end_lasts_until_it_expires_or_until_now():
    lasting, expired = (
        alert("Special Weather Statement", None, None, expires=end) for end in (SOON + HOUR, NOW - HOUR)
    )
    assert (status(lasting), status(lasting, window=hours(1, 4))) == ("caution", "go")
    assert (status(expired, window=hours(-3, 4)), status(expired)) == ("caution", "go")


@pytest.mark.parametrize(
    ("event", "minutes", "expected"),
    [("Tornado Warning", 9, "stop"), ("Tornado Warning", 10, "go"), ("Tornado Watch", 1, "go")],
)
def test_a_stopping_alert_that_vanishes_holds_for_ten_minutes(event, minutes, expected):
    assert status(alert(event, vanished=NOW - minutes * MINUTE)) == expected


def test_an_alert_of_unreadable_place_is_a_gap_only_where_it_could_matter():
    lost = alert("Tornado Warning", NOW, SOON + HOUR, area_unreadable=True)
    found = verdict(CALM, alerts=[lost, alert("Tornado Watch")])
    assert (found.status, alerted(found)) == ("unknown", [("Tornado Watch", "caution")])
    assert status(lost, window=hours(1, 4)) == "go"
    assert status(alert("Rip Current Statement", area_unreadable=True)) == "go"


def test_an_alert_of_unreadable_end_clears_no_later_hour():
    assert status(alert("Tornado Watch", NOW, None, end_unreadable=True), window=hours(50, 54)) == "unknown"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (AlertAnswer(), "source_unavailable"),
        (AlertAnswer(failure=Cause.INCOMPLETE), "incomplete_list"),
        (AlertAnswer(confirmed=NOW - 10 * MINUTE), "stale"),
        (AlertAnswer(confirmed=NOW - 10 * MINUTE, failure=Cause.TIMED_OUT), "source_timed_out"),
        (AlertAnswer(confirmed=NOW, zones_known=False), "zones_unknown"),
    ],
)
def test_no_complete_fresh_answer_no_go(answer, cause):
    assert unchecked(verdict(CALM, answer=answer)) == {("alerts", cause)}


def test_a_recent_list_outlasts_one_failed_refresh():
    found = verdict(CALM, answer=AlertAnswer(confirmed=NOW - 9 * MINUTE, failure=Cause.UNAVAILABLE))
    assert (found.status, found.valid_until) == ("go", NOW + MINUTE)


def test_one_hazard_listed_many_times_is_reported_once():
    assert alerted(verdict(CALM, alerts=[alert("Tornado Watch")._replace(id=str(n)) for n in range(13)])) == [
        ("Tornado Watch", "caution")
    ]


@pytest.mark.parametrize(
    "first",
    [
        alert("Rip Current Statement"),
        alert("Tornado Watch", vanished=NOW),
        alert("Tornado Watch", area_unreadable=True),
        alert("Tornado Watch", NOW, SOON),
    ],
    ids=["hidden", "vanished", "unplaced", "over"],
)
def test_an_alert_that_is_passed_over_hides_no_later_one(first):
    assert status(first, alert("Tornado Warning")) == "stop"


def test_reissued_copies_are_read_once_from_the_newest_and_never_shortened():
    old = alert("Heat Advisory", NOW, SOON + 9 * HOUR, issued=NOW - DAY)
    new = old._replace(id="new", end=SOON + HOUR, issued=NOW)
    for copies in ([old, new], [new, old]):
        [found] = verdict(CALM, alerts=copies).alerts
        assert (found.id, found.span, found.hazard) == ("new", hours(0, 4), (NOW, old.end))


def test_a_milder_copy_lowers_nothing_and_separate_hours_stay_apart():
    gusty = alert("Special Weather Statement", NOW, SOON + HOUR, gust=80.0, issued=NOW - HOUR)
    milder = gusty._replace(end=SOON + 2 * HOUR, gust=None, issued=NOW)
    later = milder._replace(start=SOON + 3 * HOUR, end=SOON + 4 * HOUR)
    assert [(a.level, a.span) for a in verdict(CALM, alerts=[gusty, milder, later]).alerts] == [
        ("stop", hours(0, 1)),
        ("caution", hours(1, 2)),
        ("caution", hours(3, 4)),
    ]


@pytest.mark.parametrize("event", ["Hurricane Watch", "Flood Advisory", "Air Quality Alert"])
def test_an_alert_until_further_notice_outlasts_its_bulletin(event):
    [found] = verdict(CALM, alerts=[alert(event, NOW, None, expires=SOON)], window=hours(10, 40)).alerts
    assert (found.level, found.span, found.open_ended) == ("caution", hours(10, 40), True)


@pytest.mark.parametrize("agency", ["NWS", "ECCC"])
@pytest.mark.parametrize("event", ["Tornado Warning", "Severe Thunderstorm Warning"])
def test_a_single_storms_warning_with_no_end_holds_for_the_next_hour(event, agency):
    storm = alert(event, NOW - HOUR, None, expires=NOW)._replace(agency=agency)
    [found] = verdict(CALM, alerts=[storm], window=Span(NOW, NOW + 2 * DAY)).alerts
    assert (found.level, found.span, found.open_ended) == ("stop", (NOW, NOW + HOUR), True)


def test_a_storms_statement_states_its_end_by_expiring():
    [found] = verdict(
        CALM, alerts=[alert("Special Weather Statement", NOW, None, expires=SOON + HOUR)]
    ).alerts
    assert (found.hazard, found.open_ended) == ((NOW, SOON + HOUR), False)


@pytest.mark.parametrize(
    ("event", "gust", "expected"),
    [
        ("Flood Statement", 40.0, [("note", None)]),
        ("Flood Statement", 50.0, [("caution", 50.0)]),
        ("Red Flag Warning", 50.1, [("stop", 50.1)]),
        ("High Wind Watch", 100.0, [("caution", 100.0)]),
        ("Gale Warning", 100.0, []),
    ],
)
def test_a_stated_gust_is_held_against_the_limit(event, gust, expected):
    assert [(a.level, a.gust) for a in verdict(CALM, alerts=[alert(event, gust=gust)]).alerts] == expected


def test_a_stated_gust_is_held_against_each_limit_at_its_height():
    asked = question()
    [limit] = [limit for limit in asked.work.limits if limit.thresholds[0].value in (40, 50)]
    tall = replace(asked.work, limits=(limit, replace(limit, height=30.0)))
    statement = alert("Special Weather Statement", gust=45.0)  # 50.5 km/h at 30 m
    assert [level_of(statement, work, asked.policy) for work in (asked.work, tall)] == ["caution", "stop"]


def test_a_statement_about_a_thunderstorm_stops_work_outdoors():
    storm = alert("Special Weather Statement", thunderstorm=True)
    statuses = [status(storm, exposure=exposure) for exposure in ("aloft", "ground", "driving", "indoor")]
    assert statuses == ["stop", "stop", "go", "go"]


def test_the_worst_level_over_a_bookings_kinds_applies():
    asked = question(exposure="ground")
    both = replace(asked.work, kinds=(asked.work, replace(asked.work, exposure="aloft")))
    assert level_of(alert("Wind Advisory"), both, asked.policy) == "stop"


@pytest.mark.parametrize(
    ("found", "begins"),
    [
        (alert("Severe Thunderstorm Warning"), "Shelter in a sturdy building now"),
        (alert("Special Weather Statement", thunderstorm=True), "Shelter in a sturdy building now"),
        (alert("Red Flag Warning", gust=80.0), "Come down"),
        (alert("Red Flag Warning"), "Do no hot work"),
        (alert("Heat Warning", red=True), "Stop work"),
    ],
)
def test_the_advice_is_for_the_level_and_its_reason(found, begins):
    assert verdict(CALM, alerts=[found]).alerts[0].advice.en.startswith(begins)


def test_every_alert_that_warns_has_advice_for_a_stop_even_in_a_file_that_names_it():
    policy = question(more='[alerts."Tornado Warning"]\naloft = "stop"\nadvice = "Shelter."').policy
    for name, rule in policy.alerts.items():
        assert all(rule.stop_advice) or rule.levels["aloft"] in ("note", "hide"), name


def test_a_finding_carries_the_alerts_own_words_and_the_tables():
    more = '[alerts."Tornado Watch"]\nname_fr = "Veille"\nadvice = "Stay near shelter."'
    watch = alert("Tornado Watch", NOW - HOUR)
    [found] = verdict(CALM, alerts=[watch], more=more).alerts
    assert found == AlertFinding(
        *("Tornado Watch", "NWS", Phrase("Tornado Watch", "Veille"), "caution"),
        *(hours(0, 4), Span(NOW - HOUR, watch.end), watch.text, Phrase("Stay near shelter."), False, None),
    )
    [found] = verdict(CALM, alerts=[alert("Ash Devil Warning", None, None)]).alerts
    assert (found.event, found.advice, found.open_ended) == (Phrase("Ash Devil Warning"), Phrase(), True)
    assert found.hazard == Span(NOW, NOW + DAY)


def test_a_warning_with_no_end_holds_until_its_bulletin_expires_if_that_is_later():
    lasting = alert("Hurricane Warning", NOW, None, expires=SOON + 50 * HOUR)
    assert status(lasting, window=hours(48, 52)) == "stop"


def test_a_warning_with_no_end_never_rises_above_its_level():
    more = '[alerts."Ash Warning"]\naloft = "note"\nground = "note"\ndriving = "note"\nindoor = "note"'
    noted = alert("Ash Warning", NOW, None, end_unreadable=True)
    found = verdict(CALM, alerts=[noted], more=more, window=hours(48, 52))
    assert (found.status, alerted(found)) == ("go", [("Ash Warning", "note")])


def test_any_other_alert_with_no_end_counts_at_its_onset():
    assert status(alert("Tornado Watch", SOON + HOUR, None)) == "caution"


@pytest.mark.parametrize(("start", "span"), [(None, hours(0, 4)), (SOON + HOUR, hours(1, 4))])
def test_a_damaged_alert_is_named_in_a_gap_from_its_onset(start, span):
    found = verdict(CALM, alerts=[alert("Tornado Watch", start, None, area_unreadable=True)])
    assert found.gaps == (("alerts", Cause.ALERT_UNREADABLE, span, True, "Tornado Watch"),)


def test_a_caveat_is_named_and_does_not_block():
    found = verdict(CALM, answer=AlertAnswer((), NOW, caveats=(Cause.TOWN_PAGE_MISSING,)))
    assert found.gaps == (("alerts", Cause.TOWN_PAGE_MISSING, hours(0, 4), False, ""),)


@pytest.mark.parametrize(
    ("agency", "country", "level"),
    [("NWS", "US", "stop"), ("NWS", "CA", "caution"), ("ECCC", "CA", "stop"), ("ECCC", "US", "caution")],
)
def test_a_stated_gust_meets_the_limits_of_its_own_country(agency, country, level):
    asked = question(
        f'wind_gust = {{ stop_above = "50 km/h", country = "{country}" }}\n'
        'wind_speed = { stop_above = "30 km/h" }'
    )
    advisory = alert("Ash Devil Advisory", gust=50.1)._replace(agency=agency)
    assert level_of(advisory, asked.work, asked.policy) == level


@pytest.mark.parametrize(
    ("kind", "gust", "level"),
    [
        ("other", None, "note"),
        ("other", 40, "note"),
        ("other", 40.1, "caution"),
        ("other", 50, "caution"),
        ("other", 50.1, "stop"),
        ("watch", 50.1, "caution"),
    ],
)
def test_a_stated_gust_raises_a_note_just_past_each_limit(kind, gust, level):
    asked = question(
        more='[alerts."Ash Note"]\naloft = "note"\nground = "note"\ndriving = "note"\nindoor = "note"'
    )
    assert level_of(alert("Ash Note", gust=gust)._replace(kind=kind), asked.work, asked.policy) == level
