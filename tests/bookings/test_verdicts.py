"""A slow check loses, and a Go expires."""

from dataclasses import replace

import pytest
from sqlalchemy import select

from tests.support.harness import CHICAGO, DAY, HOUR, MINUTE, NOW, SOON
from tests.support.odata import gale
from weatherwyze.bookings.edits import delete_bookings, put_bookings, put_work_orders
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.bookings.verdicts import shown_status
from weatherwyze.feeds.deadline import Deadline

pytestmark = pytest.mark.anyio


class Job:
    """One booking, whose checks can be held back before they are saved."""

    def __init__(self, harness):
        self.harness, self.booking = harness, harness.book()
        self.write, self.checks = harness.service.database.write, harness.service.bookings

    async def stored(self):
        return (await self.harness.service.database.read(bookings_by_id, [self.booking.id])).get(
            self.booking.id
        )

    async def check(self):
        return await self.checks.check(await self.stored(), Deadline())

    async def check_in_a_gale(self):
        self.harness.world.weather = gale
        self.harness.clock.advance(3 * HOUR)
        return await self.check()

    async def keep(self, outcome):
        """The status that is held afterwards."""
        await self.checks.keep([outcome])
        return (await self.stored()).stored_verdict.status

    async def shown(self, now, digest=None):
        """The status that a reader sees, which Python and SQL must agree on."""
        digest = digest or self.harness.service.policy.digest
        query = select(shown_status(digest, now))
        in_sql = await self.harness.service.database.read(lambda connection: connection.scalar(query))
        assert in_sql == (await self.stored()).stored_verdict.shown_status(digest, now)
        return in_sql


@pytest.fixture
async def job(harness_on_each_database):
    return Job(harness_on_each_database)


def as_if(outcome, **changes):
    verdict = replace(outcome.result.verdict, **changes)
    return outcome._replace(result=outcome.result._replace(verdict=verdict))


async def test_a_verdict_reads_back_whole(job):
    stop = await job.check_in_a_gale()
    assert await job.keep(stop) == "stop"
    assert (await job.stored()).stored_verdict.last_verdict() == stop.checked.verdict


async def test_a_slow_check_cannot_overwrite_a_newer_verdict(job):
    slow = await job.check()
    assert slow.checked.verdict.status == "go"
    assert await job.keep(await job.check_in_a_gale()) == "stop"
    assert await job.keep(slow) == "stop"


async def test_a_later_check_from_an_older_alert_list_may_worsen_and_not_relax(job):
    go = await job.check()
    stop = await job.check_in_a_gale()
    await job.keep(go)
    assert await job.keep(as_if(stop, alerts_confirmed=NOW - MINUTE)) == "stop"
    assert await job.keep(as_if(go, checked_at=NOW + 4 * HOUR, alerts_confirmed=NOW - 2 * MINUTE)) == "stop"


async def test_a_slow_check_does_not_survive_a_move_of_the_booking(job):
    slow = await job.check()
    await job.write(put_bookings, [replace(job.booking, start=SOON + DAY, end=SOON + DAY + HOUR)], NOW)
    assert await job.keep(slow) is None


async def test_a_slow_check_does_not_survive_a_move_of_the_work_order(job):
    slow = await job.check()
    await job.write(put_work_orders, [replace(slow.stored.order, longitude=CHICAGO[1])], NOW)
    assert await job.keep(slow) is None


async def test_a_slow_check_does_not_survive_a_deletion_even_if_the_id_returns(job):
    slow = await job.check()
    await job.write(delete_bookings, [job.booking.id])
    await job.checks.keep([slow])
    assert await job.stored() is None
    await job.write(put_bookings, [job.booking], NOW)
    assert await job.keep(slow) is None


async def test_a_go_lapses_with_its_data_or_its_policy(job):
    assert await job.shown(NOW) == "unknown"
    await job.keep(await job.check())
    assert [await job.shown(NOW + minutes * MINUTE) for minutes in (0, 9.99, 10)] == ["go", "go", "unknown"]
    assert await job.shown(NOW, "another policy") == "unknown"


async def test_a_stop_is_shown_until_its_hazard_ends(job):
    await job.keep(await job.check_in_a_gale())
    # The gale lasts for all 176 hours of the forecast issued at 16:00, long after the job.
    end = NOW.replace(hour=16, minute=0) + 176 * HOUR
    assert [await job.shown(moment) for moment in (end - MINUTE, end)] == ["stop", "unknown"]
