import asyncio
import subprocess
import sys

from tests.simulation.chance import EDITED_SHARE, Chance
from tests.simulation.crews import CREWS
from tests.simulation.episode import simulate
from tests.simulation.scenes import book
from tests.simulation.truth import PLACES
from tests.simulation.virtual_time import MINUTE

# So short a run needs scripted faults.
SEED, HOURS, BOOKINGS = 4731, 0.45, 44
SCRIPT = {
    ("nws", "alerts"): [(3, 5, "stale"), (14, 16, "shorten"), (17, 19, "stall"), (22, 24, "fail")],
    ("eccc", "alerts"): [(1, 4, "disconnect"), (14, 16, "truncate"), (17, 19, "reorder")],
    ("nws", "grid"): [],
    ("channel", "send"): [(0, 2, "fail"), (2, 4, "stall")],
    ("gateway", "send"): [(0, 1.5, "stall"), (18, 21, "fail")],
    ("glm", "listing"): [(12, 15, "stale"), (15, 17, "shorten"), (17, 23, "fail")],
    ("glm", "file"): [(23, 24, "truncate"), (24, 26, "stall")],
    ("metar", "reports"): [(0, 2.5, "fail"), (14, 17, "shorten"), (17, 20, "stale"), (20, 25, "truncate")],
}


async def a_bad_half_hour(episode):
    episode.faults.follow(SCRIPT)
    episode.storms.strike(PLACES[2], minute=-27)  # its wait ends just after the start
    for place in PLACES[1:5:2]:
        episode.storms.report_a_gale(place)
        episode.storms.strike(place, minute=10)
    for place in PLACES[4:7]:
        episode.truth.foretell(place, "temperature", -12)  # a Caution aloft
    for crew in CREWS[3:8]:  # one of each habit
        book(episode, PLACES[1], crew)
    chance = Chance(HOURS, BOOKINGS)
    async with asyncio.TaskGroup() as group:
        group.create_task(chance(episode))
        await asyncio.sleep(8 * MINUTE)
        await episode.fleet.refuse_writes(2 * MINUTE)
        await asyncio.sleep(2 * MINUTE)
        await chance.restart(episode.fleet.leader, seconds=20, crash=True)
        await chance.change_policy(lambda terms: terms._replace(is_tight=True))


def test_faults_bring_no_unearned_go_and_hide_no_stop(scratch, monkeypatch):
    monkeypatch.setitem(EDITED_SHARE, False, 0.005)
    counts, violations = simulate(scratch, a_bad_half_hour, SEED)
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
    assert all(counts["faults"][kind] for kind in ("channel stall", "gateway stall", "bad number"))
    assert counts["edits during a check"].total() > 0
    assert counts["restarts"]["of the leader"] > 0
    assert counts["verdicts by replica"]["another"] > 0
    assert counts["revisions"]["stricter"] > 0
    assert counts["rulings"]["a person's Stop"] > 0
    assert counts["messages while writes were refused"].total() > 0
    assert set(counts["observed Stops that were due"]) >= {"last flash", "gusts of"}
    assert counts["readings of the coming hour with an observation feed lost"]["go"] > 0
    assert set(counts["readings of a crew out under a Stop"]) == {crew.habit for crew in CREWS}
    assert set(counts["answers"]) == {"from a link", "by phone"}
    assert set(counts["escalations"]) == {"to supervisor", "to dispatch"}
    assert counts["crews asked"]["again, under one Stop"] > 0
    assert counts["crews changed while out"].total() > 0


def test_a_seed_gives_the_same_run_again(scratch):
    first, second = (simulate(scratch, Chance(0.03, 5), SEED) for _ in range(2))
    assert first == second


def test_the_oracle_imports_nothing_of_the_product(pytestconfig):
    program = "import sys, tests.simulation.audit; print([m for m in sys.modules if 'weatherwyze' in m])"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=pytestconfig.rootpath, text=True)
    assert printed == "[]\n"
