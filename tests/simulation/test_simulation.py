import subprocess
import sys
from datetime import timedelta

import pytest

from tests.simulation.episode import EDITED_SHARE, TRYING_EDITS, simulate
from weatherwyze.domain import memory
from weatherwyze.domain.judge import judge
from weatherwyze.feeds.alert_list import AlertList
from weatherwyze.notifying import outbox
from weatherwyze.notifying.rules import NEAR

# This seed has fog whose layer is dropped after half an hour. So short a run needs scripted faults.
SEED, HOURS, BOOKINGS = 4731, 1.5, 40
SCRIPT = {
    ("nws", "alerts"): [(15, 18, "stale"), (20, 23, "shorten"), (25, 28, "stall"), (60, 85, "fail")],
    ("eccc", "alerts"): [(1, 13, "disconnect"), (20, 23, "truncate"), (25, 28, "reorder")],
    ("nws", "grid"): [],
    ("channel", "send"): [(0, 3, "fail"), (3, 6, "stall")],
}


def test_faults_bring_no_unearned_go_and_hide_no_stop():
    counts, violations = simulate(SEED, HOURS, BOOKINGS, script=SCRIPT)
    assert list(map(str, violations)) == []
    # A service that is always grey, or a world that is always fair, would pass that too.
    for tally in (counts["verdicts"], counts["board readings"]):
        assert tally.total() > 1000
        assert min(tally[status] for status in ("go", "stop", "unknown", "caution")) > 0.03 * tally.total()
    assert counts["board readings"]["go"] > 0.25 * counts["board readings"].total()
    assert min(counts["verdicts by country"][country] for country in ("US", "CA")) > 100
    assert counts["stops"]["announced"] == counts["stops"]["due"] > 10
    assert counts["messages"]["lines that say Stop"] > 10
    assert set(counts["faults"]) >= {"fail", "disconnect", "stall", "truncate", "reorder", "stale"}
    assert counts["faults"]["channel stall"] > 0
    assert counts["edits during a check"].total() > 0
    assert counts["restarts"].total() > 0
    assert set(counts["edits of a Stop that rests on a dropped layer"]) >= {*TRYING_EDITS, "brought back"}
    assert counts["edits of a Stop that rests on a failed source"].total() > 0


def test_a_seed_gives_the_same_run_again():
    assert simulate(SEED, 0.1, 15) == simulate(SEED, 0.1, 15)


def test_the_oracle_imports_nothing_of_the_product(pytestconfig):
    program = "import sys, tests.simulation.audit; print([m for m in sys.modules if 'weatherwyze' in m])"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=pytestconfig.rootpath, text=True)
    assert printed == "[]\n"


def missing_hours_count_as_fair(monkeypatch):
    monkeypatch.setattr("weatherwyze.domain.coverage.gaps", lambda *_: [])


def an_alert_list_never_expires(monkeypatch):
    monkeypatch.setattr("weatherwyze.domain.alerts.LIST_LIFE", timedelta(days=1))


def alerts_by_zone_are_overlooked(monkeypatch):
    at = AlertList.at
    monkeypatch.setattr(AlertList, "at", lambda self, position, reach, zones=(): at(self, position, reach))


def a_check_that_began_before_an_edit_is_saved(monkeypatch):
    monkeypatch.setattr("weatherwyze.bookings.edits._new_version", lambda: 1)
    monkeypatch.setitem(EDITED_SHARE, False, 0.1)  # it takes an edit that turns a Go into something else


def a_stop_is_told_only_in_its_last_hour(monkeypatch):
    monkeypatch.setitem(NEAR, "stop", timedelta(hours=1))


def a_failed_send_counts_as_delivered(monkeypatch):
    monkeypatch.setattr(outbox, "retry_at", lambda db, claim, at: outbox.mark_delivered(db, claim, 0, at))


def an_edit_forgets_the_hazards(monkeypatch):
    def forgetful(question, weather, now, earlier=None):
        same = earlier and earlier.fingerprint == question.fingerprint
        return judge(question, weather, now, earlier if same else None)

    monkeypatch.setattr("weatherwyze.checking.checker.judge", forgetful)


def optional_limits_forget_their_hazards(monkeypatch):
    unrefuted = memory.unrefuted

    def only_the_required(seen, forecasts, limits, now):
        required = {limit.measure for limit in limits if not limit.optional}
        return unrefuted([each for each in seen if each.measure in required], forecasts, limits, now)

    monkeypatch.setattr(memory, "unrefuted", only_the_required)


@pytest.mark.parametrize(
    ("plant", "caught_as"),
    [
        (missing_hours_count_as_fair, "computed"),
        (an_alert_list_never_expires, "no whole alert list is fresh"),
        (alerts_by_zone_are_overlooked, "computed"),
        (a_check_that_began_before_an_edit_is_saved, "shown"),
        (a_stop_is_told_only_in_its_last_hour, "stop not announced"),
        (a_failed_send_counts_as_delivered, "stop not announced"),
        (an_edit_forgets_the_hazards, "stop lifted"),
        (optional_limits_forget_their_hazards, "despite ['visibility"),
    ],
)
def test_a_planted_bug_is_caught(monkeypatch, plant, caught_as):
    plant(monkeypatch)
    violations = simulate(SEED, HOURS, BOOKINGS, script=SCRIPT, until=caught_as).violations
    assert any(caught_as in str(violation) for violation in violations)
