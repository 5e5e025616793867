"""The points are model-labelled."""

import copy
import os
import pickle
import subprocess
import sys
from datetime import datetime, timedelta
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weatherwyze.geo.time_zones import time_zone_at, zone_named


@pytest.mark.parametrize(
    ("latitude", "longitude", "key"),
    [
        (42.3316, -83.0466, "America/Detroit"),
        (42.317, -83.035, "America/Toronto"),
        (33.45, -112.07, "America/Phoenix"),
        (47.56, -52.71, "America/St_Johns"),
        (51.5, 179.0, "America/Adak"),
        (13.52, 144.84, "Pacific/Guam"),
        (40.0, -45.0, "Etc/GMT+3"),
    ],
)
def test_a_known_place_has_its_zone(latitude, longitude, key):
    assert time_zone_at(latitude, longitude).key == key


@settings(deadline=None)
@given(st.floats(-90, 90), st.floats(-180, 180))
def test_every_point_on_earth_has_a_zone(latitude, longitude):
    assert time_zone_at(latitude, longitude).key


def test_a_name_in_any_case_gives_the_one_zone():
    assert zone_named(" america/DETROIT ") is time_zone_at(42.3316, -83.0466)


@pytest.mark.parametrize("name", ["", "America", "America/Windsor", "zone.tab", "../zones"])
def test_an_unknown_name_is_refused(name):
    with pytest.raises(ValueError, match="unknown time zone"):
        zone_named(name)


def test_vancouver_stays_on_summer_time_from_november_2026():
    assert datetime(2027, 1, 15, tzinfo=zone_named("America/Vancouver")).utcoffset() == timedelta(hours=-7)


def test_the_systems_zone_files_are_ignored(tmp_path):
    (tmp_path / "UTC").write_bytes((files("tzdata") / "zoneinfo" / "Etc" / "GMT+5").read_bytes())
    script = "from weatherwyze.geo.time_zones import zone_named; print(zone_named('UTC').utcoffset(None))"
    environment = os.environ | {"PYTHONTZPATH": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).strip() == b"0:00:00"


def test_a_local_time_can_be_copied_and_pickled():
    noon = datetime(2027, 1, 15, 12, tzinfo=zone_named("America/Halifax"))
    assert copy.deepcopy(noon).tzinfo is noon.tzinfo
    assert pickle.loads(pickle.dumps(noon)).tzinfo is noon.tzinfo
