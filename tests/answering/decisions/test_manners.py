"""When a message about a job waits, because its crew is asleep or busy with another."""

from dataclasses import replace
from datetime import datetime, timedelta, timezone
from uuid import UUID

import pytest
from sqlalchemy import update

from tests.answering.decisions.given import call, heard, minute
from tests.answering.decisions.office import ON_SITE
from tests.support.harness import NOW
from weatherwyze.answering.manners import Whereabouts, awaits_release, quiet_until, whereabouts
from weatherwyze.answering.steps import Step
from weatherwyze.bookings.tables import bookings

ZONE = timezone(timedelta(hours=-5))
NOWHERE = Whereabouts((), ())


def hour(number):
    """At the site, from midnight. It is given in UTC, as the clock gives it."""
    return (datetime(2027, 3, 2, tzinfo=ZONE) + timedelta(hours=number)).astimezone(NOW.tzinfo)


@pytest.mark.parametrize(
    ("now", "start", "until"),
    [
        (20.9, 34, None),
        (21, 34, 29),
        (28, 34, 29),
        (29, 34, None),
        (22, 30, 28),
        (28, 30, None),
        (22, 22, 29),
    ],
)
def test_a_crew_sleeps_from_9_pm_until_5_am_or_two_hours_before_its_job(now, start, until):
    found = quiet_until(replace(ON_SITE, start=hour(start)), NOWHERE, ZONE, hour(now))
    assert found == (until and hour(until))


@pytest.mark.parametrize(
    ("stopped", "start", "until"), [("Alder", 60, 5), ("Birch", 60, None), ("Alder", 0, None)]
)
def test_a_later_job_waits_while_its_crew_is_stopped_on_another(stopped, start, until):
    crews = Whereabouts((), {stopped})
    assert quiet_until(replace(ON_SITE, start=minute(start)), crews, ZONE, NOW) == minute(until)


@pytest.mark.parametrize(
    ("change", "moved_on"),
    [({}, True), ({"progress": "on_site"}, False), ({"end": minute(1)}, False), ({"crew": "Birch"}, False)],
)
def test_a_crew_has_moved_on_only_from_an_ended_job_that_it_never_reported_on(change, moved_on):
    booking = replace(ON_SITE, **{"progress": "scheduled", "end": NOW} | change)
    assert Whereabouts({"Alder"}, ()).has_moved_on(booking, NOW) is moved_on


def test_where_the_crews_are(office):
    jobs = {
        "late": {"end": NOW},
        "silent": {"progress": "scheduled"},
        "ended": {"progress": "scheduled", "end": NOW},
        "waiting": {"progress": "scheduled", "start": minute(1)},
        "not asked about": {},
    }
    for number, (crew, job) in enumerate(jobs.items()):
        office.book(id=UUID(int=number), crew=crew, **job)
    office.connection.execute(update(bookings).where(bookings.c.crew != "late").values(status="stop"))
    found = whereabouts(office.connection, ["late", "silent", "ended", "waiting", None], NOW)
    assert found == ({"late", "silent"}, {"silent", "ended"})
    assert whereabouts(office.connection, [None], NOW) == NOWHERE


@pytest.mark.parametrize(
    ("what", "begun", "left", "awaits"),
    [
        ("release", True, None, True),
        ("release", True, -239, True),
        ("release", True, -240, False),
        ("release", False, None, False),
        ("ask", True, None, False),
    ],
)
def test_a_crew_awaits_its_release_for_four_hours_after_it_left(what, begun, left, awaits):
    assert awaits_release(Step(what), call(heard(begun=begun, left=minute(left))), NOW) is awaits


@pytest.mark.parametrize(("stopped", "until"), [((), None), ({"Alder"}, hour(22) + timedelta(minutes=5))])
def test_a_crew_that_is_awake_at_night_is_left_alone_only_while_stopped_on_another_job(stopped, until):
    job = replace(ON_SITE, start=hour(80))
    assert quiet_until(job, Whereabouts((), stopped), ZONE, hour(22), is_awake=True) == until
