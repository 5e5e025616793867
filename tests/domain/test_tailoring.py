"""Limits that follow the height, the machine, the customer and the hours that are worked."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.support.harness import HOUR, NOW
from tests.support.judging import GUST_LIMIT, SITE, alert, question
from tests.support.replayed import ICE_LIMIT, judged, said, steady
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.daily_hours import daily_hours_of
from weatherwyze.domain.forecast import Series
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.observations import Observations
from weatherwyze.domain.question import BadQuestion, Question
from weatherwyze.domain.spans import DAY, Span
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.policy.export import export_policy, policy_values
from weatherwyze.policy.load import InvalidPolicy, load_policy, parse_policy, validate_policy
from weatherwyze.policy.values import height_of

SHIPPED = load_policy(None)
DETROIT = zone_named(SITE.time_zone)
MIDNIGHT = (NOW.astimezone(DETROIT) + DAY).replace(hour=0, minute=0, second=0).astimezone(UTC)
OWN = """
[equipment."Small lift"]
aliases = ["SL-20"]
limits.wind_gust = { caution_above = "25 km/h", stop_above = "35 km/h" }
[equipment."Big lift".limits]
wind_gust = { stop_above = "100 km/h" }
[equipment.Ladder]
[customer.Harbour.limits]
wind_gust = { stop_above = "39 km/h" }
"""


def tailored(sky, asked=None, alerts=(), **tailoring):
    asked = asked or question(more=OWN)
    asked = replace(asked, work=asked.policy.work_for(asked.work.name, **tailoring))
    return judged(Observations(), asked, sky=sky, alerts=alerts)


def at(first, last):
    """In hours from the site's next midnight."""
    return Span(MIDNIGHT + first * HOUR, MIDNIGHT + last * HOUR)


def with_spell(measure, span, value):
    fair = steady(rain=0)
    [(week, usual, _)] = fair.values[measure].rows()
    series = Series.of([(span, value, value), *((part, usual, usual) for part in week.without([span]))])
    return fair._replace(values=replace(fair.values, series={**fair.values.series, measure: series}))


def three_days(hours="07:00-18:00", window=None, **asking):
    return question(window=window or at(7, 66), schedule=daily_hours_of(hours).at(DETROIT), **asking)


@pytest.mark.parametrize(
    ("gust", "tailoring", "status", "owner"),
    [
        (40, {"customer": "HARBOUR"}, "stop", "Harbour"),
        (40, {"customer": "Harbour", "equipment": "sl-20"}, "stop", "Small lift"),
        (30, {"equipment": "Small lift"}, "caution", "Small lift"),
        (30, {"equipment": "Small lift", "height": 60}, "stop", "Small lift"),
        (55, {"equipment": "Big lift"}, "stop", "roofing"),
        (45, {"equipment": "Big lift"}, "caution", "roofing"),
    ],
)
def test_the_strictest_limit_counts_and_says_whose_it_is(gust, tailoring, status, owner):
    reply = said(tailored(steady(wind_gust=gust), **tailoring))
    assert (reply["status"], reply["breaches"][0]["owner"]) == (status, owner)
    assert owner in reply["summary"]


def test_a_lower_height_loosens_nothing_and_the_drive_stays_on_the_ground():
    assert SHIPPED.work_for("tower", height=3).digests == SHIPPED.work_for("tower").digests
    limits = SHIPPED.work_for("indoor", height=60).limits
    assert [limit.height for limit in limits if limit.measure is Measure.WIND_GUST] == [0]


def test_an_unknown_machine_is_named_whatever_the_status():
    for gust, status in ((10, "go"), (70, "stop")):
        reply = said(tailored(steady(wind_gust=gust), equipment="Hoist 9"))
        assert reply["status"] == status and "The machine (Hoist 9) is not in the policy" in reply["summary"]
    assert not tailored(steady(), equipment="ladder", customer="Nobody").gaps


def test_a_machine_stops_work_whose_kind_is_unmapped():
    asked = question(more=OWN)
    asked = replace(asked, work=asked.policy.work_for("Juggling", equipment="Small lift"))
    assert [judged(Observations(), asked, sky=steady(wind_gust=g)).status for g in (10, 40)] == [
        "unknown",
        "stop",
    ]


@pytest.mark.parametrize(
    ("path", "value", "changed"),
    [
        (("work", "crane", "limits", "wind_gust", "stop_above"), "29 mph", {"crane"}),
        (("work", "crane", "limits", "wind_gust", "source"), "The load chart.", set()),
        (("work", "crane", "aliases"), ["Hoisting"], set()),
        (("work", "outdoor", "limits", "humidex", "stop_above"), "44 degC", set()),
        (("alerts", "Heat Advisory", "ground"), "stop", {"outdoor"}),
        (("lightning", "caution_within"), "25 mi", {"crane"}),
        (("lightning", "wait"), "45 min", {"crane", "outdoor"}),
    ],
)
def test_a_fingerprint_changes_only_with_what_applies_to_its_job(path, value, changed):
    table = values = policy_values(SHIPPED)
    for key in path[:-1]:
        table = table[key]
    table[path[-1]] = value
    policies = (SHIPPED, validate_policy(values))
    assert changed == {
        name
        for name in ("crane", "outdoor", "indoor")
        if len({Question(SITE, at(0, 1), each.work_for(name), each).fingerprint for each in policies}) == 2
    }


def test_a_night_is_a_note_and_stops_only_a_job_that_works_it():
    gale = with_spell(Measure.WIND_GUST, at(26, 27), 90)
    reply = said(found := tailored(gale, three_days()))
    assert [day["status"] for day in reply["days"]] == ["go"] * 3 and len(found.hours()) == 33
    assert reply["notes"][0] in reply["summary"] and "secure the site: gusts of 56 mph" in reply["notes"][0]
    assert tailored(gale, three_days(under_way=True)).status == "stop"
    nights = said(tailored(gale, three_days("22:00-06:00")))
    assert [day["status"] for day in nights["days"]] == ["stop", "go"]
    always = said(tailored(gale, question(window=at(7, 66))))
    assert [day["status"] for day in always["days"]] == ["go", "stop", "go"]
    assert "gusts of 56 mph" in always["days"][1]["text"]


def test_a_warning_counts_for_the_shifts_that_it_reaches():
    night, morning = (alert("High Wind Warning", *at(20, end)) for end in (31, 32))
    found = tailored(steady(), three_days(), (night,))
    assert found.status == "go" and "High Wind Warning" in said(found)["notes"][0]
    days = tailored(steady(), three_days(), (morning,)).days(DETROIT)
    assert [day.status for day in days] == ["go", "stop", "go"]


def test_a_night_counts_for_what_it_leaves():
    glaze = with_spell(Measure.FREEZING_RAIN, at(26, 29), 90)
    days = tailored(glaze, three_days(limits=ICE_LIMIT)).days(DETROIT)
    assert [day.status for day in days] == ["go", "stop", "stop"]
    lately = three_days(limits='freezing_rain = { stop_above = "30 %", lookback = "4 h" }')
    assert [day.status for day in tailored(glaze, lately).days(DETROIT)] == ["go", "caution", "go"]


def test_a_gap_over_several_shifts_is_named_once():
    assert [gap.span for gap in tailored(None, three_days(window=at(0, 70))).gaps] == [at(7, 66)]


def test_a_window_with_no_worked_hour_is_no_go_and_hides_no_danger():
    evening = three_days(window=at(19, 22))
    found = tailored(steady(), evening)
    assert (found.status, [gap.cause for gap in found.gaps]) == ("unknown", [Cause.NO_WORKED_HOUR])
    assert tailored(steady(wind_gust=90), evening).status == "stop"


@pytest.mark.parametrize(
    ("hours", "day", "lengths"),
    [("22:00-06:00", (3, 13), [7]), ("22:00-06:00", (11, 6), [9]), ("22:00-01:30", (11, 6), [4.5])],
)
def test_shifts_follow_the_sites_clocks(hours, day, lengths):
    noon = datetime(2027, *day, 17, tzinfo=UTC)
    shifts = daily_hours_of(hours).at(DETROIT).shifts(Span(noon, noon + DAY))
    assert [(shift.end - shift.start) / HOUR for shift in shifts] == lengths


def test_typed_values():
    assert (height_of(" 200 ft"), height_of("60m")) == (60.96, 60)
    assert [str(daily_hours_of(text)) for text in ("7:00 - 18h30", "16:00-00:00")] == [
        "07:00-18:30",
        "16:00-24:00",
    ]
    for text in ("200", "-5 m", "9000 ft", "tall", ""):
        with pytest.raises(BadQuestion, match="height"):
            height_of(text)
    for text in ("7-6", "07:00-07:00", "07:00-24:30", "24:00-06:00", ""):
        with pytest.raises(BadQuestion, match="daily hours"):
            daily_hours_of(text)


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ({"temperature": 31, "heat_index": 33}, "15 minutes every 2 hours"),
        ({"temperature": 34, "heat_index": 37}, "at least 15 minutes in each hour"),
        ({"temperature": 36, "heat_index": 40}, "at least 30 minutes in each hour"),
        ({"temperature": 39, "heat_index": 44}, "at least 45 minutes in each hour"),
        ({"temperature": -25, "wind_chill": -42}, "at least 20 minutes in each hour"),
    ],
)
def test_rest_grows_with_heat_and_cold_and_is_said_once(values, advice):
    asked = Question(SITE, at(8, 12), SHIPPED.work_for("outdoor"), SHIPPED)
    reply = said(tailored(steady(thunder=0, **values), asked))
    assert reply["status"] == "caution" and advice in reply["summary"]
    assert reply["summary"].lower().count(" rest ") == 1


def test_a_customers_stricter_caution_keeps_the_works_steps():
    stricter = {"limits": {"heat_index": {"caution_above": "80 degF", "stop_above": "112 degF"}}}
    policy = validate_policy(policy_values(SHIPPED) | {"customer": {"Harbour": stricter}})
    asked = Question(SITE, at(8, 12), policy.work_for("outdoor"), policy)
    reply = said(tailored(steady(thunder=0, temperature=34, heat_index=40), asked, customer="Harbour"))
    assert "for Harbour" in reply["summary"] and "at least 30 minutes" in reply["summary"]


def test_a_limit_on_wet_bulb_globe_temperature():
    asked = question('wet_bulb_globe = { stop_above = "31 degC" }')
    skies = (steady(wet_bulb_globe=32), steady(wet_bulb_globe=31), steady())
    assert [tailored(sky, asked).status for sky in skies] == ["stop", "go", "unknown"]


def test_a_policy_survives_its_own_export():
    for policy in (SHIPPED, question(more=OWN + '[lightning]\nstop_within = "40 km"').policy):
        assert (
            validate_policy(policy_values(policy)).digest
            == parse_policy(export_policy(policy)).digest
            == policy.digest
        )


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('[lightning]\nstop_within = "5.9 mi"', "lightning.stop_within"),
        ('[lightning]\nwait = "29 min"', "lightning.wait"),
        ('[lightning]\ncaution_within = "8 mi"', "lightning.caution_within"),
        ("[lightning]\nenabled = false", "lightning.enabled"),
        ('[equipment.A]\n[equipment.B]\naliases = ["a"]', "equipment.B.aliases"),
        ("[customer.A.limits]\nwind_gust.stop_above = 20", "customer.A.limits.wind_gust.stop_above"),
        ('[customer.A.limits]\nlightning.stop_below = "1 mi"', "customer.A.limits.lightning"),
        *(
            (
                f'[customer.A.limits.humidex]\n{edge}_above = "40 C"\nsteps = {steps}',
                f"customer.A.limits.humidex.{key}",
            )
            for edge, steps, key in (
                ("caution", '"rest"', "steps"),
                ("caution", "[3]", "steps.0"),
                ("caution", '[{ rest = "5 min" }]', "steps.0"),
                ("caution", '[{ above = "41 C" }]', "steps.0"),
                ("caution", '[{ above = "41 C", rest = "1 h" }]', "steps.0.rest"),
                ("caution", '[{ above = "41", rest = "5 min" }]', "steps.0.above"),
                ("stop", '[{ above = "39 C", rest = "5 min" }]', "steps.0"),
            )
        ),
    ],
)
def test_what_a_policy_may_not_say(text, key):
    with pytest.raises(InvalidPolicy) as refusal:
        question(more=text)
    assert [".".join(path) for path in refusal.value.problems] == [key]


@pytest.mark.parametrize(
    ("measure", "unit", "value"), [(Measure.FREEZING_RAIN, "%", 90), (Measure.RAIN, "mm", 40)]
)
def test_a_customers_stricter_limit_does_not_shorten_the_works_lookback(measure, unit, value):
    asked = question(
        f'{measure} = {{ stop_above = "30 {unit}", lookback = "6 h", optional = true }}\n{GUST_LIMIT}',
        at(7, 40),
        more=f'[customer.Harbour.limits]\n{measure} = {{ stop_above = "20 {unit}", optional = true }}',
    )
    asked = replace(asked, work=asked.policy.work_for("roofing", customer="Harbour"))
    days = tailored(with_spell(measure, at(21, 23), value), asked).days(DETROIT)
    assert [day.status for day in days] == ["stop", "caution"]


def test_a_lookback_from_before_the_job_runs_past_midnight():
    asked = question('freezing_rain = { stop_above = "30 %", lookback = "6 h" }', at(23, 60))
    days = tailored(with_spell(Measure.FREEZING_RAIN, at(20, 22), 90), asked).days(DETROIT)
    assert [day.status for day in days] == ["caution", "caution", "go"]


def test_a_night_beyond_the_horizon_neither_adds_a_gap_nor_hides_one():
    asked = three_days("07:00-08:00", at(127, 160))  # the horizon is at 152, just after the last shift
    assert [tailored(sky, asked).status for sky in (steady(), None)] == ["go", "unknown"]
