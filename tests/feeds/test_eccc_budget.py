import pytest

from tests.support.faults import always, answering, breached, causes
from tests.support.harness import DAY, HOUR, MINUTE, REMOTE, SOON, TORONTO, running
from weatherwyze.feeds.deadline import Deadline

pytestmark = pytest.mark.anyio
IN_TWO_DAYS = SOON + 2 * DAY


def site(number):
    """Each is in a cell of its own, in every model."""
    return REMOTE[0] + 0.15 * number, REMOTE[1]


def models(verdict):
    return {source.origin.name for source in verdict.sources}


async def served(harness, start):
    """Checks one site after another until the budget refuses one, and counts those before it."""
    for number in range(30):
        verdict = await harness.verdict(site(number), start)
        if verdict.status != "go":
            assert causes(verdict) == {"budget_spent"}
            return number
    raise AssertionError("the budget was never spent")


@pytest.fixture
async def busy():
    """Today's jobs, at four runs a day, will take about half of its budget."""
    async with running(eccc_requests_per_day=1200) as harness:
        for number in range(4):
            await harness.verdict(site(number))
        yield harness


@pytest.mark.slow
async def test_the_budget_goes_to_the_soonest_bookings_and_never_to_alerts():
    async with running(eccc_requests_per_day=600) as harness:
        for number in range(2):
            await harness.verdict(site(number), SOON + 18 * HOUR)
        assert await served(harness, SOON + 4 * DAY) > 0
        for _ in range(3):  # each of the day's later runs
            harness.clock.advance(6 * HOUR)
            for number in range(2):
                assert (await harness.verdict(site(number), SOON + 18 * HOUR)).status == "go"
        await served(harness, SOON + 18 * HOUR)
        assert harness.upstream.requests.total() <= 600
        harness.clock.advance(11 * MINUTE)
        assert (await harness.verdict(TORONTO, SOON + DAY)).status == "go"
        assert "budget" in (await harness.report(site(29), SOON + 4 * DAY))["summary"]


async def test_a_busy_day_keeps_the_best_model_for_tomorrow_and_takes_gdps_beyond(busy):
    tomorrow, later = await busy.verdict(REMOTE, SOON + DAY), await busy.verdict(REMOTE, IN_TWO_DAYS)
    assert (tomorrow.status, models(tomorrow)) == ("go", {"HRDPS"})
    assert (later.status, models(later)) == ("go", {"GDPS"})


async def test_the_best_model_takes_over_as_the_job_nears(busy):
    await busy.verdict(REMOTE, IN_TWO_DAYS)
    busy.clock.advance(23 * HOUR)
    assert models(await busy.verdict(REMOTE, IN_TWO_DAYS)) == {"HRDPS"}


async def test_gdps_stops_work_as_the_refused_model_would(busy):
    busy.world.weather = always(gust_kmh=72)
    assert breached(await busy.verdict(REMOTE, IN_TWO_DAYS)) == {("wind_gust", "stop", 72)}


async def test_when_gdps_fails_too_the_gap_has_its_cause(busy):
    busy.upstream.tamper = answering("geomet", "value")
    verdict = await busy.verdict(REMOTE, IN_TWO_DAYS)
    assert (verdict.status, causes(verdict)) == ("unknown", {"source_unavailable"})


async def test_a_sweep_does_not_blame_the_budget_for_hours_that_gdps_can_still_fill(busy):
    await busy.verdict(REMOTE, IN_TWO_DAYS)
    checked = await busy.service.checker.check(busy.question(site(1), IN_TWO_DAYS), Deadline(0))
    assert checked.verdict.status == "unknown"
    assert "budget_spent" not in causes(checked.verdict)


async def test_a_stop_already_read_from_a_finer_model_outlives_its_budget():
    async with running(eccc_requests_per_day=600) as harness:
        harness.world.weather = always(gust_kmh=72)
        await harness.verdict(REMOTE, IN_TWO_DAYS, 1)
        harness.world.weather = always()
        for number in range(2):
            await harness.verdict(site(number))
        verdict = await harness.verdict(REMOTE, IN_TWO_DAYS, 4)
        assert (verdict.status, models(verdict)) == ("stop", {"RDPS", "GDPS"})


async def test_sites_in_one_gdps_cell_share_its_requests(harness):
    await harness.verdict((52.28, -72.97), SOON + 4 * DAY)
    before = harness.upstream.requests.total()
    await harness.verdict((52.42, -72.83), SOON + 4 * DAY)
    assert harness.upstream.requests.total() == before
    await harness.verdict((52.43, -72.83), SOON + 4 * DAY)
    assert harness.upstream.requests.total() > before
