"""What is recorded, and what is not."""

import io
import json
from math import inf
from uuid import uuid4
from zipfile import ZipFile

import httpx
import pytest
from sqlalchemy import event, func, select

from tests.support.dispatch import Dispatch, courier_of
from tests.support.harness import CHICAGO, DAY, HOUR, MINUTE, MONTREAL, NOW, SOON
from weatherwyze import __version__, evidence
from weatherwyze.bookings.edits import delete_bookings
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.demo.weather import Conditions
from weatherwyze.evidence.entries import prune
from weatherwyze.evidence.tables import bodies, history_bodies, policies
from weatherwyze.feeds.deadline import Deadline

pytestmark = pytest.mark.anyio


def rows(dispatch, table):
    with dispatch.service.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(table))


async def held(dispatch, booking):
    return (await dispatch.service.database.read(bookings_by_id, [booking.id]))[booking.id].stored_verdict


async def test_the_clock_alone_is_no_change(dispatch):
    dispatch.world.weather = lambda *_: Conditions(gust_kmh=45)
    dispatch.world.alerts = [
        dispatch.alert("open", "High Wind Warning", end=None),
        dispatch.alert("later", "Tornado Watch", start=NOW + HOUR, end=NOW + 9 * HOUR),
    ]
    bookings = [
        dispatch.book(start=NOW + 20 * MINUTE),  # it begins
        dispatch.book(start=NOW - 4 * HOUR, hours=1, progress="on_site", place=CHICAGO),  # its end rolls
        dispatch.book(start=NOW + 20 * HOUR, hours=9),  # the open warning's hold rolls through it
        dispatch.book(start=NOW + 160 * HOUR, hours=20, work="indoor"),  # and the horizon through this
    ]
    for _ in range(10):
        await dispatch.watch(9 * MINUTE)
    assert [await dispatch.statuses(b) for b in bookings] == [["stop"], ["caution"], ["stop"], ["unknown"]]


async def test_the_worst_hour_passing_is_no_change(dispatch):
    dispatch.world.weather = lambda _, __, hour: Conditions(gust_kmh=90 if hour < SOON else 70)
    dispatch.clock.now = SOON - 3 * MINUTE
    booking = dispatch.book(start=NOW)
    for _ in range(4):
        await dispatch.watch()
    assert (await held(dispatch, booking)).last_verdict().breaches[0].value == 70
    assert [entry.verdict.breaches[0].value for entry in await dispatch.history(booking)] == [90]


async def test_a_new_value_new_hours_or_a_new_question_is_a_change(dispatch):
    booking = dispatch.book(start=SOON + DAY + 9 * HOUR)
    for gust, since in [(70, NOW), (70, NOW), (80, NOW), (80, booking.start + HOUR)]:
        dispatch.world.weather = lambda _, __, hour, g=gust, s=since: Conditions(
            gust_kmh=g if hour >= s else 18
        )
        await dispatch.watch(31 * MINUTE)
    dispatch.edit(booking, name="Renamed")
    await dispatch.watch()
    dispatch.edit(booking, end=booking.end + HOUR)
    await dispatch.watch()
    assert [entry.verdict.breaches[0].value for entry in await dispatch.history(booking)] == [70, 80, 80, 80]


async def test_a_renewed_go_reads_back_as_it_was_last_judged(harness_on_each_database):
    dispatch = Dispatch(harness_on_each_database)
    booking, checks = dispatch.book(), dispatch.service.bookings
    stored = (await checks.current([booking.id]))[booking.id]
    dispatch.clock.advance(2 * MINUTE)
    outcome = await checks.check(stored, Deadline())
    await checks.keep([outcome])
    after = await held(dispatch, booking)
    assert outcome.result.renews(stored.stored_verdict)
    assert after.last_verdict() == outcome.checked.verdict
    assert after.valid_until == after.shown_until == NOW + 12 * MINUTE


async def test_a_summary_is_worded_again_after_midnight_at_the_site(dispatch):
    dispatch.clock.now = NOW.replace(hour=4, minute=58)
    booking = dispatch.book()
    await dispatch.watch()
    assert (await held(dispatch, booking)).summary.startswith("Go, Tue 10 am")
    await dispatch.watch()
    assert (await held(dispatch, booking)).summary.startswith("Go, 10 am")
    assert await dispatch.statuses(booking) == ["go"]


@pytest.mark.slow
async def test_a_batch_takes_the_same_queries_whatever_its_size(dispatch):
    checks, statements = dispatch.service.bookings, []
    dispatch.world.alerts = [dispatch.alert("a", "Tornado Warning")]
    await checks.current([dispatch.book().id])
    batches = [[dispatch.book().id for _ in range(size)] for size in (2, 40)]
    await checks.checker.sources.save()  # or the snapshots are written while we count
    event.listen(checks.database.engine, "before_cursor_execute", lambda *_: statements.append(1))
    counts = []
    for ids in batches * 2:
        statements.clear()
        await checks.current(ids, again=True)
        counts.append(len(statements))
    assert counts[0] == counts[1] > counts[2] == counts[3]


async def test_only_the_sites_own_alerts_are_stored_hidden_ones_too_and_each_body_once(dispatch):
    booking, _ = dispatch.book(), dispatch.book()
    dispatch.world.alerts = [
        dispatch.alert("hidden", "Hydrologic Outlook"),
        dispatch.alert("elsewhere", "Tornado Warning", CHICAGO),
    ]
    await dispatch.watch()
    assert [rows(dispatch, table) for table in (history_bodies, bodies, policies)] == [6, 3, 1]
    with ZipFile(
        io.BytesIO(await evidence.export(dispatch.service.database, dispatch.service.clock(), booking.id))
    ) as archive:
        text = b"".join(archive.read(name) for name in archive.namelist() if name.startswith("bodies/"))
        (entry,) = json.loads(archive.read("evidence.json"))["entries"]
    assert b"Hydrologic Outlook" in text
    assert b"Tornado" not in text
    assert (entry["record"]["verdict"]["alerts"], entry["record"]["product_version"]) == ([], __version__)


@pytest.mark.slow
async def test_every_kind_of_work_replays_in_rough_weather_with_holes(dispatch):
    def rough(_, __, hour):
        turn = hour.hour % 6
        return Conditions(
            temperature_c=[-20, 35, None, 2, 31, -3][turn],
            dew_point_c=[-25, 24, 5, None, None, -4][turn],
            wind_kmh=[40, None, 10, 25, 5, 30][turn],
            gust_kmh=[None, 70, 18, 45, 18, None][turn],
            thunder_percent=60 * (turn == 1),
            freezing_rain_percent=50 * (turn == 5),
            rain_mm=[0, 9, None, 2, 0, 1][turn],
        )

    dispatch.world.weather = rough
    booked = [
        dispatch.book(place, SOON + (number % 7 - 2) * HOUR + 20 * MINUTE, 1 + number % 3, work)
        for place in (CHICAGO, MONTREAL)
        for number, work in enumerate([*dispatch.service.policy.works, "unmapped"])
    ]
    await dispatch.watch()
    dispatch.harness.upstream.tamper = lambda *_: httpx.Response(503)
    await dispatch.watch(HOUR)
    records = [entry.record for booking in booked for entry in await dispatch.history(booking)]
    readings = [row for r in records for f in r.forecasts for each in f.readings.values() for row in each]
    assert any(high == inf for *_, high in readings)
    assert any(breach.before_window for record in records for breach in record.verdict.breaches)
    assert any(record.earlier for record in records)


async def test_history_outlives_its_booking_until_it_is_pruned(harness_on_each_database, tmp_path):
    dispatch = Dispatch(harness_on_each_database)
    deleted, kept = dispatch.book(CHICAGO, crew="Crew 4"), dispatch.book()
    await dispatch.watch()
    await dispatch.service.database.write(delete_bookings, [deleted.id])
    dispatch.world.alerts = [dispatch.alert("a", "Tornado Warning")]
    await dispatch.watch()
    assert [entry.record.crew for entry in await dispatch.history(deleted)] == ["Crew 4"]

    assert prune(dispatch.service.database, dispatch.clock()) == (2, 2)
    assert (await dispatch.statuses(deleted), await dispatch.statuses(kept)) == ([], ["stop"])
    assert prune(dispatch.service.database, NOW + DAY) == (0, 0)  # its message has not left yet
    await dispatch.assert_everything_replays(tmp_path)

    dispatch.clock.advance(MINUTE)
    await courier_of(dispatch.service, []).deliver_due()
    assert prune(dispatch.service.database, NOW + DAY) == (1, 3)
    assert [rows(dispatch, table) for table in (history_bodies, bodies, policies)] == [0, 0, 0]


async def test_the_api_pages_words_and_exports_the_history(dispatch):
    booking, unchecked = dispatch.book(crew="Crew 4"), dispatch.book(start=SOON + 30 * DAY)
    await dispatch.watch()
    dispatch.world.alerts = [dispatch.alert("a", "Tornado Warning", end=SOON + HOUR)]
    await dispatch.watch()
    path = f"/api/v1/bookings/{booking.id}"
    async with dispatch.harness.client() as client:
        (newest,) = (await client.get(f"{path}/history?limit=1&language=fr")).json()["entries"]
        (older,) = (await client.get(f"{path}/history?before={newest['id']}")).json()["entries"]
        download = await client.get(f"{path}/evidence?entry={older['id']}")
        others = {
            f"/api/v1/bookings/{unchecked.id}/history": 200,
            f"/api/v1/bookings/{uuid4()}/history": 404,
            f"/api/v1/bookings/{unchecked.id}/evidence?entry={older['id']}": 404,
            f"{path}/evidence?entry=99": 404,
            f"{path}/evidence?entry={10**30}": 422,
            f"{path}/history?limit=201": 422,
        }
        assert {url: (await client.get(url)).status_code for url in others} == others
    assert (newest["status"], newest["crew"], older["status"]) == ("stop", "Crew 4", "go")
    assert newest["verdict"]["summary"].startswith("Arrêt, 10 h à 11 h")
    assert download.headers["content-type"] == "application/zip"
    with ZipFile(io.BytesIO(download.content)) as archive:
        assert [entry["id"] for entry in json.loads(archive.read("evidence.json"))["entries"]] == [
            older["id"]
        ]
