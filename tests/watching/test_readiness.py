import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from tests.support.faults import answering
from tests.support.harness import CHICAGO, DETROIT, HOUR, MINUTE, MONTREAL, NOW, REMOTE
from tests.watching.support import another_process, fail, warning
from weatherwyze.bookings.edits import delete_bookings
from weatherwyze.dataverse.sync_state import record_failure
from weatherwyze.demo.services import classify
from weatherwyze.notifying.tables import notices
from weatherwyze.text.notices import NOTICE_JSON, OutageNotice
from weatherwyze.watching import Watcher
from weatherwyze.watching.readiness import readiness

pytestmark = pytest.mark.anyio


async def watch_for(harness, watcher, minutes):
    for _ in range(minutes):
        harness.clock.advance(MINUTE)
        await watcher.cycle()


async def failing(harness):
    return (await readiness(harness.service)).failing


def outages(harness):
    with harness.service.database.reading() as connection:
        said = map(NOTICE_JSON.validate_json, connection.scalars(select(notices.c.content).order_by("id")))
        return [(notice.source, notice.lost) for notice in said if isinstance(notice, OutageNotice)]


async def readyz(harness):
    async with harness.client(key=None) as client:
        reply = await client.get("/readyz")
    return reply.status_code, reply.json()


async def test_every_replica_is_ready_only_while_the_watch_runs(harness_on_each_database):
    h = harness_on_each_database
    async with another_process(h) as replica:
        assert (await readyz(replica))[0] == 503
        await Watcher(h.service).cycle()
        h.clock.advance(2 * MINUTE)
        code, body = await readyz(replica)
        assert (code, body["status"], body["loop_age_seconds"]) == (200, "ready", 120)
        h.clock.advance(MINUTE)
        code, body = await readyz(replica)
        assert (code, body["status"]) == (503, "watch_stalled")


async def test_a_lost_database_is_a_503_with_no_detail(harness, monkeypatch):
    def refuse():
        raise OperationalError("", None, Exception("password=hunter2"))

    monkeypatch.setattr(harness.service.database, "reading", refuse)
    body = {"status": "database_unavailable", "loop_age_seconds": None, "sources": []}
    assert await readyz(harness) == (503, body)


async def test_failing_sources_are_named_without_their_errors_and_leave_it_ready(harness):
    harness.book()
    watcher = Watcher(harness.service)
    await watcher.cycle()
    fail(harness, lambda _, kind, __: kind == "alerts")
    await harness.service.database.write(record_failure, NOW, "a private detail")
    await watch_for(harness, watcher, 2)
    code, body = await readyz(harness)
    assert code == 200
    assert [source for source in body["sources"] if source["failing_since"]] == [
        {
            "name": "nws_alerts",
            "last_success": "2027-03-02T13:10:00Z",
            "failing_since": "2027-03-02T13:11:00Z",
        },
        {"name": "dataverse_sync", "last_success": None, "failing_since": "2027-03-02T13:10:00Z"},
    ]


async def test_an_alert_list_that_is_never_complete_is_failing(harness):
    harness.book(MONTREAL)
    watcher = Watcher(harness.service)
    await watcher.cycle()

    def one_short(request, response):
        if classify(request) != ("eccc", "alerts"):
            return response
        return httpx.Response(200, json=response.json() | {"numberMatched": 1})

    harness.upstream.tamper = one_short
    await watch_for(harness, watcher, 3)
    assert await failing(harness) == {"eccc_alerts": NOW + MINUTE}
    harness.upstream.tamper = None
    await watch_for(harness, watcher, 1)
    assert await failing(harness) == {}


@pytest.mark.slow
async def test_one_bad_cell_is_no_failing_source(harness):
    harness.book()
    harness.book(CHICAGO)
    fail(harness, lambda _, kind, request: kind == "point" and "41.88" in request.url.path)
    watcher = Watcher(harness.service)
    for _ in range(65):
        await watch_for(harness, watcher, 1)
        assert await failing(harness) == {}
    assert outages(harness) == []


async def test_one_cell_that_turns_bad_is_no_failing_source(harness):
    harness.book()
    harness.book(CHICAGO)
    watcher, cells = Watcher(harness.service), []

    def the_first_asked_for(_, kind, request):
        cells.extend([request.url.path] if kind == "grid" else [])
        return request.url.path in cells[:1]

    await watcher.cycle()
    fail(harness, the_first_asked_for)
    for _ in range(8):
        await watch_for(harness, watcher, 1)
        assert await failing(harness) == {}
    assert len(set(cells)) == 2


def refuse(harness, source, kind):
    harness.upstream.tamper = answering(source, kind, 400)  # not retried, which keeps these tests quick


@pytest.mark.parametrize(
    ("place", "source", "kind", "feed"),
    [
        (DETROIT, "nws", "grid", "nws_forecasts"),
        (MONTREAL, "eccc", "page", "eccc_cities"),
        (REMOTE, "geomet", "capabilities", "eccc_models"),
    ],
)
async def test_a_lost_forecast_feed_is_announced_though_no_refresh_is_due(harness, place, source, kind, feed):
    harness.book(place)
    watcher = Watcher(harness.service)
    await watcher.cycle()
    refuse(harness, source, kind)
    await watch_for(harness, watcher, 12)
    assert (await failing(harness), outages(harness)) == ({feed: NOW + 3 * MINUTE}, [])
    await watch_for(harness, watcher, 1)
    assert outages(harness) == [(feed, True)]
    harness.upstream.tamper = None
    await watch_for(harness, watcher, 3)
    assert (await failing(harness), outages(harness)) == ({}, [(feed, True), (feed, False)])


@pytest.mark.parametrize("kind", ["grid", "point"])
@pytest.mark.slow
async def test_points_and_grids_do_not_hide_each_others_outage(harness, kind):
    harness.book()
    watcher = Watcher(harness.service)
    await watcher.cycle()
    refuse(harness, "nws", kind)
    for minute in range(13):
        harness.book((40 + minute / 10, -90))
        await watch_for(harness, watcher, 1)
    assert outages(harness) == [("nws_forecasts", True)]


async def test_an_alert_list_that_is_always_an_old_copy_is_failing(harness):
    harness.book()
    harness.upstream.tamper = lambda _, reply: httpx.Response(
        200, content=reply.content, headers={"Age": "900"}
    )
    await watch_for(harness, Watcher(harness.service), 11)
    assert outages(harness) == [("nws_alerts", True)]


async def test_an_outage_and_its_end_are_each_announced_once_across_a_failover(harness):
    harness.book()
    fail(harness, lambda _, kind, __: kind == "alerts")
    await watch_for(harness, Watcher(harness.service), 6)
    async with another_process(harness) as successor:
        watcher = Watcher(successor.service)
        await watch_for(harness, watcher, 4)
        assert (await failing(harness), outages(harness)) == ({"nws_alerts": NOW + MINUTE}, [])
        await watch_for(harness, watcher, 1)
        assert outages(harness) == [("nws_alerts", True)]
        harness.upstream.tamper = None
        await watch_for(harness, watcher, 5)
    assert (await failing(harness), outages(harness)) == ({}, [("nws_alerts", True), ("nws_alerts", False)])


async def test_a_source_that_nobody_needs_is_not_failing_and_has_not_returned(harness):
    booking, watcher = harness.book(), Watcher(harness.service)
    fail(harness, lambda _, kind, __: kind == "alerts")
    await watch_for(harness, watcher, 11)
    await harness.service.database.write(delete_bookings, [booking.id])
    await watch_for(harness, watcher, 10)
    assert (await failing(harness), outages(harness)) == ({}, [("nws_alerts", True)])


async def test_a_lost_sync_is_announced(harness):
    await harness.service.database.write(record_failure, NOW, "no contact")
    await watch_for(harness, Watcher(harness.service), 10)
    assert outages(harness) == [("dataverse_sync", True)]


async def scrape(harness):
    async with harness.client() as client:
        families = text_string_to_metric_families((await client.get("/metrics")).text)
    return {
        " ".join((sample.name.removeprefix("weatherwyze_"), *sample.labels.values())): sample.value
        for family in families
        for sample in family.samples
        if sample.value
    }


async def test_metrics(harness_on_each_database):
    h = harness_on_each_database
    h.world.alerts.append(warning())
    for place in ((42.36, -83.07), CHICAGO, (35.0, -50.0)):
        h.book(place)
    h.book(start=NOW - 9 * HOUR)
    await Watcher(h.service).cycle()
    h.clock.advance(MINUTE)
    assert await scrape(h) == {
        "verdicts stop": 1,
        "verdicts unknown": 1,
        "verdicts go": 1,
        "gaps outside_coverage": 1,
        "source_requests_total nws_alerts": 1,
        "source_requests_total nws_forecasts": 4,
        "source_requests_total metar": 1,
        "loop_age_seconds": 60,
        "outbox_lag_seconds": 60,
    }
    h.clock.advance(9 * MINUTE)
    lapsed = await scrape(h)
    assert (lapsed["verdicts stop"], lapsed["verdicts unknown"]) == (1, 2)


async def test_metrics_count_failures_and_need_a_key(harness):
    harness.book()
    fail(harness, lambda _, kind, __: kind == "alerts")
    await Watcher(harness.service).cycle()
    found = await scrape(harness)
    names = ("source_requests_total", "source_failures_total", "source_failing")
    assert [found[f"{name} nws_alerts"] for name in names] == [3, 1, 1]
    async with harness.client(key=None) as client:
        assert (await client.get("/metrics")).status_code == 401
