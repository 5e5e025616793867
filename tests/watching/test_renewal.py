"""A renewal must give what judging afresh would, whatever has happened since."""

import random
from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

import httpx
import pytest

from tests.support.faults import always, editing
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, MONTREAL, NOW, SOON
from tests.watching.support import another_process, held, shown, warning
from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.bookings.verdicts import as_stored, renew_verdicts
from weatherwyze.demo.services import classify
from weatherwyze.demo.weather import Box, Conditions, InventedAlert
from weatherwyze.domain.booking import Booking, WorkOrder
from weatherwyze.notifying.tables import notices
from weatherwyze.watching import Watcher

pytestmark = pytest.mark.anyio

SECOND = timedelta(seconds=1)


async def settled(harness):
    """A watcher that has fetched for every booking, and then swept them."""
    watcher = Watcher(harness.service)
    await watcher.cycle()
    await watcher.cycle()
    return watcher


async def test_a_new_list_judges_what_it_touches_with_crews_that_are_out_first(
    harness_on_each_database, judged
):
    h = harness_on_each_database
    touched, spared = (
        h.book(name="touched"),
        [h.book(CHICAGO), h.book(MONTREAL), h.book(start=SOON + 2 * DAY)],
    )
    h.book(start=SOON + HOUR, name="out", progress="travelling")
    spared.append(h.book(CHICAGO, start=SOON + HOUR, name="out, and spared", progress="travelling"))
    watcher = await settled(h)
    judged.clear()
    h.world.alerts.append(warning())
    h.clock.advance(MINUTE)
    await watcher.cycle()
    assert (judged, shown(h, touched)) == (["out", "touched"], "stop")
    assert {(held(h, b).status, held(h, b).valid_until) for b in spared} == {("go", NOW + 11 * MINUTE)}


@pytest.mark.parametrize("meanwhile", ["edit", "edit and check", "check"])
async def test_a_renewal_does_not_overwrite_what_happens_during_the_sweep(
    harness_on_each_database, monkeypatch, meanwhile
):
    h = harness_on_each_database
    booking = h.book()
    watcher, write, seen = await settled(h), h.service.database.write, []

    async def interrupted(work, *args, **kwargs):
        if work is renew_verdicts:
            h.clock.advance(SECOND)
            if "edit" in meanwhile:
                await write(put_bookings, [replace(booking, end=booking.end + HOUR)], h.clock())
            if "check" in meanwhile:
                await h.service.bookings.current([booking.id], again=True)
            seen.append(held(h, booking))
        return await write(work, *args, **kwargs)

    monkeypatch.setattr(h.service.database, "write", interrupted)
    h.clock.advance(MINUTE)
    await watcher.cycle()
    assert seen == [held(h, booking)]


async def test_a_stop_that_comes_near_is_told_though_nothing_else_changes(harness):
    harness.world.weather = always(wind_kmh=70, gust_kmh=100)
    harness.book(start=NOW + DAY + 2 * MINUTE)
    watcher, told = await settled(harness), []
    for _ in range(2):
        harness.clock.advance(MINUTE)
        await watcher.cycle()
        told.append(len(await harness.service.database.read(lambda c: c.execute(notices.select()).all())))
    assert told == [0, 1]


async def test_a_clear_job_under_way_is_judged_every_five_minutes_and_at_each_list_of_its_last_hour(
    harness, judged, monkeypatch
):
    monkeypatch.setattr(
        "weatherwyze.feeds.cache.PROBE_AFTER", HOUR
    )  # a probe would confirm its forecast anew
    harness.book(start=NOW - 52 * MINUTE, hours=2, progress="on_site")
    watcher, minutes = await settled(harness), []
    for minute in range(1, 11):
        judged.clear()
        harness.clock.advance(MINUTE)
        await watcher.cycle()
        minutes += [minute] * len(judged)
    assert minutes == [5, 8, 9, 10]


async def test_a_summary_is_worded_again_at_the_sites_midnight(harness):
    harness.clock.now = NOW.replace(day=3, hour=4, minute=59)
    harness.world.weather = lambda _, __, hour: Conditions(gust_kmh=100 if hour == SOON + DAY else 18)
    booking = harness.book(start=SOON + DAY)
    watcher = await settled(harness)
    before = held(harness, booking).summary
    harness.clock.advance(MINUTE)
    await watcher.cycle()
    assert ("Wed" in before, "Wed" in held(harness, booking).summary) == (True, False)


async def test_a_forecast_that_expires_between_two_lists_ends_a_go(harness):
    harness.clock.now = NOW.replace(minute=58)
    harness.world.forecast_age = 17 * HOUR
    booking = harness.book()
    watcher, statuses = await settled(harness), []
    for _ in range(2):
        harness.clock.advance(MINUTE)
        await watcher.cycle()
        statuses.append(held(harness, booking).status)
    assert statuses == ["go", "unknown"]


def _damage(change):
    return editing(
        "nws", "alerts", lambda body: [change(each["properties"]) for each in body["features"][:1]]
    )


def _outage(*kinds):
    return lambda request, response: httpx.Response(404) if classify(request)[1] in kinds else response


TROUBLES = [
    _outage("alerts"),
    _outage("grid", "page"),
    _outage("point"),
    _damage(lambda alert: alert.update(affectedZones=[], geocode={}, senderName="NWS Invented MI")),
    _damage(lambda alert: alert.update(ends="soon")),
    editing("nws", "alerts", lambda body: body.update(pagination={"next": "more"})),
]
EVENTS = {
    "US": ["High Wind Warning", "Wind Advisory", "Tornado Warning", "Special Weather Statement"],
    "CA": ["wind warning", "fog advisory"],
}
SITES = [
    {"latitude": DETROIT[0], "longitude": DETROIT[1]},
    {"latitude": CHICAGO[0], "longitude": CHICAGO[1]},
    {"latitude": MONTREAL[0], "longitude": MONTREAL[1]},
    {"postal_code": "48202"},
    {"latitude": DETROIT[0], "longitude": DETROIT[1], "postal_code": "60601"},  # two places
]
# A booking starts this long from now, and some minutes more, so that the clock soon carries it over an edge.
LEADS = [-HOUR, 0 * HOUR, 3 * HOUR, 20 * HOUR, 24 * HOUR, 68 * HOUR, 164 * HOUR]
PAUSES = [31 * SECOND] * 6 + [MINUTE] * 4 + [4 * MINUTE] * 4 + [11 * MINUTE, 2 * HOUR, 21 * HOUR, -MINUTE / 2]


class Happenings:
    def __init__(self, harness, seed):
        self.h, self.chance, self.bookings = harness, random.Random(seed), {}
        self.ids = [uuid4() for _ in range(15)]
        for key in self.ids:
            self.book(key)

    def book(self, key=None):
        pick, now, key = self.chance.choice, self.h.clock(), key or self.chance.choice(self.ids)
        site = pick(SITES)
        leads = LEADS[:3] if site is SITES[2] else LEADS  # later Canadian hours take hundreds of requests
        start = now + pick(leads) + self.chance.randrange(30) * MINUTE
        order = WorkOrder(key, work=pick(["roofing", "outdoor", "indoor"]), **site)
        progress, confirmed = pick(["scheduled"] * 4 + ["on_site"]), pick([None, None, now])
        self.bookings[key] = Booking(
            key, start, start + 4 * HOUR, "Job", key, progress=progress, confirmed=confirmed
        )
        with self.h.service.database.writing() as connection:
            put_work_orders(connection, [order], now)
            put_bookings(connection, [self.bookings[key]], now)

    def sync(self):
        with self.h.service.database.writing() as connection:
            synced = [replace(b, confirmed=self.h.clock()) for b in self.bookings.values() if b.synced]
            put_bookings(connection, synced, self.h.clock())

    def issue(self):
        pick, now = self.chance.choice, self.h.clock()
        # The last is beside the postal code's centre, and within its reach.
        place = pick([DETROIT, CHICAGO, MONTREAL, (42.44, -83.08)])
        country = "CA" if place == MONTREAL else "US"
        alert = InventedAlert(
            str(self.chance.random()),
            country,
            pick(EVENTS[country]),
            Box.around(*place, 0.03),
            now,
            pick([None, now + 20 * MINUTE, now + 2 * DAY, now + 4 * DAY]),
            issued=now,
            sent_as=pick(["polygon", "polygon", "forecast", "county"]),
        )
        self.h.world.alerts.append(alert)

    def withdraw(self):
        del self.h.world.alerts[: self.chance.randrange(1, 4)]

    def reforecast(self):
        self.h.world.weather = always(gust_kmh=self.chance.choice([18, 18, 45, 100]))

    def trouble(self):
        self.h.upstream.tamper = self.chance.choice(TROUBLES)

    def recover(self):
        self.h.upstream.tamper = None

    def next(self):
        self.h.clock.advance(self.chance.choice(PAUSES))
        often = [self.book, self.sync, self.issue, self.withdraw, self.recover]
        self.chance.choice([*often, *often, self.reforecast, self.trouble])()


def _without_its_start(verdict):
    """A job that has begun is renewed with the start that it was last judged from."""
    notes = {(gap.subject, gap.cause, gap.blocking) for gap in verdict.gaps}
    sources = [source.origin for source in verdict.sources]
    return replace(verdict, window=verdict.window.end, gaps=notes, sources=sources)


@pytest.mark.parametrize("seed", range(1, 4))
@pytest.mark.slow
async def test_every_renewal_is_what_judging_afresh_gives(harness, monkeypatch, seed):
    database, happenings, renewed = harness.service.database, Happenings(harness, seed), []
    write = database.write

    async def compared(work, *args, **kwargs):
        result = await write(work, *args, **kwargs)
        if work is renew_verdicts:
            for stored in (
                await database.read(bookings_by_id, [each.booking_id for each in args[0]])
            ).values():
                afresh = (await harness.service.bookings.judge(stored)).result
                kept = stored.stored_verdict.last_verdict()
                if kept.window.start < kept.checked_at:
                    assert kept.checked_at < kept.window.start + 5 * MINUTE
                    assert _without_its_start(kept) == _without_its_start(afresh.verdict)
                else:
                    assert kept == afresh.verdict
                    assert stored.stored_verdict == as_stored(afresh)
                renewed.append((kept.status, kept.window.start < kept.checked_at))
        return result

    monkeypatch.setattr(database, "write", compared)
    watcher = Watcher(harness.service)
    for step in range(60):
        happenings.next()
        if step % 25 == 24:  # another replica leads for a while, and then this one again
            async with another_process(harness) as other:
                await Watcher(other.service).cycle()
        else:
            await watcher.cycle()
    assert len(renewed) > 20
    assert {("go", False), ("go", True)} <= set(renewed)
