"""Bugs to plant in the product, which show that the oracle can fail."""

from dataclasses import replace
from datetime import timedelta

from sqlalchemy import update

from weatherwyze.answering import steps
from weatherwyze.answering.desk import Desk
from weatherwyze.answering.direct import DirectToCrews
from weatherwyze.bookings.tables import bookings
from weatherwyze.domain import memory, sky
from weatherwyze.domain.judge import judge
from weatherwyze.feeds.alert_list import AlertList
from weatherwyze.notifying import outbox
from weatherwyze.notifying.rules import NEAR
from weatherwyze.revising import signing
from weatherwyze.service import Service
from weatherwyze.watching.lookout import Lookout


def missing_hours_count_as_fair(monkeypatch):
    monkeypatch.setattr("weatherwyze.domain.coverage.gaps", lambda *_: [])


def an_alert_list_never_expires(monkeypatch):
    monkeypatch.setattr("weatherwyze.domain.alerts.LIST_LIFE", timedelta(days=1))


def alerts_by_zone_are_overlooked(monkeypatch):
    at = AlertList.at
    monkeypatch.setattr(AlertList, "at", lambda self, position, reach, zones=(): at(self, position, reach))


def a_glance_overlooks_alerts(monkeypatch):
    monkeypatch.setattr(AlertList, "ends_by", lambda *_: True)


def a_check_that_began_before_an_edit_is_saved(monkeypatch):
    monkeypatch.setattr("weatherwyze.bookings.edits._new_version", lambda: 1)


def a_stop_is_told_only_in_its_last_hour(monkeypatch):
    monkeypatch.setitem(NEAR, "stop", timedelta(hours=1))


def a_failed_send_counts_as_delivered(monkeypatch):
    monkeypatch.setattr(outbox, "retry_at", lambda db, claim, at: outbox.mark_overtaken(db, claim))


def an_edit_forgets_the_hazards(monkeypatch):
    def forgetful(question, weather, now, earlier=None):
        same = earlier and earlier.fingerprint == question.fingerprint
        return judge(question, weather, now, earlier if same else None)

    monkeypatch.setattr("weatherwyze.checking.checker.judge", forgetful)


def optional_limits_forget_their_hazards(monkeypatch):
    unrefuted = memory.unrefuted

    def only_the_required(seen, forecasts, limits, now):
        required = {limit.measure for limit in limits if not limit.optional}
        return unrefuted([each for each in seen if each.measure in required], forecasts, limits, now)

    monkeypatch.setattr(memory, "unrefuted", only_the_required)


def flashes_are_overlooked(monkeypatch):
    monkeypatch.setattr(sky, "_lightning", lambda *_: None)


def reports_are_overlooked(monkeypatch):
    monkeypatch.setattr("weatherwyze.domain.stations.breaches", lambda *_: [])


def a_lost_satellite_takes_its_flashes_along(monkeypatch):
    def forgetful(question, country, observations, seen, *rest):
        if observations.lightning_gap:
            observations, seen = replace(observations, flashes=()), seen._replace(flashes=())
        return sky.watch(question, country, observations, seen, *rest)

    monkeypatch.setattr("weatherwyze.domain.judge.watch", forgetful)


def a_lost_feed_blocks_a_go(monkeypatch):
    gaps = sky._gaps
    monkeypatch.setattr(sky, "_gaps", lambda *given: (gap._replace(blocking=True) for gap in gaps(*given)))


def silence_never_reaches_dispatch(monkeypatch):
    monkeypatch.setattr("weatherwyze.answering.desk.add_notices", lambda *_: None)


def a_new_crew_inherits_the_call(monkeypatch):
    def hand_over(desk, call, name, crew):
        call.crew = name
        desk.keep(call)

    monkeypatch.setattr(Desk, "ask_again", hand_over)


def a_worse_hazard_asks_nothing(monkeypatch):
    about_stops = steps._about_stops

    def quiet(call, *rest):
        step = about_stops(call, *rest)
        return None if call and call.is_stopping and step and step.what == "ask" else step

    monkeypatch.setattr(steps, "_about_stops", quiet)


def each_reissue_asks_again(monkeypatch):
    monkeypatch.setattr(steps, "still_held", lambda *_: [])


def an_override_answers_for_any_hazard(monkeypatch):
    monkeypatch.setattr("weatherwyze.domain.rulings.in_force", lambda given, *_: given)


def a_threat_to_life_can_be_overridden(monkeypatch):
    monkeypatch.setattr("weatherwyze.domain.rulings._threatens_life", lambda *_: False)


def an_edit_lifts_a_persons_stop(monkeypatch):
    def clear(connection, which, now):
        connection.execute(update(bookings).where(which).values(rulings=None))
        return []

    monkeypatch.setattr("weatherwyze.bookings.edits.lapse_on_edit", clear)


def a_signature_keeps_every_verdict(monkeypatch):
    def keep_all(connection, old, new, unaffected, now):
        connection.execute(update(bookings).values(policy_digest=new.digest))

    monkeypatch.setattr(signing, "_carry_verdicts_over", keep_all)


def an_idle_replica_misses_a_revision(monkeypatch):
    catch_up = Service.catch_up_on_policy

    async def only_the_leader(service):
        if service.heartbeat.last_beat:
            await catch_up(service)

    monkeypatch.setattr(Service, "catch_up_on_policy", only_the_leader)


def a_dead_leader_keeps_its_lease(monkeypatch):
    monkeypatch.setattr("weatherwyze.watching.lease.LEASE", timedelta(days=1))


def a_go_needs_no_heartbeat(monkeypatch):
    monkeypatch.setattr("weatherwyze.domain.standing.is_vouched_for", lambda *_: True)


def a_stop_that_cannot_be_saved_is_dropped(monkeypatch):
    monkeypatch.setattr(Lookout, "_tell_of_stops", lambda *_: None)


def nobody_says_that_the_watch_has_stopped(monkeypatch):
    monkeypatch.setattr(Lookout, "_tell", lambda *_: None)


def only_dispatch_hears_of_an_unsaved_stop(monkeypatch):
    monkeypatch.setattr(DirectToCrews, "add", lambda *_: None)
