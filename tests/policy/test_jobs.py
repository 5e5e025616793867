"""Nothing that a job says about itself may drop a limit or an hour."""

from dataclasses import replace

import pytest

from tests.domain.test_tailoring import at, tailored, three_days, with_spell
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.daily_hours import daily_hours_of
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import BadQuestion
from weatherwyze.policy.export import policy_values
from weatherwyze.policy.load import InvalidPolicy, load_policy, validate_policy

SHIPPED = policy_values(load_policy(None))


def test_a_name_matches_however_its_accents_and_punctuation_were_typed():
    customers = {"Côte-Nord Énergie": {}, "O’Hara Mills, Inc.": {}}
    policy = validate_policy(SHIPPED | {"customer": customers, "equipment": {"SL-20": {}, "1.5 t": {}}})
    typed = ("COTE NORD ENERGIE", "o'hara mills inc\u200b")
    assert [policy.work_for("roofing", customer=name).customer for name in typed] == list(customers)
    machines = [policy.work_for("roofing", equipment=name).equipment for name in ("sl20", "1,5 t", "15 t")]
    assert machines == ["SL-20", "1.5 t", ""]
    with pytest.raises(InvalidPolicy, match="already belongs"):
        validate_policy(SHIPPED | {"customer": {"Côté": {}, "Cote": {}}})


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Harbor Works", "Harbour Works"),
        ("Harbour Wroks", "Harbour Works"),
        ("Harbour Worcs", "Harbour Works"),
        ("harbour workss", "Harbour Works"),
        ("Harbour Work's", "Harbour Works"),
        ("Eastren Tower A", "Eastern Tower A"),
        ("Harbour Workshop", ""),
        ("Harbour Works 2", ""),
        ("Eastern Tower B", ""),
        ("Acne", ""),
        ("Enbrige", "Enbridge"),
        ("Western Tower A", ""),
        ("Harbour Forks", "Harbour Forks"),
    ],
)
def test_a_misspelt_customer_keeps_its_limits(typed, meant):
    strict = {"limits": {"wind_gust": {"stop_above": "20 mph"}}}
    customers = dict.fromkeys(("Harbour Works", "Eastern Tower A", "Acme", "Enbridge"), strict) | {
        "Harbour Forks": {}
    }
    work = validate_policy(SHIPPED | {"customer": customers}).work_for("roofing", customer=typed)
    assert work.customer == meant


@pytest.mark.parametrize("field", ["customer", "account"])
def test_a_slip_for_two_customers_takes_the_limits_of_both(field):
    customers = {
        "Harbour Works": {"limits": {"wind_gust": {"stop_above": "20 mph"}}},
        "Harbour Forks": {"limits": {"wind_gust": {"stop_above": "10 mph"}}},
        "Harbour Corks": {"limits": {"temperature": {"stop_below": "5 degC"}}},
    }
    policy = validate_policy(SHIPPED | {"customer": customers})
    work = policy.work_for("roofing", **{field: "Harbour Dorks"})
    owners = {limit.owner.en: limit.measure for limit in work.limits if "Harbour" in limit.owner.en}
    assert owners == {"Harbour Forks": Measure.WIND_GUST, "Harbour Corks": Measure.TEMPERATURE}
    # Evidence stores this name, and is judged again from it.
    assert policy.work_for("roofing", **{field: getattr(work, field)}) == work


def test_unknown_work_takes_the_default_kind_even_beside_a_mild_type():
    policy = validate_policy(SHIPPED | {"default_work": "tower"})
    assert policy.work_for("Steeple repair", None, "indoor").names == ["tower", "indoor"]
    assert policy.work_for(None, "Broken pipe", "indoor").names == ["indoor"]


def test_a_stricter_caution_keeps_the_advice_of_the_work_on_its_own_side():
    limits = {"wind_gust": {"caution_above": "15 mph"}, "temperature": {"caution_below": "0 degC"}}
    policy = validate_policy(SHIPPED | {"customer": {"Harbour": {"limits": limits}}})
    work = policy.work_for("outdoor", customer="Harbour")
    assert [limit.advice.en for limit in work.limits if limit.owner.en == "Harbour"] == [
        "Tie down loose material and carry no sheets or panels.",
        "",
    ]


@pytest.mark.parametrize(("window", "status"), [(at(14, 22), "stop"), (at(0, 24), "go"), (at(14, 34), "go")])
def test_daily_hours_excuse_no_part_of_a_job_that_has_no_night(window, status):
    gale = with_spell(Measure.WIND_GUST, at(20, 21), 90)
    assert tailored(gale, three_days(window=window)).status == status


def test_a_job_is_past_after_its_last_shift_and_its_crew_may_still_be_there():
    asked, evening = three_days(window=at(0, 72), may_overrun=True), at(67, 68)
    assert (asked.to_come(at(65, 66).start), asked.to_come(evening.start)) == (at(65, 72), None)
    assert {gap.cause for gap in judge(asked, Weather(), evening.start).gaps} == {Cause.PAST}
    assert asked.overrun(evening.start) == evening
    assert replace(asked, under_way=True).to_come(evening.start) == at(67, 72)


def test_hours_that_could_be_the_afternoon_are_refused():
    with pytest.raises(BadQuestion, match="24-hour clock"):
        daily_hours_of("1:00-5:00")
    assert {str(daily_hours_of(text)) for text in ("01:00-05:00", "1h00-5h00")} == {"01:00-05:00"}


def test_the_order_of_the_customers_does_not_decide_whose_limit_a_slip_names():
    names, strict = ["Harbour Works", "Harbour Forks"], {"limits": {"wind_gust": {"stop_above": "10 mph"}}}
    for order in (names, names[::-1]):
        policy = validate_policy(SHIPPED | {"customer": dict.fromkeys(order, strict)})
        owners = {limit.owner.en for limit in policy.work_for("roofing", customer="Harbour Dorks").limits}
        assert owners.intersection(names) == {"Harbour Forks"}
