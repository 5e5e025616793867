import subprocess
import sys

import pytest

from tests.simulation import planted
from tests.simulation.crews import CREWS
from tests.simulation.episode import TRYING_EDITS, simulate, unmatched

# This seed has fog whose layer is dropped after half an hour. So short a run needs scripted faults.
SEED, HOURS, BOOKINGS = 4731, 0.85, 24
SCRIPT = {
    ("nws", "alerts"): [(15, 18, "stale"), (20, 23, "shorten"), (25, 28, "stall"), (38, 51, "fail")],
    ("eccc", "alerts"): [(1, 13, "disconnect"), (20, 23, "truncate"), (25, 28, "reorder")],
    ("nws", "grid"): [],
    ("channel", "send"): [(0, 3, "fail"), (3, 6, "stall")],
    ("gateway", "send"): [(24, 32, "stall"), (32, 38, "fail")],
    ("glm", "listing"): [(12, 17, "stale"), (17, 20, "shorten"), (20, 38, "fail")],
    ("glm", "file"): [(38, 40, "truncate"), (40, 43, "stall")],
    ("metar", "reports"): [(0, 4.5, "fail"), (20, 25, "shorten"), (30, 35, "stale"), (40, 45, "truncate")],
}
# One storm ends just after the start, and another follows.
STRIKES = (-27, 6, 8, 10)


def test_faults_bring_no_unearned_go_and_hide_no_stop():
    counts, violations = simulate(SEED, HOURS, BOOKINGS, script=SCRIPT, strikes=STRIKES)
    assert list(map(str, violations)) == []
    # A service that is always grey, or a world that is always fair, would pass that too.
    for tally in (counts["verdicts"], counts["board readings"]):
        assert tally.total() > 500
        assert min(tally[status] for status in ("go", "stop", "unknown")) > 0.03 * tally.total()
        assert tally["caution"] > 0  # the storms leave few
    assert counts["board readings"]["go"] > 0.2 * counts["board readings"].total()
    assert min(counts["verdicts by country"][country] for country in ("US", "CA")) > 25
    assert counts["stops"]["announced"] == counts["stops"]["due"] > 10
    assert counts["messages"]["lines that say Stop"] > 10
    assert set(counts["faults"]) >= {"fail", "disconnect", "stall", "truncate", "reorder", "stale"}
    assert all(counts["faults"][kind] for kind in ("channel stall", "gateway stall", "bad number"))
    assert counts["edits during a check"].total() > 0
    assert counts["restarts"].total() > 0
    assert set(counts["edits of a Stop that rests on a dropped layer"]) >= {*TRYING_EDITS, "brought back"}
    assert counts["edits of a Stop that rests on a failed source"].total() > 0
    assert set(counts["edits of a Stop that rests on a lost observation feed"]) >= set(TRYING_EDITS)
    assert set(counts["observed Stops that were due"]) >= {"last flash", "gusts of"}
    assert counts["readings of the coming hour with an observation feed lost"]["go"] > 0
    assert set(counts["readings of a crew out under a Stop"]) == {crew.habit for crew in CREWS}
    assert set(counts["answers"]) == {"from a link", "by phone"}
    assert set(counts["escalations"]) == {"to supervisor", "to dispatch"}
    assert counts["crews asked"]["again, under one Stop"] > 0
    assert counts["crews changed while out"].total() > 0


def test_a_seed_gives_the_same_run_again():
    assert simulate(SEED, 0.05, 10) == simulate(SEED, 0.05, 10)


def test_the_oracle_imports_nothing_of_the_product(pytestconfig):
    program = "import sys, tests.simulation.audit; print([m for m in sys.modules if 'weatherwyze' in m])"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=pytestconfig.rootpath, text=True)
    assert printed == "[]\n"


# Bugs that break different promises share a run, since each run costs seconds.
@pytest.mark.parametrize(
    "caught_as",
    [
        {
            planted.an_edit_forgets_the_hazards: r"stop lifted.*despite \['visibility",
            planted.an_alert_list_never_expires: "no whole alert list is fresh",
            planted.a_stop_is_told_only_in_its_last_hour: "stop not announced",
        },
        {
            planted.optional_limits_forget_their_hazards: r"stop lifted.*despite \['visibility",
            planted.a_worse_hazard_asks_nothing: "neither answered nor escalated.*under last flash",
            planted.a_lost_feed_blocks_a_go: "grey with a feed lost",
        },
        {
            planted.a_new_crew_inherits_the_call: "neither answered nor escalated",
            planted.missing_hours_count_as_fair: "computed.*no fresh forecast clears",
        },
        {
            planted.silence_never_reaches_dispatch: "neither answered nor escalated to dispatch",
            planted.each_reissue_asks_again: "asked again for the same Stop",
        },
        {
            planted.a_lost_satellite_takes_its_flashes_along: "stop lifted.*last flash, observed",
            planted.reports_are_overlooked: "computed.*gusts of",
        },
        {planted.a_failed_send_counts_as_delivered: "stop not announced"},
        {
            planted.flashes_are_overlooked: "computed.*last flash",
            planted.a_check_that_began_before_an_edit_is_saved: "shown.*(zones are unknown|no fresh)",
        },
    ],
    ids=lambda caught_as: next(iter(caught_as)).__name__,
)
def test_planted_bugs_are_caught(monkeypatch, caught_as):
    for plant in caught_as:
        plant(monkeypatch)
    result = simulate(SEED, HOURS, BOOKINGS, script=SCRIPT, strikes=STRIKES, until=caught_as.values())
    assert unmatched(caught_as.values(), result.violations) == []
