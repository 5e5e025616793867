"""What one process has fetched serves a restart and a replica, and a failing database harms no check."""

import asyncio
import json
import zlib
from contextlib import aclosing, closing
from dataclasses import replace
from uuid import uuid4

import httpx
import pytest
from alembic import command
from sqlalchemy import MetaData, Table, event, select, update
from sqlalchemy.exc import OperationalError

from tests.support.faults import causes, unchecked
from tests.support.harness import DAY, DETROIT, HOUR, MINUTE, MONTREAL, NOW, REMOTE, SOON, running
from tests.watching.support import another_process, warning
from weatherwyze.bootstrap import open_checker
from weatherwyze.db.database import Database
from weatherwyze.domain.alerts import Alert, AlertAnswer
from weatherwyze.domain.body import Body
from weatherwyze.domain.question import Position
from weatherwyze.domain.words import Phrase
from weatherwyze.feeds import registry
from weatherwyze.feeds.cache import GRACE
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.nws.points import Point
from weatherwyze.feeds.packing import pack, unpack
from weatherwyze.feeds.source import SiteWeather, Source
from weatherwyze.feeds.tables import prune_snapshots, snapshot_replies, snapshots, snapshots_after
from weatherwyze.geo.sites import find_site

pytestmark = pytest.mark.anyio


def sources(harness):
    return harness.service.checker.sources


def statements_of(harness):
    seen = []
    event.listen(harness.service.database.engine, "before_cursor_execute", lambda *args: seen.append(args[2]))
    return seen


async def test_a_restart_reads_the_same_weather_and_asks_for_nothing(harness_on_each_database):
    h = harness_on_each_database
    h.world.alerts += [warning(), warning(MONTREAL, event="wind warning", country="CA")]
    questions = [h.question(place, hours=1) for place in (DETROIT, MONTREAL, REMOTE)]
    before = [await h.service.checker.check(question) for question in questions]
    asked = h.upstream.requests.total()
    async with another_process(h) as restarted:
        after = [await restarted.service.checker.check(question) for question in questions]
    assert [checked.verdict.status for checked in after] == ["stop", "stop", "go"]
    assert (after, h.upstream.requests.total()) == (before, asked)


async def test_judging_fetches_nothing_and_says_when_a_fetch_is_due(harness):
    checker, question = harness.service.checker, harness.question()
    assert causes((await checker.judge(question)).verdict) >= {"not_fetched"}
    assert ((await checker.read(question)).due, harness.upstream.requests.total()) == (True, 0)
    await checker.check(question)
    harness.clock.advance(29 * MINUTE)
    assert not (await checker.read(question)).due
    harness.clock.advance(MINUTE)
    assert (await checker.read(question)).due


async def test_a_warm_check_makes_no_query(harness):
    await harness.verdict()
    await sources(harness).save()
    statements = statements_of(harness)
    assert ((await harness.verdict()).status, statements) == ("go", [])


async def test_a_replica_leaves_the_list_to_the_watch_unless_that_is_dead(harness_on_each_database):
    h = harness_on_each_database
    await h.verdict()
    async with another_process(h) as replica:
        await replica.verdict()
        for _ in range(3):
            h.clock.advance(MINUTE / 2)
            await replica.verdict()
            await sources(h).fetch_alerts("US")
            await sources(h).save()
            await sources(replica).catch_up()
        assert h.upstream.requests == {("nws", "alerts"): 4, ("nws", "point"): 1, ("nws", "grid"): 1}
        h.world.alerts.append(warning())
        h.clock.advance(MINUTE / 2 + GRACE)
        assert (await replica.verdict()).status == "stop"


async def test_an_older_copy_of_the_list_ends_nothing_after_a_restart(harness):
    harness.world.alerts.append(warning())
    await harness.verdict()
    harness.world.alerts.clear()

    def an_hour_old(_, response):
        response.headers["Age"] = "3600"
        return response

    harness.upstream.tamper = an_hour_old
    harness.clock.advance(MINUTE)
    async with another_process(harness) as restarted:
        await sources(restarted).fetch_alerts("US")
        (listed,) = sources(restarted).alert_lists("US")
    assert ([m.alert.vanished for m in listed.messages], listed.failure) == ([None], "stale")


async def test_an_old_snapshot_is_the_earlier_value_of_the_next_fetch(harness_on_each_database):
    h, seen = harness_on_each_database, []

    async def load(_, earlier):
        seen.append(earlier)
        return (*(earlier or ()), h.clock())

    async def fetch(process):
        cache = sources(process).fetchers["nws_forecasts"].cache("nights", load, HOUR, 10)
        return (await cache.get("cell", Deadline())).value

    await fetch(h)
    h.clock.advance(12 * HOUR)
    async with another_process(h) as restarted:
        assert (await fetch(restarted), seen) == ((NOW, NOW + 12 * HOUR), [None, (NOW,)])


async def test_an_unchanged_reply_is_confirmed_and_not_written_again(harness_on_each_database):
    h = harness_on_each_database
    first = {}
    h.upstream.tamper = lambda request, response: httpx.Response(
        200, content=first.setdefault(request.url, response.content)
    )
    await h.verdict()
    await sources(h).save()
    statements = statements_of(h)
    h.clock.advance(30 * MINUTE)
    await h.verdict()
    await sources(h).save()
    assert not [text for text in statements if text.startswith("INSERT INTO snapshot_replies")]
    with h.service.database.reading() as connection:
        assert connection.scalar(select(snapshots.c.fetched).filter_by(kind="nws_grids")) == h.clock()


async def test_snapshots_are_pruned_after_a_week(harness_on_each_database):
    h = harness_on_each_database
    await h.verdict()
    await sources(h).save()
    h.clock.advance(7 * DAY + HOUR)
    await h.verdict((41.88, -87.63), SOON + 8 * DAY)
    await sources(h).save()
    with h.service.database.reading() as connection:
        for table in (snapshots, snapshot_replies):
            keys = connection.scalars(select(table.c.key).filter_by(kind="nws_points")).all()
            assert keys == ["[41.88, -87.63]"]


async def test_a_list_fetched_during_pruning_is_saved_with_the_rest(harness, monkeypatch):
    write, pruning, fetched = harness.service.database.write, asyncio.Event(), asyncio.Event()

    async def slow_to_prune(work, *arguments):
        if work is prune_snapshots:
            pruning.set()
            await fetched.wait()
        return await write(work, *arguments)

    monkeypatch.setattr(harness.service.database, "write", slow_to_prune)
    await harness.verdict()
    saving = asyncio.create_task(sources(harness).save())
    await pruning.wait()
    harness.clock.advance(MINUTE)
    await harness.verdict()
    fetched.set()
    await saving
    with harness.service.database.reading() as connection:
        assert connection.scalar(select(snapshots.c.fetched).filter_by(kind="nws_alerts")) == NOW + MINUTE


@pytest.mark.parametrize("fault", ["fails", "hangs"])
async def test_a_failing_database_holds_up_no_alert_and_is_caught_up_later(harness, monkeypatch, fault):
    async def broken(*_):
        if fault == "hangs":
            await asyncio.Event().wait()
        raise OperationalError("", None, OSError("the disk is full"))

    with monkeypatch.context() as outage:
        outage.setattr("weatherwyze.feeds.snapshots.SECONDS_TO_SAVE", 0.01)
        outage.setattr(harness.service.database, "read", broken)
        if fault == "fails":
            outage.setattr(harness.service.database, "write", broken)
        assert (await harness.verdict()).status == "go"
        harness.world.alerts.append(warning())
        harness.clock.advance(MINUTE)
        await sources(harness).save()
        assert (await harness.verdict()).status == "stop"
    asked = harness.upstream.requests.total()
    async with another_process(harness) as restarted:
        assert ((await restarted.verdict()).status, harness.upstream.requests.total()) == ("stop", asked)


async def test_a_damaged_snapshot_is_fetched_again_and_harms_no_other(harness):
    await harness.verdict()
    await sources(harness).save()
    with harness.service.database.writing() as connection:
        connection.execute(update(snapshots).filter_by(kind="nws_grids").values(readings=b"damaged"))
    async with another_process(harness) as restarted:
        assert (await restarted.verdict()).status == "go"
    assert harness.upstream.requests == {("nws", "alerts"): 1, ("nws", "point"): 1, ("nws", "grid"): 2}


@pytest.mark.parametrize("tag", ["builtins:dict", "weatherwyze.feeds.cache:OrderedDict"])
def test_only_the_packages_own_records_are_rebuilt(tag):
    with pytest.raises(ValueError, match="is not a record"):
        unpack(zlib.compress(json.dumps({tag: []}).encode()), b"")


@pytest.mark.unmigrated
def test_the_upgrade_carries_the_points_over(database_url, monkeypatch):
    upgrade, body = command.upgrade, Body.of("https://nws.test/points/42.36,-83.07", b"{}")
    point = Point("/gridpoints/DTX/1,2", ("forecast/MIZ076", "county/MIC163"), "Detroit, MI", NOW, body)
    row = {"latitude": 42.36, "longitude": -83.07, "cell": point.cell, "place": point.place}
    row |= {"zones": " ".join(point.zones), "fetched": NOW.replace(tzinfo=None), **body._asdict()}
    with monkeypatch.context() as last_release:
        last_release.setattr(command, "upgrade", lambda config, _: upgrade(config, "5"))
        with closing(Database(database_url)) as old, old.writing() as connection:
            connection.execute(Table("points", MetaData(), autoload_with=connection).insert().values(row))
    with closing(Database(database_url)) as database, database.reading() as connection:
        found, *_ = snapshots_after(connection, 0, uuid4())
    assert found == [("nws_points", Position(*DETROIT), point, NOW)]


async def test_the_daily_budget_is_shared_and_outlasts_a_restart(database_url):
    async with running(database_url=database_url, eccc_requests_per_day=100) as first:
        budget = sources(first).fetchers["eccc_cities"].allowance
        statements = statements_of(first)
        for _ in range(94):
            budget.spend()
        async with another_process(first) as second:
            assert sum(text.startswith("INSERT INTO snapshots") for text in statements) == 1
            assert "budget_spent" in causes(await second.verdict(MONTREAL))
            assert first.upstream.requests == {("eccc", "alerts"): 1, ("eccc", "towns"): 1}
        await sources(first).catch_up()
        assert not budget.has_room()
        first.clock.advance(DAY)
        assert budget.has_room(0.02)


async def test_a_list_too_slow_for_one_check_loads_for_the_next(harness):
    arrived = asyncio.Event()

    async def slow(request):
        if "alerts" in request.url.path:
            await arrived.wait()
        return harness.upstream.handle(request)

    harness.world.alerts.append(warning())
    checker = open_checker(harness.service.settings, harness.clock, httpx.MockTransport(slow))
    async with aclosing(checker.sources):
        hurried = await checker.check(harness.question(), Deadline(0.05))
        assert ("alerts", "source_timed_out") in unchecked(hurried.verdict)
        arrived.set()
        await checker.sources.fetch_alerts("US")
        assert (await checker.judge(harness.question())).verdict.status == "stop"
    assert harness.upstream.requests["nws", "alerts"] == 1


async def test_the_second_place_is_fetched_judged_and_kept_as_evidence(harness):
    harness.world.alerts.append(warning(MONTREAL, event="wind warning", country="CA"))
    question = harness.question()
    question = replace(question, site=question.site._replace(second_place=find_site(*MONTREAL)))
    checked = await harness.service.checker.check(question)
    assert (checked.verdict.status, checked.weather.alerts.alerts) == ("stop", ())
    assert [alert.agency for alert in checked.weather.second_place.alerts.alerts] == ["ECCC"]
    assert {"api.weather.gov", "api.weather.gc.ca"} <= {httpx.URL(body.url).host for body in checked.bodies}


async def test_a_source_for_both_countries_is_one_class_and_one_line(monkeypatch):
    class Stations(Source):
        countries, feeds = ("US", "CA"), ()

        async def fetch(self, need, deadline):
            pass

        async def read(self, need):
            storm = Alert("seen", "NWS", Phrase("Tornado Warning"), Phrase(), "warning", NOW, NOW + DAY)
            return SiteWeather(alerts=AlertAnswer((storm,)))

    monkeypatch.setattr(registry, "SOURCES", [*registry.SOURCES, Stations])
    async with running() as h:
        verdicts = [await h.verdict(place) for place in (DETROIT, MONTREAL)]
    assert [(verdict.status, causes(verdict)) for verdict in verdicts] == [("stop", set())] * 2


def test_a_series_is_read_as_0_2_0_stored_it_and_as_it_is_stored_now():
    stored = b'{"series": [[[0.0, 3600.0], [3600.0, 7200.5]], [1.5, -2], [1.5, Infinity]]}'
    series = unpack(zlib.compress(stored), b"")
    assert [(span.end.timestamp(), low, high) for span, low, high in series.rows()] == [
        (3600, 1.5, 1.5),
        (7200.5, -2, float("inf")),
    ]
    assert unpack(*pack(series)) == series
