import pytest

from weatherwyze.policy.comparison import differences
from weatherwyze.policy.documents import Conflict, merged, value_at, with_value
from weatherwyze.policy.export import policy_values
from weatherwyze.policy.revisions import shipped_policy

BASE = policy_values(shipped_policy())
ROOFING, ALIASES = ("work", "roofing"), ("work", "roofing", "aliases")
GUSTS = (*ROOFING, "limits", "wind_gust")
STOP = (*GUSTS, "stop_above")


def merge(mine, theirs, base=BASE):
    conflicts = []
    return merged(base, with_value(base, *mine), with_value(base, *theirs), conflicts), conflicts


def test_edits_of_different_keys_both_stand():
    values, conflicts = merge((STOP, "30 mph"), ((*GUSTS, "source"), "Contract"))
    assert (value_at(values, STOP), value_at(values, (*GUSTS, "source")), conflicts) == (
        "30 mph",
        "Contract",
        [],
    )


def test_two_edits_of_one_key_leave_theirs_and_hold_mine_back():
    values, conflicts = merge((STOP, "40 mph"), (STOP, "30 mph"))
    assert (value_at(values, STOP), conflicts) == ("30 mph", [Conflict(STOP, "40 mph")])


def test_aliases_merge_one_by_one():
    base = with_value(BASE, ALIASES, ["a", "b"])
    values, conflicts = merge((ALIASES, ["b", "c"]), (ALIASES, ["a", "b", "d"]), base)
    assert (value_at(values, ALIASES), conflicts) == (["b", "d", "c"], [])


def test_a_removal_and_an_edit_conflict_either_way():
    values, [conflict] = merge((STOP, "30 mph"), (ROOFING, None))
    assert (value_at(values, ROOFING), conflict.path) == (None, ROOFING)
    assert conflict.mine == value_at(with_value(BASE, STOP, "30 mph"), ROOFING)
    values, conflicts = merge((ROOFING, None), (STOP, "30 mph"))
    assert (value_at(values, STOP), conflicts) == ("30 mph", [Conflict(ROOFING, None)])


def test_removing_the_last_machine_does_not_clash_with_adding_another():
    base = with_value(BASE, ("equipment", "Old lift"), {})
    values, conflicts = merge((("equipment", "New lift"), {}), (("equipment",), None), base)
    assert (values["equipment"], conflicts) == ({"New lift": {}}, [])


STEPS = ("work", "roofing", "limits", "heat_index", "steps")
STEP = {"above": "100 degF", "rest": "15 min"}


@pytest.mark.parametrize(
    ("path", "loose", "strict"),
    [
        (STOP, "35 mph", "50 km/h"),
        (STOP, None, "35 mph"),
        (GUSTS, None, {"stop_above": "35 mph"}),
        ((*GUSTS, "optional"), True, None),
        ((*GUSTS, "country"), "US", None),
        ((*GUSTS, "lookback"), "50 min", "1 h"),
        ((*ROOFING, "limits", "temperature", "stop_below"), "20 degF", "0 degC"),
        ((*ROOFING, "height"), "100 ft", "50 m"),
        ((*ROOFING, "exposure"), "ground", "aloft"),
        ((*ROOFING, "alerts", "Wind Advisory"), "caution", None),
        (("alerts", "Wind Advisory", "ground"), "note", "caution"),
        (("lightning", "stop_within"), "10 km", "10 mi"),
        (("lightning", "wait"), "30 min", "1 h"),
        (("default_work",), "indoor", None),
        (("customer", "Harbour"), None, {}),
        (STEPS, [STEP | {"rest": "10 min"}], [STEP]),
        (STEPS, [STEP | {"above": "40 degC"}], [STEP]),
        (STEPS, None, [STEP]),
    ],
)
def test_each_difference_says_which_way_it_goes(path, loose, strict):
    looser, stricter = with_value(BASE, path, loose), with_value(BASE, path, strict)
    assert differences(stricter, looser) == [(path, strict, loose, "looser")]
    assert differences(looser, stricter) == [(path, loose, strict, "stricter")]


def test_words_are_neither_looser_nor_stricter():
    assert [
        each.tendency for each in differences(BASE, with_value(BASE, (*GUSTS, "advice"), "Hold on."))
    ] == [""]


def tendencies(old, new):
    return {each.path: each.tendency for each in differences(old, new)}


def test_handing_bookings_to_a_milder_kind_is_looser():
    roof, indoor = (BASE | {"default_work": name} for name in ("roofing", "indoor"))
    assert tendencies(roof, indoor) == {("default_work",): "looser"}
    old, unmapped = with_value(BASE, ALIASES, ["Reroof"]), with_value(BASE, ALIASES, None)
    assert (
        tendencies(old, with_value(unmapped, ("work", "indoor", "aliases"), ["reroof"]))[ALIASES] == "looser"
    )
    assert tendencies(old, unmapped) == {ALIASES: ""}


def test_losing_the_drive_is_looser_though_its_own_column_gets_stricter():
    path = ("work", "driving", "exposure")
    assert tendencies(BASE, with_value(BASE, path, "aloft")) == {path: "looser"}


@pytest.mark.parametrize(
    ("name", "level", "added", "removed"),
    [("Frog Warning", "note", "looser", "stricter"), ("Frog Advisory", "stop", "stricter", "looser")],
)
def test_a_new_alert_is_compared_with_the_level_that_it_had_unlisted(name, level, added, removed):
    path = ("alerts", name)
    listed = with_value(BASE, path, dict.fromkeys(("aloft", "ground", "driving", "indoor"), level))
    assert (tendencies(BASE, listed)[path], tendencies(listed, BASE)[path]) == (added, removed)


def test_bringing_ground_work_down_loses_the_outer_lightning_ring():
    path = ("work", "outdoor", "height")
    assert tendencies(with_value(BASE, path, "5 m"), BASE) == {path: "looser"}
