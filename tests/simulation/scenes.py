"""Short scenes in fair weather, each with one thing that goes wrong. The planted bugs are caught in these."""

import asyncio

from tests.simulation.chance import TRYING_EDITS
from tests.simulation.crews import CREWS
from tests.simulation.limits import Terms
from tests.simulation.memory import DROPPED_LAYER, FAILED_SOURCE, LOST_SKY
from tests.simulation.truth import PLACES
from tests.simulation.virtual_time import BEGINS, HOUR, MINUTE, now

DETROIT, CHICAGO = PLACES[:2]
SILENT, ANSWERS, _, ALSO_SILENT = CREWS[:4]
_JOB_EDITS = [kind for kind in TRYING_EDITS if kind != "policy"]


async def minutes(count):
    await asyncio.sleep(count * MINUTE)


def book(episode, place=DETROIT, crew=SILENT, *, work="aloft", in_hours=0):
    start = BEGINS + in_hours * HOUR
    return episode.office.book(place, work, crew, start, start + 2 * HOUR)


async def a_forecast_is_cut_short(episode):
    episode.faults.follow({("nws", "grid"): [(-1, 60, "shorten")]})
    book(episode, in_hours=20)
    episode.start()
    await minutes(1)


async def a_county_is_warned_while_the_channel_fails(episode):
    episode.faults.follow({("channel", "send"): [(0, 1.5, "fail")]})
    episode.truth.warn(DETROIT, "Ice Storm Warning", BEGINS, sent_as="county")
    book(episode, in_hours=3)
    episode.start()
    await minutes(6)


async def a_warning_comes_for_a_job_that_was_a_go(episode):
    book(episode, in_hours=3)
    episode.start(lightning=False)
    await minutes(2)
    episode.truth.warn(DETROIT, "Ice Storm Warning", int(now()))
    await minutes(5)


async def fog_is_dropped_from_the_forecast(episode, *, signed=True):
    episode.truth.foretell(DETROIT, "visibility", 100)
    episode.truth.visibility_ends = BEGINS + 2 * MINUTE
    for _ in _JOB_EDITS:
        book(episode, in_hours=3)
    episode.start(signed=signed, lightning=False)
    await _edit_each_stop_once_it_rests_on(episode, DROPPED_LAYER)


async def fog_is_dropped_where_the_policy_is_a_file(episode):
    await fog_is_dropped_from_the_forecast(episode, signed=False)


async def the_alert_list_fails(episode):
    episode.faults.follow({("nws", "alerts"): [(0.9, 60, "fail")]})
    episode.truth.warn(DETROIT, "Ice Storm Warning", BEGINS)
    for _ in _JOB_EDITS:
        book(episode, in_hours=3)
    book(episode, CHICAGO, in_hours=3)
    episode.start(lightning=False)
    await _edit_each_stop_once_it_rests_on(episode, FAILED_SOURCE)


async def a_job_is_moved_during_its_check(episode):
    key = book(episode, in_hours=3)
    episode.start()
    await minutes(0.5)
    episode.during_a_check = lambda *_: episode.edit(key, "site", CHICAGO)
    await episode.ask(episode.fleet.leader, key, again=True)


async def a_crew_is_silent_in_a_gale(episode):
    episode.storms.report_a_gale(DETROIT)
    book(episode)
    episode.start(lightning=False)
    await minutes(15.5)


async def a_crew_is_relieved_after_it_has_answered(episode):
    episode.storms.report_a_gale(DETROIT)
    key = book(episode, crew=ANSWERS)
    episode.start(lightning=False)
    await _until(lambda: episode.counts["answers"])
    episode.edit(key, "crew", ALSO_SILENT)
    await minutes(10)


async def a_tornado_follows_an_answer(episode):
    episode.storms.report_a_gale(DETROIT)
    book(episode, crew=ANSWERS)
    episode.start(lightning=False)
    await _until(lambda: episode.counts["answers"])
    episode.truth.warn(DETROIT, "Tornado Warning", int(now()))
    await minutes(11.5)


async def a_tornado_follows_an_override(episode):
    episode.storms.report_a_gale(DETROIT)
    key = book(episode)
    episode.start(lightning=False)
    await minutes(0.5)
    await episode.override(episode.fleet.leader, key, minutes=60)
    episode.truth.warn(DETROIT, "Tornado Warning", int(now()))
    await minutes(11.5)


async def the_satellite_is_lost_after_a_flash(episode):
    episode.faults.follow({("glm", "listing"): [(1, 60, "fail")]})
    episode.storms.strike(DETROIT, minute=-2)
    key, *_ = (book(episode) for _ in _JOB_EDITS)
    book(episode, CHICAGO, ALSO_SILENT)
    episode.start()
    await minutes(3.5)
    await episode.override(episode.fleet.leader, key, minutes=60)
    await _edit_each_stop_once_it_rests_on(episode, LOST_SKY)


async def a_person_stops_a_job_that_is_then_moved(episode):
    key = book(episode, in_hours=3)
    episode.start()
    await minutes(0.5)
    stop_id = await episode.stop_work(episode.fleet.leader, key)
    episode.edit(key, "site", CHICAGO)
    await minutes(1)
    await episode.lift_stop(episode.fleet.leader, key, stop_id)


async def the_leader_signs_a_stricter_revision(episode):
    episode.truth.foretell(DETROIT, "temperature", -21)
    book(episode, work="ground", in_hours=3)
    episode.start(replicas=2)
    await minutes(1)
    await episode.change_policy(episode.fleet.leader, Terms(is_tight=True))
    await minutes(3)


async def the_leader_crashes(episode):
    book(episode)
    episode.start(replicas=2, lightning=False)
    await minutes(1)
    await episode.fleet.kill(episode.fleet.leader)
    await minutes(4)


async def a_warning_comes_while_writes_are_refused(episode):
    episode.faults.follow({("gateway", "send"): [(0, 3.7, "fail")]})
    episode.truth.warn(DETROIT, "Tornado Warning", BEGINS + 70)
    book(episode)
    episode.start(lightning=False)
    await minutes(1)
    await episode.fleet.refuse_writes(7.5 * MINUTE)
    await minutes(1)


async def _until(is_so):
    while not is_so():
        assert now() < BEGINS + 15 * MINUTE, "the scene has waited in vain"
        await minutes(0.25)


async def _edit_each_stop_once_it_rests_on(episode, basis):
    """The first jobs get one edit each, and then the policy gains a kind of work."""
    jobs, rests_on = episode.jobs, episode.audit.rests_on
    keys = dict(zip(_JOB_EDITS, jobs, strict=False))
    await _until(lambda: all(rests_on(jobs[key]) == basis for key in keys.values()))
    await minutes(0.5)
    for kind, key in keys.items():
        episode.edit(key, kind, CHICAGO)
    await minutes(0.5)
    episode.edit(keys["put off"], "brought back")
    episode.count_edit("brought back", rests_on(jobs[keys["put off"]]))
    await minutes(0.5)
    await episode.change_policy(episode.fleet.leader, Terms(unrelated_kinds=1))
    episode.count_edit("policy", rests_on(jobs[keys["lengthened"]]))
    await minutes(1)
