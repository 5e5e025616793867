import pytest

from tests.support.faults import alerted, unchecked
from tests.support.harness import DAY, HOUR, MINUTE, NOW, SOON
from tests.support.judging import CALM, alert, hours, verdict
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.policy import Phrase
from weatherwyze.domain.spans import Span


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


def test_any_other_alert_with_no_end_lasts_until_it_expires_or_until_now():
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


def test_alerts_that_differ_in_name_level_or_hours_are_each_reported():
    watch = alert("Tornado Watch")
    alerts = [watch, watch._replace(red=True), watch._replace(end=SOON + HOUR), alert("Hurricane Watch")]
    assert len(verdict(CALM, alerts=alerts).alerts) == 4


def test_a_finding_carries_the_alerts_own_words_and_the_tables():
    more = '[alerts."Tornado Watch"]\nname_fr = "Veille"\nadvice = "Stay near shelter."'
    watch = alert("Tornado Watch", NOW - HOUR)
    [found] = verdict(CALM, alerts=[watch], more=more).alerts
    assert found == (
        *("Tornado Watch", "NWS", Phrase("Tornado Watch", "Veille"), "caution"),
        *(hours(0, 4), Span(NOW - HOUR, watch.end), watch.text, Phrase("Stay near shelter."), False),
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
