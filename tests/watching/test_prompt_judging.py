"""What the watch judges without waiting for a new alert list, and what it leaves alone."""

from dataclasses import replace

import pytest

from tests.revising.test_signing import GUSTS, STRICT, signed
from tests.support.harness import CHICAGO, DAY, DETROIT, MINUTE, NOW, SOON
from tests.watching.support import another_process, held, in_background, shown, until, warning
from weatherwyze.demo.weather import InventedFlash
from weatherwyze.feeds.nws.source import NwsSource
from weatherwyze.policy.documents import with_value
from weatherwyze.policy.export import policy_values
from weatherwyze.policy.load import validate_policy
from weatherwyze.watching import Watcher
from weatherwyze.watching.sweep import Sweeper

pytestmark = pytest.mark.anyio


async def test_lightning_stops_the_crew_under_it_while_a_sweep_hangs(harness, judged, monkeypatch):
    under, _ = (harness.book(at, start=NOW, name=str(at), progress="on_site") for at in (DETROIT, CHICAGO))
    watcher = Watcher(harness.service)
    await watcher.cycle()

    async def hang(*_):
        await until(lambda: False, None)

    monkeypatch.setattr(Sweeper, "sweep", hang)
    monkeypatch.setattr("weatherwyze.watching.shielded.TICK", 0.05)
    harness.world.flashes.append(InventedFlash(NOW + MINUTE / 6, *DETROIT))
    harness.clock.advance(MINUTE / 2)
    judged.clear()
    async with in_background(watcher.run()):
        await until(lambda: shown(harness, under) == "stop")
    assert judged == [str(DETROIT)]


async def test_no_satellite_is_read_until_an_outdoor_job_is_within_the_hour(harness):
    harness.book(start=NOW, work="indoor", progress="on_site")
    harness.book(start=NOW + 65 * MINUTE)
    watcher, listings = Watcher(harness.service), []
    for _ in range(2):
        await watcher.cycle()
        listings.append(bool(harness.upstream.observation_requests["glm", "listing"]))
        harness.clock.advance(6 * MINUTE)
    assert listings == [False, True]


async def test_a_signature_has_only_the_voided_judged_and_the_rest_are_still_renewed(harness, judged):
    roof, trench = harness.book(name="roof"), harness.book(name="trench", work="excavation")
    watcher = Watcher(harness.service)
    await watcher.cycle()
    await watcher.cycle()
    await signed(harness.service, GUSTS, STRICT)
    judged.clear()
    await watcher._sweep_what_is_due()
    assert (judged, shown(harness, roof)) == (["roof"], "stop")
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert (judged, held(harness, trench).checked_at) == (["roof"], NOW + MINUTE)
    assert shown(harness, trench) == "go"


async def test_a_restart_judges_only_what_an_alert_bears_on(harness, judged):
    touched, later = harness.book(name="touched"), harness.book(start=SOON + 2 * DAY)
    await Watcher(harness.service).cycle()
    harness.world.alerts.append(warning())
    harness.clock.advance(15 * MINUTE)
    judged.clear()
    async with another_process(harness) as restarted:
        await Watcher(restarted.service).cycle()
    assert (judged, shown(harness, touched), shown(harness, later)) == (["touched"], "stop", "go")


async def test_a_restart_judges_again_when_only_the_forecasts_values_differ(harness, monkeypatch):
    booking, load = harness.book(), NwsSource._grid_at
    await Watcher(harness.service).cycle()

    def emptied(self, position, located):
        grid = load(self, position, located)
        return grid._replace(values=replace(grid.values, series={}))

    monkeypatch.setattr(NwsSource, "_grid_at", emptied)
    async with another_process(harness) as restarted:
        await Watcher(restarted.service).cycle()
    assert held(harness, booking).status == "unknown"


async def test_a_verdict_that_a_new_policy_file_leaves_the_same_is_shown_again(harness):
    trench, checker = harness.book(work="excavation"), harness.service.checker
    await Watcher(harness.service).cycle()
    checker.follows_revisions = False
    checker.policy = validate_policy(with_value(policy_values(checker.policy), GUSTS, STRICT))
    assert shown(harness, trench) == "unknown"
    await Watcher(harness.service).cycle()
    assert shown(harness, trench) == "go"
