"""Each scene passes with the product as it is, and fails with each bug that is planted in it."""

import pytest

from tests.simulation import planted, scenes
from tests.simulation.chance import TRYING_EDITS
from tests.simulation.episode import matching, simulate

EVERY_EDIT = {*TRYING_EDITS, "brought back"}
# By scene: counts that show it was played, and each bug with the violation that catches it.
SCENES = {
    scenes.a_forecast_is_cut_short: (
        ("verdicts", {"unknown"}),
        {planted.missing_hours_count_as_fair: "go judged.*no fresh forecast clears"},
    ),
    scenes.the_alert_list_fails: (
        ("edits of a Stop that rests on a failed source", EVERY_EDIT),
        {planted.an_alert_list_never_expires: "no whole alert list is fresh"},
    ),
    scenes.a_county_is_warned_while_the_channel_fails: (
        ("stops", {"announced"}),
        {
            planted.alerts_by_zone_are_overlooked: "go judged.*ice storm warning",
            planted.a_stop_is_told_only_in_its_last_hour: "stop not announced",
            planted.a_failed_send_counts_as_delivered: "stop not announced",
        },
    ),
    scenes.a_warning_comes_for_a_job_that_was_a_go: (
        ("verdicts by making", {"judged", "renewed"}),
        {planted.a_glance_overlooks_alerts: "go renewed.*ice storm warning"},
    ),
    scenes.fog_is_dropped_from_the_forecast: (
        ("edits of a Stop that rests on a dropped layer", EVERY_EDIT),
        {
            planted.an_edit_forgets_the_hazards: "stop lifted.*visibility",
            planted.optional_limits_forget_their_hazards: "stop lifted.*visibility",
        },
    ),
    scenes.fog_is_dropped_where_the_policy_is_a_file: (
        ("edits of a Stop that rests on a dropped layer", EVERY_EDIT),
        {},
    ),
    scenes.a_job_is_moved_during_its_check: (
        ("edits", {"site"}),
        {planted.a_check_that_began_before_an_edit_is_saved: "go shown.*zones are unknown"},
    ),
    scenes.a_crew_is_silent_in_a_gale: (
        ("escalations", {"to dispatch"}),
        {
            planted.reports_are_overlooked: "go judged.*gusts of",
            planted.each_reissue_asks_again: "asked again for the same Stop",
            planted.silence_never_reaches_dispatch: "neither answered nor escalated to dispatch",
        },
    ),
    scenes.a_crew_is_relieved_after_it_has_answered: (
        ("escalations", {"to supervisor"}),
        {planted.a_new_crew_inherits_the_call: "neither answered nor escalated.*Crew 3"},
    ),
    scenes.a_tornado_follows_an_answer: (
        ("crews asked", {"again, under one Stop"}),
        {planted.a_worse_hazard_asks_nothing: "neither answered nor escalated.*tornado"},
    ),
    scenes.a_tornado_follows_an_override: (
        ("rulings", {"an override"}),
        {planted.an_override_answers_for_any_hazard: "neither answered nor escalated.*tornado"},
    ),
    scenes.the_satellite_is_lost_after_a_flash: (
        ("edits of a Stop that rests on a lost observation feed", EVERY_EDIT),
        {
            planted.flashes_are_overlooked: "go judged.*last flash",
            planted.a_threat_to_life_can_be_overridden: "override granted.*last flash",
            planted.a_lost_satellite_takes_its_flashes_along: "stop lifted.*last flash, observed",
            planted.a_lost_feed_blocks_a_go: "grey with every forecast in hand",
        },
    ),
    scenes.a_person_stops_a_job_that_is_then_moved: (
        ("rulings", {"a Stop lifted"}),
        {planted.an_edit_lifts_a_persons_stop: "go shown.*a person has stopped it"},
    ),
    scenes.the_leader_signs_a_stricter_revision: (
        ("revisions", {"stricter"}),
        {
            planted.a_signature_keeps_every_verdict: "go shown.*no fresh forecast clears temperature",
            planted.an_idle_replica_misses_a_revision: "stop not shown",
        },
    ),
    scenes.the_leader_crashes: (
        ("board readings", {"go"}),
        {planted.a_dead_leader_keeps_its_lease: "grey with every forecast in hand"},
    ),
    scenes.a_warning_comes_while_writes_are_refused: (
        ("messages while writes were refused", {"to a crew"}),
        {
            planted.a_go_needs_no_heartbeat: "go shown.*no watch could withdraw it",
            planted.a_stop_that_cannot_be_saved_is_dropped: "stop not announced",
            planted.nobody_says_that_the_watch_has_stopped: "outage not announced",
            planted.only_dispatch_hears_of_an_unsaved_stop: "crew not told directly",
        },
    ),
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_product_passes_each_scene(scratch, scene):
    counts, violations = simulate(scratch, scene)
    assert list(map(str, violations)) == []
    (tally, entries), _ = SCENES[scene]
    assert set(+counts[tally]) >= entries


@pytest.mark.parametrize(
    ("scene", "plant", "caught_as"),
    [
        pytest.param(scene, plant, caught_as, id=plant.__name__)
        for scene, (_, bugs) in SCENES.items()
        for plant, caught_as in bugs.items()
    ],
)
def test_a_planted_bug_is_caught(scratch, monkeypatch, scene, plant, caught_as):
    plant(monkeypatch)
    violations = simulate(scratch, scene, until=caught_as).violations
    assert matching(caught_as, violations), violations
