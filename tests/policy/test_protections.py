"""A policy file from the first release loads, and is told what it lacks."""

from weatherwyze.policy.export import export_policy
from weatherwyze.policy.load import load_policy, parse_policy
from weatherwyze.policy.protections import lacking

OLD = """
[work.tower.limits]
wind_speed = { stop_above = "23 mph" }
heat_index = { stop_above = "125 degF", optional = true }

[work.crane]
limits_from = "tower"

[work.desk]
exposure = "indoor"
"""


def test_an_old_file_is_told_each_protection_that_it_lacks():
    assert lacking(parse_policy(OLD)) == [
        "limits on what is falling (precipitation, heavy_precipitation, falling_snow, sleet, hail, "
        "freezing_fog), for tower, crane",
        "limits on what has fallen (icy_surface, snowy_surface), for tower, crane",
        "a Stop above a heat index of 115 °F, for tower, crane",
        "a Stop from a humidex of 45 in Canada, for tower, crane",
        "a height at which its wind limits apply, for tower, crane",
        'limits for the drive to each job: add a kind called "driving", with that exposure',
        "a kind of work for lifting people by crane (crane_basket)",
    ]


def test_a_new_export_lacks_nothing():
    assert lacking(parse_policy(export_policy(load_policy(None)))) == []
